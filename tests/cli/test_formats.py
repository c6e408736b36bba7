import json
import re
from urllib.parse import unquote

import jsonschema
import pytest
from markdown_it import MarkdownIt

from matrixaudit.output import markdown
from matrixaudit.tree import CommitTree
from tests.support.repository import CI, FILTERED, job, pick, required, workflow
from tests.support.shared import SHARED

SARIF_SPECIFICATION = SHARED.with_name(".mirror") / "oasis-tcs+sarif-spec/repo"
HOSTILE = (
    "<img src=x> @all #1 [a](https://b.test) `c` **d** |e| 100%0A,{0}\x1b[2J\n::error::f ##[g]"
)
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def hostile(repo):
    """The arguments for a finding about a job of that name, in a file of an odd name."""
    text = workflow(job("a", f"name: {json.dumps(HOSTILE)}"), on=FILTERED)
    repo.write({".github/workflows/a, b%.yml": text})
    return "check", *required(HOSTILE)


def spans(text):
    return [child for token in GFM.parse(text) for child in token.children or ()]


@pytest.mark.parametrize(
    "raw",
    [
        *"<b>a</b> &amp; *a* _a_ a_b ~~a~~ [a](b) ![a](b) `a` ``a`b a|b a\\|b \\ $a$".split(),
        *["# a", "- a", "+ a", "1. a", "1) a", "> a", "---", "===", "[a]: b", "``` a", "<!-- a"],
    ],
)
def test_markdown_shows_text_as_it_is(raw):
    table = "| h |\n|---|\n| {} |"
    pairs = [
        ("text", markdown.text(raw)),
        ("text", table.format(markdown.text(raw))),
        ("code_inline", markdown.code(raw)),
        ("code_inline", table.format(markdown.code(raw, in_table=True))),
    ]
    for kind, source in pairs:
        assert [(s.type, s.content) for s in spans(source) if s.content != "h"] == [(kind, raw)]


@pytest.mark.parametrize(
    "raw", ["@all", "a/b#1", "GH-1", "https://a.test", "www.a.test", "a@b.test", ":tada:"]
)
def test_markdown_breaks_what_github_would_link(raw):
    (shown,) = (span.content for span in spans(markdown.text(raw)))
    assert raw not in shown
    assert shown.replace("\u200b", "") == raw


def test_a_hostile_name_stays_text_in_markdown(repo, hostile):
    found = spans(repo.run(*hostile, "--format", "markdown", status=1).stdout)
    assert {span.type for span in found} == {"text", "code_inline", "strong_open", "strong_close"}
    prose = "".join(span.content for span in found if span.type == "text")
    assert "<img src=x>" in prose
    assert "**d**" in prose
    assert not re.search(r"@all|#1|https://|\x1b", prose)


def test_a_hostile_name_stays_text_in_the_log(repo, hostile):
    logs = repo.run(*hostile).stdout, repo.run(*hostile, "--format", "github").stderr
    for log in logs:
        assert r"\x1b[2J\n" in log
        assert not re.search(r"(?m)^\s*::|##\[|\x1b", log)


def test_a_hostile_name_stays_text_in_an_annotation(repo, hostile):
    (line,) = repo.run(*hostile, "--format", "github", status=1).stdout.splitlines()
    properties, message = re.fullmatch(r"::error (.*?)::(.*)", line).groups()
    assert properties.startswith("file=.github/workflows/a%2C b%25.yml,line=1,col=")
    assert "100%0A," in unquote(message).splitlines()[0]
    assert not re.search(r"##\[|\x1b", line)


def test_a_hostile_name_is_exact_in_json_and_inert_in_sarif(repo, hostile):
    assert pick(repo.check(*hostile[1:])["findings"], "contexts") == [[HOSTILE]]
    log = json.loads(repo.run(*hostile, "--format", "sarif").stdout)
    (result,) = log["runs"][0]["results"]
    assert "{{0}}" in result["message"]["text"]
    assert "](" not in result["message"]["text"]
    place = result["locations"][0]["physicalLocation"]["artifactLocation"]
    assert place["uri"] == ".github/workflows/a%2C%20b%25.yml"


def slow_jobs(count):
    steps = ["- {run: make, timeout-minutes: 9}"]
    return workflow(*(job(f"j{n}", steps=steps) for n in range(count)))


