"""Defines each step that gathers rows by key, so that one operator can run them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import attrs

from pigjson._plan import lowered, nodes, steps
from pigjson._plan.lowered import Fold
from pigjson._plan.nodes import Keyed
from pigjson._schema.types import TupleType
from pigjson._values.rows import Tuple


class Gathering(NamedTuple):
    sides: Sequence[Keyed]
    #: What is built up for each key.
    folds: Sequence[Fold]
    #: Gives the step's rows for one key, from that key and the results of the folds.
    rows_of: Callable[[Any, list[Any]], Iterable[Tuple]]
    #: The numbers of the inputs that must lack a key for it to give rows.
    forbidden: Sequence[int] = ()


def gathering_for(step: nodes.Group | nodes.Distinct | nodes.Lowered) -> Gathering:
    match step:
        case nodes.Group(sides=sides):
            return _row_for_each_key(sides, [Fold(number) for number in range(len(sides))])
        case lowered.Aggregate(sides=sides) if len(sides[0].keys) == 1:
            return _row_for_each_key(sides, step.folds)
        case lowered.Aggregate(sides=sides):
            return Gathering(sides, step.folds, lambda keys, values: [(*keys, *values)])
        case nodes.Distinct(input=input) if input.is_ragged:
            whole_row = nodes.RestOfRow(TupleType(()))
            return Gathering([Keyed(input, (whole_row,), False)], [], lambda row, _: [row])
        case nodes.Distinct(input=input):
            keys = tuple(item.value for item in steps.all_columns(input))
            is_single = len(keys) == 1
            return Gathering([Keyed(input, keys, False)], [], lambda key, _: [(key,) if is_single else key])
        case lowered.Window():
            return Gathering(
                [Keyed(step.input, step.keys, False)], [Fold(), *step.folds], _each_row_with_folds
            )
        case lowered.FirstRows():
            return Gathering([Keyed(step.input, step.keys, False)], [step.first], lambda _, bags: bags[0])
        case lowered.SemiJoin(sides=(kept, other), is_anti=is_anti):
            sides = attrs.evolve(kept, is_required=True), attrs.evolve(other, is_required=not is_anti)
            return Gathering(sides, [Fold()], lambda _, bags: bags[0], forbidden=[1] if is_anti else [])
    raise AssertionError(f"the engine has no {type(step).__name__}")


def _row_for_each_key(sides: Sequence[Keyed], folds: Sequence[Fold]) -> Gathering:
    # Pig's shuffle turns a null tuple into an empty one.
    null = () if isinstance(sides[0].keys[0].type, TupleType) else None
    return Gathering(sides, folds, lambda key, values: [(null if key is None else key, *values)])


def _each_row_with_folds(_: object, values: list[Any]) -> Iterable[Tuple]:
    bag, *results = values
    return [(*row, *results) for row in bag]
