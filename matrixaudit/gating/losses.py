"""The scenarios in which nothing reports a required name, and the line that is to blame."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from matrixaudit.documents import Node
from matrixaudit.findings import Location
from matrixaudit.gating.reports import unreported
from matrixaudit.simulation import (
    HEAD_COMMIT,
    MERGE_QUEUE,
    Confirmed,
    Facts,
    JobRun,
    Occasion,
    Run,
    Scenario,
    Simulator,
    Site,
    Situation,
)

_PATIENCE = 40
"""How many more scenarios are tried for further causes, once a search has a block for each name."""
_MAX_ATTEMPTS = 8
"""At finding a plainer witness for one cause."""


class Kind(IntEnum):
    """How far the job got. Of several ways to a name, the furthest is the one to mend."""

    EVENT = 0
    BRANCH = 1
    FORK = 2
    ACTIVITY = 3
    PATHS = 4
    CONDITION = 5
    MATRIX = 6
    NAME = 7


class Cause(NamedTuple):
    kind: Kind
    node: Node
    site: Site
    """The job that would have reported the name."""
    culprit: Site | None = None
    """The job whose `if`, matrix or name is at `node`."""

    @property
    def location(self) -> Location:
        return self.node.location if self.kind >= Kind.CONDITION else self.node.key_location


class Loss(NamedTuple):
    cause: Cause
    names: tuple[str, ...]
    sites: tuple[Site, ...]
    situation: Situation
    is_certain: bool

    @property
    def is_grave(self) -> bool:
        return self.is_certain and not self.situation.is_unusual

    @property
    def origin(self) -> object:
        """What tells one cause from another. An opt-out repeated on many jobs is one choice."""
        cause = self.cause
        is_choice = cause.kind is Kind.CONDITION and self.situation.is_unusual
        return (cause.node.file, cause.node.text) if is_choice else cause.location


class LossFinder:
    """Looks at pull requests or, with `in_queue`, at what only the merge queue loses."""

    def __init__(
        self, simulator: Simulator, carriers: Mapping[str, tuple[Site, ...]], *, in_queue: bool
    ) -> None:
        self.undecided: list[str] = []
        """The names whose search ran out of budget, or found a loss that no real event replays."""
        self._simulator, self._carriers, self._in_queue = simulator, carriers, in_queue
        self._event = "merge_group" if in_queue else "pull_request"
        self._occasions: Sequence[Occasion] = MERGE_QUEUE if in_queue else HEAD_COMMIT
        self._best: dict[tuple[Location, str], Loss] = {}
        self._attempts: dict[tuple[Location, Site], int] = {}
        groups: dict[tuple[Site, ...], list[str]] = {}
        for name, sites in carriers.items():
            groups.setdefault(sites, []).append(name)
        for sites, names in groups.items():
            self._search(sites, names)

    def losses(self) -> Iterator[Loss]:
        """One for each cause, unless no one witness loses all of its names."""
        best = [(name, loss) for (_, name), loss in self._best.items()]
        # A computed matrix and the `if` that keeps it from being empty are one cause.
        skipped = {
            (name, loss.cause.culprit)
            for name, loss in best
            if loss.cause.kind is Kind.CONDITION and loss.is_grave
        }
        pending = [
            (name, loss)
            for name, loss in best
            if loss.cause.kind is not Kind.MATRIX or (name, loss.cause.culprit) not in skipped
        ]
        pending.sort(key=lambda item: (not item[1].is_grave, item[1].cause.location))
        while pending:
            first = pending[0][1]
            joined = {
                name: loss
                for name, loss in pending
                if loss.origin == first.origin
                and (loss is first or self._simulator.always(self._loses([name]), first.situation))
            }
            sites = dict.fromkeys(site for loss in joined.values() for site in loss.sites)
            names = tuple(name for name in self._carriers if name in joined)
            yield first._replace(names=names, sites=tuple(sites))
            pending = [
                (n, loss) for n, loss in pending if loss.origin != first.origin or n not in joined
            ]

    def _search(self, sites: tuple[Site, ...], names: list[str]) -> None:
        def lost(scenario: Scenario) -> tuple[Cause, list[str]] | None:
            gone = unreported(scenario, self._occasions, sites, names)
            if gone and self._in_queue:
                gone = [n for n in gone if not unreported(scenario, HEAD_COMMIT, sites, [n])]
            cause = _cause(scenario, self._occasions, sites) if gone else None
            return cause and (cause, gone)

        search = self._simulator.search(lost, pairs=True)
        found: dict[str, bool] = {}
        suspected: set[str] = set()
        patience = _PATIENCE
        for facts, answer in search:
            suspected.update(answer[1] if answer else ())
            if answer and (loss := self._record(facts, *answer)):
                found |= {name: found.get(name) or loss.is_grave for name in loss.names}
            patience -= len(found) == len(names) and all(found.values())
            if patience < 0 or (found and len(facts.premises.files) > 1):
                return
        self.undecided += [
            name for name in names if name not in found and (search.gave_up or name in suspected)
        ]

    def _record(self, facts: Facts, cause: Cause, names: list[str]) -> Loss | None:
        earlier = [self._best.get((cause.location, name)) for name in names]
        attempts = self._attempts.get((cause.location, cause.site), 0)
        if all(earlier) and (attempts >= _MAX_ATTEMPTS or all(e and e.is_grave for e in earlier)):
            return None
        if all(earlier) and Situation.of(facts).is_unusual:
            return None
        self._attempts[cause.location, cause.site] = attempts + 1
        confirmed = self._simulator.confirm(self._loses(names), facts, self._event)
        if confirmed is None:
            return None
        if not confirmed.is_certain and not attempts:
            confirmed = self._by_real_file(facts, cause, names) or confirmed
        loss = Loss(cause, tuple(names), (cause.site,), *confirmed)
        for name, before in zip(names, earlier, strict=True):
            if before is None or (loss.is_grave and not before.is_grave):
                self._best[cause.location, name] = loss
        return loss

    def _by_real_file(self, facts: Facts, cause: Cause, names: list[str]) -> Confirmed | None:
        """A detector that cuts a path up can be read only once it is given a real one."""
        loses, sites = self._loses(names), self._carriers[names[0]]

        def has_the_cause(scenario: Scenario) -> bool:
            return loses(scenario) and _cause(scenario, self._occasions, sites) == cause

        unguessed = Situation.of(facts, self._event, guesses=False)
        for file in self._plain_files:
            situation = replace(unguessed, changed=(file,))
            if self._simulator.always(has_the_cause, situation):
                return Confirmed(situation, is_certain=True)
        return None

    @cached_property
    def _plain_files(self) -> list[str]:
        paths = self._simulator.paths
        docs = self._simulator.tree.under("docs")
        return list(dict.fromkeys([paths.plainest(paths.everything), *docs[:1]]))

    def _loses(self, names: list[str]) -> Callable[[Scenario], bool]:
        sites = self._carriers[names[0]]
        return lambda scenario: unreported(scenario, self._occasions, sites, names) == names


def _cause(
    scenario: Scenario, occasions: Sequence[Occasion], sites: Sequence[Site]
) -> Cause | None:
    """None if a job went wrong, which blocks the merge in plain sight."""
    causes = []
    for site in sites:
        workflow = site.workflow
        causes.append(Cause(Kind.EVENT, workflow.node.mapping["on"], site))
        for occasion in (each for each in occasions if each.event in workflow.triggers):
            cause = cause_in(scenario.run(workflow, occasion), site)
            if cause is None:
                return None
            causes.append(cause)
    return max(causes, key=lambda cause: (cause.kind, len(cause.site.workflow.jobs)))


def cause_in(run: Run, site: Site) -> Cause | None:
    """Why a run does not report one of the names that `site` can carry."""
    if node := run.obstacle:
        return Cause(_kind_of_obstacle(run, node), node, site)
    for level in site.chain:
        skipped = [job for job in run.jobs_at(level) if not job.runs]
        if skipped and not level.has_fixed_name:
            return _cause_of_skip(skipped[0], site)
    for level in reversed(site.chain):
        if level.static_legs is None and level.job.matrix:
            return Cause(Kind.MATRIX, level.job.matrix.key or level.job.matrix, site, level)
    named = next((each for each in reversed(site.chain) if each.job.name), site)
    return Cause(Kind.NAME, named.job.name or site.job.node, site, named)


def _kind_of_obstacle(run: Run, node: Node) -> Kind:
    key = node.key.text if node.key else ""
    if key.startswith(("branches", "tags")):
        return Kind.BRANCH
    if key.startswith("paths"):
        return Kind.PATHS
    return Kind.FORK if run.occasion.event == "push" else Kind.ACTIVITY


def _cause_of_skip(job: JobRun, site: Site) -> Cause | None:
    fallible = (
        each for each in job.site.ancestors if each.can_fail_unaided or job.run.scenario.faults
    )
    if any(job.run.job(each).result not in ("success", "skipped") for each in fallible):
        return None
    blocker = job.blocker
    culprit = (blocker if blocker and job.is_selected else job).site
    condition = culprit.job.condition
    return Cause(Kind.CONDITION, condition.node if condition else culprit.job.node, site, culprit)
