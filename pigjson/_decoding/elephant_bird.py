"""Elephant Bird's JsonLoader and JsonStringToMap."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from pigjson._decoding import json_simple
from pigjson._decoding.base import Decoded, Decoder, ProblemsByRecord, Refused, UnplacedProblem, as_bytes
from pigjson._decoding.checks import NOT_UTF8, is_utf8
from pigjson._decoding.compiler import MAX_COMPILED_DEPTH
from pigjson._decoding.generating import Namespace
from pigjson._decoding.json_simple import to_string
from pigjson._decoding.spans import SPACE, snippet
from pigjson._decoding.wanted import WHOLE_ROWS, Wanted
from pigjson._errors import Problem, ProblemKind, RecordError
from pigjson._java.numbers import format_double
from pigjson._schema.row import Row, named_row_class, row_class
from pigjson._schema.types import Field, MapType, Schema

SCHEMA = Schema((Field("json", MapType()),))

_Record = row_class(SCHEMA.fields)
_Element = named_row_class(("val_0",))
_decode_object = msgspec.json.Decoder(dict).decode


def json_string_to_map(text: str | bytes | None) -> dict[str, str | None] | None:
    """Give an object's members, each as text, as Elephant Bird's `JsonStringToMap` does.

    Null and invalid JSON give None. JSON that isn't an object, on which Pig's job dies, raises `RecordError`.
    So does JSON that is past a limit.
    """
    if text is None:
        return None
    record = as_bytes(text)
    try:
        value = json_simple.parse(record)
    except Refused as refused:
        if refused.problem.stops_a_job:
            message, raw = refused.problem.message, record.decode(errors="replace")
            raise RecordError(Problem(ProblemKind.LIMIT, "<text>", 1, "", message, raw)) from None
        return None
    if not isinstance(value, dict):
        message = f"expected an object, found {snippet(record)}"
        raise RecordError(
            Problem(ProblemKind.NOT_A_RECORD, "<text>", 1, "", message, record.decode(errors="replace"))
        )
    return _flat(value)


class ElephantBirdDecoder(Decoder):
    """Makes a row of one map from each line."""

    def __init__(self, nested: bool, wanted: Wanted = WHOLE_ROWS) -> None:
        self._wrap = _nested_map if nested else _flat
        self._standard_rows = _rows_with_keys(wanted.part(0) or wanted, nested) or self._whole_rows

    def decode_all(self, records: list[bytes]) -> tuple[list[Row], ProblemsByRecord]:
        if json_simple.are_within_limits(records):
            with suppress(msgspec.DecodeError):
                return self._standard_rows(records), []
        return super().decode_all(records)

    def _whole_rows(self, records: list[bytes]) -> list[Row]:
        return list(map(_Record, zip(map(self._wrap, map(_decode_object, records)), strict=False)))

    def decode(self, record: bytes) -> Decoded:
        try:
            value = json_simple.parse(record)
            if not isinstance(value, dict):
                raise Refused(
                    ProblemKind.NOT_A_RECORD, f"expected an object, found {snippet(record.strip())}"
                )
        except Refused as refused:
            problem = refused.problem._replace(message=f"line dropped: {refused.problem.message}")
            return (), (problem,) if record.strip(SPACE) else ()
        rows = (_Record((self._wrap(value),)),)
        return rows, () if is_utf8(record) else (UnplacedProblem(ProblemKind.ENCODING, "", NOT_UTF8),)


def _rows_with_keys(wanted: Wanted, nested: bool) -> Callable[[list[bytes]], list[Any]] | None:
    """Give a function from lines of standard JSON to rows whose maps have just the wanted keys, if it can."""
    if wanted.parts is None:
        return None
    names = Namespace(convert=_NESTED if nested else _FLAT)
    try:
        members, entries = _map_with_keys(wanted, "record", MAX_COMPILED_DEPTH if nested else 0, names)
    except ValueError:  # msgspec refuses a key that needs escaping
        return None
    decode = names.constant(msgspec.json.Decoder(members).decode)
    return names.function("lines", f"    return [({entries},) for record in map({decode}, lines)]\n")


def _map_with_keys(wanted: Wanted, variable: str, levels: int, names: Namespace) -> tuple[Any, str]:
    """Give the type that msgspec decodes an object as, and the source that makes a map of its wanted members.

    Args:
        levels: How many levels of the maps inside may be cut down to their own wanted keys.
    """
    slots, keys, entries = [], {}, []
    for number, (key, inner) in enumerate(wanted.parts or ()):
        slot, annotation = f"member_{number}", Any
        value = f"{variable}.{slot}"
        expression = f"{value} if type({value}) is str else convert[type({value})]({value})"
        if levels and inner.parts and all(isinstance(inner_key, str) for inner_key, _ in inner.parts):
            struct, inner_map = _map_with_keys(inner, value, levels - 1, names)
            annotation = struct | list | str | int | float | bool | None
            expression = f"{inner_map} if type({value}) is {names.constant(struct)} else {expression}"
        slots.append((slot, annotation, None))
        keys[slot] = str(key)
        entries.append(f"{names.constant(str(key))}: {expression}")
    return msgspec.defstruct("Members", slots, rename=keys, gc=False), f"{{{', '.join(entries)}}}"


def _flat(members: dict[str, Any]) -> dict[str, str | None]:
    """Turn each value of a parsed object into text, in place."""
    for key, value in members.items():
        if type(value) is not str:
            members[key] = to_string(value)
    return members


def _nested_map(members: dict[str, Any]) -> dict[str, Any]:
    """Turn each value of a parsed object into text, a map or a bag, in place."""
    for key, value in members.items():
        kind = type(value)
        if kind is int:  # much the commonest to need a change, and worth saving a call for
            members[key] = f"{value}"
        elif kind is not str:
            members[key] = _NESTED[kind](value)
    return members


def _nested_bag(elements: list[Any]) -> list[Row]:
    bag = []
    for value in elements:
        bag.append(_Element((_NESTED[type(value)](value),)))
    return bag


_NESTED: dict[type, Callable[[Any], Any]] = {
    dict: _nested_map,
    list: _nested_bag,
    str: str,
    int: repr,
    float: format_double,
    bool: to_string,
    type(None): to_string,
}
_FLAT = _NESTED | {dict: to_string, list: to_string}
