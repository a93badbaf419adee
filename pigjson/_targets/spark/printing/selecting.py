"""Writes FOREACH ... GENERATE as `select`, once a way has been chosen for each of its items."""

from __future__ import annotations

from typing import NamedTuple

from pigjson._plan import nodes
from pigjson._plan.nodes import Item
from pigjson._plan.types import UNTYPED
from pigjson._schema.types import MapType, Scalar
from pigjson._targets.spark.printing.casts import cast
from pigjson._targets.spark.printing.choices import UNREMARKED, Choice, Native, NotNative, cell_of, member_of
from pigjson._targets.spark.printing.columns import Frame, at_path
from pigjson._targets.spark.printing.expressions import Chooser
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.spark.shapes import Cells, Entries, Shape, Special, Struct, Tuples, struct_of
from pigjson._targets.text import call, string
from pigjson._values.rows import spark_names


class _Columns(NamedTuple):
    """The columns that one item gives. With a generator, they are made of what comes out of that."""

    values: dict[str, Choice]
    generator: Choice | None = None


def select(step: nodes.Select, frame: Frame, target: Target, may_pad: bool = False) -> Frame:
    """Write a FOREACH.

    Args:
        may_pad: Whether nothing would notice if a row of the wrong length were made to fit the fields.
    """
    try:
        items = _ItemChooser(step, target, may_pad).items(frame)
    except NotNative as lack:
        return target.dialect.other_select(step, frame, str(lack), target)
    arguments, casts = [], {}
    for values, generator in items:
        if generator:
            arguments.append(call(f"{target.column(generator).column}.alias", *map(string, values)))
        for name, value in values.items():
            column = target.column(value)
            if not generator:
                arguments.append(column.named(name))
            elif column.path != name:
                casts[name] = column
    frame = frame.then("select", *arguments)
    shapes = [value.shape for item in items for value in item.values.values()]
    return (frame.with_columns(casts) if casts else frame).shaped(struct_of(step.fields or (), shapes))


class _ItemChooser:
    def __init__(self, step: nodes.Select, target: Target, may_pad: bool) -> None:
        self._step, self._target, self._dialect = step, target, target.dialect
        self._may_pad = may_pad or step.conforms

    def items(self, frame: Frame) -> list[_Columns]:
        step, scope = self._step, frame.scope(self._step.input.fields)
        if step.fields is None:
            raise NotNative("a FOREACH whose result has no schema")
        chooser, names, items = Chooser(step.expressions, self._target), iter(spark_names(step.fields)), []
        for item in step.items:
            own = [next(names) for _ in item.fields or ()]
            value = chooser.unless_twice(chooser.value(item.value, scope))
            items.append(
                self._flattened(item, value, own) if item.is_flattened else _Columns({own[0]: value})
            )
        return items

    def _as_declared(self, values: list[Choice], item: Item, names: list[str]) -> dict[str, Choice]:
        columns = {}
        for position, (name, value) in enumerate(zip(names, values, strict=True)):
            old = item.natural[position].type if item.natural else UNTYPED
            new = (item.fields or ())[position].type
            # AS casts text as it casts a chararray, even if Pig doesn't know that it is one.
            is_text = old is UNTYPED and value.shape in (Scalar.CHARARRAY, Special.JSON)
            if is_text and new is not UNTYPED and isinstance(new, Scalar):
                old = Scalar.CHARARRAY
            columns[name] = cast(value, old, new, self._target)
        return columns

    def _flattened(self, item: Item, value: Choice, names: list[str]) -> _Columns:
        what = "FLATTEN of a value without a schema"
        match value.shape:
            case Struct(members) if len(members) == len(names):
                values = [member_of(value, name, shape) for _, name, shape in members]
                return _Columns(self._as_declared(values, item, names))
            case Cells(cell):
                if not (self._may_pad and item is self._step.items[-1]):
                    difference = UNREMARKED if self._step.conforms else "a tuple is padded or cut to fit AS"
                    value = self._dialect.require(what, difference, value)
                values = [cell_of(value, position, cell) for position in range(len(names))]
                return _Columns(self._as_declared(values, item, names))
            case Tuples(Struct(members)) if len(members) == len(names):
                return self._generated(value, [member.shape for member in members], item, names)
            case Entries(shape) if len(names) == 2 and isinstance(item.value.type, MapType):
                entries = Native(value.shape, [value], lambda it: call("F.map_entries", it.name))
                return self._generated(entries, [Scalar.CHARARRAY, shape], item, names)
            case Scalar.BYTEARRAY if len(names) == 1:
                return _Columns(self._as_declared([value], item, names))
            case Scalar.CHARARRAY | Special.JSON if len(names) == 1:
                items = 'F.coalesce(F.from_json({0}, "array<string>"), F.array({0}))'
                code = f'F.arrays_zip({items}.alias("value"))'
                parsed = Native(value.shape, [value], lambda it: code.format(it.name))
                parsed = self._dialect.require(what, "text that is a JSON array is taken for a bag", parsed)
                return self._generated(parsed, [Scalar.CHARARRAY], item, names)
        raise NotNative(what)

    def _generated(self, bag: Choice, shapes: list[Shape], item: Item, names: list[str]) -> _Columns:
        # As in Pig, an empty bag drops the row, and a null one keeps it.
        generator = self._dialect.first(
            "FLATTEN",
            Native(bag.shape, [bag], lambda it: call("pig.flatten", it.column), ("flatten",)),
            Native(bag.shape, [bag], lambda it: f"F.inline(F.coalesce({it.column}, F.array(F.lit(None))))"),
        )
        return _Columns(self._as_declared([*map(at_path, names, shapes)], item, names), generator)
