"""The examples in docs/github.md are what the commands give for the demonstration."""

import re
import shutil

import pytest
import yaml

from tests.support.github_project import CI, ROOT

MANUAL = (ROOT / "docs/github.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def demonstration(project):
    shutil.copytree(ROOT / "fixtures/demo", project.root, dirs_exist_ok=True)
    settings = yaml.safe_load((project.root / ".github/matrixaudit.yml").read_text("utf-8"))
    project.start({}, settings["required"])


def assert_shown(text):
    """Commit ids aside, which change with every file of the demonstration."""
    ours, shown = (re.sub(r"\b[0-9a-f]{7}\b", "COMMIT", each) for each in (text, MANUAL))
    assert ours in shown, f"docs/github.md should show:\n{text}"


def test_the_comment(project):
    workflow = (project.root / CI).read_text("utf-8")
    named = workflow.replace("  unit:\n", "  unit:\n    name: Unit tests\n")
    project.propose({CI: named, "scripts/acceptance-soak.sh": "#!/bin/sh\nsleep 60\n"})
    project.run("comment")
    unlinked = re.sub(r"\[(`[^`]+`)\]\(\S+\)", r"\1", project.comments[0])
    assert_shown("".join(f"> {line}".rstrip() + "\n" for line in unlinked.splitlines()[1:]))


def test_why(project, github):
    project.propose({"docs/guide.md": "New words\n"}, title="Explain uploads")
    for name in ("unit", "checks"):
        github.add_check_run(name, sha=project.head)
    assert_shown(f"$ matrixaudit why 7\n{project.run('why', '7').stdout}```")
