"""The audit's pass over the records."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import attrs

from pigjson._auditing.meanings import Meanings
from pigjson._auditing.moves import Moves
from pigjson._auditing.tally import MAX_EXAMPLES, Example, Tally
from pigjson._auditing.verdicts import Outcome, Verdict, judge
from pigjson._decoding.base import Refused
from pigjson._decoding.bindings import Binding, all_bindings
from pigjson._decoding.compiler import DOUBTS, Doubt, compiled
from pigjson._decoding.layouts import Layouts
from pigjson._decoding.named import Readers
from pigjson._decoding.positional import Examined, examine, why_lost
from pigjson._decoding.spans import Token
from pigjson._errors import shorten
from pigjson._inference.shapes import Shape
from pigjson._java.numbers import format_float
from pigjson._schema.types import BagType, Field, Scalar, Schema, TupleType, walk, with_text_maps
from pigjson._sources.blocks import Block
from pigjson._writers.pig_text import dump_text

_MAX_VARIANTS = 256
# Layouts are quicker than moves, so one in so many records is examined anyway, for a layout to be learnt.
_EXAMINE_EVERY = 100
_MAX_EXAMPLE_CHARACTERS = 2000


@attrs.define
class _Repeats:
    """Records that are known to have the same outcome."""

    outcome: Outcome
    examined: int = 0
    skipped: int = 0


@attrs.define
class _LayoutNotes:
    #: Raises one of DOUBTS unless each field could read its own member, as the cure needs to know.
    check: Callable[[bytes], object] | None
    #: A layout leaves open which tuples and bags are null or empty, and the counts depend on that.
    variants: dict[object, _Repeats] = attrs.Factory(dict)


@attrs.frozen
class Survey:
    """Tallies blocks of records, in whichever process has them."""

    schema: Schema
    keys: Mapping[str, str]

    def __call__(self, blocks: Iterable[Block]) -> Iterator[Tally]:
        surveyor = Surveyor(self.schema, self.keys)
        for block in blocks:
            surveyor.add(block)
        yield surveyor.finish()


class Surveyor:
    def __init__(self, schema: Schema, keys: Mapping[str, str]) -> None:
        self._fields, self._meanings, self._tally = schema.fields, Meanings(schema.fields, keys), Tally()
        self._layouts: Layouts[_LayoutNotes] = Layouts(
            self._fields, self._meanings.exact_name, fix_extras=True
        )
        self._containers = _containers(self._fields)
        types = {field.type for _, field in walk(self._fields) if isinstance(field.type, Scalar)}
        self._watched = frozenset(types - {Scalar.CHARARRAY, Scalar.BYTEARRAY})
        self._moves = Moves(self._fields, self._meanings, self._watched, self._tally)
        self._without_layout = 0

    def add(self, block: Block) -> None:
        if block.problem:
            self._tally.add_unreadable(block.source, block.lines[0], block.problem.message)
            return
        for record, line in zip(block.records, block.lines, strict=True):
            notes, variant = self._recognize(record)
            if not notes:
                self._add_without_layout(record, block.source, line)
                continue
            repeats = notes.variants.get(variant)
            # The first few are examined anyway, for the examples.
            if repeats and repeats.examined >= MAX_EXAMPLES:
                repeats.skipped += 1
            elif not repeats and len(notes.variants) >= _MAX_VARIANTS:
                self._add_without_layout(record, block.source, line)
            elif outcome := self._examine(record, block.source, line):
                notes.variants.setdefault(variant, _Repeats(outcome)).examined += 1

    def _add_without_layout(self, record: bytes, source: str, line: int) -> None:
        self._without_layout += 1
        if self._without_layout % _EXAMINE_EVERY == 0 or not self._moves.add(record):
            self._examine(record, source, line)

    def finish(self) -> Tally:
        for layout in self._layouts.known:
            for repeats in layout.memo.variants.values():
                self._tally.add(repeats.outcome, repeats.skipped)
        self._moves.finish()
        return self._tally

    def _recognize(self, record: bytes) -> tuple[_LayoutNotes | None, object]:
        for layout in self._layouts.known:
            if layout.matches(record):
                try:
                    row, notes = layout.read(record), layout.memo
                    if notes.check:
                        notes.check(record)
                except DOUBTS:
                    break
                return notes, _emptiness(self._containers, [row]) if self._containers else None
        return None, None

    def _examine(self, record: bytes, source: str, line: int) -> Outcome | None:
        if not (examined := examine(self._fields, record, self._meanings)):
            return None
        if examined.whole_line_problems:
            self._tally.add_unreadable(source, line, examined.whole_line_problems[0].message)
            return None
        outcome, witnesses = judge(examined)
        self._tally.add(outcome)
        self._tally.shape.add(examined.text, self._watched)
        for path, verdict, _ in outcome.fields:
            if self._tally.wants_example(path, verdict):
                example = self._example(examined, witnesses[path], verdict, source, line)
                self._tally.fields[path].examples[verdict].append(example)
        self._moves.learn(examined)
        self._layouts.learn(examined, lambda: _LayoutNotes(self._own_member_check(examined)))
        return outcome

    def _keys_in(self, examined: Examined) -> dict[str, str]:
        shape = Shape()
        shape.add(examined.text)
        names = {path: self._meanings.exact_name(path, field) for path, field in walk(self._fields)}
        return names | self._meanings.keys_for(self._fields, shape)

    def _own_member_check(self, examined: Examined) -> Callable[[bytes], object] | None:
        if all(binding.taken is binding.own for binding in all_bindings(examined.bindings)):
            return None
        # A member that is refused already needs no more watching, and nor does text.
        shapes = self._tally.shape.members
        fields = tuple(
            binding.field
            for binding in examined.bindings
            if binding.own
            and binding.field.type
            not in (Scalar.CHARARRAY, Scalar.BYTEARRAY, *shapes[binding.own.name or ""].refused_by)
        )
        if not fields:
            return None
        fast = compiled(with_text_maps(fields), Readers(self._keys_in(examined), lenient=False))
        if not fast:
            return _doubt
        fast = fast.adapted_to(examined.text)
        return lambda record: fast.make_row(fast.decode(record))

    def _example(
        self, examined: Examined, binding: Binding, verdict: Verdict, source: str, line: int
    ) -> Example:
        type_, named, why = binding.field.type, None, ""
        if binding.own:
            with suppress(Refused):
                named = Readers(self._keys_in(examined)).for_value(type_, binding.path, 0)(
                    binding.own.text, []
                )
        if binding.field is examined.reading.hangs_in:
            why = "Pig would loop for ever on this record"
        elif verdict is Verdict.LOST:
            why = why_lost(binding)[0]
        pig, named = (
            _brief(float(format_float(value)) if type_ is Scalar.FLOAT and value else value)
            for value in (binding.cell.value, named)
        )
        if binding.own and named is None and binding.own.token is not Token.NULL:
            return Example(source, line, pig, _as_written(binding.own.text), why, fits_no_mode=True)
        return Example(source, line, pig, named, why)


def _doubt(_record: bytes) -> None:
    raise Doubt


_Containers = list[tuple[int, bool, "_Containers"]]


def _containers(fields: tuple[Field, ...]) -> _Containers:
    """Give the position of each field that isn't a scalar, whether it is a bag, and so on inside it."""
    return [
        (
            position,
            isinstance(field.type, BagType),
            _containers(field.type.fields) if isinstance(field.type, TupleType | BagType) else [],
        )
        for position, field in enumerate(fields)
        if not isinstance(field.type, Scalar)
    ]


