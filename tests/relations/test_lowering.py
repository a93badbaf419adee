"""Each use of a bag becomes the node that it stands for, and no result changes."""

import random
from functools import partial

import pytest

from pigjson._plan import lowered, nodes
from pigjson._plan.walking import in_order
from pigjson._rewrites.lowering import lower
from pigjson._script.planning.options import Options
from pigjson._script.planning.planner import plan_script
from tests.relations.test_engine import outputs_with

LOADS = """
a = LOAD 'a' AS (k:chararray, n:int, x:double); b = LOAD 'b' AS (m:int, k:chararray);
g = GROUP a BY k; two = GROUP a BY (k, n); co = COGROUP a BY k, b BY k;
"""
TOP = "s = ORDER a BY x DESC; t = LIMIT s 2;"

# A script that ends in `r`, and the steps of its lowered plan, other than LOADs.
SCRIPTS = {
    "r = FOREACH g GENERATE group, COUNT(a), SUM(a.x) / 2;": "Aggregate Select",
    "r = FOREACH two GENERATE FLATTEN(group), group, group.n AS again, MAX(a.x);": "Aggregate Select",
    "r = FOREACH co GENERATE group, SUM(a.n), COUNT(b), IsEmpty(a);": "Aggregate Select",
    "f = FILTER g BY COUNT(a) > 1; o = ORDER f BY group DESC; l = LIMIT o 2;"
    "r = FOREACH l GENERATE group, MIN(a.n);": "Aggregate Filter Order Limit Select",
    "c = FOREACH g GENERATE COUNT(a); s = FOREACH g GENERATE SUM(a.n); r = CROSS c, s;": (
        "Aggregate Select Select Cross"
    ),
    "r = FOREACH g { v = FOREACH a GENERATE n % 3 AS v; d = DISTINCT v; f = FILTER d BY v > 0;"
    "GENERATE group, COUNT(f), SUM(d.v), d; };": "Aggregate Select",
    f"r = FOREACH g {{ {TOP} GENERATE group, t.n, SUM(t.x); }};": "Aggregate Select",
    "e = GROUP a ALL; t = FOREACH e GENERATE AVG(a.n) AS mean;"
    "r = FOREACH g { f = FILTER a BY n > t.mean; GENERATE COUNT(f); };": "Aggregate Select Aggregate Select",
    "e = GROUP a ALL; t = FOREACH e GENERATE AVG(a.n) AS mean;"
    "r = FOREACH e { f = FILTER a BY n > t.mean; GENERATE COUNT(f); };": "Aggregate Select Select",
    f"r = FOREACH g {{ {TOP} GENERATE group, FLATTEN(t.(x, n)); }};": "FirstRows Select",
    "r = FOREACH two { f = FILTER a BY x > 0; t = LIMIT f 1; GENERATE FLATTEN(group), FLATTEN(t); };": (
        "Filter FirstRows Select"
    ),
    f"r = FOREACH g {{ {TOP} GENERATE FLATTEN(t), COUNT(a); }};": "Window FirstRows Select",
    "r = FOREACH g GENERATE FLATTEN(a), AVG(a.x), group;": "Window Select",
    f"f = FILTER g BY group > 'p'; r = FOREACH f {{ {TOP} GENERATE FLATTEN(t); }};": (
        "Filter FirstRows Select"
    ),
    "r = FOREACH g { s = ORDER a BY x; t = LIMIT s 20000; GENERATE FLATTEN(t); };": "FirstRows Select",
    "r = FOREACH g GENERATE FLATTEN(a.n);": "Window Select",
    "f = FILTER g BY SIZE(a) > 2 AND group > 'p'; r = FOREACH f GENERATE FLATTEN(a);": "Window Filter Select",
    "f = FILTER co BY IsEmpty(b); r = FOREACH f GENERATE FLATTEN(a);": "SemiJoin Select",
    "f = FILTER co BY NOT IsEmpty(a) AND SIZE(b) > 0; r = FOREACH f GENERATE group, FLATTEN(b);": (
        "SemiJoin Select"
    ),
    "f = FILTER co BY COUNT(b) == 0; r = FOREACH f GENERATE FLATTEN(a);": "Filter SemiJoin Select",
    "i = COGROUP a BY k, b BY k INNER; r = FOREACH i GENERATE FLATTEN(a);": "SemiJoin Select",
    "f = FILTER co BY SIZE(b) > 1; r = FOREACH f GENERATE FLATTEN(a);": "Aggregate Filter Unnest",
    "r = FOREACH co GENERATE FLATTEN(a), FLATTEN(b);": "Aggregate Unnest",
    "r = FOREACH a GENERATE n, FLATTEN(TOKENIZE(k));": "Unnest",
    "r = FILTER g BY COUNT(a) > 1;": "Group Filter",
}
# Scripts at the edges of the rules: without schemas, with tuples as keys, with casts and with scalars.
EDGES = [
    "u = LOAD 'b'; c = COGROUP a BY k, u BY $1; f = FILTER c BY COUNT(u) == 0;"
    "r = FOREACH f GENERATE group, FLATTEN(a);",
    "v = LOAD 'a'; c = GROUP v BY $0; r = FOREACH c { s = ORDER v BY $1; t = LIMIT s 2; d = DISTINCT v.$1;"
    "GENERATE group, FLATTEN(t), COUNT(d), SUM(v.$1); };",
    "c = GROUP a BY TOTUPLE(k, n); r = FOREACH c GENERATE FLATTEN(group), group.$0 AS z, COUNT(a);",
    "r = FOREACH g GENERATE group, COUNT(Distinct(a.n)), COUNT_STAR(Distinct(a.x)), SIZE(Distinct(a));",
    "r = FOREACH two GENERATE FLATTEN(group) AS (p:chararray, q:long), FLATTEN(a.x);",
    "r = FOREACH g { s = ORDER a BY x; z = ORDER s BY n DESC; t = LIMIT z 2; GENERATE t, SUM(s.x); };",
    "e = GROUP a ALL; t = FOREACH e GENERATE AVG(a.n) AS mean;"
    "r = FOREACH e { f = FILTER a BY n > t.mean; GENERATE FLATTEN(a), COUNT(f), t.mean; };",
]
# COGROUPs that are flattened again, and can be JOINs.
JOINED = [
    "f = FILTER co BY COUNT(b) > 0; r = FOREACH f GENERATE COUNT(b), FLATTEN(a), AVG(a.n);",
    "r = FOREACH co GENERATE group, FLATTEN(b), FLATTEN(a.(x, n)), COUNT(a);",
    "f = FILTER co BY SIZE(b) < 5;"
    "r = FOREACH f GENERATE COUNT(b), FLATTEN(a), SUM(a.n), IsEmpty(b), MAX(b.m);",
    "c = COGROUP a BY (k, n) INNER, b BY (k, m);r = FOREACH c GENERATE FLATTEN(group), FLATTEN(b), SUM(a.n);",
    "r = FOREACH co { f = FILTER a BY x > 0; GENERATE group, FLATTEN(f.n), COUNT(a), SIZE(b); };",
    "r = FOREACH co { s = ORDER a BY n DESC; t = LIMIT s 2; f = FILTER b BY m IS NULL;"
    "GENERATE FLATTEN(t.n), FLATTEN(f), COUNT(a); };",
]
# Nested DISTINCTs that are flattened again, and can be DISTINCTs of the relation.
DISTINCT = [
    "r = FOREACH g { f = FILTER a BY x > 0; d = DISTINCT f.n; GENERATE FLATTEN(d), group; };",
    "r = FOREACH two { d = DISTINCT a; GENERATE FLATTEN(group), FLATTEN(d); };",
    "r = FOREACH g { d = DISTINCT a.n; GENERATE FLATTEN(d); };",
    "r = FOREACH g { f = FILTER a BY x > 0; d = DISTINCT f.n; GENERATE SUM(a.n), FLATTEN(d), COUNT(d); };",
]


