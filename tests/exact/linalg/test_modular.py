from hypothesis import given
from hypothesis import strategies as st

from exact.jit import kernel
from exact.linalg.modular import (
    chinese_remainder,
    from_mont,
    mod_add,
    modulus,
    mont_inverse,
    mont_mul,
    primes,
    primes_past,
    to_mont,
)

words = st.integers(-(2**63), 2**63 - 1)


@kernel
def quotient_plus(a, b, m):
    x, y = to_mont(a, m), to_mont(b, m)
    return from_mont(mod_add(mont_mul(x, mont_inverse(y, m), m), x, m), m)


@given(words, words, st.sampled_from([3, 101, next(primes())]))
def test_montgomery_arithmetic(both_ways, a, b, p):
    assert quotient_plus.sized(1)(a, b, modulus(p)) == (a * pow(b, p - 2, p) + a) % p


@given(st.lists(st.integers(-(10**90), 10**90)))
def test_chinese_remainder_recovers_signed_integers(values):
    moduli = primes_past(2 * 10**90)
    assert chinese_remainder([[x % p for x in values] for p in moduli], moduli) == values
