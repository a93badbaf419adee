"""Whole scripts, against what Pig printed and stored."""

import subprocess
import sys
from pathlib import Path

import pytest

from pigjson import PigJsonError, latin
from tests.support import assert_like_pig, each_case, read_cases, read_released, write_files

pytestmark = pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")


@each_case("scripts.jsonl")
def test_run_gives_what_pig_gave(case, files, capsys):
    files({**case["files"], "job.pig": case["script"]})
    if case["error"]:
        with pytest.raises(PigJsonError, match=r"job\.pig:\d+"):
            latin.run("job.pig", params=case["params"])
    else:
        latin.run("job.pig", params=case["params"])
        assert_like_pig(case, capsys.readouterr().out)


def test_scripts_that_a_release_emitted_still_run(tmp_path, monkeypatch, capsys):
    released = read_released("latin/released_translations.jsonl.gz")
    for number, case in enumerate(released):
        namespace = {"__name__": "job"}
        write_files(tmp_path / str(number), {**case["files"], "job.py": case["code"]})
        monkeypatch.chdir(tmp_path / str(number))
        exec(case["code"], namespace)
        namespace["main"]()
        assert_like_pig(case, capsys.readouterr().out)
    assert released


@pytest.mark.parametrize("to", ["python", "pyspark"])
def test_translations_are_clean_under_ruff(to, tmp_path, monkeypatch):
    for case in read_cases("scripts.jsonl"):
        if not case["error"]:
            write_files(tmp_path / case["id"], {**case["files"], "job.pig": case["script"]})
            monkeypatch.chdir(tmp_path / case["id"])
            Path("job.py").write_text(
                latin.translate("job.pig", params=case["params"], to=to), encoding="utf-8"
            )
    for command in (["check"], ["format", "--diff"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--isolated", "--no-cache", tmp_path]
        result = subprocess.run(ruff, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout
