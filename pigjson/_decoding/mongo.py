"""MongoDB's Extended JSON, which wraps numbers and dates in objects such as `{"$numberLong": "7"}`."""

from contextlib import suppress

from pigjson._decoding.spans import members, unescape
from pigjson._java.iso_dates import format_iso, from_milliseconds

_NUMBERS = ("$numberInt", "$numberLong", "$numberDouble", "$numberDecimal")


def unwrap_number(text: bytes) -> str:
    """Give the text of the number in a wrapper. Raises ValueError for any other object."""
    name, value = _only_member(text)
    if name not in _NUMBERS:
        raise ValueError(name)
    return _as_text(value)


def unwrap_date(text: bytes) -> str:
    """Give the date in a `$date` or a `$timestamp` as ISO 8601. Raises ValueError for any other object."""
    name, value = _only_member(text)
    if name == "$date" and value.startswith(b'"'):
        return _as_text(value)
    if name == "$date":
        return _from_milliseconds(int(unwrap_number(value) if value.startswith(b"{") else value))
    if name == "$timestamp":
        for member in members(value):
            if member.name == "t":
                return _from_milliseconds(int(member.text) * 1000)
    raise ValueError(name)


def _only_member(text: bytes) -> tuple[str | None, bytes]:
    (member,) = members(text)
    return member.name, member.text


def _as_text(value: bytes) -> str:
    return unescape(value.decode()) if value.startswith(b'"') else value.decode()


def _from_milliseconds(count: int) -> str:
    with suppress(OverflowError):
        return format_iso(from_milliseconds(count))
    raise ValueError(count)
