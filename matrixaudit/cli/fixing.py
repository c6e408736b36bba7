"""`check --fix` and `check --diff`.

`check` takes `@fixing.flags`, which passes it `fix` and `diff`, and then, with its report in hand:

    if (fix or diff) and fixing.run(report, options, writes=fix):
        report = ...  # files were written, so audit again
    if not diff:
        ...  # print the report; under `--diff`, standard output holds the patch alone

The exit status is that of the last report. Only findings of `report` are fixed, so narrow it first.
"""

from collections.abc import Callable

import click

from matrixaudit.audit import Options, Report


def flags(command: Callable[..., None]) -> Callable[..., None]:
    fix = click.option("--fix", is_flag=True, help="Make the edits that a second audit proves.")
    diff = click.option("--diff", is_flag=True, help="Print those edits as a patch instead.")
    return fix(diff(command))


def run(report: Report, options: Options, *, writes: bool) -> bool:
    """Writes or prints the fixes, and tells of each on standard error. True if files changed."""
    raise click.UsageError("--fix and --diff are not available yet")
