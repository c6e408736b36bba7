"""Tells which findings are new, which were there before, and which have gone.

A finding was there before if earlier ones of its cause, no less grave, touched every job, context
and suite that it touches. So one that grows is new, and one that shrinks or splits is not.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from matrixaudit.audit.fingerprints import ABOUT_NAMES, cause_of
from matrixaudit.findings import Finding
from matrixaudit.rules import RULES
from matrixaudit.tree import Tree
from matrixaudit.unknown import display


class Comparison(NamedTuple):
    findings: list[Finding]
    """Each with its `state`."""
    fixed: list[Finding]


class _Entry(NamedTuple):
    finding: Finding
    kin: str
    members: frozenset[object]


def compare(findings: Sequence[Finding], before: Sequence[Finding], tree: Tree) -> Comparison:
    """`tree` is the one in which `findings` were made."""
    entries, gone = list(_entries(findings)), dict(enumerate(_entries(before)))
    kin: dict[str, dict[int, _Entry]] = {}
    for index, entry in gone.items():
        kin.setdefault(entry.kin, {})[index] = entry
    forebears = [_forebears(entry, kin.get(entry.kin, {})) for entry in entries]
    for index in (index for each in forebears for index in each):
        gone.pop(index, None)
    judged = []
    for entry, earlier in zip(entries, forebears, strict=True):
        olds = list(earlier.values())
        if not olds:
            renamed = [
                i for i, old in gone.items() if _is_renamed(old.finding, entry.finding, tree)
            ]
            olds = [gone.pop(index) for index in renamed[:1]]
        as_grave = (
            o.members for o in olds if o.finding.severity.rank <= entry.finding.severity.rank
        )
        is_new = bool(entry.members.difference(*as_grave))
        judged.append(replace(entry.finding, state="new" if is_new else "existing"))
    return Comparison(judged, [replace(entry.finding, state=None) for entry in gone.values()])


def _entries(findings: Sequence[Finding]) -> Iterator[_Entry]:
    """The members of exact twins are numbered, so that a second twin is new."""
    twins: Counter[object] = Counter()
    for each in findings:
        kin, members = each.rule if each.rule in ABOUT_NAMES else cause_of(each), _members(each)
        twins[kin, members] += 1
        yield _Entry(each, kin, frozenset((member, twins[kin, members]) for member in members))


def _members(finding: Finding) -> frozenset[tuple[str, str]]:
    rule = RULES.get(finding.rule)  # a baseline may come from a later release
    jobs = finding.jobs if rule is None or rule.counts_jobs else ()
    kinds = {"job": jobs, "context": finding.contexts, "suite": finding.suites}
    members = frozenset((kind, display(name)) for kind, names in kinds.items() for name in names)
    return members or frozenset([("", "")])


def _forebears(entry: _Entry, candidates: dict[int, _Entry]) -> dict[int, _Entry]:
    """As few earlier findings as account for its members, the gravest and most alike first."""

    def unlikeness(index: int) -> tuple[bool, int]:
        old = candidates[index]
        is_milder = old.finding.severity.rank > entry.finding.severity.rank
        return is_milder, -len(old.members & entry.members)

    found, left = {}, entry.members
    for index in sorted(candidates, key=unlikeness):
        if left & candidates[index].members:
            found[index] = candidates[index]
            left -= candidates[index].members
    return found


def _is_renamed(old: Finding, new: Finding, tree: Tree) -> bool:
    """Whether only the name of its step or of its file tells them apart."""
    file = old.location.file
    return (old.rule, _wording(old), _members(old)) == (
        new.rule,
        _wording(new),
        _members(new),
    ) and (file == new.location.file or not tree.is_file(file))


def _wording(finding: Finding) -> str:
    return display(finding.message).replace(f"'{display(finding.step or '')}'", "")
