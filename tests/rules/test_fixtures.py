"""Each folder of fixtures/checks is a repository, beside what `check` prints for it.

To accept a change in the output, run the tests with UPDATE_EXPECTED=1 and read the diff.
"""

import os
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from matrixaudit.cli import matrixaudit

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
FOLDERS = [*sorted(FIXTURES.glob("checks/*/")), FIXTURES / "demo"]


def run(*args):
    environment = dict.fromkeys(name for name in os.environ if name.startswith("GITHUB_"))
    args = [*args, "--offline", "--branch", "main"]
    return CliRunner().invoke(matrixaudit, args, env=environment, catch_exceptions=False).stdout


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_output_is_as_expected(folder, monkeypatch):
    monkeypatch.chdir(folder)
    printed, expected = run("check", "--show", "note"), folder.with_suffix(".txt")
    if os.environ.get("UPDATE_EXPECTED"):
        expected.write_text(printed, encoding="utf-8")
    assert printed == expected.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["lost-legs", "merge-queue", "gates"])
def test_each_replay_line_shows_its_finding(name, monkeypatch):
    monkeypatch.chdir(FIXTURES / "checks" / name)
    findings = [
        part for part in run("check").split("\n\n") if re.search(r"\[(context|gate)-", part)
    ]
    assert findings
    for finding in findings:
        replayed = run(*shlex.split(finding.rpartition("replay:")[2])[1:])
        is_lost = "[context-" in finding
        assert ("Never reported" in replayed) if is_lost else ("Merge: allowed" in replayed), (
            finding
        )