@pytest.fixture
def planned(files):
    def plan(script):
        files({"job.pig": f"{LOADS} {script} STORE r INTO 'out';"})
        return plan_script("job.pig", Options()).outputs[0].step

    return plan


def only(kind, output):
    (found,) = [step for step in in_order([output]) if isinstance(step, kind)]
    return found


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_bag_becomes_what_it_stands_for(script, planned):
    output = planned(script)
    (new,) = lower([output])
    kinds = [type(step).__name__ for step in in_order([new]) if not isinstance(step, nodes.Load)]
    assert " ".join(kinds) == SCRIPTS[script]
    assert (new.fields, new.origin) == (output.fields, output.origin)


def random_lines(chance, *columns):
    return "".join("\t".join(map(chance.choice, columns)) + "\n" for _ in range(chance.randrange(40, 60)))


@pytest.mark.parametrize("script", [*SCRIPTS, *EDGES])
def test_lowering_changes_neither_the_rows_nor_their_order(script, planned, files):
    planned(script)
    numbers, doubles = ["", "0", "1", "2", "-7"], ["", "0.0", "-0.0", "0.1", "1e16", "-1e16", "NaN"]
    for seed, memory in enumerate([1, 3000, 2**20]):
        chance = random.Random(seed)
        files({"a": random_lines(chance, ["", *"mnopqrst"], numbers, doubles)})
        files({"b": random_lines(chance, ["", "", "", "1"], ["", *"qrstuvwxyz"])})
        expected = outputs_with(f"as_written{seed}", rewrites=())
        assert expected["out"]
        assert outputs_with(f"lowered{seed}", rewrites=(lower,), memory=memory) == expected
        assert outputs_with(f"rewritten{seed}", memory=memory) == expected


