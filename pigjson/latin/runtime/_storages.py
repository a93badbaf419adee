"""Pig's loaders and storers of text. Each takes its arguments as the script gave them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from pigjson._errors import UsageError, warn
from pigjson._schema.types import (
    BagType,
    MapType,
    Scalar,
    Schema,
    TupleType,
    Type,
    with_names,
    with_text_maps,
)
from pigjson._writers.json_storage import json_encoder
from pigjson._writers.pig_text import java_text, storage_text
from pigjson.latin.runtime._csv import CsvRecord


def _delimiter(text: str) -> str:
    if escape := re.fullmatch(r"\\(?:t|x([0-9a-fA-F]+)|u([0-9]+))", text):
        # StorageUtil reads the digits after \u as a decimal number.
        text = chr(int(escape[1], 16) if escape[1] else int(escape[2] or 9))
    if len(text) != 1 or not text.isascii():
        raise UsageError(f"a delimiter is one ASCII character, not {text!r}")
    return text


class TextLoader:
    """One field for each line."""

    def read(self, name: str, lines: Iterable[bytes]) -> Iterator[tuple[Any, ...]]:
        return zip(lines, strict=False)


class PigStorage:
    """Delimited text, without any quoting."""

    def __init__(self, delimiter: str = "\t", options: str = "") -> None:
        self.delimiter, self.options = _delimiter(delimiter), options.lower().split()
        known = {"-schema", "-noschema", "-tagfile", "-tagpath", "-tagsource"}
        if unknown := set(self.options) - known:
            raise UsageError(f"PigStorage's option {unknown.pop()} is not supported")
        self.stores_schema = "-schema" in self.options
        self.is_tagged = any(option.startswith("-tag") for option in self.options)

    def read(self, name: str, lines: Iterable[bytes]) -> Iterator[tuple[Any, ...]]:
        tag = [(name if "-tagpath" in self.options else posixpath.basename(name)).encode()] * self.is_tagged
        delimiter = self.delimiter.encode()
        return ((*tag, *[cell or None for cell in line.split(delimiter)]) for line in lines)

    def write(self, rows: Iterable[Any], schema: Schema | None) -> Iterator[bytes]:
        delimiter = self.delimiter.encode()
        for row in rows:
            yield delimiter.join(
                [
                    value if type(value) is bytes else storage_text(value).encode(errors="replace")
                    for value in row
                ]
            )


class JsonStorage:
    delimiter, stores_schema = "\t", True

    def write(self, rows: Iterable[Any], schema: Schema | None) -> Iterator[bytes]:
        if schema is None:  # rows from the user's own loader
            return (json_encoder(_type_of(row))(row).encode() for row in rows)
        encode = json_encoder(TupleType(with_text_maps(schema.fields)))
        return (encode(row).encode() for row in rows)


def _type_of(value: Any) -> Type:
    if isinstance(value, tuple):
        names = zip_longest(getattr(value, "_fields", ())[: len(value)], map(_type_of, value))
        return TupleType(with_names(names))
    if isinstance(value, list):
        return BagType(getattr(_type_of(value[0]), "fields", ()) if value else ())
    kinds: dict[type, Type] = {dict: MapType(), bool: Scalar.BOOLEAN, int: Scalar.LONG, float: Scalar.DOUBLE}
    return kinds.get(type(value), Scalar.CHARARRAY)


class CSVExcelStorage:
    """Piggybank's. It never escapes formulas, since the output has to equal Pig's."""

    stores_schema = False

    def __init__(
        self,
        delimiter: str = ",",
        multiline: str = "NO_MULTILINE",
        line_end: str = "NOCHANGE",
        header: str = "DEFAULT",
    ) -> None:
        self.delimiter = _delimiter(delimiter)
        self.multiline, self.line_end, self.header = multiline.upper(), line_end.upper(), header.upper()
        choices = {
            self.multiline: "YES_MULTILINE NO_MULTILINE",
            self.line_end: "UNIX WINDOWS NOCHANGE",
            self.header: "DEFAULT READ_INPUT_HEADER SKIP_INPUT_HEADER WRITE_OUTPUT_HEADER SKIP_OUTPUT_HEADER",
        }
        for given, known in choices.items():
            if given not in known.split():
                raise UsageError(f"CSVExcelStorage: expected one of {known}, found {given!r}")

    def read(self, name: str, lines: Iterable[bytes]) -> Iterator[tuple[Any, ...]]:
        remaining, delimiter = iter(lines), self.delimiter.encode()
        header = next(remaining, None) if self.header == "SKIP_INPUT_HEADER" else None
        for line in remaining:
            if line == header:  # files that were joined repeat it
                continue
            record = CsvRecord(delimiter)
            record.add(line)
            while record.is_open and self.multiline == "YES_MULTILINE":
                if (more := next(remaining, None)) is None:
                    warn(f"{name}: a quote is never closed, so the last record is dropped, as in Pig")
                    return
                record.add(b"\n" + more)
            yield record.cells()

    def write(self, rows: Iterable[Any], schema: Schema | None) -> Iterator[bytes]:
        wants_header = self.header == "WRITE_OUTPUT_HEADER"
        for row in rows:
            if wants_header and schema:
                yield header_of(schema, self.delimiter)
            wants_header = False
            line = self.delimiter.join(
                ["" if value is None else self._cell(java_text(value)) for value in row]
            )
            yield (line + "\r" * (self.line_end == "WINDOWS" and row[-1] is not None)).encode(
                errors="replace"
            )

    def _cell(self, text: str) -> str:
        special = self.delimiter + '"' + "\r\n" * (self.multiline == "YES_MULTILINE")
        if any(character in text for character in special):
            text = '"' + text.replace('"', '""') + '"'
        if self.line_end == "WINDOWS":
            return re.sub("([^\r])\n", "\\1\r\n", text)
        return text.replace("\r\n", "\n") if self.line_end == "UNIX" else text


def header_of(schema: Schema, delimiter: str) -> bytes:
    return delimiter.join(field.name if field.named else "" for field in schema.fields).encode()
