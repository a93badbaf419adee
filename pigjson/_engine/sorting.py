"""Sorts more rows than fit in memory, with any number of processes.

Each process sorts what it is given into *runs* on disk. A run is written in small pieces, of which the first
keys stay in memory. So any process can later merge one range of keys out of all the runs.
"""

from __future__ import annotations

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, TypeAlias

from pigjson._engine.spilling import Budget, Extent, Holder, SpillFile, packed, size_of_all

#: One or more keys, then a number that says when it came and that no other entry has, and the rest.
Entry: TypeAlias = tuple[Any, ...]
#: A place among entries: just before those that start with these keys, and perhaps this number.
Bound: TypeAlias = tuple[Any, ...]

#: How many runs all the workers together may leave. A merge holds about two pieces of each.
MOST_RUNS = 128
# What a piece takes in memory.
_PIECE_BYTES = 2**17
# What a merge reads from disk at one go, at most.
_WINDOW_BYTES = 2**21
# What a range takes on disk, at least.
_RANGE_BYTES = 2**20
# A run of this size is sorted and written while it is still in the processor's cache.
_QUICK_RUN_BYTES = 2**23

_start_of = attrgetter("start")


class Arrivals:
    """Numbers rows in the order in which one process would have met them. That order breaks all ties."""

    def __init__(self) -> None:
        self.next = 0

    def take(self, count: int) -> int:
        """Use up some numbers, and give the first of them."""
        self.next += count
        return self.next - count


class Range(NamedTuple):
    """The entries from `low` up to `high`. None is no bound."""

    low: Bound | None
    high: Bound | None


EVERYTHING = Range(None, None)


class Piece(NamedTuple):
    #: The keys and the number of its first entry.
    start: Bound
    extent: Extent


class Run(NamedTuple):
    #: None while it is on its way from a worker.
    file: SpillFile | None
    pieces: list[Piece]
    entry_count: int
    #: What its entries take in memory.
    size: int

    def pieces_in(self, keys: Range) -> list[Piece]:
        first = 0 if keys.low is None else max(bisect_right(self.pieces, keys.low, key=_start_of) - 1, 0)
        end = None if keys.high is None else bisect_left(self.pieces, keys.high, key=_start_of)
        return self.pieces[first:end]

    def read(self, piece: Piece, keys: Range) -> list[Entry]:
        assert self.file is not None
        entries = self.file.read(piece.extent)
        first = 0 if keys.low is None else bisect_left(entries, keys.low)
        end = None if keys.high is None else bisect_left(entries, keys.high)
        return entries[first:end]


