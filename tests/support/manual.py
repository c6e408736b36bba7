"""Holds an example in the manual to what the command gives.

To accept a change in the output, run the tests with UPDATE_EXPECTED=1 and read the diff.
"""

import os
import re

from tests.support.github_project import ROOT

QUOTATION = r"(?:^>.*\n)+"
_COMMIT = re.compile(r"\b[0-9a-f]{7}(?:[0-9a-f]{5})?\b")


def quoted(lines):
    return "".join(f"> {line}".rstrip() + "\n" for line in lines)


def assert_shown(page, pattern, text):
    """`pattern` finds the example. Commit ids, which change with every file, are not compared."""
    file = ROOT / "docs" / page
    manual = file.read_text(encoding="utf-8")
    [shown] = re.findall(pattern, manual, re.MULTILINE)
    ours, theirs = (_COMMIT.sub("COMMIT", each) for each in (text, shown))
    if ours != theirs and os.environ.get("UPDATE_EXPECTED"):
        file.write_text(manual.replace(shown, text), encoding="utf-8")
    else:
        assert ours == theirs, f"docs/{page} is out of date; UPDATE_EXPECTED=1 rewrites it"
