"""What is deliberate gets no warning, and one cause gets one."""

import pytest

from tests.support.analyses import analyse, found


@pytest.mark.parametrize(
    ("count", "source"),
    [
        (0, "uses: example/checkout-sdist@v1"),
        (0, "run: tar -xf source.tgz"),
        (1, "run: echo"),
    ],
)
def test_the_files_may_come_from_an_archive(count, source):
    workflow = f"""
        on: [push, pull_request]
        jobs:
          test:
            runs-on: ubuntu-latest
            steps:
              - {{if: github.event_name == 'push', uses: actions/checkout@v4}}
              - {{if: github.event_name != 'push', {source}}}
              - run: ./test.sh
    """
    analysis = analyse(workflow, files={"test.sh": "make"})
    assert len(found(analysis, "step-without-checkout")) == count


def test_a_repository_with_no_name_switches_a_job_off():
    job = "{if: github.repository == '', runs-on: x, steps: [{run: make}]}"
    assert not found(analyse(f"on: push\njobs: {{template: {job}}}"), "job-unreachable")


def test_a_matrix_of_the_outputs_of_all_steps_is_not_empty():
    workflow = """
        on: push
        jobs:
          plan:
            runs-on: ubuntu-latest
            outputs: {os: "${{ toJSON(steps.*.outputs.os) }}"}
            steps: [{id: linux, run: echo os=linux >> $GITHUB_OUTPUT}]
          test:
            needs: plan
            strategy: {matrix: {os: "${{ fromJSON(needs.plan.outputs.os) }}"}}
            runs-on: x
            steps: [{run: make}]
    """
    assert not found(analyse(workflow), "matrix-surprise")


SLIM = """
    on: push
    jobs:
      report:
        runs-on: ubuntu-slim
        timeout-minutes: 45
        steps: [{run: make, timeout-minutes: 20}]
"""


def test_a_step_that_fits_its_job_shares_the_finding_about_the_runner():
    [finding] = found(analyse(SLIM), "timeout-unreachable")
    assert finding.seconds == 45 * 60


@pytest.mark.parametrize(("count", "suffix"), [(2, "lock.yml"), (3, "yml")])
def test_compiled_workflows_share_a_finding(count, suffix):
    files = {f".github/workflows/{name}.{suffix}": SLIM for name in "ab"}
    assert len(found(analyse(SLIM, files=files), "timeout-unreachable")) == count


def test_the_polls_that_one_step_reaches_are_one_finding():
    workflow = """
        on: push
        jobs:
          test:
            strategy: {matrix: {case: [a, b]}}
            runs-on: ubuntu-latest
            steps: [{run: "bash ${{ matrix.case }}.sh"}]
    """
    files = dict.fromkeys(("a.sh", "b.sh"), "until pg_isready; do sleep 1; done")
    [finding] = found(analyse(workflow, files=files), "probe-unbounded")
    assert finding.location.file == "a.sh"
    assert dict(finding.details)["also"].startswith("b.sh:1")
