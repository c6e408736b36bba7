"""The command that shows a finding's scenario again."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matrixaudit.audit import Options, Target
from matrixaudit.findings import Finding

_MOST_NAMES = 5


class Replay(NamedTuple):
    args: Sequence[str] = ()
    """What makes `simulate` see the same tree and protection, `--required` aside."""
    required: Sequence[str] = ()

    @classmethod
    def of(cls, target: Target, options: Options) -> "Replay":
        here = Path.cwd()
        root = target.root.relative_to(here) if target.root.is_relative_to(here) else target.root
        args = [f"./{root}" if str(root).startswith("-") else str(root)] * (root != Path())
        is_stated = target.branch_source in ("--branch", "the event")
        values = {
            "--ref": options.ref,
            "--protection": options.protection,
            "--branch": is_stated and target.branch,
        }
        args += (word for flag, value in values.items() if value for word in (flag, str(value)))
        args += ["--merge-queue"] * options.merge_queue + ["--offline"] * options.offline
        return cls(args, options.required)

    def command(self, finding: Finding) -> str:
        """A few of the finding's own names show it as well as the whole list would."""
        names = [name for name in finding.contexts if name in self.required][:_MOST_NAMES]
        required = (word for name in names for word in ("--required", name))
        scenario = finding.witness.args if finding.witness else ()
        return shlex.join(["matrixaudit", "simulate", *self.args, *required, *scenario])
