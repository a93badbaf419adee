"""Joda-Time's date patterns and zones, in English: what they are made of, and how they print."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pigjson._java.zones import zone_in

# The calendar module's names would follow the locale.
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
OFFSET = r"[-+]\d\d(?::?[0-5]\d(?::?[0-5]\d(?:[.,]\d{1,3})?)?)?"

_TOKEN = re.compile(r"([a-zA-Z])\1*|'(?:[^']|'')+'?|''|.", re.DOTALL)
_AMERICAN_ZONES = {"E": "Eastern", "C": "Central", "M": "Mountain", "P": "Pacific"}

#: The value of each letter that stands for a number.
NUMBERS: dict[str, Callable[[datetime], int]] = {
    "y": lambda moment: moment.year,
    "Y": lambda moment: moment.year,
    "x": lambda moment: moment.isocalendar().year,
    "C": lambda moment: moment.year // 100,
    "w": lambda moment: moment.isocalendar().week,
    "e": datetime.isoweekday,
    "D": lambda moment: moment.timetuple().tm_yday,
    "M": lambda moment: moment.month,
    "d": lambda moment: moment.day,
    "H": lambda moment: moment.hour,
    "k": lambda moment: moment.hour or 24,
    "K": lambda moment: moment.hour % 12,
    "h": lambda moment: moment.hour % 12 or 12,
    "m": lambda moment: moment.minute,
    "s": lambda moment: moment.second,
}
# The commonest tokens, each of which prints an attribute as it is.
_ATTRIBUTES = {
    ("y", 4): "year",
    ("M", 2): "month",
    ("d", 2): "day",
    ("H", 2): "hour",
    ("m", 2): "minute",
    ("s", 2): "second",
}


class Token(NamedTuple):
    """A letter and how often it is repeated, or else literal text."""

    letter: str
    width: int
    text: str = ""

    @property
    def is_number(self) -> bool:
        return self.letter == "S" or (self.letter in NUMBERS and not (self.letter == "M" and self.width > 2))


@lru_cache(maxsize=256)
def tokens_of(pattern: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(pattern):
        if not match[1]:
            tokens.append(Token("", 0, re.sub("'(')?", r"\1", match[0])))
        elif match[1] in NUMBERS or match[1] in "GESaZz":
            tokens.append(Token(match[1], len(match[0])))
        else:
            raise ValueError(f"the date pattern {pattern!r} has the unknown letter {match[1]}")
    return tokens


def zone_of(name: str) -> tzinfo:
    """Give the zone for an offset such as `+05:30`, or a name such as `Asia/Tokyo`."""
    if name.upper() in ("Z", "UTC"):
        return UTC
    if re.fullmatch(OFFSET, name):
        digits = re.sub(r"\D", "", name).ljust(9, "0")
        hours, minutes, seconds, milliseconds = (
            int(digits[:2]),
            int(digits[2:4]),
            int(digits[4:6]),
            int(digits[6:]),
        )
        offset = timedelta(hours=hours, minutes=minutes, seconds=seconds, milliseconds=milliseconds)
        return timezone(-offset if name.startswith("-") else offset)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name!r}") from None


def format_date(moment: datetime, pattern: str) -> str:
    return _formatter(pattern)(moment)


@lru_cache(maxsize=256)
def _formatter(pattern: str) -> Callable[[datetime], str]:
    tokens = tokens_of(pattern)
    fields = [token for token in tokens if token.letter]
    if fields and all((token.letter, token.width) in _ATTRIBUTES for token in fields):
        template = "".join(
            f"%0{token.width}d" if token.letter else token.text.replace("%", "%%") for token in tokens
        )
        values_of = attrgetter(*[_ATTRIBUTES[token.letter, token.width] for token in fields])
        if any(token.letter in "ms" for token in fields):
            return lambda moment: template % values_of(moment)
        text_of = lru_cache(maxsize=4096)(template.__mod__)  # the same days and hours come again and again
        return lambda moment: text_of(values_of(moment))
    writers = [_writer(token) for token in tokens]
    return lambda moment: "".join([write(moment) for write in writers])


def _writer(token: Token) -> Callable[[datetime], str]:
    letter, width, text = token
    length = None if width > 3 else 3
    match letter:
        case "E":
            return lambda moment: DAYS[moment.weekday()][:length]
        case "M" if width > 2:
            return lambda moment: MONTHS[moment.month - 1][:length]
        case "y" | "Y" | "x" if width == 2:
            return lambda moment: f"{NUMBERS[letter](moment) % 100:02}"
        case "S":
            return lambda moment: f"{moment.microsecond // 1000:03}".ljust(width, "0")[:width]
        case "a":
            return lambda moment: "AM" if moment.hour < 12 else "PM"
        case "Z" | "z":
            return partial(_zone_text, letter, width)
        case "G" | "":
            return lambda _: "AD" if letter else text
    number = NUMBERS[letter]
    return lambda moment: str(number(moment)).zfill(width)


def _zone_text(letter: str, width: int, moment: datetime) -> str:
    offset = moment.strftime("%z")[:5]
    with_colon = f"{offset[:3]}:{offset[3:]}"
    if letter == "Z" and width < 3:
        return offset if width == 1 else with_colon
    zone = zone_in(moment)
    if not isinstance(zone, ZoneInfo):
        if moment.utcoffset():
            return with_colon
        return "Coordinated Universal Time" if letter == "z" and width > 3 else "UTC"
    if letter == "Z":
        return zone.key
    short = moment.tzname() or with_colon
    if width > 3 and re.fullmatch("[ECMP][SD]T", short) and zone.key.startswith(("America/", "US/")):
        return f"{_AMERICAN_ZONES[short[0]]} {'Daylight' if short[1] == 'D' else 'Standard'} Time"
    return short
