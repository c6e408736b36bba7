"""The programs and containers that a step starts and that cannot be followed, with their text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from matrixaudit.census import kinds
from matrixaudit.census.kinds.base import basename, child, without_comments
from matrixaudit.census.suite import Suite
from matrixaudit.findings import Trace
from matrixaudit.shell.command import Command
from matrixaudit.shell.options import parse_options
from matrixaudit.shell.result import Doubt, Effects
from matrixaudit.tree import Tree, join, parent
from matrixaudit.unknown import could_be, display, is_known, with_names
from matrixaudit.workflows import Step

# The files from which each task runner takes its tasks.
_TASK_FILES = {
    "ant": ("build.xml",),
    "cake": ("build.cake",),
    "cargo make": ("Makefile.toml",),
    "doit": ("dodo.py",),
    "earthly": ("Earthfile",),
    "grunt": ("Gruntfile.js",),
    "gulp": ("gulpfile.js", "gulpfile.mjs", "gulpfile.ts"),
    "inv": ("tasks.py",),
    "invoke": ("tasks.py",),
    "lefthook": ("lefthook.yml",),
    "mage": ("magefile.go",),
    "nox": ("noxfile.py",),
    "poe": ("pyproject.toml",),
    "rake": ("Rakefile",),
}
_FOLLOWED_TASK_FILES = {
    "just": ("justfile", "Justfile"),
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
}
_TEST_TASK = re.compile(
    rf"\b({'|'.join(_FOLLOWED_TASK_FILES)})\b[^\n;&|]{{0,60}}?\b(?:tests?|check|e2e|integration)\b"
)
_ENGINES = ("docker", "podman", "nerdctl", "docker-compose", "podman-compose")
_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_ENGINE_VALUED = ("-f", "--file", "-t", "--tag", "-p", "--project-name", "--profile", "--env-file")
_SCRIPT_NAME = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.(?:sh|bash)\b")
_DOCKERFILE = re.compile(r"(?im)^\s*dockerfile: *[\"']?([\w./-]+)")
_CONTEXT = re.compile(r"(?m)^\s*(?:build|context): *[\"']?([\w./-]+)")


class Driver(NamedTuple):
    reason: str
    trace: Trace
    text: str
    around: str = ""
    """Text that counts only if it names the suite itself."""

    def names(self, suite: Suite) -> bool:
        return kinds.names(self.text, suite) or kinds.names_suite(self.around, suite)


def drivers_of(step: Step, effects: Effects, tree: Tree) -> Iterator[Driver]:
    for doubt in effects.doubts:
        yield _doubted(doubt, step, effects, tree)
    for command in effects.commands:
        if command.argv and not command.followed and (found := _unfollowed(command, tree)):
            yield found
    if step.action == "docker/build-push-action":
        given = {name: node.text for name, node in step.inputs.items()}
        context = join(".", given.get("context", ".")) or "."
        file = join(".", given.get("file") or child(context, "Dockerfile")) or ""
        text = _with_scripts(tree.read(file) or "", context, tree)
        yield Driver("what the image's build runs is not known", (step.location,), text)


def cut_short(step: Step, effects: Effects, tree: Tree) -> Driver:
    """A step that surely fails more likely shows a gap in our reading, so the rest may yet run."""
    files = {place.file for command in effects.commands for place in command.trace[1:]}
    files |= {command.script for command in effects.commands if command.script}
    files.discard(step.location.file)
    texts = (step.run.text if step.run else "", *(tree.read(f) or "" for f in sorted(files)))
    text = _with_scripts("\n".join(texts), ".", tree)
    return Driver("the step is read only as far as a failure", (step.location,), text)


def _doubted(doubt: Doubt, step: Step, effects: Effects, tree: Tree) -> Driver:
    commands = [each for each in effects.commands if each.trace == doubt.trace and each.argv]
    text, around, folder = doubt.text, "", "."
    for command in (each for each in commands if not each.followed or not doubt.text):
        folder = command.path() or "."
        if not is_known(command.program) or (command.args and not is_known(command.args[0])):
            # The name may come from a list or a glob nearby.
            file = doubt.trace[-1].file
            is_own = step.run and file == step.location.file
            around = step.run.text if step.run and is_own else tree.read(file) or ""
        if command.program in _FOLLOWED_TASK_FILES and not all(map(is_known, command.args)):
            text += "\n" + _nearest_text(tree, folder, _FOLLOWED_TASK_FILES[command.program])
    return Driver(display(doubt.reason), doubt.trace, _with_scripts(text, folder, tree), around)


def _unfollowed(command: Command, tree: Tree) -> Driver | None:
    """What the shell takes for an outside program, though it runs the repository's own tasks."""
    program, folder = command.program, command.path() or "."
    if program in _ENGINES:
        files = _container_files(command, tree)
        if files is None:
            return None
        reason = f"what {program} runs in its container is not known"
        folder = parent(files[0]) if files else folder
    elif files := _program_files(command, folder, tree):
        reason = f"what {program} runs from {files[0]} is not known"
    else:
        return None
    texts = (" ".join(command.args), *(tree.read(file) or "" for file in files))
    return Driver(display(reason), command.trace, _with_scripts("\n".join(texts), folder, tree))


