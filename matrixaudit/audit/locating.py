"""Finds the root of the audited repository, and its protected branch."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from matrixaudit.errors import AuditError
from matrixaudit.protection.model import Branch
from matrixaudit.tree import git
from matrixaudit.workflows import WORKFLOW_FOLDER


class Branches(NamedTuple):
    protected: str
    source: str
    """Where the name of the protected one came from."""
    default: str
    is_chosen: bool
    """Whether the caller or a pull request asks for this branch and no other."""


def is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def find_root(path: Path, *, from_git: bool = False) -> Path:
    """The nearest folder at or above `path` that has workflows. Raises `AuditError`."""
    if not path.exists():
        raise AuditError(f"{path} does not exist")
    start = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps the name that it was given
    for folder in (start, *start.parents):
        has_history = from_git and (folder / ".git").exists()
        if (folder / WORKFLOW_FOLDER).is_dir() or is_bare(folder) or has_history:
            return folder
    raise AuditError(f"no {WORKFLOW_FOLDER} in {start} or above it")


def find_branches(root: Path, given: str | None, configured: str | None) -> Branches:
    event_base, event_default = _from_event()
    default, source = event_default, "the event"
    if not default:
        default, source = _from_git(root)
    stated = {"--branch": given, "the configuration": configured, "the event": event_base}
    source, protected = next(((k, v) for k, v in stated.items() if v), (source, default))
    return Branches(protected, source, default, is_chosen=bool(given) or event_base == protected)


def branch_for_each(root: Path, patterns: Iterable[str], branches: Branches) -> dict[str, str]:
    """A name stands for itself, and a glob for the highest branch that git has and it fits.

    The branch is empty where there is none. Patterns that fit the protected one are left out.
    """

    def fits(name: str, pattern: str) -> bool:
        return Branch(name, name == branches.default).fits(pattern)

    found = {}
    for pattern in (each for each in patterns if not fits(branches.protected, each)):
        found[pattern] = pattern.removeprefix("refs/heads/")
        if pattern.startswith("~") or set(pattern) & set("*?["):
            names = (*_known_branches(root), branches.default)
            found[pattern] = next((name for name in names if fits(name, pattern)), "")
    return found


def _known_branches(root: Path) -> list[str]:
    """Those of `origin`, then the local ones; each with the highest version first."""
    places = "refs/remotes/origin/", "refs/heads/"
    listing = git.ask(root, "for-each-ref", "--sort=-v:refname", "--format=%(refname)", *places)
    refs = (listing or "").splitlines()
    return [ref.removeprefix(places[0]).removeprefix(places[1]) for ref in refs]


def _from_event() -> tuple[str, str]:
    """The base and default branches in the payload of the running workflow, where it has them."""
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        base = event.get("pull_request", {}).get("base", {}).get("ref")
        base = base or event.get("merge_group", {}).get("base_ref", "")
        default = event.get("repository", {}).get("default_branch", "")
        return base.removeprefix("refs/heads/"), default
    except (KeyError, OSError, ValueError, AttributeError):
        return "", ""


def _from_git(root: Path) -> tuple[str, str]:
    usual = [
        f"refs/{place}/{name}"
        for name in ("main", "master")
        for place in ("heads", "remotes/origin")
    ]
    origin = "refs/remotes/origin/HEAD"
    listing = git.ask(root, "for-each-ref", "--format=%(refname) %(symref)", origin, *usual) or ""
    targets = dict(line.split(" ", 1) for line in listing.splitlines())
    if targets.get(origin):
        return targets[origin].removeprefix("refs/remotes/origin/"), "origin/HEAD"
    if found := next((name for name in usual if name in targets), None):
        return found.rpartition("/")[2], "the usual name"
    head = git.ask(root, "symbolic-ref", "--short", "HEAD")
    return (head, "HEAD") if head else ("main", "the usual name")
