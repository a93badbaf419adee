"""Translated from join.pig.

In general, this job differs from Pig in these ways:

- A cast reads oddly written numbers, such as inf or non-Latin digits, by Spark's rules.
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

from pyspark.sql import Column, DataFrame, SparkSession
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


def read_delimited(
    spark: SparkSession, path: str | list[str], *names: str, sep: str = "\t"
) -> DataFrame:
    """Read text as PigStorage does: nothing is quoted, and an empty or missing cell is null.

    Without names, the one column `row` holds all the cells of a line.
    """
    lines = read_input(spark, path, "text")
    cells = F.split("value", "\\x" + sep.encode("latin-1").hex(), -1)
    if not names:
        return lines.select(
            F.transform(cells, lambda cell: F.when(cell != "", cell)).alias("row")
        )
    columns = [
        F.nullif(F.get("row", at), F.lit("")).alias(name)
        for at, name in enumerate(names)
    ]
    return lines.select(cells.alias("row")).select(*columns)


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


def whole_number(text: Column, type: str, is_bytearray: bool = False) -> Column:
    """Cast text to an `int` or a `long`. Pig also reads what is written as a double, such as 1e3."""
    if is_bytearray and type == "long":
        text = F.regexp_replace(text, r"[lL]\s*$", "")
    double, limit = text.cast("double"), 2.0 ** (31 if type == "int" else 63)
    if is_bytearray:
        fits = (double > -limit - 1) & (
            double < limit if type == "int" else double <= limit
        )
    else:  # Pig checks a chararray only against the upper limit
        fits = (double <= limit) | (text == "NaN")
    # Spark would read a lone "." as 0.
    return F.coalesce(
        F.when(double.isNotNull(), text.cast(type)), F.when(fits, double.cast(type))
    )


VIEWS = (
    "user string, action int, seconds int, term string, ip string, ts long, "
    "revenue double, page struct<host:string,path:string>, "
    "links array<struct<url:string,rank:int>>"
)


def totals(views: DataFrame, users: DataFrame) -> DataFrame:
    # joined = JOIN users BY name, views BY user;
    joined = users.join(views, users["name"] == views["user"])
    # by_city = GROUP joined BY city;
    # totals = FOREACH by_city GENERATE group AS city, SUM(joined.revenue) AS revenue, MAX(joined.age) AS oldest;
    return joined.groupBy("city").agg(
        F.sum("revenue").alias("revenue"), F.max("age").alias("oldest")
    )


def main(spark: SparkSession | None = None) -> None:
    spark = spark or SparkSession.builder.getOrCreate()
    with pig_settings(spark):
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = read_input(spark, "views.json", "json", schema=VIEWS)
        # users = LOAD 'users.tsv' AS (name:chararray, city:chararray, age:int);
        users = read_delimited(spark, "users.tsv", "name", "city", "age").withColumns(
            {"age": whole_number(F.col("age"), "int", is_bytearray=True)}
        )
        # STORE totals INTO 'out/totals';
        delimited_lines(totals(views, users)).write.text("out/totals")


if __name__ == "__main__":
    main()
