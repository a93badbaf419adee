"""Values as DUMP and PigStorage print them."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pigjson._java.hashmap import hashmap_items
from pigjson._java.iso_dates import format_iso
from pigjson._java.numbers import Float32, format_decimal, format_double, format_float
from pigjson._schema.types import BagType, MapType, Scalar, TupleType, Type


class NullRecord(tuple[None, ...]):
    """A null record in an Avro array. Each of its fields is null, and it prints as an empty tuple."""

    __slots__ = ()


_SCALAR_TEXT: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "",
    str: str,
    int: str,
    bool: lambda value: "true" if value else "false",
    float: format_double,
    Float32: format_float,
    bytes: lambda value: value.decode(errors="replace"),
    Decimal: format_decimal,
    datetime: format_iso,
    NullRecord: lambda _: "()",
}


def dump_text(value: object) -> str:
    return _text(value, java_text)


def storage_text(value: object) -> str:
    return _text(value, storage_text, storage_text)


def java_text(value: object) -> str:
    """Write a value as Java's `toString` does, which differs from DUMP only for a map."""
    if not isinstance(value, dict):
        return dump_text(value)
    entries = (
        f"{_key(key)}={'null' if item is None else java_text(item)}" for key, item in hashmap_items(value)
    )
    return f"{{{', '.join(entries)}}}"


def _text(value: object, map_value: Callable[[Any], str], element: Callable[[Any], str] = dump_text) -> str:
    if scalar_text := _SCALAR_TEXT.get(type(value)):
        return scalar_text(value)
    if isinstance(value, tuple):
        return f"({','.join([element(item) for item in value])})"
    if isinstance(value, list):
        return f"{{{','.join([element(item) for item in value])}}}"
    if isinstance(value, dict):
        return f"[{','.join([f'{_key(key)}#{map_value(item)}' for key, item in hashmap_items(value)])}]"
    return str(value)


def _key(key: str | None) -> str:
    return "null" if key is None else key


def with_nulls_as(null: str, write: Callable[[Sequence[Any]], list[str]], column: Sequence[Any]) -> list[str]:
    """Write a column, of which `write` gets only the values that aren't null."""
    texts = write([value for value in column if value is not None])
    if len(texts) == len(column):
        return texts
    remaining = iter(texts)
    return [null if value is None else next(remaining) for value in column]


@lru_cache(maxsize=256)
def float_marker(type_: Type | None) -> Callable[[Any], Any] | None:
    """Give the function that marks the floats in a value, if its type has any.

    Python has one kind of float where Java has two, and they print differently.
    """
    match type_:
        case Scalar.FLOAT:
            return lambda value: None if value is None else Float32(value)
        case MapType(inner) if mark := float_marker(inner):
            return lambda value: value and {key: mark(item) for key, item in value.items()}
        case BagType(fields) if mark_tuple := float_marker(TupleType(fields)):
            return lambda value: value and [mark_tuple(item) for item in value]
        case TupleType(fields) if any(marks := [float_marker(field.type) for field in fields]):
            return lambda value: (
                value
                and type(value)(
                    [each(item) if each else item for each, item in zip(marks, value, strict=False)]
                )
            )
    return None


def with_floats_marked(rows: Iterable[Any], type_: TupleType) -> Iterable[Any]:
    return map(mark, rows) if (mark := float_marker(type_)) else rows
