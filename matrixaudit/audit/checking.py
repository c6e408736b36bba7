"""`check`: every rule, run over one tree."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from matrixaudit.audit.listing import contexts_of
from matrixaudit.audit.opening import Opened, Options, open_repository, within_limits
from matrixaudit.audit.results import Report
from matrixaudit.findings import Finding, Severity
from matrixaudit.rules import RULES, Analysis
from matrixaudit.tree import MemoryTree


@within_limits()
def check(path: Path, options: Options, *, base: str | None = None) -> Report:
    return report_on(open_repository(path, options, base=base))


@within_limits()
def report_on(opened: Opened) -> Report:
    """If `opened.analysis.base` is set, each finding is new or existing, and some may be fixed."""
    analysis, target = opened
    findings = findings_of(analysis)
    fixed: tuple[Finding, ...] = ()
    if analysis.base:
        before = findings_of(analysis.base)
        old, now = ({each.fingerprint for each in side} for side in (before, findings))
        findings = tuple(
            replace(each, state="existing" if each.fingerprint in old else "new")
            for each in findings
        )
        fixed = tuple(each for each in before if each.fingerprint not in now)
    return Report(
        target=target,
        findings=findings,
        fixed=fixed,
        contexts=contexts_of(analysis.gating),
        unresolved=tuple(analysis.unresolved),
        read=analysis.tree.read,
    )


def report_on_edit(opened: Opened, texts: Mapping[str, str]) -> Report:
    """What would change if files had these `texts`: the new findings, and the `fixed` ones.

    The edited tree is compared with `opened`, under the same protection and with waivers applied.
    """
    analysis = opened.analysis
    edited = replace(analysis, tree=MemoryTree(texts, analysis.tree), base=analysis)
    return report_on(opened._replace(analysis=edited))


def findings_of(analysis: Analysis) -> tuple[Finding, ...]:
    """Those that no waiver sets aside, with the configured severities and their fingerprints."""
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
