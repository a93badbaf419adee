"""Translated from macros.pig."""

from pigjson.relations import JsonStorage, PigStorage
from pigjson.spark import pig
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

HITS = PigStorage(",", schema="user:chararray, page:chararray, status:int")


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
    OUT: str,
    MOST: int = 10,
) -> None:
    with pig.Job(spark) as job:
        # hits = LOAD 'hits/$DAY' USING PigStorage(',') AS (user:chararray, page:chararray, status:int);
        hits = job.load(f"hits/{DAY}", HITS)
        # rmf $OUT/pages
        job.remove(f"{OUT}/pages")
        # STORE pages INTO '$OUT/pages' USING JsonStorage();
        good_rows = good(hits)
        good_rows.cache()
        job.store(
            pages(good_rows, MOST=MOST), f"{OUT}/pages", JsonStorage(), phase="reduce"
        )
        # STORE users INTO '$OUT/users' USING JsonStorage();
        job.store(
            users(good_rows, MOST=MOST), f"{OUT}/users", JsonStorage(), phase="reduce"
        )
        good_rows.unpersist()


if __name__ == "__main__":
    pig.run_main(main)
