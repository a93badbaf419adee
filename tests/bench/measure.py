"""Timing that is fair within one run: rivals take turns, and each keeps its best time."""

import math
import os
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

#: A folder that has the `pigjson` package of an earlier release, from `--baseline`.
BASELINE = None


def _start(arguments, cwd, source):
    environment = {**os.environ, "PYTHONPATH": str(source)} if source else None
    command = [sys.executable, "-m", "pigjson", *map(str, arguments)]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=cwd, env=environment, **streams)


def _finish(process, exit_code):
    assert process.wait() == exit_code, f"{process.args} ended with {process.returncode}"


def run_pigjson(*arguments, cwd=None, source=None, exit_code=0):
    """Run the command. `source` is a folder with another version of it, such as BASELINE."""
    _finish(_start(arguments, cwd, source), exit_code)


def parents_share(*arguments, cwd=None):
    """Run the command, and give the share of its CPU time that wasn't its workers'. Needs Linux."""
    process = _start(arguments, cwd, None)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its figures last until it is waited for
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    _finish(process, 0)
    user, system, workers_user, workers_system = map(int, fields[11:15])
    return (user + system) / (user + system + workers_user + workers_system)


def peak_megabytes(*arguments, cwd=None, exit_code=0):
    """Run the command, and give the most memory that it and its workers held. Needs Linux.

    It adds up the peaks of the processes that were alive together, so what they share counts several times.
    """
    process, peak = _start(arguments, cwd, None), 0
    while process.poll() is None:
        with suppress(OSError):  # a process may end while it is being looked at
            workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            peak = max(peak, sum(map(_peak_kilobytes, [process.pid, *workers])))
        time.sleep(0.02)
    _finish(process, exit_code)
    return peak / 1e3


def _peak_kilobytes(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) for line in lines if line.startswith("VmHWM:")), 0)


def geometric_mean(ratios):
    return math.prod(ratios) ** (1 / len(ratios))


def consume(rows):
    deque(rows, maxlen=0)


def best_times(contenders, rounds):
    times = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, run in contenders.items():
            start = time.perf_counter()
            run()
            times[name] = min(times[name], time.perf_counter() - start)
    return times


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print()
