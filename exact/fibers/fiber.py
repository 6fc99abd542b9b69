"""`Fiber`, the non-negative integer solutions of A x = b, and `tables`, the fiber of a table's margins."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from exact.counting import LatticePoints, WeightedPoints
from exact.counting.region import STEP_LIMIT as COUNTING_LIMIT
from exact.display import brief, text
from exact.errors import InputError, refuse_past
from exact.fibers.configurations import configuration
from exact.fibers.graphs import MoveGraph
from exact.fibers.independence.budget import LIMIT, Budget
from exact.fibers.independence.counting import count_tables
from exact.linalg.dense import product
from exact.numbers import integer, integer_array, integer_matrix, integer_vector, primitive, rational, rational_vector
from exact.polytopes import Polytope

if TYPE_CHECKING:
    import networkx as nx

    from exact.chains import MarkovChain

SIZE_LIMIT = 10**7
"""The default bound on points × moves, and on edges or transitions, for a graph or chain that is built."""

STEP_LIMIT = 10**10
"""The default bound on the steps of searches in a fiber graph. It allows a hundredth as many points × moves."""


class Fiber(LatticePoints):
    """The integer points x ≥ 0 with `A @ x == b`.

    Methods take `moves` as rows, each in the kernel of A and standing for itself and its negative. The default is a
    minimal Markov basis.

    >>> fiber = Fiber([[1, 2, 3]], [6])
    >>> fiber.count(), fiber.is_connected([[2, -1, 0]]), fiber.is_connected()
    (7, False, True)
    """

    def __init__(self, A: Any, b: Any) -> None:
        self.matrix, self.margins = integer_matrix(A, "A"), integer_vector(b, "b")
        height, width = self.matrix.shape
        if height != len(self.margins):
            raise InputError(f"A has {height} rows, but b has {len(self.margins)} entries")
        if not width:
            raise InputError("A has no columns")
        super().__init__(partial(_real_fiber, self.matrix, self.margins))  # large tables never need the polytope

    def __repr__(self) -> str:
        return f"Fiber({len(self.matrix)}×{self.matrix.shape[1]} matrix, b={brief(self.margins)})"

    def graph(self, moves: Any = None, compressed: bool = False, *, limit: int = SIZE_LIMIT) -> "nx.Graph":
        """The graph that joins points which differ by a move or, if `compressed`, by any multiple of one."""
        return self._graph(self._moves(moves), limit).to_networkx(compressed, limit)

    def is_connected(self, moves: Any = None, *, limit: int = STEP_LIMIT) -> bool:
        """Whether the moves join every two points without leaving the fiber."""
        return self._graph(self._moves(moves), limit, 100).is_connected()

    def diameter(self, moves: Any = None, compressed: bool = False, *, limit: int = STEP_LIMIT) -> int | float:
        """The greatest distance in the graph, or `math.inf` if it is not connected."""
        return self._inhabited_graph(self._moves(moves), limit, 100).diameter(compressed, limit)

    def augmentation_length(self, moves: Any = None, *, limit: int = STEP_LIMIT) -> int | float:
        """The most steps needed between two points, when a step is any multiple of a move and no move is used twice.

        It is `math.inf` if some pair has no such path (Stanley 2019, Definition 3.4.8).
        """
        return self._inhabited_graph(self._moves(moves), limit, 100).augmentation_length(limit)

    def simple_walk(self, moves: Any = None, *, limit: int = SIZE_LIMIT) -> "MarkovChain":
        """Add a uniform member of ±moves, and stay put if that leaves the fiber (Stanley 2019, Definition 3.3.1)."""
        from exact.fibers.walks import simple_walk

        return simple_walk(self._inhabited_graph(self._moves(moves), limit))

    def heat_bath_walk(
        self, moves: Any = None, target: Any = None, move_law: Any = None, *, limit: int = SIZE_LIMIT
    ) -> "MarkovChain":
        """Choose a move, then draw from the target on the line along it (Stanley 2019, Definition 3.4.2).

        `target` is a function of the point, a dict, "hypergeometric" or the result of `weighted`; points of weight 0
        are left out. `move_law` has a weight for each row of `moves`. Both are uniform by default.
        """
        from exact.fibers.walks import heat_bath_walk

        given = self._moves(moves)
        chances = [1] * len(given) if move_law is None else primitive(rational_vector(move_law, "move_law"))
        if len(chances) != len(given):
            raise InputError(f"move_law has {len(chances)} weights, but there are {len(given)} moves")
        if chances and (min(chances) < 0 or not any(chances)):
            raise InputError("the weights of move_law must be non-negative, and not all zero")
        graph = self._inhabited_graph(given, limit)
        law = [sum(chances[k] for k in rows) for rows in _up_to_sign(given).values()]
        return heat_bath_walk(graph, self._weights(target, graph.points), law, limit)

    def _moves(self, moves: Any) -> np.ndarray:
        if moves is None:
            from exact.moves import markov_basis

            return markov_basis(self.matrix)
        array, width = integer_matrix(moves, "moves"), self.matrix.shape[1]
        if not len(array):
            return array.reshape(0, width)
        if array.shape[1] != width:
            raise InputError(f"the moves have {array.shape[1]} entries each, but the points have {width}")
        for k, image in enumerate(product(array, self.matrix.T)):
            if image.any():
                raise InputError(f"moves[{k}] is outside the kernel: A takes it to {brief(image.tolist())}, not to 0")
            if not array[k].any():
                raise InputError(f"moves[{k}] is zero")
        return array

    def _graph(self, moves: np.ndarray, limit: int, cost: int = 1) -> MoveGraph:
        distinct = integer_array(list(_up_to_sign(moves))).reshape(-1, moves.shape[1])
        count = self.count()
        work = f"the fiber has {brief(count)} points, so that its graph takes {{}} steps"
        refuse_past(limit, cost * count * max(len(distinct), moves.shape[1]), work)
        return MoveGraph(self.array(limit=count), distinct)

    def _inhabited_graph(self, moves: np.ndarray, limit: int, cost: int = 1) -> MoveGraph:
        if not self.count():
            raise InputError("the fiber is empty")
        return self._graph(moves, limit, cost)

    def _weights(self, target: Any, points: list[tuple[int, ...]]) -> list[int]:
        if target is None:
            return [1] * len(points)
        if isinstance(target, Mapping):
            for stray in target.keys() - set(points):
                raise InputError(f"target gives a weight to {brief(stray)}, which is not in the fiber")
            weighted = self.weighted(lambda x: rational(target.get(x, 0), f"the weight of {brief(x)}"))
        else:
            weighted = target if isinstance(target, WeightedPoints) else self.weighted(target)
        weights = primitive(map(weighted.weight, points))
        if not any(weights):
            raise InputError("target gives every point the weight 0")
        return weights


class Tables(Fiber):
    """The tables with given row and column sums, each flattened row by row. `tables` makes one."""

    def __init__(self, row_sums: Any, column_sums: Any) -> None:
        self.row_sums, self.column_sums = _sums(row_sums, "row_sums"), _sums(column_sums, "column_sums")
        self.shape = (len(self.row_sums), len(self.column_sums))
        if sum(self.row_sums) != sum(self.column_sums):
            raise InputError(
                f"the row sums total {brief(sum(self.row_sums))}, but the column sums {brief(sum(self.column_sums))}"
            )
        super().__init__(configuration(self.shape), self.row_sums + self.column_sums)
        self._known_count: int | None = None

    def __repr__(self) -> str:
        return f"tables({text(self.row_sums)}, {text(self.column_sums)})"

    def count(self, limit: int = COUNTING_LIMIT) -> int:
        """The number of tables: through their network if that is small, and otherwise as for any polytope."""
        if self._known_count is None:
            rows, columns = ([s for s in sums if s] for sums in (self.row_sums, self.column_sums))
            limit = integer(limit, "limit", least=0)
            steps = min(limit, max(LIMIT, LIMIT * limit // COUNTING_LIMIT))  # these also bound the network's memory
            self._known_count = count_tables(rows, columns, Budget(steps, "counting the tables"), limit)
        return self._known_count


def tables(row_sums: Any, column_sums: Any) -> Tables:
    """The fiber of the tables with these margins.

    >>> sorted(tables([2, 1], [1, 2]))
    [(0, 2, 1, 0), (1, 1, 0, 1)]
    """
    return Tables(row_sums, column_sums)


def _real_fiber(A: np.ndarray, b: list[int]) -> Polytope:
    return Polytope(-np.eye(A.shape[1], dtype=np.int64), [0] * A.shape[1], (A, b))


def _sums(values: Any, name: str) -> tuple[int, ...]:
    sums = tuple(integer_vector(values, name))
    if not sums:
        raise InputError(f"{name} is empty")
    if min(sums) < 0:
        raise InputError(f"{name}[{sums.index(min(sums))}] is a negative count: {brief(min(sums))}")
    return sums


def _up_to_sign(moves: np.ndarray) -> dict[tuple[int, ...], list[int]]:
    """The rows that hold each move or its negative."""
    rows: dict[tuple[int, ...], list[int]] = {}
    for k, move in enumerate(moves.tolist()):
        rows.setdefault(max(tuple(move), tuple(-x for x in move)), []).append(k)
    return rows
