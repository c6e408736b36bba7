"""A rule's id as an argument: checked, and completed in the shell."""

from difflib import get_close_matches

import click
from click.shell_completion import CompletionItem

from matrixaudit.rules import RULES


class _RuleId(click.ParamType):
    name = "rule"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value in RULES:
            return value
        holding = [rule for rule in sorted(RULES) if value.lower() in rule]
        near = holding or get_close_matches(value.lower(), RULES, n=1)
        hint = f"did you mean {' or '.join(near)}?" if near else "`matrixaudit explain` lists them"
        self.fail(f"there is no rule {value!r}; {hint}", param, ctx)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        fitting = (rule for rule in sorted(RULES.values()) if rule.id.startswith(incomplete))
        return [CompletionItem(rule.id, help=rule.summary) for rule in fitting]


RULE_ID = _RuleId()
