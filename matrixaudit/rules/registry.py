"""What a rule is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from matrixaudit.findings import Finding
from matrixaudit.rules.analysis import Analysis

Query = Callable[[Analysis], Iterable[Finding]]


class Rule(NamedTuple):
    id: str
    summary: str
    query: Query

    def findings(self, analysis: Analysis) -> Iterator[Finding]:
        return (replace(finding, rule=self.id) for finding in self.query(analysis))


RULES: dict[str, Rule] = {}


def rule(rule_id: str, summary: str) -> Callable[[Query], Query]:
    def register(query: Query) -> Query:
        RULES[rule_id] = Rule(rule_id, summary, query)
        return query

    return register
