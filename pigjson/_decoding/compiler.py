"""Compiles a schema into a msgspec decoder and one generated function that makes its rows.

The result handles ordinary records, and raises one of DOUBTS for any other. It doesn't see the order
of members. No name reaches the generated source: msgspec gets them as data.
"""

from __future__ import annotations

import linecache
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Union

import msgspec
from msgspec import Meta, Raw
from msgspec.structs import astuple

from pigjson._decoding.base import Refused, UnplacedProblem
from pigjson._decoding.named import Reader, Readers, takes_whole_element
from pigjson._decoding.spans import elements, members
from pigjson._decoding.wanted import WHOLE_ROWS, Wanted
from pigjson._java.numbers import INT_MAX, LONG_MAX, to_float32
from pigjson._schema.row import Row, row_class
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type, depth_of


class Doubt(Exception):
    """Only the exact decoder can tell what this record gives."""


DOUBTS = (Doubt, Refused, msgspec.DecodeError, UnicodeDecodeError, RecursionError)
# Deeper schemas would strain the compilers of both Python and its regular expressions.
MAX_COMPILED_DEPTH = 12

# What the generated source calls `_read_without_problems`.
_READ_RAW = "read_raw"

# What msgspec decodes exactly as Pig does, and the expression that finishes it. Floating types stop
# where integers start to lose digits, which is a problem to report.
_NATIVE: dict[Type, tuple[Any, str]] = {
    Scalar.BOOLEAN: (bool, "{}"),
    Scalar.INT: (Annotated[int, Meta(ge=-INT_MAX - 1, le=INT_MAX)], "{}"),
    Scalar.LONG: (Annotated[int, Meta(ge=-LONG_MAX - 1, le=LONG_MAX)], "{}"),
    Scalar.DOUBLE: (Annotated[float, Meta(gt=-(2.0**53), lt=2.0**53)], "{}"),
    Scalar.FLOAT: (Annotated[float, Meta(gt=-(2.0**24), lt=2.0**24)], "to_float32({})"),
    Scalar.CHARARRAY: (str, "{}"),
    Scalar.BYTEARRAY: (str, "{}.encode()"),
}


