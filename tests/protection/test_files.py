import json
import subprocess
import sys

import pytest

from matrixaudit.audit.listing import save_protection
from matrixaudit.config import CONFIG_FILE, Config, load_config
from matrixaudit.errors import AuditError
from matrixaudit.findings import Location
from matrixaudit.protection import (
    ACTIONS_APP_ID,
    Protection,
    RequiredContext,
    drift,
    find_protection,
    is_external,
)
from matrixaudit.tree import FolderTree, MemoryTree


def rule(*names, app=None):
    checks = [{"context": name, "integration_id": app} for name in names]
    return {"type": "required_status_checks", "parameters": {"required_status_checks": checks}}


def ruleset(*rules, include=("~DEFAULT_BRANCH",), exclude=(), **more):
    conditions = {"ref_name": {"include": include, "exclude": exclude}}
    return {"enforcement": "active", "conditions": conditions, "rules": rules} | more


def find(files, branch="main", **options):
    tree = MemoryTree(files)
    return find_protection(tree, load_config(tree), branch, default_branch="main", **options)


def apps(protection):
    return {context.name: context.app_id for context in protection.contexts}


@pytest.fixture
def given(tmp_path):
    def read(content, name="protection"):
        text = content if isinstance(content, str) else json.dumps(content, indent="\t")
        (tmp_path / name).write_bytes(text.encode())
        return find({}, file=tmp_path / name)

    return read


