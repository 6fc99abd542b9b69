"""The explicit .tra files of PRISM and Storm, for discrete-time chains."""

import re

from exact.display import brief
from exact.errors import InputError
from exact.formats.market import Entry

_OTHER_MODELS = {
    "ctmc": "a continuous-time chain (CTMC)",
    "mdp": "a Markov decision process (MDP)",
    "pomdp": "a partially observable decision process (POMDP)",
    "ma": "a Markov automaton",
    "idtmc": "an interval model",
    "imdp": "an interval MDP",
}
_PRISM_TYPE = re.compile(r"#\s*transitions\s*\((\w+)\)", re.IGNORECASE)


def parse_transitions(content: str) -> tuple[int, list[Entry]]:
    """The number of states, and the transitions.

    PRISM starts with the numbers of states and transitions, and Storm with the word `dtmc`.
    """
    if stated := _PRISM_TYPE.search(content):
        _check_model(stated[1], content.count("\n", 0, stated.start()) + 1)
    lines = [(k, words) for k, line in enumerate(content.split("\n"), 1) if (words := line.partition("#")[0].split())]
    lines = [(k, words) for k, words in lines if not words[0].startswith("```")]
    while lines and not lines[0][1][0].isdecimal() and lines[0][1][0].lower() != "dtmc":  # a title
        k, words = lines.pop(0)
        if len(words) == 1:
            _check_model(words[0], k)
        if k > 100:
            break
    if not lines:
        raise InputError("the file has no transitions")
    (first, header), body = lines[0], lines[1:]
    if len(header) in (3, 4) and all(word.isdecimal() for word in header) and int(header[0][:18]):
        _check_model("mdp" if len(header) == 3 else "pomdp", first)
    is_storm = [word.lower() for word in header] == ["dtmc"]
    if not is_storm and len(header) != 2:
        raise InputError(f"line {first} should be `dtmc`, or the numbers of states and transitions")
    entries = [entry for k, words in body if words[0] != "-" for entry in _transitions(k, words)]
    if is_storm:
        return 1 + max((max(entry[:2]) for entry in entries), default=-1), entries
    size, count = (_index(word, first) for word in header)
    if count != len(entries):
        raise InputError(f"line {first} calls for {count:,} transitions, but the file has {len(entries):,}")
    if outside := next((entry for entry in entries if max(entry[:2]) >= size), None):
        raise InputError(f"line {outside.line}: state {max(outside[:2])} is past the last, which is {size - 1}")
    return size, entries


def _transitions(line: int, words: list[str]) -> list[Entry]:
    """`source target value [action]`, or a whole row as `source value:target …`."""
    source = _index(words[0], line)
    if len(words) == 1 or ":" in words[1]:
        pairs = [(word + ":").split(":")[:2] for word in words[1:]]
    elif len(words) > 2 and words[2].startswith("["):
        _check_model("idtmc", line)
    elif len(words) == 3 or (len(words) == 4 and words[3][0] not in "0123456789."):
        pairs = [[words[2], words[1]]]
    else:
        cause = "; with a choice in it, this is a Markov decision process (MDP)" if len(words) > 3 else ""
        raise InputError(f"line {line} should be `source target probability`{cause}")
    return [Entry(source, _index(target, line), value, line) for value, target in pairs]


def _index(word: str, line: int) -> int:
    if not word.isdecimal() or len(word) > 18:
        raise InputError(f"line {line}: expected a number of a state, not {brief(word)!r}")
    return int(word)


def _check_model(kind: str, line: int) -> None:
    if model := _OTHER_MODELS.get(kind.lower()):
        raise InputError(f"line {line} marks {model}; only a discrete-time Markov chain (DTMC) can be read")
