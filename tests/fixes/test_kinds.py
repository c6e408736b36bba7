import pytest

TEST = "  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n"
JOBS = f"jobs:\n{TEST}"
CODE = "needs.changes.outputs.code == 'true'"
DETECTOR = """\
on: pull_request
jobs:
  changes:
    runs-on: ubuntu-latest
    outputs:
      code: ${{ steps.filter.outputs.code }}
    steps:
      - id: filter
        uses: dorny/paths-filter@v3
        with:
          filters: "code: '*.c'"
"""
MATRIX = "strategy: {matrix: {os: [a]}}"
ALL_TYPES = "types: [opened, synchronize, reopened, ready_for_review]"
NO_DRAFT = "if: github.event.pull_request.draft == false"
REJECTS_ALL_BUT_SUCCESS = (
    "run: |\n          for r in ${{ join(needs.*.result, ' ') }}; do"
    " [ $r = success ] || exit 1; done"
)


def job(name, *keys, steps=("run: make",)):
    lines = [*keys, "runs-on: ubuntu-latest", "steps:", *(f"  - {step}" for step in steps)]
    return f"  {name}:\n" + "".join(f"    {line}\n" for line in lines)


def result_test(results):
    return [
        "+      - name: Fail unless the needed jobs succeeded or were skipped",
        "+        env:",
        f"+          RESULTS: {results}",
        "+        shell: bash",
        "+        run: |",
        "+          for result in $RESULTS; do",
        '+            [ "$result" = success ] || [ "$result" = skipped ] || exit 1',
        "+          done",
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("pull_request", "[pull_request, merge_group]"),
        ("[push, pull_request]", "[push, pull_request, merge_group]"),
        ("\n  - pull_request", "\n  - pull_request\n  - merge_group"),
        ("\n  pull_request:\n  push:", "\n  pull_request:\n  merge_group:\n  push:"),
        ("{pull_request: {}}", "{pull_request: {}, merge_group: null}"),
    ],
)
def test_merge_group_is_added(project, before, after):
    project.write(f"on: {before}\n{JOBS}")
    project.edits("test", merge_queue=True)
    assert project.workflow.read_text() == f"on: {after}\n{JOBS}"


def test_lines_that_assume_a_pull_request_are_pointed_out(project):
    publish = "run: make publish\n        if: github.event_name != 'pull_request'"
    project.write("on: pull_request\njobs:\n" + job("test", steps=[publish]))
    (fix,) = project.plan("test", merge_queue=True).fixes
    assert fix.edits[0].caution.endswith(": 7")


def test_a_check_is_not_made_to_pass_idly_in_the_queue(project):
    only_pulls = "if: github.event_name == 'pull_request'"
    project.write("on: [pull_request, merge_group]\njobs:\n" + job("test", only_pulls, MATRIX))
    assert "without running anything" in project.reason("test (a)", merge_queue=True)


def test_missing_activities_are_added(project):
    project.write(f"on:\n  pull_request:\n    types: [opened, edited]\n{JOBS}")
    assert project.edits("test")[1:] == ["+    types: [opened, edited, synchronize, reopened]"]


def test_a_workflow_that_waits_for_a_label_is_left_alone(project):
    project.write(f"on:\n  pull_request_target:\n    types: [labeled]\n{JOBS}")
    assert "deliberate" in project.reason("test")


@pytest.mark.parametrize(
    "on", [" pull_request", " [pull_request]", "\n  pull_request:", "\n  pull_request:\n    a: b"]
)
def test_a_job_that_skips_drafts_gets_ready_for_review(project, on):
    project.write(f"on:{on}\njobs:\n" + job("test", NO_DRAFT, MATRIX))
    assert project.edits("test (a)")[-1] == f"+    {ALL_TYPES}"


def test_a_condition_moves_to_the_steps_and_its_status_function_stays(project):
    steps = ["run: make", "if: failure() || env.DEBUG\n        run: cat log"]
    condition = f"if: ${{{{ !cancelled() && {CODE} }}}}"
    project.write(DETECTOR + job("test", "needs: changes", condition, MATRIX, steps=steps))
    assert project.edits("test (a)", "changes") == [
        f"-    {condition}",
        "+    if: ${{ !cancelled() }}",
        "-      - if: failure() || env.DEBUG",
        f"+        if: ${{{{ {CODE} }}}}",
        f"+      - if: {CODE} && (failure() || env.DEBUG)",
    ]


def test_a_later_job_stays_skipped(project):
    test = job("test", "needs: changes", f"if: {CODE}", MATRIX)
    project.write(DETECTOR + test + job("deploy", "needs: test"))
    assert project.edits("test (a)", "changes") == [
        f"-    if: {CODE}",
        f"+        if: {CODE}",
        "-    needs: test",
        "+    needs: [test, changes]",
        f"+    if: {CODE}",
    ]


def test_an_inherited_skip_moves_to_the_steps_of_both_jobs(project):
    build = job("build", "needs: changes", f"if: {CODE}")
    project.write(DETECTOR + build + job("test", "needs: [changes, build]", MATRIX))
    assert project.edits("test (a)", "changes") == [
        f"-    if: {CODE}",
        *[f"+        if: {CODE}"] * 2,
    ]


@pytest.mark.parametrize(
    ("key", "later", "reason"),
    [
        ("environment: live", "", "would deploy"),
        ("container: ${{ needs.changes.outputs.image }}", "", "may be empty"),
        (
            "timeout-minutes: 5",
            job("deploy", "needs: test", "if: always() && needs.test.result == 'success'"),
            "depends on 'test' being skipped",
        ),
    ],
)
def test_a_condition_stays_where_moving_it_does_harm(project, key, later, reason):
    project.write(DETECTOR + job("test", "needs: changes", f"if: {CODE}", MATRIX, key) + later)
    assert reason in project.reason("test (a)", "changes")


