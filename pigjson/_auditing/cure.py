"""The schema with which Pig itself would read the data correctly, if there can be one."""

from __future__ import annotations

from collections.abc import Mapping

from pigjson._auditing.meanings import pig_spelling
from pigjson._inference.shapes import CONTAINERS, Kind, Shape, narrowest_scalar
from pigjson._schema.types import (
    BagType,
    Field,
    MapType,
    Scalar,
    Schema,
    TupleType,
    Type,
    is_pig_name,
    kind_of,
    with_names,
)


class Incurable(Exception):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}" if path else reason)


def suggest_schema(schema: Schema, shape: Shape, keys: Mapping[str, str]) -> Schema:
    """Give a schema with which Pig reads the data rightly, or raise Incurable with the reason.

    `keys` has the member for each field that has one.
    """
    return Schema(_arrange(schema.fields, shape, "", keys))


def _arrange(
    fields: tuple[Field, ...], shape: Shape, path: str, keys: Mapping[str, str]
) -> tuple[Field, ...]:
    prefix = f"{path}." if path else ""
    by_member = {
        keys[prefix + field.name]: field for field in fields if keys.get(prefix + field.name) in shape.members
    }
    absent = [field for field in fields if keys.get(prefix + field.name) not in shape.members]
    if len(by_member) + len(absent) < len(fields):
        raise Incurable(path, "two fields mean the same member, and Pig reads each member once")
    order = list(shape.steady_names())
    # Pig stops after a record's last field, so what follows that is free to vary. Inside, nothing is.
    needed = (
        max(map(order.index, by_member), default=0) + 1
        if not (path or absent) and set(by_member) <= set(order)
        else None
    )
    if needed is None and (disorder := shape.disorder(may_end_early=not path)):
        raise Incurable(path, disorder)
    if absent and path and shape.objects:
        raise Incurable(
            prefix + absent[0].name,
            "no record has this member, and inside a tuple Pig can't skip one; remove the field",
        )

    taken = {field.name for field in fields}
    arranged: list[tuple[str | None, Type]] = []
    for place, member in enumerate(order):
        field = by_member.get(member)
        try:
            type_ = _fitted(
                field.type if field else None,
                shape.members[member],
                prefix + (field.name if field else member),
                keys,
            )
        except Incurable:
            if needed is None or place < needed:
                raise
            break
        arranged.append((_name(field, member, taken, order), type_))
    for field in absent:
        arranged.append(
            (_name(field, field.name, taken, order), _fitted(field.type, Shape(), prefix + field.name, keys))
        )
    return with_names(arranged)


def _name(field: Field | None, member: str, taken: set[str], members: list[str]) -> str | None:
    """Name a field for a member.

    Give None where Pig can't spell the member's name: a field without a name then holds its place.
    """
    if field and field.named and is_pig_name(field.name):
        return field.name
    name = pig_spelling(member)
    while name and (name in taken or (name != member and name in members)):
        name += "_"
    taken.add(name or "")
    return name


def _fitted(declared: Type | None, shape: Shape, path: str, keys: Mapping[str, str]) -> Type:
    """Give the declared type with its inside put in order, or a type for a member that was left out."""
    type_ = declared or _outline(shape)
    if isinstance(type_, Scalar):
        if shape.kinds & CONTAINERS:
            raise Incurable(path, f"some values are objects or arrays, which Pig can't read as {type_}")
        if declared in shape.refused_by:
            raise Incurable(path, f"Pig can't read some of its values as {type_}; chararray takes any scalar")
        return type_
    wanted, article = (Kind.ARRAY, "an array") if isinstance(type_, BagType) else (Kind.OBJECT, "an object")
    if shape.kinds - {wanted}:
        raise Incurable(
            path, f"Pig reads a {kind_of(type_)} only from {article}, and some values are something else"
        )
    if isinstance(type_, MapType):
        if shape.values().kinds & CONTAINERS:
            raise Incurable(
                path, "its members vary or it is a map, and Pig's maps can't hold objects or arrays"
            )
        return type_
    if isinstance(type_, TupleType):
        fields = _arrange(type_.fields, shape, path, keys)
        return TupleType(fields) if fields else MapType()
    return BagType(_bag_fields(type_.fields, shape.element or Shape(), path, keys), type_.alias)


def _bag_fields(
    fields: tuple[Field, ...], element: Shape, path: str, keys: Mapping[str, str]
) -> tuple[Field, ...]:
    if element.kinds & CONTAINERS - {Kind.OBJECT}:
        raise Incurable(path, "Pig can't read an array of arrays")
    if element.objects and not element.members:
        raise Incurable(path, "Pig can't read an array of empty objects")
    arranged = _arrange(fields, element, path, keys) or (Field("value", _added_scalar(element)),)
    first = arranged[0]
    if element.kinds - CONTAINERS:  # such elements fill the first field
        if element.objects and (not fields or first.name != fields[0].name):
            raise Incurable(path, "its elements are a mix of objects and scalars")
        scalars = Shape(kinds=element.kinds - CONTAINERS, refused_by=element.refused_by)
        _fitted(first.type if fields else None, scalars, f"{path}.{first.name}", keys)
    return arranged


def _outline(shape: Shape) -> Type:
    if shape.kinds == {Kind.OBJECT}:
        return MapType() if shape.disorder(may_end_early=False) else TupleType(())
    return BagType(()) if shape.kinds == {Kind.ARRAY} else _added_scalar(shape)


def _added_scalar(shape: Shape) -> Scalar:
    """Choose a type for a member that the schema left out.

    It is roomy, since tomorrow's value would otherwise cost Pig the rest of the record.
    """
    kinds = {{Kind.INT: Kind.LONG, Kind.BIGDECIMAL: Kind.DOUBLE}.get(kind, kind) for kind in shape.kinds}
    return narrowest_scalar(kinds)
