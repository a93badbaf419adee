"""Writes the steps that go by the keys of a GROUP: aggregates, windows and semi-joins."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from pigjson._plan import nodes, usage
from pigjson._plan.lowered import Aggregate, FirstRows, Fold, SemiJoin, Window
from pigjson._plan.nodes import Expression, Step, Usage
from pigjson._plan.types import fields_in
from pigjson._schema.types import BagType, Field, TupleType
from pigjson._targets.spark.printing.aggregates import aggregate_of, bag_of, unfolded
from pigjson._targets.spark.printing.columns import (
    Col,
    Frame,
    Scope,
    all_equal,
    at_path,
    col,
    struct_col,
    unused_name,
)
from pigjson._targets.spark.printing.combining import renamed
from pigjson._targets.spark.printing.expressions import column_of
from pigjson._targets.spark.printing.functions import suits_a_window
from pigjson._targets.spark.printing.keys import key_columns, sort_orders
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.spark.shapes import Special, struct_of
from pigjson._targets.text import call, literal, string
from pigjson._values.rows import spark_names

_WINDOW_FUNCTIONS = ("F.count", "F.sum", "F.avg", "F.min", "F.max", "F.collect_list")


class _Key(NamedTuple):
    value: Col
    #: What Spark groups by. If that isn't the value itself, the value is taken from the group's first row.
    by: Col


def _keys(sides: Sequence[Sequence[Expression]], scopes: Sequence[Scope], target: Target) -> list[list[_Key]]:
    """Write the keys of each input."""
    key = sides[0][0]
    if len(sides[0]) == 1 and isinstance(key.type, TupleType) and not isinstance(key, nodes.RestOfRow):
        sides = [[target.dialect.tuple_key(keys[0], target)] for keys in sides]
    values, stand_ins = key_columns(sides, scopes, target, matching=len(sides) > 1)
    return [list(map(_Key, own, by)) for own, by in zip(values, stand_ins, strict=True)]


def _keys_of_sides(
    step: Aggregate | SemiJoin, frames: list[Frame], target: Target
) -> tuple[list[Scope], list[list[_Key]]]:
    scopes = [frame.scope(side.input.fields) for frame, side in zip(frames, step.sides, strict=True)]
    return scopes, _keys([side.keys for side in step.sides], scopes, target)


def _from_bag(fold: Fold, field: Field, bag: Col, scope: Scope, target: Target) -> Col:
    """Work out a fold that Spark has no aggregate for, from a bag of the rows in this scope."""
    whole = Field(bag.path or "rows", BagType(scope.fields or ()))
    strays = bool(fold.call and fold.call.arguments[0].may_stray)
    value = unfolded(fold, field.type, nodes.Column(whole.type, 0, strays))
    return column_of(value, Scope((whole,), {0: bag}), target)


def _or_empty(value: Col, fold: Fold) -> Col:
    """Give a fold its value for no rows, where its input lacks the key."""
    if fold.call is None:
        return col(call("F.coalesce", value.name, "F.array()"), value.shape)
    assert fold.call.function.fold
    folding = fold.call.function.fold(fold.call)
    empty = folding.finish(folding.start)
    return value if empty is None else col(f"F.coalesce({value.name}, F.lit({literal(empty)}))", value.shape)


class _Aggregation:
    """Groups each input, and joins the results. `frame` may have helper columns beside those in `columns`."""

    def __init__(self, step: Aggregate, frames: list[Frame], used: Usage, target: Target) -> None:
        self._step, self._used, self._target = step, used, target
        self._scopes, self._keys = _keys_of_sides(step, frames, target)
        self._names, self._is_cogroup = spark_names(step.fields or ()), len(frames) > 1
        keys = list(zip(self._names, self._keys[0], strict=False))
        self._by = [name if key.by == key.value else f"__{name}" for name, key in keys]
        #: By its name, what each column of the result is in terms of `frame`.
        self.columns = {name: self._key(position) for position, (name, _) in enumerate(keys)}
        #: The columns that aren't null if a required input has the key.
        self._required: list[str] = []
        self.frame, *others = (self._grouped(side, frame) for side, frame in enumerate(frames))
        for other in others:
            on = literal(self._by if len(self._by) > 1 else self._by[0])
            self.frame = self.frame.then("join", other.code, on, '"full"').using(other)
        for name in self._required:
            self.frame = self.frame.then("filter", f"F.col({string(name)}).isNotNull()")
        self.has_helpers = bool(others) or not set(self._by) <= set(self._names)
        self.has_all_columns = all(value.path == name for name, value in self.columns.items())

    def _key(self, position: int) -> Col:
        name, keys = self._names[position], [own[position] for own in self._keys]
        shape = next((key.value.shape for key in keys if key.value.shape is not Special.NULL), Special.NULL)
        if keys[0].by == keys[0].value or not self._is_cogroup:
            return at_path(name, shape)
        return col(call("F.coalesce", *(string(f"__{name}_{side}") for side in range(len(keys)))), shape)

    def _grouped(self, side: int, frame: Frame) -> Frame:
        keys, values = self._keys[side], {}
        for name, by, key in zip(self._names, self._by, keys, strict=False):
            if by != name:
                first = col(call("F.first", key.value.name), key.value.shape)
                values[f"__{name}_{side}" if self._is_cogroup else name] = first
        values |= self._folds(side)
        if self._is_cogroup and self._step.sides[side].is_required:
            self._required.append(f"__count_{side}")
            values[self._required[-1]] = col('F.count("*")', Special.NULL)
        by_code = [key.by.named(name) for name, key in zip(self._by, keys, strict=True)]
        if not values:
            return frame.then("select", *by_code).then("distinct")
        grouped = frame.then("groupBy", *by_code).using(*values.values())
        return grouped.then("agg", *(value.named(name) for name, value in values.items()))

    def _folds(self, side: int) -> dict[str, Col]:
        """Write the aggregates of one input, and note the columns that they give."""
        step, scope, target, values = self._step, self._scopes[side], self._target, dict[str, Col]()
        left: dict[int, Fold] = {}
        fields = step.fields or ()
        for position, fold in enumerate(step.folds, len(self._by)):
            if fold.side != side:
                continue
            name, used = self._names[position], self._used and self._used.get(position, {})
            if chosen := aggregate_of(fold, fields[position].type, used, scope, target):
                values[name] = target.column(chosen)
                self.columns[name] = self._joined(name, values, fold)
            else:
                left[position] = fold
        if left:
            name = unused_name(f"rows_{side}" if self._is_cogroup else "rows", self._names)
            keyless = tuple(attrs.evolve(each, keys=()) for each in step.sides)
            used = usage.of_inputs(Aggregate(None, keyless, tuple(left.values())), usage.EVERYTHING)[side]
            values[name] = target.column(bag_of(scope, used))
            bag = self._joined(name, values, Fold())
            for position, fold in left.items():
                self.columns[self._names[position]] = _from_bag(fold, fields[position], bag, scope, target)
        return values

    def _joined(self, name: str, values: dict[str, Col], fold: Fold) -> Col:
        column = at_path(name, values[name].shape)
        return _or_empty(column, fold) if self._is_cogroup else column


def aggregate(
    step: Aggregate, frames: list[Frame], used: Usage, target: Target, may_keep_helpers: bool = False
) -> Frame:
    """Write an Aggregate. With `may_keep_helpers`, its users pick its columns by name and mind no others."""
    done = _Aggregation(step, frames, used, target)
    result = done.frame.select([(name, done.columns[name]) for name in spark_names(step.fields or ())])
    is_ready = done.has_all_columns and (may_keep_helpers or not done.has_helpers)
    return done.frame.shaped(result.shape) if is_ready else result


def with_bags(group: nodes.Group, frames: list[Frame], used: Usage, target: Target) -> Frame:
    """Write a GROUP whose own rows are needed: its key, and a bag for each input."""
    key, *bags = group.fields or ()
    key_name, *bag_names = spark_names(group.fields or ())
    count, folds = len(group.sides[0].keys), tuple(map(Fold, range(len(bags))))
    keys = fields_in(key.type) if count > 1 else (key,)
    names = [
        *(unused_name(name, bag_names) for name in (spark_names(keys) if count > 1 else [key_name])),
        *bag_names,
    ]
    fields = tuple(Field(name, field.type) for name, field in zip(names, (*keys, *bags), strict=True))
    step = Aggregate(fields, group.sides, folds)
    used = None if used is None else {count + side: used.get(side + 1, {}) for side in range(len(bags))}
    if count == 1:
        return aggregate(step, frames, used, target)
    done = _Aggregation(step, frames, used, target)
    values = [done.columns[name] for name in spark_names(fields)]
    whole_key = struct_col(keys, dict(enumerate(values[:count])))
    return done.frame.select([(key_name, whole_key), *zip(bag_names, values[count:], strict=True)])


def _partition(keys: Sequence[Expression], scope: Scope, target: Target) -> str:
    return call("Window.partitionBy", *(key.by.name for key in _keys([keys], [scope], target)[0]))


def window(step: Window, frame: Frame, used: Usage, target: Target) -> Frame:
    """Put a group's aggregates beside each of its rows: with `over` if that can do it, or else by a join."""
    if not step.folds:
        return frame
    fields, width = step.fields or (), len(step.input.fields or ())
    names = spark_names(fields)
    frame = renamed(frame, names[:width])
    scope = frame.scope(step.input.fields)
    values, from_bag = dict[str, Col](), dict[str, Col]()
    shapes = [each.shape for each in scope.columns.values()]
    for fold, field, name in zip(step.folds, fields[width:], names[width:], strict=True):
        if chosen := aggregate_of(fold, field.type, None, scope, target):
            values[name] = target.column(chosen)
        else:  # Spark allows no aggregate inside a UDF or a lambda
            values["__rows"] = target.column(bag_of(scope, usage.of_inputs(step, used)[0]))
            from_bag[name] = _from_bag(fold, field, at_path("__rows", values["__rows"].shape), scope, target)
        shapes.append((values | from_bag)[name].shape)
    if _is_one_group(step) or not all(map(_takes_over, values.values())):
        frame = _joined_back(step, frame, values, target)
    else:
        partition = target.text.let("window", _partition(step.keys, scope, target))
        frame = frame.with_columns(
            {name: col(f"{each.atom}.over({partition})", each.shape, each) for name, each in values.items()}
        )
    return (frame.with_columns(from_bag) if from_bag else frame).shaped(struct_of(fields, shapes))


