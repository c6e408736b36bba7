"""Options in, exit status out."""

import gc
import io
import sys

from matrixaudit.cli.group import matrixaudit


def main() -> None:
    gc.set_threshold(2_000_000, 50, 1000)  # nearly all that an audit builds lives to its end
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _run()
    finally:
        gc.freeze()  # spares a last collection on the way out


def _run() -> None:
    matrixaudit(prog_name="matrixaudit")


# CPython maps and unmaps a small piece of stack whenever calls cross its end, which the shell
# interpreter does thousands of times. One large frame makes it take a single piece of 1 MiB.
_run.__code__ = _run.__code__.replace(co_stacksize=70_000)
