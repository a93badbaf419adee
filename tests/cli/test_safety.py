"""Exit 0 means that all the work was done, and no input is ever lost."""

import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.sources.test_input import CODECS, LINES
from tests.support import COMMAND, shell

TOTAL = "a = LOAD '{}' AS (n:int); t = FOREACH (GROUP a ALL) GENERATE SUM(a.n);"


@pytest.mark.parametrize(
    "load", ["logs", "logs/*", "logs/{day1,x}", "./logs/d?y1/p*", "link", "link/part", "x,logs"]
)
@pytest.mark.parametrize("remove", ["logs/day1", "logs", "logs/*", "./logs/../logs/day1/"])
def test_no_store_replaces_an_input(load, remove, script, files):
    files({"logs/day1/part": "1\n", "x": "2\n"})
    os.symlink("logs/day1", "link")
    result = script(
        "run", f"a = LOAD '{load}'; STORE a INTO 'first';\nfs -rm -r -f {remove}\nSTORE a INTO 'logs/day1';"
    )
    assert result.exit_code != 0 and "holds the input" in result.stderr
    assert Path("logs/day1/part").read_text() == "1\n" and not Path("first").exists()


@pytest.mark.parametrize("options", [[], ["--output-dir", "new"]])
@pytest.mark.parametrize("remove", ["logs/total", "logs/t*", "./logs/total/"])
@pytest.mark.parametrize("load", ["logs", "logs/*", "logs/*/part*"])
def test_what_the_script_removed_is_not_read(load, remove, options, script, files):
    files({"logs/day/part": "1\n2\n", "logs/total/part": "50\n"})
    text = f"fs -rm -r -f {remove}\n{TOTAL.format(load)} DUMP t; STORE t INTO 'logs/total';"
    assert [script("run", text, *options).stdout for _ in range(2)] == ["(3)\n"] * 2


@pytest.mark.parametrize("load", ["logs", "logs/*", "logs/{day,new}/part*"])
def test_a_glob_finds_what_the_script_stored_under_output_dir(load, script, files):
    files({"logs/day/part": "1\n", "logs/new/part": "50\n", "two": "2\n"})
    text = f"b = LOAD 'two'; STORE b INTO 'logs/new'; {TOTAL.format(load)} DUMP t;"
    assert script("run", text, "--output-dir", "out").stdout == "(3)\n"


@pytest.mark.parametrize("path", ["", "/", ".", "..", "a/..", "hdfs://host/"])
def test_no_store_takes_the_whole_output_dir(path, script, files):
    files({"new/other/part": "keep"})
    result = script(
        "run", f"a = LOAD 'pets.json';\nrmf '{path}'\nSTORE a INTO '{path}';", "--output-dir", "new"
    )
    assert result.exit_code != 0 and Path("new/other/part").exists()


def test_two_outputs_never_land_in_one_folder(script):
    text = "a = LOAD 'pets.json'; STORE a INTO '/x';\nrmf x\nSTORE a INTO 'x';"
    assert script("run", text, "--output-dir", "new").exit_code == 0
    assert Path("new/x/_SUCCESS").exists() and Path("new/elsewhere-2/x/_SUCCESS").exists()


