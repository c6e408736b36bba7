"""A required check that passes although a job before it failed. A skipped check passes too."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from matrixaudit.findings import Finding, Severity
from matrixaudit.gating import Slip, SlipFinder
from matrixaudit.gating.reports import jobs_in
from matrixaudit.rules.analysis import Analysis
from matrixaudit.rules.commands import is_test_runner
from matrixaudit.rules.registry import rule
from matrixaudit.rules.wording import ids, listed
from matrixaudit.shell.traits import builds_or_tests
from matrixaudit.simulation import HEAD_COMMIT, Fault, Occasion, Scenario, Site, Situation, Visit
from matrixaudit.workflows import PULL_REQUEST_EVENTS, scalars_in

_WENT = {"failure": "fails", "cancelled": "times out", "abandoned": "dies in set-up"}
_SAME_COMMIT = ("edited", "labeled", "unlabeled", "assigned", "unassigned", "review_requested")


@rule("gate-false-green", "A job goes wrong and every required check passes", needs_protection=True)
def gate_false_green(analysis: Analysis) -> Iterator[Finding]:
    gating = analysis.gating
    reported: set[Site] = set()
    for finder in (gating.slips, gating.queue_slips)[: 1 + gating.has_queue]:
        visits = _awaited(finder, analysis)
        faults = [fault for legs in visits.values() if (fault := _unrequired_fault(legs, analysis))]
        for result in _WENT:  # a gate that lets a failure through has its finding already
            new = [f for f in faults if reported.isdisjoint(finder.waiting[f.site].values())]
            slips = filter(None, (finder.slip(fault._replace(result=result)) for fault in new))
            for gates, group in _by_gates(slips).items():
                reported.update(gates)
                yield _finding(group, visits, finder)
    yield from _replaced_verdicts(analysis)


def _awaited(finder: SlipFinder, analysis: Analysis) -> dict[Site, list[Visit]]:
    """The legs of each job that a required check waits for."""
    visits: dict[Site, list[Visit]] = {}
    for visit, occasions in analysis.survey.visits.items():
        if visit.site in finder.waiting and any(map(analysis.gating.is_before_merge, occasions)):
            visits.setdefault(visit.site, []).append(visit)
    return visits


def _by_gates(slips: Iterable[Slip]) -> dict[tuple[Site, ...], list[Slip]]:
    groups: dict[tuple[Site, ...], list[Slip]] = {}
    for slip in slips:
        groups.setdefault(slip.gates, []).append(slip)
    return groups


def _unrequired_fault(visits: list[Visit], analysis: Analysis) -> Fault | None:
    """A failure of the job that is neither tolerated nor itself a required check."""
    gating = analysis.gating
    is_required = gating.is_required
    # No job is known to carry these, so they belong to whichever unread name they fit.
    unplaced = [name for name in gating.carriers if not gating.producers.of(name)]
    legs = [
        visit
        for visit in visits
        if not (visit.is_tolerated or is_required(visit.name))
        and not any(map(visit.name.could_be, unplaced))
    ]
    if not legs:
        return None
    return Fault(
        legs[0].site, check=legs[0].name.text if any(is_required(v.name) for v in visits) else ""
    )


def _only_detects(visits: list[Visit]) -> bool:
    commands = (command for v in visits for step in v.steps for command in step.effects.commands)
    works = any(builds_or_tests(command) or is_test_runner(command) for command in commands)
    return not works and any(map(_steers, visits[0].site.chain))


def _steers(site: Site) -> bool:
    """Whether its outputs feed an `if` or a matrix, perhaps by way of a called workflow."""
    reads = re.compile(rf"needs\W+{re.escape(site.job.id)}\W+outputs", re.I)
    for job in (dependent.job for dependent in site.dependents):
        conditions = filter(None, (job.condition, *(step.condition for step in job.steps)))
        nodes = [
            *(each.node for each in conditions),
            *job.inputs.values(),
            *filter(None, [job.matrix]),
        ]
        if any(reads.search(scalar.text) for node in nodes for scalar in scalars_in(node)):
            return True
    return False


def _finding(slips: list[Slip], visits: dict[Site, list[Visit]], finder: SlipFinder) -> Finding:
    def is_grave(slip: Slip) -> bool:
        is_failure = slip.fault.result == "failure" and slip.is_certain
        return is_failure and not _only_detects(visits[slip.fault.site])

    slips = sorted(slips, key=lambda slip: not is_grave(slip))
    first = slips[0]
    gate, culprit, result = first.gates[0], first.fault.site, first.fault.result
    # The job that waits may be a caller of the one that is required.
    gate = next((each for each in gate.chain if culprit in each.upstream), gate)
    label, advice = _explain(gate, first)
    jobs = [slip.fault.site.job.id for slip in slips]
    who = f"'{jobs[0]}'" if len(jobs) == 1 else f"any of {len(jobs)} jobs"
    checks = f"check '{first.names[0]}' passes" if len(first.names) == 1 else "checks all pass"
    details = [("jobs", listed(jobs, 5))] * (len(jobs) > 1)
    details += [("checks", listed(first.names))] * (len(first.names) > 1)
    return Finding(
        severity=Severity.BLOCK if is_grave(first) else Severity.WARN,
        message=f"the required {checks} when {who} {_WENT[result]}",
        help=advice,
        location=gate.job.location,
        label=label,
        details=tuple(details),
        workflow=gate.workflow.file,
        jobs=ids(slip.fault.site for slip in slips),
        contexts=first.names,
        witness=finder.merging(first).witness(),
        subject=f"{gate.job.id} {result}",
    )


def _explain(gate: Site, slip: Slip) -> tuple[str, str]:
    culprit, result, _ = slip.fault
    test = "a step that fails unless each needed job's result is `success` or an intended `skipped`"
    if gate.heeds_needs:
        advice = f"require '{culprit.job.id}' too, or add `if: always()` and {test}"
        return "is skipped then, and a skipped check passes", advice
    if slip.is_skipped:
        advice = f"make its `if` just `always()`, and add {test}"
        return "its `if` is false then, and a skipped check passes", advice
    if not set(gate.needs) & set(culprit.chain):
        advice = f"add '{culprit.job.id}' to `needs`, and test its result"
        return "sees only the jobs that the failure skips", advice
    if result != "failure":
        return f"accepts the result `{result}`", "test for the good results instead of the bad ones"
    return "does not reject that result", f"add {test}"


def _replaced_verdicts(analysis: Analysis) -> Iterator[Finding]:
    """Only a workflow's newest run on a commit counts, even if it skipped the job."""
    names: dict[Site, list[str]] = {}
    for name in analysis.gating.carriers:
        for site in analysis.gating.producers.of(name):
            names.setdefault(site, []).append(name)
    for site in (site for site in names if site.has_fixed_name and not site.always_runs):
        triggers = filter(None, map(site.workflow.triggers.get, PULL_REQUEST_EVENTS))
        later = [
            Occasion(t.event, activities=(a,))
            for t in triggers
            for a in t.activities
            if a in _SAME_COMMIT
        ]
        for occasion in later:
            if finding := _replaced(analysis, site, occasion, names[site]):
                yield finding
                break


def _replaced(analysis: Analysis, site: Site, later: Occasion, names: list[str]) -> Finding | None:
    def is_replaced(scenario: Scenario) -> bool:
        is_skipped = any(not job.runs for job in jobs_in(scenario, [later], site))
        return is_skipped and any(job.runs for job in jobs_in(scenario, HEAD_COMMIT, site))

    about = site.job.location, f"a later run can replace the verdict of '{site.job.id}'"
    found = analysis.simulator.search(is_replaced, budget=100, about=about).first()
    if found is None:
        return None
    situation = replace(Situation.of(found[0]), activity=later.activities[0])
    condition = site.job.condition
    return Finding(
        severity=Severity.WARN,
        message=f"a later run skips the required check '{names[0]}', which replaces its verdict",
        help=f"run the job on `{situation.activity}` too, or move that to another workflow",
        location=condition.node.location if condition else site.job.location,
        label=f"skipped, and so passed, when the pull request is {situation.activity}",
        workflow=site.workflow.file,
        jobs=ids([site]),
        contexts=tuple(names),
        witness=situation.witness(),
        subject="later run",
    )
