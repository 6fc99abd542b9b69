"""Polytope files."""

import re

from exact.formats.files import FilePath, read_text
from exact.numbers import rational
from exact.polytopes import Polytope


def read_polytope(path: FilePath, format: str | None = None) -> Polytope:
    """Read a cdd or LattE file."""
    text = read_text(path)
    linear = {int(i) - 1 for line in re.findall(r"(?m)^\s*linearity(.*)", text) for i in line.split()[1:]}
    if cdd := re.search(r"(?ms)^\s*begin\b(.*?)\bend\b", text):
        _, width, _, *tokens = cdd[1].split()
        points, signs = "V-representation" in text, []
    else:
        _, width, *tokens = re.split("[a-z]", text)[0].split()
        points = format == "latte-vrep" or "vrep" in str(path)
        signs = [int(i) for line in re.findall(r"nonnegative(.*)", text) for i in line.split()[1:]]
    n = int(width)
    rows = [[rational(x) for x in tokens[i : i + n]] for i in range(0, len(tokens), n)]
    if points:
        rays = [r[1:] for r in rows if not r[0]] + [[-x for x in rows[i][1:]] for i in linear]
        return Polytope.from_points([[x / r[0] for x in r[1:]] for r in rows if r[0]] or [[0] * (n - 1)], rays)
    rows += [[rational(int(j == i)) for j in range(n)] for i in signs]
    A, E = ([r for i, r in enumerate(rows) if (i in linear) == kind] for kind in (False, True))
    equations = [[-x for x in r[1:]] for r in E], [r[0] for r in E]
    return Polytope([[-x for x in r[1:]] for r in A], [r[0] for r in A], equations)
