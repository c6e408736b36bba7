"""Files that GitHub refuses, and keys that it may be ignoring."""

import difflib
from collections.abc import Iterator

from matrixaudit.findings import Finding, Location, Severity
from matrixaudit.rules.analysis import Analysis
from matrixaudit.rules.registry import rule
from matrixaudit.workflows import UnreadableFileError


@rule("workflow-invalid", "A file that GitHub cannot run")
def workflow_invalid(analysis: Analysis) -> Iterator[Finding]:
    for error in analysis.catalog.errors:
        if isinstance(error, UnreadableFileError):  # it is we who cannot read it
            continue
        yield Finding(
            severity=Severity.BLOCK,
            message=error.reason,
            help="mend the file: until then none of its jobs runs, and none of its checks reports",
            location=Location(error.file, error.line, error.column),
            workflow=error.file,
        )


@rule("key-unknown", "A key that is not known, and may be misspelt")
def key_unknown(analysis: Analysis) -> Iterator[Finding]:
    for workflow in analysis.catalog.workflows.values():
        for key, known in dict.fromkeys(workflow.unknown_keys):
            near = difflib.get_close_matches(key.text.lower(), sorted(known), 1, 0.8)
            yield Finding(
                severity=Severity.WARN if near else Severity.NOTE,
                message=f"unknown key '{key.text}'",
                help=f"did you mean '{near[0]}'?"
                if near
                else "if GitHub added it lately, know that the audit does not take it into account",
                location=key.location,
                workflow=workflow.file,
                subject=key.text,
            )
