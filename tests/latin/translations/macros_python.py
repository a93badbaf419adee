"""Translated from macros.pig."""

from pigjson.relations import (
    Job,
    JsonStorage,
    PigStorage,
    Relation,
    col,
    desc,
    fn,
    run_main,
)

HITS = PigStorage(",", schema="user:chararray, page:chararray, status:int")


def good(hits: Relation) -> Relation:
    # good = FILTER hits BY status IN (200, 304) AND NOT page MATCHES '/static/.*';
    return hits.filter(
        col("status").is_in(200, 304) & ~col("page").matches("/static/.*")
    )


def busiest(rows: Relation, *, key: str, most: int) -> Relation:
    # counts = FOREACH (GROUP $rows BY $key) GENERATE group AS name, COUNT($rows) AS hits;
    counts = rows.group_by(name=col(key)).agg(hits=fn.COUNT(col("user")))
    # ranked = ORDER counts BY hits DESC, name;
    ranked = counts.order_by(desc("hits"), "name")
    # $top = LIMIT ranked $most;
    return ranked.limit(most)


def pages(good: Relation, *, MOST: int = 10) -> Relation:
    # pages = busiest(good, page, $MOST);
    return busiest(good, key="page", most=MOST)


def users(good: Relation, *, MOST: int = 10) -> Relation:
    # users = busiest(good, user, $MOST);
    return busiest(good, key="user", most=MOST)


def main(*, DAY: str = "2024-05-01", OUT: str, MOST: int = 10) -> None:
    with Job() as job:
        # hits = LOAD 'hits/$DAY' USING PigStorage(',') AS (user:chararray, page:chararray, status:int);
        hits = job.load(f"hits/{DAY}", HITS)
        # rmf $OUT/pages
        job.remove(f"{OUT}/pages")
        # STORE pages INTO '$OUT/pages' USING JsonStorage();
        good_rows = good(hits)
        job.store(pages(good_rows, MOST=MOST), f"{OUT}/pages", JsonStorage())
        # STORE users INTO '$OUT/users' USING JsonStorage();
        job.store(users(good_rows, MOST=MOST), f"{OUT}/users", JsonStorage())


if __name__ == "__main__":
    run_main(main)
