"""The pattern languages that choose files and branches, each translated to a regular expression.

Patterns come from the audited repository, so matching is cut off rather than left to backtrack.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from matrixaudit.errors import AuditError

if TYPE_CHECKING:
    import regex

MAX_MATCH_SECONDS = 0.25
MAX_REPEAT = 1000
MAX_LENGTH = 10_000
MAX_EXPRESSION_LENGTH = 100_000
_FILTER_TOKEN = re.compile(r"\\.|\[[^\[\]]+\]|\*\*/|\*+|(?<=.)[?+]+|.", re.DOTALL)
_GLOB_TOKEN = re.compile(
    r"\\.|\[[!^]?\]?(?>(?:\[:\w+:\]|[^\]])*)\]|\*\*/|\*+|[?*+@!]\(|.", re.DOTALL
)
_POSIX_TOKEN = re.compile(r"\\.|\[\^?\]?(?>(?:\[:\w+:\]|[^\]])*)\]|.", re.DOTALL)
_EXPRESSION_TOKEN = re.compile(
    r"\\.|\[\^?\]?(?>(?:\\.|\[:\w+:\]|[^\]])*)\]?|\(\?[ims-]*\)|(?P<open>\()(?P<exotic>\?(?![=!<>]|P[<=]|[ims-]*:))?"
    r"|\{(?P<count>[0-9]{1,18})|.",
    re.DOTALL,
)


class PatternError(AuditError):
    """A pattern is malformed or too costly to match."""


class Pattern(NamedTuple):
    """A regular expression, and paths that it is likely to match should no real file do."""

    source: str
    expression: str
    examples: tuple[str, ...] = ()
    prefix: str = ""
    """What every match starts with, which spares trying most files of a tree."""

    def search(self, text: str) -> "regex.Match[str] | None":
        try:
            return self._compiled().search(text, timeout=MAX_MATCH_SECONDS)
        except TimeoutError:
            raise self._too_costly() from None

    def matches(self, text: str) -> bool:
        return self.search(text) is not None

    def find_all(self, text: str) -> "list[regex.Match[str]]":
        try:
            return list(self._compiled().finditer(text, timeout=MAX_MATCH_SECONDS))
        except TimeoutError:
            raise self._too_costly() from None

    def _compiled(self) -> "regex.Pattern[str]":
        compiled = _compile(self.expression)
        if compiled is None:
            raise PatternError(f"the pattern '{self.source[:80]}' cannot be read")
        return compiled

    def _too_costly(self) -> PatternError:
        return PatternError(f"the pattern '{self.source[:80]}' takes too long to match")


class PathSet:
    """The paths that match `any`, `all` or `none` of some patterns and other sets."""

    __slots__ = ("examples", "members", "quantifier")

    def __init__(self, quantifier: Literal["any", "all", "none"], *members: "Paths") -> None:
        self.quantifier = quantifier
        self.members = members
        self.examples: tuple[str, ...] = tuple(path for m in members for path in m.examples)

    def matches(self, path: str) -> bool:
        results = (member.matches(path) for member in self.members)
        if self.quantifier == "all":
            return all(results)
        return any(results) == (self.quantifier == "any")


Paths = Pattern | PathSet


def last_match_wins(sources: Iterable[str], language: Callable[[str], Pattern]) -> PathSet:
    """What a list of patterns includes, where a later `!pattern` takes back an earlier one."""
    runs = groupby(sources, key=lambda source: source.startswith("!"))
    return _included([(no, [language(s.removeprefix("!")) for s in run]) for no, run in runs])


def _included(runs: list[tuple[bool, list[Pattern]]]) -> PathSet:
    """By halves, so that a long list of alternating patterns nests only a few sets deep."""
    if len(runs) <= 1:
        return PathSet("any", *(p for negated, run in runs if not negated for p in run))
    earlier, later = runs[: len(runs) // 2], runs[len(runs) // 2 :]
    taken_back = PathSet("none", *(p for negated, run in later if negated for p in run))
    return PathSet("any", PathSet("all", _included(earlier), taken_back), _included(later))


@lru_cache(maxsize=4096)
def _compile(expression: str) -> "regex.Pattern[str] | None":
    import regex

    if len(expression) > MAX_EXPRESSION_LENGTH or not _is_affordable(expression):
        return None
    try:
        return regex.compile(expression, regex.DOTALL)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError):
        return None


def _is_affordable(expression: str) -> bool:
    """The engine unrolls `+` and `{n}`, so nested ones would exhaust memory, as recursion would."""
    starts = []
    size = last = 0
    for token in _EXPRESSION_TOKEN.finditer(expression):
        if token["exotic"]:
            return False
        if token["open"]:
            starts.append(size)
        elif token[0] == ")" and starts:
            last = size - starts.pop()
        elif token[0] == "+" or token["count"]:
            size += last * int(token["count"] or 1)
        elif not token[0].startswith("("):
            size, last = size + 1, 1
    return size <= 2 * len(expression) + MAX_REPEAT


def _one_of(members: str) -> str:
    """A class of a filter, in which a backwards range matches nothing."""
    kept = re.sub(r"(.)-(.)", lambda span: span[0] * (span[1] <= span[2]), members)
    return "[" + re.escape(kept).replace("\\-", "-") + "]" if kept else "(?!)"


@lru_cache(maxsize=4096)
def filter_glob(source: str) -> Pattern:
    """A branch, tag or path filter of a workflow, in which `?` and `+` repeat a character."""
    pieces: list[str] = []
    for token in _FILTER_TOKEN.findall(_bounded(source)):
        if token == "**/":
            pieces.append("(?:.*/)?")
        elif token.startswith("*"):
            pieces.append("[^/]*" if token == "*" else ".*")
        elif token[0] in "?+" and pieces:
            repeat = token[0] if len(set(token)) == 1 else "*"
            pieces[-1] = f"(?:{pieces[-1]}){repeat}"
        elif len(token) > 2:
            pieces.append(_one_of(token[1:-1]))
        else:
            pieces.append(re.escape(token[-1]))
    examples = _examples(re.sub("[?+]", "", source))
    return Pattern(source, rf"\A{''.join(pieces)}\Z", examples, _literal_prefix(source))


@lru_cache(maxsize=4096)
def path_glob(source: str) -> Pattern:
    """A glob as picomatch and most tools read it: `**`, braces, extglobs, and dot files too."""
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    text = _bounded(source).removeprefix("./")
    if negated := re.fullmatch(r"!\(([^()/]*/[^()]*)\)", text):  # wcmatch stops at the `/`
        # In there, picomatch's first `**/` needs a folder, and its `**|` is `*|`.
        choices = re.sub(r"(?<![^|])\*\*/", "*/**/", negated[1]).replace("**|", "*|")
        inside = path_glob(f"({choices})" if "|" in choices else choices)
        return Pattern(source, rf"\A(?!{inside.expression})", ("new",))
    text = _for_wcmatch(text)
    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.DOTGLOB | glob.FORCEUNIX
    # picomatch lets `a/**` match `a` itself.
    texts = [text, text[:-3]] if text.endswith("/**") and text[-4:-3] != "*" else [text]
    limit = min(MAX_REPEAT, MAX_EXPRESSION_LENGTH // (len(text) + 1))
    try:
        expressions, _ = glob.translate(texts, flags=flags, limit=limit)
    except (PatternLimitException, RecursionError):
        raise PatternError(f"the pattern '{source[:80]}' is too large") from None
    first_choice = re.sub(r"\{([^,{}]*)[^{}]*\}|[@+]?\(([^|()]*)[^()]*\)", r"\1\2", text)
    expression = "|".join(expressions) or "(?!)"
    return Pattern(source, expression, _examples(first_choice), _literal_prefix(text))


@lru_cache(maxsize=4096)
def shell_glob(source: str) -> Pattern:
    """A pattern of `case` or `[[ == ]]`, or a git pathspec: `*` crosses `/`."""
    pieces: list[str] = []
    closers: list[str] = []
    for token in _GLOB_TOKEN.findall(_bounded(source)):
        if token[1:] == "(" and token[0] != "\\":
            pieces.append("(?!(?:" if token == "!(" else "(?:")
            closers.append({"!(": r")\Z).*", "@(": ")"}.get(token, ")" + token[0]))
        elif closers and token in "|)":
            pieces.append("|" if token == "|" else closers.pop())
        elif token[0] == "*":
            pieces.append(".*/" if token == "**/" else ".*")
        elif token[0] == "[" and len(token) > 2:
            pieces.append(re.sub(r"^\[!", "[^", token))
        else:
            pieces.append("." if token == "?" else re.escape(token[-1]))
    return Pattern(source, rf"\A{''.join(pieces)}\Z", _examples(source), _literal_prefix(source))


@lru_cache(maxsize=4096)
def posix_regex(source: str, *, extended: bool = True) -> Pattern:
    """A regular expression of `grep`, `sed` or `[[ =~ ]]`, basic or extended."""
    pieces: list[str] = []
    for token in _POSIX_TOKEN.findall(_bounded(source)):
        if token in (r"\<", r"\>"):
            token = r"\b"
        elif not extended and token[-1] in "(){}|+?" and len(token) <= 2:
            token = token[1] if len(token) == 2 else "\\" + token
        pieces.append(token)
    return Pattern(source, "".join(pieces), _regex_examples("".join(pieces)))


def _for_wcmatch(glob: str) -> str:
    """Spell out what picomatch alone understands."""
    # `**.js` and `**{.js,.ts}` are recursive, though `src/**.js` is not.
    glob = re.sub(r"\A\*\*(?=(?:\.\w+)+\Z)|(?<![^/])\*\*(?=\{)", "**/*", glob)
    # `(a|b)` is a choice, and may hold a `/`.
    choice = r"(?<![?*+@!(|\\])@?\(([^()|]*\|[^()]*)\)"
    glob = re.sub(choice, lambda found: "{" + found[1].replace("|", ",") + "}", glob)
    # `[id]` is also a name.
    return re.sub(r"(?<![^/])\[(\w+)\]", r"@([\1]|\\[\1\\])", glob)


def _bounded(source: str) -> str:
    if len(source) > MAX_LENGTH:
        raise PatternError(f"a pattern is longer than {MAX_LENGTH:,} characters")
    return source


def _literal_prefix(glob: str) -> str:
    literal = re.split(r"[^\w./-]|//", glob, maxsplit=1)[0]
    return literal[:-1]  # what follows may make the last character optional


def _examples(glob: str) -> tuple[str, ...]:
    path = re.sub(r"\[[!^]?(.)[^\[\]]*\]", r"\1", glob.replace("**/", ""))
    return (re.sub(r"\*+", "new", path).replace("?", "x").replace("\\", ""),)


def _regex_examples(expression: str) -> tuple[str, ...]:
    """One guess at a path for each alternative. A wrong guess is dropped when it is tried."""
    before, _, rest = expression.partition("(")
    inside, _, after = rest.partition(")")
    if "|" in before or "(" in inside:
        choices = re.split(r"[|()]", expression)
    else:
        choices = [before + choice + after for choice in inside.split("|")]
    guesses = []
    for choice in choices[:32]:
        path = re.sub(r"(?:(?<!\\)\.|\[[^\]]*\])[*+]", "new", choice)
        path = re.sub(r"[\\^$?]", "", path)
        start = "new" if path.startswith(".") and "^" not in choice else ""
        guesses.append(start + path + ("new" if path.endswith("/") else ""))
    return tuple(filter(None, guesses))
