"""A scratch git repository, and the command run inside it."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from matrixaudit.cli import matrixaudit
from tests.support.github_project import WorkTree

CI = ".github/workflows/ci.yml"
CONFIG = ".github/matrixaudit.yml"


def job(job_id, *lines, limit=5, steps=("- run: make",), note=""):
    """The text of a job that has no finding of its own."""
    own = [*lines, "runs-on: ubuntu-latest", *[f"timeout-minutes: {limit}"] * bool(limit), "steps:"]
    body = [*own, *(f"  {line}" for line in steps)]
    return f"  {job_id}:{note}\n" + "".join(f"    {line}\n" for line in body)


def workflow(*jobs, on="pull_request"):
    return f"on: {on}\njobs:\n" + "".join(jobs)


FILTERED = "{pull_request: {paths: [docs/**]}}"
"""A trigger that strands every required check of its workflow."""


class Repository(WorkTree):
    def __init__(self, root):
        super().__init__(root)
        self.write({"docs/guide.md": "", "app.py": "", "Makefile": "all:\n\tcc main.c\n"})

    def run(self, *args, status=None, **environment):
        result = CliRunner().invoke(
            matrixaudit, [*map(str, args), "--offline"], env=environment, catch_exceptions=False
        )
        assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
        return result

    def check(self, *args, status=None):
        return json.loads(self.run("check", "--format", "json", *args, status=status).stdout)

    def error(self, *args):
        """The one line that says why the audit could not be done."""
        result = self.run("check", *args, status=2)
        assert not result.stdout
        (line,) = result.stderr.splitlines()
        return line


def spawn(*args, **options):
    """The command as a process of its own."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.run([sys.executable, "-m", "matrixaudit", *args], **streams | options)


def pick(findings, *keys):
    return [tuple(each[key] for key in keys) if keys[1:] else each[keys[0]] for each in findings]


def required(*names):
    return [word for name in names for word in ("--required", name)]


@pytest.fixture
def repo(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GH_", "NO_COLOR"))]:
        monkeypatch.delenv(name)
    repository = Repository(tmp_path / "project")
    monkeypatch.chdir(repository.root)
    return repository
