"""Keeps our one comment on a pull request up to date."""

from matrixaudit.github import AccessError, Repository, UncertainWriteError
from matrixaudit.github.replies import Comment, PullRequest
from matrixaudit.publish.comment.body import MARKER

_ACTIONS_BOT = "github-actions[bot]"
_SUPERSEDED = "See matrixaudit's earlier comment, which is the one that is kept up to date."


def post(
    repository: Repository, pull: PullRequest, body: str, *, has_news: bool, author: str | None
) -> str:
    """Returns what came of it, in words. Raises `GitHubError`.

    GitHub does not tell an app whose token it holds, so any app but Actions must give `author`.
    """
    if repository.pull_request(pull.number).head.sha != pull.head.sha:
        return "No comment was posted: the pull request has a newer commit."
    author = author or repository.login() or _ACTIONS_BOT
    ours = _ours(repository, pull, author)
    if not ours and not has_news:
        return "No comment was posted: there is nothing to say."
    try:
        comment = _written(repository, pull, body, author, ours[0] if ours else None)
        for twin in ours[1:]:  # left by two runs that overlapped
            repository.update_comment(twin.id, _SUPERSEDED)
    except AccessError as error:
        if error.status != 403 or not _gets_read_only_token(pull):
            raise
        return "No comment was posted: a fork's or Dependabot's token cannot write."
    if comment.user and not _is_by(comment, author):
        return f"Commented. To edit it next time, not add another: --author '{comment.user.login}'"
    return f"The comment is up to date: {comment.html_url}"


def _written(
    repository: Repository, pull: PullRequest, body: str, author: str, old: Comment | None
) -> Comment:
    """A write whose reply is lost may have landed, so it is looked for and never repeated."""
    try:
        if old is None:
            return repository.create_comment(pull.number, body)
        return old if _says(old, body) else repository.update_comment(old.id, body)
    except UncertainWriteError:
        for comment in _ours(repository, pull, author):
            if _says(comment, body):
                return comment
        raise


def _ours(repository: Repository, pull: PullRequest, author: str) -> list[Comment]:
    """Anyone can copy the marker, and a reply that quotes us holds it further down."""
    comments = repository.comments(pull.number)
    return [each for each in comments if _is_by(each, author) and each.body.startswith(MARKER)]


def _is_by(comment: Comment, author: str) -> bool:
    return comment.user is not None and comment.user.login.lower() == author.lower()


def _says(comment: Comment, body: str) -> bool:
    return comment.body.strip().splitlines() == body.strip().splitlines()


def _gets_read_only_token(pull: PullRequest) -> bool:
    return pull.is_from_fork or (pull.user is not None and pull.user.login == "dependabot[bot]")
