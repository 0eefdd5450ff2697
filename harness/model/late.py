"""The late rule: the rubric's table [late], and what it costs to hand in at a given time."""

import math
import re
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Annotated, NamedTuple

from harness.model.tables import Allowed, Toml, as_toml, number, whole
from harness.support.text import plural

_DAY = timedelta(days=1)
_OFFSET = re.compile(r"([+-])([01][0-9]|2[0-3]):([0-5][0-9])")


def _zone_named(name: str) -> tzinfo | None:
    if name == "UTC":
        return timezone.utc
    if found := _OFFSET.fullmatch(name):
        return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3])))
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


_TIME = Allowed(
    "a date and a time without quotes, such as 2026-10-12T23:59:00-04:00",
    lambda value: type(value) is datetime and 1970 <= value.year < 3000,
)
_ZONE = Allowed(
    'an offset such as "-04:00", or a zone that this machine knows such as "America/New_York"',
    lambda value: type(value) is str and _zone_named(value) is not None,
)


class LateRule(NamedTuple):
    """The rubric's table [late]. Nothing is late while `due` is None."""

    due: Annotated[datetime | None, _TIME] = None
    zone: Annotated[str | None, _ZONE] = None
    grace_minutes: Annotated[int, whole(0, 100_000)] = 0
    percent_a_day: Annotated[float, number(0, 100)] = 0
    cutoff_days: Annotated[int | None, whole(0, 1000)] = None

    def local(self, time: datetime) -> datetime:
        """The time in the course's zone. A time without a zone is taken to be in it already."""
        zone = _zone_named(self.zone) if self.zone else self.due.tzinfo if self.due else timezone.utc
        return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


class Lateness(NamedTuple):
    # Begun days. The defaults are for work that is on time.
    days: int = 0
    # Of the part's share of the total, after the cap.
    percent: float = 0
    sentence: str = ""


def late_rule(table: Toml, due_times: Mapping[str, datetime]) -> LateRule:
    """The rule in a checked [late] table. Raises ValueError if it, or a part's own due time, is incomplete."""
    rule = LateRule(**table)
    if rule.due is None and not due_times and rule._replace(zone=None) != LateRule():
        raise ValueError("[late] needs a due time, such as due = 2026-10-12T23:59:00-04:00")
    for name, due in {"late": rule.due, **due_times}.items():
        if due and not (due.tzinfo or rule.zone):
            raise ValueError(
                f"{name}.due has no zone: end it with its offset, as in {as_toml(due)}-04:00, "
                'or add a line such as zone = "America/New_York" under [late]'
            )
    return rule


def lateness(rule: LateRule, submitted: datetime | None, extension_days: float = 0) -> Lateness:
    """How late the work is, and what that costs. It is on time if the rule is off or its time is not known."""
    if rule.due is None or submitted is None:
        return Lateness()
    # Within one zone Python counts by the wall clock, so a change to or from summer time moves no deadline.
    due, submitted = rule.local(rule.due) + extension_days * _DAY, rule.local(submitted)
    # Students are shown whole seconds, so a fraction of one makes nobody late.
    overdue = submitted.replace(microsecond=0) - due - timedelta(minutes=rule.grace_minutes)
    times = f": handed in {_shown(submitted)}, and due {_shown(due)}"
    return _charged(rule, math.ceil(overdue / _DAY), times, extension_days)


def lateness_of_days(rule: LateRule, days: float, extension_days: float = 0) -> Lateness:
    """The cost of work that staff say is so many days late. No minutes of grace are taken off."""
    return _charged(rule, math.ceil(round(days - extension_days, 9)), "", extension_days)


def _charged(rule: LateRule, days: int, times: str, extension_days: float) -> Lateness:
    if days <= 0:
        return Lateness()
    if rule.cutoff_days is not None and days > rule.cutoff_days:
        most = f"more than {plural(rule.cutoff_days, 'day')} " if rule.cutoff_days else ""
        percent, cost = 100.0, f"Work that is {most}late earns nothing."
    else:
        percent = min(100.0, round(days * rule.percent_a_day, 9))
        cost = f"At {rule.percent_a_day:g}% a day that costs {percent:g}%." if percent else "That costs nothing."
    extended = f" with your extension of {extension_days:g} day{'s' * (extension_days != 1)}" if extension_days else ""
    return Lateness(days, percent, f"{plural(days, 'day')} late{times}{extended}. {cost}")


def _shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}{f':{time:%S}' if time.second else ''} {time.tzname()}"
