import subprocess
import sys

import pytest

from matrixaudit.rules import RULES

DAILY = '{schedule: [{cron: "10 4 * * *"}]}'
WRONG = "github.event.schedule == '10 5 * * *'"


def workflow(on=DAILY, job="true", step="true"):
    steps = f'[{{name: s, if: "{step}", run: make}}]'
    return f'on: {on}\njobs:\n  j: {{if: "{job}", runs-on: x, steps: {steps}}}\n'


def found(analysis, rule):
    return list(RULES[rule].findings(analysis))


@pytest.mark.parametrize(
    ("cron", "severity", "label"),
    [
        ("* 10 * * 1", "warn", "asks for 60 runs a day"),
        ("* */6 * * *", "warn", "asks for 240 runs a day"),
        ("* * * * *", "warn", "its runs are 1 minute apart"),
        ("*/2 * * * *", "warn", "its runs are 2 minutes apart"),
        ("0 0 1-7 * 3", "warn", "fires on about 124 days a year"),
        ("0 0 1-31 * 1", "warn", "fires on about 365 days a year"),
        ("0 0 30 2 *", "warn", "there is no day 30 in February"),
        ("0 0 31 4,6 *", "warn", "there is no day 31 in April, June"),
        ("0 0 31 * *", "note", "not every month has a day 31"),
        ("*/7 * * * *", "note", "two runs can be 4 minutes apart"),
        ("*/90 * * * *", "note", "fires once each hour"),
        ("0 */5 * * *", "note", "two runs can be 4 hours apart"),
        ("0 0 */2 * *", "note", "two runs can be 1 day apart"),
        ("0 0 1 */5 *", "note", "two runs can be 2 months apart"),
        ("0 0 * * */2", "note", "two runs can be 1 day apart"),
    ],
)
def test_surprising_crons(analyse, cron, severity, label):
    analysis = analyse(a=workflow(f'{{schedule: [{{cron: "{cron}"}}]}}'))
    (finding,) = found(analysis, "cron-surprise")
    assert (finding.severity, finding.label) == (severity, label)
    assert "never" not in finding.message


@pytest.mark.parametrize(
    "cron",
    [
        *("*/5 * * * *", "20/15 * * * *", "0 */24 * * *", "0 9-17/3 * * 1-5", "0 * * * 1"),
        *("0 0 1,31 * *", "0 0 31 1 *", "0 0 1 */3 *", "0 0 */1 * 1", "0 0 1-31/2 * *"),
    ],
)
def test_plain_crons(analyse, cron):
    assert not found(analyse(a=workflow(f'{{schedule: [{{cron: "{cron}"}}]}}')), "cron-surprise")


def test_an_unknown_zone(analyse):
    on = '{schedule: [{cron: "0 0 * * *", timezone: Europe/Berln}]}'
    (finding,) = found(analyse(a=workflow(on)), "cron-surprise")
    assert "'Europe/Berln'" in finding.message


@pytest.mark.parametrize(
    "guard",
    [
        WRONG,
        "'10  4 * * *' == github.event.schedule",
        "github.event.schedule != '10 5 * * *'",
        f"github.event_name == 'schedule' || {WRONG}",
        "startsWith(github.event.schedule, '11 ')",
        "contains(fromJSON('[\\\"1 1 * * *\\\"]'), github.event.schedule)",
    ],
)
@pytest.mark.parametrize("place", ["job", "step"])
def test_unmatched_guards(analyse, place, guard):
    analysis = analyse(a=workflow(**{place: guard}))
    (finding,) = found(analysis, "schedule-unmatched")
    assert (finding.jobs, finding.step) == (("j",), "s" if place == "step" else None)
    assert not found(analysis, "job-unreachable")


@pytest.mark.parametrize(
    "guard",
    [
        "github.event.schedule == '10 4 * * *'",
        "endsWith(github.event.schedule, '* *')",
        "github.event.schedule",
        "github.event.schedule != ''",
        "github.event.schedule != null",
        "github.event.schedule == vars.CRON",
        "false && github.event.schedule == '10 4 * * *'",
        "github.repository_owner == 'a' && github.event.schedule == '10 4 * * *'",
    ],
)
def test_guards_that_are_not_unmatched(analyse, guard):
    assert not found(analyse(a=workflow(job=guard, step=guard)), "schedule-unmatched")


@pytest.mark.parametrize(
    ("on", "guard", "rule"),
    [
        ("push", WRONG, "job-unreachable"),
        ("push", f"github.event_name == 'push' || {WRONG}", "schedule-unmatched"),
        (DAILY, "github.schedule == '10 4 * * *'", "job-unreachable"),
        (DAILY[:-1] + ", workflow_call: }", "github.schedule == '1'", "schedule-unmatched"),
        (DAILY, "github.event.schedule != '10 4 * * *'", "schedule-unmatched"),
    ],
)
def test_exactly_one_rule_reports_a_dead_guard(analyse, on, guard, rule):
    analysis = analyse(a=workflow(on, job=guard))
    findings = [*found(analysis, "schedule-unmatched"), *found(analysis, "job-unreachable")]
    assert [each.rule for each in findings] == [rule]


@pytest.mark.parametrize(
    ("crons", "count"),
    [
        (["10 4 * * *"], 1),
        (["10 4 * * *", "1 1 * * *"], 1),
        (["1 1 * * *", "10 5 * * *"], 0),
        ([], 0),
    ],
)
def test_a_called_workflow_is_judged_by_all_its_callers(analyse, crons, count):
    call = "jobs: {c: {uses: ./.github/workflows/%s.yml}}"
    callers = {
        f"caller{n}": f'on: {{schedule: [{{cron: "{cron}"}}]}}\n' + call % "middle"
        for n, cron in enumerate(crons)
    }
    middle, called = "on: workflow_call\n" + call % "called", workflow("workflow_call", job=WRONG)
    findings = found(analyse(middle=middle, called=called, **callers), "schedule-unmatched")
    assert [each.location.file for each in findings] == [".github/workflows/called.yml"] * count


@pytest.mark.parametrize(
    ("guard", "idle"),
    [
        ("github.event.schedule == '10 4 * * *'", ["0 0 * * 0"]),
        ("github.event_name == 'push'", ["10 4 * * *", "0 0 * * 0"]),
        ("vars.NIGHTLY == 'on'", []),
        ("github.ref == 'refs/heads/trunk'", []),
    ],
)
def test_idle_crons(analyse, guard, idle):
    on = '{schedule: [{cron: "10 4 * * *"}, {cron: "0 0 * * 0"}], push: }'
    assert [f.subject for f in found(analyse(a=workflow(on, job=guard)), "schedule-idle")] == idle


def test_check_does_not_import_cronsim(analyse, tmp_path):
    analyse(a=workflow('{schedule: [{cron: "* 4 * * *", timezone: Asia/Tokyo}]}'))
    command = [sys.executable, "-X", "importtime", "-m", "matrixaudit", "check", "--offline"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "cron-surprise" in done.stdout
    assert "schedules_calendar" in done.stderr
    assert "cronsim" not in done.stderr
