"""Named mode: each field takes the member of its name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import attrs

from pigjson._decoding.base import Decoded, Decoder, Refused, UnplacedProblem
from pigjson._decoding.checks import MAX_DIGITS, NOT_UTF8, check_limits, check_syntax
from pigjson._decoding.mongo import unwrap_date, unwrap_number
from pigjson._decoding.records import values_on
from pigjson._decoding.scalars import DECIMAL, NUMERIC, Converted, convert
from pigjson._decoding.spans import SPACE, Span, Token, elements, members, snippet, token_of, unescape
from pigjson._errors import ProblemKind, SchemaError
from pigjson._schema.row import Row, row_class
from pigjson._schema.types import BagType, Field, MapType, Scalar, Schema, TupleType, Type, kind_of

# Takes a valid JSON value as written, and adds to the problems.
Reader = Callable[[bytes, list[UnplacedProblem]], Any]

_NON_FINITE = ("NaN", "Infinity", "-Infinity")


class NamedDecoder(Decoder):
    def __init__(self, schema: Schema, readers: Readers) -> None:
        self._fields = schema.fields
        self._read_row = readers.for_tuple(schema.fields, "", depth=1)

    def decode(self, record: bytes) -> Decoded:
        rows: list[Row] = []
        problems: list[UnplacedProblem] = []
        values, problems_of_line = values_on(record)
        for value in values:
            self._read_records(value, rows, problems)
        return rows, tuple(dict.fromkeys([*problems, *problems_of_line]))

    def _read_records(self, text: bytes, rows: list[Row], problems: list[UnplacedProblem]) -> None:
        token = token_of(text)
        try:
            if token is Token.OBJECT or (token is Token.ARRAY and self._is_a_row(elements(text))):
                found: list[UnplacedProblem] = []
                rows.append(self._read_row(text, found))
                problems += found
            elif token is Token.ARRAY:
                for element in elements(text):
                    if element.token is Token.ARRAY:
                        check_limits(element.text, depth=1)
                    self._read_records(element.text, rows, problems)
            else:
                raise Refused(ProblemKind.NOT_A_RECORD, f"expected an object, found {snippet(text)}")
        except Refused as refused:
            problems.append(refused.problem)

    def _is_a_row(self, array: list[Span]) -> bool:
        """Tell an array that holds one row's values from one that lists records.

        A row has a scalar or a null, and has objects only where the schema expects them.
        """
        for position, element in enumerate(array):
            expects_object = position < len(self._fields) and not isinstance(
                self._fields[position].type, Scalar
            )
            if element.token is Token.OBJECT and not expects_object:
                return False
        return any(element.token not in (Token.OBJECT, Token.ARRAY) for element in array)


def takes_whole_element(bag: BagType, path: str, keys: Mapping[str, str]) -> bool:
    return len(bag.fields) == 1 and not bag.fields[0].named and f"{path}.{bag.fields[0].name}" not in keys


@attrs.frozen
class Readers:
    """Makes the reader for each part of a schema.

    `lenient=False` keeps scalars to Pig's conversions. `depth` counts the containers around a value.
    """

    keys: Mapping[str, str]
    unquote: bool = False
    lenient: bool = True

    def for_tuple(self, fields: tuple[Field, ...], prefix: str, depth: int) -> Reader:
        make_row, keys, readers = row_class(fields), [], []
        for field in fields:
            path = prefix + field.name
            if not field.named and path not in self.keys:
                raise SchemaError(
                    f"{path} has no name, so named mode has nothing to bind it by; "
                    "name it, give it a key, or use positional mode"
                )
            keys.append(self.keys.get(path, field.name))
            readers.append(self.for_value(field.type, path, depth))

        def read_tuple(text: bytes, problems: list[UnplacedProblem]) -> Row:
            if text.startswith(b"{"):
                by_name = {member.name: member.text for member in members(text)}
                values = [by_name.get(key, b"null") for key in keys]
            elif text.startswith(b"["):
                values = [element.text for element in elements(text)]
                if len(values) > len(fields):
                    message = f"an array of {len(values)} was cut to the first {len(fields)}"
                    problems.append(UnplacedProblem(ProblemKind.LOSSY, prefix[:-1], message))
                values += [b"null"] * (len(fields) - len(values))
            else:
                raise ValueError
            return make_row([read(value, problems) for read, value in zip(readers, values, strict=False)])

        return read_tuple

    def for_value(self, type_: Type, path: str, depth: int) -> Reader:
        read: Reader
        match type_:
            case TupleType(fields):
                read = self.for_tuple(fields, f"{path}.", depth + 1)
            case BagType():
                read = self._for_bag(type_, path, depth + 1)
            case MapType(value):
                read = self._for_map(value or Scalar.CHARARRAY, path, depth + 1)
            case _:
                read = self._for_scalar(type_, path, depth)
        holds_json = not isinstance(type_, Scalar)

        def read_value(text: bytes, problems: list[UnplacedProblem]) -> Any:
            try:
                inner = self._embedded_json(text) if holds_json and text.startswith(b'"') else text
                return None if inner == b"null" else read(inner, problems)
            except UnicodeDecodeError:
                problems.append(UnplacedProblem(ProblemKind.ENCODING, path, NOT_UTF8))
            except ValueError:
                check_limits(text, depth, path)
                problems.append(
                    UnplacedProblem(
                        ProblemKind.LOST, path, f"expected {kind_of(type_)}, found {snippet(text)}"
                    )
                )
            return None

        return read_value

    def _for_bag(self, bag: BagType, path: str, depth: int) -> Reader:
        if takes_whole_element(bag, path, self.keys):
            read_element = self._for_whole_element(bag.fields[0], path, depth)
        else:
            read_tuple = self.for_tuple(bag.fields, f"{path}.", depth + 1)

            def read_element(text: bytes, problems: list[UnplacedProblem]) -> Any:
                return read_tuple(text if text[0] in b"[{" else b"[%s]" % text, problems)

        def read_bag(text: bytes, problems: list[UnplacedProblem]) -> list[Row]:
            if text.startswith(b"{"):
                return [read_element(text, problems)]
            if not text.startswith(b"["):
                raise ValueError
            return [read_element(element.text, problems) for element in elements(text)]

        return read_bag

    def _for_whole_element(self, field: Field, path: str, depth: int) -> Reader:
        make_row, read = row_class([field]), self.for_value(field.type, f"{path}.{field.name}", depth)

        def read_element(text: bytes, problems: list[UnplacedProblem]) -> Row:
            # JsonStorage wraps such an element in an object, under the name that Pig made up.
            if text.startswith(b"{") and [member.name for member in members(text)] == [field.name]:
                text = members(text)[0].text
            return make_row([read(text, problems)])

        return read_element

    def _for_map(self, value_type: Type, path: str, depth: int) -> Reader:
        read = self.for_value(value_type, path, depth)

        def read_map(text: bytes, problems: list[UnplacedProblem]) -> dict[str | None, Any]:
            if not text.startswith(b"{"):
                raise ValueError
            text.decode()  # a key has no place of its own in which to be null
            values = {member.name: member.text for member in members(text)}
            return {key: read(value, problems) for key, value in values.items()}

        return read_map

    def _for_scalar(self, type_: Scalar, path: str, depth: int) -> Reader:
        def read_scalar(text: bytes, problems: list[UnplacedProblem]) -> object:
            token = token_of(text)
            if token is Token.STRING:
                written = self._string(text)
            else:
                check_limits(text, depth, path)
                written = text.decode()
            value, loss = (_convert_leniently if self.lenient else convert)(type_, token, written)
            if loss:
                problems.append(
                    UnplacedProblem(ProblemKind.LOST if value is None else ProblemKind.LOSSY, path, loss)
                )
            return value

        return read_scalar

    def _string(self, literal: bytes) -> str:
        text = unescape(literal.decode())
        if self.unquote and text.startswith('"') and text.endswith('"'):
            with suppress(Refused):
                check_syntax(text.encode(errors="surrogatepass"))
                return unescape(text)
        return text

    def _embedded_json(self, literal: bytes) -> bytes:
        text = self._string(literal).encode(errors="backslashreplace").strip(SPACE)
        try:
            check_syntax(text, allow_nan=self.lenient)
        except Refused as refused:
            if refused.problem.kind is ProblemKind.LIMIT:
                raise
            raise ValueError from None
        return text


def _convert_leniently(type_: Scalar, token: Token, text: str) -> Converted:
    """Convert as Pig does, and also what Pig would refuse although its meaning is plain."""
    if token is Token.OBJECT and type_ is Scalar.DATETIME:
        return _convert_string(type_, unwrap_date(text.encode()))
    if token is Token.OBJECT and type_ in (*NUMERIC, Scalar.BIGDECIMAL):
        return _convert_string(type_, unwrap_number(text.encode()))
    if token is Token.STRING or text in _NON_FINITE:
        return _convert_string(type_, text)
    return convert(type_, token, text)


def _convert_string(type_: Scalar, text: str) -> Converted:
    if type_ in (Scalar.FLOAT, Scalar.DOUBLE) and text in _NON_FINITE:
        return float(text), None
    if type_ in NUMERIC and text.isascii() and len(text) <= MAX_DIGITS and DECIMAL.fullmatch(text.strip()):
        return convert(type_, Token.NUMBER, text.strip())
    if type_ is Scalar.BOOLEAN and text.lower() in ("true", "false"):
        return text.lower() == "true", None
    if type_ is Scalar.DATETIME:
        text = "T".join(text.strip().split(" ", 1))
    return convert(type_, Token.STRING, text)
