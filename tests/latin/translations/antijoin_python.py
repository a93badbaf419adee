"""Translated from antijoin.pig."""

from pigjson import JsonLoader
from pigjson.relations import Job, PigStorage, Relation, cogroup, col, fn, run_main

VIEWS = JsonLoader(
    "user:chararray, action:int, seconds:int, term:chararray, ip:chararray, "
    "ts:long, revenue:double, page:(host:chararray, path:chararray), "
    "links:{(url:chararray, rank:int)}",
    mode="positional",
)
USERS = PigStorage(schema="name:chararray, city:chararray, age:int")


def names(views: Relation, users: Relation) -> Relation:
    # both = COGROUP users BY name, views BY user;
    both = cogroup(users=users.group_by("name"), views=views.group_by("user"))
    # idle = FILTER both BY IsEmpty(views);
    idle = both.filter(fn.IsEmpty(col("views")))
    # names = FOREACH idle GENERATE group AS name;
    return idle.select(name=col("group"))


def main() -> None:
    with Job() as job:
        # views = LOAD 'views.json' USING JsonLoader('user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}');
        views = job.load("views.json", VIEWS)
        # users = LOAD 'users.tsv' AS (name:chararray, city:chararray, age:int);
        users = job.load("users.tsv", USERS)
        # STORE names INTO 'out/names';
        job.store(names(views, users), "out/names", PigStorage())


if __name__ == "__main__":
    run_main(main)
