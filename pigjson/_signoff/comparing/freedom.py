"""Works out from a plan where Pig's own result can vary from one run to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import NamedTuple, TypeAlias, assert_never

import attrs

from pigjson._functions.aggregates import element_type
from pigjson._plan import expressions as build
from pigjson._plan import nodes
from pigjson._plan.nodes import Expression, Step, uncast
from pigjson._plan.types import FLOATS, INTEGERS, UNTYPED, fields_in, nameless, value_type
from pigjson._plan.usage import influences, used_items
from pigjson._plan.walking import expressions_under, in_order
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type
from pigjson._script.planning.script import Script

#: A position in a tuple or in a bag's rows, or a key of a map.
Part: TypeAlias = int | str


class Joined(NamedTuple):
    """How the rows of a bag were made into one text."""

    delimiter: str
    width: int


class HiddenKeys(NamedTuple):
    """The keys that a bag was sorted by, where its rows no longer have them."""

    #: The FOREACH that drops them.
    step: Step
    #: In that FOREACH, the bag of just the keys.
    keys: Expression


@attrs.frozen(slots=False)
class Freedom:
    """How a value may vary. By default it may not, except that the entries of a map have no order."""

    #: In the last digits of a double.
    is_inexact: bool = False
    #: In the order of a bag's rows. If it is sorted, only among rows whose keys are equal.
    is_unordered: bool = False
    sorted_by: tuple[Part, ...] | HiddenKeys = ()
    #: For text that stands for a bag.
    joined: Joined | None = None
    #: For a tuple, a bag or a map, how each part may.
    inside: Mapping[Part, Freedom] = attrs.Factory(dict)
    #: It has no type, but may be a tuple, bag or map. Whatever is inside it then has this same freedom.
    is_open: bool = False

    def at(self, part: Part) -> Freedom:
        return self.inside.get(part, self if self.is_open else FIXED)

    def of_some(self, parts: Iterable[Part]) -> Freedom:
        """Give the freedom of a row that is made of some of these parts."""
        return _of_fields(map(self.at, parts))

    @cached_property
    def has_inexact(self) -> bool:
        return self.is_inexact or any(each.has_inexact for each in self.inside.values())


FIXED = Freedom()
#: For an untyped value that may hold maps.
_OPEN = Freedom(is_open=True)


def hidden_keys_in(freedom: Freedom) -> list[HiddenKeys]:
    own = [freedom.sorted_by] if isinstance(freedom.sorted_by, HiddenKeys) else []
    return list(dict.fromkeys([*own, *(k for each in freedom.inside.values() for k in hidden_keys_in(each))]))


def _of_fields(fields: Iterable[Freedom], is_unordered: bool = False) -> Freedom:
    return Freedom(is_unordered=is_unordered, inside=dict(enumerate(fields)))


def _either(first: Freedom, second: Freedom) -> Freedom:
    """Give the freedom of a value that comes from one of two places. An order counts if it does in either."""
    if first is second:
        return first
    inside = {part: _either(first.at(part), second.at(part)) for part in {*first.inside, *second.inside}}
    is_alike = (first.sorted_by, first.joined) == (second.sorted_by, second.joined)
    order = first if is_alike and first.is_unordered and second.is_unordered else FIXED
    return attrs.evolve(
        order,
        is_inexact=first.is_inexact or second.is_inexact,
        inside=inside,
        is_open=first.is_open and second.is_open,
    )


def _fields(freedom: Freedom, fields: Sequence[Field] | None) -> list[Freedom]:
    return [freedom.at(position) for position in range(len(fields or ()))]


class Freedoms:
    """Knows the freedom of each relation's rows. The scripts are given in their running order."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self._stored_for = {
            load: [store.step for store in stores]
            for script in scripts
            for load, stores in script.feeders.items()
        }
        self._rows: dict[Step, Freedom] = {}
        for script in scripts:
            self._follow([output.step for output in script.outputs])

    def _follow(self, outputs: Sequence[Step]) -> None:
        for step in in_order(outputs):
            if step not in self._rows:
                tracer = _Tracer(self._rows.__getitem__, step)
                if isinstance(step, nodes.Load):
                    self._rows[step] = self._loaded(step)
                else:
                    self._rows[step] = tracer.step(step, [self._rows[each] for each in step.inputs])

    def _loaded(self, load: nodes.Load) -> Freedom:
        if stored := [self._rows[step] for step in self.stored_for(load) if step in self._rows]:
            return reduce(_either, stored)
        return _by_type(TupleType(load.fields or ()), _OPEN if load.loader.may_stray else FIXED)

    def of(self, step: Step) -> Freedom:
        if step not in self._rows:
            self._follow([step])
        return self._rows[step]

    def stored_for(self, step: Step) -> list[Step]:
        """List the relations whose stored output a step loads."""
        return self._stored_for.get(step, []) if isinstance(step, nodes.Load) else []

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
                stored = set(self.stored_for(step))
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


