"""A review as Markdown."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from matrixaudit.findings import Finding
from matrixaudit.output import markdown
from matrixaudit.output.terminal import counted
from matrixaudit.publish.comment.reviewing import Review
from matrixaudit.publish.expectations import Expectation
from matrixaudit.publish.markup import Links, folded
from matrixaudit.publish.posts import fits

T = TypeVar("T")

MARKER = "<!-- matrixaudit:comment v1 -->"
_LIST_LENGTHS = (20, 10, 3, 1, 0)
"""Tried in turn until the comment fits. The last leaves only counts."""
_MAX_NAME = 200


def body_of(review: Review) -> str:
    home = review.pull.html_url.rpartition("/pull/")[0] if review.pull else None
    links = Links(review.report, home, review.report.target.commit)
    return next(filter(fits, (_Writer(review, links, n).body() for n in _LIST_LENGTHS)))


class _Writer:
    def __init__(self, review: Review, links: Links, list_length: int) -> None:
        self._review, self._links, self._length = review, links, list_length

    def body(self) -> str:
        review = self._review
        blocks = [
            f"{MARKER}\n### matrixaudit: {self._headline()}",
            *self._merge(),
            *_section("New findings", self._items(review.new, self._links.finding)),
            *_section("Fixed", self._items(review.fixed, _fixed)),
            *_section("Checks", list(self._checks())),
            *self._suites(),
            *self._items(review.report.target.notices, lambda n: f"> {markdown.prose(n)}"),
            f"<sub>{self._footer()}</sub>",
        ]
        return "\n\n".join(blocks) + "\n"

    def _headline(self) -> str:
        review = self._review
        parts = {
            "this pull request cannot merge": review.merge == "blocked",
            counted(len(review.new), "new finding"): review.new,
            f"{len(review.fixed):,} fixed": review.fixed,
        }
        lesser = {
            "the checks change": any(review.checks),
            "changed tests do not run": review.suites.neglected,
        }
        return _true_of(parts) or _true_of(lesser) or "nothing to report"

    def _merge(self) -> Iterator[str]:
        review, target = self._review, self._review.report.target
        if review.pull and review.merge is None:
            aimed, audited = _name(review.pull.base.ref), _name(target.branch)
            yield f"This is aimed at {aimed}, but the audit is for {audited}: no merge is forecast."
        elif target.protection_source is None:
            yield "Required checks were not audited: none is known."
        elif review.merge == "allowed":
            yield "The required checks let this merge, if its jobs pass."
        else:
            if review.merge == "unknown":
                yield "Whether the required checks let this merge cannot be told."
            groups: dict[Expectation, list[str]] = {}
            for name, each in review.expected.items():
                if each.blocks or each.state == review.merge == "unknown":
                    groups.setdefault(each, []).append(name)
            yield "\n".join(self._items(list(groups.items()), lambda item: self._obstacle(*item)))

    def _obstacle(self, expected: Expectation, names: list[str]) -> str:
        fate = {"missing": "Never reported", "fails": "Sure to fail"}.get(expected.state, "Unknown")
        heading, location = f"- **{fate}:** {self._names(names)}", expected.location
        if location and any(each.location[:2] == location[:2] for each in self._review.new):
            return heading  # that finding gives the cause
        place = f"{self._links.place(location)}: " if location else ""
        lines = [heading, place + markdown.prose(expected.cause)]
        lines += [f"help: {markdown.prose(expected.help)}"] * bool(expected.help)
        return "\n  - ".join(lines)

    def _checks(self) -> Iterator[str]:
        added, renamed, lost = self._review.checks
        if lost:
            yield f"- Lost: {self._listed(lost, self._check)}"
        if renamed:
            yield f"- Renamed: {self._listed(renamed, lambda p: ' → '.join(map(self._check, p)))}"
        if added:
            yield f"- Added: {self._listed(added, self._check)}"

    def _check(self, name: str) -> str:
        is_required = any(name == context.name for context in self._review.report.contexts)
        return _name(name) + " (required)" * is_required

    def _suites(self) -> Iterator[str]:
        suites = self._review.suites
        if suites.neglected:
            yield "#### Suites"
            yield f"It changes {self._names(suites.neglected)}, which it does not run."
        groups = {"Run": suites.running, "May run": suites.uncertain, "Not run": suites.idle}
        if total := sum(map(len, groups.values())):
            maybe = f", and may run {len(suites.uncertain):,}" * bool(suites.uncertain)
            tally = f"It runs {len(suites.running):,} of {counted(total, 'suite')}{maybe}"
            lines = (f"- {key}: {self._names(ids)}" for key, ids in groups.items() if ids)
            yield folded(tally, "\n".join(lines))

    def _footer(self) -> str:
        review, report = self._review, self._review.report
        head = report.target.commit[:7] if report.target.commit else "The work tree"
        older = sum(finding.state != "new" for finding in report.findings)
        notes = len(report.findings) - older - len(review.new)
        source = _name(report.target.protection_source or "")
        parts = {
            f"{head} against {review.base[:7]}": True,
            f"{counted(len(report.contexts), 'required check')} from {source}": report.contexts,
            counted(older, "older finding"): older,
            counted(notes, "new note"): notes,
            f"{len(report.unresolved):,} unresolved": report.unresolved,
        }
        return _true_of(parts, " · ")

    def _names(self, names: Sequence[str]) -> str:
        return self._listed(names, _name)

    def _listed(self, items: Sequence[T], show: Callable[[T], str]) -> str:
        return ", ".join(self._items(items, show, bullet=""))

    def _items(self, items: Sequence[T], show: Callable[[T], str], bullet: str = "- ") -> list[str]:
        rest = len(items) - self._length
        more = [f"{bullet}{rest:,} not shown"] if rest > 0 else []
        return [*map(show, items[: self._length]), *more]


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"#### {title}", "\n".join(lines)] if lines else []


def _fixed(finding: Finding) -> str:
    return f"- {markdown.code(finding.rule)}: {markdown.prose(finding.message)}"


def _name(name: str) -> str:
    return markdown.code(name if len(name) <= _MAX_NAME else f"{name[:_MAX_NAME]}…")


def _true_of(parts: dict[str, object], separator: str = ", ") -> str:
    return separator.join(text for text, holds in parts.items() if holds)
