"""Translated from antijoin.pig."""

from pigjson import JsonLoader
from pigjson.relations import PigStorage
from pigjson.spark import pig
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

VIEWS = JsonLoader(
    "user:chararray, action:int, seconds:int, term:chararray, ip:chararray, "
    "ts:long, revenue:double, page:(host:chararray, path:chararray), "
    "links:{(url:chararray, rank:int)}",
    mode="positional",
)
USERS = PigStorage(schema="name:chararray, city:chararray, age:int")


def names(views: DataFrame, users: DataFrame) -> DataFrame:
    # both = COGROUP users BY name, views BY user;
    both = (
        users.groupBy(F.col("name").alias("group"))
        .agg(F.collect_list(F.struct("name")).alias("users"))
        .join(
            views.groupBy(F.col("user").alias("group")).agg(
                F.collect_list(F.struct("user")).alias("views")
            ),
            "group",
            "full",
        )
        .select(
            "group",
            F.coalesce("users", F.array()).alias("users"),
            F.coalesce("views", F.array()).alias("views"),
        )
    )
    # idle = FILTER both BY IsEmpty(views);
    idle = both.filter(F.array_size(F.col("views")) == 0)
    # names = FOREACH idle GENERATE group AS name;
    return idle.select(F.col("group").alias("name"))


def main(spark: SparkSession | None = None) -> None:
    with pig.Job(spark) as job:
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = job.load("views.json", VIEWS, columns=["user"])
        # users = LOAD 'users.tsv' AS (name:chararray, city:chararray, age:int);
        users = job.load("users.tsv", USERS)
        # STORE names INTO 'out/names';
        job.store(names(views, users), "out/names", PigStorage())


if __name__ == "__main__":
    pig.run_main(main)
