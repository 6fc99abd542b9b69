import math
import pickle
from fractions import Fraction as F

import networkx as nx
import numpy as np
import pytest
import sympy
from flint import acb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st

import exact
from exact.groups import characters, counts, mixing, stepping
from exact.groups.measure import Measure

TIMES = {
    ((2,), (1,)): [0, 1, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12, 13, 14, 14, 15, 16, 17],
    ((3,), (1,)): [0, 2, 3, 4, 6, 7, 8, 10, 11, 12, 14, 15, 17, 18, 20],
    ((3, -1), (1, 3)): [0, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
}


@st.composite
def walks(draw):
    moduli = draw(st.sampled_from([[1], [2], [7], [12], [15], [2, 2, 2], [6, 2], [3, 4], [4, 2, 3]]))
    step = st.tuples(*(st.integers(-m, m) for m in moduli))
    return exact.group_walk(moduli, draw(st.lists(step, min_size=1, max_size=6)))


@pytest.mark.parametrize("sequence", TIMES)
def test_corrected_table_of_section_2_1(sequence):
    times = TIMES[sequence]
    assert [exact.recurrence_walk(*sequence, n + 1).mixing_time() for n in range(len(times))] == times


@given(walks(), st.integers(0, 40))
def test_agrees_with_its_matrix(walk, t):
    chain, last = exact.MarkovChain(walk.matrix(), walk.states), walk.states[-1]
    assert walk.states == chain.states and walk.step(last) == chain.step(last)
    for question in ("recurrent_classes", "is_irreducible", "is_aperiodic", "is_reversible", "diameter"):
        assert getattr(walk, question)() == getattr(chain, question)()
    assert walk.period(last) == chain.period(last)
    assert walk.distribution(t, last) == chain.distribution(t, last)
    assert walk.lazy("1/3").matrix() == chain.lazy("1/3").matrix()
    if not walk.is_irreducible():
        with pytest.raises(exact.NotUniqueError):
            walk.mixing_time()
        return
    for start in (None, {walk.group.zero: "1/3", last: "2/3"} if walk.size > 1 else last):
        for question in ("distance", "chi_square_distance", "linf_distance"):
            assert getattr(walk, question)(t, start) == getattr(chain, question)(t, start)
        tie = walk.distance(t % 6, start)
        for eps in (0, "1e-30", "1/4", "1/2", "0.8", 1, tie, tie * (1 - F(1, 10**40)), 1 - F(1, walk.period())):
            assert walk.mixing_time(eps, start) == chain.mixing_time(eps, start)


@given(walks())
def test_spectrum_and_bounds(walk):
    values = walk.eigenvalues()
    listed = [complex(value) for value, count in values.items() for _ in range(count)]
    assert np.allclose(np.poly(listed), np.poly(np.array(walk.matrix(), float)), atol=1e-6)
    assert len({np.round(complex(value), 9) for value in values}) == len(values)
    moduli = [abs(complex(walk.eigenvalue(y))) for y in walk.states]
    assert np.allclose(walk.eigenvalue_moduli(), moduli)
    low, high = walk.slem_bounds(20)
    assert float(low) == pytest.approx(max(moduli[1:], default=0)) == float(walk.slem()) and high - low < 1e-20
    if walk.is_irreducible() and walk.is_aperiodic():
        table = walk.bounds("1/8")
        assert table["counting"].value <= table.mixing_time >= table["relaxation"].value
        t = table["Upper Bound Lemma"].value
        assert t == next(s for s in range(t + 1) if walk.chi_square_distance(s) <= F(1, 16))


@pytest.mark.parametrize("moduli", [[5003], [2] * 10, [300, 2, 3], [7, 7, 7, 3]])
def test_kernel_limbs_and_powers_agree(moduli, monkeypatch):
    walk = exact.group_walk(moduli, np.random.default_rng(1).integers(0, 999, (15, len(moduli)))).lazy("1/7")
    expected = walk.mixing_time()
    monkeypatch.setattr(stepping, "_FEW_TERMS", 0)
    assert walk.mixing_time() == expected and walk.distance(expected) <= F(1, 4) < walk.distance(expected - 1)
    steps, start = walk._measure(10**9), Measure.on(walk.group, {walk.states[5]: F(1)}, 10**9)
    stepped, powered = counts._stepped(steps, start, 11, 31), counts._powered(steps, start, 11, None)
    assert (stepped.values() == powered.values()).all() and stepped.shortfall(F(1)) == powered.shortfall(F(1))


@pytest.mark.parametrize(
    ("moduli", "steps", "eps"),
    [
        (301, [1, -1], "1/4"),
        (300, [1, -1], "1/2"),
        (300, [1, 4], "0.7"),
        (50, [0, 1], "1e-200"),
        ([40, 6], [(0, 0), (1, 0), (0, 1)], "1/10"),
        (5, {0: 1 - F(1, 10**25), 1: F(1, 10**25)}, "1/4"),
    ],
)
def test_slow_walks_against_integers(moduli, steps, eps):
    walk = exact.group_walk(moduli, steps)
    t, origin = walk.mixing_time(eps), Measure.on(walk.group, {walk.group.zero: F(1)}, 10**9)
    before, after = (counts.counts_after(walk._measure(10**9), origin, s, 10**9, 900) for s in (t - 1, t))
    assert after.shortfall(F(1)) - F(after.lost, after.scale) <= F(eps) < before.shortfall(F(1)) - F(1, 2**800)


def test_long_cycle_takes_few_evaluations(monkeypatch):
    monkeypatch.delattr(mixing._Search, "_far_by_integers")
    n = 10**5
    assert exact.group_walk(n, [1, -1]).lazy().mixing_time() / n**2 == pytest.approx(0.0949, abs=2e-4)


def test_examples_2_2_1_and_2_2_7():
    group, cell = exact.lattice_quotient([[3, 1], [1, 2]]), [(0, 0), (1, 1), (2, 1), (2, 2), (3, 2)]
    sums = [[group.representative(group.add(group.element(x), group.element(y))) for y in cell] for x in cell]
    table = [[0, 1, 2, 3, 4], [1, 3, 4, 2, 0], [2, 4, 1, 0, 3], [3, 2, 0, 4, 1], [4, 0, 3, 1, 2]]
    assert [[cell.index(x) for x in row] for row in sums] == table
    walk = exact.lattice_walk(3 * np.eye(4) - np.eye(4, k=1) - np.eye(4, k=-1))
    unit = pow(walk.group.basis[0], -1, 55)
    assert walk.group.invariants == [55] and sorted(s * unit % 55 for s in walk.steps) == [0, 1, 3, 8, 21]
    assert walk.distance(3) == exact.recurrence_walk([3, -1], [1, 3], 5).distance(3)


def test_sandpiles():
    assert [exact.sandpile_walk(nx.cycle_graph(n), 0).distance(1) for n in range(3, 9)] == [0] * 6
    assert exact.sandpile_group(nx.complete_bipartite_graph(11, 13)).invariants == [11] * 2 + [143] * 10
    assert exact.sandpile_walk(nx.path_graph(1)).mixing_time() == exact.sandpile_walk(nx.path_graph(4)).size - 1 == 0
    group = exact.sandpile_group(nx.complete_graph(4), 3)
    for x in group.elements:
        grains = group.configuration(x)
        assert group.element(grains) == x  # on a complete graph, recurrent means a parking function
        assert all(i <= height < 3 for i, height in enumerate(sorted(grains.values())))


def test_theorems_need_their_hypotheses():
    assert exact.recurrence_walk([2], [1], 2).bounds("0.49")["Theorem 2.5.1"].value == 1
    assert exact.recurrence_walk([1, 1], [1, 4], 2).slem() == sympy.sqrt(2) / 2
    table = exact.recurrence_walk([1, 1], [1, 30], 3).bounds()
    assert table.mixing_time == 69 and table["Theorem 2.4.1"].value is table["Theorem 2.5.1"].value is None
    assert "n is under 2" in exact.recurrence_walk([6], [1], 1).bounds()["Theorem 2.5.4"].reason
    for c, n, eps in [(c, n, eps) for c in (2, 3, 6) for n in (2, 4) for eps in ("0.45", "1e-6")]:
        table = exact.recurrence_walk([c], [1], n).bounds(eps)
        assert all(b.value <= table.mixing_time if b.side == "lower" else b.value >= table.mixing_time for b in table)


def test_huge_group_answers_what_needs_no_listing():
    walk = exact.recurrence_walk([2], [1], 201)
    assert walk.period() == 1 and walk.states[-1] == 2**200 - 1 and walk.mixing_time(0) == math.inf
    table = walk.bounds()
    assert table.mixing_time is None and table["counting"].value < table["Theorem 2.5.1"].value
    for question in (walk.mixing_time, walk.stationary, walk.explicit, walk.eigenvalues, walk.slem_bounds):
        with pytest.raises(exact.LimitError):
            question()


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: exact.lattice_walk([[1, 2], [2, 4]]), "singular"),
        (lambda: exact.lattice_walk([[1.5]]), "not an integer"),
        (lambda: exact.sandpile_walk(nx.empty_graph(2), 0), "not connected"),
        (lambda: exact.sandpile_walk(nx.path_graph(2), 5), "not a node"),
        (lambda: exact.recurrence_walk([2], [2], 3), "G_1 is 2"),
        (lambda: exact.recurrence_walk([1], [1], 3), "G_2 is 1"),
        (lambda: exact.group_walk(5, {1: "1/2"}), "sums to 1/2"),
        (lambda: exact.group_walk([2, 2], [1]), "2 coordinate"),
        (lambda: exact.group_walk(5, [1, 2]).distance(1, 5), "not an element"),
    ],
)
def test_bad_input(build, cause):
    with pytest.raises(exact.InputError, match=cause):
        build()


