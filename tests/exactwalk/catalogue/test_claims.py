"""Every entry of the catalogue against values that were computed without exactwalk.

A row is the verdict, the computed value and the other values. Text and integers are exact, a float is good to the
digits that it shows. A counterexample is the first that the search meets.
"""

import functools
import json
import math
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pytest
import sympy

import exact
from exact.display import jsonable
from exact.search import Verdict
from exactwalk.catalogue import select
from exactwalk.catalogue.notation import as_data, in_words

HOLDS, ROUNDED, ERRATUM, FALSE = "holds", "rounded", "erratum", "false as stated"
p, q = sympy.symbols("p q")
eps, n = sympy.symbols("epsilon n", positive=True)
ROOT_2 = sympy.sqrt(2)


class Unrefuted(NamedTuple):
    """A search that found nothing, in so many cases if their number is known, and otherwise in at least five."""

    cases: int | None = None


class Refuted(NamedTuple):
    counterexample: Any


def row(verdict, value, **context):
    return verdict, value, context


def survives(cases=None, **context):
    return row("no counterexample", Unrefuted(cases), **context)


def falls(counterexample, **context):
    """False as printed, while its corrected form survives."""
    return row(FALSE, Refuted(counterexample), corrected=Unrefuted(), **context)


def matrix(*rows):
    return [line.split() for line in rows]


CHAINS = {
    "stanley-ex-1.1.3-stationary": row(HOLDS, [["6/29", "15/58", "11/58", "10/29"], "1/6", True], mixing_time=3),
    "stanley-ex-1.1.3-eigenvalues": row(
        ROUNDED,
        {"r": 0.262842200353, "a": -0.381421100177, "b": 0.526542770367},
        polynomial=sympy.Poly([1, -1], x := sympy.Symbol("x")).mul(sympy.Poly([18, 9, 4, -2], x)).as_expr() / 18,
    ),
    "stanley-ex-1.1.3-moduli": row(ERRATUM, 0.6501763951),
    "stanley-ex-1.2.1-table": row(
        ERRATUM,
        {
            "distances": [0.4061393045, 0.253616261, 0.1937173543, 0.1062756529, 0.06060306468],
            "laws": matrix(
                "1/6 0 1/2 1/3",
                "7/36 1/6 1/12 5/9",
                "67/216 1/3 11/72 11/54",
                "199/1296 23/108 115/432 119/324",
                "1627/7776 55/216 383/2592 755/1944",
            ),
        },
    ),
    "stanley-ex-1.1.3-irreversible-witness": row(ERRATUM, False, flows_with_B=[0, 0], flows_with_C=["3/29", 0]),
    "stanley-ex-1.1.8-period": row(HOLDS, 2),
    "stanley-ex-1.1.16-graph": row(
        HOLDS,
        {"edges": 11, "de is a bridge": True, "π ∝ degree": True},
        law=["3/22", "3/22", "2/11", "3/22", "3/22", "1/11", "1/11", "1/11"],
        conductance="1/9",
        mixing_time=18,
    ),
    "stanley-ex-1.2.10": row(
        HOLDS, {"law": ["1/4"] * 4, "reversible": True}, eigenvalues={1: 1, sympy.S(1) / 3: 1, -sympy.S(1) / 3: 2}
    ),
    "stanley-eq-1.3-metropolis": survives(142),
    "walk-notes-geometric-stationary": row(ERRATUM, ["1/2", "1/4", "1/8", "1/16"]),
    "walk-notes-return-times": survives(995, law=["3/8", "1/4", "1/4", "1/8"], returns=["8/3", 4, 4, 8]),
    "walk-notes-edge-hitting": survives(995),
    "walk-notes-regular-hitting": falls(
        nx.Graph(map(tuple, ["01", "02", "04", "12", "13", "23", "37", "45", "46", "56", "57", "67"])), joining_edge=9
    ),
    "walk-notes-cover": survives(142, K5="25/3", C6=15, lollipop="3081/95"),
    "walk-notes-lazy-matrix": row(
        ERRATUM,
        matrix("1/2 1/5 3/10 0 0", "1/3 1/2 1/6 0 0", "1/4 1/12 1/2 1/12 1/12", "0 0 1/6 1/2 1/3", "0 0 1/6 1/3 1/2"),
    ),
    "zhang-three-state": row(HOLDS, [1, 1, 1], law=["16/43", "15/43", "12/43"], slem=0.7177071733, mixing_time=3),
    "zhang-two-state": row(HOLDS, {"law": [q / (p + q), p / (p + q)], "factor": 1 - p - q}),
    "zhang-eq-1-doeblin": survives(5),
    "zhang-thm-10-12-spectral": survives(995),
    "gharan-operator-index": row(ERRATUM, ["1/2", 2, "1/2"], with_indices_swapped=[1, 1, 1]),
}

