"""Runs the examples in the README and the docs."""

import doctest
import re
import shutil
import subprocess

import pytest

from tests.support import ROOT, shell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return [
        pytest.param(page, id=page.name, marks=[pytest.mark.spark] * (page.name == "spark.md"))
        for page in PAGES
        if blocks(page, language)
    ]


def printed_by(command):
    return shell(command, stderr=subprocess.STDOUT).stdout


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples"))


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_print_what_the_docs_show(page, examples):
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, wanted = re.split(r"(?<!\\)\n", example, maxsplit=1)
        printed = printed_by(command)
        assert doctest.OutputChecker().check_output(wanted, printed, FLAGS), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page, examples, request):
    if request.node.get_closest_marker("spark"):
        request.getfixturevalue("spark")
    test = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(test)
    assert attempted and not failed


def test_the_readme_commands(monkeypatch):
    run, test = blocks(ROOT / "README.md", "sh")
    assert test.strip() in (ROOT / ".ci" / "run").read_text()
    monkeypatch.chdir(ROOT)
    assert "({(111,aaa,(ttt,uuu))})" in printed_by(run.rpartition(".venv/bin/")[2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#\s]+)[)#]", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
