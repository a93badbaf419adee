"""Works out from a plan where Pig's own result can vary from one run to the next."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import assert_never

import attrs

from pigjson._schema.types import BagType, Field, Scalar, Type
from pigjson.latin._planning.script import Script
from pigjson.relations._functions.aggregates import element_type
from pigjson.relations._plan import nodes
from pigjson.relations._plan.nodes import Expression, Step
from pigjson.relations._plan.types import FLOATS, INTEGERS, fields_in, nameless
from pigjson.relations._plan.usage import influences, used_items
from pigjson.relations._plan.walking import expressions_under, in_order


@attrs.frozen
class Freedom:
    """How a value may vary. By default it may not."""

    #: In the last digits of a double.
    is_inexact: bool = False
    #: In the order of a bag's rows. With `sorted_by`, only among rows that are equal in these fields.
    is_unordered: bool = False
    sorted_by: tuple[int, ...] = ()
    #: For a tuple or a bag, how each field may.
    inside: tuple[Freedom, ...] = ()

    def at(self, position: int | str) -> Freedom:
        return self.inside[position] if isinstance(position, int) and position < len(self.inside) else FIXED

    @property
    def has_inexact(self) -> bool:
        return self.is_inexact or any(each.has_inexact for each in self.inside)


FIXED = Freedom()


def _either(first: Freedom, second: Freedom) -> Freedom:
    """Give the freedom of a value that comes from one of two places. An order counts if it does in either."""
    width = max(len(first.inside), len(second.inside))
    is_unordered = first.is_unordered and second.is_unordered and first.sorted_by == second.sorted_by
    inside = tuple(_either(first.at(position), second.at(position)) for position in range(width))
    return Freedom(
        first.is_inexact or second.is_inexact, is_unordered, first.sorted_by if is_unordered else (), inside
    )


def _fields(freedom: Freedom, fields: Sequence[Field] | None) -> list[Freedom]:
    return [freedom.at(position) for position in range(len(fields or ()))]


class Freedoms:
    """Knows the freedom of each relation's rows. The scripts are given in their running order."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self._feeders = {load: stores for script in scripts for load, stores in script.feeders.items()}
        self._rows: dict[Step, Freedom] = {}
        for script in scripts:
            for output in script.outputs:
                for step in in_order([output.step]):
                    if step not in self._rows:
                        self._rows[step] = self._step(step, [self._rows[each] for each in step.inputs], FIXED)

    def of(self, step: Step) -> Freedom:
        return self._rows[step]

    def upstream(self, output: Step) -> list[tuple[Step, Iterable[Expression]]]:
        """List the steps and expressions that can change an output, in earlier scripts too."""
        found: list[tuple[Step, Iterable[Expression]]] = []
        waiting, seen = [output], {output}
        while waiting:
            for step, used in influences([waiting.pop()]).items():
                values: Iterable[Expression] = step.expressions
                if isinstance(step, nodes.Select):
                    values = [each[0].value for each in used_items(step, used, keeps_effects=False) if each]
                found.append((step, list(expressions_under(values))))
                stored = (
                    {store.step for store in self._feeders.get(step, [])}
                    if isinstance(step, nodes.Load)
                    else set()
                )
                waiting += stored - seen
                seen |= stored
        return found

    def chance_in(self, output: Step) -> str | None:
        """Name what makes an output depend on chance or the clock, if anything does."""
        for step, values in self.upstream(output):
            if isinstance(step, nodes.Sample):
                return "SAMPLE"
            for value in values:
                if isinstance(value, nodes.Call) and value.function.is_chance:
                    return value.function.name
        return None

    def _step(self, step: Step, inputs: list[Freedom], outer: Freedom) -> Freedom:
        match step:
            case nodes.Load():
                stored = [
                    self._rows[store.step]
                    for store in self._feeders.get(step, [])
                    if store.step in self._rows
                ]
                return reduce(_either, stored) if stored else FIXED
            case nodes.Values() | nodes.Stream():
                return FIXED
            case nodes.BagRows():
                return self._value(step.bag, outer, FIXED)
            case nodes.Filter() | nodes.Assert() | nodes.Sample() | nodes.Limit() | nodes.WithoutSchema():
                return inputs[0]
            case nodes.Distinct():
                return Freedom(is_unordered=True, inside=inputs[0].inside)
            case nodes.Order():
                keys = [key.value.position for key in step.keys if isinstance(key.value, nodes.Column)]
                has_free_ties = inputs[0].is_unordered and len(keys) == len(step.keys)
                return Freedom(False, has_free_ties, tuple(keys) if has_free_ties else (), inputs[0].inside)
            case nodes.Rank():
                return Freedom(inside=(FIXED, *inputs[0].inside))
            case nodes.Select():
                return self._select(step, inputs[0], outer)
            case nodes.Group(sides=[side, *_]):
                parts = [self._value(key, inputs[0], outer) for key in side.keys]
                bags = (Freedom(is_unordered=True, inside=each.inside) for each in inputs)
                return Freedom(inside=(parts[0] if len(parts) == 1 else Freedom(inside=tuple(parts)), *bags))
            case nodes.Group() | nodes.Join() | nodes.Cross():
                pairs = zip(inputs, step.inputs, strict=True)
                inside = [each for freedom, input in pairs for each in _fields(freedom, input.fields)]
                return Freedom(is_unordered=True, inside=tuple(inside) if step.fields else ())
            case nodes.Union():
                return reduce(_either, inputs)
        assert_never(step)

    def _select(self, step: nodes.Select, row: Freedom, outer: Freedom) -> Freedom:
        inside: list[Freedom] = []
        for item in step.items:
            freedom = self._value(item.value, row, outer)
            inside += _fields(freedom, item.fields) if item.is_flattened else [freedom]
        copied = [
            item.value.position if isinstance(item.value, nodes.Column) and not item.is_flattened else None
            for item in step.items
        ]
        is_flat = not any(item.is_flattened for item in step.items)
        return _with_fields(row, copied if is_flat else [], inside if step.fields else [])

    def _value(self, value: Expression, row: Freedom, outer: Freedom) -> Freedom:
        match value:
            case nodes.Column():
                return row.at(value.position)
            case nodes.Member():
                return self._value(value.holder, row, outer).at(value.key)
            case nodes.Projection():
                bag = self._value(value.bag, row, outer)
                return _with_fields(bag, value.keys, [bag.at(key) for key in value.keys])
            case nodes.OnlyRow():
                return self._rows[value.relation]
            case nodes.Outer():
                return self._value(value.value, outer, FIXED)
            case nodes.Nested(relation=step):
                return self._step(step, [self._step(each, [], row) for each in step.inputs], row)
            case nodes.Cast() if not isinstance(value.type, Scalar):
                return self._value(value.value, row, outer)
            case nodes.Operation(operator="case", operands=operands):
                results = [each for each in (*operands[1::2], operands[-1]) if not _is_constant(each)]
                return (
                    reduce(_either, (self._value(each, row, outer) for each in results)) if results else FIXED
                )
        parts = [self._value(part, row, outer) for part in value.parts]
        if isinstance(value, nodes.Call):
            return _of_call(value, parts)
        return Freedom(is_inexact=value.type in FLOATS and any(part.has_inexact for part in parts))


