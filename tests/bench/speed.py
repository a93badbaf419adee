"""Speed, as ratios to the hand-written baseline and to other readers."""

import subprocess
import sys

import duckdb
import polars
import pyarrow
import pyarrow.json

import pigjson
from tests.bench import baseline, workloads
from tests.bench.measure import best_times, consume, print_table, run_pigjson


def _pyarrow(path, schema):
    options = pyarrow.json.ParseOptions(explicit_schema=schema.to_arrow(), unexpected_field_behavior="ignore")
    return pyarrow.json.read_json(path, pyarrow.json.ReadOptions(use_threads=False), options)


def _duckdb(path, schema):
    connection = duckdb.connect(config={"threads": 1})
    columns = ", ".join(f'"{field.name}"' for field in schema.fields)
    return connection.sql(f"select {columns} from read_ndjson('{path}')")


def _polars(path, schema):
    return polars.read_ndjson(path, schema=polars.from_arrow(schema.to_arrow().empty_table()).schema)


def _contenders(name, path, schema):
    named, positional = (pigjson.JsonLoader(schema, mode=mode) for mode in ("named", "positional"))
    contenders = {
        "baseline": lambda: consume(baseline.READERS[name](path)),
        "named": lambda: consume(named.load(path)),
        "positional": lambda: consume(positional.load(path)),
        "audit": lambda: pigjson.audit(schema, path),
        "ElephantBirdLoader": lambda: consume(pigjson.ElephantBirdLoader().load(path)),
        "json_string_to_map": lambda: consume(map(pigjson.json_string_to_map, path.read_text().splitlines())),
        "pyarrow.json, rows": lambda: [
            consume(batch.to_pylist()) for batch in _pyarrow(path, schema).to_batches()
        ],
        "DuckDB, rows": lambda: _duckdb(path, schema).fetchall(),
        "Polars, rows": lambda: consume(_polars(path, schema).iter_rows()),
        "named, to Arrow": lambda: named.load(path).to_arrow(),
        "pyarrow.json, to Arrow": lambda: _pyarrow(path, schema),
        "DuckDB, to Arrow": lambda: pyarrow.table(_duckdb(path, schema)),
        "Polars, to a frame": lambda: _polars(path, schema),
    }
    left_out = {"wide": ["positional", "audit"]}.get(name, [])
    left_out += [] if name == "flat" else ["ElephantBirdLoader", "json_string_to_map"]
    return {label: None if label in left_out else run for label, run in contenders.items()}


def loaders(folder, megabytes, rounds):
    pyarrow.set_cpu_count(1)
    ratios = {}
    for name in workloads.WORKLOADS:
        path = folder / name
        schema = pigjson.parse_schema(workloads.write(name, megabytes, path))
        assert list(pigjson.JsonLoader(schema).load(path)) == list(baseline.READERS[name](path))
        contenders = _contenders(name, path, schema)
        times = best_times({label: run for label, run in contenders.items() if run}, rounds)
        for label in contenders:
            ratios.setdefault(label, []).append(
                f"{times['baseline'] / times[label]:.2f}" if label in times else ""
            )
    print_table(
        ["speed, baseline = 1", *workloads.WORKLOADS], [[label, *row] for label, row in ratios.items()]
    )


def _command(*arguments):
    return lambda: run_pigjson(*arguments)


def scaling(folder, megabytes, rounds):
    small, large, one_line = folder / "small", folder / "large", folder / "one_line"
    schema = workloads.write("flat", megabytes, small)
    large.write_bytes(small.read_bytes() * 10)
    one_line.write_bytes(small.read_bytes().partition(b"\n")[0])
    loader, to_parquet = (
        pigjson.JsonLoader(schema),
        ["load", large, "-s", schema, "-o", folder / "out.parquet"],
    )
    times = best_times(
        {
            "small": lambda: consume(loader.load(small)),
            "large": lambda: consume(loader.load(large)),
            "one job": _command(*to_parquet, "--jobs", 1),
            "two jobs": _command(*to_parquet, "--jobs", 2),
            "one line": _command("load", one_line, "-s", schema),
            "python": lambda: subprocess.run([sys.executable, "-c", ""], check=True),
        },
        rounds,
    )
    rows = [
        ["time for ten times the input", f"{times['large'] / times['small']:.1f}"],
        ["speed of --jobs 2, JSON Lines to Parquet", f"{times['one job'] / times['two jobs']:.2f}"],
        [
            f"time of `pigjson load` on one line ({times['one line']:.2f} s), empty Python = 1",
            f"{times['one line'] / times['python']:.1f}",
        ],
    ]
    print_table(["scaling", "ratio"], rows)
