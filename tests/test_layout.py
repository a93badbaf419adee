import ast
import subprocess
import sys

import pytest

from pigjson import latin
from tests.support import ROOT

# Each module may import only from its own layer and the ones before it.
LAYERS = [
    *("_errors", "_pickles", "_process", "_java", "_schema", "_decoding", "_sources", "_writers", "_loading"),
    *("_inference", "_auditing", "__init__", "_logdsl", "logdsl"),
    *("_plan.origins", "_jobs.commands", "_jobs.places", "_jobs.overlay", "_jobs.rules", "_jobs.publishing"),
    *("_jobs.paths", "_jobs.configuration", "_jobs.state"),
    *("_values", "_plan", "_functions", "_storages", "_usercode", "_jobs", "_rewrites", "_engine"),
    *("_relations", "relations", "python2", "_strategies", "strategies"),
    *("_targets.spark.shapes", "_targets.spark.running", "spark"),
    *("_script.syntax", "_script", "_targets", "_targets.python", "_targets.spark", "_targets.translating"),
    *("_running", "_signoff.reports", "_signoff.comparing", "_signoff.verify", "_signoff.audit", "_signoff"),
    *("_porting", "_targets.together", "_project", "latin", "_cli", "__main__"),
]
PUBLIC = ("relations", "latin", "spark", "strategies", "logdsl")


def layer_of(module):
    """Give the position of the layer that a dotted name lies in."""
    name = module.removeprefix("pigjson.")
    inside = [layer for layer in LAYERS if f"{name}.".startswith(f"{layer}.")]
    return LAYERS.index(max(inside, key=len, default="__init__"))


def names_imported_by(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def upward_imports(module, code):
    ours = [name for name in names_imported_by(code) if name.partition(".")[0] == "pigjson"]
    return [name for name in ours if layer_of(name) > layer_of(module)]


def test_imports_run_one_way():
    found = {}
    for file in ROOT.glob("pigjson/**/*.py"):
        module = ".".join(file.relative_to(ROOT).with_suffix("").parts)
        if upward := upward_imports(module, file.read_text(encoding="utf-8")):
            found[module] = upward
    assert found == {}


def test_nothing_reaches_into_a_public_package():
    found = [
        (file.name, name)
        for file in ROOT.glob("pigjson/**/*.py")
        for name in names_imported_by(file.read_text(encoding="utf-8"))
        for package in PUBLIC
        if name.startswith(f"pigjson.{package}.")
        and "._" in name
        and file.relative_to(ROOT).parts[1] != package
    ]
    assert found == []


@pytest.mark.parametrize(
    "code",
    [
        "from pigjson import latin",
        "import pigjson",
        "from pigjson import Row",
        "def f(): import pigjson.spark",
    ],
)
def test_every_way_to_import_upward_is_noticed(code):
    assert upward_imports("pigjson._schema.row", code)


# What only some jobs need, and what only the other commands do.
NOT_FOR_A_PLAIN_JOB = {
    *("rich", "pyarrow", "pandas", "pyspark", "fsspec", "lark", "regex", "lxml", "fissix", "jpype"),
    *("javaproperties", "tomllib", "jinja2", "ssl", "asyncio"),
    *("pigjson._auditing", "pigjson._inference", "pigjson._signoff", "pigjson._porting", "pigjson._targets"),
    *("pigjson._project.file", "pigjson._usercode.jython.converting", "pigjson._usercode.jython.calling"),
}


@pytest.mark.parametrize("command", [["-m", "pigjson", "run", "job.pig"], ["job.py"]])
def test_a_plain_job_starts_without_what_it_does_not_need(command, tmp_path):
    (tmp_path / "in.json").write_text('{"word": "a"}\n')
    (tmp_path / "job.pig").write_text("""
        words = LOAD 'in.json' USING JsonLoader('word:chararray');
        counts = FOREACH (GROUP words BY word) GENERATE UPPER(group), COUNT(words);
        DUMP counts;
    """)
    (tmp_path / "job.py").write_text(latin.translate(tmp_path / "job.pig"))
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *command], cwd=tmp_path, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "(A,1)\n"
    assert "pigjson._engine" in imported and imported & NOT_FOR_A_PLAIN_JOB == set()


def test_importing_pigjson_loads_no_extra_and_none_of_the_commands_libraries():
    code = "import sys, pigjson; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    heavy = {"click", "rich", "pyarrow", "pandas", "pyspark", "hypothesis", "fsspec", "lark"}
    assert "pigjson" in loaded.split() and not heavy & set(loaded.split())
