"""Converts a file's imports, and finds the neighbours that it imports."""

from __future__ import annotations

import ast
import importlib
import os
import re
import sys
from importlib.util import find_spec

from pigjson._usercode.jython.helpers.modules import CHANGED, UNCHANGED, changed_names, successor_of
from pigjson._usercode.jython.names import HELPERS, absolute_names
from pigjson._usercode.jython.source import Source

DECORATORS = ("outputSchema", "outputSchemaFunction", "schemaFunction")

_JAVA_PACKAGE = re.compile(r"(?:javax?|jarray|org|com)(?:\.|$)")
#: Python 3 has these too, but they give other answers.
_DIFFERENT = (
    "random.seed",
    "random.Random",
    "sys.version",
    "sys.platform",
    "codecs.encode",
    "codecs.decode",
    "urlparse.urljoin",
)
#: Jython has these, so a `try` around the import doesn't lead to the handler.
_ONLY_IN_PYTHON_2 = (
    "urllib2",
    "cPickle",
    "sets",
    "sha",
    "HTMLParser",
    "htmlentitydefs",
    "httplib",
    "ConfigParser",
)


class Imports:
    """`folders` are searched for neighbours, and gain those that the file adds to `sys.path`."""

    def __init__(self, source: Source, package: str, folders: list[str]) -> None:
        self._source, self._package, self._folders = source, package, folders
        #: The file of each module that is imported from those folders.
        self.neighbours: dict[str, str] = {}

    def convert(self) -> None:
        for node in self._source.parents:
            match node:
                case ast.Call(ast.Attribute(path, "append" | "insert"), [*_, ast.Constant(str(folder))]):
                    if ast.unparse(path) == "sys.path":
                        self._folders.append(folder)
        for node in self._source.parents:
            if isinstance(node, ast.Import | ast.ImportFrom) and not self._source.is_only_for_main(node):
                converted = self._import(node) if isinstance(node, ast.Import) else self._import_from(node)
                if converted and converted != ast.unparse(node):
                    lines = (node.end_lineno or node.lineno) - node.lineno
                    self._source.replace(node, converted + "\n" * lines)

    def _import(self, node: ast.Import) -> str | None:
        statements = []
        for alias in node.names:
            statement = f"import {ast.unparse(alias)}"
            if alias.name == "pig_util":
                statement = f"import {HELPERS} as {alias.asname or alias.name}"
            elif not self._is_neighbour(alias.name, 0):
                used = self._attributes_of(alias)
                self._check(node, alias.name, {} if "." in alias.name and not alias.asname else used)
                if self._needs_helpers(alias.name, list(used)):
                    statement = f"from {HELPERS} import {ast.unparse(alias)}"
                elif (successor := self._successor(alias.name)) != alias.name:
                    statement = f"import {successor} as {alias.asname or alias.name}"
            statements.append(statement)
        is_unchanged = statements == [f"import {ast.unparse(alias)}" for alias in node.names]
        # Lines of their own would move the lines below, whose numbers errors give.
        return None if is_unchanged else "; ".join(statements)

    def _import_from(self, node: ast.ImportFrom) -> str | None:
        module, names = node.module or "", [alias.name for alias in node.names]
        if module == "pig_util":
            if unknown := [name for name in names if name not in (*DECORATORS, "*")]:
                raise self._source.refusal(node, f"pig_util.{unknown[0]} can't be converted")
            imported = DECORATORS if "*" in names else map(ast.unparse, node.names)
            return f"from {HELPERS} import {', '.join(imported)}"
        if self._is_neighbour(module, node.level):
            for name in names:
                self._is_neighbour(f"{module}.{name}".lstrip("."), node.level)
            return None
        if node.level:
            raise self._source.refusal(node, f"there is no module {'.' * node.level}{module}")
        self._check(node, module, {name: node for name in names if name != "*"})
        if module not in CHANGED:
            return None
        changed, successor = changed_names(CHANGED[module]), successor_of(CHANGED[module])
        kept = [ast.unparse(alias) for alias in node.names if alias.name not in changed]
        helped = {alias.asname or alias.name: alias.name for alias in node.names if alias.name in changed}
        if "*" in names:
            helped = {name: name for name in changed}
        statements = [f"from {successor} import {', '.join(kept)}"] if kept and successor else []
        return "; ".join([*statements, *(f"{own} = py2.{module}.{name}" for own, name in helped.items())])

    def _attributes_of(self, alias: ast.alias) -> dict[str, ast.AST]:
        """Find the names that the file takes from a module."""
        return {
            node.attr: node
            for node in self._source.parents
            if isinstance(node, ast.Attribute)
            and isinstance(node.value, ast.Name)
            and alias in self._source.bindings_of(node.value)
            and not self._source.is_only_for_main(node)
        }

    def _needs_helpers(self, module: str, used: list[str]) -> bool:
        if module not in CHANGED:
            return False
        return not successor_of(CHANGED[module]) or any(
            name in used for name in changed_names(CHANGED[module])
        )

    def _successor(self, module: str) -> str | None:
        return successor_of(CHANGED[module]) if module in CHANGED else module

    def _check(self, node: ast.stmt, module: str, used: dict[str, ast.AST]) -> None:
        top = module.partition(".")[0]
        if _JAVA_PACKAGE.match(module):
            raise self._source.refusal(node, f"only Jython can import {module}")
        if module in CHANGED or top in UNCHANGED:
            for name, use in used.items():
                if not _has(module, name):
                    raise self._source.refusal(use, f"Python 2's {module}.{name} can't be converted")
        elif top in sys.stdlib_module_names or top in _ONLY_IN_PYTHON_2:
            raise self._source.refusal(node, f"Python 2's module {module} can't be converted")
        elif not find_spec(top) and not self._is_tried(node):
            raise self._source.refusal(node, f"there is no module {module}, beside the file or installed")

    def _is_tried(self, node: ast.stmt) -> bool:
        parent = self._source.parents[node]
        return isinstance(parent, ast.ExceptHandler) or (
            isinstance(parent, ast.Try) and bool(parent.handlers)
        )

    def _is_neighbour(self, name: str, level: int) -> bool:
        """Look for a module, and note it with the packages that hold it."""
        # Jython's own library comes before the current folder.
        if not level and not self._package and (name in CHANGED or name in UNCHANGED):
            return False
        for absolute in absolute_names(name, level, self._package):
            parts = absolute.split(".")
            modules = [".".join(parts[: count + 1]) for count in range(len(parts))]
            files = {module: file for module in modules if (file := self._file_of(module))}
            if len(files) == len(modules):
                self.neighbours |= files
                return True
        return False

    def _file_of(self, module: str) -> str | None:
        stems = [os.path.join(folder, *module.split(".")) for folder in self._folders]
        files = (file for stem in stems for file in (os.path.join(stem, "__init__.py"), f"{stem}.py"))
        return next(filter(os.path.isfile, files), None)


def _has(module: str, name: str) -> bool:
    if f"{module}.{name}" in _DIFFERENT:
        return False
    if module in CHANGED:
        return hasattr(CHANGED[module], name)
    try:
        return hasattr(importlib.import_module(module), name) or bool(find_spec(f"{module}.{name}"))
    except ImportError:
        return False
