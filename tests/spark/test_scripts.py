"""Scripts translated with `--to pyspark`, against what Pig printed and stored."""

from pathlib import Path

import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import PythonException

from pigjson import PigJsonError, latin
from tests.support import assert_like_pig, each_case, read_released

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")]


@pytest.fixture
def run_job(spark):
    def run(code):
        # The JVM keeps the working folder that it started in.
        hadoop = spark._jvm.org.apache.hadoop.fs
        hadoop.FileSystem.get(spark._jsc.hadoopConfiguration()).setWorkingDirectory(
            hadoop.Path(str(Path.cwd()))
        )
        namespace = {"__name__": "job"}
        exec(code, namespace)
        namespace["main"]()

    yield run
    for name in ("spark.sql.ansi.enabled", "spark.sql.caseSensitive"):
        spark.conf.unset(name)


@pytest.fixture
def run_on_spark(run_job, files):
    def run(script, contents, **options):
        files({**contents, "job.pig": script})
        run_job(latin.translate("job.pig", to="pyspark", **options))

    return run


@each_case("scripts.jsonl")
def test_spark_gives_what_pig_gave(case, run_on_spark, capsys):
    if case["error"]:
        # A parameter without a value is an argument that main() misses.
        errors = TypeError if "parameter" in case["error"] else (PigJsonError, PythonException, Py4JJavaError)
        with pytest.raises(errors):
            run_on_spark(case["script"], case["files"], params=case["params"])
    else:
        run_on_spark(case["script"], case["files"], params=case["params"])
        assert_like_pig(case, capsys.readouterr().out)


@pytest.mark.parametrize(
    "case", read_released("spark/released_translations.jsonl.gz"), ids=lambda case: case["id"]
)
def test_jobs_that_a_release_emitted_still_run(case, run_job, files, capsys):
    files(case["files"])
    run_job(case["code"])
    assert_like_pig(case, capsys.readouterr().out)


EDGES = '{"k":"a","i":2147483647,"d":-0.0,"s":"x-y"}\n{"k":"a","i":-7,"d":0.0,"s":"z"}\n'
EDGES += '{"k":null,"i":null,"d":2.5,"s":null}\n'


@pytest.mark.parametrize(
    "statements",
    [
        "r = FOREACH a GENERATE i + 1, i / 2, i % 4, -i, ABS(i), (int)(d * 1e10), (chararray)i, i / 0;",
        "n = FOREACH a GENERATE SQRT(d - 1) AS x; r = FOREACH n GENERATE (x > 0 ? 1 : 0), x == x;",
        "n = FOREACH a GENERATE SQRT(d - 1) AS x; r = FOREACH (GROUP n ALL) GENERATE MIN(n.x), MAX(n.x);",
        "r = FOREACH (GROUP a BY UPPER(TRIM(k))) GENERATE group, SUM(a.i) * 2;",
        "r = FOREACH (GROUP a BY (k, 1)) GENERATE group;",
        "n = FOREACH a GENERATE i, FLATTEN(STRSPLIT(s, '-')) AS (x, y); r = ORDER n BY y;",
        "b = FOREACH a GENERATE k AS K, k, d; r = JOIN a BY (k, 1) FULL, b BY (K, 1);",
        "b = a; r = FOREACH (JOIN a BY k, b BY k) GENERATE a::i, b::i;",
        "n = FOREACH (GROUP a ALL) GENERATE MAX(a.d) AS top; r = FOREACH a GENERATE s, d / n.top;",
        "n = FOREACH (GROUP a ALL) GENERATE COUNT(a) AS known; o = ORDER a BY i; r = LIMIT o n.known;",
        "all_rows = SAMPLE a 1.0; no_rows = SAMPLE a 0.0; r = UNION all_rows, no_rows;",
        "ASSERT a BY d >= 0; r = FOREACH a GENERATE s;",
    ],
)
def test_spark_agrees_with_the_local_runtime_where_its_own_rules_differ(statements, run_on_spark, capsys):
    load = "a = LOAD 'in' USING JsonLoader('k:chararray, i:int, d:double, s:chararray');"
    run_on_spark(f"{load} {statements} DUMP r;", {"in": EDGES})
    on_spark = capsys.readouterr().out.splitlines()
    latin.run("job.pig")
    assert sorted(on_spark) == sorted(capsys.readouterr().out.splitlines()) != []


def test_a_failed_assertion_fails_the_job_and_stores_nothing(run_on_spark):
    script = "a = LOAD 'in' USING JsonLoader('k:chararray, i:int'); ASSERT a BY i > 0, 'below one';"
    with pytest.raises((PythonException, Py4JJavaError), match="below one"):
        run_on_spark(f"{script} STORE a INTO 'out';", {"in": '{"k":"a","i":1}\n{"k":"b","i":-7}\n'})
    assert not Path("out").exists()
