import json
import random
from itertools import product

import pytest

from matrixaudit.documents import parse_yaml
from matrixaudit.unknown import Unknown, display, hole
from matrixaudit.workflows import (
    ONLY_LEG,
    CheckName,
    EmptyMatrixError,
    expand,
    leg_name,
    skipped_name,
    value_of,
)
from matrixaudit.workflows.reader import read_workflow
from tests.support.scopes import FixedScope
from tests.support.shared import SHARED, needs_shared

SCOPE = FixedScope({"vars": {"x": hole(Unknown("x")), "list": [1, 2], "map": {"b": [3]}}})


def expansion(text):
    """`$name` stands for an expression that reads that variable."""
    for name in ("x", "list", "map"):
        text = text.replace(f"${name}", f"'${{{{ vars.{name} }}}}'")
    return expand(value_of(parse_yaml(text, "f"), SCOPE))


def scope_of(leg):
    strategy = {"job-index": leg.index, "job-total": leg.total}
    return FixedScope({"matrix": leg.values, "strategy": strategy})


def names(job):
    legs = expand(value_of(job.matrix, SCOPE)).legs if job.matrix else [ONLY_LEG]
    return [leg_name(job, leg, scope_of(leg)) for leg in legs]


def job_named(name, matrix="{os: [a]}"):
    keys = f"runs-on: x, name: {json.dumps(name)}, strategy: {{matrix: {matrix}}}"
    return read_workflow(f"on: push\njobs: {{id: {{{keys}}}}}", "f").jobs["id"]


@pytest.mark.parametrize(
    ("text", "suffixes"),
    [
        ("{a: [1, 2], b: [x, y]}", "(1, x) (1, y) (2, x) (2, y)"),
        ("{a: [3.10, 3.0, '3.10', on, True]}", "(3.1) (3) (3.10) (on) (true)"),
        ("{a: [{b: [1, 2], c: null, d: ''}]}", "(1, 2)"),
        ("{a: [18, X, 20], exclude: [a: '18', A: x]}", "(20)"),
        ("{a: [{b: 1, c: 2}, {b: 2}], exclude: [a: {b: 1}]}", "(2)"),
        ("{a: [1], include: [{b: x}, {b: y, a: 2}, {a: 2, c: z}]}", "(1) (2, y) (2, z)"),
        ("{a: [1], exclude: [a: 1], include: [{a: 1, b: x}]}", "(1, x)"),
        ("{a: [0, $list]}", "(0) (1) (2)"),
        ("{a: [1], '${{ insert }}': $map}", "(1, 3)"),
        ("$x", "(…)"),
        ("{a: [1, 2], b: $x}", "(1, …) (2, …)"),
        ("{a: [1], include: $x}", "(1) (…)"),
        ("{include: [$x]}", "(…)"),
        pytest.param(f"{{a: {list(range(300))}, exclude: $x}}", "(…)", id="unknown exclude"),
    ],
)
def test_legs(text, suffixes):
    assert display("".join(leg.suffix for leg in expansion(text).legs)) == " " + suffixes


def test_later_include_rows_win():
    legs = expansion("{a: [1, 2], include: [{b: x}, {a: 2, b: y}]}").legs
    assert [leg.values for leg in legs] == [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]
    assert [(leg.index, leg.total) for leg in legs] == [(0, 2), (1, 2)]


@pytest.mark.parametrize(
    ("text", "idle"),
    [
        ("{a: [1, 2], exclude: [a: 1, a: 3, a: 1]}", (1,)),
        ("{a: $x, exclude: [a: 1]}", ()),
        ("{a: [1], exclude: [a: $x]}", ()),
    ],
)
def test_an_exclude_is_idle_only_if_it_certainly_matches_nothing(text, idle):
    assert expansion(text).idle_excludes == idle


@pytest.mark.parametrize("matrix", [{"a": []}, {"include": []}])
def test_an_empty_matrix_is_told_apart(matrix):
    with pytest.raises(EmptyMatrixError):
        expand(matrix)


def test_exclusion_agrees_with_brute_force():
    rng = random.Random(1)
    for _ in range(200):
        axes = {key: list(range(rng.randint(1, 3))) for key in "abc"}
        rows = [{k: rng.randrange(3) for k in rng.sample("abc", rng.randint(1, 3))} for _ in "123"]
        every = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
        kept = [leg for leg in every if not any(row.items() <= leg.items() for row in rows)]
        assert [leg.values for leg in expand({**axes, "exclude": rows}).legs] == kept


@pytest.mark.parametrize(
    ("name", "spellings", "skipped"),
    [
        (None, ("id (a)",), "id"),
        (" Test ", ("Test (a)",), "Test"),
        ("on ${{ matrix.os }}", ("on a",), "on ${{ matrix.os }}"),
        ("${{ matrix.absent }}", ("id (a)",), "${{ matrix.absent }}"),
        ("v${{ 1 }}", ("v1", "v1 (a)"), "v${{ 1 }}"),
        ("n" * 97, ("n" * 97 + "...",), "n" * 97),
        ("n" * 100 + "${{ matrix.os }}", ("n" * 100 + "a", "n" * 97 + "..."), "n" * 97 + "..."),
    ],
)
def test_names(name, spellings, skipped):
    job = job_named(name)
    assert (names(job)[0].spellings, skipped_name(job).text) == (spellings, skipped)


def test_a_nested_name_has_each_spelling_of_each_part():
    name = CheckName("a", ("b",)).nested(names(job_named("c", "'${{ vars.x }}'"))[0])
    assert list(filter(name.could_be, ["a / c (1)", "b / c (1, 2)", "a / c"])) == [
        "a / c (1)",
        "b / c (1, 2)",
    ]


@needs_shared
def test_every_conformance_matrix_gives_githubs_names():
    lines = (SHARED / "conformance/matrix-names.jsonl").read_text("utf-8").splitlines()
    assert len(lines) >= 500
    for case in map(json.loads, lines):
        (job,) = read_workflow(case["workflow"], "f").jobs.values()
        assert [name.text for name in names(job)] == case["checks"], case["workflow"]
