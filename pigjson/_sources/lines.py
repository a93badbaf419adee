"""Lines as Hadoop reads them: ended by LF, CRLF or a lone CR."""

from collections.abc import Iterable, Iterator
from io import BytesIO

from pigjson._errors import InputError
from pigjson._sources.blocks import Block, ReadFailure, too_long


def with_line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    after_return = False
    for chunk in chunks:
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r") if chunk else after_return
        if rest:
            yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest


def line_blocks(source: str, chunks: Iterable[bytes], limit: int) -> Iterator[Block]:
    """Yield blocks of lines. Each keeps its LF, since taking it off would copy every line."""
    number = 1
    started: list[bytes] = []  # the pieces of a line whose end hasn't come yet
    started_size, dropping = 0, False
    try:
        for chunk in chunks:
            lines = BytesIO(chunk).readlines()
            tail = b"" if chunk.endswith(b"\n") else lines.pop()
            if lines:
                if dropping:
                    del lines[0]
                    number += 1
                elif started:
                    lines[0] = b"".join([*started, lines[0]])
                if started_size + len(chunk) <= limit:
                    yield Block(source, lines, range(number, number + len(lines)))
                else:
                    yield from _one_by_one(source, lines, number, limit)
                number += len(lines)
                started, started_size, dropping = [], 0, False
            if tail and not dropping:
                started.append(tail)
                started_size += len(tail)
                if started_size > limit:
                    yield too_long(source, started[0], number, limit)
                    started, started_size, dropping = [], 0, True
    except ReadFailure as failure:
        raise InputError(f"{source}:{number}: {failure}") from failure
    if started:
        yield Block(source, [b"".join(started)], [number])


def _one_by_one(source: str, lines: list[bytes], first: int, limit: int) -> Iterator[Block]:
    for number, line in enumerate(lines, first):
        yield (
            too_long(source, line, number, limit)
            if len(line) > limit + 1
            else Block(source, [line], [number])
        )
