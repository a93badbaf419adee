"""Holds rows in memory while the job's budget allows, and in temporary files beyond that.

The files have no name from the moment that they are made. So no other user can open them, and the system
takes them back however the process ends.
"""

from __future__ import annotations

import os
import pickle
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from sys import getsizeof
from typing import IO, Any, TypeAlias

from pigjson._errors import JobError
from pigjson._sources.filesystems import reason_for

#: Where a list starts in a file, and how many bytes it takes.
Extent: TypeAlias = tuple[int, int]

_SAMPLES = 4


def size_of(value: object) -> int:
    """Estimate the bytes that a value takes. A long list is judged by a sample."""
    if value is None:
        return 0
    if isinstance(value, tuple):
        return getsizeof(value) + sum(map(size_of, value))
    if isinstance(value, dict):
        return getsizeof(value) + size_of_all(list(value.items()))
    return getsizeof(value) + (size_of_all(value) if isinstance(value, list) else 0)


def size_of_all(values: Sequence[Any]) -> int:
    sample = values[:: len(values) // _SAMPLES or 1]
    return sum(map(size_of, sample)) * len(values) // len(sample) if sample else 0


class Budget:
    """The memory that all of a job's holders share. When it is spent, the one that holds the most spills."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._held: dict[Holder, int] = {}
        self._draining: dict[Holder, int] = {}
        self._total = 0
        self._files: weakref.WeakSet[SpillFile] = weakref.WeakSet()

    def charge(self, holder: Holder, size: int) -> None:
        self._held[holder] = self._held.get(holder, 0) + size
        self._total += size
        self._keep_within_limit()

    def _keep_within_limit(self) -> None:
        while self._total > self.limit and self._held:
            largest = max(self._held, key=self._held.__getitem__)
            if self._held[largest] < self.limit // 64:  # too little to be worth a run
                return
            self.spill(largest)

    def spill(self, holder: Holder) -> None:
        self._total -= self._held.pop(holder, 0)
        holder.spill()

    @contextmanager
    def draining(self, holder: Holder) -> Iterator[None]:
        """Let a holder hand its rows on.

        It can't spill meanwhile, so it first leaves room for those who take them.
        """
        if self._held.get(holder, 0) + sum(self._draining.values()) > self.limit // 2:
            self.spill(holder)
        self._draining[holder] = self._held.pop(holder, 0)
        try:
            yield
        finally:
            self._total -= self._draining.pop(holder)

    @contextmanager
    def divided(self, shares: int) -> Iterator[None]:
        """Keep to one of so many equal shares. A process that is forked inside the block has another."""
        whole, self.limit = self.limit, self.limit // shares
        try:
            self._keep_within_limit()
            yield
        finally:
            self.limit = whole

    def start_in_worker(self) -> None:
        """Forget what the parent holds."""
        self._held, self._total = {}, 0

    def new_file(self) -> SpillFile:
        file = SpillFile()
        self._files.add(file)
        return file

    def close(self) -> None:
        for file in self._files:
            file.close()


class Holder(ABC):
    """Anything that keeps rows."""

    @abstractmethod
    def spill(self) -> None:
        """Move all that it has in memory to disk."""


def packed(items: list[Any]) -> bytes:
    return pickle.dumps(items, pickle.HIGHEST_PROTOCOL)


class SpillFile:
    """Lists that one process writes one after another, and that it or its relatives read in any order.

    The file is closed, and so gone, as soon as nothing refers to it.
    """

    def __init__(self) -> None:
        with _reporting_failure():
            self._file = tempfile.TemporaryFile(prefix="pigjson-")  # noqa: SIM115
        self.close = weakref.finalize(self, _close, self._file)

    def write(self, data: bytes) -> Extent:
        """Add a list that has been `packed`."""
        with _reporting_failure():
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(data)
            self._file.flush()
        return start, len(data)

    def read(self, extent: Extent) -> list[Any]:
        items: list[Any] = pickle.loads(self._bytes_at(*extent))
        return items

    def _bytes_at(self, start: int, length: int) -> bytes:
        if not hasattr(os, "pread"):
            self._file.seek(start)
            return self._file.read(length)
        # Forked processes share a file's position, so they mustn't seek. One call reads at most 2 GB.
        end = start + length
        parts = [os.pread(self._file.fileno(), min(end - at, 2**30), at) for at in range(start, end, 2**30)]
        return b"".join(parts)


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JobError(
            f"rows can't be spilled to {tempfile.gettempdir()}: {reason_for(error)}; "
            "set TMPDIR to a folder with more room, or give the job one process and more memory"
        ) from error


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # it would try again to write what a full disk refused
        file.close()


class Spool(Holder):
    """Batches of rows, in the order in which they came."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._batches: list[list[Any]] = []
        self._file: SpillFile | None = None
        self._spilled: list[Extent] = []

    def add(self, batch: list[Any]) -> None:
        self._batches.append(batch)
        self._budget.charge(self, size_of(batch))

    def spill(self) -> None:
        self._file = self._file or self._budget.new_file()
        self._spilled += [self._file.write(packed(batch)) for batch in self._batches]
        self._batches = []

    @contextmanager
    def reading(self) -> Iterator[Spool]:
        """Inside this block it can be iterated over, any number of times. Afterwards it is empty."""
        with self._budget.draining(self):
            yield self
        self._batches, self._file, self._spilled = [], None, []

    def __iter__(self) -> Iterator[list[Any]]:
        if self._file:
            yield from map(self._file.read, self._spilled)
        yield from self._batches

    def drain(self) -> Iterator[list[Any]]:
        with self.reading():
            yield from self