def test_a_removed_input_is_missing_before_anything_is_written(script):
    result = script(
        "run", "a = LOAD 'job.pig'; STORE a INTO 'out';\nrmf pets.json\nb = LOAD 'pets.json'; DUMP b;"
    )
    assert result.exit_code == 2 and "job.pig:3" in result.stderr and not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "exit_code"),
    [
        ("pigjson load in -s n:int -o out 2>&1", 0),
        ("pigjson load in -s n:int --rejects out", 1),
        ("pigjson load in -s n:int -o /dev/stdout", 1),
        ("pigjson diff in /dev/null", 1),
        ("pigjson audit in -s m:int", 1),
    ],
)
def test_a_closed_pipe_changes_no_verdict(line, exit_code, files):
    files({"in": b"oops\n" + LINES})
    result = shell(f"(sleep 0.2; exec {line}) | true; exit ${{PIPESTATUS[0]}}")
    assert (result.returncode, Path("out").exists()) == (exit_code, exit_code == 0)
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("damage", ["start", "middle", "zeros"])
@pytest.mark.parametrize("ending", CODECS)
def test_a_damaged_later_stream_is_an_error(ending, damage, files, cli):
    stream = CODECS[ending](LINES)
    later = {
        "start": b"\xff" * 5 + stream[5:],
        "middle": stream[:30] + b"\xff" * (len(stream) - 60) + stream[-30:],
        "zeros": bytes(4096),
    }
    files({f"in.{ending}": stream + later[damage]})
    result = cli("load", f"in.{ending}", "-s", "n:int")
    assert result.exit_code == 1 and result.stdout.encode().startswith(LINES)


@pytest.mark.parametrize(
    "command", [["load", "-s", "n:int"], ["load", "-s", "n:int", "--mode", "positional"]]
)
def test_a_load_that_could_read_no_record_fails(command, files, cli):
    files({"bad": "n\n1,2\n", "blank": "\n \n", "mixed": "n\n" + '{"n":null}\n'})
    assert cli(*command, "bad", "-o", "out").exit_code == 1 and not Path("out").exists()
    assert [cli(*command, name).exit_code for name in ("bad", "blank", "mixed")] == [1, 0, 0]


def test_rules_that_could_read_no_event_fail(files, cli):
    files({"rules": 'e_json("a")'})
    assert cli("logdsl", "rules", input="oops\n").exit_code == 1


def _children_of(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def _is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def _wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


@pytest.fixture
def endless_load(files):
    """`load --jobs 2` on a pipe that never ends, and its workers."""
    if not Path(f"/proc/{os.getpid()}/task/{os.getpid()}/children").exists():
        pytest.skip("needs Linux's list of a process's children")
    command = [*COMMAND, "load", "-", "-s", "n:int", "--jobs", "2", "-o", "out"]
    with subprocess.Popen(["yes", '{"n":1}'], stdout=subprocess.PIPE) as source:
        streams = {"stdin": source.stdout, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, start_new_session=True, **streams) as process:
            try:
                _wait_until(lambda: any(file.stat().st_size for file in Path().glob(".out*")))
                yield process, _children_of(process)
            finally:
                process.kill()
                source.kill()


def test_a_killed_worker_fails_the_command(endless_load):
    process, workers = endless_load
    os.kill(int(workers[-1]), signal.SIGKILL)
    assert process.wait(60) == 1 and "a worker process died" in process.stderr.read()
    assert os.listdir() == []


def test_two_interrupts_end_the_command(endless_load):
    process, workers = endless_load
    for _ in range(2):
        os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) != 0 and not Path("out").exists()
    _wait_until(lambda: not any(map(_is_running, workers)))


def test_a_closed_terminal_leaves_nothing_behind(endless_load):
    process, _ = endless_load
    if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        pytest.skip("the tests run under nohup")
    os.killpg(process.pid, signal.SIGHUP)
    assert process.wait(60) != 0 and os.listdir() == []


def test_workers_end_with_their_parent(endless_load):
    process, workers = endless_load
    process.kill()
    assert len(workers) >= 2
    _wait_until(lambda: not any(map(_is_running, workers)))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory that is enforced")
@pytest.mark.parametrize("jobs", [1, 2])
def test_running_out_of_memory_is_one_line(jobs, files):
    files({"in.gz": gzip.compress(b'{"n":1}\n{"b":[' + b"{}," * 15_000_000 + b"{}]}", 1)})
    result = shell(f"ulimit -v 500000; pigjson load in.gz -s 'b:{{(n:int)}}' --jobs {jobs} -o out")
    assert result.returncode == 1 and "memory" in result.stderr and "Traceback" not in result.stderr
