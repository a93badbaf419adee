"""`pigjson.spark.load` beside Spark's own reader, and exact jobs beside plain ones. Needs Java."""

import os
import shutil
import sys
from functools import partial

from pyspark.sql import SparkSession

import pigjson.spark
from pigjson import latin
from tests.bench import workloads
from tests.bench.jobs import SCRIPTS
from tests.bench.measure import best_times, geometric_mean, print_table
from tests.support import imported


def _session():
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {"spark.ui.showConsoleProgress": "false", "spark.sql.shuffle.partitions": "2"}
    return SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()


def spark(folder, megabytes, rounds):
    session = _session()
    ratios = {"named": [], "positional": []}
    for name in workloads.WORKLOADS:
        path = str(folder / name)
        schema = workloads.write(name, megabytes, folder / name)
        frames = {
            mode: pigjson.spark.load(session, pigjson.JsonLoader(schema, mode=mode), path) for mode in ratios
        }
        frames["spark"] = session.read.json(path, frames["named"].schema)
        times = best_times(
            {
                label: partial(frame.write.save, format="noop", mode="overwrite")
                for label, frame in frames.items()
            },
            rounds,
        )
        for mode, row in ratios.items():
            row.append(f"{times['spark'] / times[mode]:.2f}")
    session.stop()
    print_table(
        ["speed on Spark, `spark.read.json` = 1", *workloads.WORKLOADS],
        [[mode, *row] for mode, row in ratios.items()],
    )


def spark_jobs(folder, megabytes, rounds):
    workloads.write_job_inputs(megabytes, folder)
    session, ratios = _session(), {}

    def runner(script, plain):
        paths = {name: folder / name for name in ("views.json", "users.tsv", "out")}
        main = imported(latin.translate(script, to="pyspark", plain=plain, map_path=paths))["main"]

        def run():
            shutil.rmtree(folder / "out", ignore_errors=True)
            main(session)
            session.catalog.clearCache()

        return run

    for script in SCRIPTS:
        times = best_times({"exact": runner(script, False), "plain": runner(script, True)}, rounds)
        ratios[script.stem] = times["exact"] / times["plain"]
    session.stop()
    ratios["geometric mean"] = geometric_mean(list(ratios.values()))
    print_table(["job", "time, `--plain` = 1"], [[name, f"{ratio:.2f}"] for name, ratio in ratios.items()])
