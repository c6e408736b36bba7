"""Finds the legs and steps of the workflows among those that GitHub reports, by their names."""

import re
from collections.abc import Iterator, Sequence

from matrixaudit.github import replies
from matrixaudit.simulation import StepVisit, Survey, Visit
from matrixaudit.unknown import HOLE, could_be, known_parts

_EXPRESSION = re.compile(r"\$\{\{.*?\}\}")


class Matcher:
    def __init__(self, survey: Survey) -> None:
        self._by_workflow: dict[str, list[Visit]] = {}
        for visit in survey.visits:
            self._by_workflow.setdefault(visit.site.workflow.file, []).append(visit)
        self._by_name: dict[tuple[str, str], list[Visit]] = {}

    def pairs(
        self, workflow: str, jobs: Sequence[replies.Job]
    ) -> Iterator[tuple[Visit, replies.Job]]:
        """Each job that ran, with each way in which its leg can run."""
        for job in filter(has_run, jobs):
            if (workflow, job.name) not in self._by_name:
                self._by_name[workflow, job.name] = self._named(workflow, job.name)
            yield from ((visit, job) for visit in self._by_name[workflow, job.name])

    def _named(self, workflow: str, name: str) -> list[Visit]:
        """The name that is best known wins. If two jobs of the workflow tie, neither does."""
        fitting = [v for v in self._by_workflow.get(workflow, ()) if v.name.could_be(name)]
        most = max((_known_length(visit.name.text) for visit in fitting), default=0)
        best = [visit for visit in fitting if _known_length(visit.name.text) == most]
        return best if len({visit.site for visit in best}) == 1 else []


def reported_step(visit: Visit, wanted: StepVisit, job: replies.Job) -> replies.Step | None:
    """None if it did not run or cannot be told. Namesakes pair off in order."""
    name = wanted.step.name
    namesakes = [at for at, step in enumerate(visit.site.job.steps) if step.name == name]
    others = {step.name for step in visit.site.job.steps} - {name}
    pattern = _EXPRESSION.sub(HOLE, name)
    found = [step for step in job.steps if step.name not in others and could_be(pattern, step.name)]
    if len(found) != len(namesakes):
        return None
    step = found[namesakes.index(wanted.position)]
    return step if has_run(step) else None


def has_run(each: replies.Job | replies.Step) -> bool:
    return each.conclusion not in (None, "skipped")


def _known_length(name: str) -> int:
    return sum(map(len, known_parts(name)))
