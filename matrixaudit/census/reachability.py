"""The join: for each suite, the commands that select it and the drivers that might."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from matrixaudit.census.drivers import (
    DISPATCH,
    Driver,
    action_driver,
    broken_workflow,
    cut_short,
    drivers_of,
)
from matrixaudit.census.inventory import Choice, Inventory
from matrixaudit.census.suite import Selection, Suite
from matrixaudit.errors import SourceError
from matrixaudit.shell.command import Command
from matrixaudit.simulation import Reach, Stage, StepVisit, Survey, Visit

_SOUNDS_LIKE_TESTS = re.compile(r"(?i)test|(?<![a-z])(?:ci|e2e|build|integration|[nt]ox)(?![a-z])")


class Route:
    """All the commands that make one selection. A matrix makes the same few many times over."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.reaches: list[Reach] = []
        self.automatic: list[Reach] = []
        """Those that need nobody to start them."""


class Suspect(NamedTuple):
    """A driver, in a leg that runs it."""

    visit: Visit
    position: int
    driver: Driver


class Reachability:
    def __init__(self, survey: Survey, inventory: Inventory, broken: Iterable[SourceError]) -> None:
        self.survey = survey
        self.inventory = inventory
        self._broken = [broken_workflow(error, inventory.tree) for error in broken]
        self._sure: dict[Suite, tuple[Route, ...]] = {}
        self._drivers: dict[tuple[int, int], list[Driver]] = {}

    @cached_property
    def routes(self) -> dict[Choice, Route]:
        routes: dict[Choice, Route] = {}
        chosen: dict[object, list[tuple[Command, Route]]] = {}
        for visit in self.survey.visits:
            is_automatic = self.is_automatic(visit)
            for step in visit.steps:
                commands, machine = step.effects.commands, visit.machine
                # Legs that run a step alike share its commands.
                given = map(step.env.get, self.inventory.variables)
                key = id(commands), machine.os, machine.arch, *given
                if key not in chosen:
                    chosen[key] = [
                        (command, routes.setdefault(choice, Route(choice.selection)))
                        for command, choice in self.inventory.choices(commands, step.env, machine)
                    ]
                for command, route in chosen[key]:
                    route.reaches.append(reach := Reach(visit, step, command))
                    if is_automatic:
                        route.automatic.append(reach)
        return routes

    def near(self, suite: Suite) -> list[Route]:
        """The routes that may have to do with a suite."""
        return self._by_suite.get(suite, [])

    def to(self, suite: Suite) -> tuple[Route, ...]:
        """The routes that surely run some of a suite."""
        if suite not in self._sure:
            self._sure[suite] = tuple(r for r in self.near(suite) if r.selection.touches(suite))
        return self._sure[suite]

    def is_automatic(self, visit: Visit) -> bool:
        return any(each.stage is not Stage.MANUAL for each in self.survey.visits[visit])

    def driver_of(self, suite: Suite) -> Driver | None:
        """The first thing on an automatic trigger that cannot be read and might run a suite."""
        tree = self.inventory.tree
        named = next((each for each in self._automatic_drivers if each.names(suite, tree)), None)
        return named or next((call for _, call in self.calls_for(suite, automatic=True)), None)

    def calls_for(self, suite: Suite, *, automatic: bool) -> Iterator[tuple[Visit, Driver]]:
        """The unread workflows that might run a suite.

        They have no text to name it. So they count if they sound like tests, and nothing that can
        be read runs a suite of its kind.
        """
        for visit, call in self._unread_calls if suite.kind not in self._kinds_run else ():
            if not automatic or self.is_automatic(visit):
                yield visit, call

    @cached_property
    def suspects(self) -> list[Suspect]:
        steps = [(visit, step) for visit in self.survey.visits for step in visit.steps]
        can_pass = {(v.site, v.address, s.position) for v, s in steps if not s.effects.status}
        found: list[Suspect] = []
        for visit, step in steps:
            drivers = self._drivers_in(step)
            if step.effects.status and (visit.site, visit.address, step.position) not in can_pass:
                drivers = [*drivers, cut_short(step.step, step.effects, self.inventory.tree)]
            found += (Suspect(visit, step.position, driver) for driver in drivers)
        # A visit leaves out the actions that have no model.
        for visit in self.survey.visits:
            for position, each in enumerate(visit.site.job.steps):
                if each.uses and (driver := action_driver(each, self.inventory.tree)):
                    found.append(Suspect(visit, position, driver))
        return found

    def _drivers_in(self, step: StepVisit) -> list[Driver]:
        key = id(step.step), id(step.effects)
        if key not in self._drivers:
            # A test file that is run as a script names its runner, but starts no other file.
            tests = {c.trace for c in step.effects.commands if c.script in self._test_files}
            drivers = drivers_of(step.step, step.effects, self.inventory.tree)
            self._drivers[key] = [each for each in drivers if each.trace not in tests]
        return self._drivers[key]

    @cached_property
    def _test_files(self) -> set[str]:
        return {f for suite in self.inventory.suites if suite.kind != "script" for f in suite.files}

    @cached_property
    def _automatic_drivers(self) -> list[Driver]:
        drivers = (each.driver for each in self.suspects if self.is_automatic(each.visit))
        distinct: dict[Driver, Driver] = {}
        for driver in drivers:
            distinct.setdefault(driver._replace(reason="", trace=()), driver)
        return [*distinct.values(), *self._broken]

    @cached_property
    def _unread_calls(self) -> list[tuple[Visit, Driver]]:
        found = []
        for visit in self.survey.visits:
            job = visit.site.job
            if job.uses and _SOUNDS_LIKE_TESTS.search(job.uses.partition("@")[0].split("/")[-1]):
                place = job.node.mapping["uses"].location
                found.append((visit, Driver(f"{job.uses} is not read", (place,), "")))
            for step in (each for each in job.steps if each.action == DISPATCH):
                name = step.inputs["workflow"].text if "workflow" in step.inputs else ""
                if "repo" in step.inputs and _SOUNDS_LIKE_TESTS.search(name):
                    reason = f"{name} of {step.inputs['repo'].text} is not read"
                    found.append((visit, Driver(reason, (step.location,), "")))
        return found

    @cached_property
    def _kinds_run(self) -> set[str]:
        runs = self._by_suite.items()
        return {suite.kind for suite, routes in runs if any(route.automatic for route in routes)}

    @cached_property
    def _by_suite(self) -> dict[Suite, list[Route]]:
        found: dict[Suite, list[Route]] = {}
        for choice, route in self.routes.items():
            for suite in choice.suites:
                found.setdefault(suite, []).append(route)
        return found
