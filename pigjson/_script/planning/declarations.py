"""Reads what `@outputSchema` declares from the text of a Python file, which is never run for that."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Mapping
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING

import attrs

from pigjson._errors import SchemaError, UsageError
from pigjson._plan.types import Fields
from pigjson._schema.parser import parse_schema
from pigjson._script.syntax.cursor import summary_of
from pigjson._script.syntax.places import Place
from pigjson._sources.files import read_text
from pigjson._usercode.jython.names import HELPERS, absolute_names
from pigjson._usercode.jython.schemas import LIKE_ARGUMENTS
from pigjson._usercode.jython.source import is_main_guard

if TYPE_CHECKING:
    from pigjson._usercode.jython.converting import Converted

_PYTHON_2 = re.compile(
    r"""^\s*(print|exec)\s+[^\s(=]|\bexcept\s+[\w.]+\s*,|\braise\s+\w+\s*,|\b\d+L\b|\b0\d+\b|<>|`|\bur['"]|\(\("""
)
# No more imports than this are followed, so that a circle of them ends.
_MOST_IMPORTS = 8


class UnknownSchema(UsageError):
    """Only running the file would tell which schema it declares."""


def parsed(file: str) -> ast.Module:
    try:
        return ast.parse(read_text(file), file)
    except SyntaxError as error:
        if isinstance(error, TabError) or _PYTHON_2.search(error.text or ""):
            reason = f"not Python 3, but Python 2; port the file first ({error.msg})"
        else:
            reason = f"not Python 3: {error.msg}"
        raise UsageError(reason).at(Place(file, error.lineno or 1)) from None


def names_bound_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name), value=ast.expr()):
            return [name]
        case ast.Assign(targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.ImportFrom(_, names):
            return [name.asname or name.name for name in names]
    return []


def flattened(statements: list[ast.stmt]) -> list[ast.stmt]:
    """List the statements that may run as a file is imported, with those in blocks in place of the blocks."""
    found: list[ast.stmt] = []
    for statement in statements:
        match statement:
            case ast.If(_, body, otherwise):
                found += flattened(otherwise if is_main_guard(statement) else [*otherwise, *body])
            case ast.Try(body, handlers, otherwise, last):
                # The later of two bindings counts, and a handler's is only the fallback.
                fallbacks = [each for handler in handlers for each in handler.body]
                found += flattened([*fallbacks, *body, *otherwise, *last])
            case ast.With(_, body):
                found += flattened(body)
            case _:
                found.append(statement)
    return found


@attrs.frozen
class Declarations:
    """What the names of a file stand for, once its first `statements` have run."""

    _file: str
    statements: list[ast.stmt]
    _imports: int = 0
    #: For a file of Python 2, the converted modules that it may import, and its own package.
    _neighbours: Mapping[str, Converted] = attrs.Factory(dict)
    _package: str = ""

    @classmethod
    def of_converted(
        cls, module: Converted, neighbours: Mapping[str, Converted], imports: int = 0
    ) -> Declarations:
        """Read a file of Python 2. A `*` from a neighbour is spelt out, as Pig registers those names."""
        declarations = cls(module.file, flattened(module.statements()), imports, neighbours, module.package)
        for statement in declarations.statements:
            if isinstance(statement, ast.ImportFrom) and names_bound_by(statement) == ["*"]:
                other = declarations._neighbour(statement)
                names = [name for each in other.statements for name in names_bound_by(each)] if other else []
                statement.names = [ast.alias(name) for name in names if not name.startswith("_")]
        return declarations

    def schema_of(self, name: str) -> Fields:
        """Give what is declared on a function, on a class, on a class's `load`, or on a base class."""
        match self._binding_of(name):
            case ast.FunctionDef(decorator_list=decorators), earlier:
                return earlier._declared_by(decorators) or self._from_schema_function(decorators)
            case ast.ClassDef(decorator_list=decorators, body=body, bases=bases), earlier:
                loads = [each for each in body if isinstance(each, ast.FunctionDef) and each.name == "load"]
                own = earlier._declared_by(
                    [*decorators, *(one for each in loads for one in each.decorator_list)]
                )
                inherited = (earlier.schema_of(base.id) for base in bases if isinstance(base, ast.Name))
                return own or next(filter(None, inherited), None)
            case ast.Assign(value=ast.Name(other)), earlier:
                return earlier.schema_of(other)
            case ast.Assign(value=ast.Call(decorator)), earlier:
                return earlier._declared_by([decorator])
        return None

    def _binding_of(self, name: str) -> tuple[ast.stmt, Declarations] | None:
        """Find the statement that last bound a name, here or in a module that it is imported from."""
        for position in reversed(range(len(self.statements))):
            statement = self.statements[position]
            if name not in names_bound_by(statement):
                continue
            if isinstance(statement, ast.ImportFrom):
                module = self._imported(statement)
                original = statement.names[names_bound_by(statement).index(name)].name
                return module._binding_of(original) if module else None
            return statement, attrs.evolve(self, statements=self.statements[:position])
        return None

    def _neighbour(self, statement: ast.ImportFrom) -> Declarations | None:
        for name in absolute_names(statement.module or "", statement.level, self._package):
            if name in self._neighbours and self._imports < _MOST_IMPORTS:
                return Declarations.of_converted(self._neighbours[name], self._neighbours, self._imports + 1)
        return None

    def _imported(self, statement: ast.ImportFrom) -> Declarations | None:
        if self._neighbours:
            return self._neighbour(statement)
        folders: list[str] | None = None
        if statement.level:
            folders = [os.path.join(os.path.dirname(self._file), *[".."] * (statement.level - 1))]
        file = ""
        for part in (statement.module or "").split("."):
            if not (spec := PathFinder.find_spec(part, folders)):
                return None
            file = spec.origin or ""
            folders = (
                [os.path.dirname(file)]
                if file
                else [os.path.join(each, part) for each in folders or sys.path]
            )
        if not file.endswith(".py") or self._imports == _MOST_IMPORTS:
            return None
        return Declarations(file, flattened(parsed(file).body), self._imports + 1)

    def _declared_by(self, decorators: list[ast.expr]) -> Fields:
        for decorator in decorators:
            match decorator:
                case ast.Call(ast.Name("outputSchema") | ast.Attribute(_, "outputSchema"), values, keywords):
                    for value in [*values, *(keyword.value for keyword in keywords)]:
                        return self._schema_in(value)
        return None

    def _schema_in(self, value: ast.expr) -> Fields:
        text = self._text_of(value)
        try:
            return parse_schema(text).fields if text else None
        except SchemaError as error:
            raise UsageError(summary_of(error)).at(Place(self._file, value.lineno)) from None

    def _from_schema_function(self, decorators: list[ast.expr]) -> Fields:
        """Follow `@outputSchemaFunction`, which counts where it comes from pigjson's helpers."""
        has_helpers = any(
            isinstance(each, ast.ImportFrom)
            and each.module == HELPERS
            and "outputSchemaFunction" in names_bound_by(each)
            for each in self.statements
        )
        for decorator in decorators:
            match decorator:
                case ast.Call(ast.Name("outputSchemaFunction"), [value]) if has_helpers:
                    return self._returned_by(self._text_of(value), value.lineno)
        return None

    def _returned_by(self, name: str, line: int) -> Fields:
        match self._binding_of(name):
            case ast.FunctionDef(args=parameters, body=body) as function, _:
                match body[1:] if ast.get_docstring(function) else body:
                    case [ast.Return(ast.Name(given))] if [given] == [each.arg for each in parameters.args]:
                        return LIKE_ARGUMENTS
                    case [ast.Return(ast.expr() as value)]:
                        return self._schema_in(value)
                reason = f"the schema function {name} does more than return its argument or a string"
            case _:
                reason = f"there is no schema function {name}"
        raise UnknownSchema(f"{reason}; declare the result with @outputSchema").at(Place(self._file, line))

    def _text_of(self, value: ast.expr) -> str:
        match value:
            case ast.Constant(str(text)):
                return text
            case ast.BinOp(left, ast.Add(), right):
                return self._text_of(left) + self._text_of(right)
            case ast.JoinedStr(parts):
                return "".join(map(self._text_of, parts))
            case ast.FormattedValue(inner, -1, None):
                return self._text_of(inner)
            case ast.Name(name):
                match self._binding_of(name):
                    case ast.Assign(value=bound) | ast.AnnAssign(value=ast.expr() as bound), earlier:
                        return earlier._text_of(bound)
        raise UnknownSchema(
            f"only running the file would tell what {ast.unparse(value)} is; "
            "give @outputSchema a string, or a variable that holds one"
        ).at(Place(self._file, value.lineno))
