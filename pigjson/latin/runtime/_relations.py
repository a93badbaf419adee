"""Relations, and Pig's operators on them."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, islice, product
from typing import Any, NamedTuple

from pigjson._errors import JobError
from pigjson._schema.parser import parse_schema
from pigjson._schema.types import TupleType
from pigjson._writers.pig_text import dump_text
from pigjson._writers.stdout import write_to_stdout
from pigjson.latin.runtime._values import hashable, row_maker
from pigjson.relations._functions.bags import unique
from pigjson.relations._values.casts import row_caster
from pigjson.relations._values.keys import has_null, sort_key
from pigjson.relations._values.operators import flattened
from pigjson.relations._values.rows import namer, names_in, python_names

OfRow = Callable[[Any], Any]


class Flattened(list[Any]):
    """The tuples that take the place of a flattened value."""

    __slots__ = ()


def flatten(value: Any, width: int = 1) -> Flattened:
    """FLATTEN, in a `foreach`. An empty bag or map drops the row, and null fills `width` fields."""
    return Flattened(flattened(value, width))


class SortKey(NamedTuple):
    of_row: OfRow
    is_descending: bool


def asc(key: OfRow) -> SortKey:
    return SortKey(key, False)


def desc(key: OfRow) -> SortKey:
    return SortKey(key, True)


class Keyed(NamedTuple):
    """One input of `group` or `join`."""

    relation: Any
    key: OfRow
    #: A group in which this input has no row is dropped.
    inner: bool = False
    #: Where a join finds no row of this input, it fills in so many nulls.
    nulls: int = 0


class Relation:
    """Rows that are worked out afresh each time that they are iterated over."""

    def __init__(self, rows: Callable[[], Iterable[Any]]) -> None:
        self._rows = rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows())

    def filter(self, condition: OfRow) -> Relation:
        return Relation(lambda: filter(condition, self))

    def foreach(self, generate: OfRow, names: str | None = None) -> Relation:
        """`generate` gives a tuple of values, any of which may be a `flatten`.

        In `names`, `*x` stands for the names that a flattened tuple brings along, or else for `x`.
        """
        return Relation(lambda: _generated(self, generate, names))

    def cast(self, schema: str) -> Relation:
        """`AS (schema)`: names the fields, casts them, and pads or cuts each row to fit."""
        fields = parse_schema(schema).fields
        cast_row, name_row = row_caster(fields), namer(TupleType(fields), python_names)
        return Relation(lambda: map(name_row, map(cast_row, self)))

    def distinct(self) -> Relation:
        return Relation(lambda: unique(self))

    def limit(self, count: int | Callable[[], int]) -> Relation:
        return Relation(lambda: islice(self, max(count() if callable(count) else count, 0)))

    def order(self, *keys: SortKey) -> Relation:
        def ordered() -> list[Any]:
            rows = list(self)
            for of_row, is_descending in reversed(keys):
                rows.sort(key=lambda row: sort_key(of_row(row)), reverse=is_descending)
            return rows

        return Relation(ordered)

    def rank(self, *keys: SortKey, dense: bool = False, names: str | None = None) -> Relation:
        """Puts each row's rank in front. Without keys, that is its number."""

        def ranked() -> Iterator[Any]:
            rank, make_row = 1, row_maker(names)
            ties: Iterable[Iterable[Any]] = zip(self)
            if keys:
                ties = (
                    rows
                    for _, rows in groupby(self.order(*keys), lambda row: [key.of_row(row) for key in keys])
                )
            for tie in map(list, ties):
                yield from (make_row((rank, *row)) for row in tie)
                rank += 1 if dense else len(tie)

        return Relation(ranked)

    def sample(self, share: float | Callable[[], float]) -> Relation:
        return self.filter(lambda _: random.random() < (share() if callable(share) else share))

    def check(self, condition: OfRow, message: str = "") -> Relation:
        """ASSERT"""

        def checked(row: Any) -> Any:
            if not condition(row):
                violation = f"assertion violated by {dump_text(row)}"
                raise JobError(f"{violation}: {message}" if message else violation)
            return row

        return Relation(lambda: map(checked, self))

    def by(self, key: OfRow, *, inner: bool = False, nulls: int = 0) -> Keyed:
        return Keyed(self, key, inner, nulls)

    @cached_property
    def only_row(self) -> Any:
        """For use as a scalar. Null if there is no row."""
        rows = list(islice(self, 2))
        if len(rows) > 1:
            raise JobError(f"a relation used as a scalar has several rows: {', '.join(map(dump_text, rows))}")
        return rows[0] if rows else None