def may_read_twice(step: Step) -> bool:
    """Whether a step is a Window that may be written as a join of its input with that input's aggregates."""
    return isinstance(step, Window) and any(
        _is_one_group(step) or fold.is_distinct or not (fold.call and suits_a_window(fold.call))
        for fold in step.folds
    )


def _is_one_group(step: Window) -> bool:
    """Whether it is a GROUP ALL, for which a window would bring all the rows to one task."""
    return all(isinstance(key, nodes.Constant) for key in step.keys)


def _takes_over(value: Col) -> bool:
    """Whether an aggregate is a single function that Spark can work out over a window."""
    code = ast.parse(value.column, mode="eval").body
    return isinstance(code, ast.Call) and ast.unparse(code.func) in _WINDOW_FUNCTIONS


def _joined_back(step: Window, frame: Frame, values: dict[str, Col], target: Target) -> Frame:
    if not frame.code.isidentifier():
        frame = frame._replace(code=target.text.let("rows", frame.code))
    aggregates = [value.named(name) for name, value in values.items()]
    frame = frame.using(*values.values())
    if _is_one_group(step):
        return frame.then("crossJoin", call("F.broadcast", frame.then("agg", *aggregates).code))
    (keys,) = _keys([step.keys], [frame.scope(step.input.fields)], target)
    names = [f"__group_{number}" for number in range(1, len(keys) + 1)]
    by = [key.by.named(name) for key, name in zip(keys, names, strict=True)]
    totals = target.text.let("totals", frame.then("groupBy", *by).then("agg", *aggregates).code)
    frame, operands = _with_key_columns(frame, keys)
    tests = [f"{own}.eqNullSafe(F.col({string(name)}))" for own, name in zip(operands, names, strict=True)]
    return frame.then("join", totals, " & ".join(tests)).then("drop", *map(string, names))


