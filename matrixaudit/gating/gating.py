"""The state of each required context."""

from functools import cached_property
from typing import Literal, NamedTuple

from matrixaudit.config import Config
from matrixaudit.findings import Unresolved
from matrixaudit.gating.losses import Loss, LossFinder
from matrixaudit.gating.producers import Producers
from matrixaudit.gating.slips import SlipFinder
from matrixaudit.protection import ACTIONS_APP_ID, Protection, RequiredContext, is_external
from matrixaudit.simulation import Fault, Occasion, Site, Survey, Visit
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
        self.has_queue = protection is not None and protection.merge_queue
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
        return self._slip_finder(in_queue=False)

    @cached_property
    def queue_slips(self) -> SlipFinder:
        return self._slip_finder(in_queue=True)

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
            *self.queue_slips.unresolved,
        ]

    def is_required(self, name: CheckName) -> bool:
        return any(spelling in self.carriers for spelling in name.spellings)

    def is_before_merge(self, occasion: Occasion) -> bool:
        """Whether the checks of the occasion could keep a pull request from merging."""
        is_queued = occasion.event == "merge_group" and not occasion.is_elsewhere
        return occasion.counts or (is_queued and self.has_queue)

    def blocks(self, visit: Visit) -> bool:
        """Whether a failure of this leg always keeps a pull request from merging."""
        occasions = list(filter(self.is_before_merge, self.survey.visits[visit]))
        if not occasions:
            return False
        if self.is_required(visit.name):
            return True
        slips = self.slips if any(each.counts for each in occasions) else self.queue_slips
        return not visit.is_tolerated and slips.is_caught(Fault(visit.site))

    def _slip_finder(self, *, in_queue: bool) -> SlipFinder:
        known = {name: sites for name, sites in self.carriers.items() if self.producers.of(name)}
        return SlipFinder(self.survey.simulator, known, in_queue=in_queue)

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
        return [
            LossFinder(self.survey.simulator, self.carriers, in_queue=in_queue)
            for in_queue in (False, True)[: 1 + self.has_queue]
        ]
