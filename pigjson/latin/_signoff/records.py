"""Reads the records of an output, whichever storage wrote it. Each comes as a line of text."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pigjson._errors import InputError, SchemaError
from pigjson._schema.types import Field, Type
from pigjson._sources.files import Stream, find_files, normalized
from pigjson._sources.filesystems import File
from pigjson._sources.inputs import Input
from pigjson._writers.pig_text import dump_text
from pigjson.relations._engine.spilling import Budget, Spool
from pigjson.relations._plan.interfaces import StoredFiles
from pigjson.relations._plan.types import UNTYPED, Fields, fields_in, value_type
from pigjson.relations._storages import AvroStorage, BinStorage, ParquetLoader
from pigjson.relations._storages.base import FileLoader, stored_schema_of
from pigjson.relations._storages.binary import RECORD_START

_BY_FIRST_BYTES: dict[bytes, FileLoader] = {
    b"Obj\1": AvroStorage(),
    b"PAR1": ParquetLoader(),
    RECORD_START: BinStorage(),
}


class Record(NamedTuple):
    #: The subfolder that it is in.
    folder: str
    text: bytes
    source: str
    line: int


class Batch(NamedTuple):
    """Neighbouring records of one file."""

    folder: str
    texts: Sequence[bytes]
    source: str
    lines: Sequence[int]

    def records(self) -> Iterator[Record]:
        return (
            Record(self.folder, text, self.source, line)
            for text, line in zip(self.texts, self.lines, strict=True)
        )


class Records:
    """An output's records, which can be read any number of times. What comes from a pipe is kept for that.

    Args:
        has_header: Whether each file starts with a header. Only the first one is then a record.
        has_line_breaks: Whether a line break between double quotes is part of a record.
    """

    def __init__(
        self, path: str, budget: Budget, has_header: bool = False, has_line_breaks: bool = False
    ) -> None:
        self.path, self._has_header, self._has_line_breaks = path, has_header, has_line_breaks
        self.files = find_files(normalized(path))
        self._spool: Spool | None = None
        if any(file.size() is None for file in self.files):
            self._spool = Spool(budget)
            for batch in self._read():
                self._spool.add([batch.folder, list(batch.texts), batch.source, list(batch.lines)])

    def batches(self) -> Iterator[Batch]:
        return (Batch(*each) for each in self._spool) if self._spool else self._read()

    def __iter__(self) -> Iterator[Record]:
        return (record for batch in self.batches() for record in batch.records())

    def stored_fields(self) -> Fields:
        """Give the fields in the output's `.pig_schema`, if it has one that can be read."""
        files = [file for file in self.files if isinstance(file, File)]
        with suppress(SchemaError):
            return stored_schema_of(StoredFiles(self.path, files))
        return None

    def _read(self) -> Iterator[Batch]:
        root, headers = self.path.rstrip("/") + "/", set[bytes]()
        for file in self.files:
            folder = posixpath.dirname(file.name.removeprefix(root)) if file.name.startswith(root) else ""
            for number, (texts, lines) in enumerate(self._texts_in(file)):
                if self._has_header and number == 0 and texts:
                    is_repeated = texts[0] in headers
                    headers.add(texts[0])
                    texts, lines = (texts[1:], lines[1:]) if is_repeated else (texts, lines)
                yield Batch(folder, texts, file.name, lines)

    def _texts_in(self, file: File | Stream) -> Iterator[tuple[Sequence[bytes], Sequence[int]]]:
        if isinstance(file, File) and file.size() and (loader := _loader_for(file)):
            return _rendered(file, loader)
        return _joined_in_quotes(_lines(file)) if self._has_line_breaks else _lines(file)


def _lines(file: File | Stream) -> Iterator[tuple[Sequence[bytes], Sequence[int]]]:
    for block in Input(file, layout="lines", like_pig=True).blocks():
        if block.problem:
            raise InputError(f"{block.source}:{block.lines[0]}: {block.problem.message}")
        yield [record.removesuffix(b"\n") for record in block.records], block.lines


def _joined_in_quotes(
    blocks: Iterable[tuple[Sequence[bytes], Sequence[int]]],
) -> Iterator[tuple[Sequence[bytes], Sequence[int]]]:
    pieces: list[bytes] = []
    is_open, start = False, 0
    for block in blocks:
        texts, lines = [], []
        for text, line in zip(*block, strict=True):
            start = start if pieces else line
            pieces.append(text)
            is_open ^= text.count(b'"') % 2 == 1
            if not is_open:
                texts.append(b"\n".join(pieces))
                lines.append(start)
                pieces = []
        yield texts, lines
    if pieces:
        yield [b"\n".join(pieces)], [start]


def _loader_for(file: File) -> FileLoader | None:
    with file.open() as stream:
        start = stream.read(5)
    is_text = start.startswith(b"PAR1") and start[4:] >= b" "
    return (
        None
        if is_text
        else next((loader for magic, loader in _BY_FIRST_BYTES.items() if start.startswith(magic)), None)
    )


def _rendered(file: File, loader: FileLoader) -> Iterator[tuple[Sequence[bytes], Sequence[int]]]:
    """Yield the rows of a binary file as lines of JSON, each with its number."""
    fields = None if isinstance(loader, BinStorage) else loader.fields(StoredFiles(file.name, [file]), None)
    done = 0
    for rows in loader.file_reader([file], fields)(file):
        yield [_object(row, fields or ()).encode() for row in rows], range(done + 1, done + len(rows) + 1)
        done += len(rows)


def _object(row: Sequence[Any], fields: Sequence[Field]) -> str:
    known = [*fields, *(Field(f"${position}", UNTYPED) for position in range(len(fields), len(row)))]
    return (
        "{"
        + ",".join(
            f"{json.dumps(field.name)}:{_json(value, field.type)}"
            for field, value in zip(known, row, strict=False)
        )
        + "}"
    )


def _json(value: object, type_: Type) -> str:
    match value:
        case tuple():
            return _object(value, fields_in(type_))
        case list():
            return (
                "["
                + ",".join("null" if row is None else _object(row, fields_in(type_)) for row in value)
                + "]"
            )
        case dict():
            return (
                "{"
                + ",".join(
                    sorted(
                        f"{json.dumps(key)}:{_json(each, value_type(type_))}" for key, each in value.items()
                    )
                )
                + "}"
            )
        case float():
            return dump_text(value)
        case None | int() | str():
            return json.dumps(value)
    return json.dumps(
        value.decode(errors="surrogateescape") if isinstance(value, bytes) else dump_text(value)
    )
