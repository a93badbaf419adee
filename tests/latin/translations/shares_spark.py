"""Translated from shares.pig."""

from pigjson.relations import PigStorage
from pigjson.spark import pig
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

SCORES = PigStorage(schema="player:chararray, points:long")
GUESTS = PigStorage(schema="points:long, player:chararray, club:chararray")


def ranked(scores: DataFrame, guests: DataFrame) -> DataFrame:
    # everyone = UNION ONSCHEMA scores, guests;
    everyone = scores.select(
        "player", "points", F.lit(None).cast("string").alias("club")
    ).unionByName(guests.select("player", "points", "club"), allowMissingColumns=True)
    # whole = FOREACH (GROUP everyone ALL) GENERATE SUM(everyone.points) AS points;
    whole = (
        everyone.groupBy(F.lit("all").alias("key"))
        .agg(F.sum("points").alias("points"))
        .select("points")
    )
    # shares = FOREACH everyone GENERATE player, club, 100.0 * points / whole.points AS share;
    shares = everyone.select(
        "player",
        "club",
        pig.divide(100.0 * F.col("points"), whole.select("points").scalar()).alias(
            "share"
        ),
    )
    # ranked = RANK shares BY share DESC DENSE;
    return pig.with_rank(
        shares, "rank_shares", F.desc(pig.comparable(F.col("share"))), dense=True
    )


def main(spark: SparkSession | None = None) -> None:
    with pig.Job(spark) as job:
        # scores = LOAD 'scores.tsv' AS (player:chararray, points:long);
        scores = job.load("scores.tsv", SCORES)
        # guests = LOAD 'guests.tsv' AS (points:long, player:chararray, club:chararray);
        guests = job.load("guests.tsv", GUESTS)
        # STORE ranked INTO 'out/ranked';
        job.store(ranked(scores, guests), "out/ranked", PigStorage())


if __name__ == "__main__":
    pig.run_main(main)
