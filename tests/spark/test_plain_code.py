"""The steps and inputs of `--plain` jobs, against Pig's results. `.ci/run` runs these on Spark 3.5 too."""

import re

import pytest

from pigjson import latin
from tests.support import SCRIPT_CASES, assert_like_pig, files_of, read_cases

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")]

RECORDED = (
    "biginteger_modulo",
    "biginteger_plus_double",
    "csv_repeated_header",
    "subtract-null-bag",
    "job-geo-grid",
    "job-leaderboard-with-macro",
    "job-stock-reconciliation",
    "flatten-map",
    "eb-bad-casts-through-chararray",
    "eb-bad-lines-are-skipped",
    "regex-extract",
    "define_builtin_with_arguments",
    "regex_lone_brace_is_null",
    "todate_offset_seconds",
    "size-of-each-type",
    "pigstorage-bytes-to-numbers",
    "cast-chararray-to-numbers",
    "eb-flatten-untyped-scalar",
    "filter-tuple-equality",
)
CASES = {case["id"]: case for case in read_cases(*SCRIPT_CASES)}
LOAD = "a = LOAD 'in' AS (i:int, d:double, s:chararray, day:chararray, stamp:chararray);"
ROWS = "2147483647\t-2.5\tyes-no--\t4/03/2031\tTue Mar 04 23:05:09 +0000 2031\n"
ROWS += "\t0.5\tTrue\t31/12/2029\tMon December 31 01:00:00 +00:00 2029\n"


@pytest.fixture
def in_tokyo(spark):
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield
    spark.conf.unset("spark.sql.session.timeZone")


@pytest.mark.parametrize("name", RECORDED)
def test_a_plain_job_gives_what_pig_gave(name, run_on_spark, capsys):
    case = CASES[name]
    run_on_spark(case["script"], files_of(case), params=case["params"], plain=True)
    assert_like_pig(case, capsys.readouterr().out)


@pytest.mark.parametrize(
    "statements",
    [
        "t = FOREACH a GENERATE ToDate(day, 'dd/MM/YYYY') AS x,"
        "ToDate(stamp, 'EEE MMM dd HH:mm:ss Z YYYY') AS y;"
        "r = FOREACH t GENERATE x, GetHour(y), ToString(y, 'YYYY-MM [EEE] h a ZZ'), ToString(x, 'xxxx-ww e'),"
        "MonthsBetween(x, ToDate(0L)), YearsBetween(ToDate(0L), y), GetHour(ToDate(0L));",
        "r = FOREACH a GENERATE i + 1, i / 0, (i > 0 ? 'y' : 'n'), (int)(d * 1e10), (boolean)s AS b, (int)s,"
        "ROUND(d), FLOOR(d), LOG(d), SUBSTRING(s, 5, 7), STRSPLIT(s, '-'), REGEX_EXTRACT(s, 'e(x*)s', 1),"
        "(biginteger)d AS whole, (biginteger)(bigdecimal)d AS cut, (bigdecimal)d AS exact;",
        "n = FOREACH (GROUP a ALL) GENERATE MAX(a.d) AS top; r = FOREACH a GENERATE TOBAG(s), d / n.top;",
        "r = FOREACH a GENERATE INDEXOF(s, 'e', -1), INDEXOF(s, '-', 4), INDEXOF(s, 'e', (int)d),"
        "ToDate(day, 'DD/MM/YYYY'), ToDate(CONCAT(REPLACE(day, '.*/', ''), '0714'), 'YYYYMMDD');",
    ],
    ids=["dates", "values", "scalar", "odd arguments"],
)
def test_a_plain_job_agrees_with_the_local_engine(statements, in_tokyo, spark, run_on_spark, capsys):
    run_on_spark(f"{LOAD} {statements} DUMP r;", {"in": ROWS}, plain=True)
    on_spark = capsys.readouterr().out.splitlines()
    latin.run("job.pig")
    assert sorted(on_spark) == sorted(capsys.readouterr().out.splitlines()) != []
    assert spark.conf.get("spark.sql.session.timeZone") == "Asia/Tokyo"


def test_a_general_difference_is_said_once_and_a_particular_one_at_its_cause(files):
    steps = "b = FILTER a BY d == 0.0; c = FILTER b BY d < 0.0; r = FOREACH c GENERATE ToDate(s); DUMP r;"
    files({"job.pig": f"{LOAD} {steps}"})
    _, docstring, code = latin.translate("job.pig", to="pyspark", plain=True).split('"""', 2)
    assert docstring.count("-0.0") == 1 and "-0.0" not in code
    assert "# Differs from Pig: in ToDate" in code


