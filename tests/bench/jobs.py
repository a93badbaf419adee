"""The ten scripts in jobs/, as whole commands, beside an earlier release and the same jobs on DuckDB."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.bench import measure, workloads
from tests.bench.measure import (
    best_times,
    geometric_mean,
    parents_share,
    peak_megabytes,
    print_table,
    run_pigjson,
)

SCRIPTS = sorted((Path(__file__).parent / "jobs").glob("*.pig"))

_RUN_SQL = "import duckdb, sys; duckdb.connect(config={'threads': 2}).execute(open(sys.argv[1]).read())"


def _run(folder, script, *options, source=None):
    shutil.rmtree(folder / "out", ignore_errors=True)
    run_pigjson("run", script, *options, cwd=folder, source=source)


def _run_sql(folder, script):
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    subprocess.run([sys.executable, "-c", _RUN_SQL, script.with_suffix(".sql")], check=True, cwd=folder)


def _run_side_by_side(folder, script):
    """Run a job twice at once, each in one process. No sharing of one job can use two cores better."""
    with ThreadPoolExecutor() as threads:
        runs = [
            threads.submit(
                run_pigjson, "run", script, "--jobs", 1, "--overwrite", "--output-dir", name, cwd=folder
            )
            for name in ("first", "second")
        ]
    for run in runs:
        run.result()


def _second_cores_worth(folder, rounds):
    script = SCRIPTS[-1]
    contenders = {
        "one": partial(_run, folder, script, "--jobs", 1),
        "two": partial(_run_side_by_side, folder, script),
    }
    times = best_times(contenders, rounds)
    return 2 * times["one"] / times["two"]


def jobs(folder, megabytes, rounds):
    workloads.write_job_inputs(megabytes, folder)
    speeds, shares = {}, {}
    for script in SCRIPTS:
        rivals = {"`--jobs 1`": partial(_run, folder, script, "--jobs", 1)}
        if measure.BASELINE:
            rivals["the baseline"] = partial(_run, folder, script, source=measure.BASELINE)
        rivals["DuckDB"] = partial(_run_sql, folder, script)
        times = best_times({"run": partial(_run, folder, script), **rivals}, rounds)
        speeds[script.stem] = [times[name] / times["run"] for name in rivals]
        shutil.rmtree(folder / "out")
        shares[script.stem] = parents_share("run", script, cwd=folder)
    speeds["geometric mean"] = [geometric_mean(column) for column in zip(*speeds.values(), strict=True)]
    shares["geometric mean"] = geometric_mean(shares.values())
    print_table(
        ["job", *(f"speed, {name} = 1" for name in rivals), "the parent's share of the CPU time"],
        [[name, *(f"{each:.2f}" for each in speeds[name]), f"{shares[name]:.0%}"] for name in speeds],
    )
    print(f"Two separate runs at once do {_second_cores_worth(folder, rounds):.2f} times the work of one.\n")


def _time_and_peak(folder, script):
    shutil.rmtree(folder / "out", ignore_errors=True)
    start = time.perf_counter()
    peak = peak_megabytes("run", script, "--memory", "128MB", cwd=folder)
    return time.perf_counter() - start, peak


def large_jobs(folder, megabytes, rounds):
    workloads.write_job_inputs(megabytes, folder / "small")
    workloads.write_job_inputs(10 * megabytes, folder / "large")
    rows = []
    for script in SCRIPTS:
        small_time = min(_time_and_peak(folder / "small", script)[0] for _ in range(rounds))
        large_time, peak = _time_and_peak(folder / "large", script)
        rows.append([script.stem, f"{peak:.0f} MB", f"{large_time / small_time:.1f}"])
    header = ["`run --memory 128MB`", f"peak on {10 * megabytes:.0f} MB", f"time, {megabytes:.0f} MB = 1"]
    print_table(header, rows)
