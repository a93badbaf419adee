"""Translated from macros.pig.

In general, this job differs from Pig in these ways:

- A cast reads oddly written numbers, such as inf or non-Latin digits, by Spark's rules.
- In JSON, an emoji is written as it is, where Pig escapes it.
- Part files are named and cut in Spark's way.
"""

import argparse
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


def write_pig_schema(spark: SparkSession, path: str, schema: str, header: str) -> None:
    """Write the two files from which Pig's loaders learn the fields of a folder."""
    context: Any = spark.sparkContext
    for name, text in {".pig_schema": schema, ".pig_header": header}.items():
        file = context._jvm.org.apache.hadoop.fs.Path(f"{path}/{name}")
        stream = file.getFileSystem(context._jsc.hadoopConfiguration()).create(file)
        stream.write(f"{text}\n".encode())
        stream.close()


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


PAGES_PIG_SCHEMA = (
    '{"fields":['
    '{"name":"name","type":55,'
    '"description":"autogenerated from Pig Field Schema","schema":null},'
    '{"name":"hits","type":15,'
    '"description":"autogenerated from Pig Field Schema","schema":null}],"version":0,"sortKeys":[],"sortKeyOrders":[]}'
)
USERS_PIG_SCHEMA = (
    '{"fields":['
    '{"name":"name","type":55,'
    '"description":"autogenerated from Pig Field Schema","schema":null},'
    '{"name":"hits","type":15,'
    '"description":"autogenerated from Pig Field Schema","schema":null}],"version":0,"sortKeys":[],"sortKeyOrders":[]}'
)


def good(hits: DataFrame) -> DataFrame:
    # good = FILTER hits BY status IN (200, 304) AND NOT page MATCHES '/static/.*';
    return hits.filter(
        F.col("status").isin(200, 304) & ~F.col("page").startswith("/static/")
    )


def busiest(rows: DataFrame, *, most: int) -> DataFrame:
    # counts = FOREACH (GROUP $rows BY $key) GENERATE group AS name, COUNT($rows) AS hits;
    counts = rows.groupBy(F.col("page").alias("name")).agg(
        F.count("user").alias("hits")
    )
    # ranked = ORDER counts BY hits DESC, name;
    ranked = counts.orderBy(F.desc("hits"), "name")
    # $top = LIMIT ranked $most;
    return ranked.limit(most)


def pages(good: DataFrame, *, MOST: int = 10) -> DataFrame:
    # pages = busiest(good, page, $MOST);
    return busiest(good, most=MOST)


def busiest_2(rows: DataFrame, *, most: int) -> DataFrame:
    # counts = FOREACH (GROUP $rows BY $key) GENERATE group AS name, COUNT($rows) AS hits;
    counts = rows.groupBy(F.col("user").alias("name")).agg(
        F.count("user").alias("hits")
    )
    # ranked = ORDER counts BY hits DESC, name;
    ranked = counts.orderBy(F.desc("hits"), "name")
    # $top = LIMIT ranked $most;
    return ranked.limit(most)


def users(good: DataFrame, *, MOST: int = 10) -> DataFrame:
    # users = busiest(good, user, $MOST);
    return busiest_2(good, most=MOST)


def main(
    spark: SparkSession | None = None,
    *,
    DAY: str = "2024-05-01",
    MOST: int = 10,
    OUT: str,
) -> None:
    spark = spark or SparkSession.builder.getOrCreate()
    with pig_settings(spark):
        # hits = LOAD 'hits/$DAY' USING PigStorage(',') AS (user:chararray, page:chararray, status:int);
        hits = read_delimited(
            spark, f"hits/{DAY}", "user", "page", "status", sep=","
        ).withColumns(
            {"status": whole_number(F.col("status"), "int", is_bytearray=True)}
        )
        # rmf $OUT/pages
        # A later STORE into this path overwrites it.
        # STORE pages INTO '$OUT/pages' USING JsonStorage();
        good_rows = good(hits)
        good_rows.cache()
        pages(good_rows, MOST=MOST).write.json(
            f"{OUT}/pages", ignoreNullFields=False, mode="overwrite"
        )
        write_pig_schema(spark, f"{OUT}/pages", PAGES_PIG_SCHEMA, "name\thits")
        # STORE users INTO '$OUT/users' USING JsonStorage();
        users(good_rows, MOST=MOST).write.json(f"{OUT}/users", ignoreNullFields=False)
        write_pig_schema(spark, f"{OUT}/users", USERS_PIG_SCHEMA, "name\thits")
        good_rows.unpersist()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "-p", "--param", action="append", default=[], metavar="NAME=VALUE"
    )
    given = dict(pair.split("=", 1) for pair in parser.parse_args().param)
    main(
        DAY=given.get("DAY", "2024-05-01"),
        MOST=int(given.get("MOST", "10")),
        OUT=given["OUT"],
    )
