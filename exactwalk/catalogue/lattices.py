"""Walks on lattice quotients, and on Z/Gₙ by the steps G₁, …, Gₙ of a linear recurrence.

There s is the sum of the recurrence's positive coefficients, and λ* the second-largest modulus.
"""

import math
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

import networkx as nx
import numpy as np
import sympy
from sympy import cos, log, pi

import exact
from exact import models, recurrence_walk, verify
from exact.models.families import Recurrence
from exactwalk.catalogue.claims import Found, claim
from exactwalk.catalogue.inequalities import at_most, true_of_slem

_EPSILONS = [Fraction(9, 20), Fraction(1, 4), Fraction(1, 10), Fraction(1, 100), Fraction(1, 10**6)]


def _table(coefficients: list[int], initial: list[int]) -> Found:
    walks = [recurrence_walk(coefficients, initial, n) for n in range(1, 10)]
    times = [int(walk.mixing_time()) for walk in walks]
    strict = [t + (walk.distance(t) == Fraction(1, 4)) for walk, t in zip(walks, times)]
    return Found(times, rounds_of_squaring=[t and 1 + (t - 1).bit_length() for t in strict])


@claim("stanley-sec-2.1-table-pow2", "Section 2.1", [0, 1, 2, 2, 3, 3, 3, 4, 4])
def powers_of_two() -> Found:
    """The mixing times for Gₙ = 2^(n - 1), at n = 1 to 9.

    Correction: The times are 0, 1, 1, 2, 3, 3, 4, 5, 6. Each printed entry from n = 2 on, in all three rows, is
    1 + ⌈log₂ t⌉ for the first t with distance under 1/4, as if rounds of matrix squaring had been counted.
    """
    return _table([2], [1])


@claim("stanley-sec-2.1-table-pow3", "Section 2.1", [0, 2, 3, 3, 4, 4, 4, 5, 5])
def powers_of_three() -> Found:
    """The mixing times for Gₙ = 3^(n - 1), at n = 1 to 9.

    Correction: The times are 0, 2, 3, 4, 6, 7, 8, 10, 11.
    """
    return _table([3], [1])


@claim("stanley-sec-2.1-table-fib", "Section 2.1", [0, 2, 3, 3, 3, 4, 4, 4, 4])
def alternate_fibonacci_numbers() -> Found:
    """The mixing times for Gₙ = 1, 3, 8, 21, …, at n = 1 to 9.

    Correction: The times are 0, 2, 3, 3, 4, 5, 6, 7, 8.
    """
    return _table([3, -1], [1, 3])


def _s(case: Recurrence) -> int:
    return sum(c for c in case.coefficients if c > 0)


def _grows_slowly(case: Recurrence) -> bool:
    """The hypothesis that Section 2.4 leaves out."""
    return all(b <= _s(case) * a for a, b in pairwise(case.terms))


def _recurrences() -> list[Recurrence]:
    """Those of order 1 or 2 with small numbers, whose terms go on increasing well past Gₙ."""
    cases = models.recurrences(max_coefficient=3, max_initial=8, max_modulus=30, min_coefficient=-1)
    return [case for case in cases if all(a < b for a, b in pairwise(case._replace(n=50).terms))]


def _time_bound(case: Recurrence, eps: Fraction) -> Any:
    """The bound of Theorem 2.4.1, with the natural logarithm."""
    return case.n * log((case.terms[-1] - 1) / (4 * eps**2)) / (4 - 4 * cos(pi / (_s(case) + 1)))


def _mixes_in_time(case: Recurrence, eps: Fraction = Fraction(1, 4)) -> bool:
    """Whether the time is at most the bound rounded up."""
    return not at_most(_time_bound(case, eps), recurrence_walk(*case).mixing_time(eps) - 1)


@claim("stanley-thm-2.4.1-log-base", "Theorem 2.4.1", "t_mix ≤ n log₁₀((Gₙ - 1)/4ε²) / (4 - 4 cos(π/(s + 1)))")
def logarithm_base() -> Found:
    """The bound with the base that Section 1.5 fixes. A case is a recurrence and an ε.

    Correction: The logarithm is natural, and the bound is rounded up. For G = 1, 5 at ε = 1/4 the time is 5, and the
    printed bound 4.494.
    """

    def sides(case: Recurrence, eps: Fraction = Fraction(1, 4)) -> list[Any]:
        return [recurrence_walk(*case).mixing_time(eps), _time_bound(case, eps) / log(10)]

    cases = list(product(filter(_grows_slowly, _recurrences()), _EPSILONS[1::3]))
    return Found(
        verify(lambda case: at_most(*sides(*case)), cases),
        corrected=verify(lambda case: _mixes_in_time(*case), cases),
        sides_for_1_5=sides(Recurrence((5,), (1,), 2)),
    )