def _with_key_columns(frame: Frame, keys: Sequence[_Key]) -> tuple[Frame, list[str]]:
    """Give the code of each key in a join's condition, where Spark allows neither a UDF nor chance."""
    operands = []
    for number, (_, key) in enumerate(keys, 1):
        if not key.path:
            frame = frame.with_columns({f"__key_{number}": key})
            key = at_path(f"__key_{number}", key.shape)
        operands.append(key.column)
    return frame, operands


def first_rows(step: FirstRows, frame: Frame, target: Target, may_keep_helpers: bool) -> Frame:
    scope = frame.scope(step.input.fields)
    partition = _partition(step.keys, scope, target)
    ordering = sort_orders(step.first.order, scope, target) or ["F.lit(0)"]
    window = target.text.let("window", call(f"{partition}.orderBy", *ordering))
    name = string(unused_name("row_number", frame.names))
    assert step.first.limit is not None
    most = column_of(step.first.limit, scope, target).code.text
    numbered = frame.then("withColumn", name, f"F.row_number().over({window})")
    first = numbered.then("filter", f"F.col({name}) <= {most}")
    return first if may_keep_helpers else first.then("drop", name)


def semi_join(step: SemiJoin, frames: list[Frame], target: Target) -> Frame:
    kept, other = frames
    _, (own_keys, other_keys) = _keys_of_sides(step, frames, target)
    columns: dict[str, Col] = {}
    for _, key in other_keys:
        name = key.path if key.path and key.path in other.names else "key"
        is_taken = unused_name(name, kept.names) != name
        columns[unused_name(f"other_{name}" if is_taken else name, [*kept.names, *columns])] = key
    other = other.select(list(columns.items()))
    kept, operands = _with_key_columns(kept, own_keys)
    condition = all_equal(operands, [each.column for each in other.scope(None).columns.values()])
    how = '"left_anti"' if step.is_anti else '"left_semi"'
    joined = kept.then("join", other.code, condition, how).using(other)
    helpers = [f"__key_{number}" for number, key in enumerate(own_keys, 1) if not key.by.path]
    return joined.then("drop", *map(string, helpers)) if helpers else joined
