"""The number of processes changes no result, and no failure of one goes unnoticed."""

import errno
import itertools
import os
import random
import tempfile
import warnings
from contextlib import closing
from pathlib import Path

import pytest

from pigjson import PigJsonError, PigJsonWarning, latin
from pigjson._engine import folds, sorting
from pigjson._engine.spilling import Budget
from pigjson._sources import cores, parallel
from pigjson.relations import Job, col, udf
from tests.generated import MIDDLING_BUDGETS, each_seed, hard_job_files
from tests.relations.test_engine import outputs_with
from tests.support import stored

pytestmark = [
    pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning"),
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs a system that can fork"),
]


@pytest.fixture(autouse=True)
def in_miniature(monkeypatch):
    """Make a few rows enough for many tasks, pieces, runs and ranges."""
    monkeypatch.setattr(parallel, "PART_BYTES", 500)
    monkeypatch.setattr(sorting, "_PIECE_BYTES", 1000)
    monkeypatch.setattr(sorting, "_RANGE_BYTES", 1)
    monkeypatch.setattr(sorting, "MOST_RUNS", 6)
    monkeypatch.setattr(folds, "_MOST_WAITING", 3)


@pytest.fixture
def forks(monkeypatch):
    """A list that grows with each process that is started."""
    started, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: started.append(True) or fork())
    return started


@each_seed(20)
def test_three_processes_give_what_one_does(seed, files):
    files(hard_job_files(seed))
    memory = [2**30, 4 * MIDDLING_BUDGETS[seed % len(MIDDLING_BUDGETS)]][seed % 2]
    assert outputs_with("three", jobs=3, memory=memory) == outputs_with("one") != {}


def write_rows(files, script):
    """Write rows whose sums depend on the order, and whose equal keys look different."""
    chance = random.Random(1)
    rows = [
        (
            number,
            chance.choice(["", "a", "b", "c", *[f"k{chance.randrange(60)}"] * 2]),
            chance.uniform(-1, 1) * 10 ** chance.randrange(12),
            f"{chance.randrange(4)}.{'0' * chance.randrange(1, 5)}",
        )
        for number in range(400)
    ]
    load = "a = LOAD 'in' AS (n:int, k:chararray, x:double, d:bigdecimal);"
    files({"in": "".join("\t".join(map(str, row)) + "\n" for row in rows)})
    files({"job.pig": f"{load} {script} STORE b INTO 'out/b';"})
    return rows


@pytest.mark.parametrize("memory", [2**30, 8000])
@pytest.mark.parametrize(
    "script",
    [
        "b = FOREACH (GROUP a BY k) GENERATE group, SUM(a.x), AVG(a.x), AVG(a.n), MIN(a.d), MAX(a.x), a.n;",
        "b = FOREACH (GROUP a BY d) { e = DISTINCT a.d; f = LIMIT a 3; GENERATE group, e, f; };",
        "b = FOREACH (GROUP a BY k) { o = ORDER a BY d; f = LIMIT o 2; GENERATE FLATTEN(f); };",
        "c = FILTER a BY n > 200; b = COGROUP c BY d, a BY d;",
        "c = FOREACH a GENERATE k, d; b = DISTINCT c;",
        "b = ORDER a BY d;",
        "o = ORDER a BY d DESC; b = LIMIT o 7;",
        "b = RANK a BY k;",
        "c = FILTER a BY n % 7 == 0; b = JOIN c BY k FULL, a BY k;",
        "c = LIMIT a 150; e = LIMIT a 9; u = UNION c, a, e; b = GROUP u BY k;",
        "t = FOREACH (GROUP a ALL) GENERATE SUM(a.x) AS x; s = FILTER a BY x > t.x; b = GROUP s BY k;",
    ],
)
def test_ties_and_last_digits_are_those_of_one_process(script, memory, files, forks):
    write_rows(files, script)
    assert outputs_with("three", jobs=3, memory=memory) == outputs_with("one") != {}
    assert len(forks) >= 3


def test_a_sum_is_that_of_the_rows_in_their_order(files):
    rows = write_rows(files, "b = FOREACH (GROUP a ALL) GENERATE SUM(a.x);")
    total = 0.0
    for row in rows:
        total += row[2]
    assert [float(line) for line in outputs_with("three", jobs=3, memory=8000)["out/b"]] == [total]


