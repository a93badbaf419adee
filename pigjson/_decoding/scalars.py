"""How Pig's JsonLoader converts one token, and what that loses."""

import math
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from functools import partial

from pigjson._decoding.checks import MAX_DIGITS
from pigjson._decoding.spans import Token
from pigjson._errors import shorten
from pigjson._java.iso_dates import YearOutOfRange, parse_iso
from pigjson._java.numbers import INT_MAX, LONG_MAX, format_double, to_float32
from pigjson._schema.types import Scalar

DECIMAL = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
NUMERIC = frozenset({Scalar.INT, Scalar.LONG, Scalar.BIGINTEGER, Scalar.FLOAT, Scalar.DOUBLE})

# A value, and what was lost on the way to it.
Converted = tuple[object, str | None]


def takes(type_: Scalar, token: Token) -> bool:
    """Whether a token of this kind can convert at all."""
    if type_ in NUMERIC:
        return token is Token.NUMBER
    return token is Token.BOOLEAN if type_ is Scalar.BOOLEAN else True


def convert(type_: Scalar, token: Token, text: str) -> Converted:
    """Convert a token to a type as Pig does, and say what that lost. Raise ValueError where Pig throws."""
    if not takes(type_, token):
        raise ValueError(text)
    return _CONVERTERS[type_](text)


def _is_integer(text: str) -> bool:
    return text.lstrip("+-").isdigit()


def _changed(text: str, value: object) -> str:
    return f"{shorten(text)} was read as {shorten(str(value))}"


def _whole(text: str, value: int) -> Converted:
    try:
        return value, None if Decimal(text) == value else _changed(text, value)
    except InvalidOperation:
        return value, _changed(text, value)


def _bounded_integer(largest: int, text: str) -> Converted:
    if _is_integer(text):
        if -largest - 1 <= (value := int(text)) <= largest:
            return value, None
    # Jackson goes by way of a double, so the bound of a long is 2**63 itself.
    elif float(-largest - 1) <= float(text) <= float(largest):
        return _whole(text, min(int(float(text)), largest))
    raise ValueError(text)


def _biginteger(text: str) -> Converted:
    if _is_integer(text):
        return int(text), None
    if math.isinf(double := float(text)):
        raise ValueError(text)
    return _whole(text, int(Decimal(format_double(double))))


def _floating(narrow: Callable[[float], float], text: str) -> Converted:
    value = narrow(float(text))
    if _is_integer(text):
        value += 0.0  # an integer has no negative zero
        lossy = value != int(text)
    else:
        lossy = math.isinf(value)  # rounding a fraction is what the type is for
    return value, _changed(text, value) if lossy else None


def _bigdecimal(text: str) -> Converted:
    if not DECIMAL.fullmatch(text) or sum(map(str.isdigit, text)) > MAX_DIGITS:
        raise ValueError(text)
    mantissa, _, exponent = text.lower().partition("e")
    power = int(exponent or 0)
    if abs(power) > INT_MAX or len(mantissa.partition(".")[2]) - power > INT_MAX:
        raise ValueError(text)
    value = Decimal(text)
    return value or value.copy_abs(), None


def _datetime(text: str) -> Converted:
    try:
        value, cut = parse_iso(text)
    except YearOutOfRange as error:
        return None, str(error)
    return value, f"{shorten(text)} was cut to milliseconds" if cut else None


def _bytearray(text: str) -> Converted:
    try:
        return text.encode(), None
    except UnicodeEncodeError:
        return text.encode(errors="replace"), "half of a surrogate pair was read as ?"


_CONVERTERS: dict[Scalar, Callable[[str], Converted]] = {
    Scalar.BOOLEAN: lambda text: (text == "true", None),
    Scalar.INT: partial(_bounded_integer, INT_MAX),
    Scalar.LONG: partial(_bounded_integer, LONG_MAX),
    Scalar.BIGINTEGER: _biginteger,
    Scalar.FLOAT: partial(_floating, to_float32),
    Scalar.DOUBLE: partial(_floating, float),
    Scalar.BIGDECIMAL: _bigdecimal,
    Scalar.DATETIME: _datetime,
    Scalar.CHARARRAY: lambda text: (text, None),
    Scalar.BYTEARRAY: _bytearray,
}
