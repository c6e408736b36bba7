"""`matrixaudit check`."""

import functools
import os
import shutil
import sys
from pathlib import Path

import click

from matrixaudit import audit
from matrixaudit.cli import fixing
from matrixaudit.cli.common import audit_options, emit, format_option
from matrixaudit.errors import AuditError
from matrixaudit.findings import Severity
from matrixaudit.output import github, json, markdown, sarif, text
from matrixaudit.output.replay import Replay
from matrixaudit.output.terminal import plain
from matrixaudit.output.view import View

_FILE = click.Path(path_type=Path, readable=False)


@click.command("check")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@audit_options
@click.option("--base", metavar="REV", help="Fail only on findings that this revision lacks.")
@click.option("--baseline", metavar="FILE", type=_FILE, help="Or on those that this file lacks.")
@click.option("--write-baseline", metavar="FILE", type=_FILE, help="Accept today's findings.")
@fixing.flags
@format_option("github", "sarif", "markdown")
@click.option(
    "--fail-on",
    type=click.Choice((*map(str, Severity), "never")),
    default="block",
    show_default=True,
    help="The lowest severity that gives exit status 1.",
)
@click.option(
    "--show",
    type=click.Choice(("note", "existing", "waived")),
    multiple=True,
    help="List these, which are otherwise counted. Repeats.",
)
def command(
    paths: tuple[Path, ...],
    options: audit.Options,
    base: str | None,
    baseline: Path | None,
    write_baseline: Path | None,
    fix: bool,
    diff: bool,
    format_name: str,
    fail_on: str,
    show: tuple[str, ...],
) -> None:
    """Say what is wrong.

    The whole repository is analysed. A PATH below its root narrows what is shown and what fails.

    \b
    Examples:
      matrixaudit check
      matrixaudit check .github/workflows/ci.yml
      matrixaudit check --protection ruleset.json --merge-queue
      matrixaudit check --base origin/main --format github
    """
    if write_baseline and (baseline or fix or diff):
        raise click.UsageError("--write-baseline does not go with --baseline, --fix or --diff")
    check = functools.partial(audit.check, paths, options, base=base, baseline=baseline)
    report = check(write_baseline=write_baseline)
    if (fix or diff) and fixing.run(report, options, writes=fix):
        report = check()
    if not diff:
        shows = {*show, *["note"] * (fail_on == "note")}
        emit(_rendered(View(report, shows, Replay.of(report.target, options)), format_name))
    if write_baseline:
        click.echo(
            plain(f"Wrote {write_baseline}. Commit it, and give it to --baseline."), err=True
        )
    if report.fails(fail_on):
        raise click.exceptions.Exit(1)


def _rendered(view: View, format_name: str) -> str:
    match format_name:
        case "json":
            return json.report(view.report)
        case "sarif":
            return sarif.report(view.report)
        case "markdown":
            return markdown.report(view)
        case "github":
            _write_job_summary(view)
            click.echo(text.report(view), nl=False, err=True, color=False)  # for the job's log
            return github.annotations(view)
    return text.report(view, shutil.get_terminal_size().columns if sys.stdout.isatty() else None)


def _write_job_summary(view: View) -> None:
    if not (file := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    server, name, sha = (os.environ.get(f"GITHUB_{k}") for k in ("SERVER_URL", "REPOSITORY", "SHA"))
    commit = view.report.target.commit or sha
    files_url = f"{server}/{name}/blob/{commit}" if server and name and commit else None
    try:
        with Path(file).open("a", encoding="utf-8") as summary:
            summary.write(markdown.report(view, files_url))
    except OSError as error:
        raise AuditError(f"cannot write the job summary to {file}: {error.strerror}") from None
