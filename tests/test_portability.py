import re

from tests.support.github_project import ROOT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[0-9,]+\})\+")


def test_no_regular_expression_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches `(a|b)*+` wrongly. Write `(?>(a|b)*)`."""
    sources = ROOT.glob("matrixaudit/**/*.py")
    assert [file.name for file in sources if POSSESSIVE_GROUP.search(file.read_text("utf-8"))] == []
