"""Turns a plan's bags into what they stand for: the nodes of `_plan.lowered`.

A Group is left only where its own rows are stored, or reach a step such as a JOIN. A lowered node has the
origin of its GROUP, and a fold that of the step that asked for it. The later steps keep their origins and
fields.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from pigjson._plan import expressions as build
from pigjson._plan import nodes, steps
from pigjson._plan.lowered import Aggregate, FirstRows, Fold, SemiJoin, Unnest, Window
from pigjson._plan.nodes import Expression, Filter, Group, Item, Select, Step
from pigjson._plan.walking import in_order, on_input, rebuilt, scalars_of, users_in
from pigjson._rewrites.cogroups import joined_cogroup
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

# A group's row passes through these as it is.
_PASSING = (Filter, nodes.Order, nodes.Limit)


def lower(
    outputs: list[Step],
    can_fold: CanFold = lambda fold, group: True,
    *,
    holds_windows: bool = False,
    may_reorder: bool = False,
) -> list[Step]:
    """Give the lowered form of each output. They have the same fields and rows as before.

    Args:
        can_fold: Lets a target refuse a fold. The largest part of it that the target takes is then folded,
            which is at least the whole bag, and the rest stays an expression in the step that used it.
        holds_windows: Whether the target holds each group of a Window in memory. A bag that is filtered or
            cut short then stays a fold, which keeps fewer rows.
        may_reorder: Whether the rows may come in another order. A COGROUP that is flattened again can then
            be a JOIN, and a flattened nested DISTINCT a DISTINCT of the relation.
    """
    outputs = rebuilt(outputs, lambda _, step: _flattened_group(step, can_fold, holds_windows) or step)
    if may_reorder:
        outputs = rebuilt(outputs, lambda _, step: joined_cogroup(step, can_fold) or step)
        outputs = rebuilt(outputs, lambda _, step: _flattened_distinct(step, can_fold) or step)
    return rebuilt(_with_aggregates(outputs, can_fold), lambda _, step: _unnest(step) or step)


def _with_aggregates(outputs: list[Step], can_fold: CanFold) -> list[Step]:
    """A GROUP whose rows end in FOREACHes, perhaps by way of FILTER, ORDER and LIMIT, is an Aggregate."""
    places = {step: place for place, step in enumerate(in_order(outputs))}
    users = users_in(places)

    def can_fold_in_time(fold: Fold, group: Group) -> bool:
        # A scalar that comes after the group may depend on it.
        scalars = scalars_of(Aggregate(None, (), (fold,), origin=group.origin))
        return all(places[scalar] < places[group] for scalar in scalars) and can_fold(fold, group)

    replacements: dict[Step, Step] = {}
    for group in [step for step in places if isinstance(step, Group)]:
        readers = _readers_of(group, users, outputs)
        uses = Uses(group, {reader: reader.expressions for reader in readers}, can_fold_in_time)
        if not readers or uses.takes_whole_row:
            continue
        fields = uses.fields(readers, uses.key_fields(readers))
        aggregate = Aggregate(fields, group.sides, tuple(uses.folds), origin=group.origin)
        keys = [build.column(aggregate, position) for position in range(len(group.sides[0].keys))]
        replacements[group] = aggregate
        for reader in readers:
            restated = uses.restated(reader, keys, len(keys))
            is_passing = isinstance(reader, _PASSING)
            replacements[reader] = attrs.evolve(restated, fields=fields) if is_passing else restated
    return rebuilt(outputs, prepare=lambda step: replacements.get(step, step))


def _readers_of(group: Group, users: dict[Step, list[Step]], outputs: Sequence[Step]) -> list[Step]:
    """List the steps that see a group's rows. The list is empty if any needs the rows as they are."""
    readers: list[Step] = []
    waiting: list[Step] = [group]
    while waiting:
        step = waiting.pop()
        if step in outputs or any(
            not isinstance(user, (Select, *_PASSING)) or step in scalars_of(user) for user in users[step]
        ):
            return []
        readers += users[step]
        waiting += [user for user in users[step] if isinstance(user, _PASSING)]
    return readers


