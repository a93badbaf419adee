"""Reads the records of an output, whichever storage wrote it. Each comes as a line of text."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import compress, count, groupby, zip_longest
from operator import attrgetter, ne
from typing import NamedTuple

import attrs

from pigjson._engine.spilling import Budget, Spool
from pigjson._errors import InputError
from pigjson._schema.types import Field
from pigjson._signoff.comparing.binary_files import format_of, rendered
from pigjson._signoff.comparing.listing import Listing
from pigjson._signoff.comparing.syntaxes import is_multiline_csv
from pigjson._sources.files import Stream
from pigjson._sources.filesystems import File
from pigjson._sources.inputs import file_bytes
from pigjson._sources.lines import line_blocks

# One line may hold a whole group, so an output's lines can be far longer than an input's.
_LONGEST_LINE = 2**30


class Record(NamedTuple):
    #: The subfolder that it is in.
    folder: str
    #: Without its LF. A CR before that is part of it.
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

    def picked(self, places: Sequence[int]) -> Batch:
        return self._replace(texts=[self.texts[at] for at in places], lines=[self.lines[at] for at in places])

    def cut(self, length: int) -> tuple[Batch, Batch]:
        """Give its first records, and the rest."""
        return (
            self._replace(texts=self.texts[:length], lines=self.lines[:length]),
            self._replace(texts=self.texts[length:], lines=self.lines[length:]),
        )

    def places_unlike(self, other: Batch) -> Sequence[int]:
        """Say where its records differ from those of another batch, which is as long or is empty."""
        if self.folder != other.folder or not other.texts:
            return range(len(self.texts))
        return list(compress(count(), map(ne, self.texts, other.texts)))


_NO_RECORDS = Batch("", (), "", ())


@attrs.define
class TextTraits:
    """What the files of text have shown about themselves, once they have been read to their ends."""

    headers: set[bytes] = attrs.Factory(set)
    line_ends: set[str] = attrs.Factory(set)
    has_file_without_header: bool = False
    #: Files that disagree give both answers.
    has_byte_order_mark: set[bool] = attrs.Factory(set)


def _never(line: bytes) -> bool:
    return False


class Records:
    """An output's records, which can be read any number of times. What comes from a pipe is kept for that.

    Args:
        fields: The names for the columns of a binary file that has none.
        is_header: Tells whether the first record of a file of text is its header, and so is no record.
        has_line_breaks: Whether a line break between double quotes is part of a record. If it is None,
            it is so in an output that is all well-formed CSV.
    """

    def __init__(
        self,
        listing: Listing,
        budget: Budget,
        fields: Sequence[Field] = (),
        is_header: Callable[[bytes], bool] = _never,
        has_line_breaks: bool | None = False,
    ) -> None:
        self.listing, self.traits = listing, TextTraits()
        #: The storage of each file that is binary.
        self.formats = {
            file: format
            for _, file in listing.parts
            if isinstance(file, File) and (format := format_of(file))
        }
        #: Is applied to each record, to leave columns out.
        self.trim: Callable[[bytes], bytes] | None = None
        self.fields, self._is_header = fields, is_header
        self._spool: Spool | None = None
        sizes = [file.size() for _, file in listing.parts]
        #: The bytes that its files take. None if one is a pipe.
        self.size = None if None in sizes else sum(filter(None, sizes))
        if self.size is None:
            self._spool = Spool(budget)
            for batch in self._read():
                self._spool.add([batch.folder, list(batch.texts), batch.source, list(batch.lines)])
        if has_line_breaks is None:
            has_line_breaks = not self.formats and is_multiline_csv(batch.texts for batch in self._unjoined())
        self.has_line_breaks = has_line_breaks and not self.formats

    @property
    def is_local(self) -> bool:
        """Whether it is all in ordinary files, which another process can open as well."""
        files = (file for _, file in self.listing.parts)
        return self.size is not None and all(isinstance(file, File) and file.is_local for file in files)

    def batches(self, only: Iterator[int] | None = None) -> Iterator[Batch]:
        """Yield the records. `only` gives a number for each in turn, and a zero leaves it out."""
        for whole in _joined_in_quotes(self._unjoined()) if self.has_line_breaks else self._unjoined():
            batch = whole if only is None else whole.picked(list(compress(range(len(whole.texts)), only)))
            texts = [text.removesuffix(b"\n") for text in batch.texts]
            yield batch._replace(texts=list(map(self.trim, texts)) if self.trim else texts)

    def count(self) -> int:
        return sum(len(batch.texts) for batch in self.batches())

    def __iter__(self) -> Iterator[Record]:
        return (record for batch in self.batches() for record in batch.records())

    def _unjoined(self) -> Iterator[Batch]:
        return (Batch(*each) for each in self._spool) if self._spool else self._read()

    def _read(self) -> Iterator[Batch]:
        """Yield the records with their LFs. Taking one off copies the record, which may not be wanted."""
        for folder, file in self.listing.parts:
            if isinstance(file, File) and file in self.formats:
                done = 0
                for texts in rendered(file, self.formats[file], self.fields):
                    yield Batch(folder, texts, file.name, range(done + 1, done + len(texts) + 1))
                    done += len(texts)
            else:
                yield from self._after_header(self._lines(folder, file))

    def _lines(self, folder: str, file: File | Stream) -> Iterator[Batch]:
        """Yield a file's lines as they are. A loader would hide a BOM, and make all line ends alike."""
        with closing(file_bytes(file)) as chunks:
            for block in line_blocks(file.name, chunks, _LONGEST_LINE):
                if block.problem:
                    raise InputError(f"{block.source}:{block.lines[0]}: {block.problem.message}")
                if not block.records:
                    continue
                texts = list(block.records)
                self._note_line_ends(block.records)
                if block.lines[0] == 1:
                    self.traits.has_byte_order_mark.add(texts[0].startswith(codecs.BOM_UTF8))
                    texts[0] = texts[0].removeprefix(codecs.BOM_UTF8)
                yield Batch(folder, texts, file.name, block.lines)

    def _note_line_ends(self, lines: Sequence[bytes]) -> None:
        content = b"".join(lines)
        with_return = content.count(b"\r\n") if b"\r" in content else 0  # finding one byte is far faster
        if with_return:
            self.traits.line_ends.add("CRLF")
        is_ended = content.endswith(b"\n")
        if with_return < (len(lines) if is_ended else len(lines) - 1):
            self.traits.line_ends.add("LF")
        if not is_ended:
            self.traits.line_ends.add("none after a file's last line")

    def _after_header(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        is_first = True
        for batch in batches:
            if is_first and batch.texts:
                is_first = False
                first = batch.texts[0].removesuffix(b"\n")
                if self._is_header(first):
                    self.traits.headers.add(first)
                    yield batch._replace(texts=batch.texts[1:], lines=batch.lines[1:])
                    continue
                self.traits.has_file_without_header = True
            yield batch


def _side_by_side(sides: Sequence[Records]) -> Iterator[tuple[Batch, Batch]]:
    """Yield two outputs in batches of the same length. Once one output has ended, its batches are empty."""
    lefts, rights = ((batch for batch in side.batches() if batch.texts) for side in sides)
    left, right = next(lefts, _NO_RECORDS), next(rights, _NO_RECORDS)
    while left.texts or right.texts:
        length = min(len(batch.texts) for batch in (left, right) if batch.texts)
        (left_start, left), (right_start, right) = left.cut(length), right.cut(length)
        yield left_start, right_start
        left = left if left.texts else next(lefts, _NO_RECORDS)
        right = right if right.texts else next(rights, _NO_RECORDS)


def unlike_pairs(sides: Sequence[Records]) -> Iterator[tuple[Record | None, Record | None]]:
    """Yield the two records at each place where two outputs differ. None stands for a side that has ended."""
    for left, right in _side_by_side(sides):
        yield from zip_longest(
            left.picked(left.places_unlike(right)).records(),
            right.picked(right.places_unlike(left)).records(),
        )


def _joined_in_quotes(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Join the lines of each record. None goes on past the end of its file."""
    for _, of_one_file in groupby(batches, attrgetter("source")):
        yield from _joined_in_one_file(of_one_file)


def _joined_in_one_file(batches: Iterable[Batch]) -> Iterator[Batch]:
    pieces: list[bytes] = []
    is_open, start = False, 0
    for batch in batches:
        texts, lines = [], []
        for text, line in zip(batch.texts, batch.lines, strict=True):
            start = start if pieces else line
            pieces.append(text)
            is_open ^= text.count(b'"') % 2 == 1
            if not is_open:
                texts.append(b"".join(pieces))
                lines.append(start)
                pieces = []
        yield batch._replace(texts=texts, lines=lines)
    if pieces:
        yield batch._replace(texts=[b"".join(pieces)], lines=[start])
