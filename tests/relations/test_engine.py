"""One value for each relation, bounded memory, and speed that changes no result."""

import errno
import gc
import os
import tempfile
from pathlib import Path

import attrs
import pytest

from pigjson import JsonLoader, PigJsonError, _running, latin
from pigjson._jobs.state import Settings
from pigjson._rewrites.lowering import lower
from pigjson._script.planning.options import Options, Task
from pigjson.relations import Job, Relation, col, fn, udf
from tests.generated import MIDDLING_BUDGETS, each_seed, hard_job_files
from tests.support import stored

pytestmark = pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")

NUMBERS = Relation.from_rows([(n,) for n in range(1000)], "n:int")


def counting(calls):
    def same(value):
        calls.append(value)
        return value

    return udf(same, returns="int")


@pytest.mark.parametrize(
    "split",
    ["SPLIT b INTO low IF r < 0.5, high OTHERWISE;", "SPLIT b INTO low IF RANDOM() < 0.5, high OTHERWISE;"],
)
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_split_by_chance_is_a_partition(split, jobs, files):
    script = f"a = LOAD 'in' AS (n:int); b = FOREACH a GENERATE n, RANDOM() AS r; {split}"
    files({"in": "".join(f"{n}\n" for n in range(1000))})
    files({"job.pig": f"{script} STORE low INTO 'out/low'; STORE high INTO 'out/high';"})
    latin.run("job.pig", jobs=jobs)
    low, high = ([int(line.split()[0]) for line in lines] for lines in stored("out").values())
    assert low and high and sorted(low + high) == list(range(1000))


def test_an_input_is_read_once_however_many_steps_use_it(files):
    reads = []

    def loader(path):
        reads.append(path)
        return [(1,), (2,)]

    with Job() as job:
        rows = job.load("in", loader, "n:int")
        total = rows.group_by().agg(total=fn.SUM(col("n")))
        job.store(rows.select(col("n") * total.scalar("total")), "out/scaled")
        job.store(rows.join(rows.select(m=col("n")), left_on="n", right_on="m"), "out/joined")
    assert reads == ["in"] and stored("out") == {"joined": ["1\t1", "2\t2"], "scaled": ["3", "6"]}


@pytest.mark.parametrize(
    "step",
    [
        lambda value: NUMBERS.group_by(key=value).agg(fn.COUNT_STAR()),
        lambda value: NUMBERS.join(NUMBERS.select(m=col("n")), left_on=value, right_on="m"),
        lambda value: NUMBERS.order_by(value),
        lambda value: NUMBERS.select(n=value).select(col("n") + col("n")),
    ],
    ids=["group", "join", "order", "select"],
)
def test_an_expression_is_worked_out_once_for_a_row(step):
    calls = []
    assert len(list(step(counting(calls)(col("n"))))) == len(calls) == 1000


def test_shared_relations_are_not_worked_out_again():
    calls = []
    rows = NUMBERS.limit(3).select(n=counting(calls)(col("n")))
    for _ in range(16):
        counts = rows.group_by(key="n").agg(count=fn.COUNT_STAR())
        rows = rows.join(counts, left_on="n", right_on="key").select("n")
    assert len(list(rows)) == len(calls) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "count"),
    [
        ("FOREACH a{} GENERATE n + 1 AS n", 9990),
        ("FOREACH (GROUP a{0} BY n) GENERATE group + 1 AS n", 600),
        ("FOREACH (LIMIT a{} 5) GENERATE n + 1 AS n", 600),
    ],
)
def test_nothing_recurses_on_the_length_of_a_script(statement, count, files, capsys):
    chain = "".join(f"a{number + 1} = {statement.format(number)};\n" for number in range(count))
    files({"in": "0\n", "job.pig": f"a0 = LOAD 'in' AS (n:int);\n{chain}DUMP a{count};"})
    latin.run("job.pig")
    assert capsys.readouterr().out == f"({count})\n"


def outputs_with(folder, **settings):
    _running.run([Task("job.pig", Options(output_dir=folder))], attrs.evolve(Settings(), **settings))
    return stored(folder)


@each_seed(100)
def test_rewrites_change_no_result(seed, files):
    files(hard_job_files(seed))
    lowered = outputs_with("lowered", rewrites=(lower,))
    assert outputs_with("with") == lowered == outputs_with("without", rewrites=()) != {}


@each_seed(60)
def test_the_memory_budget_changes_no_result(seed, files):
    files(hard_job_files(seed))
    middling = outputs_with("middling", memory=MIDDLING_BUDGETS[seed % len(MIDDLING_BUDGETS)])
    assert outputs_with("tiny", memory=1) == middling == outputs_with("large") != {}


@pytest.fixture
def temporary_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("spill")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_what_spills_has_no_name_for_others_to_open_or_to_be_left_behind(
    temporary_folder, files, monkeypatch
):
    opened, real = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **options: opened.append(real(**options)) or opened[-1]
    )

    def fail_while_spilled(n):
        assert opened and os.listdir(temporary_folder) == []
        raise KeyError(n)

    with pytest.raises(KeyError), Job(memory=1) as job:
        job.store(NUMBERS.order_by("n").select(udf(fail_while_spilled)(col("n"))), "out")
    assert all(file.closed for file in opened) and os.listdir() == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_a_clear_error_and_nothing_is_stored(files, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: open("/dev/full", "r+b", buffering=0))  # noqa: SIM115
    with pytest.raises(PigJsonError, match=f"{os.strerror(errno.ENOSPC)}.*TMPDIR"), Job(memory=1) as job:
        job.store(NUMBERS, "first")
        job.store(NUMBERS.order_by("n"), "second")
    assert os.listdir() == []


def test_the_garbage_collector_stays_on_while_a_users_function_runs(files):
    files({"in.json": '{"n":1}\n' * 10})
    states = set()
    note_state = udf(lambda n: states.add((gc.isenabled(), gc.get_threshold())))
    loader = JsonLoader(
        "n:int, m:int", strict=False, on_problem=lambda _: states.add((gc.isenabled(), gc.get_threshold()))
    )
    with Job() as job:
        job.store(job.load("in.json", loader).select(note_state(col("n"))), "out")
    assert states == {(True, gc.get_threshold())}
