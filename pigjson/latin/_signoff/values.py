"""Takes a record apart into columns, and tells whether two differ only as they are free to."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple, TypeAlias

import attrs

from pigjson._decoding.checks import MAX_DEPTH
from pigjson._schema.types import Field, Scalar, Type
from pigjson.latin._signoff.freedom import FIXED, Freedom
from pigjson.relations._plan.types import UNTYPED, Fields, fields_in
from pigjson.relations._values.rows import full_names

ORDER_IN_BAG = "the order inside a bag or map"
LAST_DIGITS = "the last digits of a double"

_PIECES = re.compile(r"[^][(){},]+|.", re.DOTALL)
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_DOUBLE = re.compile(r"-?\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]?\d+)")


class Node(NamedTuple):
    """A tuple, a bag, a map, or text with some of those in it. A map's items are its entries, as `text`."""

    kind: Literal["tuple", "bag", "map", "text"]
    items: tuple[Value, ...]
    #: How it is written: its brackets, or the names of a JSON object's members.
    marks: str = ""


#: A scalar is its text.
Value: TypeAlias = "str | Node"


class Form(NamedTuple):
    """A value in a standard order. Doubles that may be inexact are blank in `text`, and listed apart."""

    text: str
    numbers: tuple[float, ...] = ()


def are_close(first: Form, second: Form, tolerance: float) -> bool:
    pairs = zip(first.numbers, second.numbers, strict=False)
    return first.text == second.text and all(
        math.isclose(one, other, rel_tol=tolerance) for one, other in pairs
    )


@attrs.frozen
class Layout:
    """What is known about an output's records.

    Args:
        freedom: How a row may vary. None lets whatever looks like a bag be in any order, unless `is_exact`.
        tolerance: By what share an inexact double may differ.
    """

    delimiter: str = "\t"
    is_csv: bool = False
    fields: Fields = None
    freedom: Freedom | None = None
    is_exact: bool = False
    tolerance: float = 0

    def columns(self, record: bytes) -> dict[str, Value]:
        text = record.decode(errors="surrogateescape")
        if text.startswith('{"') and (members := _json_members(text, self.fields)) is not None:
            if self.fields and list(members) == [f"${position}" for position in range(len(self.fields))]:
                return dict(zip(full_names(self.fields), members.values(), strict=True))  # from BinStorage
            return members
        cells = self._cells(text)
        if not (self.fields and len(self.fields) == len(cells)):
            return {
                f"${position}": _parsed(cell) if self.freedom is None else cell
                for position, cell in enumerate(cells)
            }
        return {
            field.name: cell if _is_scalar(field.type) else _parsed(cell)
            for field, cell in zip(self.fields, cells, strict=True)
        }

    def _cells(self, text: str) -> list[str]:
        if self.is_csv:
            return next(csv.reader([text], delimiter=self.delimiter), [""])
        cells = text.split(self.delimiter)
        if self.delimiter != "," or (self.fields and len(cells) == len(self.fields)):
            return cells
        joined, depth = list[str](), 0  # a comma inside brackets doesn't end a cell
        for cell in cells:
            joined += [f"{joined.pop()},{cell}" if depth > 0 else cell]
            depth += sum(map(cell.count, _CLOSERS)) - sum(map(cell.count, _CLOSERS.values()))
        return cells if depth else joined

    def forms(self, record: bytes) -> dict[str, Form]:
        """Give the form of each column."""
        positions = {field.name: position for position, field in enumerate(self.fields or ())}
        columns = self.columns(record)
        is_by_position = len(columns) == len(positions) and not columns.keys() & positions.keys()
        return {
            name: self._form(
                value,
                self.freedom and self.freedom.at(number if is_by_position else positions.get(name, name)),
            )
            for number, (name, value) in enumerate(columns.items())
        }

    def form(self, record: bytes) -> Form:
        forms = sorted(self.forms(record).items())
        return Form(
            repr([(name, form.text) for name, form in forms]),
            tuple(n for _, form in forms for n in form.numbers),
        )

    def _form(self, value: Value, freedom: Freedom | None) -> Form:
        if isinstance(value, str):
            is_inexact = (
                self.tolerance and (freedom is None or freedom.is_inexact) and _DOUBLE.fullmatch(value)
            )
            return Form("#", (float(value),)) if is_inexact else Form(repr(value))
        if value.kind == "bag":
            rows = [self._form(row, freedom and Freedom(inside=freedom.inside)) for row in value.items]
            forms = rows if self.is_exact else list(_in_standard_order(value.items, rows, freedom))
        else:
            is_known = (
                freedom is not None and value.kind == "tuple" and len(value.items) == len(freedom.inside)
            )
            inside = [
                freedom and (freedom.at(position) if is_known else FIXED)
                for position in range(len(value.items))
            ]
            forms = list(map(self._form, value.items, inside))
            forms = sorted(forms) if value.kind == "map" and not self.is_exact else forms
        text = f"{value.kind}{value.marks}({','.join(form.text for form in forms)})"
        return Form(text, tuple(number for form in forms for number in form.numbers))


