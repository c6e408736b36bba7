"""A capability that the configuration declares, and that the runs do not back up."""

from collections.abc import Iterator

from matrixaudit.census.claims import judge_claims
from matrixaudit.findings import Finding, Severity
from matrixaudit.rules.analysis import Analysis
from matrixaudit.rules.registry import rule

_SHOWN = 5


@rule("claim-unmet", "A declared capability whose suites do not run where or as often as declared")
def claim_unmet(analysis: Analysis) -> Iterator[Finding]:
    for claim, unmet in judge_claims(analysis.verdicts):
        if unmet:
            rest = [f"and {len(unmet) - _SHOWN} more"] * (len(unmet) > _SHOWN)
            extent = "not" if claim.status == "missing" else "only partly"
            yield Finding(
                severity=Severity.WARN,
                message=f"the claim '{claim.id}' is {extent} met",
                help="run its suites as it declares, or change the claim",
                location=claim.location,
                details=tuple(("gap", words) for words in (*unmet[:_SHOWN], *rest)),
                suites=claim.suites,
                subject=claim.id,
            )
