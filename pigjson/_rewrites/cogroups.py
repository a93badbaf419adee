"""Turns a COGROUP whose bags are flattened again into a JOIN."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

from pigjson._plan import expressions as build
from pigjson._plan import nodes
from pigjson._plan.lowered import Aggregate, FirstRows, Fold, Window
from pigjson._plan.nodes import Column, Constant, Expression, Filter, Group, Item, Keyed, Select, Step
from pigjson._plan.walking import on_input
from pigjson._rewrites.emptiness import conjuncts, emptiness
from pigjson._rewrites.folds import fold_of
from pigjson._rewrites.uses import (
    CanFold,
    Uses,
    before_filters,
    multiplies,
    suits_each_row,
    unused_name,
    with_spread,
)
from pigjson._schema.types import Field, Scalar


class _Flattened(NamedTuple):
    """An item that flattens a bag, with the rows and the columns that it takes of that bag's input."""

    item: Item
    fold: Fold
    positions: list[int]


def joined_cogroup(select: Step, can_fold: CanFold) -> Step | None:
    """A FOREACH that flattens bags of a COGROUP stands for a JOIN of the rows that went into them.

    The aggregates of a flattened input are a Window on it. Any other input is joined as an Aggregate.
    """
    if not isinstance(select, Select) or select.fields is None:
        return None
    group, filters = before_filters(select.input)
    if not isinstance(group, Group) or len(group.sides) < 2:
        return None
    bags = _flattened_sides(select)
    others = [item.value for item in select.items if not multiplies(item)]
    tests: dict[Step, list[Expression]] = {each: [each.condition] for each in filters}
    uses = Uses(group, {select: others, **tests}, can_fold)
    values = [*others, *(each.condition for each in filters), *group.expressions]
    if not (
        bags
        and all(value.is_pure for value in values)
        and all(side.input.fields and not side.input.is_ragged for side in group.sides)
        and all(isinstance(key.type, Scalar) for key in group.sides[0].keys)
        and suits_each_row(uses, group.sides[0].keys)
    ):
        return None

    fold_fields = uses.fields([select], [field for side in group.sides for field in side.input.fields or ()])
    fold_fields = fold_fields[len(fold_fields) - len(uses.folds) :]
    sides = _required_by(filters, group.sides)
    joined: Keyed | None = None
    folds: dict[Expression, Expression] = {}
    spread = select
    for number in dict.fromkeys([*bags, *range(len(sides))]):
        places = [place for place, fold in enumerate(uses.folds) if fold.side == number]
        if not (number in bags or places or sides[number].is_required):
            continue
        own = {fold_fields[place]: attrs.evolve(uses.folds[place], side=0) for place in places}
        side = (_with_window if number in bags else _aggregated)(group, sides[number], own)
        if number in bags:
            side = _narrowed(group, side, bags[number].fold, select)
        start = len(joined.input.fields or ()) if joined else 0
        joined = _join(joined, side, group) if joined else side
        if number in bags:
            item, _, positions = bags[number]
            spread = with_spread(spread, item, [build.column(joined.input, start + at) for at in positions])
        first_fold = len(joined.input.fields or ()) - len(places)
        for value, place in uses.places.items():
            if place in places:
                column = Column(
                    value.type, first_fold + places.index(place), value.may_stray, name=value.name
                )
                folds[value] = column if side.is_required else _or_empty(column, uses.folds[place])
    assert joined
    rows = joined.input
    for each in filters:
        rows = attrs.evolve(on_input(uses.changed(each, joined.keys, folds), rows), fields=rows.fields)
    return on_input(uses.changed(spread, joined.keys, folds), rows)


def _required_by(filters: Sequence[Filter], sides: Sequence[Keyed]) -> list[Keyed]:
    """Mark as required each input whose bag these FILTERs don't allow to be empty."""
    demands = filter(None, (emptiness(test) for each in filters for test in conjuncts(each.condition)))
    required = {fold.side for fold, is_empty in demands if not is_empty}
    return [attrs.evolve(side, is_required=True) if at in required else side for at, side in enumerate(sides)]


def _flattened_sides(select: Select) -> dict[int, _Flattened]:
    """For each input whose bag is flattened, give what is taken of it.

    The result is empty if any item needs a DISTINCT or works out new values, or if a bag is flattened twice.
    """
    found: dict[int, _Flattened] = {}
    for item in filter(multiplies, select.items):
        fold = fold_of(item.value)
        if fold is None or fold.is_distinct or fold.side in found or item.needs_cast:
            return {}
        positions = [value.position for value in fold.values or () if isinstance(value, Column)]
        if len(positions) < len(fold.values or ()):
            return {}
        found[fold.side] = _Flattened(item, fold, positions or list(range(len(item.fields or ()))))
    return found


def _with_window(group: Group, side: Keyed, folds: Mapping[Field, Fold]) -> Keyed:
    """Give the rows of an input, each with the folds of its group."""
    rows = side.input
    if folds:
        fields = (*(rows.fields or ()), *folds)
        rows = Window(fields, rows, side.keys, tuple(folds.values()), origin=group.origin)
    return attrs.evolve(side, input=rows, is_required=True)


def _narrowed(group: Group, side: Keyed, fold: Fold, select: Select) -> Keyed:
    """Keep the rows of an input that pass the nested FILTERs and the LIMIT of its bag."""
    rows = side.input
    for condition in fold.conditions:
        rows = Filter(rows.fields, rows, condition, origin=select.origin)
    if fold.limit is not None:
        first = Fold(order=fold.order, limit=fold.limit, origin=select.origin)
        rows = FirstRows(rows.fields, rows, side.keys, first, origin=group.origin)
    return attrs.evolve(side, input=rows)


def _aggregated(group: Group, side: Keyed, folds: Mapping[Field, Fold]) -> Keyed:
    """Give a row for each key of an input, with its folds."""
    keys: list[Field] = []
    for key in side.keys:
        keys.append(Field(unused_name(key.name or "key", [*keys, *folds]), key.type))
    rows = Aggregate((*keys, *folds), (side,), tuple(folds.values()), origin=group.origin)
    return attrs.evolve(side, input=rows, keys=tuple(build.column(rows, at) for at in range(len(keys))))


def _join(left: Keyed, right: Keyed, group: Group) -> Keyed:
    fields = list(left.input.fields or ())
    for field in right.input.fields or ():
        fields.append(Field(unused_name(field.name, fields), field.type))
    return attrs.evolve(left, input=nodes.Join(tuple(fields), (left, right), origin=group.origin))


def _or_empty(column: Column, fold: Fold) -> Expression:
    """Give a fold its value for no rows, where an outer JOIN has left it null."""
    assert fold.call and fold.call.function.fold
    folding = fold.call.function.fold(fold.call)
    empty = folding.finish(folding.start)
    if empty is None:
        return column
    is_null = build.operation("is null", [column])
    return nodes.Operation(column.type, "case", (is_null, Constant(column.type, empty), column))
