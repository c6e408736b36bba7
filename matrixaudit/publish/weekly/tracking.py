"""From the last state and today's audit to the next state."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime

from matrixaudit.audit.fingerprints import cause_of
from matrixaudit.errors import AuditError
from matrixaudit.findings import Finding, Severity
from matrixaudit.publish.weekly.auditing import Audit
from matrixaudit.publish.weekly.recognising import recognise
from matrixaudit.publish.weekly.state import (
    FindingStatus,
    Stamp,
    Standing,
    State,
    TrackedContext,
    TrackedFinding,
    TrackedSuite,
    Week,
)
from matrixaudit.unknown import display


def week_of(time: datetime) -> str:
    """Its ISO week in UTC: `2027-W01`."""
    year, week, _ = time.astimezone(UTC).isocalendar()
    return f"{year:04}-W{week:02}"


def advance(last: State | None, audit: Audit) -> State:
    """Raises `AuditError` if `last` is from a later week."""
    week = week_of(audit.now)
    if last and week < last.ledger[-1].week:
        raise AuditError(
            f"the stored report is from {last.ledger[-1].week} and the clock says {week},"
            " so nothing was changed"
        )
    if last and (week > last.ledger[-1].week or last.baseline is None):
        last = _as_baseline(last)
    suites, findings = tuple(_suites(last, audit)), tuple(_findings(last, audit))
    statuses = Counter(finding.status for finding in findings)
    row = Week(
        week=week,
        commit=audit.commit,
        new=sum(finding.is_new for finding in findings),
        fixed=statuses["fixed"],
        waived=statuses["waived"],
        open=sum(finding.is_open for finding in findings),
        covered=sum(suite.status == "covered" for suite in audit.census.suites),
        suites=len(audit.census.suites),
    )
    return State(
        started=last.started if last else audit.now.date(),
        stamp=Stamp(
            time=audit.now,
            commit=audit.commit,
            branch=display(audit.report.target.branch),
            knows_required=audit.knows_required or bool(last and last.stamp.knows_required),
        ),
        baseline=last.baseline if last else None,
        suites=suites,
        contexts=tuple(_contexts(last, audit)),
        findings=findings,
        ledger=(*(each for each in (last.ledger if last else ()) if each.week != week), row),
    )


def has_news(last: State | None, state: State) -> bool:
    """Whether a new block or warning is open that `last` did not tell of."""
    told = [each for each in last.findings if each.is_open] if last else []
    return any(
        each.goes_beyond(old for old in told if old.cause == each.cause)
        for each in state.findings
        if each.is_open and each.is_new and each.severity is not Severity.NOTE
    )


def _as_baseline(state: State) -> State:
    settled = {
        "baseline": state.stamp,
        "suites": tuple(s.model_copy(update={"was": s.now}) for s in state.suites if s.now),
        "contexts": tuple(c.model_copy(update={"was": c.now}) for c in state.contexts if c.now),
        "findings": tuple(
            f.model_copy(update={"is_new": False}) for f in state.findings if f.is_open
        ),
    }
    return state.model_copy(update=settled)


def _suites(last: State | None, audit: Audit) -> Iterator[TrackedSuite]:
    before = {(suite.id, suite.kind): suite for suite in last.suites} if last else {}
    present = {(display(suite.id), display(suite.kind)): suite for suite in audit.census.suites}
    for key in sorted(before.keys() | present.keys()):
        old, entry, now = before.get(key), present.get(key), None
        if entry:
            last_known = old.now.gating if old and old.now else None
            gating = entry.gating if audit.knows_required else last_known
            now = Standing(status=entry.status, when=entry.when, gating=gating)
        if now or (old and old.was):
            yield TrackedSuite(id=key[0], kind=key[1], was=old.was if old else None, now=now)


def _contexts(last: State | None, audit: Audit) -> Iterator[TrackedContext]:
    known = last.contexts if last else ()
    if not audit.knows_required:
        yield from known
        return
    was = {context.name: context.was for context in known if context.was}
    now = {display(context.name): context.status for context in audit.report.contexts}
    for name in sorted(was.keys() | now.keys()):
        yield TrackedContext(name=name, was=was.get(name), now=now.get(name))


def _findings(last: State | None, audit: Audit) -> Iterator[TrackedFinding]:
    report, today, is_new = audit.report, audit.now.date(), last is not None
    present = [_tracked(each, "open", today, is_new) for each in report.findings]
    present += (_tracked(each.finding, "waived", today, is_new) for each in report.waived)
    earlier, gone = recognise(present, last.findings if last else (), report.read)
    for index, finding in enumerate(present):
        if olds := earlier.get(index):
            has_grown = finding.is_open and finding.goes_beyond(olds)
            update = {
                "since": min(old.since for old in olds),
                "is_new": has_grown or any(old.is_new for old in olds),
            }
            yield finding.model_copy(update=update)
        elif finding.is_open:
            yield finding
    for old in gone:
        if audit.excuses(old):
            status = "waived"
        elif audit.is_blind_to(old):
            status = "unchecked" if old.is_open else old.status
        else:
            status = "fixed"
        yield old.model_copy(update={"status": status})


def _tracked(finding: Finding, status: FindingStatus, today: date, is_new: bool) -> TrackedFinding:
    return TrackedFinding(
        cause=cause_of(finding),
        rule=finding.rule,
        severity=finding.severity,
        file=display(finding.location.file),
        workflow=finding.workflow and display(finding.workflow),
        jobs=tuple(map(display, finding.jobs)),
        step=finding.step and display(finding.step),
        contexts=tuple(map(display, finding.contexts)),
        suites=tuple(map(display, finding.suites)),
        message=display(finding.message),
        since=today,
        is_new=is_new,
        status=status,
    )
