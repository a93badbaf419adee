"""A job builds no bag that it only aggregates or flattens again, and gives the local engine's rows."""

import random
from pathlib import Path

import pytest

from pigjson import latin
from tests.relations.test_lowering import DISTINCT, JOINED, LOADS, random_lines

USES = [
    *JOINED,
    DISTINCT[0],
    DISTINCT[-1],
    "e = GROUP a ALL; c = FOREACH e GENERATE COUNT(a); s = FOREACH e GENERATE SUM(a.n); r = CROSS c, s;",
    "e = GROUP a ALL; r = FOREACH e GENERATE FLATTEN(a), SUM(a.n);",
    "r = FOREACH two GENERATE FLATTEN(a), MIN(a.x), IsEmpty(a);",
    "h = GROUP a BY x; r = FOREACH h { d = DISTINCT a.k; GENERATE FLATTEN(a), COUNT(d); };",
    "r = FOREACH g { d = DISTINCT a.n; GENERATE group, SUM(d), AVG(d), MAX(d), COUNT(Distinct(a.n)); };",
    "f = FILTER co BY IsEmpty(b); r = FOREACH f GENERATE FLATTEN(a);",
    "r = FOREACH a GENERATE k, COUNT(Distinct(TOKENIZE(CONCAT(k, ' m q'))));",
    "r = JOIN a BY k LEFT, b BY k USING 'replicated';",
]
ON_BUILT_BAGS = [
    "j = JOIN b BY k LEFT, g BY group;"
    "r = FOREACH j GENERATE m, COUNT(Distinct(a.n)), COUNT_STAR(Distinct(a.n));",
]


def translated(files, use, **options):
    files({"job.pig": f"{LOADS} {use} STORE r INTO 'out';"})
    return latin.translate("job.pig", to="pyspark", **options)


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("use", USES)
def test_no_bag_is_collected(use, plain, files):
    assert "collect_list" not in translated(files, use, plain=plain)


def test_the_code_is_as_people_write_it(files):
    code = translated(
        files,
        "f = FILTER a BY k MATCHES 'm|n' OR k MATCHES '.*p'; v = FOREACH f GENERATE 1 - x;"
        "e = GROUP v ALL; ord = FOREACH e GENERATE SUM(v); STORE ord INTO 'sum'; r = LIMIT b 1;",
    )
    assert [each for each in ("rlike", "F.lit(1)", "val_0", "def ord(") if each in code] == []


def test_only_a_replicated_join_is_a_broadcast(files):
    assert "F.broadcast(b" in translated(files, "r = JOIN a BY k, b BY k USING 'replicated';")
    assert "broadcast" not in translated(files, "r = JOIN a BY k, b BY k;")


def test_a_sample_that_is_joined_with_its_own_total_is_drawn_once(files):
    use = "s = SAMPLE a 0.5; e = GROUP s ALL; r = FOREACH e GENERATE FLATTEN(s), COUNT(s);"
    assert "localCheckpoint" in translated(files, use)


def sorted_lines(folder):
    return sorted(line for part in Path(folder).glob("part*") for line in part.read_text().splitlines())


@pytest.mark.spark
def test_the_rows_are_those_of_the_local_engine(run_on_spark, files):
    uses = [*USES, *ON_BUILT_BAGS]

    def script(folder):
        return LOADS + "".join(f"{use} STORE r INTO '{folder}{at}';\n" for at, use in enumerate(uses))

    chance = random.Random(0)
    inputs = {
        "a": random_lines(chance, ["", *"mnopqrst"], ["", "0", "1", "-7"], ["", "0.0", "0.5", "2", "NaN"]),
        "b": random_lines(chance, ["", "", "0", "1"], ["", *"qrstuvwxyz"]),
    }
    run_on_spark(script("spark"), inputs)
    files({"local.pig": script("local")})
    latin.run("local.pig")
    for at, use in enumerate(uses):
        assert sorted_lines(f"spark{at}") == sorted_lines(f"local{at}") != [], use
