"""JSON as people really have it, read by name."""

import io
import json
import math
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from pigjson import ElephantBirdLoader, JsonLoader, PigJsonError, PigJsonWarning, infer_schema
from tests.support import kinds, loads

RECORDS = [{"n": 1, "x": math.nan}, {"n": 2, "x": -math.inf}, {"n": 3, "x": 0.5}]
LINES = [json.dumps(record) for record in RECORDS]


@pytest.mark.parametrize(
    "text",
    [
        "".join(LINES),
        f"{LINES[0]} {LINES[1]}\n{LINES[2]}",
        ",\n".join(LINES) + ",\n",
        ", ".join(LINES),
        json.dumps(RECORDS, indent=2),
        ",\n".join(json.dumps(record, indent=2) for record in RECORDS),
        "\n".join(json.dumps(list(record.values())) for record in RECORDS),
        json.dumps([list(record.values()) for record in RECORDS]),
        json.dumps([list(record.values()) for record in RECORDS], indent=1),
    ],
)
def test_every_way_to_write_the_records_gives_the_same_rows(text):
    rows, problems = loads("n:int, x:double", text)
    assert (repr([tuple(row) for row in rows]), problems) == ("[(1, nan), (2, -inf), (3, 0.5)]", [])


def test_infer_reads_what_named_mode_reads(files):
    files({"in": f"{LINES[0]}{LINES[1]},\n"})
    with pytest.warns(PigJsonWarning, match="not one to a line"):
        assert str(infer_schema("in")) == "n:int, x:double"


def test_nan_is_no_integer_and_stays_text_inside_a_string():
    rows, problems = loads("n:int, s:chararray", '{"n": NaN, "s": "NaN"}\n{"n": NaNa}')
    assert (rows, kinds(problems)) == ([(None, "NaN")], [("lost", "n"), ("syntax", "")])


def test_an_array_is_a_row_only_if_its_objects_fit_the_schema():
    assert loads("n:int, t:(a:int)", '[1, {"a": 2}]') == ([(1, (2,))], [])
    rows, problems = loads("n:int", '[7, {"n": 1}]\n[1, 2]')
    assert (rows, kinds(problems)) == ([(1,), (1,)], [("not_a_record", ""), ("lossy", "")])


MOMENT = datetime(2020, 9, 13, 12, 26, 40, tzinfo=UTC)


@pytest.mark.parametrize(
    ("type_", "value", "wanted"),
    [
        ("int", '{"$numberInt": "7"}', 7),
        ("double", '{"$numberLong": "7"}', 7.0),
        ("double", '{"$numberDouble": "-Infinity"}', -math.inf),
        ("bigdecimal", '{"$numberDecimal": "1.50"}', Decimal("1.50")),
        ("datetime", '{"$date": "2020-09-13T12:26:40Z"}', MOMENT),
        ("datetime", '{"$date": 1600000000000}', MOMENT),
        ("datetime", '{"$date": {"$numberLong": "1600000000000"}}', MOMENT),
        ("datetime", '{"$timestamp": {"t": 1600000000, "i": 1}}', MOMENT),
        ("chararray", '{"$oid":"5f"}', '{"$oid":"5f"}'),
        ("int", '{"$numberLong": "9000000000"}', None),
        ("int", '{"$numberInt": "7", "more": 1}', None),
        ("datetime", '{"$date": 99999999999999999999}', None),
    ],
)
def test_mongo_wrappers(type_, value, wanted):
    rows, problems = loads(f"v:{type_}", f'{{"v": {value}}}\n' * 3)
    assert (rows, len(problems)) == ([(wanted,)] * 3, 3 if wanted is None else 0)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('[\n{"n":1},\n{"n":2,},\n{"n":3}\n]', 3),
        ('[{"n":1},\n{"n":2,},\n{"n":3}]', 2),
        ('[{"n":1},{"n":2,},{"n":3}]', 1),
        ('{\n "n": 1\n}\n{\n "n": x\n}\n{\n "n": 3\n}', 5),
        ('{"n":1}{"n":2,}{"n":3}', 1),
        ('{"n":1}{"n":', 1),
    ],
)
def test_a_syntax_error_keeps_the_rows_before_it_and_fails(text, line, cli):
    result = cli("load", "-", "-s", "n:int", input=text)
    assert (result.exit_code, result.stdout) == (1, '{"n":1}\n')
    assert result.stderr.startswith(f"warning: <stdin>:{line}: ")


@pytest.mark.parametrize("first", ['{"n":', 'n":0}', '{"n":0,}', "Export of May", '[{"n":0'])
def test_a_damaged_first_line_costs_only_itself(first):
    rows, problems = loads("n:int", first + '\n{"n":1}\n{"n":2}\n')
    assert (rows, kinds(problems)) == ([(1,), (2,)], [("syntax", "")])


def test_records_beside_nul_padding_are_read():
    rows, (problem,) = loads("n:int", '{"n":1}\n\0\0\0\0\0\0{"n":2}\0\0\0\0\0{"n":3}\n')
    assert rows == [(1,), (2,), (3,)] and problem.message.startswith("NUL bytes")


def test_a_deep_envelope_is_named():
    with pytest.warns(PigJsonWarning, match="--root hits.hits"):
        list(JsonLoader("a:int").load(io.BytesIO(b'{"took":1,"hits":{"hits":[{"a":1}]}}')))


def test_audit_shows_a_member_that_fits_neither_mode(files, cli):
    files({"in": '{"n":"n/a"}'})
    assert 'data has  "n/a"' in cli("audit", "in", "-s", "n:int").stdout


def test_a_flattened_nested_map_goes_to_arrow(files):
    files({"in": '{"a":1,"b":{"c":[2]}}'})
    table = ElephantBirdLoader(nested=True).load("in").flatten("json").to_arrow()
    assert table["value"].to_pylist() == ["1", '{"c": ["2"]}']


@pytest.mark.parametrize("schema", ["`\ud800`:int", "t:(`\ud800`:int)"])
def test_a_field_name_that_arrow_cannot_hold(schema, files):
    files({"in": ""})
    with pytest.raises(PigJsonError, match="field name"):
        JsonLoader(schema).load("in").write("out.parquet")
