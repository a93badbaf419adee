"""`translate` for a project, and the package that comes out."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import fastavro
import pytest

from pigjson import PigJsonError, latin
from tests.support import ROOT, run_command, write_files

pytestmark = pytest.mark.slow

ESTATE = {
    "pigjson.toml": """
name = "shop"
udfs = ["udfs.py"]
import_path = ["macros"]
map_path = { "/data" = "samples" }

[jobs.report]
script = "report.pig"

[jobs.clean-up]
script = "clean.pig"

[jobs.lonely]
script = "lonely.pig"
""",
    "macros/common.pig": "DEFINE paid(rows) RETURNS out { $out = FILTER $rows BY price > 0; };",
    "clean.pig": """
IMPORT 'common.pig';
orders = LOAD '/data/orders' AS (sku:chararray, price:int);
good = paid(orders);
loud = FOREACH good GENERATE com.shop.Shout(sku) AS sku, price;
STORE loud INTO '/work/$DAY/clean';
""",
    "report.pig": """
clean = LOAD '/work/$DAY/clean' AS (sku:chararray, price:int);
totals = FOREACH (GROUP clean BY sku) GENERATE group AS sku, SUM(clean.price) AS total;
rmf /work/$DAY/totals
STORE totals INTO '/work/$DAY/totals' USING PigStorage(',');
""",
    "lonely.pig": "a = LOAD '/data/$WHAT' AS (x:int); b = FOREACH a GENERATE x + 1 AS y;\n"
    "STORE b INTO '/work/b';",
    "udfs.py": "@outputSchema('sku:chararray')\ndef Shout(text):\n    return text.upper()\n",
    "samples/orders/part-0.gz": gzip.compress(b"a\t1\nb\t0\na\t2\n" + b"c\t5\n" * 100),
    "samples/numbers": "1\n",
}


def python(*words, cwd):
    path = os.pathsep.join([str(ROOT), *os.environ.get("PYTHONPATH", "").split(os.pathsep)])
    environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", *map(str, words)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)


def translated(tmp_path, files=ESTATE, **options):
    write_files(tmp_path / "estate", files)
    return latin.translate(project=tmp_path / "estate/pigjson.toml", saved_as=tmp_path / "out", **options)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def assert_passes(*words, cwd):
    done = python(*words, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_stands_alone(tmp_path, tests):
    """With the estate gone, the package passes its checks and its tests."""
    shutil.rmtree(tmp_path / "estate")
    out = tmp_path / "out"
    assert [file for file in out.rglob("*.py") if str(tmp_path) in file.read_text()] == []
    assert_passes("ruff", "check", ".", cwd=out)
    assert_passes("ruff", "format", "--check", ".", cwd=out)
    assert_passes("mypy", "--strict", ".", cwd=out)
    assert f"{tests} passed" in assert_passes("pytest", "-q", cwd=out)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    assert translated(folder).ok
    return folder / "out"


def run_shop(package, tmp_path, *words):
    paths = [f"--map-path=/data={package.parent}/estate/samples", f"--map-path=/work={tmp_path}/work"]
    return python("shop", *words, *paths, cwd=package)


def test_the_package_stands_without_the_estate_and_installs(tmp_path):
    report = translated(tmp_path, airflow=True)
    assert report.jobs.index("clean-up") < report.jobs.index("report")
    assert report.tested_by_schema == {"lonely": "none of its data is at hand"}
    assert_stands_alone(tmp_path, 3)

    assert_passes("pip", "install", "--no-deps", "--target", tmp_path / "site", ".", cwd=tmp_path / "out")
    write_files(tmp_path, {"data/orders": "x\t3\n"})
    paths = [f"--map-path=/data={tmp_path}/data", f"--map-path=/work={tmp_path}/work"]
    assert_passes("shop", "clean-up", "report", "-p", "DAY=1", *paths, cwd=tmp_path / "site")
    assert (tmp_path / "work/1/totals/part-r-00000").read_text() == "X,3\n"


def with_jobs_that_reach_out(live):
    """Add two jobs that share their helpers, and that change tables and the folder `live` in every way."""
    hcatalog, piggybank = "org.apache.hive.hcatalog.pig", "org.apache.pig.piggybank.storage"
    job = '[jobs.{0}]\nscript = "{0}.pig"\ntables = {{ pets = "n:int" }}\n'
    copy = f"""a = LOAD 'pets' USING {hcatalog}.HCatLoader();
        rmf {live}/old
        STORE a INTO 'copy' USING {hcatalog}.HCatStorer();"""
    return ESTATE | {
        "pigjson.toml": ESTATE["pigjson.toml"] + job.format("pets") + job.format("export"),
        "pets.pig": copy,
        "export.pig": f"""{copy} DUMP a;
            STORE a INTO '{live}/json' USING JsonStorage(); STORE a INTO '{live}/orc' USING OrcStorage();
            STORE a INTO '{live}/by' USING {piggybank}.MultiStorage('{live}/by', '0');""",
    }


@pytest.mark.spark
@pytest.mark.parametrize("plain", [False, True])
def test_a_package_of_pyspark(tmp_path, tmp_path_factory, plain):
    live = tmp_path_factory.mktemp("live")
    (live / "old").touch()
    report = translated(tmp_path, with_jobs_that_reach_out(live), to="pyspark", plain=plain)
    assert report.ok, report
    out = tmp_path / "out"
    assert (out / "tests/data/report/totals.expected").read_text() == "A,3\nC,35\n"
    assert "$DAY" in python("shop", "report", cwd=out).stderr
    assert "DYA" in python("shop", "report", "-p", "DAY=1", "-p", "DYA=1", cwd=out).stderr
    if plain:
        assert [file.name for file in out.rglob("*.py") if "import pigjson" in file.read_text()] == []
        assert [file.name for file in out.rglob("*.py") if "from pigjson" in file.read_text()] == []
    else:
        run_shop(out, tmp_path, "report", "clean-up", "-p", "DAY=1", "--output-dir", tmp_path / "new")
        lines = [part.read_text() for part in (tmp_path / "new/work/1/totals").glob("part-*")]
        assert sorted("".join(lines).split()) == ["A,3", "C,500"]
    assert_stands_alone(tmp_path, 9)
    assert os.listdir(live) == ["old"]


def test_a_fed_job_is_tested_on_what_the_first_rows_give(package):
    assert (package / "tests/data/report/totals.expected").read_text() == "A,3\nC,35\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "test"),
    [
        ("udfs/udfs.py", "upper", "lower", "test_loud"),
        ("jobs/report.py", "fn.SUM", "fn.COUNT", "test_totals"),
        ("jobs/report.py", 'PigStorage(",")', 'PigStorage(";")', "test_totals"),
        ("jobs/lonely.py", "y=", "z=", "test_b"),
    ],
)
def test_the_tests_can_fail(package, tmp_path, file, old, new, test):
    shutil.copytree(package, tmp_path / "copy")
    edit(tmp_path / "copy/shop" / file, old, new)
    output = python("pytest", "-q", cwd=tmp_path / "copy").stdout
    assert f"::{test} " in output and "1 failed, 2 passed" in output


def test_under_output_dir_a_job_reads_the_new_output_of_the_one_before(package, tmp_path):
    write_files(
        tmp_path, {"work/1/clean/part-0": "old\t1\n", "all.params": "DAY = 1\nWHAT = numbers\nX = 2\n"}
    )
    done = run_shop(
        package, tmp_path, "--param-file", tmp_path / "all.params", "--output-dir", tmp_path / "new"
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "new/work/1/totals/part-r-00000").read_text() == "A,3\nC,500\n"
    assert (tmp_path / "work/1/clean/part-0").read_text() == "old\t1\n"


def test_a_second_run_needs_overwrite(package, tmp_path):
    flags = [[], [], ["--overwrite"]]
    done = [run_shop(package, tmp_path, "clean-up", "-p", "DAY=1", *each) for each in flags]
    assert [each.returncode == 0 for each in done] == [True, False, True]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-p DAY=1", "$WHAT of lonely has no value"),
        ("clean-up -p DAY=", "$DAY of clean-up has no value"),
        ("clean-up -p DAY=1 -p DAYS=2", "no job takes the parameter DAYS"),
        ("clean-up reprot -p DAY=1", "there is no job reprot"),
        ("clean-up -p DAY=1 --map-path /x", "OLD=NEW"),
    ],
)
def test_a_wrong_call_stops_before_any_job_runs(package, tmp_path, words, message):
    done = run_shop(package, tmp_path, *words.split())
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "work").exists()


def test_a_second_translation_keeps_edits_and_updates_the_rest(tmp_path):
    translated(tmp_path)
    job, test = tmp_path / "out/shop/jobs/lonely.py", tmp_path / "out/tests/test_lonely.py"
    edit(job, "def main", "# mine\ndef main")
    test.write_bytes(test.read_bytes().replace(b"\n", b"\r\n"))
    report = translated(tmp_path)
    assert report.ok and report.kept == ["shop/jobs/lonely.py"] and "shop/jobs/lonely.py" in str(report)

    changed = ESTATE | {"lonely.pig": ESTATE["lonely.pig"].replace("AS y", "AS z")}
    for _ in range(2):
        report = translated(tmp_path, changed)
        assert not report.ok and report.to_merge == ["shop/jobs/lonely.py"]
    assert "# mine" in job.read_text() and "z:int" in test.read_text()
    assert "z=" in Path(f"{job}.new").read_text()

    toml = ESTATE["pigjson.toml"].partition("[jobs.lonely]")[0]
    report = translated(tmp_path, ESTATE | {"pigjson.toml": toml})
    assert report.removed == ["tests/test_lonely.py"] and job.exists()
    assert not report.ok and report.left_over == ["shop/jobs/lonely.py"] and not report.kept


@pytest.mark.parametrize("given", [{"params": {"DB_PASSWORD": 'hunter"22'}}, {"param_files": "db.params"}])
def test_a_password_is_not_written_into_a_package(tmp_path, monkeypatch, given):
    script = "a = LOAD 'in' AS (x); b = FOREACH a GENERATE x, '$DB_PASSWORD' AS y; STORE b INTO 'b';"
    files = ESTATE | {"lonely.pig": script, "db.params": "DB_PASSWORD = hunter22\n"}
    write_files(tmp_path / "estate", files)
    monkeypatch.chdir(tmp_path / "estate")
    with pytest.raises(PigJsonError, match="DB_PASSWORD names a password"):
        translated(tmp_path, files, **given)
    assert not (tmp_path / "out").exists()
    assert translated(tmp_path, files, job="lonely").ok


def test_choosing_jobs_takes_no_other_out_of_a_package(tmp_path):
    translated(tmp_path)
    done = run_command("translate", "-o", "../out", "--job", "lonely", cwd=tmp_path / "estate")
    assert done.returncode == 2 and b"shop/jobs/clean_up.py" in done.stderr
    assert (tmp_path / "out/shop/jobs/report.py").exists()


def test_a_file_that_was_there_before_is_not_overwritten(tmp_path):
    write_files(tmp_path, {"out/README.md": "ours"})
    assert translated(tmp_path).to_merge == ["README.md"]
    assert (tmp_path / "out/README.md").read_text() == "ours"


def test_a_job_that_cannot_be_translated_is_named_and_never_skipped(tmp_path):
    write_files(tmp_path, ESTATE | {"lonely.pig": "STORE nothing INTO 'x';"})
    done = run_command("translate", "-o", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert b"2 of 3 jobs" in done.stdout and b"lonely.pig:1:7" in done.stdout
    done = python("shop", "-p", "DAY=1", "--output-dir", tmp_path / "new", cwd=tmp_path / "out")
    assert done.returncode == 2 and "aren't translated yet: lonely" in done.stderr


def test_jython_avro_chance_and_commands(tmp_path):
    schema = {"type": "record", "name": "r", "fields": [{"name": "n", "type": "int"}]}
    (tmp_path / "estate").mkdir()
    with (tmp_path / "estate/in.avro").open("wb") as file:
        fastavro.writer(file, schema, [{"n": n} for n in range(100)])
    files = {
        "pigjson.toml": 'name = "shop"\nallow_shell = true\n[jobs.job]\nscript = "job.pig"\n',
        "job.pig": """
