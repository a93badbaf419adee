"""Converts a file of Python 2, with the neighbours that it imports. Nothing is run for that."""

from __future__ import annotations

import ast
import os
import re
from functools import lru_cache
from typing import NamedTuple

from pigjson._errors import Place
from pigjson._sources.files import read_text
from pigjson._usercode.jython import refusals
from pigjson._usercode.jython.errors import NotConvertible
from pigjson._usercode.jython.imports import DECORATORS, Imports
from pigjson._usercode.jython.meaning import Meaning
from pigjson._usercode.jython.names import HELPERS, Language
from pigjson._usercode.jython.source import Source
from pigjson._usercode.jython.syntax import parsed, with_python_3_syntax

# Several scripts of an estate register one file, and fissix is slow.
_with_python_3_syntax = lru_cache(maxsize=64)(with_python_3_syntax)


class Converted(NamedTuple):
    """A module in Python 3. `header` has the imports that `body` needs, which so keeps the file's lines."""

    name: str
    file: str
    header: str
    body: str

    @property
    def package(self) -> str:
        return _package_of(self.name, self.file)

    def statements(self) -> list[ast.stmt]:
        return [*ast.parse(self.header).body, *parsed(self.body, self.file).body]

    def text(self) -> str:
        """Give the whole file, with the header after its docstring and its imports from `__future__`."""
        if not self.header:
            return self.body
        lines = self.body.split("\n")
        leading = 0
        while leading < len(lines) and lines[leading].startswith("#"):
            leading += 1
        for position, statement in enumerate(ast.parse(self.body).body):
            match statement:
                case ast.ImportFrom("__future__"):
                    leading = statement.end_lineno or leading
                case ast.Expr(ast.Constant(str())) if position == 0:
                    leading = statement.end_lineno or leading
        return "\n".join([*lines[:leading], self.header, *lines[leading:]])


class Program(NamedTuple):
    """A registered file, and all the modules of the user's that it imports."""

    language: Language
    main: Converted
    neighbours: tuple[Converted, ...]


def python_3_form(path: str, language: Language = "jython") -> str:
    """Give the Python 3 form of a file. Raise NotConvertible if it, or a neighbour, has none."""
    return convert(path, language).main.text()


def convert(path: str, language: Language = "jython") -> Program:
    folders = [os.path.dirname(path), ""]
    main, wanted = _converted("", path, folders, language == "jython")
    neighbours: dict[str, Converted] = {}
    while wanted:
        name, file = wanted.popitem()
        if name not in neighbours:
            neighbours[name], more = _converted(name, file, folders, is_lib=False)
            wanted |= more
    return Program(language, main, tuple(neighbours.values()))


def _package_of(name: str, file: str) -> str:
    return name if os.path.basename(file) == "__init__.py" else name.rpartition(".")[0]


def _converted(name: str, file: str, folders: list[str], is_lib: bool) -> tuple[Converted, dict[str, str]]:
    try:
        source = Source(_with_python_3_syntax(read_text(file), file), file)
        refusals.check(source)
        imports = Imports(source, _package_of(name, file), folders)
        imports.convert()
        Meaning(source).visit(source.tree)
    except RecursionError:
        raise NotConvertible("it is nested too deeply to be converted").at(Place(file)) from None
    body = _without_lib_guards(source.edited()) if is_lib else source.edited()
    return Converted(name, file, _header_for(body, file), body), imports.neighbours


def _without_lib_guards(text: str) -> str:
    """Pig calls a registered file `__lib__`. Under --udfs it has its own name, so ask about `__main__`."""
    return re.sub(
        r"""__name__ *([=!])= *(['"])__lib__\2""",
        lambda found: f"__name__ {'!' if found[1] == '=' else '='}= {found[2]}__main__{found[2]}",
        text,
    )


def _header_for(body: str, file: str) -> str:
    tree = parsed(body, file)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    imported = {alias.name for node in tree.body if isinstance(node, ast.ImportFrom) for alias in node.names}
    header = "from pigjson import python2 as py2\n" if "py2" in names else ""
    if decorators := [name for name in DECORATORS if name in names - imported]:
        header += f"from {HELPERS} import {', '.join(decorators)}\n"
    return header
