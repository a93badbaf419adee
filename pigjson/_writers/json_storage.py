"""Values as JsonStorage writes them."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

from pigjson._java.hashmap import hashmap_items
from pigjson._java.numbers import format_double, format_doubles, format_float
from pigjson._schema.types import BagType, MapType, Scalar, TupleType, Type
from pigjson._writers.pig_text import dump_text, java_text, with_nulls_as

Encoder = Callable[[Any], str]

# Jackson escapes each half of a surrogate pair, and so every emoji.
_NEEDS_ESCAPE = re.compile('["\\\\\x00-\x1f\ud800-\udfff\U00010000-\U0010ffff]')
_SHORT_ESCAPES = {'"': r"\"", "\\": r"\\", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def _escape(match: re.Match[str]) -> str:
    if short := _SHORT_ESCAPES.get(match[0]):
        return short
    return r"\u" + match[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).upper().replace(" ", r"\u")


def _string(value: object) -> str:
    text = value if type(value) is str else java_text(value)
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def _number(format: Callable[[float], str]) -> Encoder:
    return lambda value: format(value) if math.isfinite(value) else f'"{format(value)}"'


_SCALARS: dict[Type | None, Encoder] = {
    Scalar.INT: str,
    Scalar.LONG: str,
    Scalar.BIGINTEGER: str,
    Scalar.BOOLEAN: dump_text,
    Scalar.BIGDECIMAL: dump_text,
    Scalar.FLOAT: _number(format_float),
    Scalar.DOUBLE: _number(format_double),
}


def json_encoder(type_: Type | None) -> Encoder:
    """Give the function that writes a value that isn't null. What has no type is written as text."""
    match type_:
        case TupleType(fields):
            plan = [(_string(field.name) + ":", json_encoder(field.type)) for field in fields]

            def encode_tuple(row: Any) -> str:
                pairs = zip(plan, chain(row, repeat(None)), strict=False)
                members = [
                    name + ("null" if item is None else encode(item)) for (name, encode), item in pairs
                ]
                return f"{{{','.join(members)}}}"

            return encode_tuple
        case BagType(fields):
            encode_element = json_encoder(TupleType(fields))
            return lambda bag: f"[{','.join([encode_element(element) for element in bag])}]"
        case MapType(value_type):
            encode_value = json_encoder(value_type)

            def encode_map(entries: Any) -> str:
                members = [
                    _string("null" if key is None else key)
                    + ":"
                    + ("null" if item is None else encode_value(item))
                    for key, item in hashmap_items(entries)
                ]
                return f"{{{','.join(members)}}}"

            return encode_map
    return _SCALARS.get(type_, _string)


def json_texts(type_: Type | None, values: Sequence[Any]) -> list[str]:
    """Write many values as `json_encoder` does. Where they are alike, it is quicker to go by columns."""
    kinds = set(map(type, values))
    are_tuples = all(issubclass(kind, tuple) for kind in kinds)
    match type_:
        case TupleType(fields) if fields and are_tuples and set(map(len, values)) == {len(fields)}:
            members = ",".join(_string(field.name).replace("%", "%%") + ":%s" for field in fields)
            columns = [
                with_nulls_as("null", partial(json_texts, field.type), column)
                for field, column in zip(fields, zip(*values, strict=True), strict=True)
            ]
            template = f"{{{members}}}"
            return [template % texts for texts in zip(*columns, strict=True)]
        case BagType(fields) if kinds == {list}:
            elements = iter(json_texts(TupleType(fields), list(chain.from_iterable(values))))
            return [f"[{','.join(islice(elements, len(bag)))}]" for bag in values]
        case Scalar.CHARARRAY if kinds == {str} and not _NEEDS_ESCAPE.search("".join(values)):
            return [f'"{text}"' for text in values]
        case Scalar.DOUBLE if kinds == {float} and all(map(math.isfinite, values)):
            return format_doubles(values)
    return list(map(json_encoder(type_), values))