REGISTER 'lib/halves.py' USING jython AS halves;
a = LOAD 'in.avro' USING AvroStorage();
b = FOREACH a GENERATE halves.half(n);
STORE b INTO 'out/b';
fs -mv out/b out/moved
c = LOAD 'out/moved' AS (half:int);
d = DISTINCT c;
DUMP d;
e = FOREACH a GENERATE RANDOM() AS r;
STORE e INTO 'out/e' USING AvroStorage();
rmf tests
sh touch ran
""",
        "lib/halves.py": "import two\n@outputSchema('half:int')\ndef half(n):\n    return n / two.TWO\n",
        "lib/two.py": "TWO = 2L\n",
    }
    assert translated(tmp_path, files).ok
    assert (tmp_path / "out/tests/data/job/d.expected").read_text() == "0\n1\n2\n3\n4\n"
    assert_stands_alone(tmp_path, 3)
    assert (tmp_path / "out/tests").exists() and not list(tmp_path.rglob("ran"))


def test_a_shipped_program_comes_along(tmp_path):
    files = {
        "pigjson.toml": 'name = "shop"\nallow_shell = true\n[jobs.job]\nscript = "job.pig"\n',
        "job.pig": "DEFINE loud `./loud.sh` SHIP('bin/loud.sh');\n"
        "a = LOAD '$IN'; b = STREAM a THROUGH loud AS (x:chararray); DUMP b;",
        "bin/loud.sh": "#!/bin/sh\ntr a-z A-Z\n",
    }
    assert translated(tmp_path, files).tested_by_schema == {"job": "it runs a program"}
    shutil.rmtree(tmp_path / "estate")
    write_files(tmp_path, {"in": "x\n"})
    assert assert_passes("shop", "-p", f"IN={tmp_path}/in", cwd=tmp_path / "out") == "(X)\n"
