"""Maven modules."""

import re
from typing import NamedTuple

from matrixaudit.census.kinds import jvm
from matrixaudit.census.kinds.base import (
    Kind,
    child,
    combine,
    is_match_nothing,
    lineage,
    might_name,
    undecided,
)
from matrixaudit.census.suite import NOTHING, Platform, Selection, Suite
from matrixaudit.shell.command import Command
from matrixaudit.shell.options import Options, parse_options
from matrixaudit.tree import Tree, join, parent
from matrixaudit.unknown import is_known

_VALUED = ("-f", "--file", "-pl", "--projects", "-P", "--activate-profiles", "-D", "--define")
_OTHER_VALUED = ("-s", "--settings", "-T", "--threads", "-rf", "-l", "-t", "-gs", "--color")
_SKIPS = {"skipTests", "maven.test.skip"}
_FAILS_IF_EMPTY = ("surefire.failIfNoSpecifiedTests", "failIfNoTests")
_INTEGRATION = {"integration-test", "verify", "install", "deploy", "failsafe:integration-test"}
_UNIT = {"test", "package", "surefire:test", *_INTEGRATION} - {"failsafe:integration-test"}


class _Pom(NamedTuple):
    artifact: str = ""
    modules: tuple[tuple[str, str, str], ...] = ()
    """Each module's folder, its profile if any, and whether that is `on`, `off` or `maybe` on."""
    dependencies: frozenset[str] = frozenset()
    skips_tests: bool = False


def find(tree: Tree) -> list[Suite]:
    return [Suite("maven", name, tuple(files)) for name, files in tree.derive(_modules).items()]


def select(command: Command, tree: Tree, _platform: Platform) -> Selection:
    if not jvm.is_tool(command, "mvn", "mvnw", "mvnd"):
        return NOTHING
    options = _parse(command, tree)
    properties = dict(text.partition("=")[::2] for text in options.all("-D", "--define"))
    skips = [properties.get(name, "false") for name in _SKIPS]
    goals = set(options.operands)
    vague = not all(map(is_known, goals))
    if {"", "true"} & set(skips) or not (vague or goals & (_UNIT | _INTEGRATION)):
        return NOTHING
    modules = tree.derive(_modules)
    start = re.sub(r"[^/]*\.xml$", "", options.last("-f", "--file") or "") or "."
    projects = _listed(options, "-pl", "--projects")
    root = command.path(start)
    if root is None or not all(map(is_known, (*projects, *skips))) or not goals & _UNIT:
        every = (file for files in modules.values() for file in files)
        return undecided(command, might_name(command, start, every))
    reactor = _reactor(root, _listed(options, "-P", "--activate-profiles"), tree)
    reactor = {root: True} if options.has("-N", "--non-recursive") else reactor
    chosen = _chosen(root, reactor, projects, options.has("-am", "--also-make"), tree)
    if not _SKIPS & properties.keys() and not options.has("-P", "--activate-profiles"):
        chosen = {folder for folder in chosen if not tree.derive(_read_pom, folder).skips_tests}
    files = {file: reactor[folder] for folder in chosen for file in modules.get(folder, ())}
    certain = [file for file, sure in files.items() if sure]
    unsure = undecided(command, files.keys() - certain, "a profile may or may not be active")
    return combine(_classes(command, certain, goals, properties, tree), unsure)


def _modules(tree: Tree, _: str) -> dict[str, list[str]]:
    return {
        folder: own
        for folder, files in sorted(tree.derive(jvm.test_classes).items())
        if tree.is_file(child(folder, "pom.xml"))
        and (own := [file for file in files if jvm.source_set(file) == "test"])
    }


def _parse(command: Command, tree: Tree) -> Options:
    config = tree.nearest(command.path() or ".", ".mvn/maven.config")
    standing = f"{tree.read(config) if config else ''} {command.env.get('MAVEN_ARGS', '')}".split()
    args = [
        part
        for word in (*standing, *command.args)
        for part in ((word[:2], word[2:]) if re.match(r"-[DP].", word) else (word,))
    ]
    return parse_options(args, (*_VALUED, *_OTHER_VALUED), bundled=False)


def _listed(options: Options, *names: str) -> list[str]:
    return [item.strip() for value in options.all(*names) for item in value.split(",") if item]


