"""Hashes the records of two outputs, so that those which both have need never be parsed or sorted.

A record's hash gives it a bucket and a weight. A bucket that weighs the same on both sides very likely has
the same records, so only the other buckets are read again. The whole hashes then prove that guess.
"""

from __future__ import annotations

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import ne
from typing import Any, NamedTuple

from pigjson._engine.spilling import Budget, Spool
from pigjson._signoff.comparing.records import Batch, Record, Records, TextTraits
from pigjson._sources.workers import Workers

_HASH_BYTES = 20
_WORDS_PER_HASH = _HASH_BYTES // array("I").itemsize
# With so many, few records share a bucket with one that differs. Each takes 8 bytes for each side.
_MOST_BUCKETS = 2**21
_BYTES_PER_BUCKET = 128
# What a reader holds before it spills, at 4 bytes for each record.
_READERS_MEMORY = 8 * 2**20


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
        self._weights: list[array[int]] = []
        #: For each side, the total of the records that weren't among the suspects.
        self._set_aside: list[int] = []

    def summarize(self) -> list[Summary]:
        buckets = max(map(_buckets_for, self._sides))
        results = [result for _, result in self._ask([_Weigh(records, buckets) for records in self._sides])]
        self._weights = [weights for _, weights in results]
        self._set_aside = [summary.total for summary, _ in results]
        return [summary for summary, _ in results]

    def suspects(self) -> Iterator[tuple[int, Record]]:
        """After `summarize`, yield each record that isn't set aside, and all its copies, with their sides."""
        if self._weights[0] == self._weights[1]:
            return
        is_uneven = bytes(map(ne, *self._weights))
        self._weights = []
        for side, batch in self._ask([_Pick(is_uneven), _Pick(is_uneven)]):
            self._set_aside[side] -= _total(_hashes(batch))
            yield from ((side, record) for record in batch.records())

    def has_missed_nothing(self) -> bool:
        """After `suspects`, say whether the very same records were set aside on both sides."""
        return self._set_aside[0] == self._set_aside[1]

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        for reader in self._readers:
            reader.close()

    def _ask(self, tasks: Sequence[_Weigh | _Pick]) -> Iterator[tuple[int, Any]]:
        """Give each side's reader its task, and yield each result with its side."""
        if self._workers:
            return ((0 if task is tasks[0] else 1, result) for task, result in self._workers.results(tasks))
        return ((side, result) for side, task in enumerate(tasks) for result in self._readers[side](task))


def _buckets_for(records: Records) -> int:
    if records.size is None:
        return _MOST_BUCKETS
    return min(1 << (records.size // _BYTES_PER_BUCKET).bit_length(), _MOST_BUCKETS)


class _Weigh(NamedTuple):
    """Asks for the summary of an output, with the weight of each bucket."""

    records: Records
    #: A power of two.
    buckets: int


class _Pick(NamedTuple):
    """Asks for the batches of the same output, with only the records of some buckets."""

    is_wanted: bytes


class _Reader:
    """Reads one side twice, and hashes it only once."""

    _records: Records
    #: For each record, the word of its hash whose last bits are its bucket.
    _words: Spool
    _budget: Budget | None = None

    def __call__(self, task: _Weigh | _Pick) -> Iterable[Any]:
        return [self._weigh(*task)] if isinstance(task, _Weigh) else self._pick(*task)

    def _weigh(self, records: Records, buckets: int) -> tuple[Summary, array[int]]:
        self._budget = Budget(_READERS_MEMORY)
        self._records, self._words = records, Spool(self._budget)
        length, total, sequence = 0, 0, hashlib.blake2b()
        weights, last_bits = array("Q", [0]) * buckets, buckets - 1
        for batch in records.batches():
            hashes = _hashes(batch)
            length += len(hashes)
            total += _total(hashes)
            words = array("I", b"".join(hashes))
            sequence.update(words)
            firsts, seconds = words[0::_WORDS_PER_HASH], words[1::_WORDS_PER_HASH]
            for word, weight in zip(firsts, seconds, strict=True):
                weights[word & last_bits] += weight
            self._words.add([firsts])
        return Summary(length, total, sequence.digest(), records.traits), weights

    def _pick(self, is_wanted: bytes) -> Iterator[Batch]:
        last_bits = len(is_wanted) - 1
        flags = ([is_wanted[word & last_bits] for word in words] for [words] in self._words)
        return self._records.batches(only=chain.from_iterable(flags))

    def close(self) -> None:
        if self._budget:
            self._budget.close()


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
