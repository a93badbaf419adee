"""`replace` points a LOAD or STORE at files, and `tables` stands in for HCatalog."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from pigjson import latin
from pigjson._project.file import read_project
from pigjson._project.jobs import tasks_of
from pigjson._script.planning.feeds import plan_in_order
from tests.support import let_stand_for_pigs

HBASE = "org.apache.pig.backend.hadoop.hbase.HBaseStorage('d:name d:n')"
HCAT = "org.apache.hive.hcatalog.pig.HCatLoader()"
JDBC = "org.apache.pig.piggybank.storage.DBStorage('driver', '$URL', '$PASSWORD', 'INSERT')"
EXPORT = "'export' USING PigStorage(',')"
DOUBLE = "b = FOREACH a GENERATE name, n * 2;\nSTORE b INTO 'out';\n"
FROM_HBASE = f"a = LOAD 'hbase://events' USING {HBASE} AS (name:chararray, n:int);\n{DOUBLE}"
REPLACE = ("--replace", f"hbase://events={EXPORT}")
DOUBLED = "x\t2\ny\t4\n"


@pytest.fixture(autouse=True)
def export(files):
    files({"export": "x,1\ny,2\n", "other": "z,3\n"})


def rows_in(folder):
    return "".join(part.read_text() for part in sorted(Path(folder).glob("part-*")))


def succeeded(result):
    assert result.exit_code == 0, result.stderr
    return result.stdout


def run_translation(code, *arguments):
    Path("job.py").write_text(code)
    return subprocess.run([sys.executable, "job.py", *arguments], capture_output=True, text=True)


def test_a_load_reads_the_export_and_keeps_its_own_schema(script):
    succeeded(script("run", FROM_HBASE, *REPLACE))
    assert rows_in("out") == DOUBLED


def test_a_schema_in_the_replacement_wins(script):
    succeeded(script("run", FROM_HBASE, "--replace", f"hbase://events={EXPORT} AS (name, n:double)"))
    assert rows_in("out") == "x\t2.0\ny\t4.0\n"


@pytest.mark.parametrize(
    ("key", "flags"),
    [
        ("$CONN/db.${TABLE}?w=1", []),
        ("${CONN}/db.$TABLE?w=1", ["-p", "CONN=mongodb://h", "-p", "TABLE=t"]),
        ("mongodb://h/db.t?w=1", ["-p", "CONN=mongodb://h", "-p", "TABLE=t"]),
        ("$CONN/db.t?w=1", ["-p", "TABLE=t"]),
        ("LOAD a", []),
        ("load '$CONN/db.$TABLE?w=1' using MongoLoader", []),
        ("USING com.mongodb.MongoLoader", []),
    ],
)
def test_the_ways_to_name_a_load(key, flags, script):
    text = f"a = LOAD '$CONN/db.$TABLE?w=1' USING com.mongodb.MongoLoader() AS (name, n:int);\n{DOUBLE}"
    succeeded(script("run", text, "--replace", f"{key}={EXPORT}", *flags))
    assert rows_in("out") == DOUBLED


def test_a_load_inside_another_statement_is_replaced(script):
    text = f"STORE (FILTER (LOAD 'hbase://events' USING {HBASE} AS (name, n:int)) BY n > 1) INTO 'out';"
    succeeded(script("run", text, *REPLACE))
    assert rows_in("out") == "y\t2\n"


def test_stores_with_one_path_are_told_apart_and_need_no_password(files, script):
    text = f"""
        DEFINE db {JDBC};
        a = LOAD 'export';
        b = LOAD 'other';
        STORE a INTO 'unused' USING db;
        STORE b INTO 'unused' USING {JDBC};
        STORE b INTO 'plain';
    """
    replace = {"unused": "'first'", "STORE b USING DBStorage": "'second'"}
    succeeded(script("run", text, *(f"--replace={key}={value}" for key, value in replace.items())))
    assert [rows_in(each) for each in ("first", "second", "plain")] == ["x,1\ny,2\n", "z,3\n", "z,3\n"]
    [surveyed] = latin.survey(".", replace=replace).scripts
    assert (surveyed.verdict, surveyed.parameters) == ("ready", [])


def test_a_replacement_sees_the_value_that_a_parameter_has_at_its_statement(script):
    text = "".join(
        f"%declare T {name}\na = LOAD 'hbase://$T' USING {HBASE};\nSTORE a INTO 'from_$T';\n"
        for name in ("export", "other")
    )
    succeeded(script("run", text, "--replace", "hbase://$T='$T'"))
    assert (rows_in("from_export"), rows_in("from_other")) == ("x,1\ny,2\n", "z,3\n")


@pytest.mark.parametrize(
    "flags",
    [
        ["--replace", "hbase://$table='$table'"],
        ["--replace", "hbase://export='export'", "--replace", "hbase://other='other' USING TextLoader()"],
    ],
)
def test_each_call_of_a_macro_gets_its_own_replacement(flags, script):
    text = f"""
        DEFINE read(table) RETURNS rows {{ $rows = LOAD 'hbase://$table' USING {HBASE} AS (line); }};
        a = read('export');
        b = read('other');
        STORE a INTO 'first';
        STORE b INTO 'second';
    """
    assert run_translation(succeeded(script("translate", text, *flags))).returncode == 0
    assert (rows_in("first"), rows_in("second")) == ("x,1\ny,2\n", "z,3\n")


def test_a_translation_takes_the_parameters_of_the_replacement(script):
    code = succeeded(
        script("translate", FROM_HBASE, "--replace", "hbase://events='$IN' USING PigStorage(',')")
    )
    assert "# This LOAD is replaced with '$IN' USING PigStorage(',')" in code
    assert run_translation(code, "-p", "IN=other").returncode == 0
    assert rows_in("out") == "z\t6\n"


def test_a_translation_refuses_another_value_than_the_one_that_matched(script):
    text = FROM_HBASE.replace("events", "$TABLE")
    code = succeeded(script("translate", text, "-p", "TABLE=events", *REPLACE))
    done = run_translation(code, "-p", "TABLE=users")
    assert done.returncode and "TABLE" in done.stderr and not Path("out").exists()
    assert run_translation(code).returncode == 0


@pytest.mark.parametrize("flags", [[], ["--plain"]])
def test_pyspark_reads_the_export(flags, script):
    code = succeeded(script("translate", FROM_HBASE, "--to", "pyspark", *flags, *REPLACE))
    body = "\n".join(line for line in code.splitlines() if not line.strip().startswith("#"))
    assert '"export"' in body and "hbase" not in body.lower()


def test_verify_says_what_was_replaced(script):
    succeeded(script("run", FROM_HBASE, *REPLACE))
    let_stand_for_pigs()
    report = succeeded(script("verify", FROM_HBASE, *REPLACE))
    assert f"job.pig:1:1: This LOAD is replaced with {EXPORT}" in report


def test_survey_and_audit_say_what_was_replaced(script, cli):
    note = f"This LOAD is replaced with {EXPORT}"
    assert note in script("audit", FROM_HBASE, *REPLACE).stdout
    assert f"job.pig:1:1: {note}" in succeeded(cli("survey", ".", *REPLACE))
    report = latin.survey(".", replace={"hbase://events": EXPORT})
    assert report.scripts[0].replaced == [f"./job.pig:1:1: {note}"]
    assert "This LOAD is replaced" in report.as_html()


def test_feeds_follow_a_replacement(files, cli):
    files(
        {
            "a_reads.pig": FROM_HBASE,
            "b_writes.pig": f"a = LOAD 'other' USING PigStorage(',');\nSTORE a INTO 'events' USING {HBASE};",
        }
    )
    flags = ["--replace", "hbase://events='events.tsv'", "--replace", "events='events.tsv'"]
    report = json.loads(succeeded(cli("survey", ".", "--json", *flags)))
    assert report["blockers"] == []
    assert report["feeds"] == [{"from": "b_writes.pig", "to": "a_reads.pig", "path": "events.tsv"}]
    succeeded(cli("run", "a_reads.pig", "b_writes.pig", *flags))
    assert rows_in("out") == "z\t6\n"


@pytest.mark.parametrize("command", ["run", "translate", "verify", "audit"])
def test_a_key_that_matches_nothing_is_an_error(command, script):
    result = script(command, FROM_HBASE, *REPLACE, "--replace", "hbase://event='x'")
    assert result.exit_code == 2 and not Path("out").exists()
    assert '"hbase://event", which matches no LOAD or STORE; did you mean hbase://events?' in result.stderr


def test_a_key_at_the_top_of_a_project_may_be_for_a_job_that_is_not_picked(files):
    toml = """name = "shop"
        replace = { "hbase://events" = "'export'" }
        jobs = { events = { script = "events.pig" }, copy = { script = "copy.pig" } }"""
    files({"pigjson.toml": toml, "events.pig": FROM_HBASE, "copy.pig": "a = LOAD 'other'; DUMP a;"})
    [planned] = plan_in_order(tasks_of(read_project("pigjson.toml"), ["copy"], {}))
    assert planned.errors == []


@pytest.mark.parametrize(
    "text", ["", "export", "'export' USING", "'export'; rmf other", "'export' AS (a:nt)"]
)
def test_a_replacement_that_cannot_be_read_is_an_error(text, script):
    result = script("run", FROM_HBASE, "--replace", f"hbase://events={text}")
    assert result.exit_code == 2 and Path("other").exists()
    assert 'job.pig:1:10: can\'t read the replacement of "hbase://events"' in result.stderr


def test_two_keys_for_one_load_are_an_error(script):
    result = script("run", FROM_HBASE, *REPLACE, "--replace", "hbase://events/='other'")
    assert result.exit_code == 2 and "for this LOAD; keep one" in result.stderr


@pytest.mark.parametrize("text", [FROM_HBASE, "a = LOAD 'export'; STORE a INTO 'x' USING com.shop.Queue();"])
def test_the_error_for_a_database_or_a_java_storer_names_replace(text, script):
    result = script("run", text)
    assert result.exit_code == 2 and "--replace" in result.stderr


@pytest.mark.parametrize("table", ["orders", "default.Orders"])
def test_a_table_plans_with_its_schema_and_runs_with_an_export(table, script):
    text = f"a = LOAD 'orders' USING {HCAT};\n{DOUBLE}"
    schema = ("--table", f"{table}=name:chararray, n:int")
    result = script("run", text, *schema)
    assert result.exit_code == 2 and "--replace" in result.stderr and "errors" not in result.stderr
    succeeded(script("run", text, *schema, "--replace", f"orders={EXPORT}"))
    assert rows_in("out") == DOUBLED


def test_a_survey_says_that_a_table_needs_spark_and_no_code(files):
    copy = f"a = LOAD 't' USING {HCAT}; STORE a INTO 'u' USING org.apache.hive.hcatalog.pig.HCatStorer();"
    files({"jobs/copy.pig": copy, "jobs/own.pig": f"{copy} STORE a INTO 'v' USING com.shop.Queue();"})
    copying, own = latin.survey("jobs").scripts
    assert (copying.verdict, own.verdict) == ("spark_only", "needs_code")
    assert copying.blockers == ["a table, which needs Spark or replace"]
    assert all("--to pyspark" in each and "--replace" in each for each in copying.messages)


def test_as_renames_the_columns_of_a_table_and_leaves_their_types(script):
    text = f"a = LOAD 's.t' USING {HCAT} AS (name, n);\n{DOUBLE}"
    succeeded(script("run", text, "--table", "s.t=a:chararray, b:double", "--replace", f"s.t={EXPORT}"))
    assert rows_in("out") == "x\t2.0\ny\t4.0\n"


@pytest.mark.parametrize(
    ("table", "error"),
    [
        ("s.u=a:int, b:int", '"s.u", which matches no LOAD with HCatLoader'),
        ("s.t=a:nt", "can't read the schema of the table s.t"),
        ("s.t=a:int", "AS has 2 fields, but the table s.t has 1"),
    ],
)
def test_a_wrong_table_is_an_error(table, error, script):
    result = script("run", f"a = LOAD 's.t' USING {HCAT} AS (name, n);\n{DOUBLE}", "--table", table)
    assert result.exit_code == 2 and error in result.stderr
