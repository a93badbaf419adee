"""Translated from own_code.pig."""

from collections.abc import Iterable

from pigjson import JsonLoader, Row
from pigjson.relations import PigStorage, col, udf
from pigjson.spark import pig
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

LOGINS = JsonLoader("user:chararray, ip:chararray, failed:boolean", mode="positional")


def Country_function(*values: object) -> object:
    raise NotImplementedError("com.example.geo.Country is still to be written")


Country = udf(Country_function, "countries.db")


def anonymize(rows: Iterable[Row]) -> Iterable[object]:
    raise NotImplementedError("`anonymize.sh` is still to be written")


def safe(logins: DataFrame) -> DataFrame:
    # located = FOREACH logins GENERATE user, (chararray)Country(ip) AS country, (failed ? 1 : 0) AS failures;
    located = logins.select(
        "user",
        pig.apply(
            Country(col("ip")).cast("chararray"), "ip:chararray", returns="chararray"
        ).alias("country"),
        pig.choose(F.col("failed"), F.lit(1), otherwise=F.lit(0)).alias("failures"),
    )
    # safe = STREAM located THROUGH anonymize AS (user:chararray, country:chararray, failures:int);
    return pig.stream(
        located,
        anonymize,
        "user:chararray, country:chararray, failures:int",
        returns="user:chararray, country:chararray, failures:int",
    )


def main(spark: SparkSession | None = None) -> None:
    with pig.Job(spark) as job:
        # REGISTER geo.jar;
        # DEFINE Country com.example.geo.Country('countries.db');
        # DEFINE anonymize `anonymize.sh`;
        # logins = LOAD 'logins.json' USING JsonLoader('user:chararray, ip:chararray, failed:boolean');
        logins = job.load("logins.json", LOGINS)
        # STORE safe INTO 'out/logins';
        job.store(safe(logins), "out/logins", PigStorage())


if __name__ == "__main__":
    pig.run_main(main)
