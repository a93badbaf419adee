"""Translated from shares.pig."""

from pigjson.relations import Job, PigStorage, Relation, col, desc, fn, run_main

SCORES = PigStorage(schema="player:chararray, points:long")
GUESTS = PigStorage(schema="points:long, player:chararray, club:chararray")


def ranked(scores: Relation, guests: Relation) -> Relation:
    # everyone = UNION ONSCHEMA scores, guests;
    everyone = scores.union(guests)
    # whole = FOREACH (GROUP everyone ALL) GENERATE SUM(everyone.points) AS points;
    whole = everyone.group_by().agg(points=fn.SUM(col("points")))
    # shares = FOREACH everyone GENERATE player, club, 100.0 * points / whole.points AS share;
    shares = everyone.select(
        "player", "club", share=100.0 * col("points") / whole.scalar("points")
    )
    # ranked = RANK shares BY share DESC DENSE;
    return shares.rank(desc("share"), dense=True, name="rank_shares")


def main() -> None:
    with Job() as job:
        # scores = LOAD 'scores.tsv' AS (player:chararray, points:long);
        scores = job.load("scores.tsv", SCORES)
        # guests = LOAD 'guests.tsv' AS (points:long, player:chararray, club:chararray);
        guests = job.load("guests.tsv", GUESTS)
        # STORE ranked INTO 'out/ranked';
        job.store(ranked(scores, guests), "out/ranked", PigStorage())


if __name__ == "__main__":
    run_main(main)
