"""One run of `report`, from the audit to the write."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matrixaudit.audit import Options, open_repository
from matrixaudit.findings import Severity
from matrixaudit.github import Repository
from matrixaudit.publish.pulls import Clone, open_clone
from matrixaudit.publish.weekly import files, html, markdown
from matrixaudit.publish.weekly.auditing import Audit, audit_of
from matrixaudit.publish.weekly.destinations import Destination, MarkdownFile
from matrixaudit.publish.weekly.document import Document
from matrixaudit.publish.weekly.issue import TrackingIssue
from matrixaudit.publish.weekly.observing import Observations, observe
from matrixaudit.publish.weekly.sections import content_of
from matrixaudit.publish.weekly.state import State
from matrixaudit.publish.weekly.tracking import advance
from matrixaudit.tree import git

Progress = Callable[[str], None]

_SPARE_REQUESTS = 2


@dataclass(frozen=True, kw_only=True)
class Request:
    """Each is the command line's option of that name."""

    output: Path | None
    issue: bool
    author: str | None
    html: Path | None
    dry_run: bool
    budget: int


def publish(path: Path, options: Options, request: Request, progress: Progress) -> str:
    """Returns what is to be printed. Raises `AuditError`."""
    clone = open_clone(path, options)
    repository = clone.repository
    if repository:
        repository.client.budget = request.budget
        progress(f"Asking GitHub about {repository.name}, within {request.budget:,} requests.")
    destination = _destination(clone, request)
    if destination:
        destination.read()  # to fail before the work is done
    # Enough to find the issue again, write it, and look for a write whose reply was lost.
    reserve = (
        2 * repository.client.requests + _SPARE_REQUESTS if repository and request.issue else 0
    )

    progress("Auditing the workflows.")
    audit = audit_of(open_repository(path, options, connect=lambda: repository))
    seen = _observed(audit, repository, request.budget, reserve, progress) if repository else None
    around = destination.read() if destination else Document()
    state = advance(around.state, audit)
    content = content_of(audit, state, seen)
    limit = destination.max_characters if destination else None
    text = markdown.render(content, around, _files_url(audit, repository), limit)

    if destination and not request.dry_run:
        progress(destination.write(text, has_news=_has_news(around.state, state)))
    if request.html and not request.dry_run:
        files.write(request.html, html.render(content))
        progress(f"Wrote {request.html}.")
    if repository:
        progress(f"Used {repository.client.requests:,} of {request.budget:,} requests.")
    return text if request.dry_run or destination is None else ""


def _destination(clone: Clone, request: Request) -> Destination | None:
    if request.issue:
        return TrackingIssue(clone.require_repository("--issue"), request.author)
    return MarkdownFile(request.output) if request.output else None


def _observed(
    audit: Audit, repository: Repository, budget: int, reserve: int, progress: Progress
) -> Observations:
    client = repository.client
    client.budget = budget - reserve
    seen = observe(audit, repository, lambda text: progress(f"[{client.requests}/{budget}] {text}"))
    client.budget = budget
    for failure in seen.failures:
        progress(f"Not read: {failure}")
    return seen


def _has_news(last: State | None, state: State) -> bool:
    known = {each.cause for each in last.findings if each.is_open} if last else set()
    grave = (each for each in state.findings if each.severity is not Severity.NOTE)
    return any(each.is_open and each.is_new and each.cause not in known for each in grave)


def _files_url(audit: Audit, repository: Repository | None) -> str | None:
    """Only in a workflow is the commit sure to be on GitHub."""
    server = os.environ.get("GITHUB_SERVER_URL")
    is_below_top = git.ask(audit.report.target.root, "rev-parse", "--show-prefix")
    if not (server and repository and audit.commit) or is_below_top:
        return None
    return f"{server}/{repository.name}/blob/{audit.commit}"