class _Tracer:
    """Follows the expressions of one operator, each once however often it is used.

    Args:
        rows_of: Gives the freedom of a relation that is used as a scalar.
        owner: The operator, unless it is nested in another.
        outer: For a nested operator, the tracer of the one around it.
    """

    def __init__(
        self, rows_of: Callable[[Step], Freedom], owner: Step | None, outer: _Tracer | None = None
    ) -> None:
        self._rows_of, self._owner, self._outer = rows_of, owner, outer
        self._row = FIXED
        self._known: dict[Expression, Freedom] = {}

    def step(self, step: Step, inputs: list[Freedom]) -> Freedom:
        """Give the freedom of the operator's rows, from that of its inputs."""
        self._row = inputs[0] if inputs else FIXED
        match step:
            case nodes.Load() | nodes.Values() | nodes.Stream() | nodes.BagRows():
                return FIXED
            case nodes.Assert() | nodes.Limit() | nodes.WithoutSchema():
                return self._row
            case nodes.Filter() | nodes.Sample():
                is_hidden = isinstance(self._row.sorted_by, HiddenKeys)
                return Freedom(inside=self._row.inside) if is_hidden else self._row
            case nodes.Distinct():
                return Freedom(is_unordered=True, inside=self._row.inside)
            case nodes.Order():
                return self._sorted(step)
            case nodes.Rank():
                return _of_fields([FIXED, *_fields(self._row, step.input.fields)])
            case nodes.Select():
                return self._selected(step)
            case nodes.Group(sides=[side, *_]):
                keys = list(map(self.value, side.keys))
                bags = (Freedom(is_unordered=True, inside=each.inside) for each in inputs)
                return _of_fields([keys[0] if len(keys) == 1 else _of_fields(keys), *bags])
            case nodes.Group() | nodes.Join() | nodes.Cross():
                pairs = zip(inputs, step.inputs, strict=True)
                inside = [each for freedom, input in pairs for each in _fields(freedom, input.fields)]
                return _of_fields(inside if step.fields else [], is_unordered=True)
            case nodes.Union():
                return reduce(_either, inputs)
            case nodes.Lowered():
                raise AssertionError("this plan is not lowered")
        assert_never(step)

    def _sorted(self, step: nodes.Order) -> Freedom:
        """Tied rows are free as far as they were before."""
        keys = [key.value.position for key in step.keys if isinstance(key.value, nodes.Column)]
        before = self._row.sorted_by
        if not self._row.is_unordered or len(keys) < len(step.keys) or isinstance(before, HiddenKeys):
            return Freedom(inside=self._row.inside)
        return Freedom(is_unordered=True, sorted_by=(*keys, *before), inside=self._row.inside)

    def _selected(self, step: nodes.Select) -> Freedom:
        inside: list[Freedom] = []
        for item in step.items:
            freedom = self.value(item.value)
            inside += _fields(freedom, item.fields) if item.is_flattened else [freedom]
        rows = _of_fields(inside if step.fields else [])
        if any(item.is_flattened for item in step.items):
            is_in_any_order = self._row.is_unordered and not self._row.sorted_by
            return attrs.evolve(rows, is_unordered=is_in_any_order)
        if not (self._outer and isinstance(step.input, nodes.BagRows)):
            return rows
        values = [uncast(item.value) for item in step.items]
        copied = [value.position if isinstance(value, nodes.Column) else None for value in values]
        return self._outer._in_order_of(step.input.bag, copied, rows)

    def _in_order_of(self, bag: Expression, copied: Sequence[Part | None], rows: Freedom) -> Freedom:
        """Give the freedom of a bag that has a row for each row of another.

        Args:
            copied: For each field of the new rows, the field of the old ones that it is a copy of.
        """
        old = self.value(bag)
        keys = old.sorted_by
        if not old.is_unordered:
            return rows
        if isinstance(keys, HiddenKeys):
            return attrs.evolve(rows, is_unordered=True, sorted_by=keys)
        if all(key in copied for key in keys):
            return attrs.evolve(rows, is_unordered=True, sorted_by=tuple(map(list(copied).index, keys)))
        if self._owner is None:
            return rows
        hidden = HiddenKeys(self._owner, build.project(bag, keys))
        return attrs.evolve(rows, is_unordered=True, sorted_by=hidden)

    def value(self, value: Expression) -> Freedom:
        if value not in self._known:
            self._known[value] = self._value(value)
        return self._known[value]

    def _value(self, value: Expression) -> Freedom:
        match value:
            case nodes.Column():
                return self._row.at(value.position)
            case nodes.Member():
                return self.value(value.holder).at(value.key)
            case nodes.Operation(operator="lookup", operands=[holder, nodes.Constant(value=str(key))]):
                return self.value(holder).at(key)
            case nodes.Projection():
                rows = self.value(value.bag).of_some(value.keys)
                return self._in_order_of(value.bag, value.keys, rows)
            case nodes.OnlyRow():
                return self._rows_of(value.relation)
            case nodes.Outer():
                return self._outer.value(value.value) if self._outer else FIXED
            case nodes.Nested(relation=step):
                bags = [self.value(rows.expressions[0]) for rows in step.inputs]
                return _Tracer(self._rows_of, None, self).step(step, bags)
            case nodes.Cast() if not isinstance(value.type, Scalar) or value.type == value.value.type:
                return self.value(value.value)
            case nodes.Operation(operator="case", operands=operands):
                results = [each for each in (*operands[1::2], operands[-1]) if not _is_constant(each)]
                return reduce(_either, map(self.value, results)) if results else FIXED
            case nodes.Call():
                return self._called(value)
        is_inexact = any(self.value(part).has_inexact for part in value.parts)
        return Freedom(is_inexact=is_inexact and value.type in FLOATS)

    def _called(self, call: nodes.Call) -> Freedom:
        function, arguments = call.function, list(map(self.value, call.arguments))
        if function.packs:
            return _packed(call, arguments)
        is_of_whole_numbers = bool(function.fold) and element_type(call) in INTEGERS
        is_inexact = function.is_inexact and not (is_of_whole_numbers and function.is_sum)
        is_inexact |= any(each.has_inexact for each in arguments)
        result = _by_type(call.type, _OPEN if function.code else FIXED, is_inexact=is_inexact)
        if not isinstance(call.type, BagType):
            return result
        alike = [
            each
            for each, value in zip(arguments, call.arguments, strict=True)
            if nameless(value.type) == nameless(call.type)
        ]
        # Nothing is known of the user's code: it may well be there to sort a bag.
        keeps_disorder = not function.code and any(
            each.is_unordered and not each.sorted_by for each in arguments
        )
        return Freedom(
            is_unordered=function.is_unordered or keeps_disorder,
            inside=alike[0].inside if alike else result.inside,
        )


