"""Keeps our one comment on a pull request up to date."""

from matrixaudit.github import AccessError, Repository
from matrixaudit.github.replies import Comment, PullRequest
from matrixaudit.publish.comment.body import MARKER
from matrixaudit.publish.posts import Authors, says, write_once

_SUPERSEDED = "See matrixaudit's earlier comment, which is the one that is kept up to date."


def post(
    repository: Repository, pull: PullRequest, body: str, *, has_news: bool, author: str | None
) -> str:
    """Returns what came of it, in words. Raises `AuditError`."""
    if _has_newer_commit(repository, pull):
        return "No comment was posted: the pull request has a newer commit."
    authors = Authors(repository, author)

    def ours() -> list[Comment]:
        """A reply that quotes us holds the marker further down."""
        comments = repository.comments(pull.number)
        return [c for c in comments if (c.body or "").startswith(MARKER) and authors.wrote(c)]

    def write() -> Comment:
        if not found:
            return repository.create_comment(pull.number, body)
        return found[0] if says(found[0], body) else repository.update_comment(found[0].id, body)

    found = ours()
    if not found and not has_news:
        return "No comment was posted: there is nothing to say."
    try:
        comment = write_once(write, ours, body)
        for twin in found[1:]:  # left by two runs that overlapped
            repository.update_comment(twin.id, _SUPERSEDED)
    except AccessError as error:
        if error.status != 403 or not _gets_read_only_token(pull):
            raise
        return "No comment was posted: a fork's or Dependabot's token cannot write."
    return f"The comment is up to date: {comment.html_url}"


def _has_newer_commit(repository: Repository, pull: PullRequest) -> bool:
    """If that cannot be read, the comment still names the commit that it is about."""
    try:
        return repository.pull_request(pull.number).head.sha != pull.head.sha
    except AccessError:
        return False


def _gets_read_only_token(pull: PullRequest) -> bool:
    return pull.is_from_fork or (pull.user is not None and pull.user.login == "dependabot[bot]")