# This chain has the law (2/3, 1/3), Φ = 1 and λ* = 1/2. It needs two steps, after which its L² distance is √2/8.
REBOUND = exact.MarkovChain([["1/2", "1/2"], [1, 0]])

MIXING = {
    "stanley-thm-1.2.21-direction": falls(REBOUND, sides_for_two_states=[35, 25], sides_for_four_states=[1, "1/2"]),
    "stanley-thm-1.2.16": survives(),
    "stanley-lem-1.2.13": survives(),
    "stanley-def-1.2.15-remark": row(ERRATUM, False, relaxation_times=["10/9", 10]),
    "stanley-lem-1.2.20": survives(19),
    "stanley-sec-3.4-barbell": row(ERRATUM, ["1/7", "1/13", "1/21"]),
    "cheeger-notes-cheeger": survives(19),
    "cheeger-notes-eq-2-lazy": survives(19 * 8),
    "cheeger-notes-cauchy-schwarz": falls(2, sides_at_4=["9/8", "9/4"]),
    "walk-notes-weighted-spectrum": survives(
        30, law=["1/4", "3/20", "3/10", "3/20", "3/20"], slem=0.8100245085, mixing_time=5
    ),
    "walk-notes-tv-sqrt-n": falls((4, 2), sides_at_4_2=["254175/340067", 0.6039113812]),
    "walk-notes-clique": survives(9, distances=["1/3", "1/4", "1/5", "1/6"], triangle_mixing_time=2),
    "gharan-thm-7.6-norm": falls((REBOUND, 2), sides_for_two_states=["1/4", "1/8"]),
    "gharan-thm-7.6-mixing": survives(2 * (2 + 2 * 3 + 6 * 4 + 21 * 5)),
}

MODELS = {
    "stanley-ex-1.1.17-riffle": row(
        HOLDS,
        True,
        to_a_half_and_a_quarter=[7, 8],
        distances=[0.9237329294, 0.6135495966, 0.3340609995, 0.1671586419, 0.08542019341, 0.04294554892],
    ),
    "cheeger-notes-linear-extensions": survives(1 + 2 + 5 + 16 + 63),
    "cheeger-notes-extension-expansion": survives(least_ratio=10.66666667),
    "cheeger-notes-shared-facet-area": row(ERRATUM, [ROOT_2, ROOT_2 / 2, ROOT_2 / 6, ROOT_2 / 24]),
    "cheeger-notes-ising-metropolis": row(HOLDS, True, partition_function="353/8", all_up="128/353"),
    "walk-notes-coupon-couplings": survives(20, mixing_times=[4, 5]),
    "walk-notes-empty-bins": survives(20, at_4="81/64"),
    "walk-notes-reflecting-walk": row(
        HOLDS,
        [(1 - 2 * p) / (2 - 2 * p), *((1 - 2 * p) * p**j / (2 * (1 - p) ** (j + 2)) for j in range(3))],
        at_a_third=["1/4", "3/8", "3/16", "3/32"],
    ),
    "walk-notes-fair-ruin": survives(10),
    "walk-notes-biased-ruin": survives(10, from_1_to_3="1/7", if_it_rose_with_two_thirds="4/7"),
    "walk-notes-azuma-betting": row(
        ERRATUM, False, tail="7021681478279557518621742225/79228162514264337593543950336", with_ln_n=1.257915002e-05
    ),
    "gharan-mcdiarmid": falls((1, "1/2"), tails_at_a_half_for_1_and_3=[1, 1]),
    "gharan-alpha": row(ROUNDED, 1.76322283435),
    "gharan-lem-7.2-amgm": row(ERRATUM, False, sides=["5/2", 2]),
    "gharan-lem-7.3": survives(2266, tight=270),
}

