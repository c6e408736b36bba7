"""The one tracking issue."""

from matrixaudit.errors import AuditError
from matrixaudit.github import GitHubError, Repository, UncertainWriteError
from matrixaudit.github.replies import Issue
from matrixaudit.publish.weekly.document import Document, has_report, parse

TITLE = "Weekly CI report (matrixaudit)"
_ACTIONS_BOT = "github-actions[bot]"


class TrackingIssue:
    """Every method raises `AuditError`."""

    max_characters: int | None = 65_536

    def __init__(self, repository: Repository, author: str | None) -> None:
        """GitHub does not tell an app whose token it holds, so any but Actions gives `author`."""
        self._repository = repository
        self._authors = dict.fromkeys(filter(None, (author, repository.login(), _ACTIONS_BOT)))
        self._issue: Issue | None = None

    def read(self) -> Document:
        self._issue = issue = self._find()
        return parse(issue.body or "", f"issue {issue.number}") if issue else Document()

    def write(self, text: str, *, has_news: bool) -> str:
        old = self._issue
        try:
            if old is None:
                issue = self._repository.create_issue(TITLE, text)
            else:
                state = "open" if has_news and old.state == "closed" else None
                issue = self._repository.update_issue(old.number, text, state=state)
        except UncertainWriteError as error:
            issue = self._landed(text, error)
        if issue.user and not any(_is_by(issue, author) for author in self._authors):
            return f"Opened {issue.html_url}. To find it next time: --author '{issue.user.login}'"
        remark = " It stays closed: nothing is new." * (issue.state == "closed")
        return f"{'Updated' if old else 'Opened'} {issue.html_url}.{remark}"

    def _find(self) -> Issue | None:
        """Anyone can copy the marks and the title, so only our own issues are looked at."""
        found = []
        for author in self._authors:
            for issue in self._repository.issues(state="all", creator=author):
                if _is_by(issue, author) and (issue.title == TITLE or has_report(issue.body or "")):
                    if not any(_doubts(issue)):
                        return issue
                    found.append(issue)
        return min(found, key=lambda issue: (_doubts(issue), issue.number), default=None)

    def _landed(self, body: str, error: UncertainWriteError) -> Issue:
        """A write whose reply is lost may have landed, so it is looked for and never repeated."""
        try:
            issue = self._find()
        except GitHubError:
            issue = None
        if issue is None or (issue.body or "").split() != body.split():
            raise AuditError(f"{error}; it was not repeated, and running the command again is safe")
        return issue


def _is_by(issue: Issue, author: str) -> bool:
    return issue.user is not None and issue.user.login.lower() == author.lower()


def _doubts(issue: Issue) -> tuple[bool, ...]:
    """The ways in which it is not plainly the tracking issue, the weightiest first."""
    return not has_report(issue.body or ""), issue.title != TITLE, issue.state != "open"
