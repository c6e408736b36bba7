"""Loops: unrolled while they are known, and summed up by their counter or deadline once not."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import starmap
from typing import TYPE_CHECKING, NamedTuple

from matrixaudit.findings import Trace
from matrixaudit.shell import counters, expansion
from matrixaudit.shell.arithmetic import number
from matrixaudit.shell.command import Limit, Scope
from matrixaudit.shell.conditions import is_changed_file
from matrixaudit.shell.context import Readings
from matrixaudit.shell.counters import Comparison
from matrixaudit.shell.limits.durations import format_duration
from matrixaudit.shell.state import Deferred, Held, State, peek
from matrixaudit.shell.syntax.nodes import For, Statement, While
from matrixaudit.unknown import HOLE, alternatives, as_unknown

if TYPE_CHECKING:
    from matrixaudit.shell.interpreter import Shell

MAX_UNROLLED = 300
_FEW = 4
"""Fewer rounds of a `for` loop than this are not worth skipping."""
_COUNTER = re.compile(r"[_in]|\w*(?:attempt|try|tries|count)\w*", re.IGNORECASE)


class LoopExits(NamedTuple):
    broken: list[State]
    continued: list[State]


class _Round(NamedTuple):
    """What one pass through a loop began with and did."""

    before: State
    comparisons: list[Comparison]
    certain: bool
    """Whether nothing unknown happened in it, or it used up some of a known input."""
    repeats: bool
    """Whether the next would do just the same."""


class _Loop:
    def __init__(self, shell: "Shell", line: int, state: State) -> None:
        shell.line = line
        self.shell = shell
        self.trace: Trace = shell.here
        self.left: list[State | None] = []
        self.reads_input = False
        self.status: int | None = 0
        """That of the last round's body."""
        self._start = state.cost
        self._sleeps, self._ends = shell.log.sleeps, shell.log.unseen_ends
        self._requests, self._returned = len(shell.log.requests), len(shell.exits.returned[-1])

    @property
    def sleeps(self) -> bool:
        return self.shell.log.sleeps > self._sleeps

    @property
    def has_natural_end(self) -> bool:
        """Whether it ends with a process that it watches, or with an unknown count."""
        return self.shell.log.unseen_ends > self._ends

    def body(self, statement: Statement, state: State) -> State | None:
        shell, exits = self.shell, LoopExits([], [])
        shell.spend(1)
        shell.exits.loops.append(exits)
        is_last, shell.is_last = shell.is_last, False
        after = shell.merge(shell.run(statement, state), *exits.continued)
        shell.is_last = is_last
        shell.exits.loops.pop()
        self.left += exits.broken
        if len(self.left) > 1:
            self.left = [shell.merge(*self.left)]
        self.measure(after)
        self.status = after.status if after else 0
        return after

    def measure(self, state: State | None) -> None:
        shell = self.shell
        if state and not shell.background and shell.cap is None:
            shell.log.longest_loop = max(
                shell.log.longest_loop, state.cost.seconds - self._start.seconds
            )

    def forget_put_off(self, state: State, before: State) -> None:
        """What a round put off may differ in each, whichever of them the loop is left in."""
        changes = _changes(before, state)
        unknown = {name: HOLE for name, held in changes.items() if isinstance(held, Deferred)}
        for end in (state, *self.shell.exits.returned[-1][self._returned :]):
            end.variables.update(unknown)

    def finish(self, state: State | None, *, repeats: bool) -> State | None:
        """`repeats` is whether the rounds are attempts at one thing, not work on several."""
        shell = self.shell
        if repeats and self.sleeps:  # a poll, in which one request that hangs defeats the count
            shell.log.bounds.update(dict.fromkeys(shell.log.requests[self._requests :]))
        return shell.merge(state, *self.left)