LATTICES = {
    "stanley-sec-2.1-table-pow2": row(
        ERRATUM, [0, 1, 1, 2, 3, 3, 4, 5, 6], rounds_of_squaring=[0, 1, 2, 2, 3, 3, 3, 4, 4]
    ),
    "stanley-sec-2.1-table-pow3": row(
        ERRATUM, [0, 2, 3, 4, 6, 7, 8, 10, 11], rounds_of_squaring=[0, 2, 3, 3, 4, 4, 4, 5, 5]
    ),
    "stanley-sec-2.1-table-fib": row(
        ERRATUM, [0, 2, 3, 3, 4, 5, 6, 7, 8], rounds_of_squaring=[0, 2, 3, 3, 3, 4, 4, 4, 4]
    ),
    "stanley-thm-2.4.1-log-base": falls((((2,), (1,), 2), "1/4"), sides_for_1_5=[5, 4.494]),
    "stanley-thm-2.4.1-initial-terms": falls(
        ((1, 1), (1, 5), 2), sides_for_1_10_and_1_30_31=[[19, 3.583518938], [69, 7.181237614]]
    ),
    "stanley-lem-2.4.6": falls(((1, 1), (1, 4), 2), slem_for_1_4=ROOT_2 / 2),
    "stanley-thm-2.5.1": survives(150),
    "stanley-thm-2.5.4": survives(150),
    "stanley-thm-2.5.4-proof-sign": row(ERRATUM, False, sides=[ROOT_2 / 2, "1/2"]),
    "stanley-lem-2.5.3": survives(30),
    "stanley-lem-2.3.1-2.3.3": survives(),
    "stanley-ex-2.2.1": row(
        HOLDS,
        {
            "points": [(0, 0), (1, 1), (2, 1), (2, 2), (3, 2)],
            "sums": matrix("0 1 2 3 4", "1 3 4 2 0", "2 4 1 0 3", "3 2 0 4 1", "4 0 3 1 2"),
        },
    ),
    "stanley-ex-2.2.7-smith": survives(7, orders=[3, 8, 21, 55, 144, 377, 987]),
    "stanley-ex-2.2.7-moves": row(ERRATUM, [0, 1, 3, 8, 21]),
    "stanley-prop-2.2.8": survives(4),
    "stanley-sec-2.2-cycle-sandpile": survives(6),
}

FIBERS = {
    "stanley-ex-3.1.1-count": row(ROUNDED, 9350878836),
    "stanley-table-3.2-expected": row(
        ROUNDED,
        matrix(
            "93/10 111/10 69/10 87/10",
            "1147/120 1369/120 851/120 1073/120",
            "217/24 259/24 161/24 203/24",
            "31/10 37/10 23/10 29/10",
        ),
    ),
    "stanley-table-3.1-volume-test": row("not printed", "3116486881/3116959612", statistic="1370880124/198147691"),
    "stanley-ex-3.2.3": row(HOLDS, [True, False], components=[1, 6]),
    "stanley-ex-3.2.7-fiber": row(
        HOLDS,
        {
            "points": list(map(list, ["10031", "11121", "12211", "13301", "31030", "32120", "33210", "34300"])),
            "connected": True,
        },
        markov_moves=3,
        graver_moves=49,
        connects_the_fiber_of_7_7=False,
    ),
    "stanley-ex-3.4.4-rays": row(ERRATUM, False, longest=[2, 4, 2]),
    "stanley-ex-3.2.13-graver": survives(4, sizes=[3, 15, 42, 204]),
    "stanley-prop-3.3.9": survives(8 * 7),
    "stanley-ex-3.3.7": row(HOLDS, [2, 4, 6, 8, 10, 12, 14]),
    "stanley-ex-3.3.8": survives(5, largest_ratios=[2] * 5),
    "stanley-prop-3.3.11-degenerate": falls((2, 1), diameters_at_2=[0, 0, 1, 1, 1, 2, 2, 2, 3]),
    "stanley-ex-3.4.6-slem": row(HOLDS, {"λ*": [0, "1/2", "2/3", "3/4", "4/5"], "walks agree": True}),
    "stanley-ex-3.4.6-polynomial": row(ERRATUM, False, relaxation_times=[1, 2, 3, 4, 5]),
    "stanley-ex-3.4.11-count": row(ERRATUM, [3, 5, 13, 25, 129], corrected=Unrefuted(16)),
    "stanley-prop-3.4.10": survives(
        7,
        slems=[0.8333333, 0.793675, 0.767002, 0.7586239, 0.8888889, 0.8709745, 0.8582331],
        bounds=["859/864", "2387/2400", "7735/7776", "16139/16224", "2585/2592", "19439/19440", "21167/21168"],
    ),
}