@pytest.mark.parametrize("count", [10, 11])
def test_annotations_keep_within_ten_of_a_level_and_the_summary_has_all(repo, count):
    repo.write({CI: slow_jobs(count), "../summary.md": "Earlier.\n"})
    run = {"STEP_SUMMARY": "../summary.md", "SERVER_URL": "https://h.test"}
    run |= {"REPOSITORY": "o/r", "SHA": "abc"}
    result = repo.run("check", "--format", "github", **{f"GITHUB_{k}": v for k, v in run.items()})
    *warnings, notice = result.stdout.splitlines()
    assert [line.split()[0] for line in warnings] == ["::warning"] * 10
    assert ("title=2 more" in warnings[-1]) == (count == 11)
    assert notice.startswith("::notice title=matrixaudit::Required contexts were not checked")
    summary = (repo.root.parent / "summary.md").read_text(encoding="utf-8")
    assert summary.startswith("Earlier.\n## matrixaudit")
    assert summary.count(f"(https://h.test/o/r/blob/abc/{CI}#L") == count


def test_long_text_is_cut_to_what_github_takes(repo):
    name = "n" * 5000
    repo.write({CI: workflow(job("a", f"name: {name}"), on=FILTERED)})
    line = repo.run("check", *required(name), "--format", "github").stdout.rstrip()
    assert len(unquote(line.split("::")[2])) == 4096
    unknown_keys = (f"k{n}{'<' * 1000}: 1" for n in range(300))
    repo.write({CI: workflow(job("a", *unknown_keys))})
    summary = repo.run("check", "--format", "markdown", "--show", "note").stdout
    assert len(summary.encode()) < 2**20
    assert re.search(r"(?m)^- and \d+ more$", summary)


def test_existing_findings_are_not_annotated(repo):
    repo.commit({CI: workflow(job("a"), on=FILTERED)})
    assert not repo.run("check", *required("a"), "--base", "HEAD", "--format", "github").stdout


@pytest.fixture
def sarif(repo):
    """A log with an existing finding, a new one that has a trace, and a waived one."""
    repo.commit({CI: workflow(job("a"), on=FILTERED)})
    excused = job("a", limit=0, note="  # matrixaudit: ignore[timeout-missing] not timed yet")
    jobs = excused, job("b", steps=["- run: sh wait.sh"]), "  c:\n    uses: o/r/x.yml@v1\n"
    repo.write({CI: workflow(*jobs, on=FILTERED), "wait.sh": "until test -f x; do sleep 1; done"})
    args = *required("a"), "--base", "HEAD", "--format", "sarif"
    return json.loads(repo.run("check", *args, status=0).stdout)


def test_sarif_carries_states_traces_waivers_and_doubts(sarif):
    (run,) = sarif["runs"]
    results, rules = (
        {each["ruleId"]: each for each in run["results"]},
        run["tool"]["driver"]["rules"],
    )
    assert all(rules[each["ruleIndex"]]["id"] == rule for rule, each in results.items())
    assert all(each["partialFingerprints"]["matrixaudit/v1"] for each in results.values())
    filtered, probe = results["context-filtered"], results["probe-unbounded"]
    assert pick([filtered, probe], "level", "baselineState") == [
        ("error", "unchanged"),
        ("note", "new"),
    ]
    hops = [hop["physicalLocation"]["artifactLocation"]["uri"] for hop in probe["relatedLocations"]]
    assert hops == [CI, "wait.sh"]
    suppressions = results["timeout-missing"]["suppressions"]
    assert pick(suppressions, "kind", "justification") == [("inSource", "not timed yet")]
    assert "unresolved" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


@pytest.mark.skipif(not SARIF_SPECIFICATION.is_dir(), reason="needs a copy of the OASIS repository")
def test_sarif_fits_the_official_schema(sarif):
    tree = CommitTree(SARIF_SPECIFICATION, "HEAD")
    jsonschema.validate(sarif, json.loads(tree.read("sarif-2.1/schema/sarif-schema-2.1.0.json")))


@pytest.mark.parametrize(
    ("line", "marked"),
    [
        ("strategy: {matrix: {python: ['3.9', 3.10, '3.11']}}", "3.10"),
        ("strategy: {fail-fats: false, matrix: {python: [a]}}", "fail-fats: false"),
        ("timeout-minute: 5  # a comment", "timeout-minute: 5"),
    ],
)
def test_the_underline_ends_with_what_it_points_at(repo, line, marked):
    repo.write({CI: workflow(job("a", line))})
    source, pointer = repo.run("check").stdout.splitlines()[3:5]
    assert source[pointer.index("^") : pointer.rindex("^") + 1] == marked


def test_markdown_escapes_a_number_only_where_it_would_start_a_list():
    assert markdown.text("1) test (3.12) fails 2. ") == r"1\) test (3.12) fails 2."
