"""Finds what steps take from a group's row, and restates them on the columns that replace it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import attrs

from pigjson._functions import FUNCTIONS
from pigjson._plan import nodes
from pigjson._plan.lowered import Fold
from pigjson._plan.nodes import Column, Expression, Filter, Group, Item, Select, Step, uncast
from pigjson._plan.types import short_name
from pigjson._plan.walking import outermost, replace_inside
from pigjson._rewrites.folds import fold_of, key_position
from pigjson._schema.types import Field, Scalar, TupleType

#: Tells whether a target can work a fold out, for this group.
CanFold = Callable[[Fold, Group], bool]

# Two values of these types can be one key, and still look different: 1.0 and 1.00, say.
_LOOSELY_EQUAL = (Scalar.BIGDECIMAL, Scalar.DATETIME)


class Uses:
    """What some steps take from a group's row: keys, and folds of its bags."""

    def __init__(self, group: Group, values: Mapping[Step, Iterable[Expression]], can_fold: CanFold) -> None:
        self._group, self._can_fold = group, can_fold
        self._key_count = len(group.sides[0].keys)
        #: The references to one of the keys, with its position, or to the tuple of them all, with None.
        self.keys: dict[Expression, int | None] = {}
        #: The different folds, and for each expression that is one, its position among them.
        self.folds: list[Fold] = []
        self.places: dict[Expression, int] = {}
        self._likenesses: dict[object, int] = {}
        self.takes_whole_row = False
        for reader, own in values.items():
            outermost(own, partial(self._note, reader))

    def _note(self, reader: Step, value: Expression) -> bool:
        match value:
            case nodes.RestOfRow():
                self.takes_whole_row = True
            case _ if (position := key_position(value, self._key_count)) is not None:
                self.keys[value] = position
            case Column(position=0):
                self.keys[value] = None
            case _:
                fold = fold_of(value)
                if fold is None or not (fold == Fold(fold.side) or self._can_fold(fold, self._group)):
                    return False
                self.places[value] = self._likenesses.setdefault(_likeness(fold), len(self.folds))
                if self.places[value] == len(self.folds):
                    self.folds.append(attrs.evolve(fold, origin=reader.origin))
        return True

    def fields(self, readers: Sequence[Step], taken: Sequence[Field]) -> tuple[Field, ...]:
        """Give a field for each fold, by the name that a FOREACH gives it, if none of `taken` has that."""
        given = _given_names(readers)
        fields = list(taken)
        for place in range(len(self.folds)):
            values = [value for value, own in self.places.items() if own == place]
            first = values[0]
            fallback = first.function.name.lower() if isinstance(first, nodes.Call) else first.name or "rows"
            name = next((given[value] for value in values if value in given), fallback)
            fields.append(Field(unused_name(name, fields), first.type))
        return tuple(fields)

    def key_fields(self, readers: Sequence[Step]) -> list[Field]:
        """Give a field for each key, likewise."""
        given = _given_names(readers)
        names = {self.keys[value]: name for value, name in reversed(given.items()) if value in self.keys}
        for item in (item for reader in readers if isinstance(reader, Select) for item in reader.items):
            if self._spreads_keys(item):
                names = {at: field.name for at, field in enumerate(item.fields or ()) if field.named} | names
        fields: list[Field] = []
        for position, key in enumerate(self._group.sides[0].keys):
            fields.append(Field(unused_name(names.get(position) or key.name or "key", fields), key.type))
        return fields

    def _spreads_keys(self, item: Item) -> bool:
        return item.is_flattened and self.keys.get(item.value, 0) is None and not item.needs_cast

    def restated(self, step: Step, keys: Sequence[Expression], first_fold: int) -> Step:
        """Copy a step, with these as the keys, and with the folds as columns from `first_fold` on."""
        changes: dict[Expression, Expression] = {
            value: Column(value.type, first_fold + place, value.may_stray, name=value.name)
            for value, place in self.places.items()
        }
        return self.changed(step, keys, changes)

    def changed(self, step: Step, keys: Sequence[Expression], folds: Mapping[Expression, Expression]) -> Step:
        """Copy a step, with these as the keys, and with what `folds` has in the place of each fold."""
        changes = dict(folds)
        for value, position in self.keys.items():
            if position is None:
                changes[value] = nodes.Call(value.type, FUNCTIONS["TOTUPLE"], tuple(keys), name=value.name)
            else:
                changes[value] = keys[position]
        if isinstance(step, Select):
            for item in filter(self._spreads_keys, step.items):
                step = with_spread(step, item, keys)
        return replace_inside(step, changes.get)


def _likeness(fold: Fold) -> object:
    """Give what two folds have in common if they are the same, though they were written twice."""
    values = tuple(each.position if isinstance(each, Column) else each for each in fold.values or ())
    call = fold.call and (fold.call.function, fold.call.options)
    return attrs.evolve(fold, values=None, call=None), values, call


def _given_names(readers: Sequence[Step]) -> dict[Expression, str]:
    """Give the name of each value that a FOREACH generates as it is."""
    names: dict[Expression, str] = {}
    for reader in readers:
        if isinstance(reader, Select) and reader.fields:
            fields = iter(reader.fields)
            for item in reader.items:
                own = [next(fields) for _ in item.fields or ()]
                if not item.is_flattened and own[0].named:
                    names.setdefault(uncast(item.value), own[0].name)
    return names


def unused_name(name: str, fields: Sequence[Field]) -> str:
    taken = {short_name(field.name).lower() for field in fields}
    name = short_name(name)
    choices = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 2)))
    return next(choice for choice in choices if choice.lower() not in taken)


def with_spread(select: Select, flattened: Item, values: Sequence[Expression]) -> Select:
    """Copy a FOREACH, with an item for each of these values in the place of a flattened one."""
    items: list[Item] = []
    for item in select.items:
        if item is flattened:
            items += [Item(value, (field,)) for value, field in zip(values, item.fields or (), strict=True)]
        else:
            items.append(item)
    return attrs.evolve(select, items=tuple(items))


def before_filters(step: Step) -> tuple[Step, list[Filter]]:
    """Give the step that a run of FILTERs starts from, and those FILTERs in their order."""
    filters: list[Filter] = []
    while isinstance(step, Filter):
        filters.insert(0, step)
        step = step.input
    return step, filters


def suits_each_row(uses: Uses, keys: Sequence[Expression]) -> bool:
    """Whether each row can stand for its group: no other bag is needed, and its key is the group's."""
    has_exact_keys = all(isinstance(key.type, Scalar) and key.type not in _LOOSELY_EQUAL for key in keys)
    is_about_whole_row = any(isinstance(key, nodes.RestOfRow) for key in keys)
    return (
        not (uses.takes_whole_row or is_about_whole_row)
        and all(fold.call for fold in uses.folds)
        and (has_exact_keys or not uses.keys)
    )


def multiplies(item: Item) -> bool:
    return item.is_flattened and not isinstance(item.value.type, TupleType)
