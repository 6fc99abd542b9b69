"""The verdict on a printed value, from the computed one."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from exact.search import Verdict

VERDICTS = ("holds", "rounded", "no counterexample", "not printed", "undecided", "erratum", "false as stated")
"""From best to worst. A claim with several parts gets the worst of their verdicts."""

HOLDS, ROUNDED, NO_COUNTEREXAMPLE, NOT_PRINTED, UNDECIDED, ERRATUM, FALSE_AS_STATED = VERDICTS
WRONG = (ERRATUM, FALSE_AS_STATED)


def judge(printed: Any, computed: Any) -> str:
    """Compare numbers, or lists or dicts of them. A printed decimal is text, which shows how far it was rounded.

    Where words are printed, the computed value is whether they are true of the example, or a search's `Verdict`.

    >>> [judge(printed, Fraction(2, 3)) for printed in ("2/3", "0.667", "0.666")]
    ['holds', 'rounded', 'erratum']
    """
    if printed is None:
        return NOT_PRINTED
    if isinstance(computed, Verdict):
        if computed.refuted:
            return FALSE_AS_STATED
        return NO_COUNTEREXAMPLE if computed.holds and computed.checked else UNDECIDED
    if isinstance(computed, bool | sympy.logic.boolalg.BooleanAtom):
        return HOLDS if bool(computed) == bool(printed) else ERRATUM
    if isinstance(printed, Mapping):
        return judge(list(printed.values()), [computed[name] for name in printed])
    if isinstance(printed, list | tuple):
        parts = map(judge, printed, computed) if len(printed) == len(computed) else [ERRATUM]
        return max(parts, key=VERDICTS.index, default=HOLDS)
    error = sympy.S(computed) - (Fraction(printed) if isinstance(printed, str) else printed)
    if error == 0 or (not isinstance(printed, str) and sympy.simplify(error) == 0):
        return HOLDS
    return (
        ROUNDED if isinstance(printed, str) and "." in printed and 2 * abs(error) <= _last_place(printed) else ERRATUM
    )


def _last_place(decimal: str) -> Fraction:
    return Fraction(10) ** int(Decimal(decimal).as_tuple().exponent)