class Sorter(Holder):
    """Entries in order. Each process must add its own in the order of their numbers.

    Args:
        key_count: How many keys each entry starts with.
        wanted: How many of the first entries matter, if not all do. It may drop the others.
    """

    def __init__(self, budget: Budget, key_count: int = 1, wanted: int | None = None) -> None:
        self.runs: list[Run] = []
        self.is_in_worker = False
        self._budget, self._key_count, self._wanted = budget, key_count, wanted
        self._entries: list[Entry] = []
        self._size = 0
        self._file: SpillFile | None = None
        self._most_runs = 2 * MOST_RUNS  # workers may have filled it more than once

    @property
    def count(self) -> int:
        return len(self._entries) + sum(run.entry_count for run in self.runs)

    def add(self, entries: list[Entry]) -> None:
        size = size_of_all(entries)
        self._entries += entries
        if self._wanted is not None and len(self._entries) > 2 * self._wanted:
            self._entries = heapq.nsmallest(self._wanted, self._entries)
            size = size_of_all(self._entries) - self._size
        self._size += size
        self._budget.charge(self, size)
        if self.is_in_worker and self._size > _QUICK_RUN_BYTES and self._is_worth_a_run():
            self.write_out()

    def _is_worth_a_run(self) -> bool:
        """A worker has to write all its entries in the end. Its runs grow, so that they stay few."""
        return self._size > 8 * sum(run.size for run in self.runs) // self._most_runs

    def add_run(self, windows: Iterable[list[Entry]], count: int, size: int) -> None:
        """Write some lists of entries that are in order already. `size` is what they take in memory."""
        file = self._file = self._file or self._budget.new_file()
        length = max(_PIECE_BYTES * count // max(size, 1), 1)
        pieces: list[Piece] = []
        for window in windows:
            for first in range(0, len(window), length):
                pieces += self._written(window[first : first + length], file)
        self.runs.append(Run(file, pieces, count, size))

    def _written(self, entries: list[Entry], file: SpillFile) -> list[Piece]:
        """Write entries as one piece, or as more if some are far larger than the rest.

        A large entry then has a piece to itself, so that a merge doesn't have to hold it before its turn.
        """
        data = packed(entries)
        if len(data) <= 2 * _PIECE_BYTES or len(entries) == 1:
            return [Piece(entries[0][: self._key_count + 1], file.write(data))]
        del data
        middle = len(entries) // 2
        return self._written(entries[:middle], file) + self._written(entries[middle:], file)

    def _in_order(self, entries: list[Entry]) -> list[Entry]:
        """Sort entries, in place, that are in the order of their numbers."""
        entries.sort(key=itemgetter(0) if self._key_count == 1 else None)  # a key alone is twice as fast
        return entries

    def spill(self) -> None:
        entries, self._entries = self._entries, []
        if entries:
            self.add_run([self._in_order(entries)], len(entries), self._size)
        self._size = 0

    def write_out(self) -> None:
        """Move all the entries to disk, in few enough runs to be merged at once."""
        self._budget.spill(self)
        while len(self.runs) > self._most_runs:
            self.runs.sort(key=attrgetter("size"))
            count = min(len(self.runs) - self._most_runs + 1, MOST_RUNS)
            smallest, self.runs = self.runs[:count], self.runs[count:]
            total = sum(run.entry_count for run in smallest)
            self.add_run(_merged(smallest, EVERYTHING), total, sum(run.size for run in smallest))

    def start_in_worker(self, file: SpillFile, workers: int) -> None:
        """Start empty, as one of so many workers. Its parent can read what it writes to `file`."""
        self.runs, self._file, self._most_runs = [], file, max(MOST_RUNS // workers, 1)
        self.is_in_worker = True

    def entries(self, keys: Range = EVERYTHING) -> Iterator[Entry]:
        """Give the entries of a range, in order."""
        return chain.from_iterable(self._windows(keys))

    def _windows(self, keys: Range) -> Iterator[list[Entry]]:
        if self.runs:
            self.write_out()
        with self._budget.draining(self):
            if self.runs:
                yield from _merged(self.runs, keys)
            else:
                yield self._in_order(self._entries)

    def clear(self) -> None:
        self._entries, self.runs, self._file = [], [], None


def ranges_of(sorters: Sequence[Sorter], keeps_keys_whole: bool) -> list[Range]:
    """Cut the runs of some sorters into ranges of about the same size."""
    runs = [run for sorter in sorters for run in sorter.runs]
    bounds: list[Bound] = []
    count = size = 0
    for start, (_, length) in sorted((piece for run in runs for piece in run.pieces), key=_start_of):
        bound = start[:-1] if keeps_keys_whole else start
        # Each run has a piece that lies across the bound, and is read twice. That must stay a small share.
        if count >= 3 * len(runs) and size >= _RANGE_BYTES and bounds[-1:] != [bound]:
            bounds.append(bound)
            count = size = 0
        count += 1
        size += length
    return [Range(low, high) for low, high in pairwise([None, *bounds, None])]


def _merged(runs: Sequence[Run], keys: Range) -> Iterator[list[Entry]]:
    """Yield the entries of a range in sorted lists.

    It reads the pieces in the order of their starts, a few at a time. Whatever lies before the start of the
    next piece is then complete.
    """
    pieces = [(piece, run) for run in runs for piece in run.pieces_in(keys)]
    pieces.sort(key=lambda pair: pair[0].start)
    window: list[Entry] = []
    count = size = 0
    for place, (piece, run) in enumerate(pieces, 1):
        window += run.read(piece, keys)
        count, size = count + 1, size + piece.extent[1]
        if place == len(pieces):
            window.sort()
            yield window
        elif count == len(runs) or size >= _WINDOW_BYTES:
            window.sort()
            complete = bisect_left(window, pieces[place][0].start)
            yield window[:complete]
            del window[:complete]
            count = size = 0
