"""Names each finding by its cause, so that it can be recognised in another revision.

A fingerprint holds no line, and none of the jobs, contexts or suites that the cause touches: those
come and go while the cause stays. Findings that still share one are numbered: `1f0c…-2`.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from matrixaudit.findings import Finding, Location
from matrixaudit.rules import RULES
from matrixaudit.workflows import Catalog

ABOUT_NAMES = frozenset(rule.id for rule in RULES.values() if rule.known_by == "name")
_DIGITS = 16


def with_cause(finding: Finding, catalog: Catalog) -> Finding:
    """With the part of its fingerprint that does not depend on other findings."""
    cause: tuple[object, ...] = finding.location.file, finding.subject
    if finding.rule in ABOUT_NAMES:
        cause = (min(finding.contexts + finding.suites),)
    elif RULES[finding.rule].known_by == "place" or finding.step:
        cause += enclosing(finding.location, catalog)
    digest = hashlib.sha256(ascii((finding.rule, *cause)).encode()).hexdigest()
    return replace(finding, fingerprint=digest[:_DIGITS])


def cause_of(finding: Finding) -> str:
    return finding.fingerprint[:_DIGITS]


def numbered(findings: Iterable[Finding]) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for each in sorted(findings, key=lambda f: (sorted(f.jobs), f.suites, f.location, f.message)):
        seen[cause := cause_of(each)] += 1
        yield replace(each, fingerprint=cause + f"-{seen[cause]}" * (seen[cause] > 1))


def enclosing(location: Location, catalog: Catalog) -> tuple[str | None, str | None]:
    """The id of the job, and the name of the step, in which a place lies."""
    workflow = catalog.workflows.get(location.file)
    position = location.line - 1, location.column - 1
    started = (j for j in workflow.jobs.values() if j.location <= location) if workflow else ()
    job = max(started, key=lambda job: job.location, default=None)
    if job is None or job.node.end <= position:
        return None, None
    steps = (step for step in reversed(job.steps) if step.node.start <= position < step.node.end)
    return job.id, next((step.name for step in steps), None)
