"""A repository's workflows, ready to be asked questions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, TypeVar

from matrixaudit.config import Config
from matrixaudit.expressions import Value
from matrixaudit.findings import Location, Unresolved
from matrixaudit.memo import Memo
from matrixaudit.simulation.facts import ANY_SCENARIO, Facts, Premises
from matrixaudit.simulation.fuel import Fuel
from matrixaudit.simulation.identity import repository_name
from matrixaudit.simulation.occasions import Occasion
from matrixaudit.simulation.outputs import Outputs, possible_values
from matrixaudit.simulation.paths import PathSpace
from matrixaudit.simulation.payloads import Home, Payload
from matrixaudit.simulation.runs import Lookup, Run
from matrixaudit.simulation.scenario import Fault, Mode, Scenario
from matrixaudit.simulation.search import MAX_SCENARIOS, Search
from matrixaudit.simulation.sites import Site, sites_of
from matrixaudit.simulation.situation import Situation
from matrixaudit.steps import ScriptReader
from matrixaudit.tree import Tree
from matrixaudit.unknown import Origin, Unknown, hole
from matrixaudit.workflows import Catalog, Leg, Workflow, expand

T = TypeVar("T")

_ANY_PULL_REQUEST = Premises()
_OWNER, _NAME, _DEFAULT = (hole(Unknown(n, Origin.SETTING)) for n in ("owner", "name", "default"))
_REPLAY_BUDGET = 32


class Confirmed(NamedTuple):
    situation: Situation
    is_certain: bool
    """Whether it rests on nothing guessed."""


class Simulator:
    def __init__(
        self,
        tree: Tree,
        catalog: Catalog,
        config: Config,
        branch: str,
        default_branch: str,
        workflows: Iterable[Workflow] = (),
    ) -> None:
        self.tree = tree
        self.workflows = list(workflows) or [
            w for w in catalog.workflows.values() if set(w.triggers) != {"workflow_call"}
        ]
        """By default, all that an event can start."""
        self.jobs = {workflow.file: sites_of(workflow, catalog) for workflow in self.workflows}
        """The sites of each workflow's own jobs."""
        self.sites: list[Site] = [
            s for jobs in self.jobs.values() for job in jobs for s in job.walk()
        ]
        texts = (tree.read(file) or "" for file in catalog.workflows)
        self.home = Home(config.repository or repository_name(texts), branch, default_branch)
        self.reader = ScriptReader(tree, config.commands)
        self.paths = PathSpace(tree)
        self.fuel = Fuel(sum(site.leg_count for site in self.sites))
        self._outputs: Memo[str | Outputs, tuple[tuple[str, ...], ...]] = Memo()
        self.undecided: set[Unresolved] = set()
        self._matrices: dict[str, tuple[Leg, ...]] = {}
        self._lookups: dict[tuple[object, ...], Lookup] = {}

    def search(
        self,
        question: Callable[[Scenario], T],
        premises: Premises = _ANY_PULL_REQUEST,
        *,
        faults: Sequence[Fault] = (),
        mode: Mode = Mode.EXACT,
        budget: int = MAX_SCENARIOS,
        pairs: bool = False,
        about: tuple[Location, str] | None = None,
    ) -> Search[T]:
        """With `pairs`, changes of two files are tried after those of one.

        If the search gives up, what it was `about` is added to `undecided`.
        """

        def ask(facts: Facts) -> T:
            self.fuel.spend()
            return question(Scenario(self, facts, faults, mode))

        search = Search(ask, premises, self.paths, self.fuel, budget, pairs)
        if about:
            doubt = Unresolved.at(about[0], f"too many scenarios to tell whether {about[1]}")
            search.on_giving_up = partial(self.undecided.add, doubt)
        return search

    def confirm(
        self,
        holds: Callable[[Scenario], object],
        facts: Facts,
        event: str = "pull_request",
        faults: Sequence[Fault] = (),
    ) -> Confirmed | None:
        """A real event with `facts` in which `holds` is true, whatever else stays unknown."""
        for guesses in (False, True) if facts.has_guesses else (False,):
            situation = Situation.of(facts, event, guesses=guesses)
            if self.always(holds, situation, faults):
                results = {f.check or self.shortest_name(f.site): f.result for f in faults}
                return Confirmed(replace(situation, results=results), is_certain=not guesses)
        return None

    def always(
        self,
        holds: Callable[[Scenario], object],
        situation: Situation,
        faults: Sequence[Fault] = (),
    ) -> bool:
        search = self.search(holds, situation.premises(), faults=faults, budget=_REPLAY_BUDGET)
        return all(answer for _, answer in search) and not search.gave_up

    def can_ever_run(self, site: Site, occasions: Sequence[Occasion]) -> bool:
        """Whatever goes wrong, and also under another repository name or default branch."""

        def runs(scenario: Scenario) -> bool:
            started = (scenario.run(site.workflow, occasion) for occasion in occasions)
            return any(job.runs for run in started for job in run.jobs_at(site))

        search = self.search(runs, ANY_SCENARIO, mode=Mode.OPEN)
        return search.first() is not None or search.gave_up

    def sites_called(self, name: str) -> list[Site]:
        """By a job's id, its path through its callers, or that with its file."""
        sites = (site for site in self.sites if name.endswith(site.job.id))
        return [site for site in sites if name in (site.job.id, site.path, site.name)]

    def shortest_name(self, site: Site) -> str:
        names = (site.job.id, site.path)
        return next((name for name in names if self.sites_called(name) == [site]), site.name)

    def expand(self, matrix: Value) -> tuple[Leg, ...]:
        """The legs of a computed matrix, which many scenarios have in common."""
        if (key := repr(matrix)) not in self._matrices:
            self._matrices[key] = expand(matrix).legs
        return self._matrices[key]

    def start(
        self,
        scenario: Scenario,
        workflow: Workflow,
        occasion: Occasion,
        lookup: Lookup | None = None,
    ) -> Run:
        is_open, is_one_event = scenario.mode is Mode.OPEN, scenario.facts.premises.is_one_event
        lookup = lookup or self.lookup(
            workflow, occasion, is_open=is_open, is_one_event=is_one_event
        )
        return Run(scenario, workflow, occasion, lookup)

    def lookup(
        self,
        workflow: Workflow,
        occasion: Occasion,
        *,
        is_open: bool = False,
        is_one_event: bool = False,
    ) -> Lookup:
        key = workflow.file, occasion, is_open, is_one_event
        if key not in self._lookups:
            home = Home(f"{_OWNER}/{_NAME}", self.home.branch, _DEFAULT) if is_open else self.home
            # A draft cannot merge, so its run matters only if no new one follows it.
            is_rerun = "ready_for_review" in workflow.triggers[occasion.event].activities
            sees_drafts = is_open or is_one_event or not is_rerun
            payload = Payload(workflow, occasion, home, sees_drafts=sees_drafts)

            @cache
            def answer(asked: str | Outputs) -> object:
                if isinstance(asked, str):
                    return payload[asked]
                return self._outputs.recall(
                    asked, answer, partial(possible_values, self, asked, occasion)
                )

            self._lookups[key] = answer
        return self._lookups[key]
