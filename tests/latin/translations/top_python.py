"""Translated from top.pig."""

from pigjson import JsonLoader
from pigjson.relations import Job, PigStorage, Relation, col, desc, run_main

VIEWS = JsonLoader(
    "user:chararray, action:int, seconds:int, term:chararray, ip:chararray, "
    "ts:long, revenue:double, page:(host:chararray, path:chararray), "
    "links:{(url:chararray, rank:int)}",
    mode="positional",
)


def best(views: Relation) -> Relation:
    # by_host = GROUP views BY page.host;
    by_host = views.group_by("page.host").collect("views")
    # best = FOREACH by_host {
    #     ranked = ORDER views BY revenue DESC, ts, ip;
    #     three = LIMIT ranked 3;
    #     GENERATE group AS host, FLATTEN(three.(ip, revenue));
    # }
    ranked = col("views").order_by(desc("revenue"), "ts", "ip")
    three = ranked.limit(3)
    return by_host.select(col("group").alias("host"), three["ip", "revenue"].flatten())


def main() -> None:
    with Job() as job:
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = job.load("views.json", VIEWS)
        # STORE best INTO 'out/best';
        job.store(best(views), "out/best", PigStorage())


if __name__ == "__main__":
    run_main(main)
