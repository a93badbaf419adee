"""Lets pyarrow read a block of JSON Lines by name, wherever that surely gives what the named decoder does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pigjson._decoding.checks import MAX_DEPTH, MAX_DIGITS
from pigjson._errors import InputError, require
from pigjson._loading.recipe import Recipe
from pigjson._schema.types import BagType, Scalar, Schema, TupleType, Type, walk
from pigjson._sources.blocks import Block

_SCALARS = (Scalar.BOOLEAN, Scalar.INT, Scalar.LONG, Scalar.DOUBLE, Scalar.CHARARRAY)
_BLOCKS_JOINED = 8
_MOST_FAILURES = 3


def suits_pyarrow(recipe: Recipe) -> bool:
    """Whether pyarrow can read ordinary records as this recipe asks, and faster than the decoder."""
    is_plain = recipe.method == "named" and not (recipe.keys or recipe.unquote or recipe.columns)
    # Flat rows are cheap to turn into columns, and the decoder skips unwanted members faster than pyarrow.
    is_nested = any(isinstance(field.type, TupleType | BagType) for field in recipe.schema.fields)
    is_supported = all(_is_supported(field.type) for _, field in walk(recipe.schema.fields))
    return is_plain and is_nested and is_supported


class ArrowReader:
    """Reads blocks for one schema. After a few that it couldn't, it stops trying."""

    def __init__(self, schema: Schema) -> None:
        self._arrow, self._json = require("pyarrow", "arrow"), require("pyarrow.json", "arrow")
        self._compute = require("pyarrow.compute", "arrow")
        self._options = self._json.ParseOptions(
            explicit_schema=schema.to_arrow(), unexpected_field_behavior="ignore"
        )
        self._tries_left = _MOST_FAILURES

    def read(self, lines: list[bytes]) -> Any | None:
        """Give a record batch with a row for each line, or None if the lines need the decoder."""
        if not (self._tries_left and lines):
            return None
        batch = self._read(lines)
        self._tries_left = _MOST_FAILURES if batch is not None else self._tries_left - 1
        return batch

    def _read(self, lines: list[bytes]) -> Any | None:
        # pyarrow lets an object span lines, and doesn't check the bytes or the depth of what it skips.
        if max(map(len, lines)) > 2 * MAX_DEPTH and any(map(_may_be_past_a_limit, lines)):
            return None
        try:
            as_utf8 = self._arrow.array(lines, self._arrow.binary()).cast("string")
            if not self._are_in_braces(as_utf8):
                return None
            text = b"".join(lines)
            one_block = self._json.ReadOptions(use_threads=False, block_size=len(text) + 1)
            table = self._json.read_json(self._arrow.BufferReader(text), one_block, self._options)
            (batch,) = table.to_batches()
            batch.validate(full=True)  # an escape may be half of a surrogate pair
        except (self._arrow.ArrowException, ValueError):
            return None
        return batch if len(batch) == len(lines) and all(map(self._is_ordinary, batch.columns)) else None

    def _are_in_braces(self, lines: Any) -> bool:
        """Whether each line opens an object, and each but the last closes one."""
        opens, closes = self._compute.starts_with(lines, "{"), self._compute.ends_with(lines[:-1], "}\n")
        return not (opens.false_count or closes.false_count)

    def _is_ordinary(self, array: Any) -> bool:
        """Whether an array has none of the values that the decoder reads in another way, or reports."""
        types, compute = self._arrow.types, self._compute
        if types.is_struct(array.type):
            return all(map(self._is_ordinary, array.flatten()))
        if types.is_list(array.type):
            return not array.values.null_count and self._is_ordinary(array.values)
        if types.is_floating(array.type):
            is_exact = compute.less(compute.abs(array), 2.0**53)
            is_negative_zero = compute.equal(array.view(self._arrow.int64()), -(2**63))
            return bool(compute.all(compute.and_not(is_exact, is_negative_zero), min_count=0).as_py())
        return True


def in_larger_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Join neighbouring blocks of one source. Each call of pyarrow's reader has a high price of its own."""
    waiting: list[Block] = []
    try:
        for block in blocks:
            is_apart = waiting and (block.problem or waiting[0].problem or block.source != waiting[0].source)
            if is_apart or len(waiting) == _BLOCKS_JOINED:
                yield _joined(waiting)
                waiting = []
            waiting.append(block)
    except InputError:
        if waiting:
            yield _joined(waiting)
        raise
    if waiting:
        yield _joined(waiting)


def _joined(blocks: list[Block]) -> Block:
    records = list(chain.from_iterable(block.records for block in blocks))
    lines = list(chain.from_iterable(block.lines for block in blocks))
    return blocks[0]._replace(records=records, lines=lines)


def _is_supported(type_: Type) -> bool:
    if isinstance(type_, BagType):  # a bag of one field can take each element whole
        return len(type_.fields) > 1
    if isinstance(type_, TupleType):
        return bool(type_.fields)
    return type_ in _SCALARS


def _may_be_past_a_limit(line: bytes) -> bool:
    return len(line) > MAX_DIGITS or line.count(b"[") + line.count(b"{") > MAX_DEPTH