def _classes(
    command: Command, files: list[str], goals: set[str], properties: dict[str, str], tree: Tree
) -> Selection:
    if names := ",".join(filter(None, (properties.get("test"), properties.get("it.test")))):
        if not is_known(names):
            return undecided(command, files)
        chosen = jvm.by_name(files, names.split(","), f"-Dtest={names}")
        passes = any(properties.get(name) == "false" for name in _FAILS_IF_EMPTY)
        stems = (re.split(r"[#*$]", name)[0].rpartition(".")[2] for name in names.split(","))
        exists = any(stem in file for stem in stems for file in tree.files)
        if files and passes and not (chosen.files() or exists or is_match_nothing(names)):
            return Selection(empty_selector=f"-Dtest={names}")
        return chosen
    if goals & _INTEGRATION and properties.get("skipITs", "false") == "false":
        return Selection(frozenset(files))
    later = {file for file in files if jvm.class_name(file).endswith(("IT", "ITCase"))}
    included = [
        file
        for file in later
        if any("IT" in (tree.read(child(place, "pom.xml")) or "") for place in lineage(file))
    ]
    unsure = undecided(command, included, "the POM may have Surefire run integration tests")
    return unsure._replace(whole=frozenset(files) - later)


def _reactor(root: str, profiles: list[str], tree: Tree) -> dict[str, bool]:
    """The folder of each module that may be in the build, and whether it surely is."""
    found, waiting = {root: True}, [root]
    while waiting:
        folder = waiting.pop()
        for module, profile, state in tree.derive(_read_pom, folder).modules:
            if found.get(module) or f"!{profile}" in profiles or f"-{profile}" in profiles:
                continue
            active = state == "on" or profile in profiles
            sure = active and found[folder]
            if (active or state == "maybe" or not all(map(is_known, profiles))) and (
                sure or module not in found
            ):
                found[module] = sure
                waiting.append(module)
    return found


def _chosen(
    root: str, reactor: dict[str, bool], projects: list[str], also_make: bool, tree: Tree
) -> set[str]:
    artifacts = {tree.derive(_read_pom, folder).artifact: folder for folder in reactor}

    def folder_of(project: str) -> str | None:
        return artifacts.get(project.rpartition(":")[2]) if ":" in project else join(root, project)

    wanted = [folder_of(project) for project in projects if not project.startswith(("!", "-"))]
    chosen = {folder for folder in reactor if not wanted or folder in wanted}
    waiting = list(chosen) if also_make else []
    while waiting:
        needed = tree.derive(_read_pom, waiting.pop()).dependencies
        more = {artifacts[name] for name in needed if name in artifacts} - chosen
        chosen |= more
        waiting += more
    dropped = {folder_of(project[1:]) for project in projects if project.startswith(("!", "-"))}
    return {folder for folder in chosen if folder not in dropped}


def _read_pom(tree: Tree, folder: str) -> _Pom:
    from xml.etree import ElementTree

    try:
        project = ElementTree.fromstring((tree.read(child(folder, "pom.xml")) or "").lstrip())
    except (ElementTree.ParseError, ValueError):
        below = [parent(file) for file in tree.under(folder) if file.endswith("/pom.xml")]
        return _Pom(modules=tuple((module, "", "maybe") for module in below))
    holders = [(project, "", "on")]
    for profile in project.iterfind("{*}profiles/{*}profile"):
        conditions = profile.findall("{*}activation/*")
        state = "maybe" if any((c.text or "").strip() != "false" for c in conditions) else "off"
        by_default = profile.findtext("{*}activation/{*}activeByDefault") == "true"
        holders.append((profile, profile.findtext("{*}id", ""), "on" if by_default else state))
    modules = tuple(
        (path, name, state)
        for holder, name, state in holders
        for module in holder.iterfind("{*}modules/{*}module")
        if (path := join(folder, (module.text or "").strip().removesuffix("pom.xml")))
    )
    needed = project.iterfind(".//{*}dependency/{*}artifactId")
    names = frozenset(element.text or "" for element in needed)
    skips = [project.findtext(f"{{*}}properties/{{*}}{name}") for name in _SKIPS]
    # A profile that switches itself on may set the property back.
    is_skipped = "true" in skips and all(state == "off" for _, _, state in holders[1:])
    return _Pom(project.findtext("{*}artifactId", ""), modules, names, is_skipped)


KINDS = [Kind("maven", find, select, r"\bmvn[wd]?\b", ("MAVEN_ARGS",))]
