"""Reads many records at once if they conform to the schema, and never builds the values that aren't wanted.

A record conforms if its members are the schema's fields, in their order, and each value fits its type.
Positional mode finds no problem in such a record. One match of a pattern proves this of all the records, so
that msgspec can skip the unwanted members. msgspec still checks the syntax, and the pattern need only be
right about valid JSON.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

import attrs

from pigjson._decoding.checks import is_utf8
from pigjson._decoding.compiler import DOUBTS, compiled
from pigjson._decoding.layouts import BARE, STRING, name_pattern
from pigjson._decoding.named import Readers
from pigjson._decoding.wanted import Wanted
from pigjson._schema.row import Row
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type, with_text_maps

_FRACTION = rb"(?:\.[0-9]{1,30}+(?:[eE][-+]?[0-2]?[0-9]|)|)"
# Null, and the usual values that each type takes without loss. In valid JSON the letters of "null" can spell
# nothing else, and they cost less than an alternative does.
_FITTING = {
    Scalar.BOOLEAN: rb"[a-z]++",
    Scalar.INT: rb"[-1]?+[0-9nul]{0,9}+",
    Scalar.LONG: rb"[-1-8]?+[0-9nul]{0,18}+",
    Scalar.FLOAT: rb"[-0-9nul]{1,7}+" + _FRACTION,
    Scalar.DOUBLE: rb"[-0-9nul]{1,15}+" + _FRACTION,
}


class ConformingReader:
    """Reads the conforming records of one schema, as positional mode does."""

    def __init__(self, fields: tuple[Field, ...], keys: Mapping[str, str], wanted: Wanted) -> None:
        self._fields, self._keys = with_text_maps(fields), keys
        checking = compiled(self._fields, Readers(keys, lenient=False), wanted)
        self._compiled = checking.skipping_unwanted() if checking else None
        self._may_skip = wanted.parts is not None
        self._patterns: dict[tuple[bool, bool], re.Pattern[bytes]] = {}

    def read(self, records: list[bytes]) -> list[Row] | None:
        """Give the rows, or None unless every record surely conforms."""
        text = b"".join(records)
        if not (self._compiled and self._pattern_for(text).fullmatch(text)):
            return None
        if self._may_skip and not is_utf8(text):  # msgspec doesn't check the bytes that it skips
            return None
        try:
            return self._compiled.rows(records)
        except DOUBTS:
            return None

    def _pattern_for(self, text: bytes) -> re.Pattern[bytes]:
        is_spaced, has_escapes = style = text.startswith(b" ", text.find(b'":') + 2), b"\\" in text
        if style not in self._patterns:
            writer = _Writer(self._keys, b" " if is_spaced else b"", STRING if has_escapes else rb'"[^"]*+"')
            self._patterns[style] = re.compile(rb"(?:%s\s*+)*+" % writer.object(self._fields, ""))
        return self._patterns[style]


@attrs.frozen
class _Writer:
    """Writes the patterns of conforming values."""

    keys: Mapping[str, str]
    #: What follows a comma or a colon.
    space: bytes
    string: bytes

    def object(self, fields: tuple[Field, ...], prefix: str) -> bytes:
        members = []
        for field in fields:
            path = prefix + field.name
            name = name_pattern(self.keys.get(path, field.name))
            members.append(self._member(name, self._value(field.type, path)))
        return rb"\{%s\}" % (b"," + self.space).join(members)

    def _value(self, type_: Type, path: str) -> bytes:
        match type_:
            case Scalar.CHARARRAY | Scalar.BYTEARRAY:
                return b"(?:%s|null)" % self.string
            case Scalar():  # the compiler checks the values of the other types, even if they are unwanted
                return _FITTING.get(type_) or b"(?:%s|%s)" % (self.string, BARE)
            case MapType():
                entry = self._member(self.string, self._value(Scalar.CHARARRAY, path))
                return self._any_number_of(entry, rb"\{", rb"\}")
            case TupleType(fields) if fields:
                return b"(?:%s|null)" % self.object(fields, f"{path}.")
            case BagType(fields) if fields:
                element = self.object(fields, f"{path}.")
                if isinstance(
                    fields[0].type, Scalar
                ):  # an element that isn't an object fills the first field
                    element = b"(?:%s|%s)" % (element, self._value(fields[0].type, path))
                return self._any_number_of(element, rb"\[", rb"\]")
        return b"null"

    def _member(self, name: bytes, value: bytes) -> bytes:
        return name + b":" + self.space + value

    def _any_number_of(self, item: bytes, opening: bytes, closing: bytes) -> bytes:
        return b"(?:%s(?:%s(?:,%s|(?=%s)))*+%s|null)" % (opening, item, self.space, closing, closing)
