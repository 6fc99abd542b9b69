"""Published bounds on the mixing time, beside its true value."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exact.display import text


@dataclass(frozen=True)
class Bound:
    """A bound on the mixing time, rounded to the whole number that it proves, or else the `reason` there is none."""

    name: str
    side: Literal["lower", "upper"]
    value: int | float | None = None
    reason: str | None = None


@dataclass(frozen=True, repr=False)
class Bounds:
    """A table of bounds: iterate over it, or look one up by name. `mixing_time` is None where it is out of reach."""

    mixing_time: int | float | None
    eps: Fraction
    rows: tuple[Bound, ...]

    def __iter__(self) -> Iterator[Bound]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: str | int) -> Bound:
        return {row.name: row for row in self.rows}[key] if isinstance(key, str) else self.rows[key]

    def __repr__(self) -> str:
        width = max(len(name) for name, _, _ in self._cells())
        return "\n".join(f"{name:{width}}  {side:5}  {value}" for name, side, value in self._cells())

    def _repr_markdown_(self) -> str:
        return "\n".join(["| | side | steps |", "|:-|:-|:-|", *(f"| {' | '.join(row)} |" for row in self._cells())])

    def _cells(self) -> list[tuple[str, str, str]]:
        truth = "out of reach" if self.mixing_time is None else text(self.mixing_time)
        bounds = [(r.name, r.side, f"does not apply: {r.reason}" if r.value is None else text(r.value)) for r in self]
        return [(f"mixing time to {text(self.eps)}", "exact", truth), *bounds]
