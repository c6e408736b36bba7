"""The commands that act on the shell itself."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from matrixaudit.shell import commands, conditions, expansion, programs
from matrixaudit.shell.arithmetic import number
from matrixaudit.shell.options import parse_options
from matrixaudit.shell.state import SOME_FAILURE, State, as_array
from matrixaudit.shell.syntax.words import unescape
from matrixaudit.unknown import HOLE, as_unknown, is_known

if TYPE_CHECKING:
    from matrixaudit.shell.interpreter import Shell

Builtin = Callable[["Shell", list[str], State], State | None]

_SHORT_OPTIONS = {"e": "errexit", "f": "noglob", "a": "allexport", "n": "noexec"}
_CONVERSION = re.compile(r"%(-?[0-9]{0,3}(?:\.[0-9]{1,3})?)([^0-9])", re.DOTALL)


def _ends(status: int | None, state: State) -> State:
    state.status = status
    return state


def _echo(shell: "Shell", args: list[str], state: State) -> State:
    if shell.sink:
        flags = ""
        while args and re.fullmatch("-[neE]+", args[0]):
            flags, args = flags + args[0], args[1:]
        text = " ".join(args)
        shell.print((unescape(text) if "e" in flags else text) + "\n" * ("n" not in flags), state)
    elif legacy := re.match(r"::set-output name=([\w-]+)::(.*)", " ".join(args)):
        state.append(shell.read("GITHUB_OUTPUT", state), f"{legacy[1]}={legacy[2]}\n")
    return _ends(0, state)


def _printf(shell: "Shell", args: list[str], state: State) -> State:
    if args[:1] == ["-v"] and len(args) > 2:
        shell.assign(args[1], _formatted(args[2], args[3:]), state)
    elif shell.sink and (args := args[args[:1] == ["--"] :]):
        shell.print(_formatted(args[0], args[1:]), state)
    return _ends(0, state)


def _formatted(template: str, values: list[str]) -> str:
    pending = values[::-1]

    def convert(found: re.Match[str]) -> str:
        if found[2] == "%":
            return "%"
        value = pending.pop() if pending else ""
        if found[2] in "sb" and (is_known(value) or not found[1]):
            return f"%{found[1]}s" % (unescape(value) if found[2] == "b" else value)
        whole = number(value)
        return (
            f"%{found[1]}d" % whole.value if found[2] in "di" and whole.truth is not None else HOLE
        )

    template = unescape(template)
    output = [_CONVERSION.sub(convert, template)]
    while 0 < len(pending) < len(values):
        output.append(_CONVERSION.sub(convert, template))
    return "".join(output)


def _test(shell: "Shell", args: list[str], state: State) -> State:
    truth = conditions.Test(shell, args, state, extended=False).truth()
    return _ends(conditions.status_of(truth), state)


def _final_status(args: list[str], state: State) -> State:
    if not args:
        return state
    value = number(args[0]).value
    if value is None and state.status == SOME_FAILURE and args[0] == HOLE:  # `|| exit $?`
        return state
    return _ends(None if value is None else value % 256, state)


def _exit(shell: "Shell", args: list[str], state: State) -> None:
    shell.exits.exited.append(_final_status(args, state))


def _return(shell: "Shell", args: list[str], state: State) -> None:
    shell.exits.returned[-1].append(_final_status(args, state))


def _leave_loop(*, breaks: bool) -> Builtin:
    def leave(shell: "Shell", args: list[str], state: State) -> State | None:
        loops = shell.exits.loops[-((number(args[0]).value if args else 1) or 1) :]
        if not loops:
            return _ends(0, state)
        (loops[0].broken if breaks else loops[0].continued).append(_ends(0, state))
        return None

    return leave


def read_options(args: list[str], options: frozenset[str]) -> tuple[frozenset[str], list[str]]:
    """Apply the leading flags of `set` or `bash`. Gives the new options and the other words."""
    while args and args[0][:1] in ("-", "+") and args[0] not in ("-", "--"):
        flag, args = args[0], args[1:]
        if flag.startswith("--"):
            continue
        names = {_SHORT_OPTIONS.get(letter, letter) for letter in flag[1:]}
        if "o" in names:
            names, args = names | set(args[:1]), args[1:]
        options = options | names if flag[0] == "-" else options - names
    return options, args


def _set(_: "Shell", args: list[str], state: State) -> State:
    state.options, rest = read_options(args, state.options)
    if rest:
        state.arguments = tuple(rest[rest[0] == "--" :])
    return _ends(0, state)


def _shopt(_: "Shell", args: list[str], state: State) -> State:
    state.options = state.options | set(args) if "-s" in args else state.options - set(args)
    return _ends(0, state)


def _shift(_: "Shell", args: list[str], state: State) -> State:
    count = (number(args[0]).value if args else 1) or 0
    if count > len(state.arguments):
        return _ends(None if HOLE in state.arguments else 1, state)
    state.arguments = state.arguments[count:]
    return _ends(0, state)


def _unset(_: "Shell", args: list[str], state: State) -> State:
    if "-f" not in args:
        for name, bracket, _key in (arg.partition("[") for arg in args):
            state.variables[name] = HOLE if bracket else None
    return _ends(0, state)


def _change_folder(shell: "Shell", args: list[str], state: State) -> State:
    target = next((arg for arg in args if arg == "-" or arg[:1] != "-"), HOLE)
    target = shell.read("OLDPWD", state) if target == "-" else target
    if shell.exists(target + "/", state) and shell.tree_path(target, state) != ".":
        shell.touch_tree()
    state.variables["OLDPWD"] = state.cwd
    absolute = shell.absolute(target, state)
    state.variables["PWD"] = absolute if is_known(target + absolute) else HOLE
    return _ends(0, state)


def _push_folder(shell: "Shell", args: list[str], state: State) -> State:
    state.variables["DIRSTACK"] = f"{state.cwd}\n{shell.read('DIRSTACK', state)}"
    return _change_folder(shell, args, state)


def _pop_folder(shell: "Shell", _: list[str], state: State) -> State:
    folder, _newline, state.variables["DIRSTACK"] = shell.read("DIRSTACK", state).partition("\n")
    state.variables["PWD"] = folder or HOLE
    return _ends(0, state)


def _read(shell: "Shell", args: list[str], state: State) -> State:
    options = parse_options(args, ("-a", "-d", "-n", "-N", "-p", "-t", "-u"))
    array, delimiter = options.last("-a"), options.last("-d")
    names = [array] if array else list(options.operands) or ["REPLY"]
    line, ending, rest = state.stdin.partition("\n" if delimiter is None else delimiter[:1] or "\0")
    is_lines = as_unknown(line.strip()) and not conditions.is_changed_file(line)
    if is_lines or options.has("-n", "-N", "-u"):
        state.variables.update(dict.fromkeys(names, HOLE))
        return _ends(None, state)
    state.stdin = rest
    separators = shell.separators(state)
    line = line.strip("".join(c for c in separators if c in " \t\n"))
    if array:
        items = expansion.split_fields(line, separators) if line else []
        shell.assign(array, as_array(items), state)
    else:
        values = expansion.split_fields(line, separators, len(names) - 1) if names[1:] else [line]
        values += ["" if is_known(line) else HOLE] * len(names)
        state.variables.update(zip(names, values, strict=False))
    return _ends(0 if ending else 1, state)


def _mapfile(shell: "Shell", args: list[str], state: State) -> State:
    options = parse_options(args, ("-d", "-n", "-s", "-u"))
    lines = state.stdin.splitlines(keepends=not options.has("-t"))
    items = [HOLE] if options.has("-d", "-n", "-s", "-u") else lines
    shell.assign(next(iter(options.operands), "MAPFILE"), as_array(items), state)
    return _ends(0, state)


def _getopts(shell: "Shell", args: list[str], state: State) -> State:
    if not any(arg.startswith("-") or as_unknown(arg) for arg in state.arguments[:1]):
        state.variables["OPTIND"] = "1"
        return _ends(1, state)
    state.variables.update(dict.fromkeys(args[1:2], HOLE))
    return _ends(None, state)


def _let(shell: "Shell", args: list[str], state: State) -> State:
    return _ends(conditions.status_of(shell.calculate(",".join(args), state).truth), state)


def _command(shell: "Shell", args: list[str], state: State) -> State | None:
    if not args or args[0].startswith("-"):
        return _ask_machine(shell, args, state)
    if builtin := BUILTINS.get(args[0]):
        return builtin(shell, args[1:], state)
    programs.run(shell, tuple(args), state)
    return state


def _exec(shell: "Shell", args: list[str], state: State) -> State | None:
    if not args:
        return _ends(0, state)
    if after := _command(shell, args, state):
        shell.exits.exited.append(after)
    return None


def _time(shell: "Shell", args: list[str], state: State) -> State | None:
    argv = args[args[:1] == ["-p"] :]
    return commands.dispatch(shell, argv, state) if argv else state


def _ask_machine(shell: "Shell", _: list[str], state: State) -> State:
    shell.print(HOLE + "\n", state)
    return _ends(None, state)


def _trap(shell: "Shell", args: list[str], state: State) -> State:
    shell.may_write_outputs |= any("GITHUB_OUTPUT" in arg for arg in args)
    return _ends(0, state)


def _wait(shell: "Shell", _: list[str], state: State) -> State:
    longest = max(shell.running, key=lambda cost: cost.seconds, default=None)
    shell.running.clear()
    if longest:
        state.cost = state.cost.plus(*longest.since())
    return _ends(None, state)


def _kill(shell: "Shell", args: list[str], state: State) -> State:
    shell.signals += "-0" in args
    shell.running.clear()
    return _ends(None, state)


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys(
        (":", "true", "alias", "umask", "ulimit", "disown"), lambda _, __, s: _ends(0, s)
    ),
    **dict.fromkeys(("type", "hash", "compgen", "jobs"), _ask_machine),
    **dict.fromkeys(
        ("source", "."), lambda shell, args, state: programs.source(shell, args, state)
    ),
    "[": lambda shell, args, state: _test(shell, args[:-1], state),
    "break": _leave_loop(breaks=True),
    "builtin": _command,
    "cd": _change_folder,
    "command": _command,
    "continue": _leave_loop(breaks=False),
    "echo": _echo,
    "eval": lambda shell, args, state: programs.evaluate(shell, " ".join(args), state),
    "exec": _exec,
    "exit": _exit,
    "false": lambda _, __, state: _ends(1, state),
    "getopts": _getopts,
    "kill": _kill,
    "let": _let,
    "mapfile": _mapfile,
    "popd": _pop_folder,
    "printf": _printf,
    "pushd": _push_folder,
    "read": _read,
    "readarray": _mapfile,
    "return": _return,
    "set": _set,
    "shift": _shift,
    "shopt": _shopt,
    "test": _test,
    "time": _time,
    "trap": _trap,
    "unset": _unset,
    "wait": _wait,
}
