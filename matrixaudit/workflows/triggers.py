"""The `on` key: events, activity types, and branch, tag and path filters."""

from collections.abc import Mapping
from typing import NamedTuple

from matrixaudit.documents import Node
from matrixaudit.patterns import PathSet, PatternError, filter_glob, last_match_wins
from matrixaudit.workflows.cron import Cron, read_cron

PULL_REQUEST_EVENTS = ("pull_request", "pull_request_target")
DEFAULT_ACTIVITIES = ("opened", "synchronize", "reopened")


class Filter(NamedTuple):
    """`branches`, `tags` or `paths`, or its `-ignore` twin."""

    node: Node
    admitted: PathSet

    @property
    def key(self) -> str:
        return self.node.key.text if self.node.key else ""


class Input(NamedTuple):
    """An input of `workflow_call` or `workflow_dispatch`."""

    type: str
    default: Node | None
    options: tuple[str, ...]
    required: bool


class Trigger(NamedTuple):
    event: str
    node: Node
    activities: tuple[str, ...] = ()
    """Empty where every activity counts."""
    branches: Filter | None = None
    tags: Filter | None = None
    paths: Filter | None = None
    crons: tuple[Cron, ...] = ()
    inputs: Mapping[str, Input] = {}

    def admits_branch(self, name: str) -> bool:
        return self.branches.admitted.matches(name) if self.branches else self.tags is None


def read_triggers(on: Node) -> dict[str, Trigger]:
    """Raises `SourceError`."""
    events = on.mapping or {node.text: node for node in on.items}
    if not events or "" in events:
        raise on.error("'on' must name at least one event")
    return {event: _read_trigger(event, node) for event, node in events.items()}


def _read_trigger(event: str, node: Node) -> Trigger:
    if event == "schedule":
        entries = () if node.text == event else node.items
        return Trigger(event, node, crons=tuple(map(read_cron, entries)))
    activities = _texts(node.get("types"))
    inputs = node.get("inputs")
    return Trigger(
        event,
        node,
        activities or (DEFAULT_ACTIVITIES if event in PULL_REQUEST_EVENTS else ()),
        branches=_read_filter(node, "branches"),
        tags=_read_filter(node, "tags") if event == "push" else None,
        paths=_read_filter(node, "paths") if event in ("push", *PULL_REQUEST_EVENTS) else None,
        inputs={n.lower(): _read_input(v) for n, v in (inputs.mapping if inputs else {}).items()},
    )


def _read_filter(trigger: Node, key: str) -> Filter | None:
    for name, quantifier in ((key, "any"), (f"{key}-ignore", "none")):
        node = trigger.get(name)
        if node and node.items:
            try:
                listed = last_match_wins(_texts(node), filter_glob)
            except PatternError as error:
                raise node.error(str(error)) from None
            return Filter(node, listed if quantifier == "any" else PathSet("none", listed))
    return None


def _read_input(node: Node) -> Input:
    kind, required = node.get("type"), node.get("required")
    return Input(
        kind.text if kind else "string",
        node.get("default"),
        _texts(node.get("options")),
        required is not None and required.value is True,
    )


def _texts(node: Node | None) -> tuple[str, ...]:
    return tuple(item.text for item in node.items) if node else ()
