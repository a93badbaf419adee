"""`diff` and `verify` on two large outputs, and `survey` on a large estate."""

import json
import random
import time

from tests.bench import workloads
from tests.bench.jobs import SCRIPTS
from tests.bench.measure import peak_megabytes, print_table

COPY = "rows = LOAD 'in' AS (id:long, user:chararray, ip:chararray, text:chararray); STORE rows INTO 'pig';"


def _write_outputs(folder, megabytes):
    """Write an input, and a copy of it in another order, as Pig's output."""
    rng, number = random.Random(1), 0
    (folder / "pig").mkdir()
    with (folder / "in").open("wb") as ours, (folder / "pig" / "part-m-00000").open("wb") as pigs:
        while ours.tell() < megabytes * 1e6:
            views = [workloads.view(rng, 1000) for _ in range(100)] * 100
            lines = [
                f"{each}\t{view['user']}\t{view['ip']}\t{json.dumps(view['page'])}\n".encode()
                for each, view in enumerate(views, number)
            ]
            number += len(lines)
            ours.writelines(lines)
            pigs.writelines(reversed(lines))


def _write_estate(folder, count):
    """Write scripts of which each loads what an earlier one stores."""
    folder.mkdir()
    for number in range(count):
        text = SCRIPTS[number % len(SCRIPTS)].read_text().replace("'out/", f"'out/{number}/")
        (folder / f"{number}.pig").write_text(f"{text}earlier = LOAD 'out/{number // 2}/*'; DUMP earlier;\n")


def _row(label, *arguments, **options):
    start = time.perf_counter()
    peak = peak_megabytes(*arguments, **options)
    return [label, f"{time.perf_counter() - start:.0f} s", f"{peak:.0f} MB"]


def signoff(folder, megabytes, rounds):
    size = 10 * megabytes
    _write_outputs(folder, size)
    _write_estate(folder / "estate", 1000)
    (folder / "copy.pig").write_text(COPY)
    rows = [
        _row("`survey` of 1,000 scripts", "survey", "estate", cwd=folder),
        _row(f"`diff` of two outputs of {size:.0f} MB, in different orders", "diff", "pig", "in", cwd=folder),
        _row("`verify` of the same, with the run of the job", "verify", "copy.pig", cwd=folder),
    ]
    with (folder / "in").open("r+b") as ours:
        for position in range(0, int(size * 1e6), 20_000):
            ours.seek(position)
            ours.readline()
            ours.seek(ours.tell())
            ours.write(b"x")
    rows.append(
        _row("`diff` where a record in each 20 kB differs", "diff", "pig", "in", cwd=folder, exit_code=1)
    )
    print_table(["sign-off", "time", "peak memory"], rows)
