"""Hadoop's BloomFilter. Its hashes decide which false positives a job lets through."""

from __future__ import annotations

import struct
from collections.abc import Iterator

import attrs

from pigjson._java.numbers import wrap

JENKINS, MURMUR = 0, 1

_HEADER = struct.Struct(">iibi")
_MASK = 0xFFFFFFFF


@attrs.define
class BloomFilter:
    size: int
    hash_count: int
    hash_type: int
    bits: bytearray

    @classmethod
    def empty(cls, size: int, hash_count: int, hash_type: int) -> BloomFilter:
        return cls(size, hash_count, hash_type, bytearray((size + 7) // 8))

    @classmethod
    def from_bytes(cls, data: bytes) -> BloomFilter:
        _, hash_count, hash_type, size = _HEADER.unpack_from(data)
        return cls(size, hash_count, hash_type, bytearray(data[_HEADER.size :]))

    def to_bytes(self) -> bytes:
        return _HEADER.pack(-1, self.hash_count, self.hash_type, self.size) + self.bits

    def add(self, key: bytes) -> None:
        for position in self._positions(key):
            self.bits[position // 8] |= 1 << position % 8

    def __contains__(self, key: bytes) -> bool:
        return all(self.bits[position // 8] & 1 << position % 8 for position in self._positions(key))

    def _positions(self, key: bytes) -> Iterator[int]:
        code = 0
        for _ in range(self.hash_count):
            code = (_murmur if self.hash_type == MURMUR else _jenkins)(key, code)
            yield abs(wrap(code, 32)) % self.size


def _murmur(key: bytes, seed: int) -> int:
    """Hash by MurmurHash 2, except that Hadoop takes the last bytes as signed, and in the other order."""
    factor, code, whole = 0x5BD1E995, seed ^ len(key), len(key) // 4 * 4
    for (word,) in struct.iter_unpack("<I", key[:whole]):
        word = word * factor & _MASK
        code = (code * factor ^ (word ^ word >> 24) * factor) & _MASK
    if rest := key[whole:]:
        for place, byte in enumerate(reversed(rest)):
            code ^= wrap(byte, 8) << 8 * place
        code = code * factor & _MASK
    code = (code ^ code >> 13) * factor & _MASK
    return code ^ code >> 15


def _jenkins(key: bytes, seed: int) -> int:
    """Hash by Bob Jenkins's lookup3."""
    state = [0xDEADBEEF + len(key) + seed & _MASK] * 3
    for start in range(0, len(key), 12):
        words = struct.unpack("<3I", key[start : start + 12].ljust(12, b"\0"))
        state = [part + word & _MASK for part, word in zip(state, words, strict=True)]
        if start + 12 < len(key):
            for turn, bits in enumerate((4, 6, 8, 16, 19, 4)):
                this, following, last = turn % 3, (turn + 1) % 3, (turn + 2) % 3
                state[this] = (state[this] - state[last] & _MASK) ^ _rotated(state[last], bits)
                state[last] = state[last] + state[following] & _MASK
        else:
            for turn, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
                this, other = (turn + 2) % 3, (turn + 1) % 3
                state[this] = (state[this] ^ state[other]) - _rotated(state[other], bits) & _MASK
    return state[2]


def _rotated(word: int, bits: int) -> int:
    return (word << bits | word >> 32 - bits) & _MASK
