"""JSON in one column of a tab-separated table."""

from __future__ import annotations

import attrs

from pigjson._decoding.base import Decoded, Decoder, UnplacedProblem
from pigjson._decoding.checks import NOT_UTF8, is_utf8
from pigjson._errors import ProblemKind
from pigjson._schema.row import row_class
from pigjson._schema.types import Field, Scalar


@attrs.frozen
class Columns:
    """The JSON is in column `number`, from 1, of `count`."""

    number: int
    count: int

    @property
    def carried(self) -> tuple[Field, ...]:
        others = (number for number in range(1, self.count + 1) if number != self.number)
        return tuple(Field(f"column_{number}", Scalar.CHARARRAY) for number in others)

    def json_in(self, cells: list[bytes]) -> bytes:
        cell = cells[self.number - 1] if len(cells) >= self.number else b""
        # A spreadsheet quotes the cell and doubles its quotes. No record starts like that otherwise.
        return (
            cell[1:-1].replace(b'""', b'"')
            if cell.startswith((b'"{', b'"[')) and cell.endswith(b'"')
            else cell
        )


def cells_of(line: bytes) -> list[bytes]:
    return line.removesuffix(b"\n").split(b"\t")


class ColumnDecoder(Decoder):
    def __init__(self, inner: Decoder, columns: Columns, fields: tuple[Field, ...]) -> None:
        self._inner, self._columns = inner, columns
        self._row = row_class(columns.carried + fields)
        self.refused_rows = [self._row([None] * len(columns.carried) + [*row]) for row in inner.refused_rows]

    def decode(self, record: bytes) -> Decoded:
        if not record.strip():
            return self.refused_rows, ()
        cells, number, count = cells_of(record), self._columns.number, self._columns.count
        rows, problems = self._inner.decode(self._columns.json_in(cells))
        if len(cells) < count or any(cells[count:]):
            kind = ProblemKind.LOST if len(cells) >= number else ProblemKind.NOT_A_RECORD
            problems = (
                UnplacedProblem(kind, "", f"expected {count} tab-separated columns, found {len(cells)}"),
                *problems,
            )
        others = cells[: number - 1] + cells[number:count] + [b""] * (count - len(cells))
        if not all(map(is_utf8, others)):
            problems = (UnplacedProblem(ProblemKind.ENCODING, "", NOT_UTF8), *problems)
        carried = [cell.decode(errors="replace") or None for cell in others]
        return [self._row([*carried, *row]) for row in rows], problems