def _flattened_group(select: Step, can_fold: CanFold, holds_windows: bool) -> Step | None:
    """A FOREACH that flattens one of a group's bags stands for the rows that went into it.

    Whatever else it and the FILTERs before it ask of the group is a Window, a SemiJoin or FirstRows.
    """
    if not isinstance(select, Select) or select.fields is None:
        return None
    group, filters = before_filters(select.input)
    bags = [item for item in select.items if multiplies(item)]
    if not isinstance(group, Group) or len(bags) != 1 or bags[0].needs_cast:
        return None
    fold = fold_of(bags[0].value)
    if fold is None or fold.is_distinct or not can_fold(fold, group):
        return None
    side = group.sides[fold.side]
    others = [item.value for item in select.items if item is not bags[0]]
    tests = [each.condition for each in filters]
    values: dict[Step, Sequence[Expression]] = {select: others}
    if len(group.sides) == 1:  # a COGROUP's tests have to become a SemiJoin
        values |= {each: [each.condition] for each in filters}
    uses = Uses(group, values, can_fold)
    is_pure = all(value.is_pure for value in (*others, *tests, *group.expressions))
    if side.input.is_ragged or not is_pure or not suits_each_row(uses, side.keys):
        return None

    rows, width = side.input, len(side.input.fields or ())
    if len(group.sides) > 1:
        if uses.folds or not (semi_join := _semi_join(group, fold.side, tests)):
            return None
        rows = semi_join
    else:
        if uses.folds or fold.limit is None:
            if holds_windows and (fold.conditions or fold.limit):
                return None
            fields = uses.fields([select], rows.fields or ())
            rows = Window(fields, rows, side.keys, tuple(uses.folds), origin=group.origin)
        for each in filters:
            rows = attrs.evolve(on_input(uses.restated(each, side.keys, width), rows), fields=rows.fields)
    for condition in fold.conditions:
        rows = Filter(rows.fields, rows, condition, origin=select.origin)
    if fold.limit is not None:
        first = Fold(order=fold.order, limit=fold.limit, origin=select.origin)
        rows = FirstRows(rows.fields, rows, side.keys, first, origin=group.origin)
    columns = [item.value for item in steps.all_columns(side.input)]
    spread = with_spread(select, bags[0], fold.values or columns)
    return on_input(uses.restated(spread, side.keys, width), rows)


def _flattened_distinct(select: Step, can_fold: CanFold) -> Step | None:
    """A FOREACH that flattens a nested DISTINCT stands for the distinct rows of keys and values.

    The group's aggregates are a Window before that. They are the same in all the rows of a key.
    """
    if not (isinstance(select, Select) and select.fields and isinstance(select.input, Group)):
        return None
    group, bags = select.input, list(filter(multiplies, select.items))
    if len(group.sides) != 1 or len(bags) != 1 or bags[0].needs_cast:
        return None
    (side,), fold = group.sides, fold_of(bags[0].value)
    if fold is None or not fold.is_distinct or not side.input.fields or side.input.is_ragged:
        return None
    others = [item.value for item in select.items if item is not bags[0]]
    uses = Uses(group, {select: others}, can_fold)
    is_pure = all(value.is_pure for value in (*others, *side.keys))
    has_simple_keys = all(isinstance(key.type, Scalar) for key in side.keys)
    if not (is_pure and has_simple_keys and suits_each_row(uses, side.keys)):
        return None

    rows, values = side.input, fold.values or [item.value for item in steps.all_columns(side.input)]
    if uses.folds:
        with_folds = uses.fields([select], side.input.fields)
        rows = Window(with_folds, rows, side.keys, tuple(uses.folds), origin=group.origin)
    for condition in fold.conditions:
        rows = Filter(rows.fields, rows, condition, origin=select.origin)
    folded = [item.value for item in steps.all_columns(rows)][len(side.input.fields) :]
    fields = uses.key_fields([select])
    for value in (*values, *folded):
        fields.append(Field(unused_name(value.name or "value", fields), value.type))
    kept = (*side.keys, *values, *folded)
    items = tuple(Item(value, (field,)) for value, field in zip(kept, fields, strict=True))
    rows = Select(tuple(fields), rows, items, origin=select.origin)
    rows = nodes.Distinct(rows.fields, rows, origin=select.origin)
    columns, count = [item.value for item in steps.all_columns(rows)], len(side.keys)
    first_fold = count + len(values)
    spread = with_spread(select, bags[0], columns[count:first_fold])
    return on_input(uses.restated(spread, columns[:count], first_fold), rows)


def _semi_join(group: Group, kept: int, tests: Sequence[Expression]) -> SemiJoin | None:
    """A COGROUP of two inputs, of which the one that isn't kept only has to have rows, or to have none."""
    if len(group.sides) != 2:
        return None
    own, other = group.sides[kept], group.sides[1 - kept]
    demands = [(Fold(1 - kept), False)] if other.is_required else []
    for test in (part for each in tests for part in conjuncts(each)):
        demand = emptiness(test)
        if demand is None:
            return None
        if demand != (Fold(kept), False):  # the FLATTEN drops an empty bag anyway
            demands.append(demand)
    if len(demands) != 1 or demands[0][0].side == kept:
        return None
    ((fold, is_anti),) = demands
    rows = other.input
    for condition in fold.conditions:
        rows = Filter(rows.fields, rows, condition, origin=group.origin)
    return SemiJoin(own.input.fields, (own, attrs.evolve(other, input=rows)), is_anti, origin=group.origin)


def _unnest(step: Step) -> Unnest | None:
    """Any FOREACH that still flattens a bag is an Unnest."""
    if not (isinstance(step, Select) and any(map(multiplies, step.items))):
        return None
    return Unnest(step.fields, step.input, step.items, step.is_implicit, origin=step.origin)
