"""What the commands return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from matrixaudit.findings import Finding, Location, Unresolved, Witness
from matrixaudit.gating import ReportedCheck


@dataclass(frozen=True, kw_only=True)
class Target:
    """What was audited, and against what."""

    root: Path
    commit: str | None
    """None for a work tree."""
    branch: str
    branch_source: str
    protection_source: str | None
    """None if no required contexts are known, and so none was checked."""
    merge_queue: bool
    notices: tuple[str, ...]
    workflows: int
    jobs: int


@dataclass(frozen=True, kw_only=True)
class Check:
    """One leg that can run."""

    name: str
    workflow: str
    job: str
    events: tuple[str, ...]
    required: bool
    location: Location


@dataclass(frozen=True, kw_only=True)
class Context:
    """One required name."""

    name: str
    status: Literal["ok", "conditional", "missing", "external", "unknown"]
    nearest: str | None
    producers: tuple[Check, ...]


@dataclass(frozen=True, kw_only=True)
class Report:
    target: Target
    findings: tuple[Finding, ...]
    """The gravest first, then by file and line."""
    waived: tuple[Finding, ...] = ()
    fixed: tuple[Finding, ...] = ()
    contexts: tuple[Context, ...]
    unresolved: tuple[Unresolved, ...]
    read: Callable[[str], str | None] = field(repr=False, compare=False)
    """The text of a file of the audited tree."""


@dataclass(frozen=True, kw_only=True)
class Listing:
    target: Target
    contexts: tuple[Context, ...]
    checks: tuple[Check, ...]
    unresolved: tuple[Unresolved, ...]


@dataclass(frozen=True, kw_only=True)
class Simulation:
    target: Target
    scenario: Witness
    checks: tuple[ReportedCheck, ...]
    merge: Literal["allowed", "blocked", "unknown"]
    required: tuple[str, ...]
    missing: tuple[str, ...]
    failing: tuple[str, ...]
    suites: tuple[str, ...] = ()
    """The ids of those that surely run."""
    uncertain_suites: tuple[str, ...] = ()
    idle_suites: tuple[str, ...] = ()
    """Those that surely do not."""
    unresolved: tuple[Unresolved, ...]