@pytest.mark.parametrize(("key", "has_comment"), [("t", True), ("TOTUPLE(n, 1)", False), ("(n, t)", False)])
def test_a_key_that_may_be_a_null_tuple_has_a_comment(key, has_comment, files):
    files({"job.pig": f"a = LOAD 'in' USING JsonLoader('n:int, t:(x:int)'); g = GROUP a BY {key}; DUMP g;"})
    code = latin.translate("job.pig", to="pyspark", plain=True)
    assert ("# Differs from Pig: a null tuple as the key" in code) == has_comment


def test_a_search_from_a_start_for_what_may_be_empty_has_a_comment(files):
    files({"job.pig": f"{LOAD} r = FOREACH a GENERATE INDEXOF(s, day, 2); DUMP r;"})
    assert "empty text" in latin.translate("job.pig", to="pyspark", plain=True)


def test_odd_whole_numbers_are_read_as_pig_does(run_on_spark, capsys):
    texts = [".", "-.", "1.5L", "NaN", "nan", "-2.147483648e9", 2**31, -(2**31) - 1, 2**63, -(2**63)]
    script = """a = LOAD 'in' AS (s:chararray, b);
        r = FOREACH a GENERATE s, (int)s AS si, (long)s AS sl, (int)b AS bi, (long)b AS bl; DUMP r;"""
    run_on_spark(script, {"in": "".join(f"{text}\t{text}\n" for text in texts)}, plain=True)
    on_spark = sorted(capsys.readouterr().out.split())
    latin.run("job.pig")
    assert on_spark == sorted(capsys.readouterr().out.split()) != []


@pytest.mark.parametrize(("divisor", "is_said"), [("i", True), ("2", False)])
def test_the_docstring_tells_of_a_divisor_that_may_be_zero(divisor, is_said, files):
    files({"job.pig": f"{LOAD} r = FOREACH a GENERATE i % {divisor}; DUMP r;"})
    assert ("% 0 gives null" in latin.translate("job.pig", to="pyspark", plain=True)) == is_said


FILES = {
    "in/a": "1\n",
    "in/empty": "",
    "in/sub/b [1] %20*": "2\n",
    "in/_x=1/c": "3\n",
    "in/_logs/d": "4\n",
    "in/_y=2": "5\n",
    "only/_x=1/e": "6\n",
}


@pytest.mark.parametrize(
    ("path", "numbers"),
    [
        ("in", "12"),
        ("in/*", "12"),
        ("in/a,in/a", "11"),
        ("in,in/s*,{in/a,in/sub}", "11222"),
        ("in/_x=1,in/*/d", "34"),
        ("only", ""),
    ],
)
def test_a_job_reads_the_files_that_pig_reads_and_as_often(path, numbers, run_on_spark, capsys):
    run_on_spark(f"a = LOAD '{path}' AS (n:int); DUMP a;", FILES, plain=True)
    on_spark = sorted(capsys.readouterr().out.split())
    latin.run("job.pig")
    assert on_spark == sorted(capsys.readouterr().out.split()) == [f"({n})" for n in numbers]


def test_a_csv_file_that_is_named_twice_loses_its_header_twice(run_on_spark, capsys):
    loader = (
        "org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')"
    )
    run_on_spark(f"a = LOAD 'in,in' USING {loader} AS (k); DUMP a;", {"in": "k\nx\n"}, plain=True)
    assert capsys.readouterr().out == "(x)\n(x)\n"


@pytest.mark.parametrize(("path", "name"), [("in", "in/b._COPYING_"), ("in", "in/b.bz"), ("in/a,_b", "_b")])
def test_a_file_that_only_pig_can_read_stops_the_job(path, name, run_on_spark):
    with pytest.raises(OSError, match=f"Pig reads .*/{re.escape(name)}, but Spark can't"):
        run_on_spark(f"a = LOAD '{path}' AS (n:int); DUMP a;", {"in/a": "1\n", name: "2\n"}, plain=True)


def test_a_pattern_that_matches_only_hidden_names_stops_the_job(run_on_spark):
    with pytest.raises(OSError, match="matches only hidden names"):
        run_on_spark("a = LOAD 'in/*' AS (n:int); DUMP a;", {"in/_temporary/0/a": "1\n"}, plain=True)
