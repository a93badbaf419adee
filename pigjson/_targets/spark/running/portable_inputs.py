"""Reads the files that Pig would read, in ordinary PySpark. `--plain` copies these functions into a job."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from typing import Any
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession


def input_files(spark: SparkSession, pattern: str) -> Iterator[str]:
    """List the files that Pig reads for a path. It skips the names that start with `_` or `.`."""
    if "connect" in spark.__module__:  # Spark Connect has no Hadoop to ask.
        listing = spark.read.load(pattern, "binaryFile", recursiveFileLookup=True)
        for file in map(unquote, listing.inputFiles()):
            *folders, name = file.split("/")
            if any(each.startswith(("_", ".")) and each not in pattern.split("/") for each in folders):
                raise OSError(f"{file} is in a hidden folder; name the folder to read it, or narrow the path")
            if not name.startswith(("_", ".")):
                yield file
        return
    context: Any = spark.sparkContext
    path = context._jvm.org.apache.hadoop.fs.Path(pattern)
    files = path.getFileSystem(context._jsc.hadoopConfiguration())

    def visible(entries: Any, named: str = "") -> Iterator[tuple[Any, str]]:
        for entry in entries:
            url = entry.getPath().toString()
            name = url.rpartition("/")[2]
            if name == named or not name.startswith(("_", ".")):
                yield entry, url

    def below(entries: Any) -> Iterator[str]:
        for entry, url in entries:
            yield from below(visible(files.listStatus(entry.getPath()))) if entry.isDirectory() else [url]

    matches = list(visible(files.globStatus(path), path.getName()))
    if not matches:
        raise OSError(f"{pattern} matches only hidden names, which Pig skips")
    yield from below(matches)


def read_input(
    spark: SparkSession, path: str | list[str], format: str, select: tuple[str, ...] = ("*",), **options: Any
) -> DataFrame:
    """Read the files that Pig would, each as often as it is named. A folder such as `day=1` is no column."""

    def read(paths: list[str]) -> DataFrame:
        return spark.read.load(paths, format, recursiveFileLookup=True, **options).select(*select)

    patterns = [path] if isinstance(path, str) else path
    frame = read(patterns)
    counts = Counter(file for pattern in patterns for file in input_files(spark, pattern))
    for file in counts:
        if re.search(r"/[_.][^/]*$|\._COPYING_(/|$)|\.bz$", file):
            raise OSError(f"Pig reads {file}, but Spark can't read a file of that name; rename or remove it")
    most = max(counts.values(), default=0)
    if most <= 1 and len(counts) == len(frame.inputFiles()):
        return frame
    # Spark would read some hidden folder, or read a file only once, so it is given the files themselves.
    literals = [(re.sub(r"[][*?{}\\]", r"\\\g<0>", file), count) for file, count in counts.items()]
    listing_tasks = "spark.sql.sources.parallelPartitionDiscovery.parallelism"  # one a file is very slow
    before: Any = spark.conf.get(listing_tasks)
    spark.conf.set(listing_tasks, 1 + len(counts) // 500)
    try:
        passes = [read([file for file, count in literals if count > done]) for done in range(most)]
    finally:
        spark.conf.set(listing_tasks, before)
    return reduce(lambda a, b: a.unionByName(b, allowMissingColumns=True), passes or [frame.limit(0)])
