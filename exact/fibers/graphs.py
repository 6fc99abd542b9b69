"""The graph that a set of moves makes on a fiber's points, and distances in it.

The *ray* of a point along a move is the set of points that differ from it by a multiple of the move. The
*compressed* graph joins all the points of each ray.
"""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from exact.errors import refuse_past
from exact.jit import helper, kernel, poll
from exact.numbers import object_array
from exact.parallel import parallel_map
from exact.progress import progress

if TYPE_CHECKING:
    import networkx as nx

NOWHERE = -1

_BITS = 63  # of a word, without its sign
_BATCH = 8 * _BITS  # sources that one search follows, a bit for each


class MoveGraph:
    """All the points of a fiber, and non-zero moves of its kernel that are distinct up to sign.

    `neighbours[x, m]` has the indices of point x plus and minus move m, or `NOWHERE`.
    """

    def __init__(self, points: np.ndarray, moves: np.ndarray) -> None:
        self.points: list[tuple[int, ...]] = list(map(tuple, points.tolist()))
        self.moves = moves
        self.neighbours = np.full((len(points), len(moves), 2), NOWHERE, dtype=np.int32)
        self._search_steps = 4 * self.neighbours.size
        codes, shifts = _codes(points, moves)
        order = np.argsort(codes)
        ordered = codes[order]
        for m, move in enumerate(moves):
            sources = np.flatnonzero((points[:, move < 0] >= -move[move < 0]).all(axis=1))
            targets = order[np.searchsorted(ordered, codes[sources] + shifts[m])]
            self.neighbours[sources, m, 0], self.neighbours[targets, m, 1] = targets, sources

    def rays(self, m: int) -> Iterator[list[int]]:
        """The rays along move m that have two points or more, each in order."""
        ahead, behind = self.neighbours[:, m].T
        following = ahead.tolist()
        for x in np.flatnonzero((behind == NOWHERE) & (ahead != NOWHERE)).tolist():
            ray = [x]
            while following[ray[-1]] != NOWHERE:
                ray.append(following[ray[-1]])
            yield ray

    def to_networkx(self, compressed: bool, limit: int) -> "nx.Graph":
        """The graph on the points. Each edge has the `move` that it is, or is a multiple of."""
        import networkx as nx

        rays = [list(self.rays(m)) for m in range(len(self.moves))]
        size = sum(math.comb(len(ray), 2) if compressed else len(ray) - 1 for ray in itertools.chain(*rays))
        refuse_past(limit, size, "the graph has {} edges")
        graph = nx.Graph()
        graph.add_nodes_from(self.points)
        for move, along in zip(self.moves.tolist(), rays):
            lines = ([self.points[x] for x in ray] for ray in along)
            pairs = (itertools.combinations(line, 2) if compressed else itertools.pairwise(line) for line in lines)
            graph.add_edges_from(itertools.chain.from_iterable(pairs), move=tuple(move))
        return graph

    def distances(self, source: int, compressed: bool = False) -> np.ndarray:
        """The distance to each point, or `NOWHERE`."""
        return _distances.sized(self.neighbours.size)(self.neighbours, source, compressed)

    def is_connected(self) -> bool:
        """Whether every point reaches every other."""
        return not self.points or bool(self.distances(0).min() != NOWHERE)

    def diameter(self, compressed: bool, limit: int) -> int | float:
        """The greatest distance. A search from x bounds the eccentricity of every y by ecc(x) ± d(x, y), so it
        takes turns between the points that seem most remote and most central, until none can beat the record.
        Where that settles few points, as in a graph of small diameter, the rest are searched from in batches."""
        if not self.is_connected():
            return math.inf
        upper, lower = np.full(len(self.points), len(self.points)), np.zeros(len(self.points), dtype=np.int64)
        record = searches = 0
        with progress("Measuring distances") as advance:
            while upper.max() > record and searches <= 4 * record + 4:
                searches += 1
                refuse_past(limit, searches * self._search_steps, "the diameter needs {} steps or more")
                source = int(upper.argmax() if searches % 2 else lower.argmin())
                distances = self.distances(source, compressed)
                eccentricity = int(distances.max())
                record = max(record, eccentricity)
                upper = np.minimum(upper, eccentricity + distances)
                lower = np.maximum(lower, np.maximum(distances, eccentricity - distances))
                lower[source] = len(self.points)  # so that it is not chosen again
                advance()
            unsettled = np.flatnonzero(upper > record)
            batches = [unsettled[k : k + _BATCH] for k in range(0, len(unsettled), _BATCH)]
            refuse_past(limit, len(batches) * record * self._search_steps, "the diameter needs {} steps or more")
            search = _greatest_distance.sized(self.neighbours.size * record * len(unsettled) // 16)
            return max([record, *parallel_map(lambda batch: search(self.neighbours, batch, compressed), batches)])

    def augmentation_length(self, limit: int) -> int | float:
        """The least k such that any two points are joined along at most k rays, all of different moves.

        The compressed diameter is a lower bound. From each point, a search that keeps few paths to each other point
        gives an upper bound, and is widened until it meets the record or has dropped nothing.
        """
        record = self.diameter(True, limit)
        spent = 0
        with progress("Searching for augmenting paths", len(self.points)) as advance:
            for source in range(len(self.points)):
                width = 1
                while record < math.inf:
                    spent += self._search_steps * width**2
                    refuse_past(limit, spent, "the augmentation length needs {} steps or more")
                    search = _augmenting_depth.sized(self.neighbours.size * len(self.points) * width)
                    depth, complete = search(self.neighbours, source, width)
                    if complete or 0 <= depth <= record:
                        record = math.inf if depth == NOWHERE else max(record, int(depth))
                        break
                    width *= 3
                advance()
        return record


def _codes(points: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values of a linear form that is one-to-one on the points: random modulo 2^64 if that checks out."""
    if points.dtype != object and moves.dtype != object:
        form = np.random.default_rng(0).integers(2**64, size=points.shape[1], dtype=np.uint64)
        codes = points.astype(np.uint64) @ form
        if len(np.unique(codes)) == len(codes):
            return codes, moves.astype(np.uint64) @ form
    radix = int(points.max(initial=0)) + 1
    powers = object_array([radix**k for k in range(points.shape[1])])
    return object_array(points) @ powers, object_array(moves) @ powers


@kernel
def _distances(neighbours: np.ndarray, source: int, compressed: bool) -> np.ndarray:
    distances, queue = np.full(len(neighbours), NOWHERE), np.empty(len(neighbours), dtype=np.int64)
    distances[source], queue[0] = 0, source
    done, found = 0, 1
    while done < found < len(neighbours):
        x = queue[done]
        done += 1
        for m in range(neighbours.shape[1]):
            for side in range(2):
                y = neighbours[x, m, side]
                # A point no farther than x covers the rest of the ray itself.
                while y != NOWHERE and not 0 <= distances[y] <= distances[x]:
                    if distances[y] == NOWHERE:
                        distances[y], queue[found] = distances[x] + 1, y
                        found += 1
                    y = neighbours[y, m, side] if compressed else NOWHERE
    return distances


@kernel
def _greatest_distance(neighbours: np.ndarray, sources: np.ndarray, compressed: bool) -> int:
    """The greatest distance from any of the sources. Each point has a bit for each source that has reached it."""
    words = (len(sources) + _BITS - 1) // _BITS
    reached, spread = np.zeros((len(neighbours), words), np.int64), np.zeros((len(neighbours), words), np.int64)
    carried = np.zeros(words, np.int64)
    for k in range(len(sources)):
        reached[sources[k], k // _BITS] = spread[sources[k], k // _BITS] = 1 << k % _BITS
    depth = 0
    while True:
        poll()
        for x in range(len(neighbours)):
            for m in range(neighbours.shape[1]):
                for side in range(2):
                    y = x if neighbours[x, m, 1 - side] == NOWHERE else NOWHERE  # each ray, from each of its ends
                    for w in range(words if y != NOWHERE else 0):
                        carried[w] = 0
                    while y != NOWHERE:
                        for w in range(words):
                            spread[y, w] |= carried[w]
                            carried[w] = reached[y, w] | (carried[w] if compressed else 0)
                        y = neighbours[y, m, side]
        grew = False
        for x in range(len(neighbours)):
            for w in range(words):
                grew |= reached[x, w] != spread[x, w]
                reached[x, w] = spread[x, w]
        if not grew:
            return depth
        depth += 1


@kernel
def _augmenting_depth(neighbours: np.ndarray, source: int, width: int) -> tuple[int, bool]:
    """Search breadth first over paths that repeat no move, keeping at most `width` paths to each point.

    Gives the depth at which every point is reached, or `NOWHERE`, and whether no useful path was dropped.
    """
    size = len(neighbours)
    paths = np.empty((size * width, 4), dtype=np.int32)  # each: its end, the path before, the last move, its length
    kept, held = np.empty((size, width), dtype=np.int32), np.zeros(size, dtype=np.int64)
    used = np.zeros(neighbours.shape[1], dtype=np.bool_)
    paths[0, 0], paths[0, 3], kept[source, 0], held[source] = source, 0, 0, 1
    done, found, reached, complete = 0, 1, 1, True
    while done < found and reached < size:
        if done % 256 == 0:
            poll()
        _mark(paths, done, used, True)
        for m in range(len(used)):
            if used[m]:
                continue
            used[m] = True
            for side in range(2):
                y = neighbours[paths[done, 0], m, side]
                while y != NOWHERE:
                    if not _is_dominated(paths, kept, y, held[y], used):
                        if held[y] == width:
                            complete = False
                        else:
                            paths[found, 0], paths[found, 1], paths[found, 2] = y, done, m
                            paths[found, 3], kept[y, held[y]] = paths[done, 3] + 1, found
                            reached += int(held[y] == 0)
                            held[y] += 1
                            found += 1
                    y = neighbours[y, m, side]
            used[m] = False
        _mark(paths, done, used, False)
        done += 1
    return (int(paths[found - 1, 3]) if reached == size else NOWHERE), complete


@helper
def _mark(paths: np.ndarray, path: int, used: np.ndarray, flag: bool) -> None:
    while path:
        used[paths[path, 2]] = flag
        path = paths[path, 1]


@helper
def _is_dominated(paths: np.ndarray, kept: np.ndarray, y: int, held: int, used: np.ndarray) -> bool:
    """Whether a path kept at y has only moves that are `used`."""
    for k in range(held):
        path = kept[y, k]
        while path and used[paths[path, 2]]:
            path = paths[path, 1]
        if path == 0:
            return True
    return False
