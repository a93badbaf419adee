"""pigjson against the answers recorded from Pig and Elephant Bird."""

import json

import pytest

from pigjson import ElephantBirdLoader, JsonLoader, RecordError, SchemaError, json_string_to_map, parse_schema
from pigjson._decoding import json_simple
from pigjson._decoding.fast_named import FastNamedDecoder
from pigjson._decoding.fast_positional import FastPositionalDecoder
from pigjson._decoding.named import Readers
from pigjson._decoding.positional import examine
from pigjson._schema.types import BagType, MapType, TupleType, extensions_in, kind_of, with_text_maps
from pigjson._writers.formats import Dump, Json
from pigjson._writers.pig_text import dump_text
from tests.support import each_case, line_of, loads, plain, read_cases

LOADER_CASES = read_cases("json_loader.jsonl") + read_cases("json_loader_random.jsonl.gz")


def described(name, type_):
    description = {"name": name, "type": kind_of(type_)}
    match type_:
        case TupleType(fields) if fields:
            description["fields"] = [described(field.name, field.type) for field in fields]
        case BagType(fields, alias):
            description["fields"] = [described(alias, TupleType(fields))]
        case MapType(value, alias) if value:
            description["fields"] = [described(alias, value)]
    return description


@each_case("schemas.jsonl")
def test_schema(case):
    if "fails" in case and not case.get("extension"):
        with pytest.raises(SchemaError) as caught:
            parse_schema(case["schema"])
        assert "^" in str(caught.value)
        assert caught.value.hint
        return
    schema = parse_schema(case["schema"])
    assert parse_schema(str(schema)).fields == schema.fields
    assert bool(extensions_in(schema)) == bool(case.get("extension"))
    if "fields" in case:
        assert [described(field.name, field.type) for field in schema.fields] == case["fields"]


def check_positional(case):
    problems = []
    loader = JsonLoader(case["schema"], mode="positional", on_problem=problems.append)
    row, fields = loader.parse(line_of(case)), with_text_maps(loader.schema.fields)
    if case.get("hangs"):
        assert "hang" in [problem.kind for problem in problems], case
        return
    assert json.dumps(plain(row), sort_keys=True) == json.dumps(case["row"], sort_keys=True), case
    assert Dump(fields)([row]).data.decode() == case["dump"] + "\n", case
    if case["stored"] is not None:
        assert Json(fields)([row]).data.decode() == case["stored"] + "\n", case
    if examined := examine(fields, line_of(case), lambda *_: None):
        assert examined.reading.warned == case["warned"], case


@each_case("json_loader.jsonl")
def test_positional(case):
    check_positional(case)


@pytest.mark.slow
def test_positional_random():
    for case in read_cases("json_loader_random.jsonl.gz"):
        check_positional(case)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*looks like a JSON document")
def test_positional_flags_every_row_that_differs_from_the_named_one():
    unflagged = 0
    for case in LOADER_CASES:
        schema = str(parse_schema(case["schema"]))
        rows, problems = loads(schema, line_of(case), mode="positional")
        if (
            not problems
            and line_of(case).strip()
            and "map[" not in schema.replace("map[]", "")
            and ":" in schema
        ):
            assert loads(schema, line_of(case)) == (rows, []), case
            unflagged += 1
    assert unflagged > 1000


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["named", "positional"])
def test_fast_path_agrees_with_the_exact_decoder(mode):
    for case in LOADER_CASES:
        schema = parse_schema(case["schema"])
        if mode == "named" and not all(field.named for field in schema.fields):
            continue
        fast = FastNamedDecoder(schema, Readers({})) if mode == "named" else FastPositionalDecoder(schema, {})
        records = [line_of(case)] * 3  # a layout is learnt at the second sight of it
        assert repr(fast.decode_all(records)) == repr(fast.exact.decode_all(records)), case


def check_string_to_map(case):
    if "fails" in case:
        with pytest.raises(RecordError, match="expected an object"):
            json_string_to_map(case["line"])
    else:
        assert json_string_to_map(case["line"]) == case["map"], case


@each_case("json_string_to_map.jsonl")
def test_json_string_to_map(case):
    check_string_to_map(case)


def test_json_string_to_map_random():
    for case in read_cases("json_string_to_map_random.jsonl.gz"):
        check_string_to_map(case)


def check_elephant_bird(case):
    problems = []
    row = ElephantBirdLoader(nested=case["nested"], on_problem=problems.append).parse(case["line"])
    if case["map"] is None:
        assert (row, len(problems)) == (None, bool(case["line"].strip())), case
        return
    assert (plain(row), dump_text(row), problems) == ([case["map"]], case["dump"], []), case
    assert repr(json_simple.parse(line_of(case))) == repr(json_simple.parse_exactly(case["line"]))


@each_case("elephant_bird.jsonl")
def test_elephant_bird(case):
    check_elephant_bird(case)


def test_elephant_bird_random():
    for case in read_cases("elephant_bird_random.jsonl.gz"):
        check_elephant_bird(case)


@each_case("files.jsonl")
def test_files(case, files, cli):
    files(case["files"])
    schema = ["-s", case["schema"]] if case["schema"] else []
    result = cli("load", case["path"], *schema, "--mode", "positional")
    assert result.exit_code == 0
    assert result.stdout.split("\n")[:-1] == case["stored"]


@each_case("reports.jsonl")
def test_reported_shapes(case):
    rows, problems = loads(case["schema"], case["text"])
    assert (plain(rows), len(problems)) == (case["wanted"], case["problems"])
