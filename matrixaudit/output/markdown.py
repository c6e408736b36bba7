"""GitHub's Markdown, in which text from an audited repository stays text."""

import re
import shlex
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from matrixaudit.findings import Finding, Location
from matrixaudit.output.terminal import plain

_SYNTAX = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\d)[.)](?= |$)")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub finds mentions, references, addresses and emoji after rendering, so no escape stops it.
_LINK = re.compile(r"@|#(?=\d)|\bgh-(?=\d)|:(?=//|[\w+-]+:)|www(?=\.)", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "\u200b"
_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")


def text(raw: str) -> str:
    """One line that shows as `raw`, anywhere, and links to or notifies nothing."""
    unlinked = _LINK.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", plain(raw).strip(" "))
    return _SYNTAX.sub(r"\\\g<0>", unlinked).translate(_HTML)


def code(raw: str, *, in_table: bool = False) -> str:
    """Inline code. Unlike `text` it copies exactly, so it suits names and commands."""
    content = plain(raw) or " "
    fence = "`" * (max(map(len, re.findall("`+", content)), default=0) + 1)
    padding = " " * (content != content.strip("` "))
    span = f"{fence}{padding}{content}{padding}{fence}"
    return span.replace("|", r"\|") if in_table else span


def prose(raw: str, *, in_table: bool = False) -> str:
    """Like `text`, for a sentence of ours: what it has between backticks is shown as code."""
    parts = _CODE_SPAN.split(raw)
    return "".join(
        code(part, in_table=in_table) if index % 2 else _spaced_text(part)
        for index, part in enumerate(parts)
    ).strip(" ")


def _spaced_text(raw: str) -> str:
    return " " * raw.startswith(" ") + text(raw) + " " * raw.endswith(" ")


def place(location: Location, files_url: str | None = None) -> str:
    """`file:line`, as a link if `files_url` is given, such as `https://HOST/O/R/blob/COMMIT`."""
    label = code(str(location))
    if files_url is None:
        return label
    return f"[{label}]({files_url}/{quote(location.file, errors='replace')}#L{location.line})"


def finding(each: Finding, *, files_url: str | None = None, replay_with: Sequence[str] = ()) -> str:
    """One item of a list, without a final newline. `replay_with` go before the witness's own."""
    heading = f"- **{each.severity}** {code(each.rule)}: {prose(each.message)}"
    return "\n".join([heading, *(f"  - {line}" for line in _lines(each, files_url, replay_with))])


def _lines(each: Finding, files_url: str | None, replay_with: Sequence[str]) -> Iterator[str]:
    yield f"at: {place(each.location, files_url)}" + f", {prose(each.label)}" * bool(each.label)
    if each.witness:
        yield f"when: {prose(each.witness.summary)}"
    if len(each.trace) > 1:
        yield "chain: " + " → ".join(place(hop, files_url) for hop in each.trace)
    yield from (f"{heading}: {prose(detail)}" for heading, detail in each.details)
    yield f"help: {prose(each.help)}"
    if each.witness:
        command = ["matrixaudit", "simulate", *replay_with, *each.witness.args]
        yield f"replay: {code(shlex.join(command))}"
