"""Chooses the source of the required contexts."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from matrixaudit.config import Config
from matrixaudit.errors import AuditError
from matrixaudit.protection.model import Branch, Protection, RequiredContext, add_up, drift
from matrixaudit.protection.sources import asf, configured, given, live, rulesets, settings_app
from matrixaudit.tree import Tree

if TYPE_CHECKING:
    from matrixaudit.github import Repository

Connect = Callable[[], "Repository | None"]

_AS_CODE: tuple[Callable[[Tree, Branch], list[Protection]], ...] = (
    rulesets.find,
    settings_app.find,
    asf.find,
)
_MAX_DIFFERENCES = 5


def find_protection(
    tree: Tree,
    config: Config,
    branch: str,
    *,
    default_branch: str,
    required: Sequence[str] = (),
    file: Path | None = None,
    repository: Connect | None = None,
) -> Protection | None:
    """What `branch` requires, from the first source that exists; None if there is none.

    The order: `required` and `file`, the configuration, GitHub, protection as code in the tree.
    `repository` is called only when GitHub is to be asked. Raises `AuditError`.
    """
    target = Branch(branch, branch == default_branch)
    settings = configured.read(config, target)
    found: Protection | None
    if required:
        names = Protection("--required", tuple(map(RequiredContext, required)))
        found = add_up([names, *([given.read(file, tree, target)] if file else [])])
    elif file:
        found = given.read(file, tree, target)
    elif settings.contexts:
        found = settings._replace(is_in_tree=True)
    else:
        found = _live_or_as_code(tree, target, repository)
    if found is None:
        return None
    found = found._replace(merge_queue=found.merge_queue or settings.merge_queue)
    is_stored = not required and (file or settings.contexts)
    return _compared_with_live(found, target, repository) if is_stored else found


def _live_or_as_code(tree: Tree, branch: Branch, connect: Connect | None) -> Protection | None:
    try:
        current = _live(branch, connect)
    except AuditError as error:
        stored = _as_code(tree, branch)
        if stored is None or not stored.contexts:
            raise AuditError(f"{error}; or use --required, --protection or --offline") from None
        return _noting(stored, f"{error}; using {stored.source} instead")
    if current is None:
        return _as_code(tree, branch)
    try:
        stored = _as_code(tree, branch)
    except AuditError as error:
        return _noting(current, f"not compared with GitHub: {error}")
    return _noting(current, *_drift_notices(stored, current)) if stored else current


def _compared_with_live(stored: Protection, branch: Branch, connect: Connect | None) -> Protection:
    try:
        current = _live(branch, connect)
    except AuditError as error:
        return _noting(stored, f"{stored.source} was not compared with GitHub: {error}")
    return _noting(stored, *_drift_notices(stored, current)) if current else stored


def _live(branch: Branch, connect: Connect | None) -> Protection | None:
    repository = connect() if connect else None
    return live.read(repository, branch) if repository else None


def _as_code(tree: Tree, branch: Branch) -> Protection | None:
    total = add_up(part for find in _AS_CODE for part in find(tree, branch))
    return total._replace(is_in_tree=True) if total.contexts or total.merge_queue else None


def _drift_notices(stored: Protection, current: Protection) -> list[str]:
    lines = drift(stored, current)
    if len(lines) > _MAX_DIFFERENCES:
        lines[_MAX_DIFFERENCES:] = [f"and {len(lines) - _MAX_DIFFERENCES} more"]
    return [f"{stored.source} differs from {current.source}: {'; '.join(lines)}"] if lines else []


def _noting(protection: Protection, *notices: str) -> Protection:
    return protection._replace(notices=(*protection.notices, *notices))
