"""Makes a module of the package from each Python file of the user's that the jobs call."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from pigjson._errors import UsageError
from pigjson._script.planning.ported_files import one_spelling
from pigjson._script.planning.script import Script
from pigjson._sources.files import read_text
from pigjson._targets.text import Names
from pigjson._usercode.jython.converting import Converted, convert
from pigjson._usercode.jython.imports import DECORATORS
from pigjson._usercode.jython.names import HELPERS, Language

FOLDER = "udfs"
_FINDING_NEIGHBOURS = """import os
import sys

sys.path.insert(0, os.path.dirname(__file__))  # for the modules beside this one
"""
_PLAIN_DECORATORS = '''"""Pig's decorators, which do nothing in plain PySpark."""


def outputSchema(_):
    return lambda function: function


outputSchemaFunction = schemaFunction = outputSchema
'''


class UserFiles:
    """The user's files in Python 3, with the modules beside them that they import."""

    def __init__(self, package: str, plain: bool) -> None:
        self._package, self._plain = package, plain
        self._decorators = f"{package}.{FOLDER}.pig_util" if plain else HELPERS
        self._names = Names(["pig_util"])
        self._by_spelling: dict[str, str] = {}
        #: By the path of each file, the full name of its module.
        self.modules: dict[str, str] = {}
        #: By its path inside the package, the text of each module.
        self.texts: dict[str, str] = {}

    def add(self, script: Script) -> None:
        for code in script.used_code():
            if code.file:
                key = one_spelling(code.file)
                if key not in self._by_spelling:
                    self._by_spelling[key] = self._add_file(code.file, code.language)
                self.modules[code.file] = self._by_spelling[key]

    def _add_file(self, file: str, language: Language | None) -> str:
        if language:
            _, main, neighbours = convert(file, language)
        else:
            main, neighbours = self._python_3("", file), tuple(self._neighbours_of(file, {file}))
        name = self._names.new(PurePath(file).stem)
        # Each file's neighbours have a folder of their own, since two files may each have a `util`.
        path = f"{FOLDER}/{name}/__init__.py" if neighbours else f"{FOLDER}/{name}.py"
        if neighbours:
            main = main._replace(header=_FINDING_NEIGHBOURS + main.header)
        texts = {path: main.text()} | {
            f"{FOLDER}/{name}/{_path_of(each)}": each.text() for each in neighbours
        }
        self._check_neighbours(file, neighbours)
        self.texts |= texts
        if self._plain:
            self.texts[f"{FOLDER}/pig_util.py"] = _PLAIN_DECORATORS
        return f"{self._package}.{FOLDER}.{name}"

    def _check_neighbours(self, file: str, neighbours: Sequence[Converted]) -> None:
        """Python keeps one module under a name, so two neighbours with one name have to be alike."""
        for neighbour in neighbours:
            for path, text in self.texts.items():
                if path.split("/", 2)[2:] == [_path_of(neighbour)] and text != neighbour.text():
                    raise UsageError(
                        f"{file} imports {neighbour.name}, and another file of UDFs imports another module "
                        "of that name; rename one of the two"
                    )

    def _python_3(self, name: str, file: str) -> Converted:
        """Give a file the imports of the decorators that Pig would have handed to it."""
        lines = read_text(file).replace("\r\n", "\n").split("\n")
        nodes = list(ast.walk(ast.parse("\n".join(lines))))
        header, bound = "", set[str]()
        for node in nodes:
            if isinstance(node, ast.alias | ast.FunctionDef):
                bound.add(node.name)
            if isinstance(node, ast.ImportFrom) and node.module == "pig_util":
                lines[node.lineno - 1] = lines[node.lineno - 1].replace("pig_util", self._decorators, 1)
            elif isinstance(node, ast.Import) and [each.name for each in node.names] == ["pig_util"]:
                alias = node.names[0].asname or "pig_util"
                lines[node.lineno - 1] = f"{' ' * node.col_offset}import {self._decorators} as {alias}"
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        if lacking := [each for each in DECORATORS if each in used - bound]:
            header = f"from {self._decorators} import {', '.join(lacking)}\n"
        return Converted(name, file, header, "\n".join(lines))

    def _neighbours_of(self, file: str, seen: set[str], folder: Path | None = None) -> Iterator[Converted]:
        folder = folder or Path(file).parent
        for name in _imported_by(file):
            found = [folder / f"{name}.py"]
            if (folder / name / "__init__.py").is_file():
                found = sorted((folder / name).rglob("*.py"))
            for path in found:
                if path.is_file() and str(path) not in seen:
                    seen.add(str(path))
                    parts = path.relative_to(folder).with_suffix("").parts
                    yield self._python_3(".".join(parts).removesuffix(".__init__"), str(path))
                    yield from self._neighbours_of(str(path), seen, folder)


def _path_of(module: Converted) -> str:
    path = module.name.replace(".", "/")
    return f"{path}/__init__.py" if os.path.basename(module.file) == "__init__.py" else f"{path}.py"


def _imported_by(file: str) -> list[str]:
    """List the top-level modules that a file imports."""
    names = []
    for node in ast.walk(ast.parse(read_text(file))):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return sorted({name.partition(".")[0] for name in names} - {"pig_util", "pigjson"})
