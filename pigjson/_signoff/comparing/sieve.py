"""Hashes the records of two outputs, so that those which both have need never be parsed or sorted.

A record's hash gives it a bucket and a weight. A bucket that weighs the same on both sides very likely has
the same records, so only the other buckets are read again. The whole hashes then prove that guess.
"""

from __future__ import annotations

import hashlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import ne
from typing import Any, NamedTuple, TypeAlias

from pigjson._engine.spilling import Budget, Spool
from pigjson._signoff.comparing.records import Batch, Record, Records, TextTraits
from pigjson._sources.workers import Workers

_HASH_BYTES = 20
_WORDS_PER_HASH = _HASH_BYTES // array("I").itemsize
# With so many, few records share a bucket with one that differs. Each takes 8 bytes for each side.
_MOST_BUCKETS = 2**21
# What a reader holds before it spills, at 8 bytes for each record.
_READERS_MEMORY = 16 * 2**20


class Summary(NamedTuple):
    """What one reading of an output tells."""

    length: int
    #: The sum of the records' hashes, which doesn't depend on their order.
    total: int
    #: A hash of those hashes in their order.
    sequence: bytes
    traits: TextTraits


class Sieve:
    """Reads two outputs, and sets aside most of the records that both have equally often.

    Args:
        in_workers: Whether each side is read by a process of its own.
    """

    def __init__(self, sides: Sequence[Records], in_workers: bool) -> None:
        self._sides, self._readers = sides, [_Reader(), _Reader()]
        # Each worker gets its own copy of the reader, and always the same side.
        self._workers = Workers(_Reader(), len(sides)) if in_workers else None
        self._summaries: list[Summary] = []
        #: For each side, the total of the records that weren't among the suspects.
        self._set_aside: list[int] = []

    def summarize(self) -> list[Summary]:
        tasks = [partial(_Reader.summarize, records=records) for records in self._sides]
        self._summaries = [summary for _, summary in self._ask(tasks)]
        self._set_aside = [summary.total for summary in self._summaries]
        return self._summaries

    def suspects(self) -> Iterator[tuple[int, Record]]:
        """After `summarize`, yield each record that isn't set aside, and all its copies, with their sides."""
        if self._summaries[0].sequence == self._summaries[1].sequence:
            return
        is_uneven = self._uneven_buckets()
        if not any(is_uneven):
            return
        for side, batch in self._ask([partial(_Reader.pick, is_wanted=is_uneven) for _ in self._sides]):
            self._set_aside[side] -= _total(_hashes(batch))
            yield from ((side, record) for record in batch.records())
        self.close()  # the workers that parse the suspects need the memory

    def _uneven_buckets(self) -> bytes:
        buckets = min(1 << (max(each.length for each in self._summaries) // 4).bit_length(), _MOST_BUCKETS)
        (_, left), (_, right) = self._ask([partial(_Reader.weigh, buckets=buckets) for _ in self._sides])
        return bytes(map(ne, left, right))

    def has_missed_nothing(self) -> bool:
        """After `suspects`, say whether the very same records were set aside on both sides."""
        return self._set_aside[0] == self._set_aside[1]

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        for reader in self._readers:
            reader.close()

    def _ask(self, tasks: Sequence[_Task]) -> Iterator[tuple[int, Any]]:
        """Give each side's reader its task, and yield each result with its side."""
        if self._workers:
            return ((0 if task is tasks[0] else 1, result) for task, result in self._workers.results(tasks))
        return ((side, result) for side, task in enumerate(tasks) for result in self._readers[side](task))


class _Reader:
    """Reads one side twice, and hashes it only once. Its tasks yield their results, as a worker's must."""

    _records: Records
    #: For each batch, two words of each record's hash: one ends in its bucket, and one is its weight.
    _words: Spool
    _budget: Budget | None = None

    def __call__(self, task: _Task) -> Iterator[Any]:
        return task(self)

    def summarize(self, records: Records) -> Iterator[Summary]:
        self._budget = Budget(_READERS_MEMORY)
        self._records, self._words = records, Spool(self._budget)
        length, total, sequence = 0, 0, hashlib.blake2b()
        for batch in records.batches():
            hashes = _hashes(batch)
            length += len(hashes)
            total += _total(hashes)
            words = array("I", b"".join(hashes))
            sequence.update(words)
            self._words.add([words[0::_WORDS_PER_HASH], words[1::_WORDS_PER_HASH]])
        yield Summary(length, total, sequence.digest(), records.traits)

    def weigh(self, buckets: int) -> Iterator[array[int]]:
        """Yield the weights of the buckets, whose number is a power of two."""
        weights, last_bits = array("Q", [0]) * buckets, buckets - 1
        for firsts, seconds in self._words:
            for word, weight in zip(firsts, seconds, strict=True):
                weights[word & last_bits] += weight
        yield weights

    def pick(self, is_wanted: bytes) -> Iterator[Batch]:
        """Yield the records of some buckets."""
        last_bits = len(is_wanted) - 1
        flags = ([is_wanted[word & last_bits] for word in firsts] for firsts, _ in self._words)
        return self._records.batches(only=chain.from_iterable(flags))

    def close(self) -> None:
        if self._budget:
            self._budget.close()


_Task: TypeAlias = Callable[[_Reader], Iterator[Any]]


def _hashes(batch: Batch) -> list[bytes]:
    """Hash each record. The digests that users keep are made of these, so they mustn't change."""
    start = hashlib.blake2b(batch.folder.encode(errors="surrogateescape") + b"\0", digest_size=_HASH_BYTES)
    hashes = []
    for text in batch.texts:
        own = start.copy()  # which takes half as long as making a new one
        own.update(text)
        hashes.append(own.digest())
    return hashes


def _total(hashes: Iterable[bytes]) -> int:
    return sum(map(int.from_bytes, hashes))
