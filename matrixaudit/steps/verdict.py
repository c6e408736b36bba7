"""Whether a gate fails. Steps succeed, except those whose exit depends on the jobs before."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from matrixaudit.documents import Node
from matrixaudit.steps.sequence import Sequence
from matrixaudit.steps.settings import is_tolerated
from matrixaudit.workflows import Job, Step, scalars_in

RESULTS = re.compile(
    r"\bneeds(?:\.[\w*-]+|\[[^\]]*\])?(?:\s*(?:\)|\}\})|\.result\b|\['result)", re.I
)
"""Reads of the results of needed jobs: by name, by `*`, or with the whole context."""

_ASKS_GITHUB = re.compile(
    r"/actions/runs/\S*/jobs|gh run (?:view|watch)|gh pr checks|listJobsForWorkflowRun"
    r"|workflow-conclusion|workflow-status|wait-(?:on|for)-(?:check|status|jobs)|check-runs",
    re.I,
)
_FAILS = re.compile(r"\bexit\s+[1-9]|^\s*false\s*$|setFailed", re.M)
_MADE_TO_FAIL = re.compile(r"fail|cancel|github-script")


class GateSteps(NamedTuple):
    """The indexes of the steps that can decide a job's conclusion."""

    deciding: tuple[int, ...] = ()
    fed: frozenset[int] = frozenset()
    """Those that are handed results, so that the job is undecided if they cannot be read."""


class Verdict(NamedTuple):
    conclusion: Literal["success", "failure", "unknown"]
    step: Step | None = None
    """The step that failed or could not be read."""
    excused: frozenset[str] = frozenset()


def gate_steps(job: Job, *, inputs_hold_results: bool) -> GateSteps:
    condition = job.condition
    survives = condition is not None and bool(condition.status_functions)
    if not (job.needs or inputs_hold_results):
        return GateSteps()
    sources = [RESULTS.pattern, *([r"\binputs\b"] if inputs_hold_results else [])]
    sources += [rf"\b{re.escape(k)}\b" for k, v in job.env.items() if RESULTS.search(v.text)]
    env_is_fed = len(sources) > 1 + inputs_hold_results
    deciding, fed = [], set()
    for index, step in enumerate(job.steps):
        data = _text(node for key, node in step.node.mapping.items() if key not in ("if", "name"))
        guard = step.condition.node.text if step.condition else ""
        results = re.compile("|".join(sources), re.I)
        asks_github = survives and _ASKS_GITHUB.search(data)
        if results.search(data) or asks_github or (env_is_fed and step.run):
            fed.add(index)
        elif results.search(guard):
            fed.update([index] if _MADE_TO_FAIL.search(step.action) else [])
        elif not (survives and _FAILS.search(data) and _depends_on_needs(job, guard, data)):
            continue
        deciding.append(index)
        sources += [rf"\bsteps\.{re.escape(step.id)}\."] if step.id and index in fed else []
        sources += [r"\benv\."] if asks_github or "GITHUB_ENV" in data else []
    return GateSteps(tuple(deciding), frozenset(fed))


def _depends_on_needs(job: Job, guard: str, data: str) -> bool:
    awaits_trouble = job.condition is not None and job.condition.awaits_trouble
    return "needs." in guard + data or (awaits_trouble and not guard)


def _text(nodes: Iterable[Node]) -> str:
    return "\n".join(scalar.text for node in nodes for scalar in scalars_in(node))


def verdict_of(sequence: Sequence, gate: GateSteps) -> Verdict:
    verdict = Verdict("success")
    for index in gate.deciding:
        step, outcome = sequence.steps[index], sequence.outcome(index)
        if outcome is None:
            continue
        status = outcome.effects.status
        verdict = verdict._replace(excused=verdict.excused | outcome.excused)
        if status is None and index in gate.fed and verdict.step is None:
            verdict = verdict._replace(conclusion="unknown", step=step)
        elif status and not is_tolerated(step.continue_on_error, sequence.scope(index)):
            return Verdict("failure", step)
    return verdict
