"""The `matrixaudit` command. Each subcommand is a sibling module, loaded when it is used."""

import importlib
from typing import Any

import click

from matrixaudit.errors import AuditError
from matrixaudit.version import __version__

_COMMANDS = (
    "check",
    "contexts",
    "simulate",
    "census",
    "comment",
    "report",
    "why",
    "init",
    "waive",
    "explain",
)
CANNOT_AUDIT = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"matrixaudit.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AuditError as error:
            from matrixaudit.output.terminal import plain

            click.echo(f"error: {plain(str(error))}", err=True)
            ctx.exit(CANNOT_AUDIT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def matrixaudit() -> None:
    """Audit GitHub Actions for checks that never report, limits that cannot fire and suites
    that run nowhere.

    \b
    Examples:
      matrixaudit check
      matrixaudit check --required "test (ubuntu-latest)"
      matrixaudit simulate --changed docs/guide.md

    Exit status: 0 if nothing fails the audit, 1 if a finding does, 2 if it could not be done.
    """
