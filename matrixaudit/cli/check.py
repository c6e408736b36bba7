"""`matrixaudit check`."""

from pathlib import Path

import click

from matrixaudit import audit
from matrixaudit.cli.common import audit_options, emit, format_option
from matrixaudit.findings import Severity
from matrixaudit.output import json, text


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@audit_options
@format_option()
@click.option(
    "--fail-on",
    type=click.Choice((*map(str, Severity), "never")),
    default="block",
    show_default=True,
    help="The lowest severity that gives exit status 1.",
)
@click.option("--show", type=click.Choice(["note"]), help="Print notes and what is unresolved.")
def command(
    paths: tuple[Path, ...],
    options: audit.Options,
    format_name: str,
    fail_on: str,
    show: str | None,
) -> None:
    """Say what is wrong.

    \b
    Examples:
      matrixaudit check
      matrixaudit check --protection ruleset.json --merge-queue
      matrixaudit check --ref origin/main --format json
    """
    report = audit.check(paths[0] if paths else Path(), options)
    if format_name == "json":
        emit(json.report(report))
    else:
        same_tree = [*map(str, paths[:1]), *(["--ref", options.ref] if options.ref else [])]
        emit(
            text.report(report, shows_notes=bool(show) or fail_on == "note", replay_with=same_tree)
        )
    worst = min((finding.severity.rank for finding in report.findings), default=len(Severity))
    if fail_on != "never" and worst <= Severity(fail_on).rank:
        raise click.exceptions.Exit(1)
