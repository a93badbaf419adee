"""LOAD, STORE and DUMP on Spark. Paths are Hadoop's."""

from __future__ import annotations

import os
import posixpath
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from pigjson._errors import OutputError
from pigjson._loading.loaders import Loader
from pigjson._schema.parser import parse_schema
from pigjson._schema.types import TupleType
from pigjson._writers.atomic import temporary_beside
from pigjson._writers.pig_text import with_floats_marked
from pigjson.latin.runtime._hooks import as_row
from pigjson.latin.runtime._job import side_files
from pigjson.latin.runtime._paths import Paths
from pigjson.spark._hadoop import HadoopFilesystem
from pigjson.spark._lines import line_runs, read_lines
from pigjson.spark._loading import Decoding
from pigjson.spark._problems import Tracker
from pigjson.spark.runtime._relations import Batches, Relation

# Pig's integers wrap and its division by zero is null, and `id` isn't `ID`.
_SETTINGS = {"spark.sql.ansi.enabled": "false", "spark.sql.caseSensitive": "true"}


class Job:
    """As the local Job. It uses the active Spark session, or starts one, and turns ANSI mode off."""

    def __init__(self, *, map_path: Mapping[str, str] | None = None, output_dir: str | None = None) -> None:
        if "PYSPARK_GATEWAY_PORT" not in os.environ:  # without spark-submit, executors are on this machine
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        self.spark = SparkSession.builder.getOrCreate()
        for name, value in _SETTINGS.items():
            self.spark.conf.set(name, value)
        self._hadoop = HadoopFilesystem(self.spark)
        self._paths = Paths(map_path, output_dir, self._hadoop.locate)

    def load(self, path: str, loader: Any, *arguments: str) -> Relation:
        if callable(loader):  # nothing says how to split its work, so one task does it all
            location, _ = self._paths.load_by_user(path)
            return Relation(
                self.spark.range(1, numPartitions=1), lambda _: map(as_row, loader(location, *arguments))
            )
        source = [re.sub(r"[][*?{}\\]", r"\\\g<0>", file.path) for file in self._paths.load(path).files()]
        if isinstance(loader, Loader):
            decoding = Decoding(loader._recipe(), Tracker.of(self.spark, loader))
            return Relation(read_lines(self.spark, source), lambda batches: _json_rows(batches, decoding))
        # Only from a file's start can one tell whether a line break is inside quotes.
        whole_files = getattr(loader, "multiline", "") == "YES_MULTILINE"
        return Relation(
            read_lines(self.spark, source, whole_files),
            lambda batches: _text_rows(batches, loader, whole_files),
        )

    def remove(self, path: str) -> None:
        self._paths.remove(path)

    def store(
        self, rows: Relation, path: str, storer: Any, *arguments: str, schema: str | None = None
    ) -> None:
        """A storer that is a function runs on the driver."""
        if callable(storer):
            storer(iter(rows), self._paths.store_by_user(path).location, *arguments)
            return
        location, parsed = self._paths.store(path).location, parse_schema(schema) if schema else None
        folder = temporary_beside(
            posixpath.normpath(location) if "://" not in location else location.rstrip("/")
        )
        (filesystem, target), (_, temporary) = self._hadoop.java(location), self._hadoop.java(folder)
        if getattr(storer, "header", "") == "WRITE_OUTPUT_HEADER":  # each part file would get one
            rows = Relation(rows._source.coalesce(1), rows._read)
        lines = rows._then(lambda each: storer.write(each, parsed))._binary(value=bytes)
        try:
            lines.select(F.col("value").cast("string")).write.text(folder)
            for name, content in side_files(storer, parsed).items():
                stream = filesystem.create(temporary.suffix(f"/{name}"))
                stream.write(content)
                stream.close()
            filesystem.delete(target, True)
            if not filesystem.rename(temporary, target):
                raise OutputError(f"{location}: can't be written")
        finally:
            filesystem.delete(temporary, True)


def _json_rows(batches: Batches, decoding: Decoding) -> Iterable[Any]:
    rows = chain.from_iterable(decoding.rows(split.source, lines) for split, lines in line_runs(batches))
    return with_floats_marked(rows, TupleType(decoding.fields))


def _text_rows(batches: Batches, storage: Any, whole_files: bool) -> Iterator[Any]:
    for split, runs in groupby(line_runs(batches), itemgetter(0)):
        lines: Iterable[bytes] = chain.from_iterable(map(itemgetter(1), runs))
        if whole_files:
            lines = b"".join(lines).removeprefix(BOM_UTF8).splitlines()
        elif split.start and getattr(storage, "header", "") == "SKIP_INPUT_HEADER":
            lines = chain([b""], lines)  # only the first split has the header, so give it one to skip
        yield from storage.read(split.source, lines)
