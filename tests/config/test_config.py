import json
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import jsonschema
import pytest

from matrixaudit.config import CONFIG_FILE, AddedSuite, CommandLimit, Config, Need, load_config
from matrixaudit.config.validation import json_schema
from matrixaudit.errors import SourceError
from matrixaudit.findings import Location
from matrixaudit.tree import MemoryTree

DOCS = Path(__file__).parents[2] / "docs"
FULL = """\
version: 1
branch: 3.10
repository: acme/shop
required: [lint, "test: unit", 3.10]
merge-queue: true
branches:
  release/*: {required: [lint]}
severity: {filter-dead: off}
waivers:
  - {rule: filter-dead, reason: generated}
  - rule: job-starved
    reason: being replaced
    expires: 2027-03-31
commands: [{match: ./wait.sh, limit: 1h30m}]
suites:
  describe: [{match: gpu/**, skip: no runner, needs: [{kind: hardware, name: GPU}]}]
claims: [{id: R1, suites: [e2e], when: scheduled, runs-per-week: 7}]
"""


def load(text):
    return load_config(MemoryTree({CONFIG_FILE: text}))


def test_reads_every_section():
    config = load(FULL)
    assert (config.branch, config.repository, config.merge_queue) == ("3.10", "acme/shop", True)
    assert config.required == ("lint", "test: unit", "3.10")
    assert config.branches["release/*"].required == ("lint",)
    assert config.severity == {"filter-dead": "off"}
    assert config.waivers[1].expires == date(2027, 3, 31)
    assert config.commands[0].seconds == 5400
    assert config.suites.describe[0].needs == (Need("hardware", "GPU"),)
    assert config.claims[0].runs_per_week == 7


@pytest.mark.parametrize(
    "text", ["", "# nothing yet\n", "version: 1\nrequired:\nsuites:\n  add:\nwaivers:\n"]
)
def test_empty_keys_are_absent(text):
    assert load(text) == Config()


def test_a_file_saved_on_windows_reads_the_same():
    assert load("\ufeff" + FULL.replace("\n", "\r\n")) == load(FULL)


def test_either_spelling_but_not_both():
    files = {".github/matrixaudit.yaml": "branch: trunk"}
    assert load_config(MemoryTree(files)).locate("branch").file == ".github/matrixaudit.yaml"
    with pytest.raises(SourceError, match="keep one of the two"):
        load_config(MemoryTree(files | {CONFIG_FILE: ""}))


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("version: 1\nrequierd: [a]", 2, "unknown key 'requierd'; did you mean 'required'?"),
        ("merge_queue: true", 1, "unknown key 'merge_queue'; did you mean 'merge-queue'?"),
        ("waivers:\n- rule: a\n  reasn: b", 3, "unknown key 'reasn'; did you mean 'reason'?"),
        ("branches:\n  a:\n    x: 1", 3, "unknown key 'x'; expected one of required, merge-queue"),
        ("suites:\n  ad: []", 2, "unknown key 'ad'; did you mean 'add'?"),
        ("waivers:\n- rule: a\n  reason:", 2, "an entry of 'waivers' needs 'reason'"),
        ("waivers: [{rule: a, reason: ' '}]", 1, "'reason' must be more than blank text"),
        ("waivers: [{rule: a, reason: b, expires: soon}]", 1, "'expires' must be a date such"),
        ("required: lint", 1, "'required' must be a list, not 'lint'"),
        ("required:\n- a\n- test: unit", 3, "an entry of 'required' must be text; put quotes"),
        ("required:\n- a\n-\n", 3, "an entry of 'required' must be text"),
        ("severity: {a: error}", 1, "'a' must be 'block', 'warn', 'note' or 'off', not 'error'"),
        ("commands: [{match: a, limit: 10}]", 1, "'limit' must be a duration such as 90s"),
        ("repository: shop", 1, "'repository' must be of the form OWNER/NAME, not 'shop'"),
        ("claims: [{id: a, suites: []}]", 1, "'suites' must be a list of one or more"),
        ("claims:\n- {id: a, suites: [x]}\n- {id: a, suites: [y]}", 3, "the claim 'a' is given"),
        ("- lint", 1, "the configuration must be a mapping of keys to values"),
        ("novelty: 1\nversion: 2", 2, "this is version 2 of the configuration"),
        ("branch: a\nrequired: [", 2, "invalid YAML"),
    ],
)
def test_faults(text, line, reason):
    with pytest.raises(SourceError) as caught:
        load(text)
    assert str(caught.value).startswith(f"{CONFIG_FILE}:{line}: {reason}")


@pytest.mark.parametrize(
    ("path", "line", "column"),
    [
        (("waivers", 1), 11, 5),
        (("waivers", 1, "expires"), 13, 5),
        (("required", 1), 4, 18),
        (("waivers", 9, "rule"), 9, 1),
    ],
)
def test_locate(path, line, column):
    assert load(FULL).locate(*path) == Location(CONFIG_FILE, line, column)


def test_rule_ids():
    load(FULL).check_rule_ids(["filter-dead", "job-starved"])
    with pytest.raises(SourceError, match=r":11: unknown rule 'job-starved'; did you mean 'job-s"):
        load(FULL).check_rule_ids(["filter-dead", "job-starves"])


@pytest.mark.parametrize(
    ("pattern", "line", "fits"),
    [
        ("make e2e", "make e2e JOBS=2", True),
        ("make e2e", "make e2e-slow", False),
        ("./wait.sh", "wait.sh db", True),
        ("*/wait.sh *", "scripts/ci/wait.sh db", True),
    ],
)
def test_command_patterns(pattern, line, fits):
    assert CommandLimit(pattern, "1s").matches(line) is fits
    assert AddedSuite("e2e", command=pattern).is_run_by(line) is fits


def test_no_file_means_no_pydantic():
    program = (
        "import sys; from matrixaudit import config, tree;"
        "assert config.load_config(tree.MemoryTree({})) == config.Config();"
        "assert 'pydantic' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_published_schema_is_current():
    assert json.loads((DOCS / "schemas/config.schema.json").read_text()) == json_schema()


def test_the_manuals_examples_are_valid():
    examples = re.findall(
        r"```yaml\n(.*?)```", (DOCS / "configuration.md").read_text("utf-8"), re.S
    )
    assert examples
    for example in examples:
        jsonschema.validate(load(example).document.plain(), json_schema())
