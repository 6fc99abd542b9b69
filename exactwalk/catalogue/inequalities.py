"""Deciding inequalities with irrational sides. SymPy's own comparisons go by floating-point estimates."""

import math
from collections.abc import Callable
from typing import Any

import sympy
from flint import arb, ctx

import exact

_BITS = 256
_FUNCTIONS = {sympy.log: arb.log, sympy.exp: arb.exp, sympy.cos: arb.cos}


def at_most(left: Any, right: Any) -> bool:
    """Whether left ≤ right, by a ball around the difference or, at a tie, by algebra.

    >>> at_most(sympy.log(2), sympy.Rational(7, 10)), at_most(sympy.sqrt(3 + 2 * sympy.sqrt(2)), 1 + sympy.sqrt(2))
    (True, True)
    """
    gap = sympy.S(right) - left
    with ctx.workprec(_BITS):
        enclosure = _ball(gap)
    if enclosure >= 0 or enclosure < 0:
        return bool(enclosure >= 0)
    if sympy.minimal_polynomial(gap).is_Symbol:
        return True
    raise ArithmeticError(f"the sign of {gap} is not known")


def true_of_slem(chain: exact.Chain, inequality: Callable[[Any], Any]) -> bool:
    """Decide an inequality that is monotone in λ*: at both ends of an enclosure, or if they differ at λ* itself."""
    at_low, at_high = (bool(inequality(end)) for end in chain.slem_bounds(8))
    return at_low if at_low == at_high else bool(inequality(chain.slem()))


def _ball(value: sympy.Expr) -> arb:
    """A ball that holds the value. It is the whole line for an expression of any other kind than these."""
    if value.is_Rational:
        return arb(value.p) / value.q
    if value is sympy.pi or value is sympy.E:
        return arb.pi() if value is sympy.pi else arb.const_e()
    if value.is_Add or value.is_Mul:
        return (sum if value.is_Add else math.prod)(map(_ball, value.args))
    if value.is_Pow:
        return _ball(value.base) ** _ball(value.exp)
    return _FUNCTIONS[value.func](_ball(*value.args)) if value.func in _FUNCTIONS else arb("nan")
