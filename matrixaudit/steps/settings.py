"""The settings that jobs and steps share: `timeout-minutes` and `continue-on-error`."""

import math

from matrixaudit.documents import Node
from matrixaudit.expressions import Scope, equal, to_number
from matrixaudit.workflows import value_of

DEFAULT_JOB_SECONDS = 360 * 60


def time_limit(node: Node | None, scope: Scope) -> float | None:
    """`timeout-minutes` in seconds: None if there is no limit, infinite if it cannot be read."""
    if node is None:
        return None
    minutes = to_number(value_of(node, scope))
    if not math.isfinite(minutes):
        return math.inf
    return int(minutes) * 60 if minutes >= 1 else None


def is_tolerated(node: Node | None, scope: Scope) -> bool:
    """Whether `continue-on-error` holds."""
    value = value_of(node, scope)
    return equal(value, "true", scope.decide) if isinstance(value, str) else value is True
