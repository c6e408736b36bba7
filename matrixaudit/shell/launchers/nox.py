"""The sessions of a noxfile, which is a program: only plain `session.run` calls are followed."""

import ast
import re
import warnings
from collections.abc import Iterator

from matrixaudit.findings import Location
from matrixaudit.shell.command import Command, Launch
from matrixaudit.shell.launchers.words import names
from matrixaudit.shell.options import parse_options
from matrixaudit.tree import Tree, parent
from matrixaudit.unknown import HOLE, is_known

_SELECTORS = ("-s", "-e", "--session", "--sessions")
_VALUED = names("-f --noxfile -p --python -P --force-python -db --default-venv-backend --envdir")
_SWITCHES = names(
    "-r -R -v -x --verbose --no-install --non-interactive --error-on-missing-interpreters"
    " --reuse-existing-virtualenvs --no-venv --forcecolor --stop-on-first-error"
)
_STEERS = re.compile(r"\b(?:chdir|cd|skip|notify)\(|\breturn\b|\.env\b")

Values = dict[str, tuple[str, ...]]
"""The words that each name stands for."""


def nox(command: Command, tree: Tree) -> list[Launch] | None:
    options = parse_options(command.args, _VALUED, bundled=False)
    path = command.path(options.last("-f", "--noxfile") or "noxfile.py")
    given = {name for name, _ in options.given}
    wanted = [*filter(None, options.all(*_SELECTORS)), *options.operands]
    if not path or not wanted or not given <= {*_SELECTORS, *_VALUED, *_SWITCHES}:
        return None
    definitions = tree.derive(_definitions, path)
    sessions = [_session(name, definitions) for name in wanted]
    if not all(sessions):
        return None
    folder = command.absolute(parent(path))
    return [
        launch._replace(cwd=folder)
        for session in filter(None, sessions)
        for launch in _launches(session, options.after_dashes, definitions, path)
    ]


def _definitions(tree: Tree, path: str) -> dict[str, ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as those for odd escapes
            body = ast.parse(tree.read(path) or "").body
    except (SyntaxError, ValueError, MemoryError):
        return {}
    return {
        ast.unparse(each.targets[0]) if isinstance(each, ast.Assign) else each.name: each
        for each in body
        if isinstance(each, ast.Assign | ast.FunctionDef)
    }


def _session(wanted: str, definitions: dict[str, ast.stmt]) -> ast.FunctionDef | None:
    """`tests-3.12(django='5')` is a form of `tests`."""
    name = re.sub(r"-(?:\d|pypy).*|\(.*", "", wanted)
    for each in definitions.values() if is_known(name) else ():
        if isinstance(each, ast.FunctionDef) and each.decorator_list:
            marks = " ".join(map(ast.unparse, each.decorator_list))
            renamed = re.search(r"\bname='([^']*)'", marks)
            if name == (renamed[1] if renamed else each.name):
                return None if "requires=" in marks else each
    return None


def _launches(
    session: ast.FunctionDef, posargs: tuple[str, ...], definitions: dict[str, ast.stmt], path: str
) -> Iterator[Launch]:
    own = session.args.args[0].arg if session.args.args else ""
    values: Values = {f"{own}.posargs": posargs}
    unread: list[ast.stmt] = []
    is_steered = False
    for statement in session.body:
        text = ast.unparse(statement)
        match statement:
            case ast.Expr(ast.Call(args=args)) if text.startswith(f"{own}.run(") and not is_steered:
                words = tuple(word for each in args for word in _words(each, values))
                if words and is_known(words[0]):
                    yield Launch(words, (Location(path, statement.lineno),))
                    continue
            case ast.Assign([ast.Name(name)], value) if is_known("".join(_words(value, values))):
                values[name] = _words(value, values)
                continue
        if text.startswith((f"{own}.install(", "'", '"')):  # the last two start a docstring
            continue
        # What is not read may change a list, or the way in which the rest runs.
        changed = re.findall(r"([\w.]+)(?:\.(?:append|extend|insert|remove|pop)\(| \S?= )", text)
        values.update(dict.fromkeys(changed, (HOLE,)))
        is_steered = is_steered or _STEERS.search(text) is not None
        unread.append(statement)
    if unread:
        reason = f"part of the nox session {session.name} is not followed"
        place = Location(path, unread[0].lineno)
        yield Launch(_with_helpers(unread, definitions), (place,), unreadable=reason)


def _words(node: ast.expr, values: Values) -> tuple[str, ...]:
    match node:
        case ast.Constant(str(word)):
            return (word,)
        case ast.Starred(value):
            return _words(value, values)
        case ast.List(items) | ast.Tuple(items):
            return tuple(word for item in items for word in _words(item, values))
        case ast.BoolOp(ast.Or(), [first, second]):
            return _words(first, values) or _words(second, values)
    return values.get(ast.unparse(node), (HOLE,))


def _with_helpers(statements: list[ast.stmt], definitions: dict[str, ast.stmt]) -> str:
    """The text of `statements`, and of all in the file that they refer to."""
    texts = list(map(ast.unparse, statements))
    left = dict(definitions)
    for text in texts:
        for word in re.findall(r"\w+", text):
            if used := left.pop(word, None):
                parts = used.body if isinstance(used, ast.FunctionDef) else [used]
                texts += map(ast.unparse, parts)
    return "\n".join(texts)
