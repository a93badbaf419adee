"""ISO 8601 as Joda-Time reads and prints it."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from pigjson._java.zones import at_local_time, default_zones, in_zone

_ISO = re.compile(
    r"""
    (?: (?P<year>[-+]?\d{1,9})
        (?: -(?P<month>\d\d?) (?:-(?P<day>\d\d?))?
          | -W(?P<week>\d\d?) (?:-(?P<weekday>\d))?
          | -(?P<ordinal>\d{3}) )?
      | (?=T\d) )
    (?: T (?: (?P<hour>\d\d?+) (?::(?P<minute>\d\d?+) (?::(?P<second>\d\d?+))?)?
              (?:[.,](?P<fraction>\d{1,9}))? )?
        (?: (?P<utc>Z) | (?P<sign>[-+]) (?P<offset_hours>[01]\d|2[0-3])
                (?: (?P<colon>:)? (?P<offset_minutes>[0-5]\d)
                    (?: (?(colon):) (?P<offset_seconds>[0-5]\d)
                        (?:(?(colon)[.,])(?P<offset_millis>\d{1,3}))? )? )? )? )?
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_JODA_MAX_YEAR = 292_278_993
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


class YearOutOfRange(ValueError):
    """Joda can hold the date, but Python can't."""


def parse_iso(text: str) -> tuple[datetime, bool]:
    """Give the moment, in its own offset or the default zone, and whether digits had to be cut off."""
    if not (match := _ISO.fullmatch(text)):
        raise ValueError(f"not an ISO 8601 date: {text!r}")
    part = match.groupdict()
    year = int(part["year"] or 1970)
    if abs(year) > _JODA_MAX_YEAR:
        raise ValueError(f"year {year} is out of range")
    # The calendar repeats every 400 years, so a stand-in year tells whether the day exists.
    day = _day(year if 1 <= year <= 9999 else 2000 + year % 400, part)
    hour, minute, second = (int(part[name] or 0) for name in ("hour", "minute", "second"))
    moment = at_local_time(datetime(day.year, day.month, day.day, hour, minute, second), _zone(part))
    if not 1 <= year <= 9999:
        raise YearOutOfRange(f"year {year} is outside 1 to 9999")
    if not (digits := part["fraction"]):
        return moment, False
    unit = 3_600_000
    if part["second"]:
        unit = 1000
    elif part["minute"]:
        unit = 60_000
    millis = sum(int(digit) * (unit * 10 // 10**place) for place, digit in enumerate(digits, 1)) // 10
    return moment + timedelta(milliseconds=millis), millis * 10 ** len(digits) != int(digits) * unit


def parse_pig_date(text: str) -> datetime:
    """Read a date as Pig's casts and ToDate do: ISO 8601, perhaps with a space before the time."""
    if text[10:11] == " ":
        text = f"{text[:10]}T{text[11:]}"
    if text.startswith(("T", "t")):
        raise ValueError(f"not an ISO 8601 date: {text!r}")
    return parse_iso(text)[0]


def to_milliseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def from_milliseconds(count: int) -> datetime:
    return _EPOCH + count * _MILLISECOND


def new_date_time(count: int) -> datetime:
    """Give the moment at some milliseconds, in the default zone."""
    moment, zone = _EPOCH + _MILLISECOND * count, default_zones().joda
    return moment if zone is UTC else in_zone(moment, zone)


def _day(year: int, part: dict[str, str]) -> date:
    if part["week"]:
        return date.fromisocalendar(year, int(part["week"]), int(part["weekday"] or 1))
    if part["ordinal"]:
        day = date.fromordinal(date(year, 1, 1).toordinal() + int(part["ordinal"]) - 1)
        if day.year != year:
            raise ValueError(f"{year} has no day {part['ordinal']}")
        return day
    return date(year, int(part["month"] or 1), int(part["day"] or 1))


def _zone(part: dict[str, str]) -> tzinfo:
    if not part["sign"]:
        return UTC if part["utc"] else default_zones().joda
    offset = timedelta(
        hours=int(part["offset_hours"]),
        minutes=int(part["offset_minutes"] or 0),
        seconds=int(part["offset_seconds"] or 0),
        milliseconds=int((part["offset_millis"] or "").ljust(3, "0")),
    )
    return timezone(-offset if part["sign"] == "-" else offset)


def format_iso(moment: datetime) -> str:
    text = moment.isoformat(timespec="milliseconds")
    return text[:36] if moment.utcoffset() else text[:23] + "Z"
