"""Users' starting points and options, checked at the door."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from exact.display import brief
from exact.errors import InputError
from exact.numbers import rational, rational_matrix

Built = TypeVar("Built")


def build(methods: Mapping[str, Callable[..., Built]], method: str, kind: str, target: Any, /, **options: Any) -> Built:
    """`methods[method](target, **options)`, with a clear error for a method or an option that does not exist."""
    if not isinstance(method, str) or method not in methods:
        raise InputError(f"there is no method {brief(method)!r} for {kind}; choose from {', '.join(methods)}")
    known = list(inspect.signature(methods[method]).parameters.values())[1:]
    if all(option.kind != option.VAR_KEYWORD for option in known):
        names = [option.name for option in known]
        for name in sorted(options.keys() - names):
            raise InputError(f"the method {method!r} has no option {name!r}; it takes {', '.join(names) or 'none'}")
    return methods[method](target, **options)


def proportion(value: Any, name: str) -> float:
    """A number strictly between 0 and 1."""
    if not (0 < (number := rational(value, name)) < 1 and 1e-100 < float(number) < 1):
        raise InputError(f"{name} must be strictly between 0 and 1, not {brief(value)}")
    return float(number)


def float_points(points: Any, dimension: int) -> np.ndarray:
    """Points as the rows of a float array."""
    if not (isinstance(points, np.ndarray) and points.dtype.kind in "iuf"):
        try:
            points = np.array(rational_matrix(points, "start"), dtype=float)
        except OverflowError:
            raise InputError("the start is too large for floats") from None
    return of_dimension(points.astype(float), dimension)


def of_dimension(points: np.ndarray, dimension: int, name: str = "start") -> np.ndarray:
    """The same array, if its rows are points with so many coordinates."""
    if len(points) and points.shape[1:] != (dimension,):
        raise InputError(f"a {name} must have {dimension} coordinates, not {brief(points[0].tolist())}")
    return points.reshape(len(points), dimension)


def refuse_outside(points: np.ndarray, inside: np.ndarray, target: str) -> None:
    """Raise an error that names the first point that is not inside."""
    if not inside.all():
        raise InputError(f"the start {brief(points[np.argmin(inside)].tolist(), 100)} is outside {target}")