def test_workers_also_finish_a_sort(files, forks):
    write_rows(files, "b = ORDER a BY x;")
    latin.run("job.pig", jobs=3)
    assert len(forks) == 6


def test_an_error_counts_only_if_its_rows_are_needed(files):
    files({f"in/{number}": f"{number}\n" for number in range(9)})
    checked = "a = LOAD 'in' AS (n:int); STORE a INTO 'out/a'; c = FILTER a BY n >= 0; ASSERT c BY n < 5;"
    files({"job.pig": f"{checked} STORE c INTO 'out/c';"})
    with pytest.raises(PigJsonError, match=r"violated by \(5\)"):
        latin.run("job.pig", jobs=3)
    assert not Path("out").exists()

    failing = "c = FOREACH a GENERATE ToDate((n < 5 ? '2020' : 'never'), 'yyyy'); b = LIMIT c 2;"
    files({"job.pig": f"a = LOAD 'in' AS (n:int); {failing} STORE b INTO 'out/b'; STORE a INTO 'out/a';"})
    assert outputs_with("three", jobs=3) == outputs_with("one") != {}


@pytest.mark.parametrize("count", [298, 299, 300])
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_limit_that_ends_just_before_a_bad_row_succeeds(count, jobs, files):
    dates = "c = FOREACH o GENERATE ToDate((n < 300 ? '2020' : 'never'), 'yyyy');"
    write_rows(files, f"o = ORDER a BY n; {dates} b = LIMIT c {count};")
    assert len(outputs_with("out", jobs=jobs)["out/b"]) == count


def test_a_limit_of_none_needs_no_row(files):
    write_rows(files, "c = FOREACH a GENERATE ToDate('never', 'yyyy'); b = LIMIT c 0;")
    assert outputs_with("out") == {"out/b": []}


@pytest.mark.parametrize("source", [lambda rows: rows, lambda rows: rows.order_by("n")], ids=["load", "sort"])
def test_two_steps_of_the_users_take_the_same_turns_with_any_number_of_processes(source, files):
    write_rows(files, "")
    for jobs in (1, 3):
        counter = itertools.count()
        next_number = udf(lambda _, counter=counter: next(counter), returns="int")
        with Job(jobs=jobs) as job:
            rows = source(job.load("in", schema="n:int")).filter(col("n") >= 0)
            job.store(rows.select(next_number(col("n"))), f"{jobs}/first")
            job.store(rows.select(next_number(col("n") + 1)), f"{jobs}/second")
    assert stored("3") == stored("1") != {}


def test_many_inputs_of_one_step_need_only_one_file_for_each_worker(files, monkeypatch):
    opened, real = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: opened.append(True) or real(**options))
    loads = "".join(f"{name} = LOAD 'in' AS (n:int); " for name in "cdef")
    write_rows(files, f"{loads} u = UNION c, d, e, f; b = DISTINCT u;")
    assert len(outputs_with("out", jobs=3)["out/b"]) == 400 and len(opened) <= 4


def test_a_merge_holds_large_entries_only_when_their_turn_comes(monkeypatch):
    monkeypatch.setattr(sorting, "MOST_RUNS", 20)
    monkeypatch.setattr(sorting, "_WINDOW_BYTES", 5000)
    with closing(Budget(2**30)) as budget:
        sorter = sorting.Sorter(budget)
        for run in range(20):
            sorter.add_run([[(key, run, b"x" * 9000 * (key == 5)) for key in range(10)]], 10, 100)
        windows = list(sorting._merged(sorter.runs, sorting.EVERYTHING))
    assert [entry[:2] for window in windows for entry in window] == [*itertools.product(range(10), range(20))]
    assert max(sum(len(item) for _, _, item in window) for window in windows) == 9000


def test_a_record_that_nests_as_deep_as_it_may_passes_between_workers(files):
    load = "LOAD 'in' USING com.twitter.elephantbird.pig.load.JsonLoader('-nestedLoad') AS (j:map[])"
    sizes = "o = ORDER k BY id; b = FOREACH o GENERATE id, SIZE(j);"
    files({"in": f'{{"id": 1, "deep": {"[" * 198}{"]" * 198}}}\n' * 3})
    files({"job.pig": f"a = {load}; k = FOREACH a GENERATE (int)j#'id' AS id, j; {sizes} STORE b INTO 'b';"})
    assert outputs_with("out", jobs=3) == {"b": ["1\t2"] * 3}