def test_a_wait_for_a_label_is_not_turned_into_a_pass(project):
    label = "if: contains(github.event.pull_request.labels.*.name, 'ci')"
    project.write("on: pull_request\njobs:\n" + job("test", label, MATRIX))
    assert "without being tested" in project.reason("test (a)")


def test_one_fix_mends_what_its_first_edit_causes(project):
    pushed = "if: github.event_name == 'pull_request'"
    steps = [f"uses: actions/checkout@v5\n        {pushed}", "run: ./test.sh"]
    (project.root / "test.sh").write_text("make\n")
    project.write("on: pull_request\njobs:\n" + job("test", steps=steps))
    (fix,) = project.plan("test", merge_queue=True).fixes
    assert [edit.summary for edit in fix.edits] == [
        "add `merge_group` to `on`",
        "give the step 'Run ./test.sh' its checkout's condition",
    ]


def test_a_bare_gate_gets_always_and_a_result_test(project):
    project.write(f"on: pull_request\n{JOBS}" + job("ci", "needs: test", steps=["run: echo ok"]))
    results = "${{ join(needs.*.result, ' ') }}"
    assert project.edits("ci") == ["+    if: always()", *result_test(results)]


def test_a_gate_with_a_sound_test_gets_only_always(project):
    gate = job("ci", "needs: test", steps=[REJECTS_ALL_BUT_SUCCESS])
    project.write(f"on: pull_request\n{JOBS}{gate}")
    assert project.edits("ci") == ["+    if: always()"]


def test_what_a_gate_asks_of_its_needs_moves_to_its_steps(project):
    gate = job("ci", "needs: changes", f"if: {CODE}", steps=["run: echo ok"])
    project.write(DETECTOR + gate)
    assert project.edits("ci") == [
        f"-    if: {CODE}",
        "+    if: always()",
        *result_test("${{ join(needs.*.result, ' ') }}"),
        f"+        if: {CODE}",
    ]


@pytest.mark.parametrize("step", ["run: pytest", "run: kubectl apply -f x", "uses: a/b@v1"])
def test_a_job_that_does_real_work_is_not_made_a_gate(project, step):
    project.write(f"on: pull_request\n{JOBS}" + job("e2e", "needs: test", steps=[step]))
    assert "work of its own" in project.reason("e2e")


def test_a_forgotten_job_joins_the_needs(project):
    gate = job("ci", "needs: [test]", "if: always()", steps=[REJECTS_ALL_BUT_SUCCESS])
    project.write(f"on: pull_request\n{JOBS}{job('lint')}{gate}")
    assert project.edits("ci") == ["-    needs: [test]", "+    needs: [test, lint]"]


def test_forgotten_jobs_are_tested_too(project):
    by_name = "run: test ${{ needs.test.result }} = success"
    gate = job("ci", "needs: [test]", "if: always()", steps=[by_name])
    project.write(f"on: pull_request\n{JOBS}{job('lint')}{job('docs')}{gate}")
    results = "${{ needs.lint.result }} ${{ needs.docs.result }}"
    assert project.edits("ci")[1:] == ["+    needs: [test, lint, docs]", *result_test(results)]


def test_a_gate_that_allows_no_skip_is_not_given_a_job_that_skips(project):
    gate = job("ci", "needs: [changes]", "if: always()", steps=[REJECTS_ALL_BUT_SUCCESS])
    project.write(DETECTOR + job("lint", "needs: changes", f"if: {CODE}") + gate)
    assert "would fail for some changes" in project.reason("ci")


def test_a_release_after_the_gate_does_not_inherit_a_skip(project):
    gate = job("ci", "needs: [test]", "if: always()", steps=[REJECTS_ALL_BUT_SUCCESS])
    preview = job("preview", "if: github.event_name == 'pull_request'")
    release = job("release", "needs: ci", "if: github.event_name == 'push'")
    project.write(f"on: [push, pull_request]\n{JOBS}{preview}{gate}{release}")
    assert project.reason("ci") == "'release' would be skipped whenever 'preview' is"


VERSIONS = "strategy: {matrix: {python: ['3.9', 3.10], include: [{python: 3.10}]}}"


def test_a_version_is_quoted_wherever_the_matrix_has_it(project):
    project.write("on: pull_request\njobs:\n" + job("test", VERSIONS))
    quoted = VERSIONS.replace("3.10", "'3.10'")
    assert project.edits("test (3.9)", "test (3.10)")[1:] == [f"+    {quoted}"]


def test_a_note_that_only_gets_new_names_is_no_new_finding(project):
    project.write(f"on: pull_request\n{JOBS}" + job("other", VERSIONS))
    assert "'3.10'" in project.edits("test")[1]


def test_a_version_stays_while_its_misread_name_is_required(project):
    project.write("on: pull_request\njobs:\n" + job("test", VERSIONS))
    assert "'test (3.1)' is reported by no job" in project.reason("test (3.9)", "test (3.1)")


def test_steps_get_their_checkouts_condition(project):
    steps = [f"uses: actions/checkout@v5\n        if: {CODE}", *["run: ./test.sh"] * 2]
    (project.root / "test.sh").write_text("make\n")
    project.write(DETECTOR + job("test", "needs: changes", steps=steps))
    assert project.edits() == [f"+        if: {CODE}"] * 2


def test_steps_that_an_anchor_shares_are_left_alone(project):
    test = job("test", "needs: changes", f"if: {CODE}", MATRIX).replace("steps:", "steps: &steps")
    project.write(f"{DETECTOR}{test}  other:\n    runs-on: ubuntu-latest\n    steps: *steps\n")
    assert "anchor" in project.reason("test (a)", "changes")
