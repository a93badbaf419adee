"""Has Spark's own sources read just the files that Pig would, as often and in the same order."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from pigjson._sources.filesystems import Entry, File
from pigjson._targets.spark.running.filesystems import files_of, is_connect
from pigjson._targets.spark.running.ordering import sorted_stably
from pigjson._targets.spark.running.sessions import with_settings

#: The names of the columns that say which split a row is from. No field of the data has them.
FILE, START = "__file", "__start"

# Spark leaves out a file that is hidden or still being copied, even if it is named. It has no codec for .bz.
_UNREADABLE = re.compile(r"(?:^|/)[_.][^/]*\Z|\._COPYING_\Z|\.bz\Z")

# What Spark ignores in a folder. It does read `_day=1`, and the metadata of Parquet and of streams.
_IGNORED = re.compile(r"\..*|_(?!.*metadata)[^=]*")

# Spark would start a task for each path, only to look it up.
_PATHS_PER_LISTING_TASK = 500

# For fewer files, it takes longer to check their folder than to name each one.
_FEWEST_FILES_FOR_A_FOLDER = 5


def is_readable(file: File) -> bool:
    """Whether Spark's own sources would read a file."""
    return not _UNREADABLE.search(file.path)


def split_columns() -> list[Column]:
    """Give FILE and START, for the rows of `read_files`."""
    return [F.col("_metadata.file_path").alias(FILE), F.col("_metadata.file_block_start").alias(START)]


def read_files(spark: SparkSession, files: Iterable[File], format: str, **options: Any) -> DataFrame:
    """Read just these files with one of Spark's sources."""
    frames = [_read_once(spark, urls, format, options) for urls in _passes(_urls(spark, files))]
    if len(frames) == 1:
        return frames[0]
    # A union has no hidden column `_metadata`, so each pass brings its own.
    return _union(frame.select("*", "_metadata") for frame in frames)


def in_file_order(
    spark: SparkSession, files: list[File], read: Callable[[list[File]], DataFrame]
) -> DataFrame:
    """Give the rows of some files in the order of the list. Spark would read the largest file first.

    Args:
        read: Gives the rows of any of the files, with the columns of `split_columns`.
    """
    if len(files) < 2:
        return read(files)
    runs = enumerate(_ascending_runs(spark, files))
    rows = _union(read(run).withColumn("__run", F.lit(number)) for number, run in runs)
    # Spark's paths have escapes such as %20, which sort differently. A + in them is no space.
    path = F.try_url_decode(F.replace(FILE, F.lit("+"), F.lit("%2B")))
    return sorted_stably(rows, F.col("__run"), path, F.col(START)).drop("__run")


def _ascending_runs(spark: SparkSession, files: list[File]) -> list[list[File]]:
    """Cut a list of files into runs that are sorted by URL. A file that Spark won't read is a run alone."""
    urls, runs = _urls(spark, files), [files[:1]]
    for file, url, previous_url in zip(files[1:], urls[1:], urls, strict=False):
        if previous_url < url and is_readable(runs[-1][-1]) and is_readable(file):
            runs[-1].append(file)
        else:
            runs.append([file])
    return runs


def _urls(spark: SparkSession, files: Iterable[File]) -> list[str]:
    url = files_of(spark).url
    return [url(file.filesystem.name(file.path)) for file in files]


def _union(frames: Iterable[DataFrame]) -> DataFrame:
    return reduce(lambda union, frame: union.unionByName(frame, allowMissingColumns=True), frames)


def _passes(urls: list[str]) -> list[list[str]]:
    """Deal files out into lists without repeats. Pig reads a file each time it is named, and Spark once."""
    counts = Counter(urls)
    most = max(counts.values(), default=1)
    return [[url for url, count in counts.items() if count > done] for done in range(most)]


def _read_once(spark: SparkSession, urls: list[str], format: str, options: dict[str, Any]) -> DataFrame:
    """Read files that are all different. No name is taken for a pattern."""
    # Spark Connect lists a folder again for each query, and by then the job may have stored more in it.
    paths = urls if is_connect(spark) else _with_whole_folders(spark, urls)
    escaped = [re.sub(r"[][*?{}\\]", r"\\\g<0>", path) for path in paths]
    tasks = 1 + len(paths) // _PATHS_PER_LISTING_TASK
    with with_settings(spark, {"spark.sql.sources.parallelPartitionDiscovery.parallelism": str(tasks)}):
        # A recursive look-up keeps a folder called day=1 from becoming a column.
        return spark.read.load(escaped, format, recursiveFileLookup=True, **options)


def _with_whole_folders(spark: SparkSession, urls: list[str]) -> list[str]:
    """Put a folder in the place of its files, if Spark would find just these in it. That is much quicker."""
    by_folder: defaultdict[str, list[str]] = defaultdict(list)
    for url in urls:
        by_folder[posixpath.dirname(url)].append(url)
    paths = []
    for folder, inside in by_folder.items():
        is_whole = len(inside) >= _FEWEST_FILES_FOR_A_FOLDER and _holds_only(spark, folder, inside)
        paths += [folder] if is_whole else inside
    return paths


def _holds_only(spark: SparkSession, folder: str, urls: list[str]) -> bool:
    if folder.endswith(":"):  # the root has lost its slash
        return False
    entries = files_of(spark).locate(folder).entries() or ()
    seen = {entry for entry in entries if not _IGNORED.fullmatch(entry.name)}
    return seen == {Entry(posixpath.basename(url), is_folder=False) for url in urls}