def _is_constant(value: Expression) -> bool:
    return not any(
        isinstance(part, nodes.Column | nodes.OnlyRow | nodes.RestOfRow)
        for part in expressions_under([value])
    )


def _packed(call: nodes.Call, arguments: list[Freedom]) -> Freedom:
    """Give the freedom of a tuple, bag, map or text that holds a call's arguments as they are."""
    values = [uncast(value) for value in call.arguments]
    if any(isinstance(value, nodes.RestOfRow) for value in values) or not values:
        return FIXED
    match call.function.packs:
        case "tuple":
            return _of_fields(arguments)
        case "bag":
            rows = [
                each if isinstance(value.type, TupleType) else _of_fields([each])
                for value, each in zip(values, arguments, strict=True)
            ]
            return reduce(_either, rows)
        case "map":
            entries = zip(values[::2], arguments[1::2], strict=False)
            return Freedom(
                inside={key.value: each for key, each in entries if isinstance(key, nodes.Constant)}
            )
    delimiter = values[1] if len(values) > 1 else build.constant("_")
    width = len(fields_in(values[0].type))
    if isinstance(delimiter, nodes.Constant) and delimiter.value and width:
        return attrs.evolve(arguments[0], joined=Joined(delimiter.value, width))
    return FIXED


def _by_type(type_: Type, untyped: Freedom, is_inexact: bool = False, is_unordered: bool = False) -> Freedom:
    """Give the freedom of a value of which only the type is known.

    Args:
        untyped: The freedom of each part that has no type.
        is_inexact: Whether its doubles are.
        is_unordered: Whether its bags are.
    """
    if type_ is UNTYPED or (isinstance(type_, MapType) and value_type(type_) is UNTYPED):
        return untyped
    inside = (_by_type(field.type, untyped, is_inexact, is_unordered) for field in fields_in(type_))
    return attrs.evolve(
        _of_fields(inside, is_unordered and isinstance(type_, BagType)),
        is_inexact=is_inexact and type_ in FLOATS,
    )


def without_a_plan(fields: Sequence[Field] | None) -> Freedom:
    """Let every bag in a row be in any order. With no fields, whatever looks like a bag is taken for one."""
    anything = Freedom(is_inexact=True, is_unordered=True, is_open=True)
    if fields is None:
        return anything
    return _of_fields(
        FIXED if field.type is UNTYPED else _by_type(field.type, anything, is_unordered=True)
        for field in fields
    )
