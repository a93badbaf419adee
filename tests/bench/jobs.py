"""The ten scripts in jobs/, as whole commands, beside the same jobs in SQL on DuckDB."""

import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from tests.bench import workloads
from tests.bench.measure import best_times, geometric_mean, peak_megabytes, print_table, run_pigjson

SCRIPTS = sorted((Path(__file__).parent / "jobs").glob("*.pig"))

_RUN_SQL = "import duckdb, sys; duckdb.connect(config={'threads': 2}).execute(open(sys.argv[1]).read())"


def _run(folder, script, *options):
    shutil.rmtree(folder / "out", ignore_errors=True)
    run_pigjson("run", script, *options, cwd=folder)


def _run_sql(folder, script):
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    subprocess.run([sys.executable, "-c", _RUN_SQL, script.with_suffix(".sql")], check=True, cwd=folder)


def jobs(folder, megabytes, rounds):
    workloads.write_job_inputs(megabytes, folder)
    ratios = {}
    for script in SCRIPTS:
        contenders = {
            "DuckDB": partial(_run_sql, folder, script),
            "one": partial(_run, folder, script),
            "two": partial(_run, folder, script, "--jobs", 2),
        }
        times = best_times(contenders, rounds)
        ratios[script.stem] = [times["one"] / times["DuckDB"], times["two"] / times["DuckDB"]]
    ratios["geometric mean"] = [geometric_mean(column) for column in zip(*ratios.values(), strict=True)]
    print_table(
        ["time, DuckDB = 1", "`run`", "`run --jobs 2`"],
        [[name, *(f"{ratio:.1f}" for ratio in row)] for name, row in ratios.items()],
    )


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
