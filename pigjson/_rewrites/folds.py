"""Recognises what an expression takes from a group's row: a key, or a fold of one of its bags."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from pigjson._functions import FUNCTIONS
from pigjson._functions.aggregates import element_type
from pigjson._plan import nodes, steps
from pigjson._plan.expressions import column
from pigjson._plan.lowered import Fold
from pigjson._plan.nodes import Call, Column, Constant, Expression, Placeholder, Step, uncast
from pigjson._plan.types import INTEGERS, fields_in, nameless
from pigjson._plan.walking import expressions_under, outermost, replace_inside
from pigjson._schema.types import BagType


def key_position(value: Expression, count: int) -> int | None:
    """Tell which of a group's `count` keys an expression about its row is, if it is just one of them."""
    match value:
        case nodes.Column(position=0) if count == 1:
            return 0
        case nodes.Member(holder=nodes.Column(position=0), key=int(position)) if count > 1:
            return position
    return None


def fold_of(value: Expression) -> Fold | None:
    """Give the fold that an expression about a group's row stands for, if there is one."""
    if isinstance(value, Call) and value.function.fold and len(value.arguments) == 1:
        return _called(value)
    fold = _bag(value)
    return None if fold is None or (fold.order and fold.limit is None) else fold


def as_nested_distinct(bag: Expression) -> nodes.Nested | None:
    """Restate a call of the function Distinct as the nested operator. They differ only for a null bag."""
    match bag:
        case Call(arguments=[inner]) if bag.function is FUNCTIONS["Distinct"] and fields_in(inner.type):
            rows = steps.bag_rows(inner, is_open=True)
            return nodes.Nested(inner.type, nodes.Distinct(rows.fields, rows))
    return None


def counted_distinct_column(count: Call) -> nodes.Projection | None:
    """Give the `bag.field` of a call such as `COUNT(Distinct(bag.field))`."""
    match count.arguments:
        case [Call(arguments=[nodes.Projection(keys=[_]) as column]) as inner] if count.function.counts:
            return column if as_nested_distinct(inner) else None
    return None


def _called(call: Call) -> Fold | None:
    (bag,) = call.arguments
    if call.function.counts is not None:
        bag = as_nested_distinct(bag) or bag
    fold = _bag(bag)
    if fold is None or fold.limit is not None:
        return None
    if fold.order and call.function.is_sum and element_type(call) not in INTEGERS:
        return None  # the order decides the sum's last digit
    own = attrs.evolve(call, arguments=(Column(bag.type, 0, bag.may_stray),))
    return attrs.evolve(fold, order=(), call=own)


def _bag(bag: Expression) -> Fold | None:
    match bag:
        case Column(type=BagType(), position=position):
            return Fold(position - 1)
        case nodes.Cast(value=inner) if nameless(inner.type) == nameless(bag.type):
            return _bag(inner)
        case nodes.Projection(bag=inner, keys=keys) if fold := _bag(inner):
            if fold.values is not None and keys == tuple(range(len(fold.values))):
                return fold
            rows = steps.bag_rows(inner, is_open=True)
            items = tuple(steps.item(column(rows, key)) for key in keys)
            return _after(fold, nodes.Select(fields_in(bag.type), rows, items))
        case nodes.Nested(relation=step) if len(step.inputs) == 1:
            fold = _bag(step.inputs[0].expressions[0])
            return fold and _after(fold, step)
    return None


def _after(fold: Fold, step: Step) -> Fold | None:
    """Give the fold for what a nested operator makes of another fold's bag."""
    is_cut = fold.limit is not None
    match _on_values(step, fold.values):
        case nodes.Select(items=items) if not fold.is_distinct:
            if not any(item.is_flattened for item in items):
                return attrs.evolve(fold, values=tuple(item.value for item in items))
        case nodes.Filter(condition=condition) if not is_cut:
            return attrs.evolve(fold, conditions=(*fold.conditions, condition))
        case nodes.Distinct() if not is_cut:
            return attrs.evolve(fold, is_distinct=True, order=())
        case nodes.Order(keys=keys) if not (is_cut or fold.is_distinct):
            return attrs.evolve(fold, order=(*keys, *fold.order))
        case nodes.Limit(count=count) if not (is_cut or fold.is_distinct):
            limit = uncast(count)
            if isinstance(limit, Placeholder) or (isinstance(limit, Constant) and type(limit.value) is int):
                return attrs.evolve(fold, limit=limit)
    return None


def _on_values(step: Step, values: Sequence[Expression] | None) -> Step | None:
    """Restate a nested operator on tuples of these values, in terms of the row that they are taken from.

    None if it needs more than that row, or can't be run at any time.
    """
    parts = list(expressions_under(step.expressions))
    if any(isinstance(part, nodes.Outer) or not part.is_pure for part in parts):
        return None
    if values is None:
        return step
    if max((part.depth for part in parts), default=0) + max(each.depth for each in values) > (
        nodes.MAX_EXPRESSION_DEPTH
    ):
        return None
    changes: dict[Expression, Expression] = {}
    for part in outermost(step.expressions, lambda each: isinstance(each, Column | nodes.RestOfRow)):
        if not isinstance(part, Column):
            return None
        changes[part] = values[part.position]
    return replace_inside(step, changes.get)
