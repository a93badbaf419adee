"""Translated from elephant.pig."""

from pigjson import ElephantBirdLoader
from pigjson.relations import Job, PigStorage, Relation, col, fn, run_main

RAW = ElephantBirdLoader(nested=True)


def totals(raw: Relation) -> Relation:
    # views = FOREACH raw GENERATE (chararray)json#'page'#'host' AS host, (int)json#'action' AS action, (double)json#'revenue' AS revenue;
    views = raw.select(
        host=col("json")["page"]["host"].cast("chararray"),
        action=col("json")["action"].cast("int"),
        revenue=col("json")["revenue"].cast("double"),
    )
    # paid = FILTER views BY revenue > 100.0;
    paid = views.filter(col("revenue") > 100.0)
    # totals = FOREACH (GROUP paid BY (host, action)) GENERATE FLATTEN(group), COUNT(paid) AS n, MAX(paid.revenue) AS peak;
    return paid.group_by("host", "action").agg(
        n=fn.COUNT(col("host")), peak=fn.MAX(col("revenue"))
    )


def main() -> None:
    with Job() as job:
        # raw = LOAD 'views.json' USING com.twitter.elephantbird.pig.load.JsonLoader('-nestedLoad') AS (json:map[]);
        raw = job.load("views.json", RAW)
        # STORE totals INTO 'out/totals';
        job.store(totals(raw), "out/totals", PigStorage())


if __name__ == "__main__":
    run_main(main)
