"""Pig's built-in functions on bags."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import attrs

from pigjson._errors import JobError, PlanError
from pigjson._functions.aggregates import counting_rows
from pigjson._functions.registry import function
from pigjson._java.heap import greatest_in_heap_order
from pigjson._java.strings import utf16_units
from pigjson._plan.expressions import constant, position_of
from pigjson._plan.interfaces import Folding
from pigjson._plan.nodes import Call, Constant, RestOfRow
from pigjson._plan.types import MIXED_BAG, UNTYPED, bag_of, fields_in, nameless
from pigjson._schema.types import BagType, MapType, TupleType, kind_of
from pigjson._values.keys import any_key_function, sort_key
from pigjson._values.operators import raw_bytes
from pigjson._values.rows import Bag, Map, Tuple, item
from pigjson._writers.pig_text import java_text

_EMPTINESS = Folding(True, lambda _is_empty, _row: False, bool, counts_rows=True, source="False", merge=min)


def like_first_argument(call: Call) -> Call:
    """Give a call the type of its first argument."""
    return attrs.evolve(call, type=call.arguments[0].type)


def unique(rows: Iterable[Tuple]) -> Bag:
    """Give the first of each set of equal rows."""
    firsts: dict[Any, Tuple] = {}
    for row in rows:
        firsts.setdefault(sort_key(row), row)
    return list(firsts.values())


def size_of(value: Any) -> int:
    if isinstance(value, str):
        return len(utf16_units(value))
    return len(value) if isinstance(value, tuple | list | dict | bytes) else 1


@function(
    "any -> long",
    also=["StringSize", "BagSize", "TupleSize", "MapSize"],
    per_call=True,
    counts="rows",
    fold=lambda call: counting_rows(call.type),
)
def SIZE(call: Call) -> Callable[[Any], int]:
    return (lambda value: size_of(raw_bytes(value))) if call.arguments[0].type is UNTYPED else size_of


@function("any -> long")
def ConstantSize(_value: Any) -> int:
    return 1


def _of_a_collection(call: Call) -> Call:
    if not isinstance(found := call.arguments[0].type, BagType | MapType) and found is not UNTYPED:
        raise PlanError(f"IsEmpty takes a bag or a map, not {kind_of(found)}")
    return call


@function("any -> boolean", refine=_of_a_collection, fold=lambda _: _EMPTINESS)
def IsEmpty(collection: Bag | Map) -> bool:
    return not collection


@function("boolean chararray? -> boolean", takes_null=True, varies=True)
def Assert(condition: bool | None, message: str | None = None) -> bool:
    if not condition:
        raise JobError(f"assertion violated: {message}" if message else "assertion violated")
    return True


def _bag_of_arguments(call: Call) -> Call:
    """The elements' type is known only if they all have the same, whatever their fields are called."""
    types = [bag_of(UNTYPED if isinstance(value, RestOfRow) else value.type) for value in call.arguments]
    if len(set(map(nameless, types))) == 1:
        return attrs.evolve(call, type=types[0])
    return attrs.evolve(call, type=MIXED_BAG if types else BagType(()))


@function("any* -> bag", refine=_bag_of_arguments, takes_null=True, may_stray=True, packs="bag")
def TOBAG(*values: Any) -> Bag:
    return [value if isinstance(value, tuple) else (value,) for value in values]


def _top_of_its_bag(call: Call) -> Call:
    count, field, bag = call.arguments
    if isinstance(field, Constant) and isinstance(field.value, str):
        field = constant(position_of(field.value, fields_in(bag.type)))
    return attrs.evolve(call, type=bag.type, name=bag.name, arguments=(count, field, bag))


@function(
    "int int bag -> bag",
    "int chararray bag -> bag",
    refine=_top_of_its_bag,
    picks_rows=True,
    option_counts=(0, 1),
    reads_order=True,
)
def TOP(count: int, position: int, bag: Bag, *, options: tuple[str, ...] = ("DESC",)) -> Bag:
    """In Python, the field may be given by its name. Defined as `ASC`, it keeps the least."""
    key = any_key_function(is_descending=options[0].upper() == "ASC")
    return greatest_in_heap_order(bag, count, lambda row: key(item(row, position)))


@function("bag chararray? -> chararray", reads_order=True, packs="text")
def BagToString(bag: Bag, delimiter: str = "_") -> str:
    texts = ["null" if value is None else java_text(value) for row in bag for value in row]
    # Pig adds a delimiter only once it has written something.
    first = next((index for index, text in enumerate(texts) if text), len(texts))
    return delimiter.join(texts[first:])


def _like_one_row(call: Call) -> Call:
    return attrs.evolve(call, type=TupleType(fields_in(call.arguments[0].type)))


@function("bag -> tuple", refine=_like_one_row, reads_order=True, may_stray=True)
def BagToTuple(bag: Bag) -> Tuple:
    return tuple(value for row in bag for value in row)


@function("bag -> bag", is_unordered=True)
def Distinct(bag: Bag) -> Bag:
    return sorted(unique(bag), key=sort_key)


@function("bag bag -> bag", takes_null=True, is_unordered=True)
def SUBTRACT(bag: Bag | None, other: Bag | None) -> Bag:
    unwanted = set(map(sort_key, other or ()))
    return [row for row in unique(bag or ()) if sort_key(row) not in unwanted]


@function("any any -> bag", is_unordered=True)
def DIFF(left: Any, right: Any) -> Bag:
    if isinstance(left, list):
        return SUBTRACT(left, right) + SUBTRACT(right, left)
    return [] if left == right else [(left,), (right,)]