@claim("stanley-thm-2.4.1-initial-terms", "Theorem 2.4.1", "the bound holds for any increasing terms with G₁ = 1")
def initial_terms() -> Found:
    """The bound with a natural logarithm, rounded up, at ε = 1/4.

    Correction: The terms must also satisfy Gᵢ₊₁ ≤ s·Gᵢ. With Gₙ = Gₙ₋₁ + Gₙ₋₂ and G = 1, 10 the time is 19, and the
    bound 3.58.
    """
    examples = [Recurrence((1, 1), (1, 10), 2), Recurrence((1, 1), (1, 30), 3)]
    return Found(
        verify(_mixes_in_time, _recurrences()),
        corrected=verify(_mixes_in_time, filter(_grows_slowly, _recurrences())),
        sides_for_1_10_and_1_30_31=[
            [recurrence_walk(*c).mixing_time(), _time_bound(c, Fraction(1, 4))] for c in examples
        ],
    )


@claim("stanley-lem-2.4.6", "Lemma 2.4.6", "λ* ≤ 1 - (2/n)(1 - cos(π/(s + 1)))")
def eigenvalue_bound() -> Found:
    """The walk of an increasing recurrence.

    Correction: The terms must also satisfy Gᵢ₊₁ ≤ s·Gᵢ. With Gₙ = Gₙ₋₁ + Gₙ₋₂ and G = 1, 4 the bound is 1/2, but
    λ* = √2/2.
    """

    def bounded(case: Recurrence) -> bool:
        bound = 1 - 2 * (1 - cos(pi / (_s(case) + 1))) / case.n
        return true_of_slem(recurrence_walk(*case), lambda slem: at_most(slem, bound))

    return Found(
        verify(bounded, _recurrences()),
        corrected=verify(bounded, filter(_grows_slowly, _recurrences())),
        slem_for_1_4=recurrence_walk([1, 1], [1, 4], 2).slem(),
    )


def _powers() -> list[tuple[int, int]]:
    """The (c, n) with c ≤ 7 and 2 ≤ n ≤ 9 whose modulus c^(n - 1) is at most 1300."""
    return [(c, n) for c, n in product(range(2, 8), range(2, 10)) if c ** (n - 1) <= 1300]


def _times_for_powers() -> dict[tuple[int, int, Fraction], Any]:
    walks = {(c, n): recurrence_walk([c], [1], n) for c, n in _powers()}
    return {(*case, eps): walk.mixing_time(eps) for case, walk in walks.items() for eps in _EPSILONS}


@claim("stanley-thm-2.5.1", "Theorem 2.5.1", "t_mix ≤ n (log((n - 1)(c - 1)) - log log(1 + 4ε²)) / (1 - cos(π/c))")
def upper_bound_for_powers() -> Found:
    """The walk for Gₙ = c^(n - 1) ≤ 1300 with n ≥ 2, and natural logarithms. A case is (c, n, ε)."""

    def bound(c: int, n: int, eps: Fraction) -> Any:
        return n * log((n - 1) * (c - 1) / log(1 + 4 * eps**2)) / (1 - cos(pi / c))

    times = _times_for_powers()
    return Found(verify(lambda case: at_most(times[case], bound(*case)), times))


@claim("stanley-thm-2.5.4", "Theorem 2.5.4", "t_mix ≥ (n/(1 - cos(2π/c)) - 1) ln(1/2ε)")
def lower_bound_for_powers() -> Found:
    """The walk for Gₙ = c^(n - 1) ≤ 1300 with n ≥ 2, as the proof assumes. A case is (c, n, ε)."""

    def bound(c: int, n: int, eps: Fraction) -> Any:
        return (n / (1 - cos(2 * pi / c)) - 1) * log(1 / (2 * eps))

    times = _times_for_powers()
    return Found(verify(lambda case: at_most(bound(*case), times[case]), times))


@claim("stanley-thm-2.5.4-proof-sign", "the proof of Theorem 2.5.4", "|ξ + n - 1|/n ≤ 1 - (1 - cos(2π/c))/n")
def modulus_in_the_proof() -> Found:
    """An eigenvalue for Gₙ = c^(n - 1), with ξ = exp(2πi/c). At c = 4 and n = 2 it has the modulus λ*.

    Correction: The inequality is ≥, as the proof goes on to use it. Here the sides are √2/2 and 1/2.
    """
    sides = [recurrence_walk([4], [1], 2).slem(), 1 - (1 - cos(2 * pi / 4)) / 2]
    return Found(at_most(*sides), sides=sides)


@claim(
    "stanley-lem-2.5.3", "Lemma 2.5.3", "the n|λ| lie below n - (m/2)(1 - cos(π/c)), taken C(n - 1, m)(c - 1)^m times"
)
def dominated_spectrum() -> Found:
    """The moduli of all eigenvalues for Gₙ = c^(n - 1) ≤ 1300, matched in decreasing order. A case is (c, n)."""

    def dominated(c: int, n: int) -> bool:
        levels = [m for m in range(n) for _ in range(math.comb(n - 1, m) * (c - 1) ** m)]
        floats = recurrence_walk([c], [1], n).eigenvalue_moduli()
        moduli = sorted(
            (Fraction(x) + Fraction(n + 14, 2**51) for x in floats), reverse=True
        )  # with their stated error
        return all(at_most(n * moduli[levels.index(m)], n - m * (1 - cos(pi / c)) / 2) for m in range(1, n))

    return Found(verify(lambda case: dominated(*case), _powers()))


