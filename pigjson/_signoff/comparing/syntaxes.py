"""How each kind of record is cut into its columns."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import attrs

from pigjson._plan.interfaces import Storer
from pigjson._plan.types import FLOATS, UNTYPED, fields_in, value_type
from pigjson._schema.types import BagType, Field, MapType, TupleType, Type
from pigjson._signoff.comparing.printed import cut_cells, read_value
from pigjson._signoff.comparing.values import Double, Nested, Quoted, Value, written
from pigjson._storages import CSVExcelStorage, JsonStorage, MultiStorage, PigStorage
from pigjson._storages.csv_records import CsvRecord
from pigjson._storages.text import delimiter_byte

#: A name and a value.
Column: TypeAlias = tuple[str, Value]

DELIMITERS = "\t\x01,|;"
_CSV_CELL = rf'(?:"(?:[^"]|"")*+"|[^"{DELIMITERS}]*+)'
_CSV_LINE = re.compile(rf"{_CSV_CELL}(?:[{DELIMITERS}]{_CSV_CELL})*+\r?\n?".encode())


def as_text(record: bytes) -> str:
    return record.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Syntax(ABC):
    """Where a method takes `fields`, they are empty if nobody knows them."""

    @abstractmethod
    def columns(self, text: str, fields: Sequence[Field]) -> list[Column]:
        """Give a record's columns. Two records have the same only if no reader could tell them apart."""

    @abstractmethod
    def without(self, text: str, fields: Sequence[Field], is_left_out: Callable[[str], bool]) -> str:
        """Give a record without some columns. One in which they can't be found stays whole."""


@attrs.frozen
class Delimited(Syntax):
    """The lines of PigStorage and MultiStorage."""

    delimiter: str

    def cells(self, text: str, fields: Sequence[Field]) -> list[str]:
        if fields or self.delimiter == ",":
            return cut_cells(text, fields, self.delimiter)
        return text.split(self.delimiter)

    def line(self, cells: Sequence[str]) -> str:
        return self.delimiter.join(cells)

    def columns(self, text: str, fields: Sequence[Field]) -> list[Column]:
        cells = self.cells(text, fields)
        if len(cells) == len(fields):
            return [
                (field.name, read_value(cell, field.type)) for field, cell in zip(fields, cells, strict=True)
            ]
        # With too few or too many cells, no type is known to fit any of them.
        return [
            (f"${position}", cell if fields else read_value(cell, UNTYPED))
            for position, cell in enumerate(cells)
        ]

    def without(self, text: str, fields: Sequence[Field], is_left_out: Callable[[str], bool]) -> str:
        cells = self.cells(text, fields)
        if len(cells) != len(fields):
            return text
        return self.line(
            [cell for field, cell in zip(fields, cells, strict=True) if not is_left_out(field.name)]
        )


WITH_TABS = Delimited("\t")


@attrs.frozen
class Csv(Delimited):
    """The records of CSVExcelStorage."""

    def cells(self, text: str, fields: Sequence[Field]) -> list[str]:
        record = CsvRecord(as_bytes(self.delimiter))
        record.add(as_bytes(text))
        cells = list(map(as_text, record.cells()))
        # Pig's reader drops a quote that is out of place, so such a record stays whole.
        return cells if self._spells(text, cells) else [text]

    def _spells(self, text: str, cells: Sequence[str]) -> bool:
        position = 0
        for cell in cells:
            # Quotes around nothing aren't needless: many readers take them for text, and no quotes for null.
            spelling = _in_quotes(cell) if cell and text.startswith('"', position) else cell
            if not text.startswith(spelling, position):
                return False
            position += len(spelling) + len(self.delimiter)
        return position == len(text) + len(self.delimiter)

    def line(self, cells: Sequence[str]) -> str:
        special = f'{self.delimiter}"\n\r'
        return super().line([_in_quotes(cell) if any(map(cell.count, special)) else cell for cell in cells])


