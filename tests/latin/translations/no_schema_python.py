"""Translated from no_schema.pig."""

from pigjson.relations import Job, PigStorage, Relation, col, fn, run_main

LINES = PigStorage(" ")


def counts(lines: Relation) -> Relation:
    # errors = FILTER lines BY (int)$8 >= 500;
    errors = lines.filter(col(8).cast("int") >= 500)
    # paths = FOREACH errors GENERATE (chararray)$6 AS path;
    paths = errors.select(path=col(6).cast("chararray"))
    # counts = FOREACH (GROUP paths BY path) GENERATE group, COUNT(paths);
    return paths.group_by(group=col("path")).agg(fn.COUNT(col("path")))


def main() -> None:
    with Job() as job:
        # lines = LOAD 'access.log' USING PigStorage(' ');
        lines = job.load("access.log", LINES)
        # DUMP counts;
        job.dump(counts(lines))


if __name__ == "__main__":
    run_main(main)
