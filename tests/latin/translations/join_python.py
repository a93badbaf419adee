"""Translated from join.pig."""

from pigjson import JsonLoader
from pigjson.relations import Job, PigStorage, Relation, col, fn, run_main

VIEWS = JsonLoader(
    "user:chararray, action:int, seconds:int, term:chararray, ip:chararray, "
    "ts:long, revenue:double, page:(host:chararray, path:chararray), "
    "links:{(url:chararray, rank:int)}",
    mode="positional",
)
USERS = PigStorage(schema="name:chararray, city:chararray, age:int")


def totals(views: Relation, users: Relation) -> Relation:
    # joined = JOIN users BY name, views BY user;
    joined = users.join(views, left_on="name", right_on="user")
    # by_city = GROUP joined BY city;
    # totals = FOREACH by_city GENERATE group AS city, SUM(joined.revenue) AS revenue, MAX(joined.age) AS oldest;
    return joined.group_by("city").agg(
        revenue=fn.SUM(col("revenue")), oldest=fn.MAX(col("age"))
    )


def main() -> None:
    with Job() as job:
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = job.load("views.json", VIEWS)
        # users = LOAD 'users.tsv' AS (name:chararray, city:chararray, age:int);
        users = job.load("users.tsv", USERS)
        # STORE totals INTO 'out/totals';
        job.store(totals(views, users), "out/totals", PigStorage())


if __name__ == "__main__":
    run_main(main)
