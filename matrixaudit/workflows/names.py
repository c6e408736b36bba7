"""The name under which a job reports its check."""

from typing import NamedTuple

from matrixaudit.expressions import Scope, to_text
from matrixaudit.unknown import HOLE, could_be, is_known
from matrixaudit.workflows.matrix import Leg
from matrixaudit.workflows.model import Job
from matrixaudit.workflows.values import is_computed, value_of

MAX_NAME_LENGTH = 100


class CheckName(NamedTuple):
    text: str
    aliases: tuple[str, ...] = ()
    """Other spellings that GitHub may use, where its behaviour is not established."""

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.text, *self.aliases)

    def could_be(self, name: str) -> bool:
        return any(could_be(spelling, name) for spelling in self.spellings)

    def nested(self, inner: "CheckName") -> "CheckName":
        text, *aliases = (f"{a} / {b}" for a in self.spellings[:3] for b in inner.spellings)
        return CheckName(text, tuple(aliases))


UNKNOWN_NAME = CheckName(HOLE)


def leg_name(job: Job, leg: Leg, scope: Scope) -> CheckName:
    if job.name is None or not is_computed(job.name):
        return CheckName(_cut(skipped_name(job).text + leg.suffix))
    text = to_text(value_of(job.name, scope)).strip()
    if not text:
        return CheckName(_cut(job.id + leg.suffix))
    aliases = [_cut(text)]
    if "matrix" not in job.name.text.lower():
        aliases.append(_cut(text + leg.suffix))
    return CheckName(text, tuple(alias for alias in aliases if alias != text))


def skipped_name(job: Job) -> CheckName:
    """A skipped job's name is not evaluated and gets no suffix."""
    return CheckName(_cut((job.name.text.strip() if job.name else "") or job.id))


def _cut(name: str) -> str:
    too_long = len(name) > MAX_NAME_LENGTH and is_known(name)
    return name[: MAX_NAME_LENGTH - 3] + "..." if too_long else name
