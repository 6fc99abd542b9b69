"""What the headings of a contingency table say about its numbers: whether they are counts, labels or totals."""

import re
from collections.abc import Iterable
from itertools import pairwise

from exact.numbers import is_number, rational

TOTAL = re.compile(
    r"[\W_]*((grand|row|col|column|marginal|overall)[\W_]*)?"
    r"(totals?|tot|sums?|all|overall|margins?|marginals?|σ|∑|"
    r"totale|totaal|totalt|totaux|suma|summa|summe|somme|soma|(ins)?gesamt|razem|итого|всего|合計|合计|总计)"
    r"[\W_]*(\(?n\)?|counts?|rows?|columns?)?[\W_]*",
    re.IGNORECASE,
)
LIKE_TOTAL = re.compile(r"total|\b(sum|all|overall|both|combined|pooled|everyone)\b|^(n|count|size)$", re.IGNORECASE)
FREQUENCY = re.compile(r"counts?|freq(uency)?", re.IGNORECASE)
SHARE = re.compile(r"%.*|.*[^\d\s]\s*%\)?|(percent(age)?|pct|proportion)([\W_].*)?", re.IGNORECASE)

_RANGE = re.compile(r"([<>≤≥]=?\s*[\d.]+|[\d.]+\s*(\+|[-–]\s*[\d.]+))\s*%?")
_VARIABLE = re.compile(
    r"(age|batch|category|code|concentration|dosage|dose|grade|id|index|level|rating|row|score|site|size|stage|"
    r"stratum|temperature|time)s?(?![a-z])\D*"
)
_VARIABLE_OR_CATEGORY = re.compile(r"(class|day|group|hour|month|week|year)s?(?![a-z])\D*")
_UNIT = re.compile(r"[(\[].*[)\]]")
_ALTERNATIVES = re.compile(
    r"no yes|n y|false true|female male|men women|alive dead|died survived|cases? controls?|failures? success(es)?|"
    r"fail(ed)? pass(ed)?|absent present|negative positive"
)


def are_labels(cells: list[str], headings: list[str] | None) -> bool | None:
    """Whether a table's first line of numbers is labels and not counts, or None if it could be either.

    `headings` has the name of that line, and then those of the lines beside it.

    >>> [are_labels(["5", "20", "50"], names.split()) for names in ("dose yes no", "a b c", "red green blue")]
    [True, False, None]
    """
    corner, *others = [heading.casefold() for heading in headings or [""]]
    if "\\" in corner or any(TOTAL.fullmatch(cell) or _RANGE.fullmatch(cell) for cell in cells):
        return True
    if len(others) < 2 or len(cells) < 2 or not all(map(is_number, cells)) or _are_one_series([corner, *others]):
        return False
    values = [rational(cell) for cell in cells]
    if len(set(values)) < len(values):
        return False
    steps, beside = {b - a for a, b in pairwise(values)}, " ".join(sorted(others))
    in_order, years = min(steps) > 0 or max(steps) < 0, all(1900 <= value <= 2100 for value in values)
    apart = bool(_ALTERNATIVES.fullmatch(beside) or (_UNIT.search(corner) and not _UNIT.search(beside)))
    if is_variable(corner, others):
        return in_order or None
    if is_variable(corner, others, _VARIABLE_OR_CATEGORY):
        return (in_order and (apart or years)) or None
    rises = values in ([0, 1], [1, 2]) or (min(steps) > 0 and len(values) > 2)
    return None if apart or rises or years else False


def is_variable(heading: str, others: Iterable[str], words: re.Pattern[str] = _VARIABLE) -> bool:
    """Whether the heading names a quantity, like "Dose (mg)", and is not one of a kind, like "Dose A" by "Dose B"."""
    found = words.fullmatch(heading.casefold())
    return found is not None and not any(re.search(rf"(?<![a-z]){found[1]}", other.casefold()) for other in others)


def _are_one_series(names: list[str]) -> bool:
    """Whether the names differ only by a number or a letter that counts up, as in `a b c` or `site 1, site 2`."""
    return all(a[:-1] == b[:-1] and a and b and ord(b[-1]) - ord(a[-1]) == 1 for a, b in pairwise(names[:9]))
