"""Folders of JavaScript tests, as Jest, Vitest, Playwright, Mocha and `node --test` select them."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from matrixaudit.census.kinds.base import (
    Kind,
    basename,
    child,
    combine,
    folder_suites,
    is_within,
    lineage,
    might_name,
    relative,
    some_of,
    undecided,
)
from matrixaudit.census.kinds.javascript_config import Settings, projects_in, read_settings
from matrixaudit.census.kinds.javascript_files import config_in, files_by_runner
from matrixaudit.census.suite import NOTHING, Platform, Selection, Suite
from matrixaudit.patterns import Pattern, path_glob
from matrixaudit.shell.command import Command
from matrixaudit.shell.options import Options, parse_options
from matrixaudit.tree import Tree, join, parent
from matrixaudit.unknown import could_be, is_known

_VALUED_NAMES = (
    "-c --config -t --testNamePattern -g --grep --grep-invert -f --fgrep --project --shard -r "
    "--root --rootDir --dir --exclude --ignore --reporter --reporters -R --maxWorkers --workers -j "
    "--retries --retry --timeout --testTimeout --environment --env --pool --mode --outputFile "
    "--output --require --import --loader --testPathPattern --testPathPatterns --spec --extension "
    "--testPathIgnorePatterns --coverageDirectory --test-reporter --test-reporter-destination "
    "--test-name-pattern --test-skip-pattern --test-concurrency --ui --slow --trace --browser"
)
_VALUED = frozenset(_VALUED_NAMES.split())
_NAME_FILTERS = ("-t", "--testNamePattern", "-g", "--grep", "--grep-invert", "--fgrep")
_BY_CHANGE = (
    "--changed",
    "--onlyChanged",
    "--changedSince",
    "--findRelatedTests",
    "--only-changed",
)
_DRIVERS = ("nx", "turbo", "lerna", "rush", "moon", "ng", "bun", "deno", "vp", "craco")
_JEST_WRAPPERS = ("react-scripts", "react-app-rewired", "rescripts")
_JEST_STEMS = ("jest.config", "package")
_VITEST_STEMS = ("vitest.config", "vite.config")
_MOCHA_UNREAD = (".mocharc.yml", ".mocharc.yaml", ".mocharc.jsonc", "test/mocha.opts")
_NODE_DEFAULT = re.compile(r"(?:^|/)(?:test/|test[.-][^/]*$)|[._-]test\.\w+$")


class _Run(NamedTuple):
    """A runner's command line, with the test files that are written for that runner."""

    command: Command
    options: Options
    cwd: str
    files: list[str]
    tree: Tree

    def config(self, folder: str, *stems: str) -> tuple[str | None, Settings]:
        chosen = self.options.last("-c", "--config")
        path = self.command.path(chosen) if chosen else config_in(folder, stems, self.tree)
        if path and self.tree.is_folder(path):
            path = config_in(path, stems, self.tree)
        return path, self.tree.derive(read_settings, path) if path else {}

    def below(self, folder: str) -> list[str]:
        return [file for file in self.files if is_within(file, folder)]

    def unsure(self, files: Sequence[str], config: str | None) -> Selection:
        return undecided(self.command, files, f"{config or 'a preset'} chooses its tests in code")

    def matching(self, files: Sequence[str], expressions: Sequence[str]) -> list[str]:
        patterns = [Pattern(text, text) for text in expressions]
        return [f for f in files if any(p.matches(self.command.absolute(f)) for p in patterns)]


def _globbed(files: Sequence[str], globs: Sequence[str], folder: str) -> list[str]:
    """The files that the globs match from `folder`, less those that a `!` glob does."""

    def matches(file: str, glob: str) -> bool:
        if glob.startswith("\0"):
            return Pattern(glob[1:], glob[1:]).matches("/" + file)
        pattern = path_glob(join(folder, glob.removeprefix("<rootDir>/")) or glob)
        return any(map(pattern.matches, lineage(file)))

    return [
        file
        for file in files
        if any(matches(file, glob) for glob in globs if not glob.startswith("!"))
        and not any(matches(file, glob[1:]) for glob in globs if glob.startswith("!"))
    ]


def _without(files: Sequence[str], dropped: Sequence[str]) -> list[str]:
    return sorted(set(files).difference(dropped))


def _is_code(settings: Settings, *keys: str) -> bool:
    return any(key in settings and settings[key] is None for key in keys)


def _folder(start: str, setting: list[str] | None) -> str:
    return (join(start, setting[0].replace("<rootDir>", ".")) if setting else None) or start


