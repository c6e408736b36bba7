"""Splits a grouped finding into the parts that a waiver can set aside one by one."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from matrixaudit.findings import Finding, Location
from matrixaudit.rules import Analysis
from matrixaudit.rules.waiver_reading import traces_of
from matrixaudit.simulation import Site


class JobPart(NamedTuple):
    """How one job takes part in a finding."""

    ids: tuple[str, ...]
    """Its own, then those of its callers."""
    starts: tuple[Location, ...]
    """Where each of those jobs begins."""
    hops: tuple[Location, ...] = ()
    """The lines by which it reaches the finding's command."""
    contexts: tuple[str, ...] = ()
    """Those of the finding that it carries."""


class Share(NamedTuple):
    jobs: tuple[JobPart, ...]
    """Several if they carry one name; to waive any of them is to waive the name."""
    context: str | None
    suite: str | None


def shares_of(finding: Finding, analysis: Analysis) -> list[Share]:
    jobs = list(_job_parts(finding, analysis))
    carriers = {name: tuple(j for j in jobs if name in j.contexts) for name in finding.contexts}
    pairs: list[tuple[tuple[JobPart, ...], str | None]] = [
        (carrying, name) for name, carrying in carriers.items() if carrying
    ]
    # The jobs that slip through a gate do not carry its name: each goes with each name.
    loose_jobs: list[tuple[JobPart, ...]] = [(job,) for job in jobs if not job.contexts]
    loose_names: list[str | None] = [name for name, carrying in carriers.items() if not carrying]
    if loose_names or not pairs:
        pairs += product(loose_jobs or [()], loose_names or [None])
    return [Share(*pair, suite) for pair in pairs for suite in finding.suites or [None]]


def _job_parts(finding: Finding, analysis: Analysis) -> Iterator[JobPart]:
    hops = _hops_to(finding.location, analysis)
    carriers = {name: analysis.gating.producers.of(name) for name in finding.contexts}
    concerned = {*hops, *(site for sites in carriers.values() for site in sites)}
    sites = [
        site
        for site in analysis.simulator.sites
        if all(each.job.id in finding.jobs for each in site.chain)
        and (site.workflow.file == finding.workflow or site in concerned)
    ]
    callers = {site.caller for site in sites}
    for site in (site for site in sites if site not in callers):
        jobs = [each.job for each in reversed(site.chain)]
        names = (name for name in carriers if any(site in each.chain for each in carriers[name]))
        yield JobPart(
            tuple(job.id for job in jobs),
            tuple(job.location for job in jobs),
            hops.get(site, finding.trace if jobs[0].id == finding.jobs[0] else ()),
            tuple(names),
        )
    # A workflow that is only ever called has no sites of its own.
    placed = {site.job.id for site in sites}
    workflow = analysis.catalog.workflows.get(finding.workflow or "")
    for job_id in (each for each in finding.jobs if each not in placed):
        job = workflow.jobs.get(job_id) if workflow else None
        yield JobPart((job_id,), (job.location,) if job else ())


def _hops_to(command: Location, analysis: Analysis) -> dict[Site, tuple[Location, ...]]:
    hops: dict[Site, set[Location]] = {}
    for visit in analysis.survey.visits:
        for trace in traces_of(visit):
            if trace[-1:] == (command,):
                hops.setdefault(visit.site, set()).update(trace)
    return {site: tuple(sorted(lines)) for site, lines in hops.items()}