_ABOVE_DIAGONAL = matrix(
    "12823403173502/451870317369 -3455984281709/451870317369 -432186089477/50207813041 "
    "-1762611357465/100415626082 2069197114097/451870317369 4725289326271/903740634738",
    "9377647951412/451870317369 -2465679387994/451870317369 689714799386/150623439123 "
    "-1225801709289/100415626082 918545930323/301246878246",
    "10245028998580/451870317369 4725394758149/903740634738 2755426927213/903740634738 -12206216443511/903740634738",
    "101001377891528/4066832856321 -3083756401195/451870317369 -31039140529123/4066832856321",
    "8402891037796/451870317369 -2235378235406/451870317369",
    "82196685176900/4066832856321",
)

POLYTOPES = {
    "stanley-ex-1.3.6-1.3.10": row(HOLDS, [[(-1, 11), (1, 4), (5, 0), (7, 7), (8, -2)], True], points=61),
    "stanley-ex-1.3.8-ray": row(ERRATUM, False, left_after=[10, "5/2"], directions=[(3, -2), (4, -2)]),
    "stanley-eq-1.7-sign": row(ERRATUM, False, area=1, vertices_with_minus_d=[(1, 0), (1, 1)]),
    "stanley-ex-1.3.18": row(HOLDS, {"vertices": 8, "edges": 12, "facets": 6}),
    "stanley-ex-1.3.19": row(HOLDS, {"dimension": 6, "facets": 12}, vertices=66, points=5675, volume="94171/90"),
    "stanley-ex-4.2.4-vertices": row(ERRATUM, [(-1, -1), (1, -1), (1, 21)]),
    "stanley-ex-4.3.5": row(HOLDS, sympy.sqrt(5) / 5),
    "stanley-ex-4.3.10": row(
        ROUNDED, {"areas": ["109/2", "51461/850", "57/2", "1323/38"], "ratios": ["51461/46325", "441/361"]}
    ),
    "stanley-thm-4.3.9": falls("1/4", factors_at_1=["5/4", "3/4"]),
    "stanley-ex-4.5.2-vertices": row(HOLDS, [(-2, -1), (3, -3), (3, 3)]),
    "stanley-sec-4.7.3-moments": row(
        HOLDS, {"mean": ["4/3", "-1/3"], "covariance": matrix("25/18 5/18", "5/18 14/9")}, area=15
    ),
    "stanley-ex-4.7.1-mean": row(ROUNDED, ["356/215", "-356/215", 0], points=4515),
    "stanley-ex-4.7.1-covariance": row(
        ERRATUM, ["1314624/46225", "1013826/46225", "110/3"], as_for_a_sample=[28.44597583, 21.93727628, 36.67478954]
    ),
    "stanley-ex-4.7.2-moments": row(
        HOLDS,
        True,
        points=4033278,
        mean=[Fraction(k, 2016639) for k in (2044304 * 9, 1599881 * 9, 1705854 * 9, 14762449, 1347582 * 9, 12796117)],
        covariance=[[_ABOVE_DIAGONAL[min(i, j)][abs(i - j)] for j in range(6)] for i in range(6)],
    ),
}

