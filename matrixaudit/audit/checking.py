"""`check`: every rule, run over one tree."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from matrixaudit.audit.listing import contexts_of
from matrixaudit.audit.opening import Options, open_repository, within_limits
from matrixaudit.audit.results import Report
from matrixaudit.findings import Finding, Severity
from matrixaudit.rules import RULES, Analysis


@within_limits()
def check(path: Path, options: Options) -> Report:
    analysis, target = open_repository(path, options)
    return Report(
        target=target,
        findings=findings_of(analysis),
        contexts=contexts_of(analysis.gating),
        unresolved=tuple(analysis.unresolved),
        read=analysis.tree.read,
    )


def findings_of(analysis: Analysis) -> tuple[Finding, ...]:
    findings = []
    for rule in RULES.values():
        severity = analysis.config.severity.get(rule.id)
        for finding in rule.findings(analysis) if severity != "off" else ():
            findings.append(replace(finding, severity=Severity(severity or finding.severity)))
    findings.sort(key=lambda finding: (finding.location, finding.rule, finding.message))
    return tuple(sorted(_fingerprinted(findings), key=lambda finding: finding.severity.rank))


def _fingerprinted(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A fingerprint holds no position, so it survives moved lines."""
    seen: Counter[object] = Counter()
    for each in findings:
        identity = each.rule, each.location.file, each.jobs[:1], each.step, each.subject
        seen[identity] += 1
        digest = hashlib.sha256(ascii((identity, seen[identity])).encode()).hexdigest()
        yield replace(each, fingerprint=digest[:16])
