"""The five fields of a schedule."""

import re
from typing import NamedTuple

from matrixaudit.documents import Node

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_FIELDS = (
    ("minute", range(60), ()),
    ("hour", range(24), ()),
    ("day of the month", range(1, 32), ()),
    ("month", range(1, 13), _MONTHS),
    ("day of the week", range(7), _WEEKDAYS),
)
_TERM = re.compile(r"(?:\*|(\w{1,9})(?:-(\w{1,9}))?)(?:/([0-9]{1,9}))?", re.ASCII)


class Cron(NamedTuple):
    node: Node
    timezone: str
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    """0 is Sunday."""

    @property
    def text(self) -> str:
        return self.node.text


def read_cron(entry: Node) -> Cron:
    """One item of `on.schedule`. Raises `SourceError`."""
    node, timezone = entry.get("cron"), entry.get("timezone")
    if node is None:
        raise entry.error("each item of 'schedule' needs a 'cron'")
    texts = node.text.lower().split()
    if len(texts) != len(_FIELDS):
        raise node.error(f"the cron '{node.text}' needs five fields")
    fields = []
    for text, (name, allowed, words) in zip(texts, _FIELDS, strict=True):
        try:
            terms = [_values(term, allowed, words) for term in text.split(",")]
        except ValueError:
            raise node.error(f"'{text}' is no {name} in the cron '{node.text}'") from None
        fields.append(frozenset(value for term in terms for value in term))
    minutes, hours, days, months, weekdays = fields
    return Cron(node, timezone.text if timezone else "UTC", minutes, hours, days, months, weekdays)


def _values(term: str, allowed: range, words: tuple[str, ...]) -> list[int]:
    def position(text: str) -> int:
        return words.index(text) if text in words else values.index(int(text))

    # Sunday may also be written as 7, but no open range runs on to it.
    values = [*allowed, 7] if words is _WEEKDAYS else [*allowed]
    found = _TERM.fullmatch(term)
    if found is None:
        raise ValueError(term)
    first, last, step = found.groups()
    start = position(first) if first else 0
    end = position(last) if last else start if first and not step else max(start, len(allowed) - 1)
    span = range(start, end + 1 if start <= end else end + 1 + len(allowed), int(step or 1))
    return [allowed[index % len(allowed)] for index in span]
