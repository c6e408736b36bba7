"""Finds each finding's earlier self, so that it keeps its age."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from matrixaudit.audit.fingerprints import ABOUT_NAMES
from matrixaudit.publish.weekly.state import TrackedFinding

Likeness = Callable[[TrackedFinding, TrackedFinding], bool]

_NEARLY = 0.8


def recognise(
    present: Sequence[TrackedFinding],
    known: Sequence[TrackedFinding],
    read: Callable[[str], str | None],
) -> tuple[dict[int, list[TrackedFinding]], list[TrackedFinding]]:
    """The earlier selves by index in `present`, and the known findings that are left over."""

    def has_moved(old: TrackedFinding, new: TrackedFinding) -> bool:
        return (old.jobs, old.message) == (new.jobs, new.message) and read(old.file) is None

    surest_first: tuple[Likeness, ...] = (
        lambda old, new: (old.cause, old.message) == (new.cause, new.message),
        lambda old, new: old.cause == new.cause,
        _has_reworded_step,
        has_moved,
    )
    left, earlier = list(known), {}
    for is_alike in surest_first:
        for index, new in enumerate(present):
            alike = (
                at for at, old in enumerate(left) if old.rule == new.rule and is_alike(old, new)
            )
            if index not in earlier and (at := next(alike, None)) is not None:
                earlier[index] = [left.pop(at)]
    # Findings about names merge and split as their number changes, which mends nothing.
    for index, new in enumerate(present):
        if kin := [old for old in known if _shares_a_name(old, new)]:
            earlier[index] = kin
    return earlier, [old for old in left if not any(_shares_a_name(old, new) for new in present)]


def _shares_a_name(old: TrackedFinding, new: TrackedFinding) -> bool:
    if old.rule != new.rule or new.rule not in ABOUT_NAMES:
        return False
    return not {*old.contexts, *old.suites}.isdisjoint((*new.contexts, *new.suites))


def _has_reworded_step(old: TrackedFinding, new: TrackedFinding) -> bool:
    """A step without a name is called after its command, so a changed flag renames it."""
    if not (old.step and new.step) or (old.file, old.jobs) != (new.file, new.jobs):
        return False
    return SequenceMatcher(None, old.step, new.step).ratio() >= _NEARLY
