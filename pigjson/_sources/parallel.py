"""Shares the work on an input among processes, and hands the results back in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import IO, NamedTuple, TypeVar

import attrs

from pigjson._errors import InputError
from pigjson._sources.blocks import Block
from pigjson._sources.codecs import is_compressed
from pigjson._sources.compression import CHUNK_BYTES
from pigjson._sources.cores import Jobs, process_count
from pigjson._sources.files import total_size
from pigjson._sources.filesystems import File
from pigjson._sources.inputs import Input
from pigjson._sources.lines import with_line_feeds
from pigjson._sources.workers import Pool, in_processes

Result = TypeVar("Result")
Work = Callable[[Iterable[Block]], Iterable[Result]]
OnRead = Callable[[int], object] | None

PART_BYTES = 2**20

_LINE_END = re.compile(rb"\n|\r(?=[^\n])")


@attrs.frozen
class _Part:
    """A worker's share: a byte range of a file, all of a file, or blocks that the parent has read."""

    input: Input | None = None
    file: File | None = None
    span: range | None = None
    blocks: list[Block] = attrs.Factory(list)

    def read(self) -> Iterator[Block]:
        if not (self.input and self.file):
            yield from self.blocks
        elif self.span is None:
            yield from self.input.file_blocks(self.file)
        else:
            with self.file.open() as stream:
                stream.seek(self.span.start)
                chunks = (
                    stream.read(min(CHUNK_BYTES, self.span.stop - at)) for at in self.span[::CHUNK_BYTES]
                )
                text = (
                    with_line_feeds(chunks) if self.span.start else self.input.as_text(self.file.name, chunks)
                )
                yield from self.input.split(self.file.name, text)


class _End(NamedTuple):
    """What follows the results of a part."""

    last_line: int
    error: InputError | None


def processes_for(input: Input, jobs: Jobs) -> int:
    return process_count(jobs, total_size(input.files())) if jobs == "auto" else jobs


def spread(
    work: Work[Result], input: Input, jobs: Jobs, on_read: OnRead = None, pool: Pool | None = None
) -> Iterator[tuple[Result, int]]:
    """Yield each result, with what has to be added to the line numbers that `work` saw.

    Args:
        pool: What runs the parts. With one, the blocks are the same for any number of processes, even one.
    """
    jobs = processes_for(input, jobs)
    if jobs == 1 and pool is None:
        yield from ((result, 0) for result in work(input.blocks(on_read)))
        return
    lines_before = 0
    for part, result in (pool or in_processes)(partial(_do, work), _parts(input, on_read), jobs):
        if not (part.span and part.span.start):
            lines_before = 0
        if not isinstance(result, _End):
            yield result, lines_before
        elif result.error:
            raise result.error
        else:
            lines_before += result.last_line


def _do(work: Work[Result], part: _Part) -> Iterator[Result | _End]:
    last_line, error = 0, None

    def blocks() -> Iterator[Block]:
        nonlocal last_line, error
        try:
            for block in part.read():
                last_line = block.lines[-1] if block.lines else last_line
                yield block
        except InputError as unreadable:
            error = unreadable

    yield from work(blocks())
    yield _End(last_line, error)


def _parts(input: Input, on_read: OnRead) -> Iterator[_Part]:
    for file in input.files():
        size = file.size()
        if not isinstance(file, File) or not file.is_local or size is None:
            yield from _read_here(input.file_blocks(file, on_read))
            continue
        with closing(input.file_chunks(file)) as chunks:
            settled = attrs.evolve(input, sources=[file], layout=input.settle_layout(file.name, chunks)[0])
        can_be_cut = input.is_utf8 and not (input.root or input.line_rules or is_compressed(file.name))
        if size <= PART_BYTES:
            parts: Iterable[_Part] = [_Part(settled, file)]
        elif settled.layout == "lines" and can_be_cut:
            parts = (_Part(settled, file, span) for span in _spans(file, size))
        else:
            yield from _read_here(settled.file_blocks(file, on_read))
            continue
        for part in parts:
            yield part
            if on_read:
                on_read(len(part.span) if part.span else size)


def _read_here(blocks: Iterator[Block]) -> Iterator[_Part]:
    """Make a part of each block, for input that can only be read from its start. Workers still decode it."""
    return (_Part(blocks=[block]) for block in blocks)


def _spans(file: File, size: int) -> Iterator[range]:
    # Handing a part over has its cost, so a file that has enough of them gets longer ones.
    length = min(max(size // 48, PART_BYTES), 4 * PART_BYTES)
    with file.open() as stream:
        start = 0
        while start < size:
            end = min(_next_line(stream, start + length), size)
            yield range(start, end)
            start = end


def _next_line(stream: IO[bytes], position: int) -> int:
    while True:
        stream.seek(position)
        window = stream.read(CHUNK_BYTES)
        if line_end := _LINE_END.search(window):
            return position + line_end.end()
        if len(window) < CHUNK_BYTES:
            return position + len(window)
        position += len(window) - 1