def run_for(shell: "Shell", loop: For, state: State) -> State | None:
    items = expansion.fields(shell, loop.words, state)
    walk, log = _Loop(shell, loop.line, state), shell.log
    is_count = all(map(str.isdigit, items))
    is_long = is_count and len(items) > MAX_UNROLLED
    current: State | None = state.ending(0)
    for index, item in enumerate(items):
        if current is None:
            break
        before, guesses, reached = current.copy(), log.guesses, len(log.commands)
        with _noting_readings(shell) as read:
            current = _for_item(walk, loop, item, current)
        skipped = len(items) - index - 2
        if current is None or skipped <= 0:
            continue
        is_idle = shell.is_hurried and len(log.commands) == reached
        is_poll = is_count and walk.sleeps and log.guesses > guesses
        if (skipped >= _FEW and (is_long or is_idle or is_poll or index >= MAX_UNROLLED)) or (
            is_poll and loop.name not in read and _would_repeat(read, before, current)
        ):
            current.cost = current.cost.plus(*current.cost.since(before.cost, times=skipped))
            _forget_changes(current, before)
            current.forget_writes(before)
            current.variables[loop.name] = items[-1] if is_poll else HOLE
            current = walk.body(loop.body, current)
            break
    return walk.finish(current, repeats=is_count or bool(_COUNTER.fullmatch(loop.name)))


def _for_item(walk: _Loop, loop: For, item: str, state: State) -> State | None:
    """A hole, or a pattern that matched no tracked file, stands for any number of items."""
    shell = walk.shell
    is_many = (as_unknown(item) and not is_changed_file(item)) or "*" in item.rpartition("/")[2]
    if not is_many:
        state.variables[loop.name] = item
        return walk.body(loop.body, state)
    shell.log.guesses += 1
    listed = [word for option in alternatives(item) or () for word in option.split()]
    ends = [state]
    for value in (
        dict.fromkeys(listed) if as_unknown(item) and listed else [item.replace("*", HOLE)]
    ):
        entering = state.copy()
        entering.variables[loop.name] = value
        if after := walk.body(loop.body, entering):
            _forget_changes(after, state)
            after.forget_writes(state)
            ends.append(after)
    final = shell.merge(*[end.copy() for end in ends])
    assert final
    if any(name in state.variables and name != loop.name for name in _changes(state, final)):
        # A later item sees what an earlier one changed.
        later, cost = final.copy(), final.cost
        later.cost = state.cost
        shell.merge(final, walk.body(loop.body, later))
        final.cost = cost
    return final


def run_while(shell: "Shell", loop: While, state: State) -> State | None:
    walk = _Loop(shell, loop.line, state)
    rounds: list[_Round] = []
    current: State | None = state
    while current and len(rounds) < MAX_UNROLLED and sum(not r.certain for r in rounds[-2:]) < 2:
        reached = len(shell.log.commands)
        current, latest = _while_round(walk, loop, current)
        rounds.append(latest)
        # Two rounds tell how a poll is counted. Any other loop is left sooner.
        is_idle = len(shell.log.commands) == reached and len(rounds) > walk.sleeps
        is_unknown_input = walk.reads_input and not latest.certain
        if latest.repeats or is_unknown_input or (shell.is_hurried and is_idle):
            break
    if current:
        _sum_up(walk, loop, current, rounds)
    return walk.finish(None, repeats=not walk.reads_input)


def _while_round(walk: _Loop, loop: While, state: State) -> tuple[State | None, _Round]:
    shell = walk.shell
    before = state.copy()
    guesses, compared = shell.log.guesses + shell.log.sleeps, len(shell.log.comparisons)
    shell.line, reads = loop.line, shell.reads
    with _noting_readings(shell) as read:
        after, failed = shell.branch(loop.condition, state)
        walk.reads_input |= shell.reads > reads
        if failed:
            walk.left.append(failed.ending(walk.status))
        after = after and walk.body(loop.body, after)
        if after and loop.update is not None:
            after = shell.run(loop.update, after)
    certain = shell.log.guesses + shell.log.sleeps == guesses or (
        after is not None and _unread(after) < _unread(before)
    )
    repeats = after is not None and _would_repeat(read, before, after)
    return after, _Round(before, shell.log.comparisons[compared:], certain, repeats)


