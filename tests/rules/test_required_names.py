"""Lost and missing names: one finding for each cause, as sure as the evidence allows."""

from dataclasses import replace
from textwrap import dedent, indent

import pytest

from matrixaudit.tree import MemoryTree
from tests.support.analyses import CI, analyse, found, statuses

WORK = "runs-on: x, steps: [{run: make}]"
FILES = {"docs/a.md": "", "src/a.c": "", ".tool-versions": ""}
FILTER = "{id: d, uses: dorny/paths-filter@v4, with: {filters: '{code: [src/**], web: [web/**]}'}}"


def after(detector, job, required=(), output="steps.d.outputs.code"):
    """A job called `test`, behind one that detects changes with the given steps."""
    head = f"""\
        on: pull_request
        jobs:
          test: {{needs: changes, {job}}}
          changes:
            runs-on: ubuntu-latest
            outputs: {{code: "${{{{ {output} }}}}"}}
            steps:
    """
    return analyse(dedent(head) + indent(f"- {detector}", " " * 6), required, FILES)


@pytest.mark.parametrize(
    ("detector", "output"),
    [
        (
            "{id: d, run: 'echo top=$(git diff --name-only main | cut -d/ -f1) >> $GITHUB_OUTPUT'}",
            "steps.d.outputs.top == 'src'",
        ),
        (
            "{id: d, uses: tj-actions/changed-files@v46, with: {files: docs/**}}",
            "steps.d.outputs.other_changed_files != ''",
        ),
        (
            "{id: d, uses: tj-actions/changed-files@v46, with: {files_yaml: 'c: [src/**]'}}",
            "steps.d.outputs.changed_keys == 'c'",
        ),
        (FILTER.replace("dorny", "example/tools"), "steps.d.outputs.code"),
        (FILTER.replace("dorny", "./actions").replace("@v4", ""), "steps.d.outputs.code"),
    ],
)
def test_a_detector_that_is_read_gives_a_file_as_the_witness(detector, output):
    job = f"if: needs.changes.outputs.code == 'true', strategy: {{matrix: {{n: [1]}}}}, {WORK}"
    [lost] = found(after(detector, job, ["test (1)"], output), "context-skipped")
    assert lost.severity.name == "BLOCK"
    assert lost.witness.args[-2] == "--changed"


def test_a_computed_matrix_and_its_guard_are_one_cause():
    matrix = "{part: '${{ fromJSON(needs.changes.outputs.code) }}'}"
    job = f"if: \"needs.changes.outputs.code != '[]'\", strategy: {{matrix: {matrix}}}, {WORK}"
    names = ("test (code)", "test (web)")
    [lost] = found(after(FILTER, job, names, "steps.d.outputs.changes"), "context-skipped")
    assert lost.contexts == names


@pytest.mark.parametrize(
    ("output", "value", "count"), [("code", "true", 1), ("cod", "'true'", 1), ("code", "'true'", 0)]
)
def test_a_flag_that_a_filter_never_gives_makes_a_job_unreachable(output, value, count):
    job = f"if: needs.changes.outputs.code == {value}, {WORK}"
    analysis = after(FILTER, job, output=f"steps.d.outputs.{output}")
    assert len(found(analysis, "job-unreachable")) == count


@pytest.mark.parametrize(
    "step",
    [
        "{run: echo skipped, working-directory: src}",
        "{uses: actions/setup-go@v5, with: {go-version-file: .tool-versions}}",
    ],
)
def test_a_folder_or_a_version_file_needs_the_checkout(step):
    checkout = "{if: needs.changes.outputs.code == 'true', uses: actions/checkout@v5}"
    assert found(after(FILTER, f"runs-on: x, steps: [{checkout}, {step}]"), "step-without-checkout")


@pytest.mark.parametrize(
    "step",
    [
        """run: curl "$API/statuses/$SHA" -d @- <<< '{"context":"ci/e2e"}' """,
        "{uses: actions/github-script@v7, with: {script: 'createstatus({context: `ci/e2e`})'}}",
        "run: jq -n --arg c ci/e2e '{context:$c}' | gh api repos/a/b/statuses/1 --input -",
        "{uses: actions/github-script@v7, env: {NAME: ci/e2e},"
        " with: {script: 'createCommitStatus({context: process.env.NAME})'}}",
    ],
)
def test_a_posted_name_is_found_outside_the_request(step):
    workflow = f"on: pull_request\njobs:\n  post:\n    runs-on: x\n    steps:\n    - {step}"
    assert statuses(analyse(workflow, ["ci/e2e"])) == {"ci/e2e": "external"}


def test_the_names_of_an_invalid_file_are_one_finding():
    broken = f"on: pull_request\njobs:\n  lint: {{needs: nothing, {WORK}}}\n  test: {{{WORK}}}"
    sound = analyse(f"on: push\njobs: {{other: {{{WORK}}}}}", ["lint", "test (3.12)"])
    [missing] = found(replace(sound, tree=MemoryTree({CI: broken})), "context-missing")
    assert missing.contexts == ("lint", "test (3.12)")
    assert "invalid" in missing.help


def test_a_reusable_workflow_that_nothing_calls_is_still_read():
    workflow = """
        on: workflow_call
        jobs:
          test:
            runs-on: ubuntu-slim
            timeout-minutes: 360
            steps: [{run: until pg_isready; do sleep 1; done}]
    """
    analysis = analyse(workflow, ["test"])
    assert found(analysis, "probe-unbounded")
    assert found(analysis, "timeout-unreachable")
    assert [each.severity.name for each in found(analysis, "context-missing")] == ["BLOCK"]


@pytest.mark.parametrize(
    ("branch", "severity"), [("gh-readonly-queue/**", "WARN"), ("**", "BLOCK")]
)
def test_a_push_filter_that_names_the_queue_may_serve_it(branch, severity):
    workflow = f"on: {{pull_request: , push: {{branches: ['{branch}']}}}}\njobs: {{a: {{{WORK}}}}}"
    [lost] = found(analyse(workflow, ["a"], merge_queue=True), "context-not-in-queue")
    assert lost.severity.name == severity


def test_a_filter_beside_its_twin_is_unresolved():
    workflow = f"on: {{push: {{paths: [a], paths-ignore: [b]}}}}\njobs: {{a: {{{WORK}}}}}"
    assert any("paths-ignore" in each.reason for each in analyse(workflow).unresolved)


def test_a_backwards_range_in_a_filter_matches_nothing():
    workflow = f"on: {{pull_request: {{paths: ['a[t-f]']}}}}\njobs: {{a: {{{WORK}}}}}"
    assert found(analyse(workflow, ["a"], {"af": ""}), "filter-dead")


def test_a_timeout_of_zero_is_a_limit_switched_off():
    workflow = "on: push\njobs: {a: {runs-on: x, steps: [{run: timeout 0 ./serve}]}}"
    assert found(analyse(workflow), "probe-unbounded")


def test_a_lost_name_that_a_step_may_post_instead_is_only_a_warning():
    workflow = f"on: {{pull_request: {{paths: [src/**]}}}}\njobs: {{test: {{{WORK}}}}}"
    stand_in = """
        on: {pull_request: {paths-ignore: [src/**]}}
        jobs:
          post:
            runs-on: ubuntu-latest
            steps: [{run: gh api repos/o/r/statuses/$SHA -f state=success -f context=test}]
    """
    analysis = analyse(workflow, ["test"], {**FILES, ".github/workflows/skip.yml": stand_in})
    assert [each.severity.name for each in found(analysis, "context-filtered")] == ["WARN"]
