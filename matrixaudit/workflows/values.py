"""The value of a node that may hold expressions."""

from collections.abc import Iterator

from matrixaudit.documents import Node
from matrixaudit.expressions import (
    ExpressionError,
    Scope,
    Value,
    evaluate,
    materialize,
    parse_template,
    to_text,
)
from matrixaudit.unknown import Unknown, hole


def scalars_in(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node.value, dict):
            pending.extend(reversed(node.value.values()))
        elif isinstance(node.value, list):
            pending.extend(reversed(node.value))
        else:
            yield node


def is_computed(node: Node) -> bool:
    return any("${{" in scalar.text for scalar in scalars_in(node))


def value_of(node: Node | None, scope: Scope) -> Value:
    """An expression that fails gives an unknown value: its inputs may be our own stand-ins."""
    if node is None:
        return None
    if isinstance(node.value, dict):
        return {key: value_of(item, scope) for key, item in node.value.items()}
    if isinstance(node.value, list):
        return _items(node.value, scope)
    if "${{" not in node.text:
        return node.value
    try:
        return materialize(evaluate(parse_template(node.text), scope))
    except ExpressionError:
        return hole(Unknown(str(node.location)))


def text_of(node: Node | None, scope: Scope) -> str:
    return to_text(value_of(node, scope))


def _items(nodes: list[Node], scope: Scope) -> list[Value]:
    items: list[Value] = []
    for node in nodes:
        value = value_of(node, scope)
        # An expression that gives a list is spliced into the list around it.
        items.extend(value if node.text and isinstance(value, list) else [value])
    return items
