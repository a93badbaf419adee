"""The benchmarks: `python -m tests.bench [NAME...]`. docs/performance.md has the method and the figures."""

import argparse
import importlib
import os
import platform
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

from pigjson import PigJsonWarning
from tests.bench import measure

MODULES = {
    "loaders": "speed",
    "scaling": "speed",
    "hard_inputs": "hard_inputs",
    "memory": "memory",
    "jobs": "jobs",
    "large_jobs": "jobs",
    "signoff": "signoff",
    "java": "java",
    "spark": "spark",
    "spark_jobs": "spark",
}

parser = argparse.ArgumentParser(prog="python -m tests.bench")
parser.add_argument(
    "names", nargs="*", default=["loaders", "scaling", "jobs"], help=f"any of {', '.join(MODULES)}"
)
parser.add_argument("--megabytes", type=float, default=100)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument(
    "--baseline", type=os.path.abspath, metavar="FOLDER", help="a checkout of the release to compare with"
)
arguments = parser.parse_args()
measure.BASELINE = arguments.baseline

os.environ["POLARS_MAX_THREADS"] = "1"
warnings.simplefilter("ignore", PigJsonWarning)
libraries = ", ".join(f"{name} {version(name)}" for name in ("msgspec", "pyarrow", "duckdb", "polars"))
print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores; {libraries}\n")
for name in arguments.names:
    with tempfile.TemporaryDirectory() as folder:
        benchmark = getattr(importlib.import_module(f"tests.bench.{MODULES[name]}"), name)
        benchmark(Path(folder), arguments.megabytes, arguments.rounds)