def _emptiness(containers: _Containers, rows: Sequence[Any]) -> tuple[object, ...]:
    """Tell, for each container in these rows, whether one is null and whether one holds anything."""
    columns, facts = list(zip(*rows, strict=True)), []
    for position, is_bag, inside in containers:
        column = columns[position]
        held = [row for bag in column if bag for row in bag] if is_bag else list(filter(None, column))
        facts += [None in column, _emptiness(inside, held) if inside and held else bool(held)]
    return tuple(facts)


def _as_written(member: bytes) -> Any:
    """Give a member that doesn't fit its field as a JSON value or, if it is long, as its first characters."""
    if len(member) > _MAX_EXAMPLE_CHARACTERS:
        return shorten(member.decode(errors="replace"), _MAX_EXAMPLE_CHARACTERS)
    return json.loads(member, parse_float=lambda text: _as_json(float(text)))


def _brief(value: object) -> Any:
    text = dump_text(value)
    return _as_json(value) if len(text) <= _MAX_EXAMPLE_CHARACTERS else shorten(text, _MAX_EXAMPLE_CHARACTERS)


def _as_json(value: object) -> Any:
    if isinstance(value, tuple | list):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {"null" if key is None else key: _as_json(item) for key, item in value.items()}
    is_json = (
        value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
    )
    return value if is_json else dump_text(value)
