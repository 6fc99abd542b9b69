"""How far numbers were rounded when they were written down, as their own digits show."""

from typing import NamedTuple

import numpy as np

MOST_DIGITS = 13
"""Numbers with more digits than this count as unrounded."""

_EXAMINED = 2000


class Digits(NamedTuple):
    """For each column, the last decimal place that it uses, and its most significant digits (infinite if unbounded)."""

    last_place: np.ndarray
    significant: np.ndarray

    def errors(self, values: np.ndarray) -> np.ndarray:
        """Half a unit in the last place, whether the writer fixed the decimals or the significant digits."""
        return 10.0 ** np.maximum(self.last_place, _leading_place(values) - self.significant + 1) / 2


def find_digits(values: np.ndarray) -> Digits | None:
    """The digits of these rows, or None if they are unrounded, or too plain to tell.

    >>> find_digits(np.array([[0.25, 1200.5], [0.125, 3.0]])).errors(np.array([0.25, 3.0])).round(6).tolist()
    [0.0005, 0.05]
    """
    values = values[:: len(values) // _EXAMINED + 1]
    leading = _leading_place(values)
    mantissas = values / 10.0**leading
    needed = np.zeros(values.shape, dtype=int)
    for count in range(MOST_DIGITS + 1):
        needed += np.abs(np.round(mantissas, count - 1) - mantissas) > 4e-15
    significant = needed.max(axis=0, initial=0)
    if not ((significant >= 2) & (significant <= MOST_DIGITS)).any():
        return None
    places = np.where(needed, leading - needed + 1, np.inf)
    last_place = places.min(axis=0)
    # A column that hardly varies shows few digits, and is taken to be written as the finest column is.
    plain = (significant < 2) | (values == values[0]).all(axis=0)
    # Fixed decimals show where numbers of several magnitudes end at one place.
    fixed = np.where(places == last_place, needed, MOST_DIGITS).min(axis=0) < significant
    fixed &= np.where(needed == significant, places, -np.inf).max(axis=0) == last_place
    last_place = np.where(significant > MOST_DIGITS, -np.inf, last_place)
    significant = np.where(fixed | (significant > MOST_DIGITS), np.inf, significant)
    return Digits(np.where(plain, last_place.min(), last_place), np.where(plain, significant.max(), significant))


def were_singles(values: np.ndarray, digits: Digits | None) -> bool:
    """Whether these doubles were computed in float32, and then widened or written down."""
    values = values[:: len(values) // _EXAMINED * 10 + 1]
    with np.errstate(over="ignore"):
        singles = values.astype(np.float32)
    near = np.abs(singles - values) <= 1e-13 * np.abs(values) + (digits.errors(values) if digits else 0)
    if digits and not near.all():  # the shortest text that names each float
        near = singles.astype(str).astype(float) == values
    return len(values) > 1 and bool(near.all())


def _leading_place(values: np.ndarray) -> np.ndarray:
    return np.floor(np.log10(np.maximum(np.abs(values), 1e-300)))