def _in_quotes(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


@attrs.frozen
class Dumped(Delimited):
    """The lines of DUMP."""

    delimiter: str = ","

    def cells(self, text: str, fields: Sequence[Field]) -> list[str]:
        is_whole = text.startswith("(") and text.endswith(")")
        return cut_cells(text[1:-1], fields, self.delimiter) if is_whole else [text, "(a part of a row)"]

    def line(self, cells: Sequence[str]) -> str:
        return f"({super().line(cells)})"


class _Members(list[tuple[str, Any]]):
    __slots__ = ()


class _Number(str):
    __slots__ = ()


_JSON = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=_Number, object_pairs_hook=_Members
)


@attrs.frozen
class Json(Syntax):
    """The lines of JsonStorage. The rows of binary files are written in this way too."""

    def members(self, text: str, fields: Sequence[Field]) -> Nested | None:
        """Give the object that a record is, if it is one."""
        try:
            parsed = _JSON.decode(text)
            value = _from_json(parsed, TupleType(tuple(fields)))
        except (ValueError, RecursionError):
            return None
        return value if isinstance(parsed, _Members) and isinstance(value, Nested) else None

    def columns(self, text: str, fields: Sequence[Field]) -> list[Column]:
        members = self.members(text, fields)
        return list(zip(members.names, members.items, strict=True)) if members else [("$0", text)]

    def without(self, text: str, fields: Sequence[Field], is_left_out: Callable[[str], bool]) -> str:
        if not (members := self.members(text, ())):
            return text
        kept = [position for position, name in enumerate(members.names) if not is_left_out(name)]
        names, items = (members.names[at] for at in kept), (members.items[at] for at in kept)
        return written(members._replace(names=tuple(names), items=tuple(items)))


def _from_json(value: object, type_: Type) -> Value:
    """An object is a map only if its type says so. Otherwise the order of its members counts."""
    if isinstance(value, _Number):
        return Double(value) if type_ in FLOATS else str(value)
    if isinstance(value, str):
        return Quoted(value)
    match value:
        case _Members():
            names, fields = tuple([name for name, _ in value]), fields_in(type_)
            if len(fields) == len(value):
                types = [field.type for field in fields]
            else:
                types = [value_type(type_)] * len(value)
            items = tuple(map(_from_json, [each for _, each in value], types))
            return Nested("map" if isinstance(type_, MapType) else "tuple", items, names, opener='{"')
        case list():
            row_type = TupleType(type_.fields) if isinstance(type_, BagType) else UNTYPED
            return Nested("bag", tuple(_from_json(each, row_type) for each in value), opener="[")
    return json.dumps(value)


def syntax_of(storer: Storer | None) -> Syntax | None:
    """Give the syntax of the lines that a storer writes. None if it writes none, or isn't known."""
    if isinstance(storer, PigStorage | MultiStorage | CSVExcelStorage):
        delimiter = as_text(delimiter_byte(storer.delimiter))
        return Csv(delimiter) if isinstance(storer, CSVExcelStorage) else Delimited(delimiter)
    return Json() if isinstance(storer, JsonStorage) else None


def is_multiline_csv(batches: Iterable[Sequence[bytes]]) -> bool:
    """Whether some lines have a line break between quotes, and no quote that CSV wouldn't have."""
    is_open = has_line_break = False
    for lines in batches:
        if b'"' not in b"".join(lines):
            continue
        for line in lines:
            starts_open, is_open = is_open, is_open != (line.count(b'"') % 2 == 1)
            if not _CSV_LINE.fullmatch(b'"' * starts_open + line + b'"' * is_open):
                return False
            has_line_break |= is_open
    return has_line_break and not is_open


def guessed_syntax(record: bytes, fields: Sequence[Field]) -> Syntax:
    """Tell from its first record how an output is written. A single column of text is never JSON."""
    text = as_text(record)
    members = Json().members(text, ())
    if members and (len(fields) != 1 or members.names == (fields[0].name,)):
        return Json()
    if len(fields) == 1:
        return WITH_TABS
    return Delimited(next((each for each in DELIMITERS if each in text), "\t"))
