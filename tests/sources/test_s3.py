"""S3, against a server that the tests start on this machine."""

import json
import socket

import pytest

from pigjson import JsonLoader
from tests.support import run_command

SCHEMA = json.dumps({"fields": [{"name": "pet", "type": 55}, {"name": "kg", "type": 10}]})


def test_pigstorage_reads_the_stored_schema(bucket, script):
    bucket.put({"pets/.pig_schema": SCHEMA, "pets/part-0": "cat\t4\n"})
    result = script("run", f"a = LOAD '{bucket.url}/pets'; b = FOREACH a GENERATE kg / 3; DUMP b;")
    assert result.stdout == "(1)\n"


@pytest.mark.parametrize("path", ["logs", "logs/*"])
def test_a_second_load_sees_new_keys(path, bucket):
    rows = JsonLoader("n:int").load(f"{bucket.url}/{path}")
    bucket.put({"logs/a": '{"n":1}'})
    assert list(rows) == [(1,)]
    bucket.put({"logs/b": '{"n":2}'})
    assert list(rows) == [(1,), (2,)]


@pytest.mark.parametrize("marker", ["logs/day", "logs/day/"])
@pytest.mark.parametrize("path", ["logs", "logs/day", "logs/day/", "logs/d*", "logs/*/part"])
def test_an_empty_object_hides_no_folder(path, marker, bucket):
    bucket.put({marker: "", "logs/day/part": '{"n":1}'})
    assert list(JsonLoader("n:int").load(f"{bucket.url}/{path}")) == [(1,)]


def test_an_object_and_a_folder_of_one_name_are_both_read(bucket):
    bucket.put({"logs/day": '{"n":1}', "logs/day/part": '{"n":2}'})
    assert list(JsonLoader("n:int").load(f"{bucket.url}/logs")) == [(1,), (2,)]


def test_a_dead_endpoint_is_one_line(bucket, monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        result = run_command("load", f"{bucket.url}/logs", "-s", "n:int", text=True)
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {bucket.url}/logs: ") and result.stderr.count("\n") == 1
