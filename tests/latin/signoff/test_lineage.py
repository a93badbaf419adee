"""`audit` of a script: which outputs a misread field reaches."""

import json
import random

import pytest

from pigjson import latin
from tests import generated
from tests.support import stored

pytestmark = pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")

LOAD = "a = LOAD 'in' USING JsonLoader('id:int, x:int, y:int, t:(good:int, p:int, q:int)');"
SWAPPED = '{"id":1,"y":5,"x":0,"t":{"good":1,"q":2,"p":3}}\n{"id":2,"x":1,"y":1,"t":{"good":1,"p":1,"q":1}}\n'


@pytest.mark.parametrize(
    ("statements", "through"),
    [
        ("r = FOREACH a GENERATE id, t.good;", []),
        ("r = FOREACH a GENERATE t.p;", ["a.t.p"]),
        ("f = FILTER a BY x > 0; r = FOREACH f GENERATE id;", ["a.x"]),
        ("o = ORDER a BY y; r = FOREACH o GENERATE id;", ["a.y"]),
        ("r = FOREACH (GROUP a BY id) GENERATE group, COUNT(a), MAX(a.id);", []),
        ("r = FOREACH (GROUP a BY x) GENERATE COUNT(a);", ["a.x"]),
        ("r = FOREACH (GROUP a BY id) { f = FILTER a BY t.q > 1; GENERATE COUNT(f); };", ["a.t.q"]),
        ("b = FOREACH a GENERATE y; r = FOREACH (JOIN a BY id, b BY y) GENERATE id;", ["a.y"]),
        ("b = FOREACH a GENERATE id, x; d = DISTINCT b; r = FOREACH d GENERATE id;", ["a.x"]),
        ("m = FOREACH (GROUP a ALL) GENERATE MAX(a.x) AS most; r = FOREACH a GENERATE id + m.most;", ["a.x"]),
        ("r = FOREACH a GENERATE org.example.Unknown(id, y);", ["a.y"]),
    ],
)
def test_an_output_is_tainted_through_just_the_fields_that_can_change_it(statements, through, files):
    files({"in": SWAPPED, "job.pig": f"{LOAD} {statements} STORE r INTO 'out';"})
    [output] = latin.audit("job.pig").outputs
    assert (output.tainted, output.through) == (bool(through), through)


def test_impact_counts_the_records_that_reading_by_name_lacks(files, cli):
    statements = "f = FILTER a BY x > 0; r = FOREACH f GENERATE id; STORE r INTO 'out';"
    files({"in": SWAPPED, "job.pig": f"{LOAD} {statements}"})
    result = cli("audit", "job.pig", "--impact", "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["outputs"] == [
        {"alias": "r", "path": "out", "tainted": True, "through": ["a.x"], "changed_records": 1}
    ]
    assert "Misread, but used by no output: a.y, a.t.p, a.t.q." in cli("audit", "job.pig").stdout


def _swapped(value, names):
    """Give a value in which two members have changed places, wherever they stand together."""
    if isinstance(value, list):
        return [_swapped(each, names) for each in value]
    if not isinstance(value, dict):
        return value
    other = dict(zip(names, reversed(names), strict=True)) if set(names) <= value.keys() else {}
    return {other.get(name, name): _swapped(value[other.get(name, name)], names) for name in value}


@generated.each_seed(40)
def test_an_output_that_is_called_clean_is_the_same_in_both_modes(seed, files):
    contents = generated.job_files(seed)
    pairs = [("user", "host"), ("seconds", "score"), ("path", "title"), ("place", "clicks"), ("name", "city")]
    names = random.Random(seed).choice(pairs)
    for name in generated.INPUTS:
        contents[f"{name}.json"] = generated.json_lines(_swapped(generated.records(seed, name), names))
    files(contents)
    for mode in ("positional", "named"):
        latin.run("job.pig", mode=mode, output_dir=mode)
    positional, named = stored("positional"), stored("named")
    clean = {output.path for output in latin.audit("job.pig").outputs if not output.tainted}
    assert clean <= {path for path in positional if positional[path] == named[path]}


@pytest.mark.parametrize("arguments", [["jobs"], ["jobs/a.pig", "jobs/b.pig"]])
def test_several_scripts_point_to_survey(arguments, files, cli):
    files({"jobs/a.pig": LOAD, "jobs/b.pig": LOAD})
    result = cli("audit", *arguments)
    assert result.exit_code == 2 and "pigjson survey" in result.stderr