def _is_constant(value: Expression) -> bool:
    return not any(
        isinstance(part, nodes.Column | nodes.OnlyRow | nodes.RestOfRow)
        for part in expressions_under([value])
    )


def _with_fields(bag: Freedom, copied: Sequence[int | str | None], inside: Sequence[Freedom]) -> Freedom:
    """Give a bag's freedom once its rows have other fields.

    Ties can be told only if the keys are among those.
    """
    if bag.is_unordered and all(key in copied for key in bag.sorted_by):
        return Freedom(False, True, tuple(map(list(copied).index, bag.sorted_by)), tuple(inside))
    return Freedom(inside=tuple(inside))


def _of_call(call: nodes.Call, arguments: list[Freedom]) -> Freedom:
    function = call.function
    if function.name == "TOTUPLE":
        return Freedom(inside=tuple(arguments))
    is_of_whole_numbers = function.name in ("SUM", "AVG") and element_type(call) in INTEGERS
    is_inexact = (function.is_inexact and not is_of_whole_numbers) or any(
        each.has_inexact for each in arguments
    )
    if not isinstance(call.type, BagType):
        return _for_doubles(call.type, is_inexact)
    alike = [
        each
        for each, value in zip(arguments, call.arguments, strict=True)
        if nameless(value.type) == nameless(call.type)
    ]
    inside = alike[0].inside if alike else _for_doubles(call.type, is_inexact).inside
    # Nothing is known of the user's code: it may well be there to sort a bag.
    keeps_disorder = not function.code and any(each.is_unordered and not each.sorted_by for each in arguments)
    return Freedom(is_unordered=function.is_unordered or keeps_disorder, inside=inside)


def _for_doubles(type_: Type, is_inexact: bool) -> Freedom:
    inside = tuple(_for_doubles(field.type, is_inexact) for field in fields_in(type_))
    return Freedom(is_inexact=is_inexact and type_ in FLOATS, inside=inside)


def with_tolerance(freedom: Freedom, type_: Type) -> Freedom:
    """Let every double in a value be inexact."""
    inside = tuple(
        with_tolerance(freedom.at(position), field.type) for position, field in enumerate(fields_in(type_))
    )
    return attrs.evolve(freedom, is_inexact=type_ in FLOATS, inside=inside)


def with_any_order(type_: Type) -> Freedom:
    """Let every bag in a value be in any order."""
    return Freedom(
        is_unordered=isinstance(type_, BagType),
        inside=tuple(with_any_order(field.type) for field in fields_in(type_)),
    )
