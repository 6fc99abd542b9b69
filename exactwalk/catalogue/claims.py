"""An entry of the catalogue is a function that computes a value, marked with what a source prints for it."""

import importlib
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import exact
from exact.display import brief
from exactwalk.catalogue.verdicts import WRONG, judge

SOURCES = {
    "stanley": "Stanley (2019)",
    "gharan": "Oveis Gharan (2017)",
    "zhang": "Zhang (2020)",
    "cheeger-notes": "Notes on Cheeger's inequality",
    "walk-notes": "Notes on random walks",
}
"""The citation for each source. A claim's id begins with its source."""

TOPICS = ("chains", "mixing", "models", "lattices", "fibers", "polytopes", "relaxation", "sampling")


class Found:
    """The computed counterpart of the printed value, and other values that bear on it."""

    def __init__(self, value: Any, **context: Any) -> None:
        self.value, self.context = value, context


@dataclass(frozen=True)
class Claim:
    """What a source prints at some `place`. The `correction` is ours, and has no part in the verdict."""

    id: str
    source: str
    place: str
    topic: str
    statement: str
    printed: Any
    correction: str | None
    compute: Callable[[], Found]

    @property
    def citation(self) -> str:
        return f"{SOURCES[self.source]}, {self.place}"

    def check(self) -> "Result":
        """Compute the value afresh, and hold it against the printed one."""
        found = self.compute()
        return Result(self, found.value, found.context, judge(self.printed, found.value))


@dataclass(frozen=True)
class Result:
    """A claim with its computed value and its verdict."""

    claim: Claim
    computed: Any
    context: dict[str, Any]
    verdict: str

    @property
    def is_wrong(self) -> bool:
        """Whether the source needs correcting."""
        return self.verdict in WRONG


def claim(id: str, place: str, printed: Any) -> Callable[[Callable[[], Found]], Claim]:
    """Make an entry of a function. Its docstring is the statement, followed by any paragraph "Correction: …"."""

    def entry(compute: Callable[[], Found]) -> Claim:
        statement, _, correction = " ".join((inspect.getdoc(compute) or "").split()).partition(" Correction: ")
        [source] = filter(id.startswith, SOURCES)
        topic = compute.__module__.rpartition(".")[2]
        return Claim(id, source, place, topic, statement, printed, correction or None, compute)

    return entry


def select(ids: Sequence[str] = (), sources: Sequence[str] = (), topics: Sequence[str] = ()) -> list[Claim]:
    """The claims whose id contains one of `ids`, from one of `sources`, on one of `topics`. Empty means any.

    >>> [entry] = select(["1.1.3-moduli"])
    >>> entry.citation, entry.printed, entry.check().verdict
    ('Stanley (2019), Example 1.1.3', '0.403055', 'erratum')
    """
    sources, topics = _chosen(sources, SOURCES, "source"), _chosen(topics, TOPICS, "topic")
    modules = (importlib.import_module(f"{__package__}.{topic}") for topic in topics)
    entries = [x for module in modules for x in vars(module).values() if isinstance(x, Claim) and x.source in sources]
    if not entries:
        raise exact.InputError(f"no claim on {' or '.join(topics)} is from {' or '.join(sources)}")
    parts = [part.lower() for part in _listed(ids)]
    for part in parts:
        if not any(part in entry.id.lower() for entry in entries):
            raise exact.InputError(f"none of the {len(entries)} claims has {brief(part)!r} in its id")
    return [entry for entry in entries if not parts or any(part in entry.id.lower() for part in parts)]


def _chosen(given: Sequence[str], known: Iterable[str], what: str) -> list[str]:
    names = [name.lower() for name in _listed(given)]
    for name in names:
        if name not in known:
            raise exact.InputError(f"there is no {what} {brief(name)!r}; choose from {', '.join(known)}")
    return [name for name in known if name in names or not names]


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
