"""A git repository whose pull requests the fake GitHub knows, and the command run inside it."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from matrixaudit.cli import matrixaudit
from matrixaudit.github.client import Client
from tests.support.github_server import TOKEN

ROOT = Path(__file__).resolve().parents[2]
NUMBER = 7
CI = ".github/workflows/ci.yml"
WORKFLOW = """\
on:
  pull_request:
    paths-ignore: [docs/**]
jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: echo lint
  test:
    needs: lint
    runs-on: ubuntu-latest
    timeout-minutes: 5
    strategy:
      matrix:
        part: [a, b]
    steps:
      - uses: actions/checkout@v5
      - run: pytest tests/unit
"""
FILES = {
    CI: WORKFLOW,
    "docs/guide.md": "",
    "app.py": "",
    "tests/unit/test_app.py": "def test_app(): pass\n",
}
"""Requiring `REQUIRED` strands a pull request that changes only the docs."""
REQUIRED = ("lint", "test (a)", "test (b)")

_GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_PARAMETERS": "'maintenance.auto=false'",
    **{
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", "a"), ("EMAIL", "a@example.com"), ("DATE", "1800000000 +0000"))
    },
}


def git(folder, *args):
    environment = os.environ | _GIT_ENVIRONMENT
    return subprocess.check_output(["git", "-C", folder, *args], env=environment, text=True).strip()


class WorkTree:
    def __init__(self, root):
        self.root = root
        root.mkdir()
        git(root, "init", "-q", "--template=", "-b", "main")

    def write(self, files):
        """A text of None deletes the file."""
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text, encoding="utf-8")

    def commit(self, files):
        self.write(files)
        git(self.root, "add", "-A")
        git(self.root, "commit", "-q", "--allow-empty", "-m", "A change")
        return git(self.root, "rev-parse", "HEAD")


class Project(WorkTree):
    def __init__(self, folder, github):
        super().__init__(folder / "project")
        self.github = github
        self.event, self.summary = folder / "event.json", folder / "summary.md"
        self.environment = github.environment | {"GITHUB_STEP_SUMMARY": str(self.summary)}

    def start(self, files=FILES, required=REQUIRED):
        self.commit(files)
        self.github.add_branch("main", dict.fromkeys(required))

    def propose(self, files, **fields):
        """Opens or force-pushes the pull request, and checks out its merge as Actions does."""
        git(self.root, "checkout", "-q", "-B", "topic", "main")
        self.head = self.commit(files)
        git(self.root, "checkout", "-q", "--detach", "main")
        git(self.root, "merge", "-q", "--no-ff", "--no-edit", "topic")
        url = f"https://github.com/{self.github.name}/pull/{NUMBER}"
        pull = self.github.add_pull(NUMBER, list(files), html_url=url, **fields)
        pull["head"]["sha"], pull["base"]["sha"] = self.head, git(self.root, "rev-parse", "main")
        self.event.write_text(json.dumps({"pull_request": pull}))
        self.environment["GITHUB_EVENT_PATH"] = str(self.event)
        return pull

    def run(self, *args, status=0, root=None):
        """Whatever the outcome, there is no traceback and the token shows nowhere."""
        result = CliRunner().invoke(
            matrixaudit,
            [*args, str(root or self.root)],
            env=self.environment,
            catch_exceptions=False,
        )
        assert result.exit_code == status, result.output
        summary = self.summary.read_text(encoding="utf-8") if self.summary.exists() else ""
        assert TOKEN not in f"{result.output}{summary}{[each.body for each in self.github.writes]}"
        return result

    @property
    def comments(self):
        return [comment["body"] for comment in self.github.comments[NUMBER]]


@pytest.fixture
def project(tmp_path, github, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GH_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(
        "matrixaudit.github.client.Client", partial(Client, sleep=github.waits.append)
    )
    return Project(tmp_path, github)