CLASSIC = {"contexts": ["a", "b"], "checks": [{"context": "a", "app_id": 7}]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (ruleset(rule("a", app=7)), {"a": 7}),
        ([ruleset(rule("a")), ruleset(rule("b"), enforcement="evaluate")], {"a": None}),
        ({"rules": [rule("a")]}, {"a": None}),
        ([{"type": "deletion"}, rule("a", app=-1)], {"a": None}),
        ([[rule("a")], [rule("b")]], {"a": None, "b": None}),
        ({"required_status_checks": CLASSIC}, {"a": 7, "b": None}),
        (CLASSIC, {"a": 7, "b": None}),
        (
            {"protected": True, "protection": {"required_status_checks": CLASSIC}},
            {"a": 7, "b": None},
        ),
        ({"required_status_checks": CLASSIC | {"enforcement_level": "off"}}, {}),
        ({"enforce_admins": {"enabled": True}}, {}),
        (["ship \N{ROCKET}", "a/b"], {"ship \N{ROCKET}": None, "a/b": None}),
        ('\t["a"]\t\n', {"a": None}),
        ("[]", {}),
        ("# ours\n- a\n- 3.10\n", {"a": None, "3.10": None}),
        (
            "\ufefftest: unit\r\n\r\n# next\r\n[ci] lint \r\n",
            {"test: unit": None, "[ci] lint": None},
        ),
    ],
)
def test_given_formats(given, content, expected):
    protection = given(content)
    assert apps(protection) == expected
    assert all(context.location is None for context in protection.contexts)
    assert bool(protection.notices) is not bool(expected)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("\n", ":1: the file is empty"),
        ('{"rules":\n[', ":2: invalid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("a\0b\0", "not UTF-16"),
        ({"message": "Not Found"}, "an error from GitHub, not a protection: 'Not Found'"),
        ({"colour": "red"}, "expected a ruleset, a branch protection or a list"),
        ([{"id": 1, "name": "main", "enforcement": "active"}], "lacks its rules"),
        ("- a\n- test: unit\n", ":2: expected the name of a check; put quotes"),
        ({"required_status_checks": ["a"]}, "expected a mapping with 'contexts'"),
        ({"format": "matrixaudit-protection", "version": 2}, ":3: only version 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_given_faults(given, content, reason):
    with pytest.raises(AuditError, match=reason) as caught:
        given(content)
    assert "\n" not in str(caught.value)


def test_an_absent_file(tmp_path):
    with pytest.raises(AuditError, match=r"cannot read .*absent: No such file"):
        find({}, file=tmp_path / "absent")


def test_a_given_file_in_the_tree_has_locations(tmp_path):
    (tmp_path / "checks.txt").write_text("a\nb\n")
    found = find_protection(
        FolderTree(tmp_path), Config(), "main", default_branch="main", file=tmp_path / "checks.txt"
    )
    assert found.contexts[1].location == Location("checks.txt", 2)


@pytest.mark.parametrize(
    ("conditions", "branch", "applies"),
    [
        ({}, "main", True),
        ({}, "dev", False),
        ({"include": ["~ALL"]}, "a/b", True),
        ({"include": ["~ALL"], "exclude": ["refs/heads/dev"]}, "dev", False),
        ({"include": ["refs/heads/release/*"]}, "release/1", True),
        ({"include": ["refs/heads/release/**"]}, "release/1/x", False),
        ({"include": ["refs/heads/release/**/*"]}, "release/1/x", True),
        ({"include": []}, "main", False),
        ({"target": "tag"}, "main", False),
        ({"enforcement": "disabled"}, "main", False),
    ],
)
def test_which_rulesets_count(conditions, branch, applies):
    files = {".github/rulesets/a.json": json.dumps(ruleset(rule("a"), **conditions))}
    assert (find(files, branch) is not None) is applies


AS_CODE = {
    ".github/rulesets/main.json": json.dumps(ruleset(rule("a"), {"type": "merge_queue"})),
    ".github/rulesets/README.md": "not a ruleset",
    ".github/settings.yml": """\
_extends: .github
shared: &shared
  required_status_checks: {contexts: [b], checks: [{context: a, app_id: 15368}]}
branches:
  - {name: main, protection: {<<: *shared}}
  - {name: dev, protection: {required_status_checks: {contexts: [other]}}}
""",
    ".asf.yaml": """\
github:
  protected_branches:
    main:
      required_status_checks:
        contexts: [c]
    dev: ~
  rulesets:
    - type: branch
      required_status_checks: [d, {name: e, app_slug: github-actions}, {name: f, app_slug: scan}]
    - {type: branch, branches: {includes: [dev]}, required_status_checks: [other]}
    - {type: tag, required_status_checks: [other]}
""",
}


def test_files_in_the_tree_add_up():
    found = find(AS_CODE)
    contexts = {context.name: context for context in found.contexts}
    assert list(contexts) == list("abcdef")
    assert contexts["a"].app_id == contexts["e"].app_id == ACTIONS_APP_ID
    assert is_external(contexts["f"], Config())
    assert contexts["c"].location == Location(".asf.yaml", 5, 20)
    assert found.merge_queue
    assert found.source == ".github/rulesets/main.json, .github/settings.yml, .asf.yaml"
    assert "extends '.github'" in found.notices[0]
    assert apps(find(AS_CODE, "dev")) == {"other": None}


def test_only_a_relevant_broken_file_is_an_error():
    assert find({".github/settings.yml": "labels: ["}) is None
    repeated = "notifications:\n  jobs: a\n  jobs: b\n" + AS_CODE[".asf.yaml"]
    assert find({".asf.yaml": repeated}).contexts[0].location.line == 8
    with pytest.raises(AuditError, match=r"\.asf\.yaml:1: invalid YAML"):
        find({".asf.yaml": "required_status_checks: ["})


def test_precedence(tmp_path):
    files = AS_CODE | {
        CONFIG_FILE: "required: [x]\nbranches:\n  v*: {required: [y], merge-queue: true}"
    }
    assert find(files).contexts == (RequiredContext("x", None, Location(CONFIG_FILE, 1, 12)),)
    assert not find(files).merge_queue
    assert (apps(find(files, "v2")), find(files, "v2").merge_queue) == ({"y": None}, True)
    assert find(files, required=["z", "z"]) == Protection("--required", (RequiredContext("z"),))
    (tmp_path / "list").write_text("w")
    assert list(apps(find(files, required=["z"], file=tmp_path / "list"))) == ["z", "w"]
    assert find({}) is None


def test_saving(tmp_path):
    path = tmp_path / "saved.json"
    contexts = (RequiredContext("é: a", 7), RequiredContext("b"))
    save_protection(Protection("", ()), "main", path)
    save_protection(Protection("GitHub", contexts, merge_queue=True), "main", path)
    assert find({}, file=path) == Protection(str(path), contexts, merge_queue=True)
    assert "describes the branch 'main', not 'dev'" in find({}, "dev", file=path).notices[0]
    assert list(tmp_path.iterdir()) == [path]


def test_saving_loses_nothing(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(AuditError, match="is not a saved list"):
        save_protection(Protection("", ()), "main", tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"
    with pytest.raises(AuditError, match="cannot write"):
        save_protection(Protection("", ()), "main", tmp_path / "no" / "folder")


def test_drift():
    stored = Protection("", tuple(map(RequiredContext, "abc", (None, 1, None))))
    live = Protection("", tuple(map(RequiredContext, "abd", (5, 2, None))), merge_queue=True)
    assert drift(stored, stored) == []
    assert drift(stored, live) == [
        "'d' is required only on GitHub",
        "'b' is required from app 2 on GitHub, not from app 1",
        "'c' is not required on GitHub",
        "GitHub shows a merge queue",
    ]


@pytest.mark.parametrize(
    ("name", "app_id", "external"),
    [
        ("codecov/patch", None, True),
        ("license/cla", None, True),
        ("ci/circleci: build", None, True),
        ("docs/readthedocs.org:shop", None, True),
        ("pre-commit.ci - pr", None, True),
        ("SonarCloud Code Analysis", None, True),
        ("CodeQL", None, True),
        ("CodeQL", ACTIONS_APP_ID, False),
        ("CodeQL Analyze", None, False),
        ("codecov / upload", None, False),
        ("clang", None, False),
        ("test", 4242, True),
        ("jenkins/pr/unit", ACTIONS_APP_ID, True),
        ("scan [fast]", None, True),
    ],
)
def test_external(name, app_id, external):
    config = Config(external=("jenkins/*", "scan [fast]"))
    assert is_external(RequiredContext(name, app_id), config) is external


def test_files_need_no_heavy_library():
    program = (
        "import sys; from matrixaudit import config, protection, tree;"
        f"files = tree.MemoryTree({AS_CODE!r});"
        "assert protection.find_protection(files, config.Config(), 'main', default_branch='main');"
        "assert not {'pydantic', 'httpx'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
