"""Streams the records out of JSON documents: pretty-printed, concatenated, or one huge array.

ijson follows the frame around the records. The records themselves are cut out as written and
stand in the frame as `{}`, because ijson has no line numbers, respells numbers and lone surrogates,
and crashes on a very long integer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from pigjson._decoding.base import Refused
from pigjson._decoding.checks import check_syntax
from pigjson._decoding.spans import STRING, snippet
from pigjson._errors import InputError, ProblemKind
from pigjson._sources.blocks import Block, ReadFailure, refused, too_long
from pigjson._sources.cursor import Cursor

_LONG_DIGITS = re.compile(rb"(\d{20})\d++")
_STRING_OR_SPACE = re.compile(rb"(%s)|\s++" % STRING)
_AS_ASCII = bytes(range(128)) + b"x" * 128


class _Parser:
    """ijson's push parser."""

    def __init__(self) -> None:
        import ijson

        self.events: list[tuple[str, Any]] = ijson.sendable_list()
        self._parser = ijson.basic_parse_coro(self.events, multiple_values=True)
        self._errors = (ijson.JSONError, ValueError, ArithmeticError)

    def accepts(self, text: bytes) -> bool:
        """Whether the JSON is still valid after this text. Empty text is the end of the input."""
        self.events.clear()
        try:
            self._parser.send(text) if text else self._parser.close()
        except self._errors:
            return False
        return True


def starts_a_document(head: bytes, is_all: bool) -> bool:
    parser = _Parser()
    # Long numbers and foreign bytes are problems of a record, not of the layout.
    harmless = re.sub(rb"(?<=\d[eE])[-+]?\d{5,}+", b"0000", _LONG_DIGITS.sub(rb"\1", head)).translate(
        _AS_ASCII
    )
    return parser.accepts(harmless) and (not is_all or parser.accepts(b""))


class _Broken(Exception):
    """A syntax error, with its line and the text that has it."""


class DocumentReader:
    """`root` is the path of member names that leads to the records."""

    def __init__(
        self, source: str, chunks: Iterator[bytes], root: list[str], limit: int, line: int = 1
    ) -> None:
        self._source, self._root, self._limit = source, root, limit
        self._cursor, self._frame = Cursor(chunks, line), _Parser()
        self._path: list[str | None] = []  # the current name in each open object
        self._in_array = self._wants_name = self._met_root = False
        self._records: list[bytes] = []
        self._lines: list[int] = []

    def blocks(self) -> Iterator[Block]:
        try:
            yield from self._read()
        except _Broken as broken:
            line, text, message = broken.args
            yield from self._flush()
            yield refused(
                self._source,
                text,
                line,
                ProblemKind.UNFINISHED,
                f"{message}; the rest of the document was not read",
            )
        except ReadFailure as failure:
            yield from self._flush()
            raise InputError(f"{self._source}:{self._cursor.line}: {failure}") from failure

    def _read(self) -> Iterator[Block]:
        cursor = self._cursor
        while True:
            if not (byte := cursor.peek()):
                yield from self._flush()
                if not cursor.refill():
                    break
            elif byte == b"," and not (self._path or self._in_array):  # between two documents
                cursor.take(1)
            elif byte in b",:]}":
                yield from self._punctuation(byte)
            elif self._wants_name:
                self._feed(
                    b"".join(self._pieces_within_limit(cursor.value_pieces()))
                    .decode(errors="replace")
                    .encode()
                    if byte == b'"'
                    else b"{}"
                )
                self._path[-1], self._wants_name = self._frame.events[-1][1], False
            elif self._in_array or self._path == self._root:
                yield from self._at_root(byte)
            elif byte == b"{" and self._path == self._root[: len(self._path)]:
                self._feed(cursor.take(1))
                self._path.append(None)
                self._wants_name = True
            else:
                self._feed(b"{}")
                for _ in cursor.value_pieces():
                    pass
                yield from self._check_root_was_met()
        if self._path or self._in_array:
            raise _Broken(cursor.line, b"", "invalid JSON: it is cut short")

    def _feed(self, text: bytes) -> None:
        if not self._frame.accepts(text):
            rest = self._cursor.rest_of_line()
            raise _Broken(self._cursor.line, rest, f"invalid JSON: unexpected {snippet(rest)}")

    def _punctuation(self, byte: bytes) -> Iterator[Block]:
        self._feed(byte)
        self._cursor.take(1)
        self._wants_name = byte == b"," and not self._in_array
        if byte == b"]":
            self._in_array = False
        elif byte == b"}":
            self._path.pop()
            yield from self._check_root_was_met()

    def _check_root_was_met(self) -> Iterator[Block]:
        if not self._path:
            if not self._met_root:
                yield from self._flush()
                message = f"the document has nothing at the root {'.'.join(self._root)}"
                yield refused(self._source, b"", self._cursor.line, ProblemKind.UNFINISHED, message)
            self._met_root = False

    def _at_root(self, byte: bytes) -> Iterator[Block]:
        cursor, line = self._cursor, self._cursor.line
        self._met_root = True
        if byte == b"[" and not self._in_array:
            self._feed(cursor.take(1))
            self._in_array = True
            return
        self._feed(b"{}")
        if (record := cursor.take_buffered_value()) is None:
            yield from self._flush()
            rest = cursor.value_pieces()
            pieces = list(self._pieces_within_limit(rest))
        else:
            rest, pieces = iter(()), [record]
        if sum(map(len, pieces)) > self._limit:
            yield from self._flush()
            hint = "" if self._in_array else "; root=, or `pigjson load --root`, picks an array in it"
            yield too_long(self._source, b"".join(pieces[:20])[:1024], line, self._limit, hint)
            pieces.clear()
            for _ in rest:
                pass
        elif (record := b"".join(pieces)) != b"null" or self._in_array or not self._root:
            self._records.append(_as_one_line(record, line))
            self._lines.append(line)

    def _pieces_within_limit(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Take pieces, up to and including the one that goes past the limit."""
        size = 0
        while size <= self._limit and (piece := next(pieces, None)) is not None:
            size += len(piece)
            yield piece

    def _flush(self) -> Iterator[Block]:
        if self._records:
            block = Block(self._source, self._records, self._lines, in_document=True)
            self._records, self._lines = [], []
            yield block


def _as_one_line(record: bytes, line: int) -> bytes:
    """Drop the space between a record's tokens.

    JSON that is kept as text then doesn't depend on the document's indentation.
    """
    try:
        check_syntax(record, allow_nan=True)
    except Refused as refusal:
        if refusal.problem.kind is not ProblemKind.LIMIT:
            raise _Broken(
                line + record.count(b"\n", 0, refusal.offset), record, refusal.problem.message
            ) from None
    if b"\n" in record:
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.format(record, indent=-1)
        return _STRING_OR_SPACE.sub(rb"\1", record)  # slower, but it takes NaN and half a surrogate pair
    return record
