"""All that is known of one tree. Each part is worked out when a rule first asks for it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from matrixaudit.census.inventory import Inventory
from matrixaudit.census.model import Census
from matrixaudit.census.reachability import Reachability
from matrixaudit.census.taking import CensusTaker
from matrixaudit.census.verdicts import Verdicts
from matrixaudit.config import Config
from matrixaudit.findings import Unresolved
from matrixaudit.gating import Gating
from matrixaudit.protection import Protection
from matrixaudit.simulation import Simulator, Survey
from matrixaudit.tree import Tree
from matrixaudit.workflows import Catalog, ReadRemote, UnreadableFileError


@dataclass(frozen=True, kw_only=True)
class Analysis:
    tree: Tree
    config: Config
    branch: str
    default_branch: str
    protection: Protection | None
    now: datetime
    read_remote: ReadRemote | None = None
    base: "Analysis | None" = None
    """The revision that this one is compared with."""

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.tree, self.read_remote)

    @cached_property
    def simulator(self) -> Simulator:
        return Simulator(self.tree, self.catalog, self.config, self.branch, self.default_branch)

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.simulator)

    @cached_property
    def gating(self) -> Gating:
        return Gating(self.survey, self.protection, self.config)

    @cached_property
    def verdicts(self) -> Verdicts:
        """The status of each suite, which costs far less than the whole census."""
        return Verdicts(Reachability(self.survey, Inventory(self.tree, self.config)))

    @cached_property
    def census(self) -> Census:
        return CensusTaker(self.verdicts, self.gating, self.now).take()

    @property
    def unresolved(self) -> list[Unresolved]:
        """What the questions asked so far have left undecided."""
        unread = [e for e in self.catalog.errors if isinstance(e, UnreadableFileError)]
        found = {Unresolved(error.file, error.line, error.reason) for error in unread}
        parts = self.survey.unresolved, self.gating.unresolved, self.verdicts.unresolved
        return sorted(found.union(*parts))
