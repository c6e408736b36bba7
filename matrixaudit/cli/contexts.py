"""`matrixaudit contexts`."""

from pathlib import Path

import click

from matrixaudit import audit
from matrixaudit.cli.common import audit_options, emit, format_option, path_argument
from matrixaudit.output import json, text_checks


@click.command("contexts")
@path_argument
@audit_options
@format_option()
def command(path: Path, options: audit.Options, format_name: str) -> None:
    """List the check names, and which of them are required.

    \b
    Examples:
      matrixaudit contexts
      matrixaudit contexts --protection ruleset.json --format json
    """
    listing = audit.list_contexts(path, options)
    emit(json.listing(listing) if format_name == "json" else text_checks.listing(listing))