def _in_standard_order(rows: Sequence[Value], forms: list[Form], freedom: Freedom | None) -> Iterator[Form]:
    if freedom and not freedom.is_unordered:
        yield from forms
        return
    keys = freedom.sorted_by if freedom else ()

    def tie(pair: tuple[Value, Form]) -> object:
        row = pair[0]
        return (
            [row.items[key] for key in keys]
            if isinstance(row, Node) and len(row.items) > max(keys, default=-1)
            else row
        )

    for _, tied in groupby(zip(rows, forms, strict=True), tie):
        yield from sorted(form for _, form in tied)


def _is_scalar(type_: Type) -> bool:
    return isinstance(type_, Scalar) and type_ is not UNTYPED


def _parsed(text: str) -> Value:
    """Find what looks like Pig's own printing: `(..)`, `{(..),(..)}`, `[k#v,k#v]` and `{k=v, k=v}`."""
    opened: list[tuple[str, list[list[Value]]]] = [("", [[]])]
    for piece in _PIECES.findall(text):
        opener, parts = opened[-1]
        if piece in _CLOSERS:
            if len(opened) > 2 * MAX_DEPTH:  # deeper than any value that is read, so it is only text
                return text
            opened.append((piece, [[]]))
        elif piece == _CLOSERS.get(opener):
            opened.pop()
            opened[-1][1][-1].append(_container(opener, parts))
        elif piece == "," and opener:
            parts.append([])
        else:
            parts[-1].append(piece)
    return _together(opened[0][1][0]) if len(opened) == 1 else text


def _together(pieces: list[Value]) -> Value:
    if not pieces:
        return ""
    return pieces[0] if len(pieces) == 1 else Node("text", tuple(pieces))


def _container(opener: str, parts: list[list[Value]]) -> Node:
    starts = [part[0] if part else "" for part in parts]
    if opener == "{" and all(isinstance(start, Node) and start.kind == "tuple" for start in starts):
        return Node("bag", tuple(map(_together, parts)))
    sign = {"{": "=", "[": "#"}.get(opener)
    if sign and all(isinstance(start, str) and sign in start for start in starts):
        # Java puts a space after each comma in a map.
        entries = [
            [str(part[0]).removeprefix(" " if number and opener == "{" else ""), *part[1:]]
            for number, part in enumerate(parts)
        ]
        return Node("map", tuple(map(_together, entries)), opener)
    return Node("tuple" if opener == "(" else "text", tuple(map(_together, parts)), opener)


class _Number(str):
    """A number of JSON's, as it is spelt. So 1.0 stays apart from 1, and from "1.0"."""

    __slots__ = ()


class _Members(list[tuple[str, Any]]):
    __slots__ = ()


def _json_members(text: str, fields: Fields) -> dict[str, Value] | None:
    try:
        members = json.loads(
            text, parse_int=_Number, parse_float=_Number, parse_constant=_Number, object_pairs_hook=_Members
        )
        types = _member_types(members, fields or ())
        columns = {
            name: _from_json(value, type_) for (name, value), type_ in zip(members, types, strict=True)
        }
    except (ValueError, RecursionError):
        return None
    return columns if len(columns) == len(members) else None


def _member_types(members: _Members, fields: Sequence[Field]) -> list[Type]:
    return [field.type for field in fields] if len(fields) == len(members) else [UNTYPED] * len(members)


def _from_json(value: object, type_: Type) -> Value:
    if isinstance(value, _Members):
        if len(value) == len(fields_in(type_)) > 0:
            items = map(_from_json, [each for _, each in value], _member_types(value, fields_in(type_)))
            return Node("tuple", tuple(items), repr([name for name, _ in value]))
        return Node("map", tuple(Node("text", (name, _from_json(each, UNTYPED))) for name, each in value))
    if isinstance(value, list):
        return Node("bag", tuple(_from_json(each, type_) for each in value))
    return str(value) if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def written(value: Value) -> str:
    """Write a value for a person to read."""
    if isinstance(value, str):
        return value
    if value.kind == "text" and not value.marks:
        return "".join(map(written, value.items))
    opener = value.marks if value.marks in _CLOSERS else {"tuple": "(", "bag": "{"}.get(value.kind, "[")
    return opener + ",".join(map(written, value.items)) + _CLOSERS[opener]
