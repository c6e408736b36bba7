"""What one walk of a script keeps outside its states: where it is, and what it has seen."""

import posixpath
import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from matrixaudit.config import CommandLimit
from matrixaudit.findings import Location, Trace
from matrixaudit.shell import expansion
from matrixaudit.shell.arithmetic import COMPARISONS, NOW, Number, calculate
from matrixaudit.shell.command import Command, Limit, Scope, tree_path
from matrixaudit.shell.cost import Cost, Term
from matrixaudit.shell.counters import Comparison
from matrixaudit.shell.result import Bound, Doubt, Host, Script
from matrixaudit.shell.state import (
    CAPTURE,
    ENV_FILE,
    OUTPUT_FILE,
    RUNNER_FILES,
    Source,
    State,
    Variable,
    as_array,
    merge,
)
from matrixaudit.shell.syntax.nodes import Word
from matrixaudit.tree import Tree
from matrixaudit.unknown import HOLE, Origin, holes_in

if TYPE_CHECKING:
    from matrixaudit.shell.interpreter import Shell

MAX_COMMANDS = 20_000
MAX_SECONDS = 4
"""A backstop against costly patterns and the like. Real scripts run out of commands long before."""
PATIENCE = 500
"""The commands after which a walk stops working through data, and only looks for what is run."""
MAX_DATA_LENGTH = 32_000
MAX_CALL_DEPTH = 24

_FILE_VARIABLES = {
    "GITHUB_OUTPUT": OUTPUT_FILE,
    "GITHUB_ENV": ENV_FILE,
    "GITHUB_PATH": "/runner/path",
    "GITHUB_STEP_SUMMARY": "/runner/summary",
}
_FROM_RUNNER = re.compile(r"(?:GITHUB|RUNNER)_\w+|CI")
_FROM_MACHINE = re.compile(
    r"[$!_-]|BASH\w*|FUNCNAME|LINENO|RANDOM|OLDPWD|E?UID|PPID|HOME|PATH|USER\w*|SHELL|LANG|OS"
    r"|HOSTNAME|\w+TYPE|OPT(?:ARG|IND)|\w+_(?:HOME|ROOT|DIRECTORY)|CONDA|Image\w+|\w*APPDATA|TE?MP"
)
_UNDECIDED = (Origin.SETTING, Origin.FILE, Origin.CLOCK)


class ExhaustedError(Exception):
    """The script needs more commands or time than a walk may spend."""


