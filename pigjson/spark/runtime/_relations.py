"""Python rows in Spark's partitions, for values that no Spark type holds exactly.

The methods are those of the local runtime. Steps on single rows run together in one pass, and Spark does the
grouping, joining and sorting, on pickled rows with keys that are bytes.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import groupby
from operator import itemgetter
from typing import Any

import attrs
import pyarrow
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from pigjson._java.numbers import Float32
from pigjson._schema.parser import parse_schema
from pigjson._schema.types import BagType, Scalar, TupleType, Type
from pigjson.latin import runtime as local
from pigjson.latin.runtime._aggregates import Fold
from pigjson.latin.runtime._relations import Keyed, OfRow, SortKey
from pigjson.latin.runtime._values import row_maker
from pigjson.relations._storages.base import in_batches
from pigjson.relations._values.keys import has_null
from pigjson.relations._values.rows import namer, python_names
from pigjson.spark._boxes import key_bytes
from pigjson.spark._loading import spark_schema, to_spark_batch

Batches = Iterable[Any]


def _records(batches: Batches) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _unpacked(frame: DataFrame) -> Relation:
    return Relation(frame.select("row"), lambda batches: (pickle.loads(row) for (row,) in _records(batches)))


@attrs.frozen(slots=False, eq=False)
class Relation:
    _source: DataFrame
    #: From one partition of the source to its rows.
    _read: Callable[[Batches], Iterable[Any]]

    def _then(self, step: Callable[[local.Relation], Iterable[Any]]) -> Relation:
        read = self._read
        return Relation(self._source, lambda batches: step(local.Relation(lambda: read(batches))))

    def _binary(self, **columns: OfRow) -> DataFrame:
        read = self._read

        def encode(batches: Batches) -> Iterator[Any]:
            for chunk in in_batches(read(batches)):
                yield pyarrow.record_batch(
                    {name: pyarrow.array(map(of_row, chunk), "binary") for name, of_row in columns.items()}
                )

        return self._source.mapInArrow(encode, ", ".join(f"{name} binary" for name in columns))

    def _sortable(self, keys: Sequence[SortKey]) -> tuple[DataFrame, list[Column]]:
        columns = {f"key_{at}": _key_of(key.of_row) for at, key in enumerate(keys)}
        order = [
            F.desc(name) if key.is_descending else F.asc(name)
            for name, key in zip(columns, keys, strict=True)
        ]
        return self._binary(row=pickle.dumps, **columns), order

    def __iter__(self) -> Iterator[Any]:
        """Bring the rows to the driver, a partition at a time."""
        return (pickle.loads(row) for (row,) in self._binary(row=pickle.dumps).toLocalIterator())

    def to_frame(self, schema: str) -> DataFrame:
        fields, read = parse_schema(schema).fields, self._read
        return self._source.mapInArrow(
            lambda batches: (to_spark_batch(chunk, fields) for chunk in in_batches(read(batches))),
            spark_schema(fields),
        )

    def filter(self, condition: OfRow) -> Relation:
        return self._then(lambda rows: rows.filter(condition))

    def foreach(self, generate: OfRow, names: str | None = None) -> Relation:
        return self._then(lambda rows: rows.foreach(generate, names))

    def cast(self, schema: str) -> Relation:
        return self._then(lambda rows: rows.cast(schema))

    def check(self, condition: OfRow, message: str = "") -> Relation:
        return self._then(lambda rows: rows.check(condition, message))

    def sample(self, share: float | Callable[[], float]) -> Relation:
        return self._then(lambda rows: rows.sample(share))

    def limit(self, count: int | Callable[[], int]) -> Relation:
        most = max(count() if callable(count) else count, 0)
        # Each partition stops early, and the index keeps the first rows first.
        heads = self._then(lambda rows: rows.limit(most))._binary(row=pickle.dumps)
        return _unpacked(
            heads.withColumn("index", F.monotonically_increasing_id()).orderBy("index").limit(most)
        )

    def distinct(self) -> Relation:
        return _unpacked(self._binary(row=pickle.dumps, key=key_bytes).dropDuplicates(["key"]))

    def order(self, *keys: SortKey) -> Relation:
        frame, order = self._sortable(keys)
        return _unpacked(frame.orderBy(*order))

    def rank(self, *keys: SortKey, dense: bool = False, names: str | None = None) -> Relation:
        frame, order = self._sortable(keys)
        frame = frame.withColumn("index", F.monotonically_increasing_id())
        rank = (F.dense_rank() if dense else F.rank()).over(Window.orderBy(*order or [F.col("index")]))
        return Relation(
            frame.select(rank, "row"),
            lambda batches: (row_maker(names)((rank, *pickle.loads(row))) for rank, row in _records(batches)),
        )

    def by(self, key: OfRow, *, inner: bool = False, nulls: int = 0) -> Keyed:
        return Keyed(self, key, inner, nulls)

    @cached_property
    def only_row(self) -> Any:
        return local.Relation(lambda: self.limit(2)).only_row


def _key_of(of_row: OfRow) -> OfRow:
    return lambda row: key_bytes(of_row(row))


def rows(frame: DataFrame, schema: str) -> Relation:
    """Give a DataFrame's rows, for what only Python can do to them."""
    type_ = TupleType(parse_schema(schema).fields)

    def read(batches: Batches) -> Iterator[Any]:
        name = namer(type_, python_names)
        return (name(_as_pig(row, type_)) for batch in batches for row in batch.to_pylist())

    return Relation(frame, read)


