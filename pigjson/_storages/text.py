"""PigStorage and TextLoader, and what all storages of lines share."""

from __future__ import annotations

import codecs
import os
import posixpath
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, ClassVar

import attrs

from pigjson._errors import InputError, UsageError
from pigjson._java.numbers import format_doubles
from pigjson._jobs.state import line_rules
from pigjson._plan.interfaces import OutputFolder, ReadRequest, StoredFiles, Storer
from pigjson._plan.nodes import Usage
from pigjson._plan.types import UNTYPED, Fields, declared_fields
from pigjson._schema.types import Field, Scalar
from pigjson._sources.blocks import Block
from pigjson._sources.codecs import ending_of, ending_pig_writes
from pigjson._sources.filesystems import File
from pigjson._sources.inputs import Input
from pigjson._sources.parallel import spread
from pigjson._sources.urls import is_url
from pigjson._storages.base import (
    BUILTIN,
    FileLoader,
    conformer,
    in_batches,
    store_schema,
    stored_schema_of,
)
from pigjson._values.casts import caster
from pigjson._values.rows import Bag, Tuple
from pigjson._values.warnings import warn_once
from pigjson._writers.pig_text import storage_text, with_nulls_as

_OPTIONS = ("schema", "noschema", "tagfile", "tagpath", "tagsource", "overwrite")


def delimiter_byte(text: str) -> bytes:
    """Read a delimiter as StorageUtil does: it keeps one byte, and takes the digits after \\u for decimal."""
    if escape := re.fullmatch(r"\\(?:t|x([0-9a-fA-F]{1,4})|u([0-9]{1,4}))", text):
        text = chr(int(escape[1], 16) if escape[1] else int(escape[2] or 9))
    if len(text) != 1:
        raise UsageError(f"a delimiter is one character, not {text!r}")
    return bytes([ord(text) & 0xFF])


@attrs.frozen(slots=False)
class LineLoader(FileLoader):
    """A loader that cuts lines into untyped cells."""

    skips_unneeded = True

    @property
    def needs_whole_files(self) -> bool:
        """Whether a line can be read only after those before it."""
        return False

    @abstractmethod
    def cells(self, name: str, lines: Iterable[bytes]) -> Iterator[Tuple]:
        """Yield the rows in some lines of the file called `name`."""

    def caster_for(self, request: ReadRequest) -> Callable[[Bag], Bag]:
        return cell_caster(request.fields, request.needed)

    def read(self, request: ReadRequest) -> Iterator[Any]:
        cast = self.caster_for(request)

        def work(blocks: Iterable[Block]) -> Iterator[Any]:
            for name, own_blocks in groupby(blocks, attrgetter("source")):
                if self.needs_whole_files:
                    rows = self.cells(name, chain.from_iterable(map(lines_in, own_blocks)))
                    yield from (request.then(cast(batch)) for batch in in_batches(rows))
                    continue
                for block in own_blocks:
                    if block.problem:  # a worker doesn't know how many lines came before its own
                        yield block
                    else:
                        yield request.then(cast(list(self.cells(name, lines_in(block)))))

        if self.needs_whole_files:
            for file in request.files:
                yield from work(lines_of(file).blocks(request.on_read))
        elif request.files:
            input = lines_of(request.files)
            for output, lines_before in spread(work, input, request.jobs, request.on_read, request.pool):
                if isinstance(output, Block):
                    _check_readable(output, lines_before)
                yield output


def _check_readable(block: Block, lines_before: int = 0) -> None:
    if block.problem:
        raise InputError(f"{block.source}:{block.lines[0] + lines_before}: {block.problem.message}")


def lines_of(files: File | list[File]) -> Input:
    return Input(files, layout="lines", like_pig=True, line_rules=line_rules())


def lines_in(block: Block) -> list[bytes]:
    _check_readable(block)
    if block.records[:1] and block.records[0].startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        warn_once("UTF-16", f"{block.source} looks like UTF-16, which Pig garbles; save it as UTF-8")
    return [record.removesuffix(b"\n") for record in block.records]


def cell_caster(fields: Fields, needed: Usage = None) -> Callable[[Bag], Bag]:
    """Give the function that fits rows of cells to the fields, and casts the needed columns."""
    if fields is None:
        return lambda rows: rows
    width = len(fields)
    casts = [
        caster(field.type) if needed is None or position in needed else None
        for position, field in enumerate(fields)
    ]

    def cast_rows(rows: Bag) -> Bag:
        if not rows:
            return rows
        if min(map(len, rows)) < width:
            rows = [row + (None,) * (width - len(row)) for row in rows]
        columns = zip(casts, zip(*rows, strict=False), strict=False)
        return list(
            zip(*[map(cast, cells) if cast else [None] * len(rows) for cast, cells in columns], strict=True)
        )

    return cast_rows


@attrs.frozen(slots=False)
class LineStorer(Storer):
    """A storer that writes a line for each row."""

    #: Whether a path that ends in `.gz` or `.bz2` turns compression on.
    compresses_by_path: ClassVar[bool] = True

    @abstractmethod
    def encoder(self, fields: Fields) -> Callable[[Bag], bytes]: ...

    def header(self, fields: Fields) -> bytes:
        """Give the line that comes before the first row."""
        return b""

    def write_side_files(self, folder: OutputFolder, fields: Fields) -> None:
        if stored := self.stored_fields(fields):
            store_schema(folder, stored, b"\t")

    def compression_for(self, path: str) -> str:
        return ending_pig_writes(ending_of(path.rstrip("/"))) if self.compresses_by_path else ""

    @contextmanager
    def writing(self, folder: OutputFolder, fields: Fields) -> Iterator[Callable[[bytes], object]]:
        header = self.header(fields)
        with folder.create(folder.part + (folder.compression or self.compression_for(folder.path))) as file:

            def write(lines: bytes) -> None:
                nonlocal header
                if lines:  # as in Pig, an empty output has no header
                    file.write(header + lines)
                    header = b""

            yield write
        self.write_side_files(folder, fields)


