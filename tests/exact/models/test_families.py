import itertools
from collections import Counter
from fractions import Fraction

import pytest

from exact import InputError, LimitError, Polytope, models


def test_graphs_and_posets_have_the_published_counts():
    sizes = [(len(graph), graph.size()) for graph in models.connected_graphs(min_vertices=1)]
    assert sizes == sorted(sizes)
    assert list(Counter(n for n, _ in sizes).values()) == [1, 1, 2, 6, 21, 112, 853]
    assert list(Counter(map(len, models.posets(5))).values()) == [1, 2, 5, 16, 63]


def test_a_family_can_be_searched_twice_whatever_a_claim_does_to_its_cases():
    family = models.connected_graphs(4).where(lambda graph: len(graph) == 4)
    for graph in family:
        graph.clear()
    assert [len(graph) for graph in family] == [4] * 6


def test_rational_chains_come_once_each():
    matrices = [chain.matrix() for chain in models.rational_chains(2, 4)]
    entries = {Fraction(k, d) for d in (3, 4) for k in range(d + 1)}
    pairs = [(p, q) for p in entries for q in entries if {p.denominator, q.denominator} not in ({2, 3}, {3, 4})]
    assert sorted(matrices) == sorted([[1 - p, p], [q, 1 - q]] for p, q in pairs)
    counts = [len(list(models.rational_chains(2, 2, kind))) for kind in ("all", "irreducible", "ergodic", "reversible")]
    assert counts == [9, 4, 3, 4]


def test_recurrences_increase_and_come_by_modulus():
    cases = list(models.recurrences(min_coefficient=-1))
    moduli = [case.terms[-1] for case in cases]
    assert moduli == sorted(moduli) and len(set(cases)) == len(cases)
    assert all(a < b for case in cases for a, b in itertools.pairwise([0, *case.terms, 101]))
    assert {((1, 1), (1, 2), 10), ((3,), (1,), 5), ((3, -1), (1, 3), 4)} <= set(cases)
    assert models.Recurrence((2, 1), (1, 3), 4).terms == [1, 3, 7, 17]


def test_matrices_come_once_each():
    matrices = [(A.size, int(abs(A).max()), repr(A)) for A in models.integer_matrices()]
    assert len(set(matrices)) == len(matrices) == 5 + 2 * 25 + 625
    assert [key[:2] for key in matrices if key[0] != 2] == sorted(key[:2] for key in matrices if key[0] != 2)
    assert [A.tolist() for A in models.integer_matrices(1, 2, 2, min_entry=2)] == [[[2]], [[2, 2]]]


def test_lattice_polygons_are_the_hulls_of_all_subsets():
    grid = list(itertools.product(range(3), repeat=2))
    subsets = (subset for size in range(3, 7) for subset in itertools.combinations(grid, size))
    hulls = (Polytope.from_points(subset) for subset in subsets if not any(map(min, zip(*subset))))
    expected = {tuple(hull.vertices()) for hull in hulls if hull.dimension == 2}
    assert sorted(tuple(polygon.vertices()) for polygon in models.lattice_polytopes()) == sorted(expected)


def test_bad_bounds_are_refused_at_once():
    with pytest.raises(LimitError, match="8 vertices"):
        models.connected_graphs(8)
    with pytest.raises(InputError, match="kind must be one of"):
        models.rational_chains(kind="nice")
