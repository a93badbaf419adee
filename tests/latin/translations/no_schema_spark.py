"""Translated from no_schema.pig."""

from pigjson.relations import PigStorage
from pigjson.spark import pig
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

LINES = PigStorage(" ")


def counts(lines: DataFrame) -> DataFrame:
    # errors = FILTER lines BY (int)$8 >= 500;
    errors = lines.filter(pig.parse(F.get("row", 8), "int", "bytearray") >= 500)
    # paths = FOREACH errors GENERATE (chararray)$6 AS path;
    paths = errors.select(
        F.make_valid_utf8(F.get("row", 6).cast("string")).alias("path")
    )
    # counts = FOREACH (GROUP paths BY path) GENERATE group, COUNT(paths);
    return paths.groupBy(F.col("path").alias("group")).agg(
        F.count("path").alias("count")
    )


def main(spark: SparkSession | None = None) -> None:
    with pig.Job(spark) as job:
        # lines = LOAD 'access.log' USING PigStorage(' ');
        lines = job.load("access.log", LINES)
        # DUMP counts;
        job.dump(counts(lines))


if __name__ == "__main__":
    pig.run_main(main)
