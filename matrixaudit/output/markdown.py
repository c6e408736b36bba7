"""GitHub's Markdown, in which text from an audited repository stays text."""

import re
from itertools import accumulate
from urllib.parse import quote

from matrixaudit.findings import Finding, Location
from matrixaudit.output.replay import Replay
from matrixaudit.output.terminal import plain, unstyled
from matrixaudit.output.view import View, details, excuse

_SYNTAX = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub finds mentions, references, addresses and emoji after rendering, so no escape stops it.
_LINK = re.compile(r"@|#(?=\d)|\bgh-(?=\d)|:(?=//|[\w+-]+:)|www(?=\.)", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "\u200b"
_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_MAX_BYTES = 1_000_000
"""GitHub drops a job summary of over 1 MiB."""


def text(raw: str) -> str:
    """One line that shows as `raw`, anywhere, and links to or notifies nothing."""
    unlinked = _LINK.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", plain(raw).strip(" "))
    escaped = _SYNTAX.sub(r"\\\g<0>", unlinked)
    return _LIST_NUMBER.sub(r"\g<0>\\", escaped).translate(_HTML)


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


def finding(each: Finding, *, files_url: str | None = None, replay: Replay | None = None) -> str:
    """One item of a list, without a final newline."""
    age = " (existing)" * (each.state == "existing")
    heading = f"- **{each.severity}** {code(each.rule)}: {prose(each.message)}{age}"
    lines = [f"at: {place(each.location, files_url)}" + f", {prose(each.label)}" * bool(each.label)]
    for name, detail in details(each):
        hops = (place(hop, files_url) for hop in each.trace)
        lines.append(f"{name}: {' → '.join(hops) if name == 'chain' else prose(detail)}")
    if each.witness:
        lines.append(f"replay: {code((replay or Replay()).command(each))}")
    return "\n".join([heading, *(f"  - {line}" for line in lines)])


def report(view: View, files_url: str | None = None) -> str:
    """The findings of `check`, small enough for a job summary."""
    result = view.report
    items = [finding(each, files_url=files_url, replay=view.replay) for each in view.findings]
    items += [f"{_brief('waived', w.finding)}\n  - reason: {text(excuse(w))}" for w in view.waived]
    items += [_brief("fixed", each) for each in result.fixed]
    if "note" in view.shows:
        items += [
            f"- **unresolved** {place(Location(file, line), files_url)}: {prose(reason)}"
            for file, line, reason in result.unresolved
        ]
    sizes = accumulate(len(item.encode()) + 1 for item in items)
    fitting = sum(size <= _MAX_BYTES for size in sizes)
    items[fitting:] = [f"- and {len(items) - fitting:,} more"] * (fitting < len(items))
    tally, scope = (text(unstyled(" ".join(lines))) for lines in (view.tally(), view.scope()))
    return "\n\n".join(filter(None, ["## matrixaudit", tally, "\n".join(items), scope])) + "\n"


def _brief(fate: str, each: Finding) -> str:
    return f"- **{fate}** {code(each.rule)} in {code(each.location.file)}: {prose(each.message)}"
