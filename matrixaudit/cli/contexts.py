"""`matrixaudit contexts`."""

from pathlib import Path

import click

from matrixaudit import audit
from matrixaudit.cli.common import audit_options, emit, format_option, path_argument
from matrixaudit.errors import AuditError
from matrixaudit.output import json, text_checks
from matrixaudit.output.terminal import counted, plain, protection_source
from matrixaudit.protection import save_protection


@click.command("contexts")
@path_argument
@click.option(
    "--save",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Store the required checks, for --protection to read without the network.",
)
@audit_options
@format_option()
def command(path: Path, save: Path | None, options: audit.Options, format_name: str) -> None:
    """List the check names, and which of them are required.

    \b
    Examples:
      matrixaudit contexts
      matrixaudit contexts --protection ruleset.json --format json
      matrixaudit contexts --save .github/required-checks.json
    """
    if save:
        _save(path, options, save)
    listing = audit.list_contexts(path, options)
    emit(json.listing(listing) if format_name == "json" else text_checks.listing(listing))


def _save(path: Path, options: audit.Options, file: Path) -> None:
    analysis, target = audit.open_repository(path, options)
    if analysis.protection is None:
        raise AuditError(
            "nothing to save: no required checks are known; give a token or --required"
        )
    save_protection(analysis.protection, target.branch, file)
    saved = counted(len(analysis.protection.contexts), "required context")
    click.echo(f"Saved {saved} {protection_source(target)} to {plain(str(file))}.", err=True)
