"""What a step leaves unknown, turned into facts of which a scenario can assume something."""

import re

from matrixaudit.expressions import Scope
from matrixaudit.unknown import HOLE_PATTERN, Unknown, alternatives, as_unknown, hole, is_known


def as_fact(text: str, name: str, scope: Scope) -> str:
    """One of the values of `text` if they are known, else `text` with its holes called `name`."""
    if is_known(text) or _is_named(text):
        return text
    if options := alternatives(text):
        return pick(Unknown(name, options=options), scope)

    def rename(found: re.Match[str]) -> str:
        return found[0] if _is_named(found[0]) else hole(Unknown(name))

    return HOLE_PATTERN.sub(rename, text)


def pick(fact: Unknown, scope: Scope) -> str:
    """The option that `fact` has in this scenario."""
    *others, last = fact.options
    return next((option for option in others if scope.decide(fact, "==", option)), last)


def _is_named(text: str) -> bool:
    unknown = as_unknown(text)
    return bool(unknown and unknown.name)
