"""Positional mode: Pig's row, and a problem for each way in which it misrepresents the record."""

from __future__ import annotations

import json
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping

import attrs

from pigjson._decoding.base import Decoded, Decoder, Refused, UnplacedProblem
from pigjson._decoding.bindings import Binding, Meaning, all_bindings, bind
from pigjson._decoding.checks import NOT_UTF8, check_limits, check_object
from pigjson._decoding.pig import PigReading
from pigjson._decoding.spans import SPACE, Span, snippet
from pigjson._errors import ProblemKind, quoted
from pigjson._schema.row import row_class
from pigjson._schema.types import BagType, Field, Schema, fields_directly_in, kind_of, walk


@attrs.frozen
class Examined:
    """Pig's reading of a line that isn't blank. `whole_line_problems` are what makes it no JSON object."""

    text: bytes
    reading: PigReading
    bindings: list[Binding]
    whole_line_problems: list[UnplacedProblem]


def examine(fields: tuple[Field, ...], line: bytes, meaning: Meaning) -> Examined | None:
    text, whole_line_problems = line.removesuffix(b"\n"), []
    # Jackson guesses the encoding of each line afresh, from its first four bytes.
    if len(text) >= 4 and (encoding := json.detect_encoding(text)).startswith(("utf-16", "utf-32")):
        text = text.decode(encoding, "replace").encode()
        whole_line_problems.append(UnplacedProblem(ProblemKind.ENCODING, "", NOT_UTF8))
    text = text.removeprefix(BOM_UTF8).strip(SPACE)
    if not text:
        return None
    try:
        check_limits(text)
    except Refused as refused:
        return Examined(text, PigReading(fields, b""), [], [refused.problem])
    try:
        check_object(text)
    except Refused as refused:
        whole_line_problems = whole_line_problems or [refused.problem]
    reading = PigReading(fields, text)
    bindings = bind(fields, reading.cells, Span(None, 0, text), meaning) if text.startswith(b"{") else []
    return Examined(text, reading, bindings, whole_line_problems)


class PositionalDecoder(Decoder):
    def __init__(self, schema: Schema, keys: Mapping[str, str]) -> None:
        self.fields, self.keys = schema.fields, keys
        self.refused_rows = (row_class(self.fields)([None] * len(self.fields)),)
        self._whole_elements = {
            f"{path}.{field.type.fields[0].name}"
            for path, field in walk(self.fields)
            if isinstance(field.type, BagType) and len(field.type.fields) == 1
        }
        self._places = {
            prefix + field.name: place
            for prefix, fields in _field_lists(self.fields)
            for place, field in enumerate(fields)
        }

    def decode(self, record: bytes) -> Decoded:
        examined = examine(self.fields, record, self.meaning)
        return ((examined.reading.row,), problems_in(examined)) if examined else (self.refused_rows, ())

    def meaning(self, field: Field, path: str, members: Mapping[str, Span]) -> str | None:
        if field.named or path in self.keys or path in self._whole_elements or field.name in members:
            return self.keys.get(path, field.name)
        # A field without a name can only mean the member in its place.
        return next(iter(list(members)[self._places[path] :]), None)


def _field_lists(fields: tuple[Field, ...]) -> Iterator[tuple[str, tuple[Field, ...]]]:
    yield "", fields
    for path, field in walk(fields):
        yield f"{path}.", fields_directly_in(field.type)


def problems_in(examined: Examined) -> tuple[UnplacedProblem, ...]:
    """List a record's problems in the order of the fields. The elements of a bag don't repeat them."""
    problems = [problem for binding in all_bindings(examined.bindings) for problem in _problems_of(binding)]
    if examined.whole_line_problems:  # the damage explains the nulls
        problems = [problem for problem in problems if problem.kind is not ProblemKind.LOST]
    if field := examined.reading.hangs_in:
        problems = [problem for problem in problems if problem.path != field.name]
        problems.append(
            UnplacedProblem(
                ProblemKind.HANG, field.name, "Pig would loop for ever on this record; read as null"
            )
        )
    return (*dict.fromkeys(problems), *examined.whole_line_problems)


def _problems_of(binding: Binding) -> Iterator[UnplacedProblem]:
    path, cell, own = binding.path, binding.cell, binding.own
    misplaced = binding.is_misplaced and not (own and binding.taken and own.name == binding.taken.name)
    if binding.stray is not None:
        yield UnplacedProblem(
            ProblemKind.STRAY_TOKEN, path, f"took the token {quoted(binding.stray)} for a value", misplaced
        )
    elif binding.is_lost:
        why, is_out_of_place = why_lost(binding)
        yield UnplacedProblem(ProblemKind.LOST, path, f"read as null: {why}", is_out_of_place)
    elif misplaced:
        verb = "filled from" if cell.value is not None else "could not be filled from"
        yield UnplacedProblem(ProblemKind.MISBOUND, path, f"{verb} {binding.describe_member()}", True)
    if own and binding.is_duplicated:
        yield UnplacedProblem(
            ProblemKind.DUPLICATE, path, f"member {quoted(own.name or '')} appears more than once"
        )
    if cell.loss and cell.value is not None:
        yield UnplacedProblem(ProblemKind.LOSSY, path, cell.loss)


def why_lost(binding: Binding) -> tuple[str, bool]:
    """Give the message, and whether a name out of place is to blame."""
    for inner in all_bindings([binding], in_nulled=True):
        where = "" if inner is binding else f"{inner.path} "
        if inner.is_misplaced and inner.taken:
            return f"{where}met {inner.describe_member()} in its place", True
        if inner.taken and inner.is_lost and not inner.cell.children:
            found = f"expected {kind_of(inner.field.type)}, found {snippet(inner.taken.text)}"
            return f"{where}{inner.cell.loss or found}", False
    if binding.taken:
        return "an object in it has more or fewer members than the schema has fields", False
    return "Pig lost its place earlier in the record", False