def _jest(run: _Run) -> Selection:
    homes = (place for place in lineage(run.cwd) if config_in(place, _JEST_STEMS, run.tree))
    home = next(homes, run.cwd)
    path, settings = run.config(home, *_JEST_STEMS)
    if path and basename(path) == "package.json":
        settings = {
            k.removeprefix("jest."): v for k, v in settings.items() if k.startswith("jest.")
        }
    root = _folder(parent(path) if path else home, settings.get("rootDir"))
    root = _folder(run.cwd, run.options.all("--rootDir")) if run.options.has("--rootDir") else root
    roots = [_folder(root, [entry]) for entry in settings.get("roots") or ["."]]
    files = [file for folder in roots for file in run.below(folder)]
    if wanted := [
        *run.options.operands,
        *run.options.all("--testPathPattern", "--testPathPatterns"),
    ]:
        named = _globbed(files, [word for word in wanted if "**" in word], run.cwd)
        files = named + run.matching(files, [w.removeprefix("./") for w in wanted if "**" not in w])
    keys = ("rootDir", "roots", "testMatch", "testRegex", "testPathIgnorePatterns")
    if "projects" in settings or _is_code(settings, *keys):
        return run.unsure(files, path)
    if globs := settings.get("testMatch"):
        files = _globbed(files, globs, root)
    if expressions := settings.get("testRegex"):
        files = run.matching(files, [text.lstrip("\0") for text in expressions])
    ignored = run.options.all("--testPathIgnorePatterns") or settings.get(keys[-1]) or []
    place = re.escape(run.command.absolute(root))
    dropped = run.matching(
        files, [text.lstrip("\0").replace("<rootDir>", place) for text in ignored]
    )
    return Selection(frozenset(_without(files, dropped)))


def _vitest(run: _Run) -> Selection:
    words = list(run.options.operands)
    if words[:1] in (["bench"], ["list"], ["init"], ["typecheck"]):
        return NOTHING
    words = words[1:] if words[:1] in (["run"], ["watch"], ["dev"], ["related"]) else words
    root = _folder(run.cwd, run.options.all("-r", "--root"))
    path, settings = run.config(root, *_VITEST_STEMS)
    root = _folder(root, settings.get("test.root") or settings.get("root"))
    root = _folder(root, run.options.all("--dir") or settings.get("test.dir"))
    parts = [run.command.path(word) if word[:1] in "./" else word for word in words]
    files = [f for f in run.files if not words or any(p and p.lower() in f.lower() for p in parts)]
    files = _without(files, _globbed(files, run.options.all("--exclude"), root))
    if projects := settings.get("test.projects") or settings.get("test.workspace"):
        folders = [parent(glob) if ".config." in glob else glob for glob in projects]
        files = _globbed(files, folders, root)
        return (
            run.unsure(files, path) if run.options.has("--project") else Selection(frozenset(files))
        )
    inside = [file for file in files if is_within(file, root)]
    keys = ("test.projects", "test.workspace", "test.include", "test.exclude", "test.root", "root")
    if _is_code(settings, *keys) or config_in(root, ("vitest.workspace",), run.tree):
        return run.unsure(inside, path)
    files = _globbed(files, globs, root) if (globs := settings.get("test.include")) else inside
    dropped = _globbed(files, settings.get("test.exclude") or [], root)
    return Selection(frozenset(_without(files, dropped)))


def _playwright(run: _Run) -> Selection:
    if run.options.operands[:1] != ("test",):
        return NOTHING
    path, settings = run.config(run.cwd, "playwright.config")
    projects = projects_in(settings)
    wanted = run.options.all("--project")
    named = [
        each for each in projects if any(could_be(w, (each.get("name") or [""])[0]) for w in wanted)
    ]
    return combine(
        *(_playwright_project(run, path, each) for each in named or projects or [settings])
    )


def _playwright_project(run: _Run, path: str | None, settings: Settings) -> Selection:
    files = run.below(_folder(parent(path) if path else run.cwd, settings.get("testDir")))
    if words := [re.sub(r"^\./|:\d+$|(?<!\.)\*+", "", word) for word in run.options.operands[1:]]:
        files = run.matching(files, words)
    if _is_code(settings, "testDir", "testMatch", "testIgnore"):
        return run.unsure(files, path)

    def at_any_depth(key: str) -> list[str]:
        return [g if g.startswith("\0") else f"**/{g}" for g in settings.get(key) or ()]

    if globs := at_any_depth("testMatch"):
        files = _globbed(files, globs, ".")
    return Selection(frozenset(_without(files, _globbed(files, at_any_depth("testIgnore"), "."))))


def _mocha(run: _Run) -> Selection:
    path, settings = run.config(run.cwd, ".mocharc")
    specs = [*run.options.operands, *run.options.all("--spec"), *(settings.get("spec") or ())]
    deep = run.options.has("--recursive") or "recursive" in settings
    files = []
    for spec in specs or ["test"]:
        place = run.command.path(spec) or spec
        found = _globbed(run.files, [place], ".")
        files += [f for f in found if deep or not run.tree.is_folder(place) or parent(f) == place]
    files = _without(files, _globbed(files, run.options.all("--ignore", "--exclude"), run.cwd))
    elsewhere = any(run.tree.is_file(child(run.cwd, name)) for name in _MOCHA_UNREAD)
    in_package = "mocha.spec" in run.tree.derive(read_settings, child(run.cwd, "package.json"))
    unread = elsewhere or in_package or _is_code(settings, "spec") or not files
    others = run.unsure(run.below(run.cwd) if unread else [], path or "Mocha's configuration")
    if not files and run.options.operands:
        others = others._replace(reason="it runs tests that are built first")
    return combine(Selection(frozenset(files)), others)


