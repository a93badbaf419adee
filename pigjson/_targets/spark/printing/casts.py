"""Chooses Spark's own functions for Pig's casts, where those can do them."""

from __future__ import annotations

from pigjson._plan.types import FLOATS, NUMBERS, UNTYPED, fields_in, nameless
from pigjson._schema.types import BagType, MapType, Scalar, TupleType, Type, kind_of
from pigjson._targets.spark.printing.choices import (
    UNREMARKED,
    Choice,
    General,
    Native,
    NotNative,
    member_of,
    reshaped,
)
from pigjson._targets.spark.printing.columns import Col, col
from pigjson._targets.spark.printing.containers import row_name, struct_of_choices, transformed
from pigjson._targets.spark.printing.target import Dialect, Target
from pigjson._targets.spark.shapes import (
    HELD_AS_TEXT,
    Entries,
    Keys,
    Special,
    Struct,
    Tuples,
    ddl,
    plain_shape,
)
from pigjson._targets.text import call, string

_PRIMITIVES = NUMBERS[:4]
_TEXT_SHAPES = (Scalar.CHARARRAY, Special.JSON)
_ISO_TIME = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
_ODD_NUMBERS = General(
    "A cast reads oddly written numbers, such as inf or non-Latin digits, by Spark's rules"
)
#: How the types that Spark has no equal of differ in a plain job. This is said where such a value arises.
HELD_OTHERWISE: dict[Scalar, str] = {
    Scalar.DATETIME: "a time with an offset is moved to UTC, where Pig keeps its zone",
    Scalar.BIGINTEGER: General("A biginteger of more than 38 digits is null"),
    Scalar.BIGDECIMAL: "a bigdecimal has 20 digits before the point and always 18 after it",
}


def null_of(type_: Type, dialect: Dialect) -> Choice:
    shape = dialect.shape_of(type_)
    is_simple = isinstance(type_, Scalar) and type_ not in HELD_AS_TEXT
    code = f"F.lit(None).cast({string(ddl(shape))})"
    typed = Native(shape, [], lambda: code, difference=None if is_simple else UNREMARKED)
    return typed if type_ is not UNTYPED and dialect.accepts(typed) else col("F.lit(None)", Special.NULL)


def cast(value: Choice, old: Type, new: Type, target: Target) -> Choice:
    if value.shape is Special.NULL:
        return null_of(new, target.dialect)
    if old == new or (nameless(old) == nameless(new) and not isinstance(value.shape, Struct | Tuples)):
        return value
    if isinstance(new, Scalar):
        return target.dialect.scalar_cast(value, old, new)
    return _container(value, old, new, target)


def by_spark(value: Choice, new: Scalar, difference: str | None = None) -> Native:
    """Cast a value by Spark's rules."""
    return Native(plain_shape(new), [value], lambda it: f"{it.atom}.cast({string(ddl(new))})", (), difference)


def exact_scalar(value: Choice, old: Type, new: Scalar) -> Choice:
    if value.shape == old and old in (*_PRIMITIVES, Scalar.BOOLEAN):
        if new is Scalar.CHARARRAY or (old in _PRIMITIVES and new in _PRIMITIVES):
            return by_spark(value, new)
    elif value.shape in (*_TEXT_SHAPES, UNTYPED) and old in (Scalar.CHARARRAY, UNTYPED):
        match value.shape, new:
            case Scalar.CHARARRAY, Scalar.CHARARRAY:
                return value
            case Special.JSON, Scalar.CHARARRAY:
                return Native(new, [value], lambda it: call("pig.text", it.column), ("text",))
            case _, Scalar.CHARARRAY:
                return Native(new, [value], lambda it: f'F.make_valid_utf8({it.atom}.cast("string"))')
        if new in (*_PRIMITIVES, Scalar.BOOLEAN):
            source = [string("bytearray" if value.shape is UNTYPED else "json")] if old is UNTYPED else []
            return Native(
                new, [value], lambda it: call("pig.parse", it.column, string(new), *source), ("parse",)
            )
    raise NotNative(f"a cast from {kind_of(old)} to {new}")


def plain_scalar(value: Choice, old: Type, new: Scalar) -> Choice:
    if value.shape in _TEXT_SHAPES and new is Scalar.CHARARRAY:
        return reshaped(value, new)
    if Scalar.DATETIME in (old, new) and Scalar.CHARARRAY not in (old, new) and old is not UNTYPED:
        if old is Scalar.DATETIME:
            return by_spark(Native(Scalar.LONG, [value], lambda it: call("F.unix_millis", it.column)), new)
        return Native(new, [by_spark(value, Scalar.LONG)], lambda it: call("F.timestamp_millis", it.column))
    if old is Scalar.DATETIME:
        return Native(new, [value], lambda it: call("F.date_format", it.column, string(_ISO_TIME)))
    if value.shape in _TEXT_SHAPES and new is Scalar.BOOLEAN:
        return Native(new, [value], _as_boolean)
    # Spark's cast to a decimal rounds, where Pig drops the fraction.
    if new is Scalar.BIGINTEGER and old in FLOATS:
        value = by_spark(value, Scalar.LONG)
    elif new is Scalar.BIGINTEGER and old is Scalar.BIGDECIMAL:
        value = Native(value.shape, [value], lambda it: f"({it.atom} - {it.atom} % 1)")
    if value.shape in _TEXT_SHAPES and new in (Scalar.INT, Scalar.LONG):
        is_bytearray = "True" if old is UNTYPED else None
        return Native(
            new,
            [value],
            lambda it: call("whole_number", it.column, string(new), is_bytearray=is_bytearray),
            ("whole_number",),
            _ODD_NUMBERS,
        )
    is_read = value.shape in _TEXT_SHAPES and new in _PRIMITIVES
    return by_spark(value, new, _ODD_NUMBERS if is_read else HELD_OTHERWISE.get(new))


def _as_boolean(text: Col) -> str:
    """Spark's own cast would also read `yes`, `t` and `1`."""
    return f'F.when(F.lower({text.name}).isin("true", "false"), {text.atom}.cast("boolean"))'


def _container(value: Choice, old: Type, new: Type, target: Target) -> Choice:
    what = f"a cast from {kind_of(old)} to {kind_of(new)}"
    match value.shape, new:
        case Struct(members), TupleType(fields) if len(fields) == len(fields_in(old)):
            inside = {at: member_of(value, name, shape) for at, name, shape in members}
            converted = {
                at: cast(inside[at], fields_in(old)[at].type, fields[at].type, target) for at in inside
            }
            struct = struct_of_choices(fields, converted)
            if struct.shape == value.shape and converted == inside:
                return value
            return Native(struct.shape, [value, struct], _unless_null)
        case Tuples(shape), BagType(fields):
            row = col(row_name("row", target), shape)
            new_row = _container(row, TupleType(fields_in(old)), TupleType(fields), target)
            return value if new_row is row else transformed(value, row, new_row)
        case Keys() | Entries(Scalar.CHARARRAY | Special.JSON | Special.BOXED), MapType(None):
            return value
        case Scalar.CHARARRAY | Special.JSON, MapType():
            schema = string(ddl(plain_shape(new)))
            parsed = Native(plain_shape(new), [value], lambda it: call("F.from_json", it.name, schema))
            return target.dialect.require(what, "the text is read as JSON", parsed)
    raise NotNative(what)


def _unless_null(old: Col, new: Col) -> str:
    return call("F.when", f"{old.atom}.isNotNull()", new.column)
