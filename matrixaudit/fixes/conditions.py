"""An `if` as the terms of an `&&`, each in its author's words."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from matrixaudit.expressions import Expression, parse_condition, status_functions
from matrixaudit.fixes.editing import Draft, EditError, Keys

_TOKEN = re.compile(r"'[^']*'|&&|[()\[\]]")
_SPACING = re.compile(r"('[^']*')|\s+")


class Terms(NamedTuple):
    texts: tuple[str, ...] = ()
    is_wrapped: bool = False
    """Whether it is written inside `${{ }}`."""

    @property
    def statuses(self) -> "Terms":
        """Those that call a status function, which means one thing on a job, another on a step."""
        return self.split(_is_status)[1]

    @property
    def plain(self) -> "Terms":
        """The others."""
        return self.split(_is_status)[0]

    def split(self, fits: Callable[[Expression], bool]) -> tuple["Terms", "Terms"]:
        """Those with no part that `fits`, and those with one."""
        having = tuple(text for text in self.texts if any(map(fits, parse_condition(text).walk())))
        lacking = tuple(text for text in self.texts if text not in having)
        return self._replace(texts=lacking), self._replace(texts=having)

    def parts(self) -> Iterator[Expression]:
        return (part for text in self.texts for part in parse_condition(text).walk())

    def __and__(self, other: "Terms") -> "Terms":
        texts = {parse_condition(text): text for text in (*self.texts, *other.texts)}
        return Terms(tuple(texts.values()), other.is_wrapped if other.texts else self.is_wrapped)

    def __str__(self) -> str:
        is_joined = len(self.texts) > 1
        text = " && ".join(f"({t})" if is_joined and _is_bare_or(t) else t for t in self.texts)
        # To YAML, a leading `!` starts a tag.
        return f"${{{{ {text} }}}}" if self.is_wrapped or text.startswith(("!", "'")) else text


def read_if(draft: Draft, holder: Keys) -> Terms:
    """The condition of a job or a step. Raises `EditError`."""
    node = draft.node(holder).get("if")
    if node is None or node.value is None or not node.text.strip():
        return Terms()
    text = node.text.lower() if isinstance(node.value, bool) else node.text
    if parse_condition(text).operator == "text":
        raise EditError("the `if` has text outside `${{ }}`, so it is always true", *node.location)
    is_wrapped = text.startswith("${{")
    text = _SPACING.sub(lambda found: found[1] or " ", text[3:-2] if is_wrapped else text).strip()
    is_conjunction = parse_condition(text).operator == "&&"
    return Terms(tuple(_split(text)) if is_conjunction else (text,), is_wrapped)


def write_if(draft: Draft, holder: Keys, terms: Terms) -> None:
    fields = draft.node(holder).mapping
    if terms.texts:
        # Near the top, but not below a script or a list of inputs.
        usual = (key for key in ("needs", "name", *list(fields)[:1]) if key in fields)
        after = next((k for k in usual if k == "needs" or _is_one_line(draft, (*holder, k))), None)
        draft.put(holder, "if", str(terms), after=after)
    elif "if" in fields:
        draft.remove((*holder, "if"))


def guard(draft: Draft, holder: Keys, terms: Terms) -> None:
    """Lets a job or a step run only if `terms` hold too. They come first, to shield its own."""
    own = read_if(draft, holder)
    if len((terms & own).texts) > len(own.texts):
        write_if(draft, holder, terms & own)


def _is_one_line(draft: Draft, keys: Keys) -> bool:
    node = draft.node(keys)
    return node.start[0] == node.end[0]


def _split(text: str) -> Iterable[str]:
    """At each `&&` outside brackets and quotes."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([") - (token[0] in ")]")
        if token[0] == "&&" and depth == 0:
            yield text[start : token.start()].strip()
            start = token.end()
    yield text[start:].strip()


def _is_status(part: Expression) -> bool:
    return bool(status_functions(part))


def _is_bare_or(text: str) -> bool:
    return parse_condition(f"{text} && true").operator == "||"
