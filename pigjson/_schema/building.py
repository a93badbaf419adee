"""Turns what the grammar matches into types, with a hint for each usual mistake."""

import difflib
from typing import NamedTuple

from pigjson._errors import shorten
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type, with_names

_CONTAINERS = {"tuple": "(a:int)", "bag": "{(a:int)}", "map": "map[]"}
_SYNONYMS = {
    **dict.fromkeys(("string", "str", "text", "varchar", "char"), "chararray"),
    **dict.fromkeys(("array", "list"), "a bag, such as {(a:int)}"),
    **dict.fromkeys(("struct", "object", "record", "dict"), "a tuple, such as (a:int), or map[]"),
    **dict.fromkeys(("date", "timestamp"), "datetime"),
    **dict.fromkeys(("bytes", "binary"), "bytearray"),
    "integer": "int",
    "bigint": "long",
    "bool": "boolean",
    "number": "double",
    "decimal": "bigdecimal",
}
# Pig's lexer takes these for names only when a colon follows.
KEYWORDS = """
    all and as asc assert by cache case cogroup cross define dense desc distinct eq false filter flatten
    foreach full generate group gt gte if import inner input into invoke is join left limit load lt lte
    mapreduce matches native neq not onschema or order otherwise outer output parallel partition register
    returns right rollup sample ship split stderr stdin stdout store stream through true union using void
""".split()  # noqa: SIM905


class Token(NamedTuple):
    text: str
    kind: str
    offset: int


class Mistake(Exception):
    """Something wrong in a schema, at one of its tokens."""

    def __init__(self, token: Token, message: str, hint: str | None = None) -> None:
        self.offset, self.message, self.hint = token.offset, message, hint


class Typed(NamedTuple):
    start: Token
    type: Type


class Entry(NamedTuple):
    """A field as written. `type` is None for a bare name."""

    start: Token
    name: str | None
    type: Type | None


def _name(token: Token) -> str:
    return token.text[1:-1].replace("``", "`") if token.kind == "quoted_name" else token.text


def _unknown_type(word: Token) -> Mistake:
    lower = word.text.lower()
    if lower in _CONTAINERS:
        return Mistake(word, f"a {lower} needs its brackets", f"write {_CONTAINERS[lower]}")
    guess = _SYNONYMS.get(lower) or next(iter(difflib.get_close_matches(lower, list(Scalar), 1)), None)
    hint = f"did you mean {guess}?" if guess else f"the types are {', '.join(Scalar)}, tuple, bag and map"
    return Mistake(word, f'unknown type "{shorten(word.text)}"', hint)


def _start(keyword: Token | None, bracket: Token, kind: str) -> Token:
    if keyword and keyword.text.lower() != kind:
        hint = f"a colon goes between a name and its type: {keyword.text}:{_CONTAINERS[kind]}"
        raise Mistake(bracket, f'unexpected "{bracket.text}" after "{shorten(keyword.text)}"', hint)
    return keyword or bracket


def to_fields(entries: list[Entry]) -> tuple[Field, ...]:
    fields = with_names((entry.name, entry.type or Scalar.BYTEARRAY) for entry in entries)
    seen = set()
    for entry, field in zip(entries, fields, strict=True):
        if field.name in seen:
            raise Mistake(entry.start, f'duplicate field "{shorten(field.name)}"', "rename one of the two")
        seen.add(field.name)
    return fields


def field(label: Token | None, typed: Typed | Token) -> Entry:
    if isinstance(typed, Typed):
        return Entry(label or typed.start, _name(label) if label else None, typed.type)
    if label or typed.text.lower() in _CONTAINERS:
        raise _unknown_type(typed)
    if typed.text.lower() in KEYWORDS:
        raise Mistake(typed, f'"{typed.text}" is a keyword', f"give it a type: {typed.text}:chararray")
    return Entry(typed, _name(typed), None)


def scalar_or_word(word: Token) -> Typed | Token:
    scalar = Scalar.__members__.get(word.text.upper()) if word.text.isascii() else None
    return Typed(word, scalar) if scalar else word


def tuple_type(keyword: Token | None, bracket: Token, entries: list[Entry]) -> Typed:
    return Typed(_start(keyword, bracket, "tuple"), TupleType(to_fields(entries)))


def bag_type(keyword: Token | None, bracket: Token, entries: list[Entry]) -> Typed:
    start = _start(keyword, bracket, "bag")
    if not entries:
        return Typed(start, BagType(()))
    first = entries[0]
    if not isinstance(first.type, TupleType):
        inside = ", ".join(map(str, to_fields(entries)))
        raise Mistake(first.start, "a bag holds tuples", f"write {{({shorten(inside, 200)})}}")
    if len(entries) > 1:
        raise Mistake(entries[1].start, "a bag has one tuple type", "put all its fields in one (...)")
    return Typed(
        start, BagType(first.type.fields, None if first.start.text.lower() == "null" else first.name)
    )


def labelled_empty_bag(keyword: Token | None, bracket: Token, label: Token, close: Token) -> Typed:
    if label.text.lower() != "null":
        raise Mistake(close, "a bag holds tuples", f"write {{{label.text}:(a:int)}}")
    return Typed(_start(keyword, bracket, "bag"), BagType(()))


def map_type(keyword: Token | None, bracket: Token, entries: list[Entry]) -> Typed:
    start = _start(keyword, bracket, "map")
    if not entries:
        return Typed(start, MapType())
    if len(entries) > 1:
        hint = f"keys are always chararray: write map[{entries[1].type or ''}]"
        raise Mistake(entries[1].start, "a map takes only the type of its values", hint)
    if entries[0].type is None:
        raise _unknown_type(entries[0].start)
    return Typed(start, MapType(entries[0].type, entries[0].name))
