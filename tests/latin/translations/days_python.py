"""Translated from days.pig."""

from pigjson import JsonLoader
from pigjson.relations import Job, PigStorage, Relation, col, fn, run_main

VIEWS = JsonLoader(
    "user:chararray, action:int, seconds:int, term:chararray, ip:chararray, "
    "ts:long, revenue:double, page:(host:chararray, path:chararray), "
    "links:{(url:chararray, rank:int)}",
    mode="positional",
)


def counts(views: Relation) -> Relation:
    # terms = FOREACH views GENERATE ToString(ToDate(ts), 'yyyy-MM-dd') AS day, FLATTEN(TOKENIZE(term)) AS word;
    terms = views.select(
        day=fn.ToString(fn.ToDate(col("ts")), "yyyy-MM-dd"),
        word=fn.TOKENIZE(col("term")).flatten(),
    )
    # said = FILTER terms BY word MATCHES '[a-h].*';
    said = terms.filter(col("word").matches("[a-h].*"))
    # counts = FOREACH (GROUP said BY (day, word)) GENERATE FLATTEN(group), COUNT(said) AS n;
    return said.group_by("day", "word").agg(n=fn.COUNT(col("day")))


def main() -> None:
    with Job() as job:
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = job.load("views.json", VIEWS)
        # STORE counts INTO 'out/counts';
        job.store(counts(views), "out/counts", PigStorage())


if __name__ == "__main__":
    run_main(main)