@attrs.frozen(slots=False)
class TextLoader(LineLoader):
    """Reads each line as one field.

    Args:
        schema: The AS clause.
    """

    class_names = (f"{BUILTIN}.TextLoader",)

    def cells(self, name: str, lines: Iterable[bytes]) -> Iterator[Tuple]:
        return zip(lines, strict=False)


@attrs.frozen(slots=False)
class PigStorage(LineLoader, LineStorer):
    """Reads and writes delimited text, without any quoting.

    Args:
        delimiter: One character.
        options: Any of `-schema`, `-noschema`, `-tagFile`, `-tagPath` and `-overwrite true`.
        schema: The AS clause. Without it, the fields are those of the folder's `.pig_schema`, if it has one.
    """

    class_names = (f"{BUILTIN}.PigStorage",)

    delimiter: str = "\t"
    options: str = ""

    def __attrs_post_init__(self) -> None:
        delimiter_byte(self.delimiter)
        for word in self.options.split():
            if word.startswith("-") and word.lstrip("-").lower().partition("=")[0] not in _OPTIONS:
                raise UsageError(f"PigStorage has no option {word}")

    def has_option(self, name: str) -> bool:
        """Whether the options have this one, given in lower case and without its dash."""
        return name in (word.lstrip("-") for word in self.options.lower().split())

    @property
    def tag(self) -> Field | None:
        """The field in front, which says what file a row is from."""
        if self.has_option("tagfile") or self.has_option("tagsource"):
            return Field("INPUT_FILE_NAME", Scalar.CHARARRAY)
        return Field("INPUT_FILE_PATH", Scalar.CHARARRAY) if self.has_option("tagpath") else None

    def _own_fields(self, input: StoredFiles, declared: Fields) -> Fields:
        stored = None if self.has_option("noschema") else stored_schema_of(input)
        own = (self.tag, *stored) if stored and self.tag else stored
        return own if own and len(own) == len(declared or own) else None

    def fields(self, input: StoredFiles, declared: Fields) -> Fields:
        own = self._own_fields(input, declared)
        return declared_fields(declared, own) if declared and own else declared or own

    def caster_for(self, request: ReadRequest) -> Callable[[Bag], Bag]:
        own = request.fields and self._own_fields(
            StoredFiles(request.location, request.files), request.fields
        )
        if not own or all(field.type is UNTYPED for field in own):
            return super().caster_for(request)
        cast, conform = cell_caster(own, request.needed), conformer(own, request.fields)
        return lambda rows: conform(cast(rows))

    def cells(self, name: str, lines: Iterable[bytes]) -> Iterator[Tuple]:
        delimiter = delimiter_byte(self.delimiter)
        rows = (
            tuple([cell or None for cell in cells] if b"" in cells else cells)
            for cells in (line.split(delimiter) for line in lines)
        )
        if self.tag is None:
            return rows
        if self.tag.name == "INPUT_FILE_NAME":
            name = posixpath.basename(name)
        elif not is_url(name):
            name = f"file:{os.path.abspath(name)}"
        return ((os.fsencode(name), *row) for row in rows)

    @property
    def overwrites(self) -> bool:
        return bool(re.search(r"-overwrite[ =]+true", self.options, re.IGNORECASE))

    @property
    def writes_names(self) -> bool:
        return self.has_option("schema")

    def stored_fields(self, fields: Fields) -> Fields:
        return fields if self.has_option("schema") else None

    def write_side_files(self, folder: OutputFolder, fields: Fields) -> None:
        if stored := self.stored_fields(fields):
            store_schema(folder, stored, delimiter_byte(self.delimiter))

    def encoder(self, fields: Fields) -> Callable[[Bag], bytes]:
        delimiter = delimiter_byte(self.delimiter)
        return lambda rows: delimited(rows, delimiter)


def cell_bytes(value: object) -> bytes:
    return value if type(value) is bytes else storage_text(value).encode(errors="replace")


def delimited(rows: Bag, delimiter: bytes) -> bytes:
    """Write rows as PigStorage does."""
    widths = set(map(len, rows))
    if len(widths) == 1 and widths != {0} and delimiter.isascii():
        columns = [_texts(column) for column in zip(*rows, strict=True)]
        if None not in columns:
            lines = map(delimiter.decode().join, zip(*filter(None, columns), strict=True))
            return ("\n".join(lines) + "\n").encode(errors="replace")
    return b"".join([delimiter.join(map(cell_bytes, row)) + b"\n" for row in rows])


def _texts(column: Tuple) -> Sequence[str] | None:
    """Write a whole column, which is quicker where its values are alike. None if it holds bytes."""
    kinds = set(map(type, column))
    if bytes in kinds:
        return None
    if kinds == {str}:
        return column
    kinds.discard(type(None))
    if kinds == {str}:
        return [text or "" for text in column]
    if kinds == {float}:
        return with_nulls_as("", format_doubles, column)
    write: Callable[[Any], str] = repr if kinds == {int} else storage_text
    return ["" if value is None else write(value) for value in column]
