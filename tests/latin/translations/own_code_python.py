"""Translated from own_code.pig."""

from collections.abc import Iterable

from pigjson import JsonLoader, Row
from pigjson.relations import Job, PigStorage, Relation, col, run_main, udf, when

LOGINS = JsonLoader("user:chararray, ip:chararray, failed:boolean", mode="positional")


def Country_function(*values: object) -> object:
    raise NotImplementedError("com.example.geo.Country is still to be written")


Country = udf(Country_function, "countries.db")


def anonymize(rows: Iterable[Row]) -> Iterable[object]:
    raise NotImplementedError("`anonymize.sh` is still to be written")


def safe(logins: Relation) -> Relation:
    # located = FOREACH logins GENERATE user, (chararray)Country(ip) AS country, (failed ? 1 : 0) AS failures;
    located = logins.select(
        "user",
        country=Country(col("ip")).cast("chararray"),
        failures=when(col("failed"), 1).otherwise(0),
    )
    # safe = STREAM located THROUGH anonymize AS (user:chararray, country:chararray, failures:int);
    return located.stream(
        anonymize, schema="user:chararray, country:chararray, failures:int"
    )


def main() -> None:
    with Job() as job:
        # REGISTER geo.jar;
        # DEFINE Country com.example.geo.Country('countries.db');
        # DEFINE anonymize `anonymize.sh`;
        # logins = LOAD 'logins.json' USING JsonLoader('user:chararray, ip:chararray, failed:boolean');
        logins = job.load("logins.json", LOGINS)
        # STORE safe INTO 'out/logins';
        job.store(safe(logins), "out/logins", PigStorage())


if __name__ == "__main__":
    run_main(main)
