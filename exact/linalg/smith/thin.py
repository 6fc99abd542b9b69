"""Invariant factors of sparse matrices that fall into blocks, or that elimination hardly fills, such as bands.

A first elimination, over the rationals, finds the rank and a largest non-zero minor. Every factor divides that minor,
so a second one may work modulo it. No pivot needs to be a unit.
"""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from flint import fmpq, fmpz

from exact.linalg.smith.matrices import Line, Sparse


def blocks(matrix: Sparse) -> Iterator[Sparse]:
    """The connected parts, without empty lines. Columns come in reverse breadth-first order, which keeps fill low."""
    seen: set[int] = set()
    for start, column in enumerate(matrix.columns):
        if start in seen or not column:
            continue
        seen.add(start)
        order, rows = [start], dict[int, int]()
        for j in order:
            for i in matrix.columns[j]:
                if i not in rows:
                    rows[i] = len(rows)
                    order += (new := [k for k in matrix.rows[i] if k not in seen])
                    seen.update(new)
        entries = [(rows[i], k, x) for k, j in enumerate(reversed(order)) for i, x in matrix.columns[j].items()]
        yield Sparse.from_entries((len(rows), len(order)), *map(list, zip(*entries)))


def divisor_chain(diagonal: Iterable[Any]) -> list[int]:
    """The invariant factors of a diagonal matrix with these positive entries.

    >>> divisor_chain([4, 6, 9])
    [1, 6, 36]
    """
    runs: list[tuple[fmpz, int]] = []  # each factor so far and how often it comes, from the largest down
    for x in sorted(diagonal):
        runs = _inserted(runs, fmpz(x))
    return [s for factor, times in reversed(runs) for s in [int(factor)] * times]


def thin_factors(block: Sparse) -> list[int] | None:
    """The non-zero invariant factors, or None as soon as the fill shows that dense methods would be quicker."""
    with contextlib.suppress(_Filled):
        rank, minor = _largest_minor(_Elimination(block, 1))
        if minor == 1:
            return [1] * rank
        diagonal = _diagonal(_Elimination(block, 8), minor)
        return (divisor_chain(diagonal) + [int(minor)] * rank)[:rank]
    return None


class _Filled(Exception):
    """The elimination has used up its allowance."""


class _Elimination:
    """A copy of a matrix. `sides` has its rows and its columns, so that one operation serves for either."""

    def __init__(self, matrix: Sparse, effort: int) -> None:
        self.sides = [[dict(line) for line in lines] for lines in matrix]
        self._per_pivot = effort * (30 + min(matrix.shape) // 8)
        self._allowance = 10 * self._per_pivot

    def pivots(self) -> Iterator[tuple[int, int]]:
        """For each column that is not empty when its turn comes, its shortest row. Both are removed afterwards."""
        rows, columns = self.sides
        for j in range(len(columns)):
            if columns[j]:
                i = min(columns[j], key=lambda i: (len(rows[i]), abs(rows[i][j])))
                self._allowance += self._per_pivot
                yield i, j
                self.replace(0, i, {})
                self.replace(1, j, {})

    def combination(self, a: Any, line: Line, b: Any, other: Line) -> Line:
        """The line a·line + b·other."""
        self._allowance -= len(line) + len(other)
        if self._allowance < 0:
            raise _Filled
        return {j: a * line.get(j, 0) + b * other.get(j, 0) for j in line | other}

    def replace(self, side: int, i: int, line: Line, modulus: Any = None) -> None:
        """Put in a new row or column, with its long entries reduced by any modulus."""
        lines, crossing = self.sides[side], self.sides[1 - side]
        for j in lines[i]:
            del crossing[j][i]
        lines[i] = {}
        for j, x in line.items():
            if x := x % modulus if modulus and abs(x) >= modulus else x:
                lines[i][j] = crossing[j][i] = x


def _largest_minor(matrix: _Elimination) -> tuple[int, fmpz]:
    """The rank, and the absolute value of a non-zero minor of that size. Rows are kept primitive, and so short."""
    rows, columns = matrix.sides
    rank, minor, scales = 0, fmpq(1), [fmpq(1)] * len(rows)
    for i, j in matrix.pivots():
        pivot = fmpz(rows[i][j])
        rank, minor = rank + 1, minor * scales[i] * pivot
        for k in columns[j].keys() - {i}:
            row, content = matrix.combination(pivot, rows[k], -rows[k][j], rows[i]), fmpz(0)
            for x in row.values():
                content = content.gcd(x)
            matrix.replace(0, k, {column: x // content for column, x in row.items() if x})
            scales[k] = scales[k] * content / pivot
    return rank, abs(minor.p)


def _diagonal(matrix: _Elimination, modulus: fmpz) -> list[fmpz]:
    """Divisors of the modulus that make an equivalent diagonal matrix modulo it, apart from zeros."""
    diagonal = []
    for i, row in enumerate(matrix.sides[0]):
        matrix.replace(0, i, row, modulus)
    for i, j in matrix.pivots():
        side = 0
        while True:  # clear the pivot's column and its row in turn, until it divides what is left
            lines, crossing = matrix.sides[side], matrix.sides[1 - side]
            for k in crossing[j].keys() - {i}:
                line, other = lines[i], lines[k]
                divisor = fmpz(line[j]).gcd(other[j])
                a, b = line[j] // divisor, other[j] // divisor
                matrix.replace(side, k, matrix.combination(a, other, -b, line), modulus)
                if abs(a) != 1:
                    v = pow(b, -1, abs(a))
                    matrix.replace(side, i, matrix.combination((1 - v * b) // a, line, v, other), modulus)
            lines[i][j] = crossing[j][i] = pivot = modulus.gcd(lines[i][j])
            if not any(x % pivot for x in lines[i].values()):
                break
            side, i, j = 1 - side, j, i
        diagonal.append(pivot)
    return diagonal


def _inserted(runs: list[tuple[fmpz, int]], x: fmpz) -> list[tuple[fmpz, int]]:
    """The runs with one more factor. The first of each run becomes its lcm with x, and x goes on as their gcd."""
    result: list[tuple[fmpz, int]] = []
    for factor, times in [*runs, (fmpz(1), 1)]:
        divisor = factor.gcd(x)
        for s, count in [(factor, times)] if divisor == x else [(factor * (x // divisor), 1), (factor, times - 1)]:
            if result and result[-1][0] == s:
                result[-1] = (s, result[-1][1] + count)
            elif count:
                result.append((s, count))
        x = divisor
    return result
