"""Hadoop's codecs, chosen by a file's ending as Hadoop chooses them."""

import bz2
import posixpath
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import IO, Protocol

from pigjson._errors import InputError

# Small enough that a block's rows stay in the processor's cache.
CHUNK_BYTES = 2**17

_MAX_SNAPPY_BLOCK = 2**26
_REFUSED = {".lzo": "LZO", ".lzo_deflate": "LZO", ".lz4": "LZ4", ".br": "Brotli", ".xz": "XZ", ".4mc": "4mc"}


class _Decompressor(Protocol):
    """Decompresses one stream, as `bz2.BZ2Decompressor` does."""

    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


def zstd_module() -> ModuleType:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


_DECOMPRESSORS: dict[str, Callable[[], _Decompressor]] = {
    ".gz": partial(zlib.decompressobj, wbits=31),
    ".deflate": zlib.decompressobj,
    ".bz2": bz2.BZ2Decompressor,
    ".bz": bz2.BZ2Decompressor,
    ".zst": lambda: zstd_module().ZstdDecompressor(),
}


def ending_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def is_compressed(name: str) -> bool:
    return ending_of(name) in (*_DECOMPRESSORS, *_REFUSED, ".snappy")


def read_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield whatever has arrived, so that a pipe isn't waited on."""
    return iter(partial(getattr(stream, "read1", stream.read), CHUNK_BYTES), b"")


def decompressed(stream: IO[bytes], name: str) -> Iterator[bytes]:
    """Yield the content of the file called `name`, in chunks."""
    ending = ending_of(name)
    if ending in _REFUSED:
        raise InputError(
            f"{name}: the {_REFUSED[ending]} codec ({ending}) is not supported; decompress the file first"
        )
    if ending in _DECOMPRESSORS:
        return _each_stream(stream, _DECOMPRESSORS[ending])
    return _unsnapped(stream) if ending == ".snappy" else read_chunks(stream)


def _each_stream(file: IO[bytes], start_stream: Callable[[], _Decompressor]) -> Iterator[bytes]:
    """Decompress the streams that follow one another in a file. Anything else after a stream is an error.

    The standard library's file classes take a damaged later stream for padding, and end without a word.
    """
    data = file.read(CHUNK_BYTES)
    while data:
        decompressor = start_stream()
        while not decompressor.eof:
            chunk = decompressor.decompress(data, CHUNK_BYTES)
            # zlib hands back the input that it had no room for, where the others keep it.
            data = getattr(decompressor, "unconsumed_tail", b"")
            if chunk:
                yield chunk
            elif not (decompressor.eof or data or (data := file.read(CHUNK_BYTES))):
                raise EOFError
        data = decompressor.unused_data or file.read(CHUNK_BYTES)


def _unsnapped(stream: IO[bytes]) -> Iterator[bytes]:
    """Decompress Hadoop's Snappy.

    Each block is its plain length, and then pieces of raw Snappy, each after its own length.
    """
    from cramjam import snappy

    def exactly(count: int) -> bytes:
        if count > _MAX_SNAPPY_BLOCK:
            raise ValueError("it is not Snappy in Hadoop's framing")
        if len(data := stream.read(count)) < count:
            raise EOFError
        return data

    was_empty = False
    while first := stream.read(1):
        remaining = int.from_bytes(first + exactly(3))
        if was_empty and not remaining:  # Hadoop writes one empty block for an empty file, but never two
            raise ValueError("a run of NUL bytes stands where compressed data should be")
        was_empty = not remaining
        while remaining > 0:
            piece = exactly(int.from_bytes(exactly(4)))
            if not 0 < snappy.decompress_raw_len(piece) <= min(remaining, _MAX_SNAPPY_BLOCK):
                raise ValueError("it is not Snappy in Hadoop's framing")
            chunk = bytes(snappy.decompress_raw(piece))
            remaining -= len(chunk)
            yield chunk