def _node(run: _Run) -> Selection:
    if not run.options.operands:
        found = (f for f in run.below(run.cwd) if _NODE_DEFAULT.search(relative(f, run.cwd)))
        return Selection(frozenset(found))
    places = [run.command.path(word) or word for word in run.options.operands]
    files = run.files if "." in places else _globbed(run.files, places, ".")
    if not files:
        return undecided(run.command, run.below(run.cwd), "it runs tests that are built first")
    return Selection(frozenset(files))


def _arguments(runner: str, command: Command) -> Sequence[str] | None:
    """The arguments that `command` gives to `runner`, or None if it is another program."""
    if runner == "node":
        is_node = command.program in ("node", "tsx") and "--test" in command.args
        return command.args if is_node or command.program == "borp" else None
    if runner == "jest" and command.program in _JEST_WRAPPERS and command.args[:1] == ("test",):
        return command.args[1:]
    return command.args if command.program.lstrip("_") == runner else None


def _parse(args: list[str], files: list[str]) -> Options:
    """A plain word after a strange option is its value, unless it is part of a test's path."""
    strange = {
        flag
        for flag, word in pairwise(args)
        if flag.startswith("--") and re.fullmatch(r"\w[\w%.,:-]*", word) and word != "run"
        if word in ("true", "false") or word.isdigit() or not any(word in file for file in files)
    }
    return parse_options(args, _VALUED | strange)


def _find(runner: str, tree: Tree) -> list[Suite]:
    return folder_suites(runner, tree.derive(files_by_runner).get(runner, ()))


def _select(
    runner: str, choose: Callable[[_Run], Selection], command: Command, tree: Tree, _: Platform
) -> Selection:
    args = _arguments(runner, command)
    if args is None:
        return _select_indirectly(runner, command, tree)
    files = tree.derive(files_by_runner).get(runner, [])
    options = _parse([word for word in args if word != "--"], files)
    if options.has("--version", "--help", "--list", "--listTests", "--showConfig", "--clearCache"):
        return NOTHING
    cwd = command.path()
    steering = (*options.operands, *options.all("-c", "--config", "--root", "--dir", "--exclude"))
    if cwd is None or not all(map(is_known, steering)):
        return undecided(command, might_name(command, ".", files))
    selection = choose(_Run(command, options, cwd, files, tree))
    if options.has(*_BY_CHANGE):
        return undecided(command, selection.files(), "it runs only the tests that a change affects")
    if label := options.last(*_NAME_FILTERS, "--test-name-pattern", "--test-skip-pattern"):
        return combine(some_of(selection.whole, label), selection._replace(whole=frozenset()))
    return selection


def _select_indirectly(runner: str, command: Command, tree: Tree) -> Selection:
    if runner == "node" and command.script in tree.derive(files_by_runner).get(runner, ()):
        return Selection(frozenset([command.script or ""]))
    if command.followed or not (command.program in _DRIVERS or _is_toolkit(command, tree)):
        return NOTHING
    if not any(re.search(r"test|e2e|\bci\b", word) or not is_known(word) for word in command.args):
        return NOTHING
    files = might_name(command, ".", tree.derive(files_by_runner).get(runner, ()))
    return undecided(command, files, f"{command.program} chooses which tests run")


def _is_toolkit(command: Command, tree: Tree) -> bool:
    """Whether it is the `test` command of some dependency, such as `vue-cli-service test:unit`."""
    if not command.args or not re.fullmatch(r"test(?::.*)?", command.args[0]):
        return False
    manifest = tree.nearest(command.path() or ".", "package.json") or ""
    text = (tree.read(manifest) or "").replace('"@', '"').replace("/", "-")
    is_dependency = f'"{command.program}":' in text
    return is_dependency and command.program not in ("playwright", *_JEST_WRAPPERS)


_PACKAGE_SCRIPT = r"""|\b(?:npm|pnpm|yarn)\b[^\n]{0,40}?["'\s]test\b"""
KINDS = tuple(
    Kind(runner, partial(_find, runner), partial(_select, runner, choose), named + _PACKAGE_SCRIPT)
    for runner, choose, named in (
        ("jest", _jest, r"\bjest\b"),
        ("vitest", _vitest, r"\bvitest\b"),
        ("playwright", _playwright, r"\bplaywright\b"),
        ("mocha", _mocha, r"\bmocha\b"),
        ("node", _node, r"\bnode:test\b|\bnode\b[^\n]{0,80}--test\b"),
    )
)
