"""Writes what `_sources.compression` reads."""

import bz2
import gzip
import io
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import IO, Any

from pigjson._sources.compression import CHUNK_BYTES, ending_of, zstd_module


class _Compressing(io.RawIOBase):
    """For the codecs that have no file class of their own."""

    def __init__(
        self, file: IO[bytes], compress: Callable[[bytes], bytes], finish: Callable[[], bytes]
    ) -> None:
        self._file, self._compress, self._finish = file, compress, finish

    def write(self, data: Any) -> int:
        self._file.write(self._compress(bytes(data)))
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._file.write(self._finish())


def _deflating(file: IO[bytes]) -> _Compressing:
    compressor = zlib.compressobj()
    return _Compressing(file, compressor.compress, compressor.flush)


def _snappy_blocks(data: bytes) -> bytes:
    from cramjam import snappy

    framed = []
    for start in range(0, len(data), CHUNK_BYTES):
        block = data[start : start + CHUNK_BYTES]
        packed = bytes(snappy.compress_raw(block))
        framed += [len(block).to_bytes(4), len(packed).to_bytes(4), packed]
    return b"".join(framed)


#: By ending, what wraps a file so that all that is written to it is compressed.
COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    ".bz2": partial(bz2.open, mode="wb"),
    ".bz": partial(bz2.open, mode="wb"),
    ".zst": lambda file: zstd_module().open(file, "wb"),
    ".deflate": _deflating,
    ".snappy": lambda file: _Compressing(file, _snappy_blocks, bytes),
}


def compressing(file: IO[bytes], name: str) -> AbstractContextManager[IO[bytes]]:
    """Wrap a file in the codec that its name asks for, if any."""
    wrap = COMPRESSORS.get(ending_of(name))
    return wrap(file) if wrap else nullcontext(file)
