"""Translated from split.pig."""

from pigjson import JsonLoader
from pigjson.relations import Job, PigStorage, Relation, col, fn, run_main

VIEWS = JsonLoader(
    "user:chararray, action:int, seconds:int, term:chararray, ip:chararray, "
    "ts:long, revenue:double, page:(host:chararray, path:chararray), "
    "links:{(url:chararray, rank:int)}",
    mode="positional",
)


def known(views: Relation) -> Relation:
    # SPLIT views INTO known IF user IS NOT NULL, unknown OTHERWISE;
    return views.filter(col("user").is_not_null())


def peaks(known: Relation) -> Relation:
    # SPLIT known INTO searches IF term IS NOT NULL, browsing OTHERWISE;
    searches = known.filter(col("term").is_not_null())
    # peaks = FOREACH (GROUP searches BY user) GENERATE group AS user, MAX(searches.revenue) AS peak;
    return searches.group_by("user").agg(peak=fn.MAX(col("revenue")))


def waits(views: Relation) -> Relation:
    # SPLIT views INTO known IF user IS NOT NULL, unknown OTHERWISE;
    unknown = views.filter(col("user").is_null())
    # waits = FOREACH (GROUP unknown BY action) GENERATE group AS action, SUM(unknown.seconds) AS seconds;
    return unknown.group_by("action").agg(seconds=fn.SUM(col("seconds")))


def visits(known: Relation) -> Relation:
    # SPLIT known INTO searches IF term IS NOT NULL, browsing OTHERWISE;
    browsing = known.filter(col("term").is_null())
    # visits = FOREACH (GROUP browsing BY page.host) GENERATE group AS host, COUNT(browsing) AS n;
    return browsing.group_by("page.host").agg(n=fn.COUNT(col("user")))


def main() -> None:
    with Job() as job:
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = job.load("views.json", VIEWS)
        # STORE peaks INTO 'out/peaks';
        known_rows = known(views)
        job.store(peaks(known_rows), "out/peaks", PigStorage())
        # STORE waits INTO 'out/waits';
        job.store(waits(views), "out/waits", PigStorage())
        # STORE visits INTO 'out/visits';
        job.store(visits(known_rows), "out/visits", PigStorage())


if __name__ == "__main__":
    run_main(main)
