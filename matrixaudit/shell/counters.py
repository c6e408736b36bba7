"""How the comparisons of one round of a loop differ from those of the round before."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from matrixaudit.shell.arithmetic import COMPARISONS, Number


class Comparison(NamedTuple):
    """Two numbers that were compared. Loops are bounded by how these change."""

    place: tuple[str, int]
    left: Number
    symbol: str
    right: Number


def moving(
    earlier: Iterable[Comparison], later: Iterable[Comparison]
) -> Iterable[tuple[Comparison, Comparison]]:
    by_place: dict[tuple[str, int], deque[Comparison]] = defaultdict(deque)
    for first in earlier:
        by_place[first.place].append(first)
    for second in later:
        if (same := by_place[second.place]) and (first := same.popleft()) != second:
            yield first, second


def rounds_until_change(first: Comparison, second: Comparison) -> int | None:
    """How many rounds after `second` the answer changes, if its operands move steadily."""
    a, b, c, d = (first.left.value, first.right.value, second.left.value, second.right.value)
    if (
        a is None
        or b is None
        or c is None
        or d is None
        or first.left.on_clock
        or first.right.on_clock
    ):
        return None
    gap, step = c - d, (c - d) - (a - b)
    if not step:
        return None
    holds, crossing = COMPARISONS[second.symbol], max(1, math.ceil(-gap / step))
    changes = (n for n in (crossing, crossing + 1) if holds(gap + n * step, 0) != holds(gap, 0))
    return next(changes, None)
