"""`matrixaudit explain`."""

from collections.abc import Iterator

import click

from matrixaudit.cli.common import emit
from matrixaudit.cli.rule_ids import rule_argument
from matrixaudit.output.terminal import styled
from matrixaudit.rules import RULES, manual

_DIFF_STYLES = {"-": "red", "+": "green"}


@click.command("explain")
@rule_argument(required=False)
def command(rule: str | None) -> None:
    """Print a rule's trap, an example and its repair.

    Without RULE, list the rules.

    \b
    Examples:
      matrixaudit explain
      matrixaudit explain context-skipped
    """
    emit("".join(f"{line}\n" for line in (_entry(rule) if rule else _index())))


def _index() -> Iterator[str]:
    width = max(map(len, RULES))
    for rule, summary, *_ in sorted(RULES.values()):
        yield f"{styled(rule.ljust(width), 'bold')}  {manual.usual_severity(rule):5}  {summary}"


def _entry(rule: str) -> Iterator[str]:
    yield f"{styled(rule, 'bold')}: {RULES[rule].summary}\n"
    language = ""
    for line in manual.entry(rule).splitlines():
        if line.startswith("```"):
            language = line[3:]
        elif language:
            style = _DIFF_STYLES.get(line[:1], "") if language == "diff" else ""
            yield styled(f"    {line}".rstrip(), style)
        else:
            yield styled(line[3:], "bold") if line.startswith("## ") else line
