from itertools import count

import pytest

from matrixaudit.patterns import PatternError, filter_glob
from matrixaudit.simulation import paths
from matrixaudit.tree import MemoryTree


def test_a_pattern_that_is_slow_over_all_files_is_refused(monkeypatch):
    space = paths.PathSpace(MemoryTree({f"docs/{n}.md": "" for n in range(100)}))
    assert space.matching(filter_glob("docs/*")).bit_count() == 100
    monkeypatch.setattr(paths.time, "monotonic", count().__next__)  # a second for each reading
    with pytest.raises(PatternError, match="takes too long"):
        space.matching(filter_glob("**.md"))
