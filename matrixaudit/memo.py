"""Results remembered by what their computation asked, so that they can be shared widely."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

Q = TypeVar("Q", bound=Hashable)
T = TypeVar("T")


class _Fork(NamedTuple):
    question: Any
    branches: dict[Hashable, Any]


class Memo(Generic[Q, T]):
    """A decision tree for each key: questions at the forks, answers on the branches."""

    def __init__(self) -> None:
        self._roots: dict[Hashable, Any] = {}

    def recall(
        self, key: Hashable, answer: Callable[[Q], Any], compute: Callable[[Callable[[Q], Any]], T]
    ) -> T:
        """`compute(answer)`, unless an earlier call with this key got the same answers."""
        asked: dict[Q, Any] = {}

        def ask(question: Q) -> Any:
            if question not in asked:
                asked[question] = answer(question)
            return asked[question]

        branches, slot = self._roots, key
        while isinstance(node := branches.get(slot), _Fork):
            branches, slot = node.branches, ask(node.question)
        if slot not in branches:
            known = len(asked)
            result = compute(ask)
            for question, reply in list(asked.items())[known:]:
                fork = branches[slot] = _Fork(question, {})
                branches, slot = fork.branches, reply
            branches[slot] = result
        remembered: T = branches[slot]
        return remembered