@pytest.mark.parametrize("script", [*JOINED, *DISTINCT])
def test_a_lowering_that_may_reorder_gives_the_same_rows(script, planned, files):
    joining = partial(lower, may_reorder=True)
    assert only(nodes.Join | nodes.Distinct, *joining([planned(script)]))
    chance = random.Random(0)
    files({"a": random_lines(chance, ["", *"mnopqrst"], ["", "0", "1"], ["", "0.5"])})
    files({"b": random_lines(chance, ["", "0", "1"], ["", *"qrstuvwxyz"])})
    written, joined = outputs_with("written", rewrites=()), outputs_with("joined", rewrites=(joining,))
    assert sorted(joined["out"]) == sorted(written["out"]) != []


def test_an_aggregate_has_its_groups_origin_and_the_names_that_the_foreach_gives(planned):
    output = planned("r = FOREACH two GENERATE FLATTEN(group) AS (p, q), COUNT(a) AS total, MAX(a.x) + 1;")
    aggregate = only(lowered.Aggregate, *lower([output]))
    assert [field.name for field in aggregate.fields] == ["p", "q", "total", "max"]
    assert aggregate.origin == output.input.origin


def test_an_aggregate_that_is_written_twice_is_one_fold(planned):
    output = planned("f = FILTER g BY SUM(a.n) > 1; r = FOREACH f GENERATE SUM(a.n), SUM(a.x);")
    assert len(only(lowered.Aggregate, *lower([output])).folds) == 2


def test_a_target_that_holds_windows_keeps_only_the_first_rows_beside_a_count(planned):
    output = planned(f"r = FOREACH g {{ {TOP} GENERATE FLATTEN(t), COUNT(a); }};")
    first, count = only(lowered.Aggregate, *lower([output], holds_windows=True)).folds
    assert (first.limit.value, count.call.function.name) == (2, "COUNT")


def test_a_fold_that_a_target_refuses_leaves_the_largest_part_that_it_takes(planned):
    output = planned("r = FOREACH g GENERATE SUM(a.n);")
    (new,) = lower([output], can_fold=lambda fold, group: fold.call is None)
    (fold,) = new.input.folds
    assert [value.position for value in fold.values] == [1] and fold.call is None
    assert new.items[0].value.function.name == "SUM"
