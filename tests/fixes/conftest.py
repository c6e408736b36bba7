import textwrap

import pytest
from click.testing import CliRunner

from matrixaudit import audit, fixes
from matrixaudit.cli.group import matrixaudit


class Project:
    """A repository whose one workflow is `.github/workflows/ci.yml`."""

    def __init__(self, root):
        self.root = root
        self.workflow = root / ".github/workflows/ci.yml"
        self.config = root / ".github/matrixaudit.yml"
        self.workflow.parent.mkdir(parents=True)
        (root / "README.md").write_text("Words.\n")
        (root / "main.c").write_text("\n")

    def write(self, text):
        self.workflow.write_bytes(textwrap.dedent(text).lstrip("\n").encode())

    def plan(self, *required, **options):
        options = audit.Options(required=required, offline=True, branch="main", **options)
        opened = audit.open_repository(self.root, options)
        return fixes.plan_fixes(opened, audit.report_on(opened).findings)

    def edits(self, *required, **options):
        """The removed and added lines, having checked that a second run finds nothing to do."""
        plan = self.plan(*required, **options)
        assert not plan.withheld
        (change,) = plan.changes
        fixes.rewrite(self.root, change)
        assert not self.plan(*required, **options).changes
        return [line.rstrip() for line in list(fixes.patch_lines(change))[2:] if line[0] in "+-"]

    def reason(self, *required, **options):
        """Why the one fix is withheld."""
        plan = self.plan(*required, **options)
        assert not plan.changes
        (withheld,) = plan.withheld
        return withheld.reason

    def run(self, *args):
        return CliRunner().invoke(matrixaudit, [*args, "--offline"], catch_exceptions=False)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_EVENT_PATH", raising=False)
    project = Project(tmp_path / "project")
    monkeypatch.chdir(project.root)
    return project
