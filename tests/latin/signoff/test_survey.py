import json
from pathlib import Path

import pytest

from pigjson import latin

ESTATE = {
    "jobs/z_first.pig": "a = LOAD 'in' USING JsonLoader('x:int, y:int'); STORE a INTO '/raw/$DAY';",
    "jobs/daily/second.pig": "a = LOAD '/raw/*' AS (x:int); b = FILTER a BY org.example.Clean(x); DUMP b;",
    "jobs/third.pig": "a = LOAD 'other'; b = FILTER a BY org.example.Clean($0); sh touch ran\nDUMP b;",
    "jobs/broken.pig": "a = LOAD 'in' AS (x:int; DUMP",
    "jobs/binary.pig": b"\xff\xfe\x00\x80",
}


@pytest.fixture
def report(files, cli):
    files(ESTATE)
    result = cli("survey", "jobs", "--json")
    assert result.exit_code == 0
    return json.loads(result.stdout)


def test_each_script_gets_a_verdict_without_data_or_parameters(report):
    assert {script["path"]: script["verdict"] for script in report["scripts"]} == {
        "binary.pig": "refused",
        "broken.pig": "refused",
        "daily/second.pig": "needs_code",
        "third.pig": "needs_code",
        "z_first.pig": "ready",
    }
    assert not Path("ran").exists()


def test_the_most_frequent_blocker_comes_first(report):
    assert report["blockers"][0] == {"name": "org.example.Clean", "scripts": 2}


def test_a_script_comes_after_the_one_that_feeds_it(report):
    assert report["feeds"] == [{"from": "z_first.pig", "to": "daily/second.pig", "path": "/raw/$DAY"}]
    assert report["order"].index("z_first.pig") < report["order"].index("daily/second.pig")


def test_the_function_gives_what_the_command_prints(report):
    assert latin.survey("jobs").as_json() == report


def test_taint_follows_the_feeds(files, cli):
    files({**ESTATE, "in": '{"y":2,"x":1}\n'})
    outputs = {script.path: script.outputs for script in latin.survey("jobs", audit=True).scripts}
    assert [(each.tainted, each.through) for each in outputs["daily/second.pig"]] == [(True, ["a.x", "a.y"])]
    assert cli("survey", "jobs", "--audit").exit_code == 1


def test_scripts_that_feed_each_other_are_named(files, cli):
    files({"a.pig": "r = LOAD 'b'; STORE r INTO 'a';", "b.pig": "r = LOAD 'a'; STORE r INTO 'b';"})
    assert "no order suits them:\n  a.pig" in cli("survey", ".").stdout
