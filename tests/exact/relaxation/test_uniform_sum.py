import itertools
import math
import random
from fractions import Fraction as F

import pytest
import sympy
from flint import arb, ctx, fmpq, fmpq_poly
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, sqrt

from exact import InputError, LimitError, UniformSum
from exact.algebraic import _radicals
from exact.numbers import fraction, to_fmpq
from exact.relaxation.fourier import Series
from exact.relaxation.splines import Spline

t, p = sympy.symbols("t p")
small = st.fractions(-5, 5, max_denominator=4)
weights = st.lists(small | st.integers(-(10**12), 10**12), min_size=1, max_size=8).filter(any)
inner = st.fractions(0, 1, max_denominator=1000).filter(lambda x: 0 < x < 1)


def over_all_corners(w, at):
    w = [abs(F(x)) for x in w if x]
    corners = itertools.product((1, -1), repeat=len(w))
    total = sum(math.prod(e) * max(at + sum(s * x for s, x in zip(e, w)) / 2, 0) ** len(w) for e in corners)
    return total / (math.factorial(len(w)) * math.prod(w))


def unequal(n, low=10**8, high=10**9):
    rng = random.Random(n)
    return [rng.randint(low, high) for _ in range(n)]


@given(weights, inner)
def test_cdf_is_the_sum_over_all_corners_and_quantile_inverts_it(w, share):
    S = UniformSum(w)
    at = S.support[0] + share * (S.support[1] - S.support[0])
    assert S.cdf(at) == over_all_corners(w, at) == 1 - S.sf(at)
    assert S.quantile(S.cdf(at)) == S.rational_quantile(S.cdf(at)) == at


@given(weights, inner)
def test_one_piece_is_the_same_as_in_the_listing(w, share):
    spline = UniformSum(w)._spline
    x = int(share * spline.width)
    cell = spline.cell(x, 10**7)
    listed = next(c for c in spline.cells(10**7, 0) if c.start <= x < c.end)
    assert cell.polynomial == listed.polynomial
    assert listed.start <= cell.start <= x < cell.end <= listed.end


@given(weights, small, inner | st.integers(1, 80).map(lambda k: F(1, 10**k)), st.sampled_from([1, 5, 40, 200]))
def test_bounds_hold_and_are_tight(w, shift, level, digits):
    S = UniformSum(w, shift=shift)
    low, high = S.quantile_bounds(level, digits)
    assert S.cdf(low) <= level <= S.cdf(high)
    assert (high - low) * 10**digits <= abs(low)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=5), inner)
def test_the_algebraic_quantile_lies_within_the_bounds(w, level):
    S = UniformSum(w)
    low, high = S.quantile_bounds(level, 20)
    assert low - F(1, 10**25) <= F(str(S.quantile(level).evalf(30))) <= high + F(1, 10**25)


def test_far_tail():
    S = UniformSum.from_intervals([(0, 1)] * 40)
    assert S.sf("79/2") == F(1, 897108341211212142020325469195355364998152634499072000000000)
    assert S.sf("61/2") == F(
        16057825787052998150296506388666481023757799980549,
        17252083484831002731160105176833757019195242971136000000000,
    )


def test_negative_support():
    S, points = UniformSum.from_intervals([(-2, 1), ("-1/2", "1/2")]), [-3, -2, 0, F(5, 4), 9]
    assert S.breakpoints() == [F(-5, 2), F(-3, 2), F(1, 2), F(3, 2)]
    assert [S.pdf(x) for x in points] == [0, F(1, 6), F(1, 3), F(1, 12), 0]
    assert [S.cdf(x) for x in points] == [0, F(1, 24), F(2, 3), F(95, 96), 1]
    assert (S.cdf(-math.inf), S.cdf(math.inf)) == (0, 1)


def test_the_thesis_quantiles():
    assert UniformSum([1] * 2).quantile("23/24") == 1 - sqrt(3) / 6
    assert UniformSum([1] * 3).quantile("23/24") == Rational(3, 2) - 4 ** Rational(-1, 3)
    six = UniformSum([1] * 6).quantile("23/24")
    assert str(six.evalf(10)) == "1.224732754"
    assert six.poly.all_coeffs() == [5, -54, 225, -420, 225, 306, -315]
    assert six == sympy.CRootOf(six.poly, 1)


