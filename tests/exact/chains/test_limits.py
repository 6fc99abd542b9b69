import math

import pytest
import sympy

import exact
from exact.chains import enclosures

p, q, x = sympy.symbols("p q x")


def path(n, up):
    rows = {i: dict.fromkeys(range(n), 0) for i in range(n)}
    for i, row in rows.items():
        row[min(i + 1, n - 1)] += up(i)
        row[max(i - 1, 0)] += 1 - up(i)
    return exact.MarkovChain(rows)


@pytest.mark.parametrize("limit", [None, math.inf, 1e9, "1e9"])
def test_every_form_of_a_limit(limit):
    walk = exact.recurrence_walk([2], [1], 4, limit=limit)
    lazy = exact.chains.LazyChain(walk.step, 0, limit=limit)
    for chain in (walk, lazy, exact.MarkovChain.from_kernel(walk.step, 0, limit=limit)):
        assert chain.mixing_time(limit=limit) == chain.bounds(limit=limit).mixing_time == 2
        assert chain.diameter(limit=limit) == 3 and chain.slem(limit=limit) == sympy.Rational(1, 2)
        assert chain.conductance(limit=limit) == chain.conductance()
        assert chain.cover_time(0, limit=limit) == chain.cover_time(0)


@pytest.mark.parametrize("limit", ["many", -1, 0.5])
def test_a_bad_limit_is_named(limit):
    with pytest.raises(exact.InputError, match="limit"):
        exact.MarkovChain([[1]]).stationary(limit=limit)


def test_slow_chain_that_is_not_reversible_is_refused_early(monkeypatch):
    n, taken, advanced = 3000, [], enclosures.Floats.advanced
    monkeypatch.setattr(enclosures.Floats, "advanced", lambda *args: taken.append(args[2]) or advanced(*args))
    chain = exact.MarkovChain.from_rows([{i: 1, (i + 1) % n: 1} for i in range(n)], range(n))
    with pytest.raises(exact.LimitError, match="too slowly"):
        chain.mixing_time(start=0, limit=10**7)  # which allows over 30,000 steps
    assert sum(taken) < 3000


@pytest.mark.parametrize("eps", ["1/4", "1e-9"])
def test_chain_that_mixes_late_but_in_time_is_answered(eps):
    n = 1500
    drifting = exact.MarkovChain.from_rows([{i: 1, min(i + 1, n - 1): 1} for i in range(n)], range(n))
    t = drifting.mixing_time(eps, 0, limit=2 * 10**6)
    behind = [sum(math.comb(s, k) for k in range(n - 1)) / 2**s for s in (t, t - 1)]
    assert behind[0] <= exact.rational(eps) < behind[1]


@pytest.mark.parametrize("up", [lambda i: p / (1 + q + i), lambda i: sympy.exp(-p * i), lambda i: x])
def test_symbolic_characteristic_polynomial(up):
    chain = path(3, up)
    polynomial = chain.characteristic_polynomial()
    determinant = (polynomial.gen * sympy.eye(3) - sympy.Matrix(chain.matrix())).det()
    assert polynomial.degree() == 3 and sympy.cancel(polynomial.as_expr() - determinant) == 0


def test_symbolic_spectrum_has_limits():
    chain = path(30, lambda i: sympy.Symbol(f"p{i}"))
    for question in (chain.characteristic_polynomial, chain.eigenvalues):
        with pytest.raises(exact.LimitError, match="larger `limit`"):
            question()
