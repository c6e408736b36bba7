"""Commit statuses and checks that a step posts under a name of its own choice."""

import re

from matrixaudit.shell.result import Effects
from matrixaudit.tree import Tree
from matrixaudit.unknown import HOLE

_ENDPOINT = re.compile(r"/statuses/|/check-runs\b")
_CALL = re.compile(
    r"createCommitStatus|create_?[sS]tatus|checks\.create|create_check_run|/statuses/"
)
_FIELD = re.compile(r"(?:-[fF]|--(?:raw-)?field=)?(?:context|name)=(.*)", re.DOTALL)
_PROPERTY = re.compile(
    r"""\b(context|name)["']?\s*[:=]\s*(?:(["'`])([^\n]{1,300}?)\2|([A-Za-z_][\w.]*))"""
)


def posted_by_commands(effects: Effects, tree: Tree) -> tuple[str, ...]:
    """With `gh api` or `curl`, or from a program in another language."""
    names: list[str] = []
    for command in effects.commands:
        if command.program in ("gh", "curl") and any(map(_ENDPOINT.search, command.args)):
            fields = [found[1] for arg in command.args if (found := _FIELD.fullmatch(arg))]
            names += fields or _names_in(" ".join(command.args), "/check-runs" in str(command.args))
        elif command.script and not command.followed:
            names += posted_by_code(tree.read(command.script) or "")
    return tuple(names)


def posted_by_code(code: str) -> tuple[str, ...]:
    if ("tatus" not in code and "check" not in code) or not (calls := _CALL.findall(code)):
        return ()
    return tuple(_names_in(code, any("check" in call for call in calls)))


def _names_in(code: str, is_check: bool) -> list[str]:
    names = []
    for key, _, text, variable in _PROPERTY.findall(code):
        if key == "context" or is_check:
            assigned = (
                re.search(rf"""\b{re.escape(variable)}\s*=\s*(["'`])(.+?)\1""", code)
                if variable
                else None
            )
            names.append(re.sub(r"\$\{[^}]*\}", HOLE, text or (assigned[2] if assigned else HOLE)))
    return names
