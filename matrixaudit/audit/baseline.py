"""Findings stored in a file, to be compared with later.

The format is a part of `check`'s JSON. It leaves out positions, so that it changes only when the
findings do.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from matrixaudit.audit.storing import replace_file
from matrixaudit.errors import AuditError, SourceError
from matrixaudit.findings import Finding, Location, Severity
from matrixaudit.unknown import display

SCHEMA = 1
_REWRITE = "write it again with --write-baseline"


class _Stored(BaseModel):
    rule: str
    severity: Severity
    file: str
    message: str
    step: str | None = None
    jobs: list[str]
    contexts: list[str]
    suites: list[str]
    fingerprint: str


class _Baseline(BaseModel):
    findings: list[_Stored]


def write_baseline(file: Path, findings: Iterable[Finding]) -> None:
    """Raises `AuditError`."""
    stored = [
        _Stored(
            rule=each.rule,
            severity=each.severity,
            file=display(each.location.file),
            message=display(each.message),
            step=each.step and display(each.step),
            jobs=sorted(each.jobs),
            contexts=sorted(map(display, each.contexts)),
            suites=sorted(map(display, each.suites)),
            fingerprint=each.fingerprint,
        )
        for each in findings
    ]
    stored.sort(key=lambda each: (each.file, each.rule, each.fingerprint))
    document = {"schema": SCHEMA, "findings": [each.model_dump(mode="json") for each in stored]}
    try:
        replace_file(file, f"{json.dumps(document, indent=2, ensure_ascii=False)}\n".encode())
    except OSError as error:
        raise AuditError(f"cannot write the baseline {file}: {error.strerror}") from None


def read_baseline(file: Path) -> list[Finding]:
    """Raises `AuditError`."""
    return [
        Finding(
            rule=each.rule,
            severity=each.severity,
            message=each.message,
            help="",
            location=Location(each.file),
            step=each.step,
            jobs=tuple(each.jobs),
            contexts=tuple(each.contexts),
            suites=tuple(each.suites),
            fingerprint=each.fingerprint,
        )
        for each in _validated(_document(file), file).findings
    ]


def _document(file: Path) -> object:
    try:
        return json.loads(file.read_bytes())
    except OSError as error:
        raise AuditError(f"cannot read the baseline {file}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        reason = f"the baseline is damaged ({error.msg}); {_REWRITE}"
        raise SourceError(reason, str(file), error.lineno) from None
    except (ValueError, RecursionError):
        raise SourceError(f"the baseline is not JSON in UTF-8; {_REWRITE}", str(file)) from None


def _validated(document: object, file: Path) -> _Baseline:
    version = document.get("schema") if isinstance(document, dict) else None
    if isinstance(version, int) and version > SCHEMA:
        raise AuditError(f"the baseline {file} is of version {version}; upgrade matrixaudit")
    if version != SCHEMA:
        raise AuditError(f"{file} is no baseline; write one with --write-baseline")
    try:
        return _Baseline.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        where = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        raise AuditError(f"the baseline {file} is damaged ({where}); {_REWRITE}") from None
