"""Pig's JsonLoader, token for token. It keeps a trace of where each value came from."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs

from pigjson._decoding.jackson import JacksonError, Lexeme, lexemes
from pigjson._decoding.scalars import convert
from pigjson._decoding.spans import Token
from pigjson._schema.row import Row, row_class
from pigjson._schema.types import BagType, Field, MapType, Scalar, TupleType, Type


@attrs.define
class Cell:
    """What Pig made of one field, or of one element of a bag."""

    #: The token that it was read from; None if Pig never got that far.
    lexeme: Lexeme | None = None
    value: Any = None
    #: A cell for each field of a tuple, or each element of a bag, even if Pig then gave up on them.
    children: list[Cell] = attrs.Factory(list)
    #: What the conversion lost.
    loss: str | None = None
    #: Converting the token threw, which ends the record.
    failed: bool = False
    #: A bracket that a map took for a value.
    stray: str | None = None


class Effort(NamedTuple):
    """What Pig did for one field of the record itself."""

    #: How many tokens it took.
    tokens: int
    warned: bool
    #: Whether it gave up on the record, in this field or before it.
    gave_up: bool


class _Hang(Exception):
    """Pig waits for a closing bracket after the end of the line."""


class PigReading:
    """One line as Pig reads it."""

    def __init__(self, fields: tuple[Field, ...], line: bytes) -> None:
        self.cells = [Cell() for _ in fields]
        self.efforts = [Effort(0, warned=False, gave_up=True)] * len(fields)
        #: The field in which Pig loops for ever.
        self.hangs_in: Field | None = None
        self._lexemes = lexemes(line)
        self._tokens = self._warnings = 0
        try:
            if self._is(self._next(), Token.OBJECT):
                for place, field in enumerate(fields):
                    self._read_outer_field(field.type, place)
                self._is(self._next(), Token.END_OBJECT)
        except (JacksonError, ValueError):
            self._warnings += 1
        except _Hang:
            self.hangs_in = field
        self.row = _row(fields, self.cells)

    @property
    def warned(self) -> bool:
        """Whether Pig logs a warning."""
        return self._warnings > 0

    def _next(self) -> Lexeme:
        self._tokens += 1
        return next(self._lexemes)

    def _is(self, lexeme: Lexeme, wanted: Token) -> bool:
        if lexeme.token is not wanted:
            self._warnings += 1
        return lexeme.token is wanted

    def _read_outer_field(self, type_: Type, place: int) -> None:
        tokens, warnings, gave_up = self._tokens, self._warnings, True
        try:
            self._read_field(type_, self.cells[place])
            gave_up = False
        finally:
            self.efforts[place] = Effort(self._tokens - tokens, self._warnings > warnings, gave_up)

    def _read_field(self, type_: Type, cell: Cell) -> None:
        discarded = self._next().token
        if discarded in (Token.END, Token.NULL):
            if discarded is Token.END:
                self._warnings += 1
            return
        cell.lexeme = lexeme = self._next()
        if isinstance(type_, Scalar):
            _read_scalar(type_, lexeme, cell)
        elif self._is(lexeme, Token.ARRAY if isinstance(type_, BagType) else Token.OBJECT):
            if isinstance(type_, MapType):
                self._read_map(cell)
            elif not type_.fields:
                raise ValueError("Pig dereferences the missing schema")
            elif isinstance(type_, TupleType):
                self._read_tuple(type_.fields, cell)
            else:
                self._read_bag(type_.fields, cell)

    def _read_tuple(self, fields: tuple[Field, ...], cell: Cell) -> None:
        cell.children = [Cell() for _ in fields]
        for field, child in zip(fields, cell.children, strict=True):
            self._read_field(field.type, child)
        if self._is(self._next(), Token.END_OBJECT):
            cell.value = _row(fields, cell.children)

    def _read_bag(self, fields: tuple[Field, ...], cell: Cell) -> None:
        while (lexeme := self._next()).token is not Token.END_ARRAY:
            cell.children.append(element := Cell(lexeme))
            if lexeme.token is Token.OBJECT:
                self._read_tuple(fields, element)
                if element.value is None:
                    return
            else:
                element.children = [Cell(lexeme), *(Cell() for _ in fields[1:])]
                _read_scalar(fields[0].type, lexeme, element.children[0])
                if lexeme.token is Token.END:
                    raise _Hang
                element.value = _row(fields, element.children)
        cell.value = [element.value for element in cell.children]

    def _read_map(self, cell: Cell) -> None:
        entries: dict[str | None, str | None] = {}
        while (lexeme := self._next()).token is not Token.END_OBJECT:
            if lexeme.token is Token.END:
                raise _Hang
            if lexeme.token in (Token.OBJECT, Token.ARRAY):
                cell.stray = cell.stray or lexeme.text
            entries[lexeme.member] = None if lexeme.token is Token.NULL else lexeme.text
        cell.value = entries


def _read_scalar(type_: Type, lexeme: Lexeme, cell: Cell) -> None:
    # Past the end, a token's text is null, which only a chararray survives.
    if lexeme.token is Token.NULL or (lexeme.token is Token.END and type_ is Scalar.CHARARRAY):
        return
    cell.failed = True
    if not isinstance(type_, Scalar) or lexeme.token is Token.END:
        raise ValueError(lexeme.text)
    cell.value, cell.loss = convert(type_, lexeme.token, lexeme.text)
    cell.failed = False


def _row(fields: tuple[Field, ...], cells: list[Cell]) -> Row:
    return row_class(fields)([cell.value for cell in cells])
