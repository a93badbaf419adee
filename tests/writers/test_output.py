"""Arrow, the dataframe libraries, and files."""

import csv
import gzip
import io
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

from pigjson import ElephantBirdLoader, JsonLoader, PigJsonError, PigJsonWarning, RecordError

SCHEMA = """id:long, f:float, at:datetime, d:bigdecimal, i:biginteger, raw:bytearray,
            t:(x:int), b:{(s:chararray)}, m:map[int]"""
TEXT = (
    '{"id":9007199254740993,"f":0.1,"at":"2018-04-11T08:00+08:00","d":1.50,"i":BIG,"raw":"é",'
    '"t":{"x":1},"b":[{"s":"p"}],"m":{"k":2}}\n{}\n'
).replace("BIG", str(10**80))
FIRST = {
    "id": 9007199254740993,
    "f": 0.10000000149011612,
    "at": datetime(2018, 4, 11, tzinfo=UTC),
    "d": "1.50",
    "i": str(10**80),
    "raw": "é".encode(),
    "t": {"x": 1},
    "b": [{"s": "p"}],
    "m": [("k", 2)],
}


@pytest.fixture
def rows(files):
    files({"in": TEXT})
    return JsonLoader(SCHEMA).load("in")


def stream(text):
    return io.BytesIO(text.encode())


def test_arrow(rows):
    table = rows.to_arrow()
    assert table.schema == rows.schema.to_arrow()
    assert table.to_pylist() == [FIRST, dict.fromkeys(FIRST)]
    assert pyarrow.table(rows) == table


@pytest.mark.parametrize("jobs", [1, 2])
def test_many_nested_records_give_arrow_the_same_values_and_problems_as_rows(files, jobs):
    lines = [f'{{"id":{number},"t":{{"x":0.5}},"b":[{{"s":"p","n":1}}]}}\n' for number in range(20_000)]
    files({"in/a": "".join(lines), "in/b": "".join([*lines, '{"id":"seven"}\n', '{"id":\n', *lines[:5]])})
    schema = "id:long, t:(x:double), b:{(s:chararray, n:int)}"
    row_problems, arrow_problems = [], []
    rows = list(JsonLoader(schema, on_problem=row_problems.append).load("in"))

    table = JsonLoader(schema, on_problem=arrow_problems.append).load("in", jobs=jobs).to_arrow()

    assert table["id"].to_pylist() == [row.id for row in rows]
    assert table.to_pylist()[-1] == {"id": 4, "t": {"x": 0.5}, "b": [{"s": "p", "n": 1}]}
    assert arrow_problems == row_problems
    assert [problem.line for problem in arrow_problems] == [20_001, 20_002]


def test_pandas_keeps_integers_beside_nulls(rows):
    assert rows.to_pandas()["id"].tolist() == [FIRST["id"], pandas.NA]


def test_polars_and_duckdb(rows):
    assert polars.DataFrame(rows).select("id", "t", "b").row(0) == (FIRST["id"], FIRST["t"], FIRST["b"])
    for _ in range(2):
        assert duckdb.sql("select id, t.x, b[1].s, m['k'] from rows").fetchall()[0] == (
            FIRST["id"],
            1,
            "p",
            2,
        )


