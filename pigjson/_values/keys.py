"""Keys: stand-ins for values, which can be hashed, and which sort as Pig sorts the values."""

from __future__ import annotations

import math
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from enum import Enum
from functools import total_ordering
from typing import Any, TypeAlias

import attrs

from pigjson._schema.types import Scalar, Type

#: What stands for a value in a table or a sort. Its class depends on the value's type.
Key: TypeAlias = Any

# It compares with floats exactly, and no float lies between it and zero.
_BELOW_ZERO = Decimal("-1e-400")
# No byte of UTF-8 is above 0xF4, which leaves 0xFF to mark the end of the text.
_REVERSED_BYTES = bytes(max(0xFE - byte, 0) for byte in range(256))


class Extreme(Enum):
    """A key that comes before, or after, all others."""

    FIRST = 0
    LAST = 1

    def __lt__(self, other: object) -> bool:
        return self is Extreme.FIRST and other is not self

    def __gt__(self, other: object) -> bool:
        return self is Extreme.LAST and other is not self

    __hash__ = object.__hash__  # quicker than an Enum's own


@attrs.frozen
class NullKey:
    """The null key of one input of a COGROUP. It comes before all values, and after an earlier input's."""

    input: int

    def __lt__(self, other: object) -> bool:
        return not isinstance(other, NullKey) or self.input < other.input

    def __gt__(self, other: object) -> bool:
        return isinstance(other, NullKey) and self.input > other.input


@total_ordering
@attrs.frozen
class _Reversed:
    key: tuple[Any, ...]

    def __lt__(self, other: object) -> bool:
        return other.key < self.key if isinstance(other, _Reversed) else NotImplemented


def key_function(type_: Type, is_descending: bool) -> Callable[[Any], Key] | None:
    """Give the function from a value that isn't null to its key. None if the value can be its own key."""
    match type_:
        case Scalar.FLOAT | Scalar.DOUBLE:
            return _descending_double if is_descending else _double
        case Scalar.INT | Scalar.LONG | Scalar.BIGINTEGER | Scalar.BOOLEAN:
            return int.__neg__ if is_descending else None
        case Scalar.CHARARRAY:
            return _descending_text if is_descending else None
    return any_key_function(is_descending)


def any_key_function(is_descending: bool) -> Callable[[Any], Key]:
    """As `key_function`, for values that may be of any type."""
    return _descending if is_descending else sort_key


def _double(number: float) -> Key:
    """As in Java's `Double.compareTo`, NaN is the greatest, and -0.0 is less than 0.0."""
    if number != number:
        return Extreme.LAST
    return number if number or math.copysign(1, number) > 0 else _BELOW_ZERO


def _descending_double(number: float) -> Key:
    key = _double(number)
    return Extreme.FIRST if key is Extreme.LAST else -key


def _descending_text(text: str) -> bytes:
    return text.encode(errors="surrogatepass").translate(_REVERSED_BYTES) + b"\xff"


def _descending(value: object) -> _Reversed:
    return _Reversed(sort_key(value))


def sort_key(value: object) -> tuple[Any, ...]:
    """Give the key of any value. Null comes first. Tuples, bags and maps go by size, then by content."""
    if isinstance(value, str):
        return 5, value
    if isinstance(value, bytes):
        return 4, value
    if value is None:
        return (0,)
    if isinstance(value, tuple):
        return 7, len(value), *map(sort_key, value)
    if isinstance(value, list):
        return 8, len(value), *sorted(map(sort_key, value))
    if isinstance(value, dict):
        return 6, len(value), *sorted(map(sort_key, value.items()))
    if isinstance(value, datetime):
        return 3, value
    return 1 if isinstance(value, bool) else 2, _double(value) if isinstance(value, float) else value


def has_null(key: object) -> bool:
    """Whether a key is one that matches nothing in a JOIN."""
    return key is None or (isinstance(key, tuple) and None in key)
