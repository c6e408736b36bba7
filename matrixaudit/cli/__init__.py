"""Options in, exit status out."""

import gc
import io
import sys

from matrixaudit.cli.group import matrixaudit


def main() -> None:
    gc.set_threshold(700_000, 50, 1000)  # nearly all that an audit builds lives to its end
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        matrixaudit(prog_name="matrixaudit")
    finally:
        gc.freeze()  # spares a last collection on the way out
