"""`verify`, `diff` and `survey` as whole commands, beside an earlier release."""

import random
from functools import partial
from pathlib import Path

from tests.bench import measure, workloads
from tests.bench.jobs import SCRIPTS
from tests.bench.measure import best_times, peak_megabytes, print_table, run_pigjson

ORDER = Path(__file__).parent / "jobs" / "order.pig"

_STORES = 200
_ESTATE_SCRIPTS = 1000
_RECORDS_PER_CHANGE = 200


def _run_as_pig(folder, script):
    """Leave a script's outputs where Pig would, without the marks which say that pigjson wrote them."""
    run_pigjson("run", script, cwd=folder)
    for mark in folder.glob("out/*/_SUCCESS"):
        mark.write_bytes(b"")


def _write_changed(files, target, is_shuffled):
    """Copy some files' records, with another user in one of each 200."""
    lines = []
    for file in files:
        with file.open("rb") as stream:
            lines += stream
    for number in range(0, len(lines), _RECORDS_PER_CHANGE):
        lines[number] = lines[number].replace(b'"u', b'"x', 1).replace(b"\tu", b"\tx", 1)
    if is_shuffled:
        random.Random(1).shuffle(lines)
    with target.open("wb") as stream:
        stream.writelines(lines)


def _write_many_stores(folder):
    folder.mkdir()
    (folder / "in").write_text("1\ta\n2\tb\n")
    stores = "".join(f"STORE rows INTO 'out/{number}';\n" for number in range(_STORES))
    (folder / "stores.pig").write_text(f"rows = LOAD 'in' AS (id:int, name:chararray);\n{stores}")
    _run_as_pig(folder, "stores.pig")


def _write_estate(folder):
    """Write scripts of which each loads what an earlier one stores."""
    folder.mkdir()
    for number in range(_ESTATE_SCRIPTS):
        text = SCRIPTS[number % len(SCRIPTS)].read_text().replace("'out/", f"'out/{number}/")
        (folder / f"{number}.pig").write_text(f"{text}earlier = LOAD 'out/{number // 2}/*'; DUMP earlier;\n")


def _row(label, rounds, *arguments, **options):
    contenders = {"new": partial(run_pigjson, *arguments, **options)}
    if measure.BASELINE:
        contenders["old"] = partial(run_pigjson, *arguments, **options, source=measure.BASELINE)
    times = best_times(contenders, rounds)
    speed = [f"{times['old'] / times['new']:.1f}"] if measure.BASELINE else []
    return [label, f"{times['new']:.1f} s", *speed, f"{peak_megabytes(*arguments, **options):.0f} MB"]


def signoff(folder, megabytes, rounds):
    workloads.write_job_inputs(megabytes, folder)
    _run_as_pig(folder, ORDER)
    rows = [_row("`verify` of the order job, with its run", rounds, "verify", ORDER, cwd=folder)]

    outputs = {
        "that job's output": ("out/sorted", sorted(folder.glob("out/sorted/part-*"))),
        "the page views": ("views.json", [folder / "views.json"]),
    }
    for name, (path, files) in outputs.items():
        for order, is_shuffled in (("in the same order", False), ("shuffled", True)):
            _write_changed(files, folder / "changed", is_shuffled)
            label = f"`diff` of {name}, one record in {_RECORDS_PER_CHANGE} changed, {order}"
            rows.append(_row(label, rounds, "diff", path, "changed", cwd=folder, exit_code=1))

    _write_many_stores(folder / "stores")
    label = f"`verify` of a script with {_STORES} small STOREs"
    rows.append(_row(label, rounds, "verify", "stores.pig", cwd=folder / "stores"))
    _write_estate(folder / "estate")
    rows.append(_row(f"`survey` of {_ESTATE_SCRIPTS:,} scripts", rounds, "survey", "estate", cwd=folder))
    speed = ["speed, the baseline = 1"] if measure.BASELINE else []
    print_table(["sign-off", "time", *speed, "peak memory"], rows)
