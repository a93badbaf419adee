"""Compiles a schema into a msgspec decoder and generated functions that make its rows.

The result handles ordinary records, and raises one of DOUBTS for any other. It doesn't see the order
of members. No name reaches the generated source: msgspec gets them as data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Union

import msgspec
from msgspec import Meta, Raw
from msgspec.structs import astuple

from pigjson._decoding.base import Refused, UnplacedProblem
from pigjson._decoding.generating import Namespace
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

# With fewer fields, fetching each is quicker than a call.
_FIELDS_FOR_ASTUPLE = 5

_MAKE_ROWS = """\
    for record in records:
        yield {row}
"""
# Before Python 3.12 a comprehension makes a new function each time, which costs more than this does.
_MAKE_BAG = """\
    bag = []
    for {item} in items:
        bag.append({element})
    return bag
"""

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
        skips_unwanted: See `skipping_unwanted`.
    """

    def __init__(
        self,
        fields: tuple[Field, ...],
        readers: Readers,
        wanted: Wanted,
        raw_paths: frozenset[str] = frozenset(),
        skips_unwanted: bool = False,
    ) -> None:
        self._skips_unwanted = skips_unwanted
        self._fields, self._readers, self._wanted, self._raw_paths = fields, readers, wanted, raw_paths
        self._names = Namespace(astuple=astuple, to_float32=to_float32, read_raw=_read_without_problems)
        self._annotations: dict[str, Any] = {}
        #: How many places are read from their raw text. Making a row can raise a doubt only at those.
        self._raw_reads = 0
        #: Whether a number past the limit on digits could be read with no doubt.
        self.reads_fractions = False
        struct, expression = self._struct(fields, "", "record", 1, wanted)
        self.decode: Callable[[bytes], Any] = msgspec.json.Decoder(struct).decode
        self.decode_array: Callable[[bytes], list[Any]] = msgspec.json.Decoder(list[struct]).decode  # type: ignore[valid-type]
        self.make_row: Callable[[Any], Row] = self._names.function("record", f"    return {expression}\n")
        self._make_rows = self._names.function("records", _MAKE_ROWS.format(row=expression))
        self._flat_row = row_class(fields) if expression.endswith("(astuple(record))") else None

    def rows(self, records: Iterable[bytes]) -> list[Row]:
        rows: list[Row] = []
        self.add_rows(records, rows)
        return rows

    def add_rows(self, records: Iterable[bytes], rows: list[Row]) -> None:
        """Add each record's row to a list. A doubt leaves the earlier rows, and takes no later record."""
        decoding = map(self.decode, records)
        if self._flat_row:  # this needs no Python at all
            rows.extend(map(self._flat_row, map(astuple, decoding)))
        elif self._raw_reads:
            rows.extend(self._make_rows(decoding))
        else:  # two short loops are quicker than one that takes turns between msgspec and Python
            decoded: list[Any] = []
            try:
                decoded.extend(decoding)
            finally:
                rows.extend(self._make_rows(decoded))

    def skipping_unwanted(self) -> Compiled:
        """Give a decoder that skips unwanted values, for a caller who knows that they fit their types.

        It still checks a value that is or holds a date or a big number, since only reading those can tell.
        """
        return Compiled(self._fields, self._readers, self._wanted, self._raw_paths, skips_unwanted=True)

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

    def _struct(
        self, fields: tuple[Field, ...], prefix: str, variable: str, depth: int, wanted: Wanted
    ) -> tuple[Any, str]:
        """Give the type that msgspec decodes an object as, and the source that makes a tuple of that."""
        slots, keys, parts = [], {}, []
        for position, field in enumerate(fields):
            path, slot, inner = prefix + field.name, f"field_{position}", wanted.part(position)
            if self._skips_unwanted and not inner and _is_native(field.type):
                parts.append("None")
                continue
            raw_reads_before = self._raw_reads
            annotation, expression = self._nullable(
                field.type, path, f"{variable}.{slot}", depth, inner or WHOLE_ROWS
            )
            self._annotations[path] = annotation
            slots.append((slot, annotation, b"null" if annotation is Raw else None))
            keys[slot] = self._readers.keys.get(path, field.name)
            # Only reading a raw value shows whether it is a problem.
            parts.append(expression if inner or self._raw_reads > raw_reads_before else "None")
        struct = msgspec.defstruct("Record", slots, rename=keys, gc=False)
        is_plain = parts == [f"{variable}.{slot}" for slot in keys]
        if is_plain and len(parts) >= _FIELDS_FOR_ASTUPLE:
            values = f"astuple({variable})"
        else:
            values = f"({''.join(f'{part}, ' for part in parts)})"
        return struct, self._tuple(fields, values, wanted)

    def _tuple(self, fields: tuple[Field, ...], values: str, wanted: Wanted) -> str:
        return f"{self._names.constant(row_class(fields))}({values})" if wanted.has_names else values

    def _nullable(self, type_: Type, path: str, variable: str, depth: int, wanted: Wanted) -> tuple[Any, str]:
        if not (native := self._native(type_, path, variable, depth, wanted)):
            read = self._readers.for_value(type_, path, depth)
            self._raw_reads += 1
            return Raw, f"read_raw({self._names.constant(read)}, {variable})"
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
        self.reads_fractions |= type_ in (Scalar.FLOAT, Scalar.DOUBLE)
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
            return list[scalar], self._each(from_scalar, item, variable)  # type: ignore[valid-type]
        struct, from_object = self._struct(bag.fields, f"{path}.", item, depth + 1, wanted)
        element = f"{from_object} if type({item}) is {self._names.constant(struct)} else {from_scalar}"
        return list[Union[struct, scalar]], self._each(element, item, variable)  # type: ignore[valid-type]  # noqa: UP007

    def _each(self, element: str, item: str, variable: str) -> str:
        """Give the source that makes a list of `element`, for each `item` in `variable`."""
        make_bag = self._names.function("items", _MAKE_BAG.format(item=item, element=element))
        return f"{self._names.constant(make_bag)}({variable})"


def compiled(fields: tuple[Field, ...], readers: Readers, wanted: Wanted = WHOLE_ROWS) -> Compiled | None:
    """Compile a schema. Give None for the rare one that only the exact decoder can serve."""
    if depth_of(TupleType(fields)) > MAX_COMPILED_DEPTH:
        return None
    try:
        return Compiled(fields, readers, wanted)
    except ValueError:  # msgspec refuses a key that needs escaping, and one that two fields share
        return None


def _is_native(type_: Type) -> bool:
    """Whether msgspec can decode every scalar in a type."""
    match type_:
        case TupleType(fields) | BagType(fields):
            return all(_is_native(field.type) for field in fields)
        case MapType(value):
            return value is None or _is_native(value)
    return type_ in _NATIVE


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
