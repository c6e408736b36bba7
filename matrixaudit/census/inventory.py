"""The suites of a repository as its configuration corrects them, and what a command reaches."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from matrixaudit.census import kinds
from matrixaudit.census.suite import Platform, Selection, Suite
from matrixaudit.config import Config
from matrixaudit.config.settings import AddedSuite, Need
from matrixaudit.findings import Location
from matrixaudit.patterns import path_glob
from matrixaudit.shell.command import Command
from matrixaudit.steps import Machine
from matrixaudit.tree import Tree, parent


class Choice(NamedTuple):
    """What a command selects, and the suites that this may concern."""

    selection: Selection
    suites: tuple[Suite, ...]


class Description(NamedTuple):
    name: str | None = None
    group: str | None = None
    skip: str | None = None
    needs: tuple[tuple[Need, Location], ...] = ()


def fits(glob: str, suite: Suite) -> bool:
    return suite.id == glob or path_glob(glob.rstrip("/")).matches(suite.id)


class Inventory:
    def __init__(self, tree: Tree, config: Config) -> None:
        self.tree = tree
        self.config = config
        self._choices: dict[tuple[str, Selection], Choice] = {}

    @cached_property
    def suites(self) -> list[Suite]:
        """By id, then kind."""
        every = {*self._found.values(), *(suite for suite, _ in self._added)}
        return sorted(every, key=lambda suite: (suite.id, suite.kind))

    def choices(self, command: Command, env: Mapping[str, str], machine: Machine) -> list[Choice]:
        """`env` is what the workflow gives to the command's step."""
        if inherited := {name: env[name] for name in kinds.VARIABLES if name in env}:
            command = command._replace(env={**inherited, **command.env})
        selections = kinds.select(command, self.tree, Platform(machine.os, machine.arch))
        found = [self._choice(kind, selection) for kind, selection in selections.items()]
        for suite, entry in self._added:
            if entry.is_run_by(" ".join(command.argv)):
                found.append(Choice(Selection(frozenset(suite.files)), (suite,)))
        return found

    def describe(self, suite: Suite) -> Description:
        """Of the entries that fit, the later ones win. Their needs add up."""
        found = Description()
        for index, entry in enumerate(self.config.suites.describe):
            if fits(entry.match, suite):
                needs = (
                    (need, self.config.locate("suites", "describe", index, "needs", position))
                    for position, need in enumerate(entry.needs)
                )
                found = Description(
                    entry.name or found.name,
                    entry.group or found.group,
                    entry.skip or found.skip,
                    (*found.needs, *needs),
                )
        return found

    def locate(self, suite: Suite) -> Location:
        """Its first file, or else the entry that adds it."""
        if self.tree.is_file(suite.files[0]):
            return Location(suite.files[0])
        added = [each for each, _ in self._added]
        return self.config.locate("suites", "add", added.index(suite))

    def _choice(self, kind: str, selection: Selection) -> Choice:
        if (kind, selection) not in self._choices:
            by_file = self._by_file.get(kind, {})
            suites = {by_file[file] for file in by_file.keys() & selection.files()}
            self._choices[kind, selection] = Choice(selection, tuple(sorted(suites)))
        return self._choices[kind, selection]

    @cached_property
    def _found(self) -> dict[tuple[str, str], Suite]:
        excluded = self.config.suites.exclude
        return {
            (suite.kind, suite.id): suite
            for suite in kinds.find_suites(self.tree)
            if not any(fits(glob, suite) for glob in excluded)
        }

    @cached_property
    def _added(self) -> list[tuple[Suite, AddedSuite]]:
        return [(self._declared(entry), entry) for entry in self.config.suites.add]

    def _declared(self, entry: AddedSuite) -> Suite:
        name = entry.id.removeprefix("./").rstrip("/") or "."
        if (entry.kind, name) in self._found:
            return self._found[entry.kind, name]
        held = () if entry.command else self.tree.under(name)
        return Suite(entry.kind, name, tuple(f for f in held if parent(f) == name) or (name,))

    @cached_property
    def _by_file(self) -> dict[str, dict[str, Suite]]:
        """By the kind whose selections reach it. A kind of the user's own runs as a script."""
        found: dict[str, dict[str, Suite]] = {}
        for suite in self.suites:
            kind = suite.kind if suite.kind in kinds.KINDS else "script"
            found.setdefault(kind, {}).update(dict.fromkeys(suite.files, suite))
        return found
