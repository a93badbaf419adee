"""The text formats. Each turns a batch of rows into bytes, in whichever process has the rows."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import attrs

from pigjson._schema.types import Field, Scalar, TupleType
from pigjson._writers.json_storage import json_encoder, json_texts
from pigjson._writers.pig_text import dump_text, storage_text, with_floats_marked

_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[-+](?![\d.]*$)")


class Text(NamedTuple):
    """`caveats` counts the values or rows that the format's `caveat` is about."""

    data: bytes
    caveats: int = 0


def _joined(lines: Iterable[str], caveats: int = 0) -> Text:
    # Half of a surrogate pair becomes "?", as it does in Java.
    return Text("\n".join([*lines, ""]).encode(errors="replace"), caveats)


@attrs.frozen
class TextFormat:
    fields: tuple[Field, ...]

    caveat = ""

    def header(self) -> Text:
        return Text(b"")

    def __call__(self, rows: Sequence[Any]) -> Text:
        raise NotImplementedError

    def _marked(self, rows: Sequence[Any]) -> Iterable[Any]:
        return with_floats_marked(rows, TupleType(self.fields))


class Json(TextFormat):
    def __call__(self, rows: Sequence[Any]) -> Text:
        return _joined(json_texts(TupleType(self.fields), rows))


class Dump(TextFormat):
    def __call__(self, rows: Sequence[Any]) -> Text:
        return _joined(map(dump_text, self._marked(rows)))


class Tsv(TextFormat):
    caveat = "rows with a tab or line break in a value, which PigStorage's format can't escape: {:,}"

    def __call__(self, rows: Sequence[Any]) -> Text:
        lines = ["\t".join(map(storage_text, row)) for row in self._marked(rows)]
        tabs = len(self.fields) - 1
        return _joined(lines, sum(line.count("\t") > tabs or "\n" in line or "\r" in line for line in lines))


@attrs.frozen
class Csv(TextFormat):
    """A header, then rows. A tuple, bag or map is JSON in one cell."""

    escape_formulas: bool = True

    caveat = (
        "cells escaped with a leading ' because a spreadsheet would run them as formulas: {:,} "
        "(--no-escape-formulas or escape_formulas=False turns that off)"
    )

    def header(self) -> Text:
        return self._written([[field.name for field in self.fields]], range(len(self.fields)))

    def __call__(self, rows: Sequence[Any]) -> Text:
        writers: list[Callable[[Any], str]] = [
            storage_text if isinstance(field.type, Scalar) else json_encoder(field.type)
            for field in self.fields
        ]
        cells = [
            ["" if value is None else write(value) for write, value in zip(writers, row, strict=True)]
            for row in self._marked(rows)
        ]
        text_types = (Scalar.CHARARRAY, Scalar.BYTEARRAY)
        return self._written(
            cells, [place for place, field in enumerate(self.fields) if field.type in text_types]
        )

    def _written(self, cells: list[list[str]], text_columns: Sequence[int]) -> Text:
        escaped = 0
        for row in cells:
            for column in text_columns:
                if self.escape_formulas and _FORMULA.match(row[column]):
                    row[column] = "'" + row[column]
                    escaped += 1
        output = io.StringIO()
        csv.writer(output).writerows(cells)
        return Text(output.getvalue().encode(errors="replace"), escaped)


def text_format(name: str, fields: tuple[Field, ...], escape_formulas: bool = True) -> TextFormat:
    if name == "csv":
        return Csv(fields, escape_formulas)
    return {"json": Json, "dump": Dump, "tsv": Tsv}[name](fields)
