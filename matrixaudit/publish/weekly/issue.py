"""The one tracking issue."""

from collections.abc import Iterator

from matrixaudit.github import Repository
from matrixaudit.github.replies import Issue
from matrixaudit.publish import posts
from matrixaudit.publish.weekly.document import Document, has_report, parse

TITLE = "Weekly CI report (matrixaudit)"


class TrackingIssue:
    """Every method raises `AuditError`."""

    def __init__(self, repository: Repository, author: str | None) -> None:
        self._repository = repository
        self._authors = posts.Authors(repository, author)
        self._issue: Issue | None = None

    def read(self) -> Document:
        self._issue = issue = min(self._candidates(), key=_unlikeliness, default=None)
        return parse(issue.body or "", f"issue {issue.number}") if issue else Document()

    def fits(self, text: str) -> bool:
        return posts.fits(text)

    def write(self, text: str, *, has_news: bool) -> str:
        """Replaces what was last read, and returns what came of it in words."""
        old = self._issue

        def write() -> Issue:
            if old is None:
                return self._repository.create_issue(TITLE, text)
            state = "open" if has_news and old.state == "closed" else None
            return self._repository.update_issue(old.number, text, state=state)

        issue = posts.write_once(write, self._candidates, text)
        remark = " It stays closed: nothing is new." * (issue.state == "closed")
        return f"{'Updated' if old else 'Opened'} {issue.html_url}.{remark}"

    def _candidates(self) -> Iterator[Issue]:
        """Ours that have the title or a report, up to the first that leaves no doubt."""
        for author in self._authors:
            for issue in self._repository.issues(state="all", creator=author):
                is_marked = issue.title == TITLE or has_report(issue.body or "")
                if is_marked and self._authors.wrote(issue):
                    yield issue
                    if not any(_doubts(issue)):
                        return


def _unlikeliness(issue: Issue) -> tuple[int, ...]:
    return *_doubts(issue), issue.number


def _doubts(issue: Issue) -> tuple[bool, ...]:
    """The ways in which it is not plainly the tracking issue, the weightiest first."""
    return not has_report(issue.body or ""), issue.title != TITLE, issue.state != "open"
