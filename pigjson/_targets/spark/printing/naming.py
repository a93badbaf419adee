"""Replaces the names that Pig makes up, such as `val_0`, wherever no output would show the change."""

from __future__ import annotations

from collections.abc import Collection

import attrs

from pigjson._plan import nodes
from pigjson._plan.lowered import Aggregate
from pigjson._plan.nodes import Expression, Select, Step, uncast
from pigjson._plan.walking import in_order, rebuilt, users_in
from pigjson._rewrites.uses import unused_name
from pigjson._schema.types import Scalar

# These have the fields of their input.
_PASSING = nodes.Filter | nodes.Order | nodes.Limit | nodes.Distinct


def with_telling_names(outputs: list[Step], showing_names: Collection[Step]) -> list[Step]:
    """Name the values of FOREACHes that have no AS. `showing_names` are the outputs that store names."""
    steps = in_order(outputs)
    users, free = users_in(steps), set[Step]()

    def ignores_names(user: Step, step: Step) -> bool:
        if step not in user.inputs:  # a scalar goes by position
            return True
        if isinstance(user, Aggregate):
            return all(fold.call for fold in user.folds)
        return user in free if isinstance(user, _PASSING) else isinstance(user, Select)

    for step in reversed(steps):
        if step not in showing_names and all(ignores_names(user, step) for user in users[step]):
            free.add(step)

    def rename(old: Step, new: Step) -> Step:
        if isinstance(old, _PASSING) and old.fields == old.inputs[0].fields != new.inputs[0].fields:
            return attrs.evolve(new, fields=new.inputs[0].fields)
        return _renamed(new) if old in free and isinstance(new, Select) else new

    return rebuilt(outputs, rename)


def _renamed(select: Select) -> Select:
    if not select.fields or any(item.is_flattened for item in select.items):
        return select
    fields = list(select.fields)
    for position, (field, item) in enumerate(zip(select.fields, select.items, strict=True)):
        if not field.named and isinstance(field.type, Scalar) and (name := _name_for(item.value, select)):
            others = [*fields[:position], *fields[position + 1 :]]
            fields[position] = attrs.evolve(field, name=unused_name(name, others))
    return select if tuple(fields) == select.fields else attrs.evolve(select, fields=tuple(fields))


def _name_for(value: Expression, select: Select) -> str | None:
    """Name a value after the column that it is, or the relation that is only this value, or its function."""
    value = uncast(value)
    if isinstance(value, nodes.Column) and value.position < len(given := select.input.fields or ()):
        return given[value.position].name
    if len(select.items) == 1 and select.origin.aliases:
        return select.origin.aliases[0]
    return value.function.name.lower() if isinstance(value, nodes.Call) else None
