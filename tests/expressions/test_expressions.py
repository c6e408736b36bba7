import json

import pytest

from matrixaudit.expressions import (
    ExpressionError,
    evaluate,
    materialize,
    parse_condition,
    parse_expression,
    parse_template,
)
from matrixaudit.unknown import HOLE, Unknown, as_unknown, hole
from tests.support.scopes import FixedScope
from tests.support.shared import SHARED, needs_shared


def outcome(case):
    scope = FixedScope(case.get("contexts", {}))
    try:
        expression = parse_expression(case["expr"], frozenset(scope.contexts))
    except ExpressionError:
        return "refused when read"
    try:
        return json.dumps(materialize(evaluate(expression, scope)))
    except ExpressionError:
        return "refused when evaluated"


def expected(case):
    if "err" not in case:
        return json.dumps(materialize(case["result"]["value"]))
    return "refused when evaluated" if case["err"]["kind"] == "evaluation" else "refused when read"


@needs_shared
def test_every_conformance_case_gives_githubs_answer():
    files = sorted((SHARED / "conformance/expressions").glob("*.json"))
    cases = [case for f in files for group in json.loads(f.read_text()).values() for case in group]
    assert len(cases) >= 1020
    assert [(c["expr"], outcome(c)) for c in cases if outcome(c) != expected(c)] == []


@pytest.mark.parametrize(
    ("text", "value", "asked"),
    [
        ("false && env.x", False, []),
        ("env.x == 'a'", False, [("x", "==", "a")]),
        ("env.x == env.x", True, []),
        ("env.x.Part != 1", True, [("x.part", "==", "1")]),
        ("env.ref == 'refs/tags/v1'", False, []),
        ("env.ref == 'refs/heads/main'", False, [("x", "==", "main")]),
        ("startsWith(env.ref, 'refs/')", True, []),
        ("startsWith(env.ref, 'refs/heads/fix')", False, [("x", "startswith", "fix")]),
        ("contains(env.ref, 'HEADS')", True, []),
        ("contains(fromJSON('[1, 2]'), env.x)", False, [("x", "==", "1"), ("x", "==", "2")]),
        ("3 < env.x", False, [("x", ">", "3")]),
    ],
)
def test_only_what_the_known_parts_leave_open_is_asked(text, value, asked):
    unknown = hole(Unknown("x"))
    scope = FixedScope({"env": {"x": unknown, "ref": f"refs/heads/{unknown}"}})
    assert evaluate(parse_condition(text), scope) is value
    assert scope.asked == asked


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("${{ 1 == 2 }}", False),
        ("${{ 1 == 2 }}\n", "false\n"),
        ("a ${{ '}}' }} b ${{ 3.10 }}", "a }} b 3.1"),
        ("", ""),
    ],
)
def test_templates(text, value):
    assert evaluate(parse_template(text), FixedScope({})) == value


@pytest.mark.parametrize("text", ["${{ 1", "${{ }}", "${{ " + "(" * 5000 + " }}", '${{ "a" }}'])
def test_malformed_templates_are_refused(text):
    with pytest.raises(ExpressionError):
        parse_template(text)


@pytest.mark.parametrize("text", ["'{}' >= '['", "contains('{}', 'a')", "'{}' == 'a'"])
def test_the_character_that_opens_a_hole_is_unknown_on_its_own(text):
    scope = FixedScope({})
    assert evaluate(parse_condition(text.format(HOLE[0])), scope) is False
    assert scope.asked


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("env.x[env.y]", "x.y"),
        ("hashFiles(hashFiles(env.y), 'a')", "hashFiles(hashFiles(y), a)"),
    ],
)
def test_a_value_made_from_unknown_values_is_named_after_them(text, name):
    scope = FixedScope({"env": {"x": hole(Unknown("x")), "y": hole(Unknown("y"))}})
    assert as_unknown(evaluate(parse_condition(text), scope)).name == name
