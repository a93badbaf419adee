"""The files that a Spark session can reach. They are found by pigjson's rules, as in the local engine."""

from __future__ import annotations

import io
import os
import posixpath
import re
from functools import cached_property
from typing import IO, Any, TypeAlias

import attrs
from pyspark.sql import DataFrame, DataFrameWriter, SparkSession

from pigjson._sources.filesystems import Entry, File, RealPath, locate
from pigjson._sources.urls import is_url


def is_connect(spark: SparkSession) -> bool:
    """Whether a session is one of Spark Connect's, which has no JVM and no accumulators on this side."""
    return type(spark).__module__.startswith("pyspark.sql.connect")


def files_of(spark: SparkSession) -> SparkFiles:
    return ClientFiles() if is_connect(spark) else HadoopFilesystem(spark)


def staged_writer(frame: DataFrame) -> DataFrameWriter:
    """Give a writer that adds files to a staged folder, and leaves `_SUCCESS` to the commit."""
    return frame.write.mode("append").option("mapreduce.fileoutputcommitter.marksuccessfuljobs", "false")


class _JavaStream(io.RawIOBase):
    """One of Hadoop's streams, as a Python file."""

    def __init__(self, stream: Any, size: int) -> None:
        self._stream, self._size, self._position = stream, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (
            offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        )
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        self._stream.seek(self._position)
        data = self._stream.readNBytes(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()


def _check(has_succeeded: bool) -> None:
    """Raise an error where Hadoop only returns false."""
    if not has_succeeded:
        raise OSError("Hadoop refused, and gave no reason")


def _entry_in(text: str) -> Entry | None:
    """Read the text of one of Hadoop's statuses. None if its filesystem has a form of its own for that."""
    found = re.search(r"\{path=(.*); isDirectory=(true|false);", text, re.DOTALL)
    return Entry(posixpath.basename(found[1]), found[2] == "true") if found else None


def _entry_of(status: Any) -> Entry:
    return Entry(status.getPath().getName(), status.isDirectory())


@attrs.frozen(slots=False)
class HadoopFilesystem:
    """Hadoop's filesystems, through the session's JVM, which has the cluster's credentials."""

    spark: Any
    #: What `_qualified` has found for each folder. A call into the JVM for each file would be slow.
    _folders: dict[tuple[str, str], tuple[str, RealPath]] = attrs.field(factory=dict, init=False, eq=False)

    def locate(self, path: str) -> File:
        return File(self, path)

    @cached_property
    def _make_path(self) -> Any:
        """Hadoop's class of paths. Each dot in its name is a call into the JVM."""
        return self.spark._jvm.org.apache.hadoop.fs.Path

    def _java(self, path: str) -> tuple[Any, Any]:
        """Give Hadoop's own filesystem and path."""
        java_path = self._make_path(path or ".")
        filesystem = java_path.getFileSystem(self.spark._jsc.hadoopConfiguration())
        # The JVM keeps the folder that it started in.
        if not is_url(path) and filesystem.getScheme() == "file":
            java_path = self._make_path(os.path.abspath(path))
        return filesystem, filesystem.makeQualified(java_path)

    def url(self, path: str) -> str:
        """Give a path as Spark's readers and writers take it."""
        return self._qualified(path)[0]

    def _qualified(self, path: str) -> tuple[str, RealPath]:
        """Give a path's URL and its real path."""
        folder, name = posixpath.split(path)
        if name in ("", ".", "..") or ":" in name or folder.endswith(":"):
            return self._qualified_by_hadoop(path)
        key = os.getcwd(), folder
        if key not in self._folders:
            self._folders[key] = self._qualified_by_hadoop(folder)
        url, real_path = self._folders[key]
        return posixpath.join(url, name), (*real_path, name)

    def _qualified_by_hadoop(self, path: str) -> tuple[str, RealPath]:
        java_path = self._java(path)[1]
        uri = java_path.toUri()
        parts = [uri.getScheme(), uri.getAuthority(), *uri.getPath().split("/")]
        return java_path.toString(), tuple(filter(None, parts))

    def make_folder(self, path: str) -> None:
        filesystem, java_path = self._java(path)
        _check(filesystem.mkdirs(java_path))

    def put(self, local: str, path: str) -> None:
        self.copy(f"file:{os.path.abspath(local)}", path)

    def copy(self, source: str, target: str) -> None:
        copy_file = self.spark._jvm.org.apache.hadoop.fs.FileUtil.copy
        removes_source, settings = False, self.spark._jsc.hadoopConfiguration()
        _check(copy_file(*self._java(source), *self._java(target), removes_source, settings))

    def rename(self, source: str, target: str) -> bool:
        (filesystem, java_source), (other, java_target) = self._java(source), self._java(target)
        if not filesystem.getUri().equals(other.getUri()):
            return False
        _check(filesystem.rename(java_source, java_target))
        return True

    def remove(self, path: str) -> None:
        filesystem, java_path = self._java(path)
        _check(filesystem.delete(java_path, True) or not filesystem.exists(java_path))

    def is_file(self, path: str) -> bool:
        filesystem, java_path = self._java(path)
        return bool(filesystem.isFile(java_path))

    def entries(self, path: str) -> list[Entry] | None:
        filesystem, java_path = self._java(path)
        if not filesystem.isDirectory(java_path):
            return None
        statuses = filesystem.listStatus(java_path)
        # They come over as one text, since each call into the JVM takes long.
        joined = self.spark._jvm.scala.Predef.genericWrapArray(statuses).mkString("\0")
        texts = joined.split("\0") if joined else []
        return [_entry_in(text) or _entry_of(statuses[position]) for position, text in enumerate(texts)]

    def size(self, path: str) -> int:
        filesystem, java_path = self._java(path)
        return int(filesystem.getFileStatus(java_path).getLen())

    def modified(self, path: str) -> float:
        filesystem, java_path = self._java(path)
        return int(filesystem.getFileStatus(java_path).getModificationTime()) / 1000

    def open(self, path: str) -> IO[bytes]:
        filesystem, java_path = self._java(path)
        return io.BufferedReader(_JavaStream(filesystem.open(java_path), self.size(path)), 2**16)

    def name(self, path: str) -> str:
        return path

    def real_path(self, path: str) -> RealPath:
        return self._qualified(path)[1]


@attrs.frozen
class ClientFiles:
    """For Spark Connect: the files as this process sees them. The server has to see the same ones."""

    def locate(self, path: str) -> File:
        return locate(path)

    def url(self, path: str) -> str:
        return path if is_url(path) else f"file:{os.path.abspath(path)}"


@attrs.frozen
class OneFile:
    """A filesystem of one file, whose content Spark has brought to an executor."""

    content: bytes

    def is_file(self, path: str) -> bool:
        return True

    def entries(self, path: str) -> None:
        return None

    def size(self, path: str) -> int:
        return len(self.content)

    def modified(self, path: str) -> float:
        return 0

    def open(self, path: str) -> IO[bytes]:
        return io.BytesIO(self.content)

    def name(self, path: str) -> str:
        return path

    def real_path(self, path: str) -> RealPath:
        return (path,)


SparkFiles: TypeAlias = HadoopFilesystem | ClientFiles
