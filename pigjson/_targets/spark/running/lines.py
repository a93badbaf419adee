"""Lines from Spark's text source, which does the splitting, the codecs and the credentials."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow.compute
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from pigjson._decoding.checks import MAX_RECORD_BYTES
from pigjson._errors import InputError, UsageError
from pigjson._jobs.paths import Paths
from pigjson._sources.blocks import Block, too_long
from pigjson._sources.filesystems import File, LocalFilesystem
from pigjson._sources.globs import split_list
from pigjson._sources.inputs import Input
from pigjson._sources.lines import LineRules
from pigjson._sources.urls import parse_url
from pigjson._storages.text import lines_in
from pigjson._targets.spark.running.filesystems import files_of, is_connect
from pigjson._targets.spark.running.sources import (
    FILE,
    START,
    in_file_order,
    is_readable,
    read_files,
    split_columns,
)

# While many more rows are alive at once, Python's garbage collector takes as long as the decoding.
_LINES_PER_RUN = 1000

#: Settings under which Spark cuts no file into splits. A longest line needs them, since Hadoop's reader gives
#: a scrap of a longer line that ends a split.
WITHOUT_SPLITS = {"spark.sql.files.maxPartitionBytes": "1t", "spark.sql.files.openCostInBytes": "1t"}

Path = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Split(NamedTuple):
    """The part of a file that one task reads."""

    source: str
    start: int

    def place_of(self, line: int) -> str:
        """Name one of its lines. A task doesn't know how many there are before its split."""
        if self.start:
            return f"{self.source}, line {line} of those that start after byte {self.start:,}"
        return f"{self.source}:{line}"


def find(spark: SparkSession, path: Path) -> list[File]:
    """List the files that Pig would read."""
    paths = Paths(locate=files_of(spark).locate)
    given = [os.fspath(path)] if isinstance(path, str | os.PathLike) else [os.fspath(each) for each in path]
    try:
        return [file for each in given for file in paths.load(each).files()]
    except (UsageError, InputError):
        if is_connect(spark) and (found := _found_by_server(spark, given)):
            return found
        raise


def _found_by_server(spark: SparkSession, paths: list[str]) -> list[File]:
    """List files by Spark's own rules. A Connect server may see some that this process can't."""
    patterns = [pattern for path in paths for pattern in split_list(path)]
    try:
        listing = spark.read.load(patterns, "binaryFile", recursiveFileLookup=True).select("path").collect()
    except AnalysisException:
        return []
    return [File(LocalFilesystem(), unquote(path)) for (path,) in sorted(listing)]


def read_lines(
    spark: SparkSession, files: list[File], rules: LineRules | None = None, in_order: bool = False
) -> DataFrame:
    """Give each line with its file and the start of its split.

    The few files that Spark won't read, the driver does.
    """
    if in_order:
        return in_file_order(spark, files, lambda some: read_lines(spark, some, rules))
    options: dict[str, Any] = {}
    if rules and rules.delimiter:
        options["lineSep"] = rules.delimiter.decode()
    if rules and rules.max_length:
        options["mapreduce.input.linerecordreader.line.maxlength"] = rules.max_length
    text = read_files(spark, filter(is_readable, files), "text", **options)
    # As binary, a line that isn't UTF-8 reaches the decoder as it is.
    lines = text.select(F.col("value").cast("binary"), *split_columns())
    others = [
        (line, file.name, 0) for file in files if not is_readable(file) for line in _lines_of(file, rules)
    ]
    return lines.union(spark.createDataFrame(others, lines.schema)) if others else lines


def _lines_of(file: File, rules: LineRules | None) -> list[bytes]:
    input = Input(file, layout="lines", like_pig=True, line_rules=rules)
    return [line for block in input.blocks() for line in lines_in(block)]


def first_lines(lines: DataFrame) -> dict[str, bytes]:
    """Give the first line of each file that `read_lines` has read, by the file's name."""
    numbered = lines.filter(F.col(START) == 0).withColumn("position", F.monotonically_increasing_id())
    firsts = numbered.groupBy(FILE).agg(F.min_by("value", "position")).collect()
    return {source_name(path): bytes(line) for path, line in firsts}


def read_whole_files(spark: SparkSession, files: list[File], in_order: bool = False) -> DataFrame:
    """Give the content of each file, with its path and the start of its only split."""
    if in_order:
        return in_file_order(spark, files, lambda some: read_whole_files(spark, some))
    whole = read_files(spark, filter(is_readable, files), "binaryFile").select("content", *split_columns())
    others = [(file.read(), file.name, 0) for file in files if not is_readable(file)]
    return whole.union(spark.createDataFrame(others, whole.schema)) if others else whole


def source_name(uri: str) -> str:
    url = parse_url(uri)
    return unquote(url.path if url.scheme == "file" else uri)


def line_runs(batches: Iterable[Any]) -> Iterator[tuple[Split, list[bytes]]]:
    """Cut what `read_lines` gives a task into short runs of lines, each from one split."""
    for lines, files, starts in (batch.columns for batch in batches):
        ends = {
            end
            for column in (files, starts)
            for end in pyarrow.compute.run_end_encode(column).run_ends.to_pylist()
        }
        ends.update(range(_LINES_PER_RUN, len(lines), _LINES_PER_RUN))
        first = 0
        for end in sorted(ends):
            yield (
                Split(source_name(files[first].as_py()), starts[first].as_py()),
                lines[first:end].to_pylist(),
            )
            first = end


def blocks_of(source: str, lines: list[bytes], first: int = 1) -> Iterator[Block]:
    """Make blocks of lines, which are numbered from `first`."""
    if max(map(len, lines), default=0) <= MAX_RECORD_BYTES:
        yield Block(source, lines, range(first, first + len(lines)))
        return
    for number, line in enumerate(lines, first):
        yield (
            too_long(source, line, number, MAX_RECORD_BYTES)
            if len(line) > MAX_RECORD_BYTES
            else Block(source, [line], [number])
        )
