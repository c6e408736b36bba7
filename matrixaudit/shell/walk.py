"""One walk of a step's script, from its text to its effects."""

from collections.abc import Sequence

from matrixaudit.config import CommandLimit
from matrixaudit.patterns import PatternError
from matrixaudit.shell.context import ExhaustedError
from matrixaudit.shell.interpreter import Exits, Shell
from matrixaudit.shell.result import Doubt, Effects, Host, Script
from matrixaudit.shell.state import ENV_FILE, OUTPUT_FILE, State
from matrixaudit.shell.syntax.parser import parse_script
from matrixaudit.tree import Tree
from matrixaudit.unknown import HOLE

_ANYTHING = {"*": HOLE}


def walk(script: Script, host: Host, tree: Tree, limits: Sequence[CommandLimit] = ()) -> Effects:
    shell = Shell(script, host, tree, limits)
    shell.exits = Exits([], [[]], [])
    state = State()
    state.options = script.options
    state.variables = {"PWD": script.cwd, "0": HOLE}
    runner = state.copy()
    runner.options = frozenset({"errexit"})
    try:
        shell.process(lambda child: shell.run(parse_script(script.text), child), state, runner)
    except (ExhaustedError, RecursionError, PatternError):
        doubt = Doubt("the script is too long or too deep to follow", shell.here, shell.source_text)
        commands = (command._replace(followed=False) for command in shell.commands.values())
        return Effects(
            status=None,
            outputs=_ANYTHING,
            exports=_ANYTHING,
            commands=tuple(commands),
            bounds=tuple(shell.bounds),
            doubts=(*shell.doubts, doubt),
            needs_tree=shell.needs_tree,
        )
    return Effects(
        status=None if shell.may_fail and runner.status == 0 else runner.status,
        outputs=runner.records(OUTPUT_FILE) | (_ANYTHING if shell.may_write_outputs else {}),
        exports=runner.records(ENV_FILE) | (_ANYTHING if shell.may_export else {}),
        commands=tuple(shell.commands.values()),
        bounds=tuple(shell.bounds),
        cost=runner.cost,
        longest_loop=shell.longest_loop,
        doubts=tuple(shell.doubts),
        needs_tree=shell.needs_tree,
    )
