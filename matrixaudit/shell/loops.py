"""Loops: unrolled while they are known, and summed up by their counter or deadline once not."""

import re
from itertools import starmap
from typing import TYPE_CHECKING, NamedTuple

from matrixaudit.findings import Trace
from matrixaudit.shell import counters, expansion
from matrixaudit.shell.arithmetic import number
from matrixaudit.shell.command import Limit, Scope
from matrixaudit.shell.conditions import is_changed_file
from matrixaudit.shell.counters import Comparison
from matrixaudit.shell.limits.durations import format_duration
from matrixaudit.shell.state import State, Variable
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
        self._sleeps, self._ends = shell.sleeps, shell.unseen_ends
        self._requests = len(shell.requests)

    @property
    def sleeps(self) -> bool:
        return self.shell.sleeps > self._sleeps

    @property
    def has_natural_end(self) -> bool:
        """Whether it ends with its input, a process that it watches, or an unknown count."""
        return self.reads_input or self.shell.unseen_ends > self._ends

    def body(self, statement: Statement, state: State) -> State | None:
        shell, exits = self.shell, LoopExits([], [])
        shell.spend(1)
        shell.exits.loops.append(exits)
        after = shell.merge(shell.run(statement, state), *exits.continued)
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
            shell.longest_loop = max(shell.longest_loop, state.cost.seconds - self._start.seconds)

    def finish(self, state: State | None, *, repeats: bool) -> State | None:
        """`repeats` is whether the rounds are attempts at one thing, not work on several."""
        shell = self.shell
        if repeats and self.sleeps:  # a poll, in which one request that hangs defeats the count
            shell.bounds.update(dict.fromkeys(shell.requests[self._requests :]))
        return shell.merge(state, *self.left)


def run_for(shell: "Shell", loop: For, state: State) -> State | None:
    items = expansion.fields(shell, loop.words, state)
    walk = _Loop(shell, loop.line, state)
    is_count = all(item.isdigit() for item in items)
    is_long = is_count and len(items) > MAX_UNROLLED
    current: State | None = state.ending(0)
    for index, item in enumerate(items):
        if current is None:
            break
        before, guesses, reached = current.copy(), shell.guesses, len(shell.commands)
        current = _for_item(walk, loop, item, current)
        skipped = len(items) - index - 2
        is_idle = shell.is_hurried and len(shell.commands) == reached
        is_poll = is_count and walk.sleeps and shell.guesses > guesses
        if current and skipped >= _FEW and (is_long or is_idle or is_poll or index >= MAX_UNROLLED):
            current.cost = current.cost.plus(*current.cost.since(before.cost, times=skipped))
            _forget_changes(current, before.variables)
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
    shell.guesses += 1
    listed = [word for option in alternatives(item) or () for word in option.split()]
    ends = [state]
    for value in (
        dict.fromkeys(listed) if as_unknown(item) and listed else [item.replace("*", HOLE)]
    ):
        entering = state.copy()
        entering.variables[loop.name] = value
        if after := walk.body(loop.body, entering):
            _forget_changes(after, state.variables)
            after.forget_writes(state)
            ends.append(after)
    final = shell.merge(*[end.copy() for end in ends])
    assert final
    if any(
        final.variables[name] != value
        for name, value in state.variables.items()
        if name != loop.name
    ):
        # A later item sees what an earlier one changed.
        later, cost = walk.body(loop.body, final.copy()), final.cost
        shell.merge(final, later)
        final.cost = cost
    return final


def run_while(shell: "Shell", loop: While, state: State) -> State | None:
    walk = _Loop(shell, loop.line, state)
    rounds: list[_Round] = []
    current: State | None = state
    while current and len(rounds) < MAX_UNROLLED and sum(not r.certain for r in rounds[-2:]) < 2:
        reached = len(shell.commands)
        current, latest = _while_round(walk, loop, current)
        rounds.append(latest)
        is_stuck = current and _progress(current) == _progress(latest.before)
        # Two rounds tell how a poll is counted. Any other loop is left sooner.
        is_idle = len(shell.commands) == reached and len(rounds) > walk.sleeps
        if is_stuck or (shell.is_hurried and is_idle):
            break
    if current:
        _sum_up(walk, loop, current, rounds)
    return walk.finish(None, repeats=not walk.reads_input)


def _while_round(walk: _Loop, loop: While, state: State) -> tuple[State | None, _Round]:
    shell = walk.shell
    before = state.copy()
    guesses, compared = shell.guesses + shell.sleeps, len(shell.comparisons)
    shell.line, reads = loop.line, shell.reads
    after, failed = shell.branch(loop.condition, state)
    walk.reads_input |= shell.reads > reads
    if failed:
        walk.left.append(failed.ending(walk.status))
    after = after and walk.body(loop.body, after)
    if after and loop.update is not None:
        after = shell.run(loop.update, after)
    certain = shell.guesses + shell.sleeps == guesses or (
        after is not None and _unread(after) < _unread(before)
    )
    return after, _Round(before, shell.comparisons[compared:], certain)


def _progress(state: State) -> tuple[object, ...]:
    return state.variables, _unread(state)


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
        _advance(state, latest.before.variables, skipped)
        for _ in range(2):  # the round that the count points at, and one for a test before it
            after, latest = _while_round(walk, loop, state)
            if after is None:
                return
            state = after
    elif walk.sleeps:
        _charge_wait(walk, state, latest.comparisons, is_counted=bool(moving))
    if _progress(state) != _progress(latest.before):
        _forget_changes(state, latest.before.variables)
        if walk.reads_input:
            state.stdin = HOLE
        cost = state.cost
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


def _advance(state: State, before: dict[str, Variable], rounds: int) -> None:
    """Move each counter on by `rounds`, and forget whatever else changes."""
    for name, value in state.variables.items():
        if rounds and value != before.get(name):
            now, then = (number(str(each)).value for each in (value, before.get(name)))
            state.variables[name] = (
                HOLE if now is None or then is None else str(now + (now - then) * rounds)
            )


def _forget_changes(state: State, before: dict[str, Variable]) -> None:
    """Make unknown what further rounds would change again, which a flag such as `ok=yes` is not."""
    for name, value in state.variables.items():
        if value != before.get(name) and name != "PWD":
            options = alternatives(value) if isinstance(value, str) else None
            if not all(option.isalpha() or not option for option in options or ["0"]):
                state.variables[name] = HOLE
