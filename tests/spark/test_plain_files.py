"""The files that `--plain` jobs read and write, against those of the local engine."""

import gzip
import re
from pathlib import Path

import pyarrow.parquet
import pytest

from pigjson import PigJsonError, latin

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")]

PIGGYBANK = "org.apache.pig.piggybank.storage"
LOAD = "a = LOAD 'in' AS (k:chararray, n:int, s:chararray);"
# Spark doesn't split a compressed file, so it writes as many parts as the local engine.
AWKWARD = {
    "in/p.gz": gzip.compress('#tea\t1\ta,b\n\n"x\t\t y \nshort\né/f\t3\t\textra\n#tea\t4\tz\n'.encode())
}


def contents(folder):
    """Give the lines of each kind of file in a folder, whatever its part files are called."""
    found = {}
    for file in sorted(Path(folder).rglob("*")):
        if file.is_file() and file.suffix != ".crc" and file.name != "_SUCCESS":
            data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            name = re.sub(r"part-.*", "part", str(file.relative_to(folder)))
            found[name] = sorted(found.get(name, []) + data.splitlines(keepends=True))
    return found


@pytest.fixture
def assert_like_local(run_on_spark):
    def check(script, inputs):
        run_on_spark(script, inputs, plain=True, output_dir="spark")
        latin.run("job.pig", output_dir="local")
        assert contents("spark") == contents("local") != {}

    return check


@pytest.mark.parametrize(
    "storer",
    [
        "PigStorage(',', '-schema')",
        f"{PIGGYBANK}.CSVExcelStorage(',', 'NO_MULTILINE', 'WINDOWS', 'WRITE_OUTPUT_HEADER')",
        f"{PIGGYBANK}.MultiStorage('out', '0')",
        f"{PIGGYBANK}.MultiStorage('out', '1,2', 'gz', '|', 'true')",
        "JsonStorage()",
    ],
)
def test_awkward_cells_are_read_and_stored_as_pig_does(storer, assert_like_local):
    assert_like_local(f"{LOAD} STORE a INTO 'out' USING {storer};", AWKWARD)


@pytest.mark.parametrize(
    ("load", "text"),
    [
        ("AS (day:chararray, n:int)", "mon\t1\n"),
        ("", "mon\t\t1\n"),
        ("USING TextLoader() AS (line:chararray)", "mon\n"),
        ("USING JsonLoader('day:chararray, n:int')", '{"day":"mon","n":1}\n'),
        (f"USING {PIGGYBANK}.CSVExcelStorage() AS (day:chararray, n:int)", '"m,""n",1\n'),
        (f"USING {PIGGYBANK}.CSVLoader() AS (day:chararray, n:int)", "mon,\n"),
    ],
)
def test_subfolders_are_read_and_their_names_are_no_columns(load, text, assert_like_local):
    inputs = {"in/day=1/p": text, "in/2031/02/p": text, "in/_logs/p": text}
    assert_like_local(f"a = LOAD 'in' {load}; STORE a INTO 'out';", inputs)


def test_elephant_bird_skips_a_line_that_is_no_object(assert_like_local):
    script = """a = LOAD 'in' USING com.twitter.elephantbird.pig.load.JsonLoader() AS (m:map[]);
        b = FOREACH a GENERATE m#'k'; STORE b INTO 'out';"""
    assert_like_local(script, {"in": '{"k":"a"}\n{"k":\n\n{}\n'})


def test_nested_values_and_decimals_are_stored_as_pigs_text(assert_like_local):
    script = """a = LOAD 'in' USING JsonLoader('t:(x:int, y:chararray), b:{(x:double)}, m:map[]');
        b = FOREACH a GENERATE t, b, m, (bigdecimal)'1200.75', (bigdecimal)'100', (bigdecimal)'0';
        STORE b INTO 'out';"""
    lines = '{"t":{"x":1,"y":null},"b":[{"x":1.0},{"x":null}],"m":{"k":"v"}}\n{"t":null,"b":[],"m":null}\n'
    assert_like_local(script, {"in": lines})