class Compiled:
    """Decodes the ordinary records of one schema.

    Args:
        raw_paths: The places whose values go, as written, to the exact decoder's reader for that place.
    """

    def __init__(
        self,
        fields: tuple[Field, ...],
        readers: Readers,
        wanted: Wanted,
        raw_paths: frozenset[str] = frozenset(),
    ) -> None:
        self._fields, self._readers, self._wanted, self._raw_paths = fields, readers, wanted, raw_paths
        self._names: dict[str, Any] = {
            "astuple": astuple,
            "to_float32": to_float32,
            _READ_RAW: _read_without_problems,
        }
        self._annotations: dict[str, Any] = {}
        struct, expression = self._struct(fields, "", "record", 1, wanted)
        self.decode: Callable[[bytes], Any] = msgspec.json.Decoder(struct).decode
        self.decode_array: Callable[[bytes], list[Any]] = msgspec.json.Decoder(list[struct]).decode  # type: ignore[valid-type]
        self.make_row: Callable[[Any], Row] = self._define(
            f"def make_row(record):\n    return {expression}\n"
        )
        self._row_class = row_class(fields) if expression.endswith("(astuple(record))") else None

    def rows(self, records: Iterable[bytes]) -> Iterator[Row]:
        """Give an iterator over the rows. After a doubt it can go on, with the next record."""
        decoded = map(self.decode, records)
        return map(self._row_class, map(astuple, decoded)) if self._row_class else map(self.make_row, decoded)

    def adapted_to(self, record: bytes) -> Compiled:
        """Give a decoder that takes this record's odd values, a number in a chararray say, as ordinary."""
        misfits = frozenset(self._misfits_in(self._fields, "", record)) - self._raw_paths
        if not misfits:
            return self
        return Compiled(self._fields, self._readers, self._wanted, self._raw_paths | misfits)

    def _misfits_in(self, fields: tuple[Field, ...], prefix: str, text: bytes) -> Iterator[str]:
        values = {member.name: member.text for member in members(text)}
        for field in fields:
            path = prefix + field.name
            value = values.get(self._readers.keys.get(path, field.name))
            if value is None or _fits(value, self._annotations[path]):
                continue
            inside: list[str] = []
            if isinstance(field.type, TupleType | BagType):
                is_bag = isinstance(field.type, BagType) and value.startswith(b"[")
                items = [element.text for element in elements(value)] if is_bag else [value]
                for item in items:
                    if item.startswith(b"{"):
                        inside += self._misfits_in(field.type.fields, f"{path}.", item)
            yield from inside or [path]

    def _define(self, source: str) -> Any:
        filename = f"<pigjson decoder {hash(source):x}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        exec(compile(source, filename, "exec"), self._names)
        return self._names["make_row"]

    def _constant(self, value: object) -> str:
        name = f"constant_{len(self._names)}"
        self._names[name] = value
        return name

    def _struct(
        self, fields: tuple[Field, ...], prefix: str, variable: str, depth: int, wanted: Wanted
    ) -> tuple[Any, str]:
        """Give the type that msgspec decodes an object as, and the source that makes a tuple of that."""
        slots, keys, parts = [], {}, []
        for position, field in enumerate(fields):
            path, slot, inner = prefix + field.name, f"field_{position}", wanted.part(position)
            annotation, expression = self._nullable(
                field.type, path, f"{variable}.{slot}", depth, inner or WHOLE_ROWS
            )
            self._annotations[path] = annotation
            slots.append((slot, annotation, b"null" if annotation is Raw else None))
            keys[slot] = self._readers.keys.get(path, field.name)
            # Only reading a raw value shows whether it is a problem.
            parts.append(expression if inner or _READ_RAW in expression else "None")
        struct = msgspec.defstruct("Record", slots, rename=keys, gc=False)
        is_plain = parts == [f"{variable}.{slot}" for slot in keys]
        values = f"astuple({variable})" if is_plain else f"({', '.join(parts)},)"
        return struct, self._tuple(fields, values, wanted)

    def _tuple(self, fields: tuple[Field, ...], values: str, wanted: Wanted) -> str:
        return f"{self._constant(row_class(fields))}({values})" if wanted.has_names else values

    def _nullable(self, type_: Type, path: str, variable: str, depth: int, wanted: Wanted) -> tuple[Any, str]:
        if not (native := self._native(type_, path, variable, depth, wanted)):
            read = self._readers.for_value(type_, path, depth)
            return Raw, f"{_READ_RAW}({self._constant(read)}, {variable})"
        annotation, expression = native
        if expression != variable:
            expression = f"None if {variable} is None else {expression}"
        return annotation | None, expression

    def _native(
        self, type_: Type, path: str, variable: str, depth: int, wanted: Wanted
    ) -> tuple[Any, str] | None:
        if path in self._raw_paths:
            return None
        match type_:
            case TupleType(fields):
                return self._struct(fields, f"{path}.", variable, depth + 1, wanted)
            case BagType():
                return self._bag(type_, path, variable, depth + 1, wanted)
            case MapType(value):
                item = f"item_{depth}"
                if not isinstance(value, Scalar | None):
                    return None
                annotation, expression = self._nullable(
                    value or Scalar.CHARARRAY, path, item, depth + 1, wanted
                )
                converted = f"{{key: {expression} for key, {item} in {variable}.items()}}"
                return dict[str, annotation], variable if expression == item else converted  # type: ignore[valid-type]
        if type_ not in _NATIVE or (self._readers.unquote and _NATIVE[type_][0] is str):
            return None
        return _NATIVE[type_][0], _NATIVE[type_][1].format(variable)

    def _bag(
        self, bag: BagType, path: str, variable: str, depth: int, wanted: Wanted
    ) -> tuple[Any, str] | None:
        if not bag.fields:
            return None
        item, first = f"item_{depth}", bag.fields[0]
        # An element that isn't an object fills the first field.
        scalar, value = type(None), "None"
        if isinstance(first.type, Scalar):
            annotation, expression = self._nullable(
                first.type, f"{path}.{first.name}", item, depth + 1, wanted
            )
            if annotation is not Raw:
                scalar, value = annotation, expression
        from_scalar = self._tuple(bag.fields, f"({value}, {'None, ' * (len(bag.fields) - 1)})", wanted)
        if takes_whole_element(bag, path, self._readers.keys):
            self._annotations[f"{path}.{first.name}"] = Raw
            return list[scalar], f"[{from_scalar} for {item} in {variable}]"  # type: ignore[valid-type]
        struct, from_object = self._struct(bag.fields, f"{path}.", item, depth + 1, wanted)
        element = f"{from_object} if type({item}) is {self._constant(struct)} else {from_scalar}"
        return list[Union[struct, scalar]], f"[{element} for {item} in {variable}]"  # type: ignore[valid-type]  # noqa: UP007


def compiled(fields: tuple[Field, ...], readers: Readers, wanted: Wanted = WHOLE_ROWS) -> Compiled | None:
    """Compile a schema. Give None for the rare one that only the exact decoder can serve."""
    if depth_of(TupleType(fields)) > MAX_COMPILED_DEPTH:
        return None
    try:
        return Compiled(fields, readers, wanted)
    except ValueError:  # msgspec refuses a key that needs escaping, and one that two fields share
        return None


def _read_without_problems(read: Reader, raw: Raw) -> Any:
    problems: list[UnplacedProblem] = []
    value = read(bytes(raw), problems)
    if problems:
        raise Doubt
    return value


def _fits(text: bytes, annotation: object) -> bool:
    try:
        msgspec.json.decode(text, type=annotation)
    except DOUBTS as error:
        return not isinstance(error, msgspec.ValidationError)
    return True
