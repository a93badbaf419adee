"""Hadoop's filesystems, reached through a Spark session's JVM, which has the cluster's credentials."""

from __future__ import annotations

import io
from typing import IO, Any

import attrs

from pigjson._sources.filesystems import Entry, File, RealPath


@attrs.frozen
class HadoopFilesystem:
    """Finds files by pigjson's rules, so that Spark reads the same ones as the local engine."""

    spark: Any

    def locate(self, path: str) -> File:
        return File(self, path)

    def java(self, path: str) -> tuple[Any, Any]:
        """Give Hadoop's own filesystem and path."""
        java_path = self.spark._jvm.org.apache.hadoop.fs.Path(path or ".")
        filesystem = java_path.getFileSystem(self.spark._jsc.hadoopConfiguration())
        return filesystem, filesystem.makeQualified(java_path)

    def is_file(self, path: str) -> bool:
        filesystem, java_path = self.java(path)
        return bool(filesystem.isFile(java_path))

    def entries(self, path: str) -> list[Entry] | None:
        filesystem, java_path = self.java(path)
        if not filesystem.isDirectory(java_path):
            return None
        return [
            Entry(each.getPath().getName(), each.isDirectory()) for each in filesystem.listStatus(java_path)
        ]

    def size(self, path: str) -> int:
        filesystem, java_path = self.java(path)
        return int(filesystem.getFileStatus(java_path).getLen())

    def open(self, path: str) -> IO[bytes]:
        filesystem, java_path = self.java(path)
        stream = filesystem.open(java_path)
        try:
            return io.BytesIO(stream.readAllBytes())
        finally:
            stream.close()

    def name(self, path: str) -> str:
        return path

    def real_path(self, path: str) -> RealPath:
        uri = self.java(path)[1].toUri()
        return tuple(filter(None, [uri.getScheme(), uri.getAuthority(), *uri.getPath().split("/")]))
