"""A job that runs before the merge, and whose failure stops nothing."""

from collections.abc import Iterator

from matrixaudit.findings import Finding, Severity
from matrixaudit.rules.analysis import Analysis
from matrixaudit.rules.registry import rule
from matrixaudit.rules.wording import ids, listed
from matrixaudit.simulation import Site, Visit
from matrixaudit.unknown import display


@rule("job-not-gating", "A job that no required check depends on", needs_protection=True)
def job_not_gating(analysis: Analysis) -> Iterator[Finding]:
    gating = analysis.gating
    if not gating.carriers:
        return
    required = {site for sites in gating.carriers.values() for site in sites}
    covered = {leaf for site in required for leaf in site.upstream}
    involved = {each for site in required | covered for each in site.chain}
    loose: dict[Site, list[Visit]] = {}
    for visit, occasions in analysis.survey.visits.items():
        is_required = any(map(visit.name.could_be, gating.carriers))
        # A required job's name in the queue is a matter for `context-not-in-queue`.
        matters = (
            each.counts if visit.site in required else gating.is_before_merge(each)
            for each in occasions
        )
        if visit.site not in covered and not is_required and any(matters):
            # A caller stands for all of its jobs if none of them counts.
            site = next((each for each in visit.site.chain if each not in involved), visit.site)
            loose.setdefault(site, []).append(visit)
    sites = analysis.simulator.sites
    gates = [site for site in sites if site in required and _is_aggregate(site, required)]
    for site, visits in loose.items():
        gate = next((each for each in gates if _could_wait(each, site)), None)
        yield _finding(site, visits, gate, has_required_legs=site in required)


def _is_aggregate(site: Site, required: set[Site]) -> bool:
    """Whether the job is there only to sum up its workflow, rather than one matrix or one stage."""
    if not site.needs or site.job.matrix:
        return False
    if len(site.needs) == 1 and site.needs[0].job.matrix:
        return _is_judge(site) and all(
            r is site or r.workflow is not site.workflow for r in required
        )
    is_bare = len(site.needs) > 1 and len(site.job.steps) <= 1
    return _is_judge(site) or (is_bare and len(site.dependents) <= 1)


def _is_judge(site: Site) -> bool:
    return bool(site.gate.deciding) and len(site.job.steps) <= 4


def _could_wait(gate: Site, site: Site) -> bool:
    beside = next((each for each in site.chain if each.caller is gate.caller), None)
    return beside is not None and site.workflow is gate.workflow and gate not in beside.ancestors


def _only_serves(site: Site) -> bool:
    """Whether the job only reports on other jobs, or only tells them what to do."""
    reports = bool(site.gate.deciding) and not site.heeds_needs
    return site.job.matrix is None and (reports or bool(site.job.outputs and site.dependents))


def advice_to_wait(gate: Site, site: Site) -> str:
    return f"add '{site.job.id}' to the `needs` of '{gate.job.id}'"


def _finding(
    site: Site, visits: list[Visit], gate: Site | None, *, has_required_legs: bool
) -> Finding:
    names = tuple(dict.fromkeys(display(visit.name.text) for visit in visits))
    job = site.job
    message, advice = (
        f"no required check depends on '{job.id}'",
        "require it, if it should block a merge",
    )
    if has_required_legs:
        message = f"only some legs of '{job.id}' are required"
        advice = "require the other legs too, or one aggregate job for them all"
    elif gate:
        message = f"the aggregate check '{gate.job.id}' leaves out '{job.id}'"
        advice = advice_to_wait(gate, site)
    is_advisory = all(visit.is_tolerated for visit in visits) or _only_serves(site)
    return Finding(
        severity=Severity.WARN
        if (has_required_legs or gate) and not is_advisory
        else Severity.NOTE,
        message=message,
        help=advice,
        location=job.location,
        label="can fail without blocking the merge",
        details=(("checks", listed(names)),) if names != (job.id,) else (),
        workflow=site.workflow.file,
        jobs=ids([site]),
        contexts=names,
    )