@pytest.mark.parametrize("seed", range(12))
def test_characters_alone_find_the_exact_time(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    moduli = [[211], [12, 9], [5, 2, 14], [90]][seed % 4]
    axes = np.eye(len(moduli), dtype=int)
    walk = exact.group_walk(moduli, [*axes, *rng.integers(0, 211, (2, len(moduli)))]).lazy(F(seed % 3, 5))
    start = {walk.states[3]: "2/7", walk.states[40]: "5/7"} if seed % 3 else None
    eps = 1 - F(1, walk.period()) + F(1, 10 ** (1 + seed))
    monkeypatch.setattr(mixing._Search, "_take_steps", lambda *_: None)
    monkeypatch.setattr(mixing._Search, "_cost", lambda *_: 0)
    t = walk.mixing_time(eps, start)
    assert walk.distance(t, start) <= eps < walk.distance(t - 1, start)


def test_notebook_shows_the_step_law_without_listing():
    shown = exact.recurrence_walk([2], [1], 101)._repr_latex_()
    assert "101" in shown and len(shown) < 1000


@pytest.mark.parametrize("order", [1, 8, 511, 512, 10**6, 2**31 - 1])
@pytest.mark.parametrize("dtype", [np.cdouble, np.clongdouble])
def test_roots_of_unity_are_within_their_stated_error(order, dtype):
    on, powers = Measure((order,), np.zeros((1, 1), int), [1], 1), np.random.default_rng(0).integers(0, order, 200)
    roots = characters._roots(on, powers, np.array([[1]]), np.dtype(dtype)).ravel()
    with ctx.workprec(200):
        for power, root in zip(powers.tolist(), roots):
            value = acb(*(fmpq(*part.as_integer_ratio()) for part in (root.real, root.imag)))
            assert abs(value - acb(fmpq(2 * power, order)).exp_pi_i()) < 6 * float(np.finfo(dtype).eps)


def test_upper_bound_lemma_when_every_eigenvalue_is_zero():
    assert exact.group_walk(4, range(4)).bounds("1e-400")["Upper Bound Lemma"].value == 1


def test_questions_for_small_chains_are_refused_before_listing():
    walk = exact.recurrence_walk([2], [1], 19)
    for question in (walk.matrix, walk.conductance, walk.characteristic_polynomial, lambda: walk.cover_time(0)):
        with pytest.raises(exact.LimitError):
            question()
    assert "table" not in vars(walk)


def test_a_walk_travels_to_another_process_after_its_questions():
    for walk in (exact.sandpile_walk(nx.complete_graph(4)), exact.recurrence_walk([3], [1], 3)):
        table, times = walk.bounds(), walk.hitting_times([walk.group.zero])
        copy = pickle.loads(pickle.dumps(walk))
        assert copy.bounds() == table and copy.hitting_times([copy.group.zero]) == times
