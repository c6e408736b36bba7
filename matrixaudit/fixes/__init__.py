"""Edits to the audited repository, each proved by a second audit."""

from matrixaudit.fixes import kinds  # noqa: F401 - registers them
from matrixaudit.fixes.files import Change, create, patch_lines, rewrite
from matrixaudit.fixes.planning import Plan, plan_fixes

__all__ = ["Change", "Plan", "create", "patch_lines", "plan_fixes", "rewrite"]
