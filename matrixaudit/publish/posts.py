"""What the comment and the tracking issue share: whose they are, their size, a careful write."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from matrixaudit.errors import AuditError
from matrixaudit.github import GitHubError, Repository, UncertainWriteError
from matrixaudit.github.replies import Post

P = TypeVar("P", bound=Post)

MAX_BYTES = 65_536
"""GitHub's limit is in characters, of which there are never more than bytes."""
_ACTIONS_BOT = "github-actions[bot]"


class Authors:
    """Those whose posts may be ours: the one that the user names, Actions, and the token's owner.

    A marker proves nothing, since anyone can copy it. Nor does a successful edit, since write
    access allows editing anyone's post. GitHub is asked about the token only where that matters.
    """

    def __init__(self, repository: Repository, named: str | None) -> None:
        self._repository = repository
        self._known = [name.lower() for name in (named, _ACTIONS_BOT) if name]

    def __iter__(self) -> Iterator[str]:
        yield from self._known
        if (owner := self._person or self._app) and owner.lower() not in self._known:
            yield owner

    def wrote(self, post: Post) -> bool:
        if post.user is None:
            return False
        if post.user.login.lower() in self._known:
            return True
        return post.user.login == (self._app if post.user.type == "Bot" else self._person)

    @cached_property
    def _person(self) -> str | None:
        return self._repository.login()

    @cached_property
    def _app(self) -> str | None:
        return self._repository.app_login()


def fits(body: str) -> bool:
    return len(body.encode(errors="replace")) <= MAX_BYTES


def says(post: Post, body: str) -> bool:
    """GitHub may trim a text, and an edit in the browser changes its line ends."""
    return (post.body or "").strip().splitlines() == body.strip().splitlines()


def write_once(write: Callable[[], P], ours: Callable[[], Iterable[P]], body: str) -> P:
    """A write whose reply is lost may have landed, so it is looked for and never repeated."""
    try:
        return write()
    except UncertainWriteError as error:
        with suppress(GitHubError):
            for post in ours():
                if says(post, body):
                    return post
        advice = "it was not repeated, and running the command again is safe"
        raise AuditError(f"{error}; {advice}") from None
