"""A rule's id as an argument: checked, and completed in the shell."""

from difflib import get_close_matches

import click
from click.shell_completion import CompletionItem

from matrixaudit.cli.common import Decorator
from matrixaudit.rules import RULES


def rule_argument(*, required: bool) -> Decorator:
    return click.argument("rule", required=required, callback=_checked, shell_complete=_completions)


def _checked(_context: click.Context, _argument: click.Parameter, text: str | None) -> str | None:
    if text is None or text in RULES:
        return text
    holding = [rule for rule in sorted(RULES) if text.lower() in rule]
    near = holding or get_close_matches(text.lower(), RULES, n=1)
    hint = f"did you mean {' or '.join(near)}?" if near else "`matrixaudit explain` lists them"
    raise click.BadParameter(f"there is no rule {text!r}; {hint}")


def _completions(
    _context: click.Context, _argument: click.Parameter, start: str
) -> list[CompletionItem]:
    fitting = (rule for rule in sorted(RULES.values()) if rule.id.startswith(start))
    return [CompletionItem(rule.id, help=rule.summary) for rule in fitting]