def test_duckdb_reads_a_stream_that_can_be_read_once():
    rows = JsonLoader("n:int").load(stream('{"n":1}\n{"n":2}'))  # noqa: F841
    assert duckdb.sql("select sum(n) from rows").fetchall() == [(3,)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_parquet(rows, jobs):
    JsonLoader(SCHEMA).load("in", jobs=jobs).filter(lambda row: row.id).write("out.parquet")
    assert pyarrow.parquet.read_table("out.parquet").to_pylist() == [FIRST]
    assert polars.read_parquet("out.parquet")["d"].to_list() == ["1.50"]
    assert pandas.read_parquet("out.parquet")["id"].tolist() == [FIRST["id"]]
    assert duckdb.sql("select i from 'out.parquet'").fetchall() == [(FIRST["i"],)]


def test_maps_that_hold_text():
    positional = JsonLoader("m:map[int]", mode="positional").load(stream('{"m":{"k":2}}'))
    assert positional.to_arrow().to_pylist() == [{"m": [("k", "2")]}]
    nested = ElephantBirdLoader(nested=True).load(stream('{"a":[{"b":1}]}'))
    assert nested.to_arrow().to_pylist() == [{"json": [("a", '[{"b": "1"}]')]}]


@pytest.mark.parametrize(
    ("schema", "text", "message"),
    [
        ("m:map[]", '{"m":{"a":[1]}}', "m: .* null key"),
        ("s:chararray", '{"s":"\\ud800"}', "half of a surrogate pair"),
        ("t:()", '{"t":null}', "t: Parquet can't hold a tuple without fields"),
    ],
)
def test_what_parquet_cannot_hold(schema, text, message, files):
    with pytest.raises(PigJsonError, match=message):
        JsonLoader(schema, mode="positional", on_problem=id).load(stream(text)).write("out.parquet")
    assert os.listdir() == []


def test_text_formats(rows):
    for name in ("out.json.gz", "out.tsv", "out.csv"):
        rows.write(name)
    big = str(10**80)
    assert list(JsonLoader(SCHEMA).load("out.json.gz")) == list(rows)
    assert b'"m":{"k":2}' in gzip.decompress(Path("out.json.gz").read_bytes())
    cells = ["9007199254740993", "0.1", "2018-04-11T08:00:00.000+08:00", "1.50", big, "é"]
    assert Path("out.tsv").read_text("utf-8").splitlines() == [
        "\t".join([*cells, "(1)", "{(p)}", "[k#2]"]),
        "\t" * 8,
    ]
    lines = list(csv.reader(Path("out.csv").read_text("utf-8").splitlines()))
    assert lines[:2] == [list(FIRST), [*cells, '{"x":1}', '[{"s":"p"}]', '{"k":2}']]


def test_csv_escapes_formulas(files):
    files({"in": '{"s":"=1+1","n":-1}\n{"s":"-5"}\n{"s":"@x"}\n{"s":"-2+A1"}'})
    rows = JsonLoader("s:chararray, n:int").load("in")
    with pytest.warns(PigJsonWarning, match="formulas: 3"):
        rows.write("out.csv")
    assert Path("out.csv").read_text().splitlines() == ["s,n", "'=1+1,-1", "-5,", "'@x,", "'-2+A1,"]
    rows.write("out.csv", escape_formulas=False)
    assert "'" not in Path("out.csv").read_text()


def test_tsv_says_when_a_value_breaks_it(files):
    with pytest.warns(PigJsonWarning, match="can't escape: 1"):
        JsonLoader("s:chararray").load(stream('{"s":"a\\tb"}\n{"s":"c"}')).write("out.tsv")


def interrupt(row):
    raise KeyboardInterrupt


@pytest.mark.parametrize("name", ["out.json", "out.parquet"])
def test_a_failed_write_leaves_the_earlier_file(name, files):
    files({name: "earlier"})
    with pytest.raises(RecordError):
        JsonLoader("n:int", strict=True).load(stream('{"n":1}\n?')).write(name)
    with pytest.raises(KeyboardInterrupt):
        JsonLoader("n:int").load(stream('{"n":1}')).filter(interrupt).write(name)
    with pytest.raises(PigJsonError, match="could not be read to its end"):
        JsonLoader("n:int", on_problem=id).load(stream('[{"n":1},'), layout="document").write(name)
    assert (os.listdir(), Path(name).read_text()) == ([name], "earlier")


def test_a_missing_extra_names_its_install_command(rows, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = cli("load", "in", "-s", SCHEMA, "-o", "out.parquet")
    assert (result.exit_code, result.stderr) == (
        2,
        "error: pyarrow is not installed: pip install 'pigjson[arrow]'\n",
    )