def test_example_4_3_12_with_symbols():
    eps, n = sympy.symbols("epsilon n", positive=True)
    value, holds = UniformSum([1, 1]).quantile(1 - eps / (n**2 - n)).args[0]
    assert sympy.expand(value - (1 - sqrt(2 * eps / (n**2 - n)))) == 0
    assert [bool(holds.subs({n: 2, eps: e})) for e in (Rational(1, 4), 1, Rational(3, 2))] == [True, True, False]


@pytest.mark.parametrize("w", [[3], [-11, 1], [1, 1, 1], [1, 2, 7], [2, 3, 4], [1] * 4, unequal(12, 20, 90)])
def test_symbolic_quantiles_hold_on_their_ranges(w):
    S = UniformSum(w, shift="1/3")
    cases = S.quantile(p).args
    for value, holds in cases:
        ends = holds.as_set()
        level = (ends.start + 2 * ends.end) / 3
        assert abs(value.subs(p, level) - S.quantile(level)).evalf(30) < 1e-20
    assert cases[0][0].subs(p, 1) == S.support[1]


@pytest.mark.parametrize("w", [[2], [-11, 1], [1, 0, "1/2", -3], [1, 2, 3]])
def test_piecewise_agrees_with_the_values(w):
    S = UniformSum(w, shift=-1)
    points = [*S.breakpoints(), *(F(k, 3) for k in range(-24, 24, 5))]
    for function in (S.cdf, S.sf, S.pdf):
        formula = function(t)
        assert isinstance(formula, sympy.Piecewise)
        assert [formula.subs(t, x) for x in points] == [function(x) for x in points]


def test_irrational_arguments():
    S = UniformSum([1, 1])
    assert S.cdf(1 - sqrt(3) / 6) == Rational(23, 24)
    assert UniformSum([1] * 6).cdf(UniformSum([1] * 6).quantile("23/24")) == Rational(23, 24)
    assert S.cdf(S.quantile(1 / sympy.pi)) == 1 / sympy.pi
    assert (S.sf(sympy.pi), S.cdf(sympy.oo), S.pdf(-sympy.oo)) == (0, 1, 0)


def test_radicals_are_used_where_a_piece_allows_them():
    S = UniformSum([2, 3, 4])
    for level in (F(k, 20) for k in range(11, 20)):
        value = S.quantile(level)
        low, high = S.quantile_bounds(level, 20)
        assert low <= value.evalf(30) <= high
        if isinstance(value, sympy.CRootOf):  # real radicals cannot give a cubic's three real roots
            assert value.poly.count_roots() == 3


@pytest.mark.parametrize("size", [1, 10**100])
@pytest.mark.parametrize("coefficients", [[1, 3, 0, 1], [-5, -1, 2, 1], [-1, 0, -4, 0, 1], [1, 0, 0, -5, 0, 0, 1]])
def test_real_radicals_are_the_real_roots_in_order(coefficients, size):
    polynomial = fmpq_poly(coefficients)(fmpq_poly([1, fmpq(1, size + 1)]))
    expected = [(root - 1) * (size + 1) for root in sympy.Poly(coefficients[::-1], t).real_roots()]
    if (roots := _radicals(polynomial)) is None:
        assert len(expected) == 3
    else:
        assert [root.evalf(15) for root in roots] == [root.evalf(15) for root in expected]


def test_moments_are_integrals_of_the_pieces():
    S = UniformSum([1, "-3/2", 0, 4], shift="2/3")
    for k in range(7):
        integrals = [(piece.polynomial.derivative().left_shift(k).integral(), piece) for piece in S.pieces()]
        assert S.moment(k) == fraction(sum(f(to_fmpq(x.high)) - f(to_fmpq(x.low)) for f, x in integrals))
    assert (S.mean(), S.variance(), S.moment(3, central=True)) == (F(2, 3), F(77, 48), 0)


def test_cancelled_sums_are_no_breakpoints():
    assert UniformSum([1, 2, 3]).breakpoints() == [-3, -2, -1, 1, 2, 3]