class Context:
    def __init__(self, script: Script, host: Host, tree: Tree, limits: Sequence[CommandLimit]):
        self.script, self.host, self.tree, self.declared_limits = script, host, tree, limits
        self.source = Source(script.start, script.keeps_lines)
        self.trace: Trace = ()
        self.line = 0
        self.depth = 0
        self.spent = 0
        self.patience = PATIENCE
        self._deadline = time.monotonic() + MAX_SECONDS

        self.sink: str | None = None
        """The file that standard output goes to; None where nothing reads it."""
        self.testing = 0
        self.background = 0
        self.swallowed = False
        self.cap: float | None = None
        self.open_environment = script.open_environment
        self.open_names = False
        """Whether shell text that was not read may have set variables of any name."""
        self.locals: list[dict[str, Variable]] = []
        self.calls: list[object] = []
        """The functions and programs that are running, by which recursion is told."""
        self.associative: set[str] = set()
        self.running: list[Cost] = []
        """The cost of each background job that has not been waited for."""

        self.commands: dict[tuple[object, ...], Command] = {}
        self.idle_scripts: set[str] = set()
        """Those that started no program and took no time."""
        self.bounds: dict[Bound, None] = {}
        self.doubts: dict[Doubt, None] = {}
        self.comparisons: list[Comparison] = []
        self.requests: list[Bound] = []
        self.needs_tree: Trace | None = None
        self.longest_loop = 0.0
        self.may_fail = False
        self.may_write_outputs = self.may_export = False
        self.guesses = self.programs = self.sleeps = self.reads = self.substitutions = 0
        """Counters, by whose change a caller tells what happened inside a statement."""
        self.unseen_ends = 0
        """Counts what may end a loop at a time that is not known: a process or a counter."""

    @property
    def here(self) -> Trace:
        file, line, _ = self.source.start
        return (*self.trace, Location(file, line + self.line * self.source.keeps_lines))

    @property
    def source_text(self) -> str:
        return self.tree.read(self.source.start.file) or "" if self.trace else self.script.text

    @property
    def reads_pipe_status(self) -> bool:
        return "PIPESTATUS" in self.source_text

    def spend(self, commands: int = 0) -> None:
        self.spent += commands
        if self.spent > MAX_COMMANDS or time.monotonic() > self._deadline:
            raise ExhaustedError

    @property
    def is_hurried(self) -> bool:
        is_inline = self.source.start.file == self.script.start.file  # where gates are written
        return self.spent > self.patience + 3 * PATIENCE * is_inline

    def merge(self, *states: State | None) -> State | None:
        return merge(states, self.inherited)

    def inherited(self, name: str) -> str | None:
        """A variable of the step's environment."""
        if name in _FILE_VARIABLES:
            return _FILE_VARIABLES[name]
        if name in self.script.variables or _FROM_RUNNER.fullmatch(name):
            return self.host.variable(name)
        return HOLE if _FROM_MACHINE.fullmatch(name) else None

    def lookup(self, name: str, state: State) -> Variable:
        if name in state.variables:
            return state.variables[name]
        if name.isdecimal():
            return as_array(state.arguments).get(str(int(name[:9]) - 1))
        if name == "?":
            return state.status_text
        if name == "#":
            return str(len(state.arguments)) if HOLE not in state.arguments else HOLE
        if name == "BASH_SOURCE":
            return self.source.path or HOLE
        return NOW.text if name in ("SECONDS", "EPOCHSECONDS") else self.inherited(name)

    def read(self, name: str, state: State) -> str:
        value = self.lookup(name, state)
        if value is None:
            is_open = self.open_environment if name.isupper() else self.open_names
            return HOLE if is_open and name.isidentifier() and name not in state.variables else ""
        return value if isinstance(value, str) else value.get("0", "")

    def assign(self, name: str, value: Variable, state: State) -> None:
        if name == "SECONDS":
            return
        state.variables[name] = value
        if "allexport" in state.options or name in self.script.variables:
            state.exported |= {name}

    def separators(self, state: State) -> str:
        separators = state.variables.get("IFS")
        return separators if isinstance(separators, str) else " \t\n"

    def is_fact(self, text: str) -> bool:
        """Whether the scenario, and not both branches, should settle a test of `text`."""
        return all(value.name and value.origin not in _UNDECIDED for value in holes_in(text))

    def calculate(self, expression: Word, state: State) -> Number:
        text = expansion.text(cast("Shell", self), expression, state)
        result = calculate(text, _Calculator(self, state))
        self.unseen_ends += result.value is None and ("+" in text or "-" in text)
        return result

    def compare(self, left: Number, symbol: str, right: Number) -> bool | None:
        self.note_comparison(left, symbol, right)
        if left.value is None or right.value is None or left.on_clock or right.on_clock:
            return None
        return COMPARISONS[symbol](left.value, right.value)

    def note_comparison(self, left: Number, symbol: str, right: Number) -> None:
        self.comparisons.append(
            Comparison((self.source.start.file, self.line), left, symbol, right)
        )

    def absolute(self, name: str, state: State) -> str:
        return posixpath.normpath(posixpath.join(state.cwd, name))

    def tree_path(self, name: str, state: State) -> str | None:
        return tree_path(posixpath.join(state.cwd, name), self.script.root)

    def exists(self, name: str, state: State) -> bool:
        """Whether the tree has this file or folder. A trailing `/` asks for a folder."""
        path = self.tree_path(name, state) if name else None
        if path is None:
            return False
        return self.tree.is_folder(path) or (self.tree.is_file(path) and not name.endswith("/"))

    def written(self, name: str, state: State) -> str | None:
        return state.files.get(self.absolute(name, state))

    def data(self, name: str, state: State) -> str:
        """A file as input. What a script makes of large or many files is not worth working out."""
        if self.is_hurried and name != "-":
            return HOLE
        text = self.content(name, state)
        return text if len(text) <= MAX_DATA_LENGTH else HOLE

    def content(self, name: str, state: State) -> str:
        if name in ("-", "/dev/stdin", "/dev/null"):
            return "" if name == "/dev/null" else state.stdin
        if (written := self.written(name, state)) is not None:
            return HOLE if name in RUNNER_FILES else written
        path = self.tree_path(name, state)
        text = self.tree.read(path) if path else None
        return HOLE if text is None else text

    def as_file(self, text: str, state: State) -> str:
        path = f"/dev/fd/{self.substitutions}"
        state.write(path, text)
        return path

    def print(self, text: str, state: State) -> None:
        if self.sink and text:
            state.append(self.sink, text)

    def guess(self, state: State) -> None:
        """Something ran whose output and status are not known."""
        self.print(HOLE + "\n", state)
        state.status = None
        self.guesses += 1

    def lose_track(self, state: State) -> None:
        """Something ran that may have done anything."""
        self.guess(state)
        state.forget_files()
        self.may_write_outputs = True

    def doubt(self, reason: str, text: str = "") -> None:
        self.doubts[Doubt(reason, self.here, text)] = None
        self.may_export |= "GITHUB_ENV" in text

    def touch_tree(self) -> None:
        if self.needs_tree is None and not self.testing:
            self.needs_tree = self.here

    def charge(self, limit: Limit, state: State, trace: Trace | None = None) -> None:
        """Record a limit, and add it to the path's time if it bounds a whole command."""
        bound = Bound(limit, trace or self.here, self.cap, captured=self.sink == CAPTURE)
        if limit.scope is Scope.RUN:
            state.cost = state.cost.plus(Term(limit, bound.trace))
        if not self.background:
            if limit.scope is Scope.REQUEST:
                self.requests.append(bound)
            else:
                self.bounds[bound] = None


class _Calculator(NamedTuple):
    context: Context
    state: State

    def read(self, name: str) -> str:
        return self.context.read(name, self.state)

    def write(self, name: str, text: str) -> None:
        self.context.assign(name, text, self.state)

    def compare(self, left: Number, symbol: str, right: Number) -> bool | None:
        return self.context.compare(left, symbol, right)
