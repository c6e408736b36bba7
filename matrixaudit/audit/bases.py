"""The revision that a tree is compared with."""

from collections.abc import Iterator
from dataclasses import replace

from matrixaudit.config import load_config
from matrixaudit.errors import AuditError
from matrixaudit.protection import Protection, find_protection
from matrixaudit.rules import Analysis
from matrixaudit.rules.wording import listed
from matrixaudit.tree import Tree


def with_base(analysis: Analysis, tree: Tree, *, merge_queue: bool) -> tuple[Analysis, list[str]]:
    """The analysis with `tree` as its base, and the notices that this gives."""
    try:
        # With today's severities: to raise one makes no finding new.
        config = replace(load_config(tree), severity=analysis.config.severity)
        notices = []
    except AuditError as error:
        config = analysis.config
        notices = [f"the base was audited with today's configuration; its own fails: {error}"]
    base = replace(analysis, tree=tree, config=config)
    protection = protection_of_base(base)
    if protection and merge_queue:
        protection = protection._replace(merge_queue=True)
    analysis = replace(analysis, base=replace(base, protection=protection))
    return analysis, [*notices, *_dropped_names(analysis)]


def protection_of_base(base: Analysis) -> Protection | None:
    """`base.protection` is today's. A list that is kept in the tree changes with the tree.

    Where the base has none, today's stands: to write the list down makes no finding new.
    """
    if not (base.protection and base.protection.is_in_tree):
        return base.protection
    try:
        own = find_protection(
            base.tree, base.config, base.branch, default_branch=base.default_branch
        )
    except AuditError:
        own = None
    return own or base.protection


def _dropped_names(analysis: Analysis) -> Iterator[str]:
    """A list in the tree reaches GitHub only after the merge, if at all."""
    base = analysis.base
    if not (base and base.protection and analysis.protection):
        return
    kept = {context.name for context in analysis.protection.contexts}
    lost = [
        f"'{name}'"
        for name, *_ in base.protection.contexts
        if name not in kept
        and base.gating.producers.of(name)
        and not analysis.gating.producers.of(name)
    ]
    if lost:
        yield (
            f"this change drops {listed(lost)} from the required checks and from the workflows;"
            " it cannot merge until the protection on GitHub has been changed too"
        )
