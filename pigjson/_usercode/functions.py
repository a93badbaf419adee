"""Makes a function of the user's into a record like those of the built-in ones."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs

from pigjson._errors import JobError
from pigjson._plan.interfaces import Function, UserCode
from pigjson._plan.nodes import Call, RestOfRow
from pigjson._plan.types import UNTYPED, Fields, name_of
from pigjson._schema.types import Field, TupleType
from pigjson._usercode.jython.loading import Python2Function
from pigjson._usercode.jython.schemas import LIKE_ARGUMENTS
from pigjson._usercode.ports import with_input_schema
from pigjson._values.casts import caster
from pigjson._values.python import as_pig
from pigjson._values.rows import namer, python_names


def result_of(code: UserCode) -> Field:
    """Give the field that a function has declared."""
    return field_of(code.schema)


def field_of(schema: Fields) -> Field:
    """Give the one field that the schema of a result stands for. Several make a tuple."""
    if not schema:
        return Field("val_0", UNTYPED, named=False)
    return schema[0] if len(schema) == 1 else Field("tuple_0", TupleType(schema), named=False)


def _like_arguments(call: Call) -> Field:
    fields = [
        Field(value.name or f"val_{position}", value.type, named=bool(value.name))
        for position, value in enumerate(call.arguments)
    ]
    return field_of(tuple(fields))


def with_arguments(code: UserCode) -> Callable[..., Any]:
    """Give the callable.

    A class is made with the DEFINE's arguments, and a function gets them before its own.
    """
    if code.target is None:
        raise JobError(f"{code.class_name or code.name} has not been supplied")
    made: Callable[..., Any]
    made = (
        code.target(*code.arguments)
        if isinstance(code.target, type)
        else partial(code.target, *code.arguments)
    )
    return made


def user_function(code: UserCode) -> Function:
    """Nothing is known about the user's code, so it is never moved, repeated or sent to another process."""

    def refine(call: Call) -> Call:
        if code.language == "jython":
            from pigjson._usercode.jython.calling import check_jython_arguments

            check_jython_arguments(code.name, [value.type for value in call.arguments])
        result = _like_arguments(call) if code.schema == LIKE_ARGUMENTS else result_of(code)
        return attrs.evolve(call, type=result.type, name=name_of(result))

    def implement(call: Call) -> Callable[..., Any]:
        result = _like_arguments(call) if code.schema == LIKE_ARGUMENTS else result_of(code)
        is_spread = any(isinstance(value, RestOfRow) for value in call.arguments)
        if isinstance(code.target, Python2Function):
            from pigjson._usercode.jython.calling import caller

            types = [] if is_spread else [value.type for value in call.arguments]
            return caller(code.target, code.arguments, types, result.type)
        target, cast = with_input_schema(with_arguments(code), call), caster(result.type)
        # Each call gets a copy, with names on its tuples.
        namers = [namer(value.type, python_names) for value in call.arguments]

        def apply(*values: Any) -> Any:
            if not is_spread:
                values = tuple(name(value) for name, value in zip(namers, values, strict=True))
            return cast(as_pig(target(*values), result.type))

        return apply

    return Function(
        code.name,
        (),
        ("any* -> bytearray",),
        implement,
        refine=refine,
        takes_null=True,
        varies=True,
        keeps_state=True,
        reads_files=True,
        reads_names=True,
        reads_order=True,
        code=code,
    )
