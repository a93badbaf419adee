"""HCatLoader and HCatStorer, on the session's own catalog."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from pigjson import PigJsonError, latin
from tests.support import imported

LOADER = "org.apache.hive.hcatalog.pig.HCatLoader()"
STORER = "org.apache.hive.hcatalog.pig.HCatStorer"
PETS = (
    "name:chararray, legs:int, price:bigdecimal, born:datetime, tags:{(tag:chararray)}, "
    "home:(city:chararray, class:int), notes:map[], day:chararray"
)
PETS_IN_SQL = (
    "name string, legs tinyint, price decimal(6,3), born date, tags array<string>, "
    "home struct<city:string,class:int>, notes map<string,string>, day string"
)
both_forms = pytest.mark.parametrize("plain", [False, True])


@pytest.fixture(scope="module")
def shop(spark):
    spark.sql("CREATE DATABASE shop")
    spark.sql(f"CREATE TABLE shop.pets ({PETS_IN_SQL}) USING parquet PARTITIONED BY (day)")
    spark.sql("""INSERT INTO shop.pets VALUES
        ('rex', 4, 10.5, date '2020-02-03', array('a', 'b'), struct('Oslo', 1), map('k', 'v'), 'mon'),
        ('tim', NULL, NULL, NULL, NULL, NULL, NULL, 'tue')""")
    yield
    spark.sql("DROP DATABASE shop CASCADE")


@pytest.fixture
def new_table(spark, shop):
    def create(columns, rest=""):
        spark.sql(f"CREATE TABLE shop.new ({columns}) USING parquet {rest}")
        return lambda: sorted(map(tuple, spark.table("shop.new").collect()), key=str)

    yield create
    spark.sql("DROP TABLE IF EXISTS shop.new")


def translated(files, script, **options):
    files({"job.pig": script})
    return latin.translate("job.pig", to="pyspark", **options)


@pytest.mark.spark
def test_a_table_has_pigs_values(shop, run_on_spark):
    script = "a = LOAD 'shop.pets' USING org.apache.hcatalog.pig.HCatLoader(); STORE a INTO 'out';"
    run_on_spark(script, {}, tables={"shop.pets": PETS})
    assert sorted(line for part in Path("out").glob("part*") for line in part.read_text().splitlines()) == [
        "rex\t4\t10.5\t2020-02-03T00:00:00.000Z\t{(a),(b)}\t(Oslo,1)\t[k#v]\tmon",
        "tim\t\t\t\t\t\t\ttue",
    ]


@pytest.mark.spark
@both_forms
def test_a_copy_has_the_same_rows_and_is_not_made_twice(plain, spark, new_table, run_on_spark):
    rows = new_table(PETS_IN_SQL, "PARTITIONED BY (day)")
    script = f"a = LOAD 'shop.pets' USING {LOADER}; STORE a INTO 'shop.new' USING {STORER}();"
    run_on_spark(script, {}, tables={"shop.pets": PETS}, plain=plain)
    with pytest.raises((PigJsonError, ValueError), match=r"shop.new/day=\w+ has rows already"):
        run_on_spark(script, {}, tables={"shop.pets": PETS}, plain=plain)
    assert rows() == sorted(map(tuple, spark.table("shop.pets").collect()), key=str)


@pytest.mark.spark
@pytest.mark.usefixtures("run_on_spark")
@both_forms
def test_columns_go_by_name_and_what_is_out_of_range_is_null(plain, spark, files, new_table):
    rows = new_table(
        "n tinyint, absent int, price decimal(3,1), born date, year int, shop string",
        "PARTITIONED BY (year, shop)",
    )
    files({"in": "x\t1.5\t1\t2020-01-02T00:00:00Z\ny\t1.55\t300\t2020-01-02T03:00:00Z\n"})
    script = f"""a = LOAD 'in' AS (shop:chararray, price:bigdecimal, n:int, born:datetime);
    STORE a INTO 'shop.new' USING {STORER}('year=$YEAR');"""
    imported(translated(files, script, plain=plain))["main"](spark, YEAR="2024")
    assert rows() == [
        (1, None, Decimal("1.5"), date(2020, 1, 2), 2024, "x"),
        (None, None, None, None, 2024, "y"),
    ]


@pytest.mark.spark
def test_a_load_does_not_see_what_the_job_adds_later(spark, new_table, run_on_spark):
    rows = new_table("n int, day string", "PARTITIONED BY (day)")
    spark.sql("INSERT INTO shop.new VALUES (1, 'a')")
    script = f"""a = LOAD 'shop.new' USING {LOADER} AS (number, day); b = FOREACH a GENERATE number AS n;
    STORE b INTO 'shop.new' USING {STORER}('day=b'); STORE b INTO 'shop.new' USING {STORER}('day=a');"""
    run_on_spark(script, {}, tables={"shop.new": "n:int, day:chararray"})
    assert rows() == [(1, "a"), (1, "a"), (1, "b")]


@pytest.mark.spark
def test_a_table_that_does_not_fit_is_refused_and_stays_as_it_is(spark, new_table):
    from pigjson.spark import pig

    rows = new_table("n tinyint, day int", "PARTITIONED BY (day) TBLPROPERTIES ('immutable'='true')")
    spark.sql("INSERT INTO shop.new VALUES (1, 1)")
    job, frame = pig.Job(spark), spark.sql("SELECT 300 AS n")
    for name, schema, error in [
        ("shop.none", "n int", "has no table shop.none"),
        ("shop.new", "day int, n int", r"has \(n, day\), but is declared with \(day, n\)"),
        ("shop.new", "n long, day int", "shop.new.n is tinyint, but is declared as bigint"),
    ]:
        with pytest.raises(PigJsonError, match=error):
            job.load_table(name, schema)
    for schema, partition, error in [
        ("n long", "day=2", "shop.new.n is tinyint, but the relation has bigint"),
        ("m int", "day=2", "has no column m"),
        ("n int", "", "partitioned by day, which is neither given"),
        ("n int", "n=2", "not partitioned by n"),
        ("n int", "day=", "is written key=value"),
        ("n int", "day=x", "is int, which can't be 'x'"),
        ("n int", "day=1", "shop.new/day=1 has rows already"),
    ]:
        with pytest.raises(PigJsonError, match=error):
            job.store_table(frame, "shop.new", schema, partition)
    with pytest.raises(Exception, match=r"300 is out of the range of shop.new.n"):
        job.store_table(frame, "shop.new", "n int", "day=2", fail_out_of_range=True)
    with pytest.raises(PigJsonError, match="may not change under --output-dir"):
        pig.Job(spark, output_dir="trial").store_table(frame, "shop.new", "n int", "day=2")
    assert rows() == [(1, 1)]


@both_forms
@pytest.mark.parametrize(
    ("schema", "arguments", "options", "error"),
    [
        ("", "", {}, "needs the fields of the relation"),
        ("AS (Name:int)", "", {}, "rename it with AS name"),
        ("AS (n:biginteger)", "", {}, "a table has no type"),
        ("AS (n:int)", "'', 'n:long'", {}, "but the relation is"),
        ("AS (n:int)", "'', '', '-x'", {}, "only option"),
        ("AS (n:int)", "", {"output_dir": "trial"}, "no table may change under --output-dir"),
        ("AS (n:datetime)", "", {"timezone": "Asia/Tokyo"}, "another time zone"),
    ],
)
def test_a_store_that_cannot_work_is_not_translated(schema, arguments, options, error, plain, files):
    script = f"a = LOAD 'in' {schema}; STORE a INTO 't' USING {STORER}({arguments});"
    with pytest.raises(PigJsonError, match=error):
        translated(files, script, plain=plain, **options)


def test_a_load_needs_the_tables_columns(files):
    with pytest.raises(PigJsonError, match="--table NAME=SCHEMA"):
        translated(files, f"a = LOAD 't' USING {LOADER}; DUMP a;")


def test_without_spark_a_table_needs_replace(files):
    files({"in": "1\n", "job.pig": f"a = LOAD 'in' AS (n:int); STORE a INTO 't' USING {STORER}();"})
    with pytest.raises(PigJsonError, match=r"only by a Spark job.*--replace"):
        latin.run("job.pig")