@claim("stanley-lem-2.3.1-2.3.3", "Lemmas 2.3.1 and 2.3.3", "λₖ = Σ ξ^(kGᵢ)/n, and 4 TV² ≤ Σ |λₖ|^(2t) over k ≠ 0")
def characters() -> Found:
    """The listed matrix against the Gₙ-th roots of unity ξ, for Gₙ ≤ 9 and t ≤ 5. The sum is a χ² distance."""
    x, root = sympy.symbols("x xi")

    def as_stated(case: Recurrence) -> bool:
        chain = recurrence_walk(*case).explicit()
        averages = sympy.resultant(root ** case.terms[-1] - 1, case.n * x - sum(root**g for g in case.terms), root)
        bounded = all(4 * chain.distance(t, 0) ** 2 <= chain.chi_square_distance(t, 0) for t in range(6))
        return bounded and sympy.Poly(averages, x).monic() == chain.characteristic_polynomial(x).monic()

    distinct = {tuple(case.terms): case for case in _recurrences() if case.terms[-1] <= 9}
    return Found(verify(as_stated, distinct.values()))


_CELL = {
    "points": [(0, 0), (1, 1), (2, 1), (2, 2), (3, 2)],
    "sums": [[0, 1, 2, 3, 4], [1, 3, 4, 2, 0], [2, 4, 1, 0, 3], [3, 2, 0, 4, 1], [4, 0, 3, 1, 2]],
}


@claim("stanley-ex-2.2.1", "Example 2.2.1", _CELL)
def small_quotient() -> Found:
    """The points of the cell of the lattice with basis (3, 1), (1, 2), and their addition table by position."""
    group = exact.lattice_quotient([[3, 1], [1, 2]])
    points = sorted(group.representatives())
    elements = list(map(group.element, points))
    return Found({"points": points, "sums": [[elements.index(group.add(x, y)) for y in elements] for x in elements]})


def _tridiagonal(n: int) -> np.ndarray:
    return 3 * np.eye(n, dtype=int) - np.eye(n, k=1, dtype=int) - np.eye(n, k=-1, dtype=int)


def _determinants(n: int) -> list[int]:
    """D₀, …, Dₙ."""
    return Recurrence((3, -1), (1, 3), n + 1).terms


def _by_multiples_of_first(n: int) -> tuple[Any, list[Any]]:
    """The walk of Tₙ, and its states as 0, e₁, 2e₁, …."""
    group = exact.lattice_quotient(_tridiagonal(n))
    return exact.lattice_walk(_tridiagonal(n)), [group.multiple(k, group.basis[0]) for k in range(group.order)]


@claim("stanley-ex-2.2.7-smith", "Example 2.2.7", "its Smith form is diag(1, …, 1, Dₙ)")
def tridiagonal_smith_form() -> Found:
    """Tₙ has 3 on its diagonal and -1 beside it, and D₀, D₁, … are 1, 3, 8, 21, …. A case is n."""
    forms = {n: exact.smith_form(_tridiagonal(n)).diagonal for n in range(1, 8)}
    search = verify(lambda n: forms[n] == [1] * (n - 1) + _determinants(n)[-1:], forms)
    return Found(search, orders=[diagonal[-1] for diagonal in forms.values()])


@claim("stanley-ex-2.2.7-moves", "Example 2.2.7", [0, 1, 8, 21])
def tridiagonal_moves() -> Found:
    """The steps 0, e₁, …, e₄ of the walk of T₄, as residues modulo 55 with e₁ = 1.

    Correction: The steps are 0, D₀, D₁, …, Dₙ₋₁. The printed list skips D₁ = 3.
    """
    walk, states = _by_multiples_of_first(4)
    return Found(sorted(map(states.index, walk.step(states[0]))))


@claim("stanley-prop-2.2.8", "Proposition 2.2.8", "it is circulant, with 1/(n + 1) at the offsets D₀, …, Dₙ")
def circulant_matrix() -> Found:
    """The transition matrix of the walk of Tₙ, on the multiples of e₁. A case is n."""

    def is_circulant(n: int) -> bool:
        walk, states = _by_multiples_of_first(n)
        rows = (
            {states[(k + d) % len(states)]: Fraction(1, n + 1) for d in _determinants(n)} for k in range(len(states))
        )
        return all(walk.step(x) == row for x, row in zip(states, rows))

    return Found(verify(is_circulant, range(2, 6)))


@claim("stanley-sec-2.2-cycle-sandpile", "Section 2.2", "it is uniform after one step")
def cycle_sandpile() -> Found:
    """The sandpile walk of a cycle. A case is its length."""
    return Found(verify(lambda n: exact.sandpile_walk(nx.cycle_graph(n), 0).distance(1) == 0, range(3, 9)))