def test_a_map_is_stored_in_csv_as_java_prints_it(assert_like_local):
    script = (
        f"a = LOAD 'in' USING JsonLoader('m:map[]'); STORE a INTO 'out' USING {PIGGYBANK}.CSVExcelStorage();"
    )
    assert_like_local(script, {"in": '{"m":{"a":"1","b":null}}\n{"m":{}}\n{"m":null}\n'})


def test_a_bag_of_one_field_takes_bare_values_and_objects(assert_like_local):
    script = """a = LOAD 'in' USING JsonLoader('b:{(x:int)}, t:(n:int, c:{(s:chararray)})');
        STORE a INTO 'out';"""
    lines = '{"b":[1,null,2],"t":{"n":1,"c":["a","{b",""]}}\n{"b":[{"x":3}],"t":{"n":2,"c":[{"s":"d"}]}}\n'
    assert_like_local(script, {"in": lines + '{"b":[],"t":null}\n{"b":null,"t":{"n":3,"c":null}}\n'})


def test_each_csv_file_loses_its_own_header_wherever_it_stands(assert_like_local):
    loader = f"{PIGGYBANK}.CSVExcelStorage('|', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')"
    script = f"a = LOAD 'in' USING {loader} AS (k:chararray, s:chararray); STORE a INTO 'out';"
    inputs = {"in/a": 'k|s|n\r\n"a|""b"| c |1\r\nk|s|n\r\nk|s|2\r\n', "in/b": "K|S\nk|s|n\n|x\nK|S\n"}
    assert_like_local(script, inputs)


@pytest.mark.parametrize(
    ("load", "comment"),
    [
        (
            f"USING {PIGGYBANK}.CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER') AS (k)",
            "a header that is repeated",
        ),
        ("USING JsonLoader('b:{(inside:{(x:int)})}')", "each item of b has to be an object"),
        ("AS (price:bigdecimal)", "a bigdecimal is printed without zeros"),
    ],
)
def test_a_difference_that_remains_has_a_comment(load, comment, files):
    files({"job.pig": f"a = LOAD 'in' {load}; DUMP a;"})
    assert f"# Differs from Pig: {comment}" in latin.translate("job.pig", to="pyspark", plain=True)


def test_json_has_the_names_that_a_join_gave(assert_like_local):
    script = (
        f"{LOAD} b = FOREACH a GENERATE n; j = JOIN a BY n, b BY n; STORE j INTO 'out' USING JsonStorage();"
    )
    assert_like_local(script, AWKWARD)


def test_orc_passes_between_spark_and_the_local_engine(run_on_spark, assert_like_local):
    store = f"{LOAD} b = FOREACH a GENERATE k, (n, s) AS t; STORE b INTO 'orc' USING OrcStorage('-c SNAPPY');"
    run_on_spark(store, {"in": "a\t1\tx\nb\t\t\n"}, plain=True)
    assert_like_local("a = LOAD 'orc' USING OrcStorage(); STORE a INTO 'out';", {})
    assert contents("spark") == {"out/part": [b"a\t(1,x)\n", b"b\t(,)\n"]}


def test_an_array_of_plain_values_in_parquet_is_a_bag(assert_like_local):
    pyarrow.parquet.write_table(pyarrow.table({"tags": [["a", "b"], [], None]}), "in")
    script = """a = LOAD 'in' USING parquet.pig.ParquetLoader();
        b = FOREACH a GENERATE tags, FLATTEN(tags); STORE b INTO 'out';"""
    assert_like_local(script, {})


def test_a_key_that_would_leave_the_output_fails(run_on_spark):
    script = f"{LOAD} STORE a INTO 'out' USING {PIGGYBANK}.MultiStorage('out', '0');"
    with pytest.raises(OSError, match="can't have a folder"):
        run_on_spark(script, {"in": "..\t1\n"}, plain=True)


def test_orc_with_a_bag_of_one_field_is_refused(files):
    store = "g = FOREACH (GROUP a BY k) GENERATE a.n AS ns; STORE g INTO 'out' USING OrcStorage();"
    files({"job.pig": f"{LOAD} {store}"})
    with pytest.raises(PigJsonError, match="ORC with a bag of one field"):
        latin.translate("job.pig", to="pyspark", plain=True)
