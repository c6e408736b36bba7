"""The files that each JavaScript runner takes, by its arguments and its configuration."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from matrixaudit.census.kinds.base import (
    basename,
    by_folder,
    child,
    combine,
    is_within,
    lineage,
    relative,
    undecided,
)
from matrixaudit.census.kinds.javascript_config import Settings, projects_in, read_settings
from matrixaudit.census.kinds.javascript_files import config_in
from matrixaudit.census.suite import NOTHING, Selection
from matrixaudit.patterns import Pattern, path_glob
from matrixaudit.shell.command import Command
from matrixaudit.shell.options import Options
from matrixaudit.tree import Tree, join, parent
from matrixaudit.unknown import could_be

_JEST_STEMS = ("jest.config", "package")
_VITEST_STEMS = ("vitest.config", "vite.config")
_MOCHA_UNREAD = (".mocharc.yml", ".mocharc.yaml", ".mocharc.jsonc", "test/mocha.opts")
_NODE_DEFAULT = re.compile(r"(?:^|/)(?:test/|test[.-][^/]*$)|[._-]test\.\w+$")


class Run(NamedTuple):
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

    kept: set[str] = set()
    dropped: set[str] = set()
    places = {place for folder in by_folder(files) for place in lineage(folder)}
    for text in globs:
        glob = text.removeprefix("!")
        if glob.startswith("\0"):
            pattern = Pattern(glob[1:], glob[1:])
            found = [file for file in files if pattern.matches("/" + file)]
        else:
            pattern = path_glob(join(folder, glob.removeprefix("<rootDir>/")) or glob)
            hit = set(filter(pattern.matches, places))
            found = [f for f in files if pattern.matches(f) or (hit and hit & {*lineage(f)})]
        (kept if glob == text else dropped).update(found)
    return sorted(kept - dropped)


def _without(files: Sequence[str], dropped: Sequence[str]) -> list[str]:
    return sorted(set(files).difference(dropped))


def _is_code(settings: Settings, *keys: str) -> bool:
    return any(key in settings and settings[key] is None for key in keys)


def _folder(start: str, setting: list[str] | None) -> str:
    return (join(start, setting[0].replace("<rootDir>", ".")) if setting else None) or start


def select_jest(run: Run) -> Selection:
    homes = (place for place in lineage(run.cwd) if config_in(place, _JEST_STEMS, run.tree))
    home = next(homes, run.cwd)
    path, settings = run.config(home, *_JEST_STEMS)
    if path and basename(path) == "package.json":
        settings = {
            k.removeprefix("jest."): v for k, v in settings.items() if k.startswith("jest.")
        }
    start = parent(path) if path else home
    if not (projects := projects_in(settings)):
        return _jest_project(run, path, start, settings)
    wanted, unwanted = run.options.all("--selectProjects"), run.options.all("--ignoreProjects")
    chosen = _named(projects, "displayName", wanted, unwanted)
    return combine(*(_jest_project(run, path, start, each) for each in chosen))


def _named(
    projects: list[Settings], key: str, wanted: Sequence[str], unwanted: Sequence[str] = ()
) -> list[Settings]:
    """The projects that a command line asks for. One whose name is not a literal may be any."""

    def is_chosen(name: str) -> bool:
        is_wanted = any("*" in word or "!" in word or could_be(word, name) for word in wanted)
        return (is_wanted or not wanted) and name not in unwanted

    return [each for each in projects if not (name := each.get(key)) or is_chosen(name[0])]


def _jest_project(run: Run, path: str | None, start: str, settings: Settings) -> Selection:
    root = _folder(start, settings.get("rootDir"))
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
    ignored = [*ignored, *(settings.get("modulePathIgnorePatterns") or ())]
    place = re.escape(run.command.absolute(root))
    dropped = run.matching(
        files, [text.lstrip("\0").replace("<rootDir>", place) for text in ignored]
    )
    return Selection(frozenset(_without(files, dropped)))


def select_vitest(run: Run) -> Selection:
    words = list(run.options.operands)
    if words[:1] in (["bench"], ["list"], ["init"], ["typecheck"]):
        return NOTHING
    words = words[1:] if words[:1] in (["run"], ["watch"], ["dev"], ["related"]) else words
    root = _folder(run.cwd, run.options.all("-r", "--root"))
    path, settings = run.config(root, *_VITEST_STEMS)
    root = _folder(root, run.options.all("--dir"))
    parts = [run.command.path(word) if word[:1] in "./" else word for word in words]
    files = [f for f in run.files if not words or any(p and p.lower() in f.lower() for p in parts)]
    files = _without(files, _globbed(files, run.options.all("--exclude"), root))
    if projects := settings.get("test.projects") or settings.get("test.workspace"):
        folders = [parent(glob) if ".config." in glob else glob for glob in projects]
        files = _globbed(files, folders, root)
        return (
            run.unsure(files, path) if run.options.has("--project") else Selection(frozenset(files))
        )
    if inline := projects_in(settings, "test.projects"):
        chosen = _named(inline, "test.name", run.options.all("--project"))
        return combine(*(_vitest_project(run, path, root, files, each) for each in chosen))
    return _vitest_project(run, path, root, files, settings)


def _vitest_project(
    run: Run, path: str | None, root: str, files: list[str], settings: Settings
) -> Selection:
    root = _folder(root, settings.get("test.root") or settings.get("root"))
    root = root if run.options.has("--dir") else _folder(root, settings.get("test.dir"))
    inside = [file for file in files if is_within(file, root)]
    keys = ("test.projects", "test.workspace", "test.include", "test.exclude", "test.root", "root")
    if _is_code(settings, *keys) or config_in(root, ("vitest.workspace",), run.tree):
        return run.unsure(inside, path)
    files = _globbed(files, globs, root) if (globs := settings.get("test.include")) else inside
    dropped = _globbed(files, settings.get("test.exclude") or [], root)
    return Selection(frozenset(_without(files, dropped)))


def select_playwright(run: Run) -> Selection:
    if run.options.operands[:1] != ("test",):
        return NOTHING
    path, settings = run.config(run.cwd, "playwright.config")
    projects = projects_in(settings)
    named = _named(projects, "name", run.options.all("--project"))
    return combine(
        *(_playwright_project(run, path, each) for each in named or projects or [settings])
    )


def _playwright_project(run: Run, path: str | None, settings: Settings) -> Selection:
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


def select_mocha(run: Run) -> Selection:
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


def select_node(run: Run) -> Selection:
    if not run.options.operands:
        found = (f for f in run.below(run.cwd) if _NODE_DEFAULT.search(relative(f, run.cwd)))
        return Selection(frozenset(found))
    places = [run.command.path(word) or word for word in run.options.operands]
    files = run.files if "." in places else _globbed(run.files, places, ".")
    if not files:
        return undecided(run.command, run.below(run.cwd), "it runs tests that are built first")
    return Selection(frozenset(files))
