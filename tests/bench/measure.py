"""Timing that is fair within one run: rivals take turns, and each keeps its best time."""

import math
import subprocess
import sys
import time
from collections import deque

# A child starts with its parent's peak, so a fresh, small process launches the command.
_LAUNCHER = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
assert done.returncode == int(sys.argv[1])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def pigjson_command(*arguments):
    return [sys.executable, "-m", "pigjson", *map(str, arguments)]


def run_pigjson(*arguments, cwd=None):
    subprocess.run(pigjson_command(*arguments), check=True, capture_output=True, cwd=cwd)


def peak_megabytes(*arguments, cwd=None, exit_code=0):
    """Run the command, and give the most memory that it held. Needs a Unix."""
    command = [sys.executable, "-c", _LAUNCHER, str(exit_code), *pigjson_command(*arguments)]
    return float(subprocess.run(command, check=True, capture_output=True, cwd=cwd).stdout)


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