def bag(rows: list[Any] | None) -> Relation:
    """A bag as a relation, for the operators of a nested FOREACH. `list()` makes it a bag again."""
    return Relation(lambda: rows or ())


def _generated(rows: Iterable[Any], generate: OfRow, names: str | None) -> Iterator[Any]:
    slots = names.split(", ") if names and "*" in names else None
    make_row = row_maker(None if slots else names)
    for values in map(generate, rows):
        kinds = [*map(type, values)]
        if Flattened not in kinds:
            yield make_row(values)
            continue
        for parts in product(*[value if type(value) is Flattened else ((value,),) for value in values]):
            if slots:
                make_row = row_maker(_names_of(parts, slots))
            yield make_row(sum(parts, ()))


def _names_of(parts: Sequence[Any], slots: list[str]) -> tuple[str, ...]:
    names: list[str] = []
    for part, slot in zip(parts, slots, strict=True):
        if slot.startswith("*"):
            names += names_in(part) or [slot[1:] or "_"] * len(part)
        else:
            names += slot.split()
    return tuple(names)


def _gathered(keyed: Keyed) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in keyed.relation:
        groups[hashable(keyed.key(row))].append(row)
    return groups


def group(*inputs: Keyed, names: str, key_names: str | None = None) -> Relation:
    """GROUP and COGROUP. Null keys gather, but never across inputs."""

    def grouped() -> Iterator[Any]:
        make_row, gathered = row_maker(names), list(map(_gathered, inputs))
        for index, keyed in enumerate(inputs):
            for hashed, rows in gathered[index].items():
                key = keyed.key(rows[0])
                later = [[] if has_null(key) else groups.pop(hashed, []) for groups in gathered[index + 1 :]]
                bags = [*([] for _ in range(index)), rows, *later]
                if all(rows for rows, each in zip(bags, inputs, strict=True) if each.inner):
                    yield make_row((row_maker(key_names)(key) if key_names else key, *bags))

    return Relation(grouped)


def join(first: Keyed, *others: Keyed, names: str | None = None) -> Relation:
    """The first input streams, and the others are held in memory. A key with a null matches nothing."""

    def joined() -> Iterator[Any]:
        make_row, gathered, matched = row_maker(names), list(map(_gathered, others)), set()
        fillers = [[(None,) * other.nulls] if other.nulls else [] for other in others]
        for row in first.relation:
            key = first.key(row)
            hashed = object() if has_null(key) else hashable(key)
            if first.nulls and hashed in gathered[0]:
                matched.add(hashed)
            partners = [groups.get(hashed, filler) for groups, filler in zip(gathered, fillers, strict=True)]
            yield from (make_row(sum(parts, row)) for parts in product(*partners))
        for hashed, rows in gathered[0].items():
            if first.nulls and hashed not in matched:
                yield from (make_row((None,) * first.nulls + row) for row in rows)

    return Relation(joined)


def cross(first: Relation, *others: Relation, names: str | None = None) -> Relation:
    return join(first.by(lambda _: 0), *(other.by(lambda _: 0) for other in others), names=names)


def union(*relations: Relation) -> Relation:
    return Relation(lambda: chain(*relations))


def dump(rows: Iterable[Any]) -> None:
    """DUMP. If the pipe is closed, the job goes on to its other outputs."""
    for row in rows:
        if not write_to_stdout(dump_text(row).encode(errors="replace") + b"\n"):
            return


def show(text: str) -> None:
    write_to_stdout(text.encode(errors="replace") + b"\n")
