"""A sketch is a JSON value without the details that can't change an audit's counts.

It keeps the names, the order and the nesting. Of a scalar it keeps the kind, and whether the schema's types
can convert it.
"""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any

from pigjson._decoding.checks import check_limits
from pigjson._decoding.compiler import DOUBTS, Doubt
from pigjson._decoding.scalars import convert
from pigjson._decoding.spans import Token
from pigjson._inference.shapes import Kind, number_kind
from pigjson._java.numbers import INT_MAX
from pigjson._schema.types import Scalar

#: None for null. Otherwise the kind of value, and then its members, its elements or how it converts.
Sketch = tuple[Any, ...] | None
Member = tuple[str, Sketch]

_OBJECT, _ARRAY, _STRING, _BOOLEAN = "object", "array", "string", "boolean"
# The types that parse a token's text, whatever its kind.
_PARSING = (Scalar.DATETIME, Scalar.BIGDECIMAL)
_WITHIN_A_LONG = (Kind.INT, Kind.LONG, Kind.WIDE_LONG)


class Sketcher:
    """Sketches records, for a schema whose scalars have these types."""

    def __init__(self, types: Collection[Scalar]) -> None:
        self._types = list(types)
        self._parsing_types = [type_ for type_ in types if type_ in _PARSING]
        self._decode = json.JSONDecoder(
            object_pairs_hook=self._object,
            parse_int=self._number,
            parse_float=self._number,
            parse_constant=_doubt,
        ).decode

    def members(self, record: bytes) -> tuple[Member, ...] | None:
        """Split a record into its members, in order. Give None if it is invalid or repeats a name."""
        try:
            check_limits(record)
            sketch = self._decode(record.decode())
        except (*DOUBTS, json.JSONDecodeError):
            return None
        return sketch[1:] if type(sketch) is tuple and sketch[0] == _OBJECT else None

    def _object(self, members: list[tuple[str, Any]]) -> Sketch:
        # The verdict on a repeated member depends on whether its values are the same.
        if len(dict(members)) < len(members):
            raise Doubt
        return (_OBJECT, *[(name, self._value(value)) for name, value in members])

    def _value(self, value: Any) -> Sketch:
        if type(value) is tuple or value is None:  # the parser has had objects and numbers sketched already
            return value
        if type(value) is str:
            if self._parsing_types:
                return (_STRING, *_conversions(self._parsing_types, Token.STRING, value))
            return (_STRING,)
        if type(value) is list:
            return (_ARRAY, *map(self._value, value))
        return (_BOOLEAN,)

    def _number(self, text: str) -> Sketch:
        kind = number_kind(text)
        # For most numbers, the kind tells which of the numeric types take them.
        if kind not in _WITHIN_A_LONG and abs(float(text)) > INT_MAX:
            return (kind, "large", *_conversions(self._types, Token.NUMBER, text))
        if self._parsing_types:
            return (kind, *_conversions(self._parsing_types, Token.NUMBER, text))
        return (kind,)


def _conversions(types: list[Scalar], token: Token, text: str) -> list[str]:
    """Tell how Pig fares in converting a token to each of the types."""
    results = []
    for type_ in types:
        try:
            value, _ = convert(type_, token, text)
        except ValueError:
            results.append("fails")
        else:
            results.append("null" if value is None else "converts")
    return results


def _doubt(_text: str) -> None:
    raise Doubt


def tokens_of(member: Member) -> str:
    """Spell the tokens that Pig gets for a member: `n` for a name, `v` for a scalar, and the brackets."""
    return "n" + _value_tokens(member[1])


def _value_tokens(sketch: Sketch) -> str:
    if sketch and sketch[0] == _OBJECT:
        return "{" + "".join(map(tokens_of, sketch[1:])) + "}"
    if sketch and sketch[0] == _ARRAY:
        return "[" + "".join(map(_value_tokens, sketch[1:])) + "]"
    return "v"
