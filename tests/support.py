"""What many tests share."""

import gzip
import json
import math
import os
import subprocess
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest

from pigjson import JsonLoader
from pigjson._writers.pig_text import dump_text

ROOT = Path(__file__).parent.parent
CASES = ROOT / "compat_cases"
COMMAND = [sys.executable, "-m", "pigjson"]
LOAD = "pets = LOAD 'pets.json' USING JsonLoader('pet:chararray, kg:int');\n"


def read_cases(name):
    opener = gzip.open if str(name).endswith(".gz") else open
    with opener(CASES / name, "rb") as file:
        return [json.loads(line) for line in file]


def each_case(*names):
    cases = [case for name in names for case in read_cases(name)]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["id"])


def read_released(name):
    """Recorded scripts, each with the `code` that a release emitted for it."""
    cases = {case["id"]: case for case in read_cases("scripts.jsonl")}
    return [cases[each["id"]] | each for each in read_cases(ROOT / "tests" / name)]


def line_of(case):
    return bytes.fromhex(case["hex"]) if "hex" in case else case["line"].encode()


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = bytes.fromhex(content["hex"])
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def plain(value):
    """A value as the recordings spell it."""
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {"null" if key is None else key: plain(item) for key, item in value.items()}
    if isinstance(value, bytes | Decimal | datetime) or (isinstance(value, float) and math.isinf(value)):
        return dump_text(value)
    return value


def loads(schema, text, **options):
    """The rows and the problems."""
    problems = []
    return JsonLoader(schema, on_problem=problems.append, **options).loads(text), problems


def load(schema, source, mode="named", **options):
    problems = []
    return list(JsonLoader(schema, mode=mode, on_problem=problems.append).load(source, **options)), problems


def kinds(problems):
    return [(problem.kind, problem.path) for problem in problems]


def run_command(*arguments, **options):
    """The command in a process of its own, for what an in-process run can't show."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, check=False, **options)


def shell(line, **streams):
    """Run a line of bash, with this environment's `pigjson` and `python` on the path."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run(["bash", "-c", line], env=environment, encoding="utf-8", check=False, **streams)


def assert_like_pig(case, stdout):
    """A script's output, printed and in the working folder, is what was recorded."""
    arrange = list if case["ordered"] else sorted
    assert arrange(stdout.split("\n")) == arrange(case["stdout"].split("\n"))
    for folder, wanted in case["stored"].items():
        stored = b"".join(part.read_bytes() for part in sorted(Path(folder).glob("part-*"))).decode()
        assert arrange(stored.split("\n")) == arrange(wanted.split("\n"))
        assert Path(folder, "_SUCCESS").exists()
