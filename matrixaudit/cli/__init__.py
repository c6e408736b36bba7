"""Options in, exit status out."""

import gc
import io
import sys

from matrixaudit.cli.group import matrixaudit

_RECURSION_LIMIT = 12_000
"""Enough for a chain of a thousand jobs that need each other."""


def main() -> None:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(200_000, 50, 1000)  # nearly all that an audit builds lives to its end
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    matrixaudit(prog_name="matrixaudit")
