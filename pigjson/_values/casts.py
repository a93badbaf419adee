"""Pig's casts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, partial
from typing import Any

from pigjson._errors import JobError, quoted
from pigjson._java.iso_dates import new_date_time, parse_pig_date, to_milliseconds
from pigjson._java.numbers import (
    BLANKS,
    Float32,
    parse_double,
    parse_float,
    parse_integer,
    saturate,
    to_float32,
    wrap,
)
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type, kind_of
from pigjson._values.nested_text import read_nested
from pigjson._values.rows import Tuple, kind_name
from pigjson._values.warnings import warn_once
from pigjson._writers.pig_text import dump_text

Caster = Callable[[Any], Any]

_DECIMAL = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,9})?")
_BITS: dict[Type, int] = {Scalar.INT: 32, Scalar.LONG: 64}
_CLASSES: dict[Type, type] = {
    Scalar.CHARARRAY: str,
    Scalar.DOUBLE: float,
    Scalar.FLOAT: Float32,
    Scalar.BOOLEAN: bool,
}
_CONTAINER_CLASSES: dict[type, type] = {TupleType: tuple, BagType: list, MapType: dict}


def caster(type_: Type | None) -> Caster:
    """Give the cast from any value to a type. Text that doesn't convert gives null, and one warning."""
    if type_ is None or isinstance(type_, Scalar):
        return _scalar_caster(type_ or Scalar.BYTEARRAY)
    return partial(_or_null, _container_converter(type_), type_)


def untyped_caster(type_: Type) -> Caster:
    """Give the cast for a value whose type Pig doesn't know.

    Pig expects bytes. If it finds text instead, as in a JSON look-up, it insists on a fit. If it finds the
    wanted kind of container, it doesn't look inside.
    """
    cast = caster(type_)
    if not isinstance(type_, Scalar):
        kind = _CONTAINER_CLASSES[type(type_)]
        return lambda value: value if isinstance(value, kind) else cast(value)
    parsers: dict[Type, Callable[[str], Any]] = {
        Scalar.INT: lambda text: parse_integer(text, 32),
        Scalar.LONG: lambda text: parse_integer(text, 64),
        Scalar.FLOAT: parse_float,
        Scalar.DOUBLE: parse_double,
    }
    if type_ not in parsers:
        return cast
    parse = parsers[type_]

    def cast_number(value: Any) -> Any:
        try:
            return parse(value) if isinstance(value, str) else cast(value)
        except ValueError:
            raise JobError(
                f"can't cast {quoted(value)} to {type_}; cast it to chararray first, as Pig needs too"
            ) from None

    return cast_number


def row_caster(fields: Sequence[Field]) -> Callable[[Tuple], Tuple]:
    """Give a function that pads or cuts a row to the fields, and casts each value."""
    casters, nulls = [caster(field.type) for field in fields], (None,) * len(fields)
    return lambda row: tuple([cast(value) for cast, value in zip(casters, (*row, *nulls), strict=False)])


@cache
def _scalar_caster(type_: Scalar) -> Caster:
    if type_ is Scalar.BYTEARRAY:
        return lambda value: value
    unchanged, convert = _CLASSES.get(type_), partial(_to_scalar, type_)

    def cast_scalar(value: object) -> Any:
        return value if type(value) is unchanged else _or_null(convert, type_, value)

    return _with_short_cut(type_, cast_scalar)


def _with_short_cut(type_: Scalar, cast: Caster) -> Caster:
    """Make a cast quick for the usual cells of a text file, which come by the million."""
    digits_that_fit = 18 if type_ is Scalar.LONG else 9

    def cast_to_text(value: object) -> Any:
        if type(value) is bytes:
            return value.decode("utf-8", "replace")
        return value if type(value) is str else cast(value)

    def cast_to_integer(value: object) -> Any:
        if type(value) is bytes and len(value) <= digits_that_fit and value.removeprefix(b"-").isdigit():
            return int(value)
        return cast(value)

    def cast_to_double(value: object) -> Any:
        if type(value) is bytes and value.removeprefix(b"-").replace(b".", b"", 1).isdigit():
            return float(value)
        return value if type(value) is float else cast(value)

    match type_:
        case Scalar.CHARARRAY:
            return cast_to_text
        case Scalar.INT | Scalar.LONG:
            return cast_to_integer
        case Scalar.DOUBLE:
            return cast_to_double
    return cast


def _or_null(convert: Caster, type_: Type, value: object) -> Any:
    if value is None:
        return None
    try:
        return convert(value)
    except (ValueError, ArithmeticError):
        if text := dump_text(value):
            kind = kind_of(type_)
            warn_once(
                kind, f"{quoted(text)} can't be cast to {kind}", "it is null, as are any others like it"
            )
        return None


