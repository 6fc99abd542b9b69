"""Simple random walks on standard graphs, numbered as NetworkX numbers them, without building the graph."""

import itertools
import random
from collections.abc import Callable
from fractions import Fraction
from numbers import Integral

from exact.chains import Chain
from exact.chains.building import STATE_LIMIT
from exact.errors import refuse_past
from exact.models.arguments import read_width
from exact.models.lines import on_integers, reflecting_walk
from exact.models.model import Model, local_chain
from exact.numbers import integer

_FLOAT_CHOICES = 2**20  # past this, a float has too few digits to choose evenly


def path_walk(n: int, *, limit: int = STATE_LIMIT) -> Chain:
    """The walk on a path of n vertices."""
    return reflecting_walk(integer(n, "n", least=2) - 1, limit=limit)


def cycle_walk(n: int, *, limit: int = STATE_LIMIT) -> Chain:
    """The walk on a cycle of n vertices.

    >>> cycle_walk(6).cover_time(0)
    Fraction(15, 1)
    """
    n = integer(n, "n", least=3)
    return _simple_walk(n, n, lambda x: 2, lambda x, k: (x + 2 * k - 1) % n, limit)


def complete_walk(n: int, *, limit: int = STATE_LIMIT) -> Chain:
    """The walk on the complete graph of n vertices."""
    n = integer(n, "n", least=2)
    return _simple_walk(n, n * n // 2, lambda x: n - 1, lambda x, k: k + (k >= x), limit)


def star_walk(leaves: int, *, limit: int = STATE_LIMIT) -> Chain:
    """The walk on a star with the centre 0."""
    n = integer(leaves, "leaves", least=1)
    return _simple_walk(n + 1, n, lambda x: 1 if x else n, lambda x, k: 0 if x else k + 1, limit)


def barbell_walk(n: int, *, limit: int = STATE_LIMIT) -> Chain:
    """The walk on two complete graphs of n vertices, joined by the edge from n - 1 to n."""
    n = integer(n, "n", least=2)

    def neighbour(x: int, k: int) -> int:
        return 2 * n - 1 - x if k == n - 1 else x - x % n + k + (k >= x % n)

    return _simple_walk(2 * n, n * n, lambda x: n - 1 + (x in (n - 1, n)), neighbour, limit)


def lollipop_walk(clique: int, tail: int, *, limit: int = STATE_LIMIT) -> Chain:
    """The walk on a complete graph, with a path of `tail` more vertices hanging from its last one."""
    n, tail = integer(clique, "clique", least=2), integer(tail, "tail", least=1)
    return _simple_walk(
        n + tail,
        n * n // 2 + tail,
        lambda x: n - 1 + (x == n - 1) if x < n else 1 + (x < n + tail - 1),
        lambda x, k: k + (k >= x) if x < n else x + 2 * k - 1,
        limit,
    )


def hypercube_walk(d: int, *, limit: int = STATE_LIMIT) -> Model:
    """Flip one of d bits. The period is 2, and `.lazy()` is the walk that draws one bit afresh.

    >>> hypercube_walk(4).lazy().mixing_time()
    5
    """
    return torus_walk(2, d, limit=limit)


def torus_walk(n: int, d: int = 2, *, limit: int = STATE_LIMIT) -> Model:
    """Add or subtract 1, modulo n, in one of d coordinates."""
    n, d = integer(n, "n", least=2), read_width(d, "d")
    return local_chain(
        lambda x, k: ([(k >> 1, (x[k >> 1] + (1 if k & 1 else -1)) % n)], None),
        2 * d,
        (0,) * d,
        contains=lambda x: all(isinstance(c, int | Integral) and 0 <= int(c) < n for c in set(x)),
        listing=lambda: itertools.product(range(n), repeat=d),
        size=n**d,
        limit=limit,
    )


def _simple_walk(
    size: int, edges: int, degree: Callable[[int], int], neighbour: Callable[[int, int], int], limit: int
) -> Chain:
    """`neighbour(x, k)` is the k-th neighbour of x. `edges` need only be about right."""

    def step(x: int) -> dict[int, Fraction]:
        refuse_past(max(limit, STATE_LIMIT), count := degree(x), "the vertex has {} neighbours")
        return dict.fromkeys((neighbour(x, k) for k in range(count)), Fraction(1, count))

    def move(x: int, u: float) -> int:
        count = degree(x)
        return neighbour(x, int(u * count) if count <= _FLOAT_CHOICES else random.Random(u.hex()).randrange(count))

    return on_integers(size, step, move, 2 * edges, limit)
