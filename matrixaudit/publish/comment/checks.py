"""The checks that a change adds to pull requests, renames or takes away."""

from collections.abc import Iterator
from typing import NamedTuple

from matrixaudit.rules import Analysis
from matrixaudit.simulation import Visit
from matrixaudit.unknown import display


class CheckChanges(NamedTuple):
    added: list[str]
    renamed: list[tuple[str, str]]
    lost: list[str]


def check_changes(base: Analysis, head: Analysis) -> CheckChanges:
    before, after = _checks(base), _checks(head)
    added = {name: marks for name, marks in after.items() if name not in before}
    renamed, lost = [], []
    for name in (name for name in before if name not in after):
        heirs = (new for mark in before[name] for new, marks in added.items() if mark in marks)
        if (heir := next(heirs, None)) is None:
            lost.append(name)
        else:
            renamed.append((name, heir))
            del added[heir]
    return CheckChanges(list(added), renamed, lost)


def _checks(analysis: Analysis) -> dict[str, list[object]]:
    """Each name that a pull request can get, with what its leg keeps through a renaming."""
    checks: dict[str, list[object]] = {}
    for visit, occasions in analysis.survey.visits.items():
        if any(occasion.counts for occasion in occasions):
            checks.setdefault(display(visit.name.text), []).extend(_marks(visit))
    return checks


def _marks(visit: Visit) -> Iterator[object]:
    """The job's place, or else its work, together with the leg's values."""
    site, values = visit.site, [leg.values for leg in visit.address]
    yield site.name, values
    yield [site.job.uses, *(step.node.plain() for step in site.job.steps)], values
