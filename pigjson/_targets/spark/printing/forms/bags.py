"""The forms of functions on bags, tuples and maps that depend on the call."""

from collections.abc import Iterable

from pigjson._plan.nodes import Call
from pigjson._plan.types import UNTYPED, fields_in, value_type
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type
from pigjson._targets.spark.printing.forms import Form
from pigjson._targets.spark.printing.forms.constants import are_keywords, constant_at
from pigjson._values.rows import spark_names


def _count(type_: Type) -> str | None:
    if isinstance(type_, MapType):
        return "F.array_size(F.map_keys({0}))"
    return "F.array_size({0})" if isinstance(type_, BagType) else None


def is_empty(call: Call) -> str | None:
    count = _count(call.arguments[0].type)
    return count and f"{count} == 0"


def size(call: Call) -> str | None:
    type_ = call.arguments[0].type
    sizes = {
        Scalar.CHARARRAY: "{pig.length}({0})",
        UNTYPED: "F.octet_length({0})",
        TupleType(()): "F.array_size({0})",
    }
    template = (
        sizes.get(type_) or _count(type_) or f"F.when({{0.atom}}.isNotNull(), {len(fields_in(type_)) or 1})"
    )
    return f'{template}.cast("long")'


def _struct(fields: tuple[Field, ...], positions: Iterable[int]) -> str:
    members = (
        f'{{{position}.atom}}.alias("{name}")'
        for position, name in zip(positions, spark_names(fields), strict=True)
    )
    return f"F.struct({', '.join(members)})"


def to_tuple(call: Call) -> str | None:
    return _struct(fields, range(len(fields))) if (fields := fields_in(call.type)) else None


def to_bag(call: Call) -> str | None:
    types = {value.type for value in call.arguments}
    if len(types) != 1 or not fields_in(call.type):
        return None
    if isinstance(types.pop(), TupleType):  # in Pig, a null tuple would become a tuple of one null
        is_made_here = all(
            isinstance(value, Call) and value.function.packs == "tuple" for value in call.arguments
        )
        return "F.array({all})" if is_made_here else None
    rows = [_struct(fields_in(call.type), [position]) for position in range(len(call.arguments))]
    return f"F.array({', '.join(rows)})"


def to_map(call: Call) -> str | None:
    keys = [constant_at(call, position) for position in range(0, len(call.arguments), 2)]
    is_exact = value_type(call.type) is not UNTYPED and None not in keys and len(set(keys)) == len(keys)
    return "F.create_map({all})" if is_exact else None


def plain_to_map(call: Call) -> str:
    return "F.map_from_entries({0})" if len(call.arguments) == 1 else "F.create_map({all})"


def plain_top(call: Call) -> str | None:
    names, position = spark_names(fields_in(call.type)), constant_at(call, 1)
    if position not in range(len(names)) or not are_keywords(names):
        return None
    direction = "asc" if call.options and call.options[0].upper() == "ASC" else "desc"
    return f'F.slice({{pig.sorted_rows}}({{2}}, {names[position]}="{direction}"), 1, {{0}})'


def plain_joined(call: Call) -> str | None:
    delimiter = "{1.raw}" if len(call.arguments) > 1 else '"_"'
    is_narrow = len(fields_in(call.arguments[0].type)) <= 1
    return f'F.array_join({{0.values}}.cast("array<string>"), {delimiter}, "null")' if is_narrow else None


def dimensions(helper: str) -> Form:
    """Only a chararray can hold the `unknown` that stands for null."""

    def form(call: Call) -> str | None:
        names = spark_names(fields_in(call.type))
        if call.options or not all(value.type is Scalar.CHARARRAY for value in call.arguments):
            return None
        return (
            f"{{pig.{helper}}}({', '.join(f'{name}={{{at}}}' for at, name in enumerate(names))})"
            if are_keywords(names)
            else None
        )

    return form
