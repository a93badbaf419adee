"""Jobs whose data is in several files and partitions, as it is on a cluster."""

import gzip
import os
from pathlib import Path

import pytest
from pyspark.sql import DataFrameReader

from pigjson import latin
from pigjson._targets.spark.running.filesystems import HadoopFilesystem
from pigjson._targets.spark.running.sessions import with_settings
from pigjson._targets.spark.running.shipping import _cut_at
from pigjson.spark import pig
from tests.support import (
    SCRIPT_CASES,
    assert_like_pig,
    files_of,
    in_any_order,
    is_listed_as_different,
    read_cases,
    stored,
)

pytestmark = pytest.mark.spark

PIGGYBANK = "org.apache.pig.piggybank.storage"
LOAD = "a = LOAD 'in' AS (n:int, s:chararray);"
# The later rows are longer, so Spark would read their files first.
ROWS = {"in": "".join(f"{n}\t{'x' * n * 9}\n" for n in (5, 1, 9, 3, 7, 2, 8, 4, 6))}


@pytest.fixture(autouse=True)
def many_partitions(spark):
    settings = {"spark.sql.shuffle.partitions": "3", "spark.sql.adaptive.coalescePartitions.enabled": "false"}
    with with_settings(spark, settings):
        yield


@pytest.mark.parametrize(
    ("storer", "loader"),
    [("PigStorage", "PigStorage"), ("BinStorage", "BinStorage"), ("ParquetStorer", "ParquetLoader")],
)
def test_a_sorted_output_is_loaded_in_its_order(storer, loader, run_on_spark):
    run_on_spark(
        f"""{LOAD} o = ORDER a BY n; STORE o INTO 'sorted' USING {storer}();
        b = LOAD 'sorted' USING {loader}() AS (n:int, s:chararray); c = FOREACH b GENERATE n;
        r = RANK c; STORE r INTO 'out/ranked'; t = LIMIT c 4; STORE t INTO 'out/top';""",
        ROWS,
    )
    assert len(list(Path("sorted").glob("part-*"))) == 3
    assert stored("out") == {"ranked": [f"{n}\t{n}" for n in range(1, 10)], "top": list("1234")}


@pytest.mark.parametrize(
    ("storer", "loader"),
    [("PigStorage", "PigStorage"), ("BinStorage", "BinStorage"), ("ParquetStorer", "ParquetLoader")],
)
def test_a_file_is_read_as_often_as_it_is_named(storer, loader, run_on_spark, files):
    copy = f"a = LOAD '$name.txt' AS (n:int); STORE a INTO 'in/$name' USING {storer}();"
    files({"a.txt": "1\n2\n", "b.txt": "3\n", "copy.pig": copy})
    for name in "ab":
        latin.run("copy.pig", params={"name": name})
    run_on_spark(
        f"a = LOAD 'in/a,in/*,./in/a' USING {loader}() AS (n:int); t = LIMIT a 99; STORE t INTO 'out/all';",
        {},
    )
    assert in_any_order(stored("out")) == {"all": list("1112223")}


@pytest.mark.parametrize(
    ("storer", "loader"),
    [("PigStorage", "PigStorage"), ("BinStorage", "BinStorage"), ("ParquetStorer", "ParquetLoader")],
)
def test_files_come_in_the_order_of_the_list(storer, loader, run_on_spark, files):
    # Sorted as Spark spells them, or as whole paths, these would be in another order.
    names = ["b", "a/x/y", "a/x y", "a/x!", "a/x%", "a/x+", "a/x^", "a/xé"]
    if storer != "ParquetStorer":
        names.insert(1, "a/w._COPYING_")
    for number, name in enumerate(names):
        copy = f"a = LOAD 'n' AS (n:int); STORE a INTO 'made{number}' USING {storer}();"
        files({"n": f"{number}\n", "copy.pig": copy})
        latin.run("copy.pig")
        files({f"in/{name}": next(Path(f"made{number}").glob("part*")).read_bytes()})
    script = f"a = LOAD 'in/b,in/a,in/b' USING {loader}() AS (n:int); r = RANK a; STORE r INTO '$out/r';"
    run_on_spark(script, {}, params={"out": "spark"})
    latin.run("job.pig", params={"out": "local"})
    ranked = [f"{rank}\t{n}" for rank, n in enumerate([*range(len(names)), 0], 1)]
    assert stored("spark") == stored("local") == {"r": ranked}


def test_a_sorted_relation_that_is_cached_is_cut_by_position(run_on_spark):
    script = f"{LOAD} b = FOREACH a GENERATE n; o = ORDER b BY n DESC; t = LIMIT o 4; STORE t INTO 'top';"
    run_on_spark(f"{script} STORE o INTO 'all';", ROWS)
    assert stored(".") == {"all": list("987654321"), "top": list("9876")}
    # On one machine the partitions arrive in order, so only the code shows that a cluster is safe.
    assert "pig.first_rows(" in latin.translate("job.pig", to="pyspark")


