"""What a report says, in order."""

from typing import NamedTuple

from matrixaudit.publish.weekly.auditing import Audit
from matrixaudit.publish.weekly.blocks import Line, Section
from matrixaudit.publish.weekly.observing import Observations
from matrixaudit.publish.weekly.sections import changes, findings, observed, standing
from matrixaudit.publish.weekly.state import State


class Content(NamedTuple):
    audit: Audit
    state: State
    title: str
    stamp: Line
    headlines: list[Line]
    sections: list[Section]


def content_of(audit: Audit, state: State, seen: Observations | None) -> Content:
    sections = [
        changes.section(state, audit),
        *findings.sections(state, audit),
        *(observed.sections(seen, audit.now) if seen else ()),
        standing.claims(audit),
        standing.waivers(audit),
        standing.ledger(state),
        standing.blind_spots(audit, seen),
    ]
    return Content(
        audit,
        state,
        f"Weekly CI report, {state.ledger[-1].week}",
        standing.stamp(state, audit),
        [findings.headline(state), standing.headline(audit), observed.headline(seen)],
        [section for section in sections if section.blocks],
    )
