"""Finds the user's Python for what Pig had in Java. The files are read here, and never run."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from pigjson._errors import Place, UsageError
from pigjson._plan.types import Fields
from pigjson._script.planning.declarations import (
    Declarations,
    UnknownSchema,
    flattened,
    names_bound_by,
    parsed,
)
from pigjson._usercode.jython.names import Language

_JAVA_PACKAGE = re.compile(r"(?:javax?|org\.(?:apache|joda|python))(?:\.|$)")


class Definition(NamedTuple):
    file: str
    attribute: str
    #: Gives what it declares with `@outputSchema`, or raises if that can't be read.
    schema: Callable[[], Fields]
    #: False for a constant, and for a name that comes from pigjson itself.
    replaces_ours: bool
    is_class: bool
    #: None for Python 3.
    language: Language | None


class Supplied:
    """The names that `--udfs` files and registered files define."""

    def __init__(self, files: Iterable[str]) -> None:
        self._definitions: dict[str, Definition] = {}
        #: By its namespace, why a file that the script registers can't be used.
        self.unreadable: dict[str, str] = {}
        files = list(files)
        self._python_3_files = set(map(os.path.realpath, files))
        for file in files:
            self.register(file)

    def register(self, file: str, namespace: str = "", language: Language | None = None) -> None:
        """Read a file. One with a `language` is Python 2, unless --udfs names it too."""
        if os.path.realpath(file) in self._python_3_files:
            language = None
        if language:
            from pigjson._usercode.jython.converting import convert

            program = convert(file, language)
            neighbours = {each.name: each for each in program.neighbours}
            declarations = Declarations.of_converted(program.main, neighbours)
        else:
            declarations = Declarations(file, flattened(_python_3_in(file)))
        statements = declarations.statements
        for statement in filterfalse(_is_unported, statements):
            for name in names_bound_by(statement):
                if not isinstance(statement, ast.ImportFrom):
                    with suppress(UnknownSchema):  # that matters only to a script that uses it
                        declarations.schema_of(name)
                definition = Definition(
                    file,
                    name,
                    partial(declarations.schema_of, name),
                    _may_be_a_udf(statement),
                    isinstance(statement, ast.ClassDef),
                    language,
                )
                key = f"{namespace}.{name}" if namespace else name
                # What --udfs supplies comes first, so it can stand in for a file that the script registers.
                if key not in self._definitions or self._definitions[key].file == file:
                    self._definitions[key] = definition

    def find(self, spellings: Iterable[str]) -> Definition | None:
        return next(filter(None, map(self._definitions.get, spellings)), None)


def _python_3_in(file: str) -> list[ast.stmt]:
    module = parsed(file)
    for statement in module.body:
        for name in filter(_JAVA_PACKAGE.match, _modules_imported_by(statement)):
            raise UsageError(f"only Jython can import {name}; port the file first").at(
                Place(file, statement.lineno)
            )
    return module.body


def _modules_imported_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Import(names):
            return [name.name for name in names]
        case ast.ImportFrom(str(module), level=0):
            return [module]
    return []


def _may_be_a_udf(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom(module):
            return (module or "").partition(".")[0] != "pigjson"
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return isinstance(value, ast.Lambda | ast.Name | ast.Attribute | ast.Call)
    return True


def _is_unported(statement: ast.stmt) -> bool:
    """Whether it defines a stub that is still marked `@unported`."""
    decorators = statement.decorator_list if isinstance(statement, ast.FunctionDef | ast.ClassDef) else []
    return any(ast.unparse(decorator).rpartition(".")[2] == "unported" for decorator in decorators)