RELAXATION = {
    "stanley-prop-4.2.3": survives(36),
    "stanley-ex-4.2.4-delta": row(
        HOLDS, {"δ": "11/4", "cubes keep 3/4": True}, m_prime=1, area="15129/352", acceptance="4082/5043"
    ),
    "stanley-ex-4.2.5-delta0": row(ERRATUM, "11/2", volume_with_printed="68921/2400"),
    "stanley-ex-4.2.5-volume": row(HOLDS, {"P": "10/3", "P̃": "3087/100", "ratio": "9261/1000", "wasted": "1687/100"}),
    "stanley-ex-4.2.5-acceptance": row(ROUNDED, "200/441"),
    "stanley-ex-4.2.5-quarter": row(
        ROUNDED, {"δ": "15/4", "ratio": "456533/64000"}, m_prime=2, least_cube="3679/4800", acceptance="2099/3773"
    ),
    "stanley-cor-4.3.11": falls(20, trials_and_both_bounds_at_100=["3/2", 1.049208744, "81/4"]),
    "stanley-ex-4.3.12-delta": row(
        ERRATUM, 1 - sympy.sqrt(2 * eps / (n**2 - n)), example=0.8232233047, cdf_at_printed_example="31/32"
    ),
    "stanley-ex-4.3.12-bound": falls(100, sides_at_100=["23/22", 1.028585688]),
    "stanley-ex-4.6.1-rounding": row(HOLDS, {"coordinates": ["27/50", "19/25"], "rounded": (4, 1)}),
    "stanley-ex-4.6.2": row(
        HOLDS, {"A": [(-3, -1), (0, -1), (6, 6)], "δ": [2, "1/2", 6], "point": (5, 2)}, points=12, acceptance="16/25"
    ),
    "stanley-ex-4.6.3-system": row(
        ERRATUM,
        {
            "first": [-12223, -12218, -12219, -12215],
            "last": [149413952, 149389506, 149426175, 149401729],
            "modulus": 12223,
        },
    ),
    "stanley-ex-4.6.3-ratio": row(
        ROUNDED, {"δ": ["48875/2", "1/2", "1/2", "1/2", 298815681], "ratio": "624727411285824016/180818823778321"}
    ),
    "stanley-ex-4.6.3-trials": row(ERRATUM, "71302378065731825717790721567/219804001706159244", solutions=1),
    "stanley-ex-4.7.1-delta": row(ROUNDED, 1 - ROOT_2 / 2, m_prime=1),
    "stanley-table-4.5-acceptance": row(HOLDS, True, rates=["215/229", 0.994245]),
    # The outside figure at ε = 1/4 is 0.82706, for the pushes as printed, which are rounded down to four digits.
    "stanley-table-4.8-acceptance": row(HOLDS, True, rates=["2903960160/4500659681", 0.827]),
    "stanley-ex-4.7.2-quantiles-2-3": row(ROUNDED, [1 - sympy.sqrt(3) / 6, 0.8700394751], m_prime_bounds=[5, 5]),
    "stanley-ex-4.7.2-quantile-6": row(ERRATUM, 1.224732754, cdf_at_printed=0.9609238222),
    "stanley-lem-A.0.1": survives(20),
}

SAMPLING = {
    "stanley-ex-4.5.2-ellipsoid": row(ERRATUM, matrix("118/81 -85/162", "-85/162 125/162")),
    "stanley-lem-4.5.3": row(HOLDS, True, shares=["10/11", "10/11", "2/11"]),
    "stanley-app-B-ellipsoid-map": row(HOLDS, True),
    "stanley-ex-4.5.8-centre": row(ERRATUM, ["4/3", "-1/3"], gradient=[0, 0]),
    "stanley-sec-4.7.3-dikin-steps": row(ROUNDED, 5.938519304e10, at_a_quarter=5.597928614e10),
    "stanley-ex-4.7.1-dikin-steps": row(ERRATUM, 3.006997896e11, s=1.368163325, least_possible=2.616111966e11),
    # As above, the outside figures are for the pushes as printed.
    "stanley-ex-4.7.2-dikin-steps": row(ERRATUM, 1.8264e12, s=2.698, generous=2.904037917e12),
    "stanley-r-unif-ball": row(HOLDS, True),
    "stanley-alg-4.4.11-output": row(ERRATUM, False, shares=["1/2", "9/16", "125/216"]),
}

