"""When a cron fires. cronsim is given the values as we read them, since its dialect differs."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from matrixaudit.workflows import Cron

MINUTES, HOURS, DAYS, MONTHS, WEEKDAYS = range(60), range(24), range(1, 32), range(1, 13), range(7)
MONTH_LENGTHS = dict(zip(MONTHS, (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), strict=True))
_MONTH_NAMES = (
    "January February March April May June July August September October November December"
).split()
_DAYS_A_YEAR = 365.25


def month_name(month: int) -> str:
    return _MONTH_NAMES[month - 1]


def zone_of(cron: Cron) -> tzinfo | None:
    """None if its `timezone` names no zone."""
    if cron.timezone == "UTC":
        return UTC
    try:
        return ZoneInfo(cron.timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def sets_both_days(cron: Cron) -> bool:
    """Whether it names days of the month and of the week. Either is then enough."""
    _, _, days, _, weekdays = cron.text.split()
    return {days, weekdays}.isdisjoint(("*", "*/1"))


def is_impossible(cron: Cron) -> bool:
    return days_per_year(cron) == 0


def days_per_year(cron: Cron) -> float:
    """On average."""
    by_weekday = len(cron.weekdays) / len(WEEKDAYS)
    if sets_both_days(cron):
        named, other = 1.0, by_weekday
    else:
        named, other = by_weekday, 0.0
    return sum(
        (named if day in cron.days else other) * (0.25 if (month, day) == (2, 29) else 1)
        for month in cron.months
        for day in range(1, MONTH_LENGTHS[month] + 1)
    )


def runs_per_week(cron: Cron) -> float:
    """On average over the year, as written: GitHub may drop runs."""
    a_day = len(cron.minutes) * len(cron.hours)
    return round(a_day * days_per_year(cron) / _DAYS_A_YEAR * len(WEEKDAYS), 3)


def next_time(cron: Cron, now: datetime) -> datetime | None:
    """In UTC. None for an impossible date or an unknown zone.

    A time that daylight saving skips moves to the next valid one. One that it repeats fires once.
    """
    from cronsim import CronSim

    zone = zone_of(cron)
    if zone is None or is_impossible(cron):
        return None
    # cronsim moves a skipped time only if neither of the first two fields starts with `*`.
    clock = [",".join(map(str, values)) for values in (cron.minutes, cron.hours)]
    try:
        times = CronSim(" ".join((*clock, *_date_fields(cron))), now.astimezone(zone))
        return next((at for time in times if (at := time.astimezone(UTC)) > now), None)
    except OverflowError:  # the calendar ends with the year 9999
        return None


def describe(cron: Cron) -> str:
    """`At 09:30 on Monday through Friday`."""
    from cronsim.explain import explain

    clock = _spelled(cron.minutes, MINUTES), _spelled(cron.hours, HOURS)
    words = re.sub(
        r"\b([2-5])([123])th\b", _ordinal, explain(" ".join((*clock, *_date_fields(cron))))
    )
    return words + ", an impossible date" * is_impossible(cron)


def _ordinal(found: re.Match[str]) -> str:
    """cronsim writes `21th`."""
    return found[1] + {"1": "1st", "2": "2nd", "3": "3rd"}[found[2]]


def _date_fields(cron: Cron) -> tuple[str, str, str]:
    days, weekdays = _listed(cron.days, DAYS), _listed(cron.weekdays, WEEKDAYS)
    if step := _step(cron.days, at_least=4):
        days = f"{min(cron.days)}-{max(cron.days)}/{step}"
    if sets_both_days(cron) and "*" in (days, weekdays):
        days = weekdays = "*"
    return days, _listed(cron.months, MONTHS), weekdays


def _spelled(values: frozenset[int], allowed: range) -> str:
    step = _step(values, at_least=5)
    if not step:
        return _listed(values, allowed)
    is_even = min(values) == 0 and len(values) * step == len(allowed)
    return f"*/{step}" if is_even else f"{min(values)}-{max(values)}/{step}"


def _step(values: frozenset[int], *, at_least: int) -> int | None:
    """The one gap, above 1, between values that are too many to list."""
    gaps = {later - earlier for earlier, later in pairwise(sorted(values))}
    return gaps.pop() if len(values) >= at_least and len(gaps) == 1 and gaps != {1} else None


def _listed(values: frozenset[int], allowed: range) -> str:
    return "*" if len(values) == len(allowed) else ",".join(_ranges(sorted(values)))


def _ranges(values: list[int]) -> Iterator[str]:
    for _, run in groupby(enumerate(values), lambda pair: pair[1] - pair[0]):
        first, *rest = (value for _, value in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)
