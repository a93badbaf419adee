"""Reads data in both modes, and finds where the rows differ.

The verdicts say whether Pig took the right member. The modes can differ even where it did: Pig makes a row
of a blank line, for example, and leaves the values of a typed map as text.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import attrs

from pigjson._decoding.named import takes_whole_element
from pigjson._decoding.spans import SPACE
from pigjson._loading.recipe import Recipe
from pigjson._schema.types import BagType, Field, Schema, fields_directly_in, walk
from pigjson._sources.blocks import Block
from pigjson._sources.cores import Jobs
from pigjson._sources.inputs import Input
from pigjson._sources.parallel import spread

#: In the place of a field's path: the modes don't even give the same number of rows.
WHOLE_ROWS = "*"


@attrs.frozen
class Difference:
    """A field that the modes fill differently, and the first line that shows it."""

    path: str
    source: str
    line: int
    is_blank_line: bool


def differences(
    schema: Schema, input: Input, keys: Mapping[str, str], known: Collection[str], jobs: Jobs
) -> list[Difference]:
    """List the differences, but for those in the fields whose paths are `known`."""
    named_keys = {**_keys_of_unnamed_fields(schema, keys), **keys}
    comparison = _Comparison(
        Recipe(schema, "positional", tuple(keys.items())),
        Recipe(schema, "named", tuple(named_keys.items())),
        frozenset(known),
    )
    first: dict[str, Difference] = {}
    for difference, lines_before in spread(comparison, input, jobs):
        first.setdefault(difference.path, attrs.evolve(difference, line=difference.line + lines_before))
    return list(first.values())


def _keys_of_unnamed_fields(schema: Schema, keys: Mapping[str, str]) -> dict[str, str]:
    """Named mode refuses a field without a name or a key, so give it the name that JsonStorage would."""
    whole_elements = {
        f"{path}.{field.type.fields[0].name}"
        for path, field in walk(schema.fields)
        if isinstance(field.type, BagType) and takes_whole_element(field.type, path, keys)
    }
    return {
        path: field.name
        for path, field in walk(schema.fields)
        if not field.named and path not in whole_elements
    }


@attrs.frozen
class _Comparison:
    """Compares blocks of lines, in whichever process has them."""

    positional: Recipe
    named: Recipe
    known: frozenset[str]

    def __call__(self, blocks: Iterable[Block]) -> Iterator[Difference]:
        known = set(self.known)
        for block in blocks:
            # A whole block is compared at once, which is much quicker. Only a new find needs its line.
            if not self._new_paths(block.records, known):
                continue
            for record, line in zip(block.records, block.lines, strict=True):
                for path in self._new_paths([record], known):
                    known.add(path)
                    yield Difference(path, block.source, line, not record.strip(SPACE))

    def _new_paths(self, records: list[bytes], known: Collection[str]) -> list[str]:
        if WHOLE_ROWS in known:  # that reaches every output already
            return []
        pigs, named = (recipe.decoder.decode_all(records)[0] for recipe in (self.positional, self.named))
        if len(pigs) != len(named):
            return [WHOLE_ROWS]
        return list(_differing_paths(self.positional.schema.fields, "", pigs, named, known))


def _differing_paths(
    fields: Sequence[Field], prefix: str, pigs: Sequence[Any], named: Sequence[Any], known: Collection[str]
) -> Iterator[str]:
    """Yield the path of each field in which two lists of rows differ, as far down as it can be told."""
    if pigs == named:
        return
    for position, field in enumerate(fields):
        path = prefix + field.name
        left, right = ([row[position] for row in rows] for rows in (pigs, named))
        if path in known or left == right:
            continue
        inner = fields_directly_in(field.type)
        if inner and list(map(_size, left)) == list(map(_size, right)):
            yield from _differing_paths(
                inner, f"{path}.", _rows_in(field, left), _rows_in(field, right), known
            )
        else:
            yield path


def _size(value: Sequence[Any] | None) -> int | None:
    return None if value is None else len(value)


def _rows_in(field: Field, values: Iterable[Any]) -> list[Any]:
    """Give the rows that some tuples or bags hold."""
    present = [value for value in values if value is not None]
    return list(chain.from_iterable(present)) if isinstance(field.type, BagType) else present
