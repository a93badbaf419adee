"""`fn`, which has Pig's functions, and `udf`, which makes one of the user's."""

from __future__ import annotations

import runpy
import sys
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, TypeVar

import attrs

from pigjson._errors import PlanError, UsageError, did_you_mean
from pigjson._functions import BY_CLASS, FUNCTIONS
from pigjson._plan import calls
from pigjson._plan.interfaces import Function, UserCode
from pigjson._plan.nodes import Expression
from pigjson._relations.expression import Expr, Value, as_value
from pigjson._relations.scope import Scope
from pigjson._schema.parser import parse_schema
from pigjson._sources.files import read_text
from pigjson._sources.urls import is_url
from pigjson._usercode.functions import user_function
from pigjson._usercode.jython import loading
from pigjson._usercode.jython.names import Language
from pigjson._usercode.jython.schemas import from_schema_function

Decorated = TypeVar("Decorated")

_DECLARED_SCHEMA = "outputSchema"


@attrs.frozen(repr=False)
class PigFunction:
    """A function that is called on expressions, and gives an expression."""

    _function: Function
    _options: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<function {self._function.name}: {' | '.join(self._function.signatures)}>"

    def __call__(self, *arguments: Value) -> Expr:
        function, given = self._function, list(map(as_value, arguments))
        wants_bag = [calls.wants_a_bag(function, position) for position in range(len(given) or 1)]

        def bind(scope: Scope) -> Expression:
            if not given and function.fold and wants_bag[0]:
                return calls.call(function, [scope.bag(None)], self._options)
            pairs = zip(given, wants_bag, strict=False)
            return calls.call(
                function,
                [scope.bag(each) if is_bag else scope.bind(each) for each, is_bag in pairs],
                self._options,
            )

        return Expr(bind, is_of_bags=any(wants_bag) and not function.fold)

    def define(self, *arguments: str) -> PigFunction:
        """DEFINE: give the function the arguments of its constructor, as in `fn.Quantile.define("0.5")`."""
        return PigFunction(self._function, tuple(map(str, arguments)))


class UnknownFunction(PlanError, AttributeError):
    """It is an AttributeError too, so that `hasattr` works."""


class _Names:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix

    def __dir__(self) -> list[str]:
        return [name.removeprefix(self._prefix) for name in FUNCTIONS if name.startswith(self._prefix)]

    def __getattr__(self, name: str) -> PigFunction:
        key = vars(self).get("_prefix", "") + name
        if function := FUNCTIONS.get(key) or BY_CLASS.get(key):
            return PigFunction(function)
        raise UnknownFunction(f"there is no function {name}{did_you_mean(name, FUNCTIONS)}")


class Functions(_Names):
    """The functions of Pig, Piggybank and DataFu, under their own names: `fn.UPPER(col("host"))`."""

    #: Piggybank's MAX and MIN of two numbers.
    math = _Names("math.")


fn = Functions()


@attrs.frozen(repr=False, slots=False)
class UserFunction:
    """What `udf` gives. It can be called on expressions, or be given to `load`, `store` or `stream`."""

    _code: UserCode

    def __call__(self, *arguments: Value) -> Expr:
        return PigFunction(user_function(self._code))(*arguments)


def udf(
    function: Callable[..., Any],
    *arguments: str,
    returns: str | None = None,
    language: Language | None = None,
) -> UserFunction:
    """Use Python of your own as a function, a loader, a storer or a stream.

    Args:
        function: It gets tuples as Rows, bags as lists and maps as dicts.
        arguments: Those of its DEFINE. A class is made with them. A function gets them before its values;
            a loader, storer or stream gets them last.
        returns: The schema of its result, if it has no `@outputSchema`. Without either, that is untyped.
        language: For a function that has been converted from Python 2, "jython" or "streaming_python". It
            then takes and gives values as it did there.
    """
    if not callable(function):
        raise PlanError(f"udf takes a function or a class, not {function!r}")
    if isinstance(function, type) and function.__module__.startswith("pigjson."):
        raise PlanError(f"{function.__name__} is a class; write {function.__name__}()")
    _check_language(language)
    if language and isinstance(function, FunctionType):
        function = loading.Python2Function(function, language)
    holders = [function, getattr(function, "load", None)]
    declared = returns or next(
        filter(None, (getattr(each, _DECLARED_SCHEMA, None) for each in holders)), None
    )
    schema = parse_schema(declared).fields if declared else from_schema_function(function)
    language = function.language if isinstance(function, loading.Python2Function) else None
    name = getattr(function, "__name__", "udf")
    return UserFunction(UserCode(name, function, arguments, schema, language=language))


def _check_language(language: str | None) -> None:
    if language not in (None, "jython", "streaming_python"):
        raise UsageError(f'language is "jython" or "streaming_python", not {language!r}')


def user_code(given: UserFunction | Callable[..., Any]) -> UserCode:
    return (given if isinstance(given, UserFunction) else udf(given))._code


def outputSchema(schema: str) -> Callable[[Decorated], Decorated]:
    """Declare the result of a function, or the fields of a loader's or a stream's rows."""

    def declare(function: Decorated) -> Decorated:
        setattr(function, _DECLARED_SCHEMA, schema)
        return function

    return declare


def import_udfs(path: str | PathLike[str], language: Language | None = None) -> SimpleNamespace:
    """Run a file of UDFs, and give what it defines.

    It finds `outputSchema` where Jython and `pig_util` have it. The file is Python 3, unless `language` is
    "jython" or "streaming_python". Then it is Python 2, and is converted first.
    """
    _check_language(language)
    if is_url(url := fspath(path)):
        with TemporaryDirectory() as folder:
            copy = Path(folder, Path(url).name)
            copy.write_text(read_text(url), encoding="utf-8")
            return import_udfs(copy, language)
    if not Path(path).is_file():
        raise UsageError(f"{fspath(path)}: no such file")
    if language:
        from pigjson._usercode.jython.converting import convert

        return loading.run(convert(fspath(path), language))
    decorators: dict[str, Any] = {"outputSchema": outputSchema}
    decorators |= dict.fromkeys(
        ("outputSchemaFunction", "schemaFunction"), lambda _: lambda function: function
    )
    vars(sys.modules.setdefault("pig_util", ModuleType("pig_util"))).update(decorators)
    return SimpleNamespace(**runpy.run_path(fspath(path), dict(decorators), run_name=Path(path).stem))
