"""The kinds of suite. To add a test runner, write a sibling module and list it in `KINDS`."""

import re
from functools import lru_cache

from matrixaudit.census.kinds import cargo, go, gradle, javascript, maven, python, script
from matrixaudit.census.kinds.base import Kind, undecided, without_comments
from matrixaudit.census.suite import ANY_PLATFORM, NOTHING, Platform, Selection, Suite
from matrixaudit.patterns import PatternError
from matrixaudit.shell.command import Command
from matrixaudit.tree import Tree

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (
        script.KIND,
        python.KIND,
        go.KIND,
        cargo.KIND,
        *javascript.KINDS,
        maven.KIND,
        gradle.KIND,
    )
}
VARIABLES = [name for kind in KINDS.values() for name in kind.variables]
"""Those of the environment that can change what a command selects."""
_BOUND_TO_FOLDER = ("cargo", "go", "mvn", "mvnw", "gradle", "gradlew")


def find_suites(tree: Tree) -> list[Suite]:
    return [suite for kind in KINDS.values() for suite in kind.find(tree)]


def select(command: Command, tree: Tree, platform: Platform = ANY_PLATFORM) -> dict[str, Selection]:
    """What `command` reaches, by kind."""
    folder = command.path()
    # A folder that is not tracked holds a clone of something else, or what a build made.
    is_foreign = folder is not None and not tree.is_folder(folder) and not command.script
    if not command.argv or (is_foreign and command.program in _BOUND_TO_FOLDER):
        return {}
    # A matrix repeats the same few commands many times over.
    env = {name: command.env[name] for name in VARIABLES if name in command.env}
    key = (
        command.argv,
        command.cwd,
        command.root,
        command.script,
        command.followed,
        platform,
        *env.items(),
    )
    answers = tree.derive(_no_answers)
    if key not in answers:
        answers[key] = _select_all(command._replace(env=env), tree, platform)
    return answers[key]


def _no_answers(_tree: Tree, _: str) -> dict[object, dict[str, Selection]]:
    return {}


def _select_all(command: Command, tree: Tree, platform: Platform) -> dict[str, Selection]:
    selections = ((name, _select(kind, command, tree, platform)) for name, kind in KINDS.items())
    return {
        name: selection
        for name, selection in selections
        if selection is not NOTHING and (selection.empty_selector or selection.files())
    }


def _select(kind: Kind, command: Command, tree: Tree, platform: Platform) -> Selection:
    try:
        return kind.select(command, tree, platform)
    except PatternError as error:
        return undecided(command, (f for suite in kind.find(tree) for f in suite.files), str(error))


def names(text: str, suite: Suite) -> bool:
    """Whether the text of a driver, comments aside, names `suite` or its runner."""
    return _names_runner(text, suite.kind) or names_suite(text, suite)


@lru_cache(maxsize=4096)
def _names_runner(text: str, kind: str) -> bool:
    runner = KINDS[kind].runner if kind in KINDS else None
    return runner is not None and re.search(runner, without_comments(text)) is not None


def names_suite(text: str, suite: Suite) -> bool:
    if suite.kind == script.KIND.name or suite.files == (suite.id,):
        return script.is_named(suite, without_comments(text))
    if suite.id == "." or suite.id not in text:
        return False
    # A bare word such as `api` or `tests` names a folder only when it is written as a path.
    ending = r"(?![\w-])" if "/" in suite.id else "/"
    as_path = rf"(?<![\w-]){re.escape(suite.id)}{ending}"
    return re.search(as_path, without_comments(text)) is not None
