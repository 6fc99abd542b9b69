"""The 2×2 table, whose first cell x fixes the rest. The tables less extreme than one are an interval of x."""

from fractions import Fraction

import numpy as np
from flint import arb, ctx, fmpq, fmpz

from exact.fibers.independence.budget import Budget


def volume_pvalue(table: np.ndarray) -> Fraction:
    """χ² grows with the distance from x to its expected value."""
    (a, b), (c, d) = table.tolist()
    least, most = -min(a, d), min(b, c)  # the changes to x that leave a table
    mirror = Fraction(2 * (b * c - a * d), a + b + c + d)  # the other change that keeps χ²
    nearer = min(most, -(-mirror // 1) - 1) if mirror > 0 else min(-least, -(mirror // 1) - 1)
    return 1 - Fraction(max(nearer, 0), most - least + 1)


def fisher_pvalue(table: np.ndarray, alternative: str, ways: fmpz, total: fmpz, budget: Budget) -> fmpq:
    """The p-value of a table whose probability is ways/total."""
    (a, b), (c, d) = table.tolist()
    if alternative == "greater" or (alternative == "two-sided" and a * d > b * c):
        a, b, c, d = b, a, d, c  # now the tables that do not count come just after this one
    run = _likelier_run(a, b, c, d) if alternative == "two-sided" else min(b, c)
    from_below = alternative != "two-sided" and min(a, d) < run
    if from_below:
        a, b, c, d, run = b, a, d, c, min(a, d)
    budget.spend(300 * run * (a + b + c + d).bit_length())
    _, denominator, numerator = _series(a, b, c, d, 0, run)
    beyond = ways * numerator // denominator
    return fmpq(ways + beyond if from_below else total - beyond, total)


def _likelier_run(a: int, b: int, c: int, d: int) -> int:
    """The largest k for which adding k to x gives a likelier table, or 0. The law is log-concave, so bisect."""
    low, high = 0, min(b, c)
    while low < high:
        k = (low + high + 1) // 2
        low, high = (k, high) if _is_likelier(a, b, c, d, k) else (low, k - 1)
    return low


def _is_likelier(a: int, b: int, c: int, d: int, k: int) -> bool:
    with ctx.workprec(64 + 2 * (a + b + c + d).bit_length()):
        changes = ((a, k), (b, -k), (c, -k), (d, k))
        gain = sum((arb(t + 1).lgamma() - arb(t + s + 1).lgamma() for t, s in changes), arb(0))
    if not gain.contains(0):
        return gain > 0
    return fmpz(b - k + 1).rising(k) * fmpz(c - k + 1).rising(k) > fmpz(a + 1).rising(k) * fmpz(d + 1).rising(k)


def _series(a: int, b: int, c: int, d: int, start: int, stop: int) -> tuple[fmpz, fmpz, fmpz]:
    """(P, Q, T) by binary splitting. Relative to the probability at x + start, the one at x + stop is P/Q, and
    those from x + start + 1 to x + stop sum to T/Q."""
    if stop - start > 16:
        middle = (start + stop) // 2
        (p, q, t), (later_p, later_q, later_t) = _series(a, b, c, d, start, middle), _series(a, b, c, d, middle, stop)
        return p * later_p, q * later_q, t * later_q + p * later_t
    p, q, t = 1, 1, 0
    for k in range(start, stop):
        below = (a + k + 1) * (d + k + 1)
        p, q = p * (b - k) * (c - k), q * below
        t = t * below + p
    return fmpz(p), fmpz(q), fmpz(t)