def in_several_files(text):
    """Cut a file in three. The first part is the shortest, so that Spark would read it last."""
    lines = text.splitlines(keepends=True)
    cuts = {"a": lines[:1], "b": lines[1 : len(lines) // 2], "c": lines[len(lines) // 2 :]}
    return {name: "".join(part) for name, part in cuts.items()}


def inputs_to_cut(case):
    loaded = [name for name in case["files"] if f"load '{name}'" in case["script"].lower()]
    return [name for name in loaded if case["files"][name].count("\n") > 3]


ORDERED = [
    case
    for case in read_cases(*SCRIPT_CASES)
    if not (case["error"] or is_listed_as_different(case))
    and inputs_to_cut(case)
    and any(word in case["script"].upper() for word in ("ORDER ", "RANK ", "LIMIT "))
]


@pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")
@pytest.mark.parametrize(
    "case", ORDERED if os.environ.get("ALL_SPARK_CASES") else ORDERED[::12], ids=lambda case: case["id"]
)
def test_a_recorded_script_gives_the_same_from_several_files(case, run_on_spark, capsys):
    contents = files_of(case)
    for name in inputs_to_cut(case):
        contents |= {f"{name}/{part}": text for part, text in in_several_files(contents.pop(name)).items()}
    run_on_spark(case["script"], contents, params=case["params"])
    assert_like_pig(case, capsys.readouterr().out)


def test_a_csv_with_a_header_is_read_in_splits(spark, run_on_spark):
    contents = {
        "in/a b": "\ufeffk,n\r\n" + "a,1\r\n" * 9 + "k,n\r\nb,2\r\n",
        "in/c.gz": gzip.compress(b"key,number\nk,n\n"),
        "in/empty": "",
    }
    loader = f"{PIGGYBANK}.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')"
    small = {"spark.sql.sources.binaryFile.maxLength": "16", "spark.sql.files.maxPartitionBytes": "30"}
    with with_settings(spark, small):
        run_on_spark(f"a = LOAD 'in' USING {loader}; STORE a INTO 'out';", contents)
    assert sorted(stored(".")["out"]) == ["a\t1"] * 9 + ["b\t2", "k\tn"]


def test_executors_write_what_spark_has_no_writer_for(spark, run_on_spark, monkeypatch):
    monkeypatch.delattr(type(spark.range(1)), "toLocalIterator")
    script = f"""{LOAD} g = GROUP a BY n % 4; b = FOREACH a GENERATE n % 3, n;
        c = FOREACH g GENERATE group AS k, {{(1)}} AS ones:{{(one:int)}};
        STORE b INTO 'multi' USING {PIGGYBANK}.MultiStorage('multi', '0', 'bz2');
        STORE c INTO 'avro' USING AvroStorage(); STORE c INTO 'parquet' USING ParquetStorer();"""
    run_on_spark(script, ROWS)
    Path("back.pig").write_text(
        """m = LOAD 'multi/1.bz2'; STORE m INTO 'back/ones';
        a = LOAD 'avro' USING AvroStorage(); STORE a INTO 'back/avro';
        p = LOAD 'parquet' USING ParquetLoader(); STORE p INTO 'back/parquet';"""
    )
    latin.run("back.pig")
    groups = [f"{k}\t{{(1)}}" for k in range(4)]
    ones = [f"1\t{n}" for n in (1, 4, 7)]
    assert in_any_order(stored("back")) == {"ones": ones, "avro": groups, "parquet": groups}
    assert [file.name for file in sorted(Path("multi/1.bz2").glob("1*"))] == ["1-0,000.bz2", "1-0,001.bz2"]


def test_pieces_give_the_bytes_again():
    blocks = [b"ab", b"1c1d", b"ef", b"11"]
    assert list(_cut_at(b"1", blocks)) == [b"ab1c", b"def1"]


def test_executors_skip_long_lines(spark, files, monkeypatch):
    files({"in": "abc\nabcd\nabc\r\n" + "x" * 40 + "\nab\r\nabcd"})
    monkeypatch.delattr(HadoopFilesystem, "open")
    with pig.Job(spark, max_line_length=5) as job:
        assert job.load("in", schema="s:chararray").collect() == [("abc",), ("ab",), ("abcd",)]


@pytest.mark.parametrize("path", ["in", "in/*"])
def test_hadoop_is_asked_about_a_folder_and_not_about_each_file(path, spark, files, monkeypatch):
    files({f"in/{n}, é": "1\n" for n in range(60)})
    java, asked = HadoopFilesystem._java, []
    monkeypatch.setattr(HadoopFilesystem, "_java", lambda self, path: asked.append(path) or java(self, path))
    with pig.Job(spark) as job:
        assert len(job.load(path).inputFiles()) == 60
    assert len(asked) < 20


@pytest.mark.parametrize(
    ("path", "other", "is_whole"),
    [
        ("in", "_SUCCESS", True),
        ("in/part-*", "_logs/a", True),
        ("in/part-*", "notes", False),
        ("in", "_day=1/a", False),
        ("in", "_spark_metadata/0", False),
    ],
)
def test_spark_is_given_a_folder_if_it_finds_the_same_files(path, other, is_whole, spark, files, monkeypatch):
    files({f"in/part-{n}": f"{n}\n" for n in range(6)} | {f"in/{other}": "9\n"})
    load, given = DataFrameReader.load, []

    def noting(reader, paths, *more, **options):
        given.extend(paths)
        return load(reader, paths, *more, **options)

    monkeypatch.setattr(DataFrameReader, "load", noting)
    with pig.Job(spark) as job:
        rows = job.load(path, schema="n:int")
        files({"in/part-late": "8\n"})
        assert sorted(n for (n,) in rows.collect()) == list(range(6))
    assert len(given) == (1 if is_whole else 6)


def test_a_folder_is_listed_whatever_the_text_of_a_status(spark, files, monkeypatch):
    files({"in/a; isDirectory=true;": "", "in/b\nc/d": ""})
    folder, entries = HadoopFilesystem(spark).locate("in"), [("a; isDirectory=true;", False), ("b\nc", True)]
    assert folder.entries() == entries
    monkeypatch.setattr("pigjson._targets.spark.running.filesystems._entry_in", lambda _: None)
    assert folder.entries() == entries
