"""Rows with names, casts, and the user's own functions, as scripts of the first release ask for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from pigjson._schema.parser import parse_schema
from pigjson._schema.types import Type
from pigjson.relations._values import rows
from pigjson.relations._values.casts import caster, untyped_caster
from pigjson.relations._values.keys import sort_key
from pigjson.relations._values.python import as_pig


def row_maker(names: str | tuple[str, ...] | None) -> Callable[[Sequence[Any]], Any]:
    """Give a function from values to a row with these names, which may be written as `"a, b"`."""
    return rows.row_maker(tuple(names.replace(",", " ").split()) if isinstance(names, str) else names or ())


def hashable(value: Any) -> Any:
    """Give a key that is equal for equal values."""
    return value if type(value) in (str, int) else sort_key(value)


def _type_of(text: str) -> Type:
    return parse_schema(text).fields[0].type


@lru_cache(maxsize=1024)
def _naming_caster(text: str, is_untyped: bool) -> Callable[[Any], Any]:
    type_ = _type_of(text)
    convert, name = (untyped_caster if is_untyped else caster)(type_), rows.namer(type_, rows.python_names)
    return lambda value: name(convert(value))


def cast(value: Any, type: str) -> Any:
    """`(type)value`. Text that doesn't convert gives null, and a warning the first time."""
    return _naming_caster(type, False)(value)


def cast_untyped(value: Any, type: str) -> Any:
    """`(type)value` for a bytearray. Where it holds text, as a JSON look-up does, Pig insists on a fit."""
    return _naming_caster(type, isinstance(value, str))(value)


def udf(function: Callable[..., Any], *arguments: str, returns: str | None = None) -> Callable[..., Any]:
    """Wrap a UDF.

    A class is made with the `arguments` of its DEFINE, and a function gets them before its own.
    """
    call = function(*arguments) if isinstance(function, type) else partial(function, *arguments)
    type_ = _type_of(returns) if returns else None
    return lambda *values: cast(as_pig(call(*values), type_), returns or "bytearray")
