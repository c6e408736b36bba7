"""The pull request comment: what a change does to the audit, kept in one place."""

from matrixaudit.publish.comment.body import body_of
from matrixaudit.publish.comment.posting import post
from matrixaudit.publish.comment.reviewing import review

__all__ = ["body_of", "post", "review"]
