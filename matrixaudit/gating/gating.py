"""The state of each required context."""

from functools import cached_property
from typing import Literal, NamedTuple

from matrixaudit.config import Config
from matrixaudit.findings import Unresolved
from matrixaudit.gating.losses import Loss, LossFinder
from matrixaudit.gating.producers import Producers
from matrixaudit.gating.slips import SlipFinder
from matrixaudit.protection import ACTIONS_APP_ID, Protection, RequiredContext, is_external
from matrixaudit.simulation import Fault, Site, Survey, Visit
from matrixaudit.workflows import CheckName

Status = Literal["ok", "conditional", "missing", "external", "unknown"]


class Requirement(NamedTuple):
    context: RequiredContext
    status: Status
    sites: tuple[Site, ...]
    """The jobs that carry its name, or might."""


class Gating:
    def __init__(self, survey: Survey, protection: Protection | None, config: Config) -> None:
        self.survey = survey
        self.protection = protection
        self.producers = Producers(survey)
        self._config = config
        self.carriers: dict[str, tuple[Site, ...]] = {}
        """For each required name that comes from Actions, the jobs that carry it or might."""
        self.external: set[str] = set()
        for context in protection.contexts if protection else ():
            name = context.name
            if self._is_external(context):
                self.external.add(name)
            elif sites := (*self.producers.of(name), *self.producers.possibly_of(name)):
                self.carriers[name] = tuple(dict.fromkeys(sites))

    @cached_property
    def requirements(self) -> list[Requirement]:
        contexts = self.protection.contexts if self.protection else ()
        return [
            Requirement(c, self._status(c.name), self.carriers.get(c.name, ())) for c in contexts
        ]

    @cached_property
    def losses(self) -> list[Loss]:
        """On pull requests first, then those that only the merge queue has."""
        return [loss for finder in self._loss_finders for loss in finder.losses()]

    @cached_property
    def slips(self) -> SlipFinder:
        known = {name: sites for name, sites in self.carriers.items() if self.producers.of(name)}
        return SlipFinder(self.survey.simulator, known)

    @property
    def unresolved(self) -> list[Unresolved]:
        """What the questions asked so far left undecided."""
        undecided = (name for finder in self._loss_finders for name in finder.undecided)
        return [
            *(
                Unresolved.at(
                    self.carriers[name][0].job.location,
                    f"cannot tell whether '{name}' is always reported",
                )
                for name in undecided
            ),
            *self.slips.unresolved,
        ]

    def is_required(self, name: CheckName) -> bool:
        return any(spelling in self.carriers for spelling in name.spellings)

    def blocks(self, visit: Visit) -> bool:
        """Whether a failure of this leg always keeps a pull request from merging."""
        if not any(occasion.counts for occasion in self.survey.visits[visit]):
            in_queue = any(each.event == "merge_group" for each in self.survey.visits[visit])
            if not (in_queue and self.protection and self.protection.merge_queue):
                return False
        if self.is_required(visit.name):
            return True
        return not visit.is_tolerated and self.slips.is_caught(Fault(visit.site))

    def _is_external(self, context: RequiredContext) -> bool:
        if context.app_id not in (None, ACTIONS_APP_ID):
            return True
        # A job's own name outweighs its likeness to that of a well-known app.
        if self.producers.of(context.name):
            return is_external(context._replace(app_id=ACTIONS_APP_ID), self._config)
        return is_external(context, self._config) or self.producers.is_posted(context.name)

    def _status(self, name: str) -> Status:
        if name in self.external:
            return "external"
        if name not in self.carriers:
            return "missing"
        if not self.producers.of(name):
            return "unknown"
        if any(name in loss.names for loss in self.losses):
            return "conditional"
        return "unknown" if any(name in f.undecided for f in self._loss_finders) else "ok"

    @cached_property
    def _loss_finders(self) -> list[LossFinder]:
        has_queue = self.protection is not None and self.protection.merge_queue
        return [
            LossFinder(self.survey.simulator, self.carriers, in_queue=in_queue)
            for in_queue in (False, True)[: 1 + has_queue]
        ]
