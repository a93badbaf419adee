"""Translated from top.pig.

In general, this job differs from Pig in these ways:

- -0.0 is taken for 0.0, and NaN for the greatest number.
- JSON is bound by name, and a value of another JSON type gives null.
- Part files are named and cut in Spark's way.
- Spark 3.5 respells a JSON number that is read as text, so 1.50 is 1.5.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F


def input_files(spark: SparkSession, pattern: str) -> Iterator[str]:
    """List the files that Pig reads for a path. It skips the names that start with `_` or `.`."""
    if "connect" in spark.__module__:  # Spark Connect has no Hadoop to ask.
        listing = spark.read.load(pattern, "binaryFile", recursiveFileLookup=True)
        for file in map(unquote, listing.inputFiles()):
            *folders, name = file.split("/")
            if any(
                each.startswith(("_", ".")) and each not in pattern.split("/")
                for each in folders
            ):
                raise OSError(
                    f"{file} is in a hidden folder; name the folder to read it, or narrow the path"
                )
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
            yield from (
                below(visible(files.listStatus(entry.getPath())))
                if entry.isDirectory()
                else [url]
            )

    matches = list(visible(files.globStatus(path), path.getName()))
    if not matches:
        raise OSError(f"{pattern} matches only hidden names, which Pig skips")
    yield from below(matches)


def read_input(
    spark: SparkSession,
    path: str | list[str],
    format: str,
    select: tuple[str, ...] = ("*",),
    **options: Any,
) -> DataFrame:
    """Read the files that Pig would, each as often as it is named. A folder such as `day=1` is no column."""

    def read(paths: list[str]) -> DataFrame:
        return spark.read.load(
            paths, format, recursiveFileLookup=True, **options
        ).select(*select)

    patterns = [path] if isinstance(path, str) else path
    frame = read(patterns)
    counts = Counter(
        file for pattern in patterns for file in input_files(spark, pattern)
    )
    for file in counts:
        if re.search(r"/[_.][^/]*$|\._COPYING_(/|$)|\.bz$", file):
            raise OSError(
                f"Pig reads {file}, but Spark can't read a file of that name; rename or remove it"
            )
    most = max(counts.values(), default=0)
    if most <= 1 and len(counts) == len(frame.inputFiles()):
        return frame
    # Spark would read some hidden folder, or read a file only once, so it is given the files themselves.
    literals = [
        (re.sub(r"[][*?{}\\]", r"\\\g<0>", file), count)
        for file, count in counts.items()
    ]
    listing_tasks = "spark.sql.sources.parallelPartitionDiscovery.parallelism"  # one a file is very slow
    before: Any = spark.conf.get(listing_tasks)
    spark.conf.set(listing_tasks, 1 + len(counts) // 500)
    try:
        passes = [
            read([file for file, count in literals if count > done])
            for done in range(most)
        ]
    finally:
        spark.conf.set(listing_tasks, before)
    return reduce(
        lambda a, b: a.unionByName(b, allowMissingColumns=True),
        passes or [frame.limit(0)],
    )


def delimited_lines(frame: DataFrame, sep: str = "\t") -> DataFrame:
    """Make the lines that PigStorage writes. Spark's CSV writer can't be kept from quoting."""
    cells = [frame[name].cast("string") for name in frame.columns]
    return frame.select(F.array_join(F.array(*cells), sep, ""))


@contextmanager
def pig_settings(spark: SparkSession) -> Iterator[None]:
    """For a while, have times in UTC, let integers wrap, and let a failed cast give null, as Pig does."""
    settings = {
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.ansi.enabled": "false",
        "spark.sql.legacy.timeParserPolicy": "CORRECTED",
        "spark.sql.mapKeyDedupPolicy": "LAST_WIN",
    }
    before = {name: spark.conf.get(name, None) for name in settings}
    for name, setting in settings.items():
        spark.conf.set(name, setting)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                spark.conf.unset(name)
            else:
                spark.conf.set(name, value)


VIEWS = (
    "user string, action int, seconds int, term string, ip string, ts long, "
    "revenue double, page struct<host:string,path:string>, "
    "links array<struct<url:string,rank:int>>"
)


def best(views: DataFrame) -> DataFrame:
    # by_host = GROUP views BY page.host;
    # best = FOREACH by_host {
    #     ranked = ORDER views BY revenue DESC, ts, ip;
    #     three = LIMIT ranked 3;
    #     GENERATE group AS host, FLATTEN(three.(ip, revenue));
    # }
    window = Window.partitionBy("page.host").orderBy(F.desc("revenue"), "ts", "ip")
    return (
        views.withColumn("row_number", F.row_number().over(window))
        .filter(F.col("row_number") <= 3)
        .select("page.host", "ip", "revenue")
    )


def main(spark: SparkSession | None = None) -> None:
    spark = spark or SparkSession.builder.getOrCreate()
    with pig_settings(spark):
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = read_input(spark, "views.json", "json", schema=VIEWS)
        # STORE best INTO 'out/best';
        delimited_lines(best(views)).write.text("out/best")


if __name__ == "__main__":
    main()
