"""From residues back to fractions, and many fractions to their lowest terms at once."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpz, fmpz_mat

from exact.numbers import coprime

_CHANCE_BITS = 32
_BATCH = 64


def reconstruct(residue: fmpz, modulus: fmpz) -> tuple[fmpz, fmpz] | None:
    """The n and d > 0 with n ≡ d·residue that are too small to be so by chance, if there are such."""
    numerator, denominator = fmpz_mat([[modulus, 0], [residue, 1]]).lll().tolist()[0]
    if not denominator or numerator.bit_length() + denominator.bit_length() + _CHANCE_BITS > modulus.bit_length():
        return None
    return (numerator, denominator) if denominator > 0 else (-numerator, -denominator)


def lowest_terms(numerators: Sequence[Any], denominator: Any) -> list[Fraction]:
    """Each numerator over one positive denominator.

    A large gcd costs many products. So a batch shares one, of its product with the denominator, and each member
    needs only its gcd with that, which is nearly always small.
    """
    denominator, fractions = fmpz(denominator), []
    reduced: dict[fmpz, int] = {}
    for first in range(0, len(numerators), _BATCH):
        batch, product = numerators[first : first + _BATCH], fmpz(1)
        for numerator in filter(None, batch):
            product = product * numerator % denominator
        shared = product.gcd(denominator)
        for numerator in batch:
            divisor = shared.gcd(numerator) if numerator else denominator
            if divisor not in reduced:
                reduced[divisor] = int(denominator // divisor)
            fractions.append(coprime(int(numerator // divisor), reduced[divisor]))
    return fractions