def test_a_constant():
    S = UniformSum([0, 0], shift=2)
    assert (S.cdf(1), S.cdf(2), S.quantile("1/3"), S.breakpoints(), S.variance()) == (0, 1, 2, [2], 0)
    with pytest.raises(InputError, match="no density"):
        S.pdf(2)


def test_quantiles_at_and_near_zero_keep_their_digits():
    S = UniformSum([1, 1, 1], shift="1/3")
    assert S.quantile_bounds(S.cdf(0), 30) == (0, 0)
    tiny = F(1, 10**50)
    for law in (S, UniformSum([1, 1, 1])):
        low, high = law.quantile_bounds(law.cdf(tiny), 30)
        assert low <= tiny <= high < low * (1 + F(1, 10**30))


@pytest.mark.parametrize("w", [unequal(14), [1] * 300, [5] * 20 + unequal(20, 1, 50), [1, 2]])
@pytest.mark.parametrize("bits", [8, 20])
def test_the_series_encloses_the_exact_value(w, bits):
    spline = Spline(w)
    series = Series(spline, F(1, 100), bits)
    for share in (F(0), F(1, 3), F(9, 10)):
        x = fraction(series.start) + share * (F(spline.width, 2) - fraction(series.start))
        ball, _ = series(to_fmpq(x))
        with ctx.workprec(400):
            assert ball.contains(arb(to_fmpq(spline.value(x, 0, 10**7))))
        assert ball.rad() < fmpq(2, 2**bits)


def test_forty_unequal_weights_to_forty_digits():
    S = UniformSum(unequal(40, 100, 2000))
    low, high = S.quantile_bounds("23/24", 40)
    assert S.cdf(low) < F(23, 24) < S.cdf(high)
    low, high = UniformSum(unequal(40), limit=100_000).quantile_bounds("23/24", 40)
    assert 0 < (high - low) * 10**40 < low


def test_a_root_with_large_coefficients_evaluates():
    S = UniformSum(unequal(20))
    for level in ("23/24", "1/3"):
        low, high = S.quantile_bounds(level, 25)
        assert low < S.quantile(level).evalf(40) < high


def test_dominant_weights_need_no_listing():
    # Σ 2^k·U(0, 1) has 2^60 breakpoints. Beside a weight that outweighs it all, only its variance shows.
    rest = [2**k for k in range(60)]
    S, variance = UniformSum([2**70, 2**70, *rest], limit=10**6), UniformSum(rest).variance()
    assert S.sf(2**69) == (2**138 + variance) / 2**141


def test_huge_numbers_display():
    S = UniformSum([10**5000, 1])
    assert len(S.latex()) > 5000 > len(repr(S))


def test_latex():
    shown = UniformSum([-11, 1])._repr_latex_()
    assert r"\Pr\left(-11 z_{1} + z_{2} \le t\right) = \begin{cases}" in shown
    assert r"\frac{\left(t + 6\right)^{2}}{22} & -6 \le t < -5" in shown
    assert r"\cdots" in UniformSum(unequal(40))._repr_latex_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: UniformSum([1]).quantile(2), r"p must lie in \[0, 1\], not 2"),
        (lambda: UniformSum([1]).quantile_bounds("-1/2", 5), "p must lie in"),
        (lambda: UniformSum([1]).quantile(sympy.pi), "p must lie in"),
        (lambda: UniformSum([1]).quantile_bounds("1/3", 0), "digits must be at least 1"),
        (lambda: UniformSum([1, "x"]), r"weights\[1\] is not a number"),
        (lambda: UniformSum([1]).cdf(math.nan), "not a finite number"),
        (lambda: UniformSum.from_intervals([(2, 1)]), r"intervals\[0\] must be a pair"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda S: S.quantile("2/3"),
        lambda S: S.quantile_bounds("2/3", 1000),
        lambda S: S.quantile_bounds("2/3", 10**12),
        lambda S: S.cdf(1),
        lambda S: S.cdf(t),
        lambda S: S.breakpoints(),
        lambda S: S.moment(10**6),
    ],
)
def test_what_is_out_of_reach_is_refused(call):
    with pytest.raises(LimitError, match="`limit`"):
        call(UniformSum(unequal(40), limit=10**5))
