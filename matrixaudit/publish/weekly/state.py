"""What one report hands to the next. Any change to these fields needs a new `footer.VERSION`.

Reports are compared with a *baseline*: the last report of an earlier week, or else the very first.
So a second run in one week adds to what the first one said, and replaces none of it.
"""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from matrixaudit.census.model import Status, When
from matrixaudit.findings import Severity

FindingStatus = Literal["open", "unchecked", "fixed", "waived"]
ContextStatus = Literal["ok", "external", "unknown", "conditional", "missing"]
"""From the best to the worst."""


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Stamp(Stored):
    time: AwareDatetime
    commit: str | None
    branch: str
    knows_required: bool
    """Whether this report, or one before it, knew the required contexts."""


class Standing(Stored):
    status: Status
    when: When
    gating: bool | None
    """None while the required contexts are not known."""


class TrackedSuite(Stored):
    id: str
    kind: str
    was: Standing | None
    """At the baseline. Here and below, None means absent."""
    now: Standing | None


class TrackedContext(Stored):
    name: str
    was: ContextStatus | None
    now: ContextStatus | None


class TrackedFinding(Stored):
    cause: str
    """Its fingerprint, less the number that tells twins apart."""
    rule: str
    severity: Severity
    file: str
    workflow: str | None
    jobs: tuple[str, ...]
    step: str | None
    contexts: tuple[str, ...]
    suites: tuple[str, ...]
    message: str = ""
    """Kept to name it once it is gone."""
    since: date
    is_new: bool
    status: FindingStatus

    @property
    def is_open(self) -> bool:
        return self.status in ("open", "unchecked")

    def goes_beyond(self, earlier: Iterable["TrackedFinding"]) -> bool:
        """Whether it touches something that none of them, at its severity or a graver one, did."""
        as_grave = [old._members for old in earlier if old.severity.rank <= self.severity.rank]
        return not as_grave or bool(self._members.difference(*as_grave))

    @property
    def _members(self) -> set[tuple[str, str]]:
        jobs = () if self.rule == "context-missing" else self.jobs  # only the nearest guess
        kinds = {"job": jobs, "context": self.contexts, "suite": self.suites}
        return {(kind, name) for kind, names in kinds.items() for name in names}


class Week(Stored):
    """A row of the ledger."""

    week: str = Field(pattern=r"^[0-9]{4}-W[0-9]{2}$")
    commit: str | None
    new: int
    fixed: int
    waived: int
    open: int
    covered: int
    suites: int


class State(Stored):
    started: date
    stamp: Stamp
    baseline: Stamp | None
    """None in the first report."""
    suites: tuple[TrackedSuite, ...]
    contexts: tuple[TrackedContext, ...]
    findings: tuple[TrackedFinding, ...]
    """Those of the audit first, in its order."""
    ledger: tuple[Week, ...] = Field(min_length=1)
