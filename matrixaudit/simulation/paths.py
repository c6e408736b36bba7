"""The files that a change could touch, as sets that are cheap to intersect."""

import time
from bisect import bisect_left
from functools import reduce
from operator import and_, or_

from matrixaudit.patterns import Paths, Pattern, PatternError
from matrixaudit.tree import Tree
from matrixaudit.unknown import is_known

MAX_SCAN_SECONDS = 3
"""For one pattern over all files, which a pattern that backtracks can exceed."""
_BATCH = 16
_UNRELATED = "new.txt"


class PathSpace:
    """The tracked files, then an invented one for each pattern that matches none of them.

    A set of paths is an integer with one bit for each.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._invented = [] if tree.is_file(_UNRELATED) else [_UNRELATED]
        self._tracked: dict[Pattern, int] = {}
        self._sets: dict[Paths, tuple[int, int]] = {}
        """Each with the number of invented paths that it takes account of."""

    @property
    def size(self) -> int:
        return len(self._tree.files) + len(self._invented)

    @property
    def everything(self) -> int:
        return (1 << self.size) - 1

    def is_dead(self, pattern: Pattern) -> bool:
        """Whether no tracked file matches."""
        self._invent_for(pattern)
        return not self._tracked[pattern]

    def matching(self, paths: Paths) -> int:
        if paths not in self._sets:
            self._invent_for(paths)
        invented, bits = self._sets.get(paths, (-1, 0))
        if invented != len(self._invented):
            bits = self._compute(paths)
            self._sets[paths] = len(self._invented), bits
        return bits

    def plainest(self, bits: int) -> str:
        """The path of a set that a reader would most readily recognise."""
        digits = f"{bits:b}"[::-1]
        tracked = [file for file, bit in zip(self._tree.files, digits, strict=False) if bit == "1"]
        if not tracked:
            return self._invented[digits.index("1") - len(self._tree.files)]
        return min(tracked, key=_oddness)

    def _invent_for(self, paths: Paths) -> None:
        if not isinstance(paths, Pattern):
            for member in paths.members:
                self._invent_for(member)
        elif paths not in self._tracked:
            self._tracked[paths] = self._scan(paths)
            for path in () if self._tracked[paths] else paths.examples:
                if self._could_be_added(path) and paths.matches(path):
                    self._invented.append(path)

    def _could_be_added(self, path: str) -> bool:
        is_plain = is_known(path) and not {"", ".", ".."} & set(path.split("/"))
        return is_plain and not self._tree.is_folder(path) and path not in self._invented

    def _span(self, pattern: Pattern) -> range:
        files = self._tree.files
        return range(
            bisect_left(files, pattern.prefix), bisect_left(files, pattern.prefix + "\U0010ffff")
        )

    def _scan(self, pattern: Pattern) -> int:
        span = self._span(pattern)
        return _bits(pattern, self._tree.files[span.start : span.stop]) << span.start

    def _compute(self, paths: Paths) -> int:
        if isinstance(paths, Pattern):
            return self._tracked[paths] | _bits(paths, self._invented) << len(self._tree.files)
        members = [self.matching(member) for member in paths.members]
        if paths.quantifier == "all":
            return reduce(and_, members, self.everything)
        union = reduce(or_, members, 0)
        return union if paths.quantifier == "any" else self.everything & ~union


def _bits(pattern: Pattern, files: list[str]) -> int:
    deadline, digits = time.monotonic() + MAX_SCAN_SECONDS, ""
    for start in range(0, len(files), _BATCH):
        if time.monotonic() > deadline:
            raise PatternError(f"the pattern '{pattern.source[:80]}' takes too long to match")
        digits += "".join(["01"[pattern.matches(file)] for file in files[start : start + _BATCH]])
    return int("0" + digits[::-1], 2)


def _oddness(path: str) -> tuple[object, ...]:
    is_hidden = path.startswith(".") or "/." in path
    is_familiar = path.startswith(("README", "docs/"))
    return is_hidden, not is_familiar, not path.endswith(".md"), path.count("/"), len(path), path
