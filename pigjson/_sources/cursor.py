"""Cuts whole JSON values, as written, out of a stream of chunks."""

import re
from collections.abc import Callable, Iterator

from pigjson._decoding.spans import BARE, STRING_BODY, value_end

_Match = Callable[[bytes, int], re.Match[bytes] | None]

_SPACE = re.compile(rb"[ \t\n]*+").match
_STRING_BODY = re.compile(STRING_BODY).match
_BARE = re.compile(BARE).match
_BETWEEN_BRACKETS = re.compile(rb'(?:[^"\[\]{}]++|"%s"){1,1000}' % STRING_BODY).match
_BRACKETS = re.compile(rb"[\[{]++|[\]}]").match


class Cursor:
    def __init__(self, chunks: Iterator[bytes], line: int) -> None:
        self.line = line
        self._chunks, self._buffer, self._position = chunks, b"", 0

    def peek(self) -> bytes:
        """Skip white space and give the next byte, or nothing if this chunk is spent."""
        if (byte := self._buffer[self._position : self._position + 1]) in b" \t\n":
            self._take_match(_SPACE)
            return self._buffer[self._position : self._position + 1]
        return byte

    def refill(self) -> bool:
        chunk = next(self._chunks, b"")
        self._buffer, self._position = self._buffer[self._position :] + chunk, 0
        return bool(chunk)

    def take(self, count: int) -> bytes:
        taken = self._buffer[self._position : self._position + count]
        self._position += len(taken)
        self.line += taken.count(b"\n")
        return taken

    def rest_of_line(self) -> bytes:
        return self._buffer[self._position :].partition(b"\n")[0]

    def take_buffered_value(self) -> bytes | None:
        """Give the next value, unless it may go on beyond this chunk."""
        end = value_end(self._buffer, self._position)
        return self.take(end - self._position) if end < len(self._buffer) else None

    def value_pieces(self) -> Iterator[bytes]:
        """Yield the next value, however long, a piece at a time."""
        depth = 0
        while self._position < len(self._buffer) or self.refill():
            if brackets := self._take_match(_BRACKETS):
                depth += len(brackets) if brackets[0] in b"[{" else -1
                yield brackets
            elif depth and (between := self._take_match(_BETWEEN_BRACKETS)):
                yield between
            elif self._buffer.startswith(b'"', self._position):
                yield self.take(1)
                yield from self._run(_STRING_BODY)
                yield self.take(1)
            else:
                yield from self._run(_BARE)
            if depth <= 0:
                return

    def _run(self, match: _Match) -> Iterator[bytes]:
        while True:
            yield self._take_match(match)
            # A backslash at the end of a chunk waits for the character that it escapes.
            if self._buffer[self._position : self._position + 2] not in (b"", b"\\") or not self.refill():
                return

    def _take_match(self, match: _Match) -> bytes:
        found = match(self._buffer, self._position)
        return self.take(found.end() - self._position) if found else b""
