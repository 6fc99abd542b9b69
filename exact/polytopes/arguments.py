"""Users' systems, points and polynomials, read at the door."""

import itertools
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.numbers import (
    integer,
    integer_array,
    integer_vector,
    matrix_rows,
    primitive,
    rational,
    rational_vector,
)
from exact.polytopes.charts import primitive_rows
from exact.polytopes.moments import Monomial

_FACTOR = re.compile(r"[xX]([0-9]+)(?:\^([0-9]+))?")
_NUMBER = r"[0-9.]+(?:[eE][+-]?[0-9]+)?(?:/[0-9]+)?"
_TERM = re.compile(rf"([+-]|^)({_NUMBER})?((?:(?:(?<=[0-9.])\*)?{_FACTOR.pattern})*)(?:/([0-9]+))?")

Rows = list[Sequence[int | Fraction]]


def read_rows(matrix: Any, name: str) -> tuple[Rows, int | None]:
    """The rows of a matrix, and its width unless it has no rows and no shape."""
    rows: Rows = [
        row if set(map(type, row)) <= {int, Fraction} else rational_vector(row, f"{name}[{i}]")
        for i, row in enumerate(matrix_rows(matrix, name))
    ]
    shape: tuple[int, ...] = getattr(matrix, "shape", ())
    return rows, len(rows[0]) if rows else shape[1] if len(shape) == 2 else None


def read_system(matrix: Any, sides: Any, names: str) -> tuple[Rows, list[Fraction], int | None]:
    """A matrix with its right-hand side and its width. `names` holds a letter for each of the two."""
    rows, width = read_rows(matrix, names[0])
    sides = read_vector(sides, names[1], len(rows), f"{names[0]} has {len(rows)} rows")
    return rows, sides, width


def read_vector(values: Any, name: str, length: int, reason: str = "") -> list[Fraction]:
    """A vector of this length, which by default is the ambient dimension. A matrix of one column will do."""
    if getattr(values, "shape", ())[1:] == (1,):
        values = [row[0] for row in matrix_rows(values, name)]
    vector = rational_vector(values, name)
    if len(vector) != length:
        reason = reason or f"the polytope has {length} coordinates"
        raise InputError(f"{name} has {len(vector)} entries, but {reason}")
    return vector


def common_width(**widths: int | None) -> int:
    """The number of coordinates on which the named matrices agree."""
    known = [(name, width) for name, width in widths.items() if width is not None]
    if not known:
        name = next(iter(widths))
        raise InputError(f"{name} has no rows, so the number of coordinates is unknown; pass an array of shape (0, n)")
    (first, n), (last, other) = known[0], known[-1]
    if n != other:
        raise InputError(f"the rows of {last} have {other} entries, but those of {first} have {n}")
    return n


def homogeneous(leads: Sequence[int | Fraction], rows: Rows, width: int, sign: int = 1) -> np.ndarray:
    """The primitive integer rows in the directions (lead, sign·row)."""
    if Fraction in map(type, itertools.chain.from_iterable(rows)) or any(x.denominator > 1 for x in leads):
        array = integer_array([primitive([lead, *row]) for lead, row in zip(leads, rows)]).reshape(len(rows), width + 1)
    else:
        whole = integer_array([x.numerator for x in leads]), integer_array(rows).reshape(len(rows), width)
        array = primitive_rows(np.column_stack(whole))
    array[:, 1:] *= sign
    return array


def read_polynomial(polynomial: Any, variables: Any, n: int) -> dict[Monomial, Fraction]:
    """A polynomial in n variables, from {exponents: coefficient}, a SymPy expression, text in x1 to xn, or a number."""
    if isinstance(polynomial, str):
        return _parse_polynomial(polynomial, n)
    if hasattr(polynomial, "as_poly"):
        polynomial = _sympy_terms(polynomial, variables, n)
    elif not isinstance(polynomial, Mapping):
        polynomial = {(0,) * n: rational(polynomial, "the polynomial, if no dict, text or SymPy expression,")}
    terms: dict[Monomial, Fraction] = {}
    for key, coefficient in polynomial.items():
        powers = tuple(integer(k, "an exponent", least=0) for k in integer_vector(key, "a monomial's exponents"))
        if len(powers) != n:
            raise InputError(f"the monomial {brief(key)} has {len(powers)} exponents, but there are {n} coordinates")
        terms[powers] = terms.get(powers, 0) + rational(coefficient, f"the coefficient of {brief(key)}")
    return terms


def _sympy_terms(expression: Any, variables: Any, n: int) -> dict[Monomial, Any]:
    variables = getattr(expression, "gens", ()) if variables is None else tuple(variables)
    if expression.is_number:
        return {(0,) * n: expression.as_expr()}
    if not len(variables) == len(set(variables)) == n or not all(getattr(x, "is_Symbol", False) for x in variables):
        raise InputError(f"`variables` must list {n} different symbols, one for each coordinate")
    if (polynomial := expression.as_expr().as_poly(*variables, domain="EX")) is None:
        raise InputError(f"{brief(expression)} is not a polynomial in {brief(variables)}")
    return dict(polynomial.terms())


def _parse_polynomial(content: str, n: int) -> dict[Monomial, Fraction]:
    plain, position = re.sub(r"(?<![0-9.\s])\s+|\s+(?![0-9.\s])", "", content).replace("**", "^"), 0
    terms: dict[Monomial, Fraction] = {}
    while position < len(plain) or not terms:
        if not ((term := _TERM.match(plain, position)) and (term[2] or term[3])):
            raise InputError(f"cannot read {brief(plain[position:])!r}; write a polynomial like 3*x1^2*x2 - x3 + 1/2")
        powers = [0] * n
        for index, exponent in _FACTOR.findall(term[3]):
            if not 1 <= integer(index) <= n:
                raise InputError(f"there is no variable x{brief(index)}: the coordinates are x1 to x{n}")
            powers[int(index) - 1] += integer(exponent or 1)
        coefficient = rational(term[1] + (term[2] or "1"), "a coefficient") * rational(f"1/{term[6] or 1}", "a term")
        terms[tuple(powers)], position = terms.get(tuple(powers), 0) + coefficient, term.end()
    return terms