@contextmanager
def _noting_readings(shell: "Shell") -> Iterator[Readings]:
    outer = shell.readings
    shell.readings = (*outer, defaultdict(list))
    yield shell.readings[-1]
    shell.readings = outer


def _changes(before: State, after: State) -> dict[str, Held]:
    earlier = before.variables
    pairs = (
        (name, held) for name, held in after.variables.items() if held is not earlier.get(name)
    )
    return {name: peek(held) for name, held in pairs if peek(held) != peek(earlier.get(name))}


def _would_repeat(read: Readings, before: State, after: State) -> bool:
    """Whether a round left all that it read as it read it, and so the next will do the same."""
    return _unread(after) == _unread(before) and all(
        not after.is_read_unseen(name) and all(each == value for each in read.get(name, ()))
        for name, value in _changes(before, after).items()
    )


def _unread(state: State) -> int:
    return len(state.stdin) + len(state.arguments)


def _sum_up(walk: _Loop, loop: While, state: State, rounds: list[_Round]) -> None:
    """Stand in for all further rounds of a loop that has not ended."""
    latest = rounds[-1]
    earlier = rounds[-2].comparisons if len(rounds) > 1 else []
    moving = list(counters.moving(earlier, latest.comparisons))
    skipped = min(filter(None, starmap(counters.rounds_until_change, moving)), default=0) - 1
    state.forget_writes(latest.before)
    if skipped >= 0:
        state.cost = state.cost.plus(*state.cost.since(latest.before.cost, times=skipped))
        walk.measure(state)
        _advance(state, latest.before, skipped)
        for _ in range(2):  # the round that the count points at, and one for a test before it
            after, latest = _while_round(walk, loop, state)
            if after is None:
                return
            state = after
    elif walk.sleeps and not walk.reads_input:
        _charge_wait(walk, state, latest.comparisons, is_counted=bool(moving))
    if latest.repeats:
        walk.forget_put_off(state, latest.before)
    else:
        _forget_changes(state, latest.before)
        cost = state.cost
        if walk.reads_input:
            state.stdin, state.cost = HOLE, latest.before.cost
        state = _while_round(walk, loop, state)[0] or state
        state.cost = cost
    # Something ends even an endless loop, or the step would never succeed.
    state.status = 0
    walk.left.append(state)


def _charge_wait(
    walk: _Loop, state: State, compared: list[Comparison], *, is_counted: bool
) -> None:
    on_clock = [c for c in compared if c.left.on_clock or c.right.on_clock]
    spans = [
        abs(c.left.value - c.right.value)
        for c in on_clock
        if c.left.value is not None and c.right.value is not None
    ]
    if any(spans):
        label = f"a deadline of {format_duration(max(spans))}"
        limit = Limit(
            Scope.RUN, label, max(spans), loses="the loop's own account of what it awaited"
        )
        walk.shell.charge(limit, state, walk.trace)
        walk.measure(state)
    elif not on_clock and not is_counted and not walk.has_natural_end:
        remedy = "a counter, a deadline, or `timeout {seconds}` around it"
        limit = Limit(Scope.ENDLESS, "a poll with no counter or deadline", remedy=remedy)
        walk.shell.charge(limit, state, walk.trace)


def _advance(state: State, before: State, rounds: int) -> None:
    """Move each counter on by `rounds`, and forget whatever else changes."""
    for name, value in _changes(before, state).items() if rounds else ():
        now, then = (number(str(each)).value for each in (value, peek(before.variables.get(name))))
        state.variables[name] = (
            HOLE if now is None or then is None else str(now + (now - then) * rounds)
        )


def _forget_changes(state: State, before: State) -> None:
    """Make unknown what further rounds would change again, which a flag such as `ok=yes` is not."""
    for name, value in _changes(before, state).items():
        options = alternatives(value) if isinstance(value, str) else None
        if name != "PWD" and not all(option.isalpha() or not option for option in options or ["0"]):
            state.variables[name] = HOLE
