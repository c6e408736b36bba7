"""A matrix to its legs, by GitHub's rules."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from typing import NamedTuple

from matrixaudit.errors import AuditError
from matrixaudit.expressions import Value, fold, loosely_equal, property_of, to_text
from matrixaudit.unknown import HOLE, Unknown, as_unknown, hole, is_known

MAX_LEGS = 256
MAX_COMPARISONS = 4_000_000
"""Of the axes with the `exclude` and `include` rows."""
MAX_CHARACTERS = 10_000_000
"""In the values of all legs together."""

Row = Mapping[str, Value]


class MatrixError(AuditError):
    """A matrix that GitHub cannot expand."""


class EmptyMatrixError(MatrixError):
    """An axis, or the whole matrix, has no values."""


class Leg:
    """One job of a matrix. Legs with the same values at the same index are equal."""

    __slots__ = ("_identity", "index", "suffix", "total", "values")

    def __init__(self, values: Value = None, suffix: str = "", index: int = 0, total: int = 1):
        self.values = values
        """The `matrix` context."""
        self.suffix = suffix
        """What follows a literal job name: ` (linux, 3.12)`."""
        self.index = index
        self.total = total
        self._identity = f"{index}/{total} {values!r}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Leg) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)


ONLY_LEG = Leg()


class Expansion(NamedTuple):
    legs: tuple[Leg, ...]
    idle_excludes: tuple[int, ...] = ()
    """The positions of the `exclude` rows that matched nothing."""


class _Split(NamedTuple):
    """What a row says of the axes, under their own spelling, and the rest of it."""

    chosen: dict[str, Value]
    extra: dict[str, Value]


class _Kept(NamedTuple):
    """A combination that is not excluded, and the positions of the `include` rows that match."""

    values: dict[str, Value]
    includes: list[int]


def expand(matrix: Value) -> Expansion:
    """An unknown axis or list of rows gives one leg with holes. Raises `MatrixError`."""
    if _unknown(matrix):
        return Expansion((Leg(matrix, f" ({HOLE})"),))
    if not isinstance(matrix, Mapping):
        raise MatrixError("a matrix must be a mapping")
    axes = {k: _axis(k, v) for k, v in matrix.items() if k not in ("include", "exclude")}
    names = {fold(key): key for key in axes}
    excludes, includes = _rows(matrix, "exclude"), _rows(matrix, "include")
    for key in (key for row in excludes for key in row if fold(key) not in names):
        raise MatrixError(f"the exclude key '{key}' is no axis of the matrix")
    filters = [_split(row, names).chosen for row in excludes]
    additions = [_split(row, names) for row in includes]
    kept, idle = _combine(axes, filters, [row.chosen for row in additions])
    # What is excluded is certain only where no unknown value takes part.
    is_settled = not matrix.get("exclude") or _is_known([axes, matrix["exclude"]])
    if len(kept) > MAX_LEGS and not is_settled:
        return expand(HOLE)
    legs = tuple(_legs(kept, additions, _unknown_rows(matrix)))
    if not legs and not axes:
        raise EmptyMatrixError("the matrix has no values")
    return Expansion(legs, idle if is_settled else ())


def _legs(kept: list[_Kept], includes: list[_Split], unknown_rows: list[Value]) -> Iterator[Leg]:
    matched = {position for _, positions in kept for position in positions}
    new = [row.chosen | row.extra for i, row in enumerate(includes) if i not in matched]
    total = len(kept) + len(new) + len(unknown_rows)
    if total > MAX_LEGS:
        raise _too_many()
    # Each leg's values, with those of them that go into its name.
    rows: Iterable[tuple[Value, Value]] = chain(
        (
            (values | {k: v for i in positions for k, v in includes[i].extra.items()}, values)
            for values, positions in kept
        ),
        ((row, row) for row in new),
        ((row, HOLE) for row in unknown_rows),
    )
    size = 0
    for index, (values, named) in enumerate(rows):
        size += len(repr(values))
        if size > MAX_CHARACTERS:
            raise MatrixError(f"the legs of the matrix hold over {MAX_CHARACTERS:,} characters")
        yield Leg(values, _suffix(named), index, total)


def _is_known(value: Value) -> bool:
    return all(map(is_known, _leaves(value)))


def _unknown(value: Value) -> Unknown | None:
    return as_unknown(value) if isinstance(value, str) else None


def _axis(key: str, values: Value) -> list[Value]:
    if unknown := _unknown(values):
        return [hole(Unknown(f"{unknown.name}[{key}]", unknown.origin))]
    if not isinstance(values, list):
        raise MatrixError(f"the matrix axis '{key}' must be a list")
    if not values:
        raise EmptyMatrixError(f"the matrix axis '{key}' has no values")
    return values


def _rows(matrix: Row, key: str) -> list[Row]:
    given = matrix.get(key)
    if given is None or _unknown(given):
        return []
    if not isinstance(given, list):
        raise MatrixError(f"'{key}' must be a list")
    if not all(isinstance(row, Mapping) or _unknown(row) for row in given):
        raise MatrixError(f"each item of '{key}' must be a mapping")
    return [row for row in given if isinstance(row, Mapping)]


def _unknown_rows(matrix: Row) -> list[Value]:
    given = matrix.get("include")
    return [row for row in (given if isinstance(given, list) else [given]) if _unknown(row)]


def _split(row: Row, names: Mapping[str, str]) -> _Split:
    chosen = {names[fold(key)]: value for key, value in row.items() if fold(key) in names}
    return _Split(chosen, {key: value for key, value in row.items() if fold(key) not in names})


def _combine(
    axes: Mapping[str, list[Value]], excludes: Sequence[Row], includes: Sequence[Row]
) -> tuple[list[_Kept], tuple[int, ...]]:
    """The combinations left, up to the first past `MAX_LEGS`, and the idle `excludes`."""
    rows = [*excludes, *includes]
    size = math.prod(map(len, axes.values()))
    if max(size * (len(axes) + len(rows)), _count(axes) * _count([*rows])) > MAX_COMPARISONS:
        raise _too_many() if size > MAX_LEGS else MatrixError("the matrix has too many values")
    choices = [[(v, _fitting(rows, key, v)) for v in values] for key, values in axes.items()]
    kept = []
    idle = set(range(len(excludes)))
    for choice in product(*choices) if axes else ():
        values, fitting = zip(*choice, strict=True)
        matching = sorted(set.intersection(*fitting))
        if matching and matching[0] < len(excludes):
            idle.difference_update(matching)
            continue
        positions = [i - len(excludes) for i in matching]
        kept.append(_Kept(dict(zip(axes, values, strict=True)), positions))
        if len(kept) > MAX_LEGS:
            break
    return kept, tuple(sorted(idle))


def _fitting(rows: list[Row], key: str, value: Value) -> set[int]:
    """The positions of the rows that this value of one axis does not rule out."""
    return {i for i, row in enumerate(rows) if key not in row or _fits(row[key], value)}


def _count(value: Value) -> int:
    items = (
        value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
    )
    return 1 + sum(map(_count, items))


def _fits(wanted: Value, actual: Value) -> bool:
    """Whether every leaf of `wanted` loosely equals the same leaf of `actual`."""
    if isinstance(wanted, Mapping):
        holder = actual if isinstance(actual, Mapping) else {}
        return all(_fits(value, property_of(holder, key)) for key, value in wanted.items())
    if isinstance(wanted, list):
        items = actual if isinstance(actual, list) else []
        return all(_fits(v, items[i] if i < len(items) else None) for i, v in enumerate(wanted))
    return loosely_equal(wanted, actual)


def _suffix(values: Value) -> str:
    leaves = ", ".join(filter(None, _leaves(values)))
    return f" ({leaves})" if leaves else ""


def _leaves(value: Value) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    else:
        yield to_text(value)


def _too_many() -> MatrixError:
    return MatrixError(f"the matrix has more than {MAX_LEGS} legs")