EXPECTED = CHAINS | MIXING | MODELS | LATTICES | FIBERS | POLYTOPES | RELAXATION | SAMPLING
CLAIMS = {claim.id: claim for claim in select()}


@functools.cache
def result_of(id):
    return CLAIMS[id].check()


def assert_agrees(found, expected):
    match expected:
        case Unrefuted(cases):
            assert isinstance(found, Verdict) and found.holds
            assert found.checked == cases if cases else found.checked >= 5
        case Refuted(counterexample):
            assert found.refuted and not found.undecided
            assert_agrees(found.counterexample, counterexample)
        case dict():
            assert found.keys() == expected.keys()
            for name in expected:
                assert_agrees(found[name], expected[name])
        case list() | tuple():
            for pair in zip(found, expected, strict=True):
                assert_agrees(*pair)
        case bool():
            assert as_data(found) is expected
        case float():
            last_digit = Decimal(repr(expected)).normalize().as_tuple().exponent
            assert float(found) == pytest.approx(expected, abs=0.51 * 10.0**last_digit, rel=0)
        case nx.Graph():
            assert nx.is_isomorphic(found, expected)
        case exact.Chain():
            assert found.matrix() == expected.matrix()
        case sympy.Expr():
            assert sympy.simplify(found - expected) == 0
        case _:
            assert not isinstance(found, float | bool) and sympy.S(found) == sympy.S(Fraction(expected))


def test_every_claim_has_a_row_and_an_id_of_its_own():
    assert sorted(claim.id for claim in select()) == sorted(EXPECTED)
    assert len(EXPECTED) >= 100


@pytest.mark.parametrize("id", EXPECTED)
def test_claim(id):
    result, (verdict, value, context) = result_of(id), EXPECTED[id]
    assert result.verdict == verdict
    assert_agrees(result.computed, value)
    assert_agrees(result.context, context)
    assert result.claim.statement and bool(result.claim.correction) == result.is_wrong


@pytest.mark.parametrize("id", EXPECTED)
def test_claim_can_be_shown(id):
    values = [CLAIMS[id].printed, result_of(id).computed, result_of(id).context]
    shown = in_words(values) + json.dumps(jsonable(as_data(values)))
    assert not re.search(r"\bproved\b|<\w+[:.]|Fraction\(|np\.", shown + CLAIMS[id].statement)


def by_fourier(case):
    """A recurrence walk's λ* and mixing time in floats, and the sum s of its positive coefficients."""
    size = case.terms[-1]
    values = np.fft.fft(np.bincount(np.array(case.terms) % size, minlength=size) / case.n)
    time = next(t for t in range(1000) if abs(np.fft.ifft(values**t) - 1 / size).sum() / 2 <= 1 / 4 + 1e-12)
    return abs(values[1:]).max(), time, sum(c for c in case.coefficients if c > 0)


def test_the_search_refutes_lemma_2_4_6():
    case = result_of("stanley-lem-2.4.6").computed.counterexample
    slem, _, s = by_fourier(case)
    assert slem > 1 - 2 / case.n * (1 - math.cos(math.pi / (s + 1))) + 1e-6


def test_the_search_refutes_theorem_2_4_1_without_its_hypothesis():
    case = result_of("stanley-thm-2.4.1-initial-terms").computed.counterexample
    _, time, s = by_fourier(case)
    assert time > math.ceil(case.n * math.log(4 * (case.terms[-1] - 1)) / (4 - 4 * math.cos(math.pi / (s + 1))))


def test_the_page_of_errata_is_complete():
    page = (Path(__file__).parents[3] / "docs" / "errata.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([^`]+)` \| (.+?) \| (erratum|false as stated) \| .+ \| (.+) \|$", page, re.MULTILINE)
    listed = [(id, place, verdict, words.replace("\\", "")) for id, place, verdict, words in rows]
    wrong = [result for result in map(result_of, CLAIMS) if result.is_wrong]
    assert sorted(listed) == sorted((r.claim.id, r.claim.place, r.verdict, r.claim.correction) for r in wrong)
    assert f"recomputes {len(CLAIMS)} claims" in page and f"{len(wrong)} of them" in page