def _to_scalar(type_: Scalar, value: object) -> Any:
    if isinstance(value, tuple | list | dict):
        raise JobError(f"can't cast {kind_name(value)} to {type_}")
    if type_ is Scalar.CHARARRAY:
        return dump_text(value)
    if isinstance(value, str | bytes):
        return _from_text(type_, dump_text(value), isinstance(value, bytes))
    if isinstance(value, datetime):
        moment = value if value.tzinfo else value.replace(tzinfo=UTC)
        return moment if type_ is Scalar.DATETIME else _from_number(type_, to_milliseconds(moment))
    return _from_number(type_, value)


def _from_number(type_: Scalar, number: Any) -> Any:
    match type_:
        case Scalar.INT | Scalar.LONG if isinstance(number, float):
            return saturate(number, _BITS[type_])
        case Scalar.INT | Scalar.LONG:
            return wrap(int(number), _BITS[type_])
        case Scalar.FLOAT:
            return Float32(to_float32(float(number)))
        case Scalar.DOUBLE:
            return float(number)
        case Scalar.BIGINTEGER:
            return saturate(number, 64) if isinstance(number, float) else int(number)
        case Scalar.BIGDECIMAL:
            return _decimal(dump_text(float(number))) if isinstance(number, float) else Decimal(number)
        case Scalar.DATETIME:
            return new_date_time(int(number))
    return bool(number)


def _from_text(type_: Scalar, text: str, was_bytes: bool) -> Any:
    match type_:
        case Scalar.BOOLEAN if text.lower() in ("true", "false"):
            return text.lower() == "true"
        case Scalar.DATETIME:
            return parse_pig_date(text)
        case Scalar.BIGINTEGER:
            return parse_integer(text, None)
        case Scalar.BIGDECIMAL:
            return _decimal(text)
        case Scalar.FLOAT:
            return parse_float(text)
        case Scalar.DOUBLE:
            return parse_double(text)
        case Scalar.INT | Scalar.LONG:
            return (_integer_from_bytes if was_bytes else _integer_from_text)(text, _BITS[type_])
    raise ValueError(text)


def _decimal(text: str) -> Decimal:
    if not _DECIMAL.fullmatch(text):
        raise ValueError(text)
    return Decimal(text)


def _integer_from_text(text: str, bits: int) -> int:
    """As CastUtils, which checks only the upper end of the range."""
    with suppress(ValueError):
        return parse_integer(text, bits)
    if (number := parse_double(text)) > 1 << (bits - 1):
        raise ValueError(text)
    return saturate(number, bits)


def _integer_from_bytes(text: str, bits: int) -> int:
    """As Utf8StorageConverter, which checks both ends."""
    text, limit = text.strip(BLANKS), 1 << (bits - 1)
    if bits == 64 and text.endswith(("l", "L")):
        text = text[:-1]
    if text.isascii():
        with suppress(ValueError):
            return parse_integer(text, bits)
    number = parse_double(text)
    if not (-limit - 1 < number < limit or (bits == 64 and number == limit)):
        raise ValueError(text)
    return saturate(number, bits)


def _container_converter(type_: TupleType | BagType | MapType) -> Caster:
    kind, convert_inside = _CONTAINER_CLASSES[type(type_)], _inside_converter(type_)

    def convert(value: object) -> Any:
        if isinstance(value, bytes):
            return read_nested(value, type_, lambda scalar, text: _scalar_caster(scalar)(text))
        if not isinstance(value, kind):
            raise JobError(f"can't cast {kind_name(value)} to a {kind_of(type_)}")
        return convert_inside(value)

    return convert


def _inside_converter(type_: TupleType | BagType | MapType) -> Caster:
    if isinstance(type_, MapType):
        cast = caster(type_.value)
        # Elephant Bird's loader leaves maps and bags inside a map that is declared to hold text.
        stays = (dict, list) if isinstance(type_.value, Scalar) else ()
        return lambda map_: {
            key: each if isinstance(each, stays) else cast(each) for key, each in map_.items()
        }
    if isinstance(type_, BagType):
        convert_row = _container_converter(TupleType(type_.fields))
        return lambda bag: [None if row is None else convert_row(row) for row in bag]
    cast_row = row_caster(type_.fields)

    def convert_tuple(row: Tuple) -> Tuple:
        if type_.fields and len(row) != len(type_.fields):
            raise ValueError("it has another number of fields")
        return cast_row(row) if type_.fields else row

    return convert_tuple
