"""A schema from data."""

from __future__ import annotations

from collections.abc import Iterator

from pigjson._decoding.base import Refused, UnplacedProblem
from pigjson._decoding.checks import check_limits, check_object
from pigjson._decoding.records import values_on
from pigjson._decoding.spans import elements
from pigjson._errors import InputError, ProblemKind, warn
from pigjson._inference.shapes import CONTAINERS, MAX_NAMES, Kind, Shape, narrowest_scalar
from pigjson._loading.reporting import Reporter
from pigjson._schema.types import (
    BagType,
    Field,
    MapType,
    Scalar,
    Schema,
    TupleType,
    Type,
    extensions_in,
    with_names,
)
from pigjson._sources.files import Source
from pigjson._sources.inputs import Input
from pigjson._sources.layout import Layout
from pigjson._sources.parallel import OnRead

_FEWEST_MAP_KEYS = 8


def infer_schema(
    source: Source, *, root: str | None = None, layout: Layout | None = None, encoding: str = "utf-8"
) -> Schema:
    """Give the schema under which named mode reads all of `source` without loss.

    A `PigJsonWarning` tells of each reason why Pig's own loader could not read the data safely with it.
    """
    return infer(Input(source, root, layout, encoding))


def infer(input: Input, on_read: OnRead = None) -> Schema:
    shape, reporter, is_lines = Shape(), Reporter(False, None), True
    for block in input.blocks(on_read):
        for record, line in zip(block.records, block.lines, strict=True):
            if block.problem:
                reporter.report(block.source, line, record, [block.problem])
                if block.problem.kind is ProblemKind.UNFINISHED:
                    raise InputError(f"{block.source} could not be read to its end")
                continue
            values, problems = values_on(record)
            if block.in_document or len(values) > 1 or record.lstrip().startswith(b"["):
                is_lines = False
            problems += [problem for value in values for problem in _add(shape, value)]
            reporter.report(block.source, line, record, problems)
            if any(problem.kind is ProblemKind.UNFINISHED for problem in problems):
                raise InputError(f"{block.source} could not be read to its end")
    if not shape.members:
        raise InputError("there is no JSON object with members to infer a schema from")
    if shape.overflow:
        raise InputError(
            f"over {MAX_NAMES:,} different member names; ElephantBirdLoader reads such records as maps"
        )
    schema = Schema(_fields(shape))
    reasons = [] if is_lines else ["the records are not one to a line"]
    reasons += _hazards(TupleType(schema.fields), shape, "")
    reasons += [f"Pig doesn't accept {extension}" for extension in extensions_in(schema)]
    for reason in reasons:
        warn(f"Pig's own JsonLoader can't read this data safely: {reason}")
    return schema


def _add(shape: Shape, value: bytes) -> Iterator[UnplacedProblem]:
    try:
        check_limits(value)
        if value.startswith(b"["):
            for element in elements(value):
                yield from _add(shape, element.text)
        else:
            check_object(value, allow_nan=True)
            shape.add(value)
    except Refused as refused:
        yield refused.problem


def _fields(shape: Shape) -> tuple[Field, ...]:
    return tuple(Field(name, _type(member)) for name, member in shape.members.items())


def _type(shape: Shape) -> Type:
    if shape.kinds == {Kind.OBJECT}:
        return MapType(_type(shape.values())) if _keys_keep_changing(shape) else TupleType(_fields(shape))
    if shape.kinds == {Kind.ARRAY} and shape.element:
        element = _type(shape.element)
        if isinstance(element, TupleType):
            return BagType(element.fields)
        # Only a field without a name takes an object or an array whole.
        return BagType(with_names([(None if shape.element.kinds & CONTAINERS else "value", element)]))
    return narrowest_scalar(shape.kinds)


def _keys_keep_changing(shape: Shape) -> bool:
    """Whether there are many keys, each of them in under a quarter of the objects on average."""
    uses = sum(member.count for member in shape.members.values())
    are_rare = 4 * uses < len(shape.members) * min(shape.objects, uses)
    return bool(shape.overflow) or not uses or (len(shape.members) >= _FEWEST_MAP_KEYS and are_rare)


def _hazards(type_: Type, shape: Shape, path: str) -> Iterator[str]:
    where = f"{path}: " if path else ""
    match type_:
        case Scalar() if shape.kinds & CONTAINERS:
            yield f"{where}it is an object or an array only in some records"
        case MapType() if shape.values().kinds & CONTAINERS:
            yield f"{where}Pig's maps can't hold objects or arrays"
        case BagType(fields) if shape.element and shape.element.kinds & CONTAINERS:
            if fields[0].named:
                yield from _hazards(TupleType(fields), shape.element, path)
            else:
                yield f"{where}Pig's bags hold only scalars, or objects with fixed members"
        case TupleType(fields):
            if disorder := shape.disorder(may_end_early=not path):
                yield where + disorder
            for field in fields:
                yield from _hazards(
                    field.type, shape.members[field.name], f"{path}.{field.name}" if path else field.name
                )
