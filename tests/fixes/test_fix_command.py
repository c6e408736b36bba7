import subprocess

import pytest

from matrixaudit import fixes
from matrixaudit.errors import AuditError

BEFORE = (
    "\ufeff# Prüfung\r\njobs:\r\n  test: {runs-on: x, steps: [run: make]}\r\non:\r\n  pull_request:"
)
AFTER = BEFORE + "\r\n  merge_group:"
QUEUE = ("--required", "test", "--merge-queue", "--branch", "main")


def git(project, *args, **options):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *identity, *args], cwd=project.root, check=True, **options)


@pytest.fixture(autouse=True)
def _workflow(project):
    project.workflow.write_bytes(BEFORE.encode())


def test_fix_writes_the_file_with_its_mode_and_reports_what_is_left(project):
    project.workflow.chmod(0o640)
    result = project.run("check", "--fix", *QUEUE)
    assert (result.exit_code, project.workflow.read_bytes()) == (0, AFTER.encode())
    assert "fixed [context-not-in-queue] .github/workflows/ci.yml:4" in result.stderr
    assert "context-not-in-queue" not in result.stdout
    assert project.workflow.stat().st_mode & 0o777 == 0o640
    assert list(project.workflow.parent.iterdir()) == [project.workflow]


@pytest.mark.parametrize("name", ["ci.yml", 'é "x".yml'])
def test_diff_writes_nothing_and_git_applies_it(project, name):
    workflow = project.workflow.rename(project.workflow.with_name(name))
    result = project.run("check", "--diff", *QUEUE)
    assert (result.exit_code, workflow.read_bytes()) == (1, BEFORE.encode())
    git(project, "apply", "--whitespace=nowarn", input=result.stdout_bytes)
    assert workflow.read_bytes() == AFTER.encode()


def test_a_commit_can_be_diffed_but_not_fixed(project):
    for args in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(project, *args)
    assert "+  merge_group:" in project.run("check", "--diff", "--ref", "HEAD", *QUEUE).stdout
    result = project.run("check", "--fix", "--ref", "HEAD", *QUEUE)
    assert (result.exit_code, project.workflow.read_bytes()) == (2, BEFORE.encode())


def test_a_waived_finding_is_not_fixed(project):
    project.config.write_text("waivers: [{rule: context-not-in-queue, reason: Later.}]\n")
    assert project.run("check", "--diff", *QUEUE).stdout == ""


def test_a_linked_workflow_is_not_written(project):
    target = project.workflow.rename(project.root / "real.yml")
    project.workflow.symlink_to(target)
    assert "symbolic link" in project.run("check", "--fix", *QUEUE).stderr
    assert project.workflow.is_symlink()
    assert target.read_bytes() == BEFORE.encode()


def test_nothing_is_written_through_a_folder_that_links_out(project, tmp_path):
    outside = project.workflow.parent.rename(tmp_path / "outside")
    project.workflow.parent.symlink_to(outside)
    with pytest.raises(AuditError, match="symbolic link"):
        fixes.rewrite(project.root, fixes.Change(".github/workflows/ci.yml", BEFORE, AFTER))
    assert project.workflow.read_bytes() == BEFORE.encode()


def test_a_file_saved_during_the_audit_is_kept(project):
    (change,) = project.plan("test", merge_queue=True).changes
    project.write("# newer\n")
    with pytest.raises(AuditError, match="changed during the audit"):
        fixes.rewrite(project.root, change)
    assert project.workflow.read_text() == "# newer\n"