def test_a_warning_of_many_workers_is_given_once_by_their_parent(files):
    files({f"in/{number}": "x\n" for number in range(9)})
    files({"job.pig": "a = LOAD 'in' AS (n:int); STORE a INTO 'out';"})
    given = {}
    for jobs in (1, 3):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PigJsonWarning)
            latin.run("job.pig", jobs=jobs, overwrite=True)
        given[jobs] = [str(each.message) for each in caught]
    assert given[3] == given[1] and len(given[1]) == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_in_a_worker_is_a_clear_error_and_nothing_is_stored(files, monkeypatch):
    write_rows(files, "STORE a INTO 'out/a'; b = ORDER a BY x;")
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **options: open("/dev/full", "r+b", buffering=0))  # noqa: SIM115
    with pytest.raises(PigJsonError, match=f"{os.strerror(errno.ENOSPC)}.*TMPDIR"):
        latin.run("job.pig", jobs=3)
    assert not Path("out").exists()


def test_a_failed_spill_counts_even_in_a_step_that_a_limit_has_made_needless(files, monkeypatch):
    write_rows(files, "o = ORDER a BY x; u = UNION a, o; c = LIMIT u 1; STORE c INTO 'c'; b = LIMIT a 999;")
    real, calls = sorting.Sorter.add_run, itertools.count()

    def add_run(sorter, *given):
        if sorter.is_in_worker and next(calls) == 2:
            raise PigJsonError("no room")
        real(sorter, *given)

    monkeypatch.setattr(sorting.Sorter, "add_run", add_run)
    with pytest.raises(PigJsonError, match="no room"):
        outputs_with("out", jobs=3, memory=8000)


@pytest.mark.parametrize("moment", ["spill", "entries"])
def test_a_worker_that_dies_fails_the_job(moment, files, monkeypatch):
    write_rows(files, "b = ORDER a BY x;")
    parent, real = os.getpid(), getattr(sorting.Sorter, moment)
    monkeypatch.setattr(
        sorting.Sorter, moment, lambda *given: real(*given) if os.getpid() == parent else os._exit(0)
    )
    with pytest.raises(PigJsonError, match="a worker process died"):
        latin.run("job.pig", jobs=3)
    assert not Path("out").exists()


def test_a_users_function_sees_every_row_in_order_in_the_callers_process(files):
    rows, seen = write_rows(files, ""), []
    with Job(jobs=3) as job:
        numbers = job.load("in", schema="n:int").order_by(-col("n"))
        job.store(numbers.order_by(udf(lambda n: seen.append(n) or n, returns="int")(col("n"))), "out")
    assert seen == list(reversed(range(len(rows))))


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.setattr(cores, "available_cores", lambda: 4)
    monkeypatch.setattr(cores, "_LEAST_BYTES_PER_PROCESS", 1000)


@pytest.mark.parametrize(
    ("lines", "options", "count"),
    [(900, [], 0), (1600, [], 3), (9000, [], 4), (9000, ["--memory", "64MB"], 2), (9000, ["--jobs", "1"], 0)],
)
def test_the_command_takes_the_cores_that_pay(lines, options, count, four_cores, forks, files, cli):
    files({"in": "1\n" * lines, "job.pig": "a = LOAD 'in'; STORE a INTO 'out/a';"})
    cli("run", "job.pig", *options)
    assert len(forks) == count and stored("out") == {"a": ["1"] * lines}


def test_a_library_stays_in_one_process_unless_asked(four_cores, forks, files):
    files({"in": "1\n" * 9000, "job.pig": "a = LOAD 'in'; STORE a INTO 'out';"})
    latin.run("job.pig")
    assert not forks
    latin.run("job.pig", jobs="auto", overwrite=True)
    assert len(forks) == 4


@pytest.mark.parametrize(("quota", "count"), [("150000 100000", 1), ("300000 100000", 3), ("max 100000", 8)])
def test_a_containers_quota_limits_the_cores(quota, count, files, monkeypatch):
    files({"cpu.max": quota})
    monkeypatch.setattr(cores, "_CPU_QUOTA", Path("cpu.max"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    assert cores.available_cores() == count
