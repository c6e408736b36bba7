"""A matrix to its legs, by GitHub's rules."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from matrixaudit.errors import AuditError
from matrixaudit.expressions import Value, loosely_equal, property_of, to_text
from matrixaudit.unknown import HOLE, Unknown, as_unknown, hole

MAX_LEGS = 256
MAX_COMPARISONS = 1_000_000
"""The product of the axes times the `exclude` rows, past which a matrix is not expanded."""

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


def expand(matrix: Value) -> Expansion:
    """An unknown axis or list of rows gives one leg with holes. Raises `MatrixError`."""
    if _unknown(matrix):
        return Expansion((Leg(matrix, f" ({HOLE})"),))
    if not isinstance(matrix, Mapping):
        raise MatrixError("a matrix must be a mapping")
    axes = {k: _axis(k, v) for k, v in matrix.items() if k not in ("include", "exclude")}
    excludes = _rows(matrix, "exclude")
    for key in (key for row in excludes for key in row if property_of(axes, key) is None):
        raise MatrixError(f"the exclude key '{key}' is no axis of the matrix")
    combinations, idle = _combine(axes, excludes)
    rows = _include(combinations, _rows(matrix, "include"), axes)
    if _unknown(included := matrix.get("include")):
        rows.append((included, HOLE))
    if len(rows) > MAX_LEGS:
        raise _too_many()
    if not rows and not axes:
        raise EmptyMatrixError("the matrix has no values")
    legs = (Leg(values, _suffix(named), i, len(rows)) for i, (values, named) in enumerate(rows))
    return Expansion(tuple(legs), idle)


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


def _combine(
    axes: Mapping[str, list[Value]], excludes: list[Row]
) -> tuple[list[Row], tuple[int, ...]]:
    size = math.prod(map(len, axes.values()))
    if size > MAX_LEGS and size * len(excludes) > MAX_COMPARISONS:
        raise _too_many()
    kept: list[Row] = []
    idle = set(range(len(excludes)))
    for values in product(*axes.values()) if axes else ():
        combination = dict(zip(axes, values, strict=True))
        matching = {i for i, row in enumerate(excludes) if _fits(row, combination)}
        idle -= matching
        if not matching:
            kept.append(combination)
        if len(kept) > MAX_LEGS:
            raise _too_many()
    return kept, tuple(sorted(idle))


def _include(combinations: list[Row], includes: list[Row], axes: Row) -> list[tuple[Value, Value]]:
    """Each leg's values, with those of them that go into its name."""
    extended = [dict(combination) for combination in combinations]
    added: list[tuple[Value, Value]] = []
    for row in includes:
        chosen = {key: value for key, value in row.items() if property_of(axes, key) is not None}
        extra = {key: value for key, value in row.items() if key not in chosen}
        matched = [i for i, combination in enumerate(combinations) if _fits(chosen, combination)]
        for index in matched:
            extended[index].update(extra)
        if not matched:
            added.append((chosen | extra, chosen | extra))
    return [*zip(extended, combinations, strict=True), *added]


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
