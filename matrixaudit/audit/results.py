"""What the commands return."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from matrixaudit.findings import Finding, Location, Severity, Unresolved, Witness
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
    other_branches: tuple[str, ...] = ()
    """The further branches that the configuration protects, which `check` audits too."""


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


class Waived(NamedTuple):
    """A finding, or the share of one, that a waiver sets aside."""

    finding: Finding
    reason: str
    location: Location
    """Where the waiver is written."""
    is_inline: bool
    expires: date | None


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of `check`."""

    target: Target
    findings: tuple[Finding, ...]
    """The gravest first, then by file and line."""
    waived: tuple[Waived, ...] = ()
    fixed: tuple[Finding, ...] = ()
    """Those of the base, or else of the baseline, that have gone."""
    is_compared: bool = False
    """Whether there was a base or a baseline."""
    elsewhere: int = 0
    """How many findings are left out because they concern none of the files asked for."""
    contexts: tuple[Context, ...]
    other_contexts: Mapping[str, tuple[Context, ...]] = field(default_factory=dict)
    """Those of each of `target.other_branches`."""
    unresolved: tuple[Unresolved, ...]
    read: Callable[[str], str | None] = field(repr=False, compare=False)
    """The text of a file of the audited tree."""

    def fails(self, fail_on: str = "block") -> bool:
        """Whether a finding that is not `existing` is of this severity or graver, or `never`."""
        lowest = -1 if fail_on == "never" else Severity(fail_on).rank
        return any(f.state != "existing" and f.severity.rank <= lowest for f in self.findings)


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