def _as_pig(value: Any, type_: Type) -> Any:
    """Convert a value from Arrow, which gives a struct as a dict and doesn't mark a float as narrow."""
    if value is None:
        return None
    if isinstance(type_, TupleType):
        return tuple(
            _as_pig(each, field.type) for each, field in zip(value.values(), type_.fields, strict=True)
        )
    if isinstance(type_, BagType):
        return [_as_pig(row, TupleType(type_.fields)) for row in value]
    return Float32(value) if type_ is Scalar.FLOAT else value


def _by_key(
    inputs: Sequence[Keyed], finish: Callable[[Iterator[tuple[int, Any]]], Iterable[Any]]
) -> Relation:
    """Gather rows by key. `finish` gets those of one key, each with the number of its input."""
    frames = [
        each.relation._binary(key=_key_of(each.key), row=pickle.dumps).withColumn("input", F.lit(at))
        for at, each in enumerate(inputs)
    ]

    def read(batches: Batches) -> Iterator[Any]:
        for _, records in groupby(_records(batches), itemgetter(0)):
            yield from finish((at, pickle.loads(row)) for _, row, at in records)

    return Relation(
        reduce(lambda left, right: left.union(right), frames).repartition("key").sortWithinPartitions("key"),
        read,
    )


def group(*inputs: Keyed, names: str, key_names: str | None = None) -> Relation:
    bare = [each._replace(relation=None) for each in inputs]  # a DataFrame can't go to an executor

    def finish(records: Iterator[tuple[int, Any]]) -> Iterable[Any]:
        bags: list[list[Any]] = [[] for _ in bare]
        for at, row in records:
            bags[at].append(row)
        return local.group(
            *(each._replace(relation=bag) for each, bag in zip(bare, bags, strict=True)),
            names=names,
            key_names=key_names,
        )

    return _by_key(inputs, finish)


def summarize(input: Keyed, key_names: str | None = None, /, **folds: Fold) -> Relation:
    key = input.key
    return _by_key(
        [input], lambda records: local.summarize(Keyed(map(itemgetter(1), records), key), key_names, **folds)
    )


def join(*inputs: Keyed, names: str | None = None) -> Relation:
    def matchable(of_row: OfRow) -> OfRow:
        return lambda row: None if has_null(key := of_row(row)) else key_bytes(key)

    frames = [
        each.relation._binary(**{"key": matchable(each.key), f"row_{at}": pickle.dumps})
        for at, each in enumerate(inputs)
    ]
    nulls = [each.nulls for each in inputs]
    kinds = {(False, False): "inner", (False, True): "left", (True, False): "right", (True, True): "full"}
    how = kinds[bool(nulls[0]), bool(nulls[-1])]
    return _side_by_side(
        reduce(lambda left, right: left.join(right, "key", how), frames).drop("key"), nulls, names
    )


def cross(*relations: Relation, names: str | None = None) -> Relation:
    frames = [each._binary(**{f"row_{at}": pickle.dumps}) for at, each in enumerate(relations)]
    return _side_by_side(reduce(lambda left, right: left.crossJoin(right), frames), [0] * len(frames), names)


def _side_by_side(frame: DataFrame, nulls: list[int], names: str | None) -> Relation:
    def read(batches: Batches) -> Iterator[Any]:
        make_row = row_maker(names)
        for record in _records(batches):
            parts = (
                pickle.loads(row) if row else (None,) * width
                for row, width in zip(record, nulls, strict=True)
            )
            yield make_row(sum(parts, ()))

    return Relation(frame, read)


def union(*relations: Relation) -> Relation:
    return _unpacked(
        reduce(lambda left, right: left.union(right), [each._binary(row=pickle.dumps) for each in relations])
    )
