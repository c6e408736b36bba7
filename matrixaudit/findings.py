"""The shape of a result."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple


class Severity(StrEnum):
    BLOCK = "block"
    WARN = "warn"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """0 for the gravest."""
        return list(Severity).index(self)


class Location(NamedTuple):
    """A place in the audited tree. Lines and columns start at 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


Trace = tuple[Location, ...]
"""The hops from a workflow's step to a command, outermost first."""


class Unresolved(NamedTuple):
    """Something that could not be decided."""

    file: str
    line: int
    reason: str

    @classmethod
    def at(cls, location: Location, reason: str) -> "Unresolved":
        return cls(location.file, location.line, reason)


class Witness(NamedTuple):
    """A scenario in words, and the arguments with which `simulate` replays it."""

    summary: str
    args: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One cause, at the line to edit."""

    rule: str = ""
    """Filled in by the rule that yields it."""
    severity: Severity
    message: str
    help: str
    location: Location
    label: str = ""
    """A few words on what the source at `location` does wrong."""
    details: tuple[tuple[str, str], ...] = ()
    """Further lines for a reader, each with a one-word heading such as `lost` or `sum`."""
    workflow: str | None = None
    jobs: tuple[str, ...] = ()
    step: str | None = None
    contexts: tuple[str, ...] = ()
    suites: tuple[str, ...] = ()
    seconds: float | None = None
    ceiling_seconds: float | None = None
    trace: Trace = ()
    witness: Witness | None = None
    subject: str = ""
    """What tells this finding from others of its rule, file, jobs and step. Never a position."""
    fingerprint: str = ""
    state: Literal["new", "existing"] | None = None