def _program_files(command: Command, folder: str, tree: Tree) -> list[str]:
    program, words = command.program, [word for word in command.args if word[:1] not in "-+"]
    if names := _TASK_FILES.get(program) or _TASK_FILES.get(" ".join((program, *words[:1]))):
        return [file for name in names if (file := tree.nearest(folder, name))]
    if program == "cargo" and words[:1] == ["xtask"]:
        return [file for file in tree.under(child(folder, "xtask")) if file.endswith(".rs")]
    if program == "go" and words[:1] == ["run"] and words[1:] and (path := command.path(words[1])):
        return [file for file in tree.under(path) if parent(file) == path and file.endswith(".go")]
    module = child(folder, program.replace(".", "/"))  # of `python -m`
    files = (f"{module}.py", f"{module}/__main__.py") if "/" not in command.argv[0] else ()
    return [file for file in files if tree.is_file(file)]


def _container_files(command: Command, tree: Tree) -> list[str] | None:
    """The Dockerfiles and compose files that it uses. None if it runs nothing in a container."""
    options = parse_options(command.args, _ENGINE_VALUED)
    words, folder = options.operands, command.path() or "."
    given = [file for name in options.all("-f", "--file") for file in _named(command, name, tree)]
    if command.program.endswith("compose") or words[:1] == ("compose",):
        if {"up", "run", "exec", "build"}.isdisjoint(words):
            return None
        given = given or [file for name in _COMPOSE_FILES if (file := tree.nearest(folder, name))]
        return [*given, *(file for each in given for file in _built_by(each, tree))]
    if "build" in words[:2]:
        return given or _named(command, f"{words[-1]}/Dockerfile", tree)
    return [] if {"run", "exec", "create"}.intersection(words[:2]) else None


def _named(command: Command, name: str, tree: Tree) -> list[str]:
    """The tracked files that an argument is, or could be."""
    if path := command.path(name):
        return [path] if tree.is_file(path) else []
    ending = name.removeprefix("./").removeprefix(command.root + "/")
    likely = (file for file in tree.files if "ockerfile" in file or "compose" in basename(file))
    return [file for file in likely if could_be(ending, file) or could_be(ending, f"./{file}")]


def _built_by(compose_file: str, tree: Tree) -> list[str]:
    text = without_comments(tree.read(compose_file) or "")
    contexts = {join(parent(compose_file), path) for path in _CONTEXT.findall(text)}
    names = {"Dockerfile", *_DOCKERFILE.findall(text)}
    paths = (join(context, name) for context in contexts if context for name in names)
    return sorted(path for path in paths if path and tree.is_file(path))


def _nearest_text(tree: Tree, folder: str, names: tuple[str, ...]) -> str:
    return tree.read(tree.nearest(folder, *names) or "") or ""


def _with_scripts(text: str, folder: str, tree: Tree) -> str:
    """`text`, and that of the shell scripts and test tasks which it starts."""
    code = without_comments(text)
    texts = [with_names(text)]
    for name in dict.fromkeys(_SCRIPT_NAME.findall(code) if "sh" in code else ()):
        # A container has the tree in a folder of its own.
        parts = name.split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        paths = (join(start, ending) for ending in endings for start in (folder, "."))
        texts.append(next(filter(None, (tree.read(path) for path in paths if path)), ""))
    for program in dict.fromkeys(_TEST_TASK.findall(code)):
        texts.append(_nearest_text(tree, folder, _FOLLOWED_TASK_FILES[program]))
    return "\n".join(texts)
