"""The loaders on the jobs' input, and on the inputs that they find hardest. All in one thread."""

import json
import random

import pyarrow
import pyarrow.json

import pigjson
from tests.bench import workloads
from tests.bench.measure import best_times, consume, peak_megabytes, print_table


def _write(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


def _ratio(first, second, rounds):
    times = best_times({"first": first, "second": second}, rounds)
    return f"{times['first'] / times['second']:.2f}"


def _elephant_bird(views, rounds):
    def plain():
        with views.open("rb") as lines:
            consume(map(json.loads, lines))

    return _ratio(plain, lambda: consume(pigjson.ElephantBirdLoader(nested=True).load(views)), rounds)


def _to_arrow(views, rounds):
    loader = pigjson.JsonLoader(workloads.VIEWS)
    options = pyarrow.json.ParseOptions(explicit_schema=loader.schema.to_arrow())
    one_thread = pyarrow.json.ReadOptions(use_threads=False)
    return _ratio(
        lambda: pyarrow.json.read_json(views, one_thread, options), loader.load(views).to_arrow, rounds
    )


def _shuffled_audit(folder, rounds):
    rng = random.Random(1)
    views = [workloads.view(rng, 1000) for _ in range(30_000)]
    clean = _write(folder / "clean", views)
    shuffled = _write(
        folder / "shuffled", (dict(rng.sample(list(each.items()), len(each))) for each in views)
    )
    return _ratio(
        lambda: pigjson.audit(workloads.VIEWS, shuffled),
        lambda: pigjson.audit(workloads.VIEWS, clean),
        rounds,
    )


def _many_fields(folder, rounds):
    def load(width):
        names = [f"field_{number}" for number in range(width)]
        path = _write(folder / str(width), (dict.fromkeys(names, number) for number in range(1000)))
        loader = pigjson.JsonLoader(", ".join(f"{name}:int" for name in names), mode="positional")
        return lambda: consume(loader.load(path))

    return _ratio(load(2000), load(200), rounds)


def _large_record(folder):
    record = workloads.view(random.Random(1), 1000)
    record["links"] = [{"url": f"/p/{rank}", "rank": rank} for rank in range(165_000)]
    path = _write(folder / "large", [record])
    return f"{peak_megabytes('load', path, '-s', workloads.VIEWS, '--mode', 'positional'):.0f} MB"


def hard_inputs(folder, megabytes, rounds):
    pyarrow.set_cpu_count(1)
    workloads.write_job_inputs(megabytes, folder)
    views = folder / "views.json"
    rows = [
        ["speed of nested `ElephantBirdLoader`, `json.loads` = 1", _elephant_bird(views, rounds)],
        ["speed of named `to_arrow`, `pyarrow.json` = 1", _to_arrow(views, rounds)],
        ["time to audit records with shuffled members, clean ones = 1", _shuffled_audit(folder, rounds)],
        ["time of a positional load with 2,000 fields, 200 fields = 1", _many_fields(folder, rounds)],
        ["peak memory of a positional load of one 6 MB record", _large_record(folder)],
    ]
    print_table(["hard input", "result"], rows)
