"""LOAD on Spark."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from pigjson._errors import UsageError
from pigjson._jobs.state import line_rules
from pigjson._plan.interfaces import ReadRequest, StoredFiles
from pigjson._plan.nodes import Load, Usage
from pigjson._plan.types import Fields
from pigjson._schema.types import Scalar
from pigjson._sources.filesystems import File
from pigjson._storages.avro import AnyAvroStorage
from pigjson._storages.base import FileLoader, TypedLoader
from pigjson._storages.csv import CSVExcelStorage
from pigjson._storages.json import JsonInput
from pigjson._storages.parquet import ParquetLoader
from pigjson._storages.text import LineLoader
from pigjson._targets.spark.running.executors import as_part_of_job
from pigjson._targets.spark.running.filesystems import OneFile
from pigjson._targets.spark.running.frames import frame_ddl, to_batch
from pigjson._targets.spark.running.lines import (
    Split,
    first_lines,
    line_runs,
    read_lines,
    read_whole_files,
    source_name,
)
from pigjson._targets.spark.running.loading import Decoding
from pigjson._targets.spark.running.problems import Tracker
from pigjson._targets.spark.running.sources import in_file_order, is_readable, read_files, split_columns
from pigjson._targets.spark.shapes import HELD_AS_TEXT, Shape, column_names, ddl, loaded_shape, quoted
from pigjson._usercode.java.loaders import JavaLoader
from pigjson._values.rows import spark_names

# Each task lists the whole input again, so there aren't too many.
_MOST_JAVA_TASKS = 200


def read(
    spark: SparkSession,
    load: Load,
    keys: Mapping[str, Any] | None = None,
    columns: Sequence[str] | None = None,
    in_order: bool = False,
) -> DataFrame:
    """Give the rows of a LOAD, with the `keys`, `columns` and `in_order` of `Job.load`."""
    shape = loaded_shape(load, keys)
    known = column_names(shape)
    for name in columns or ():
        if name not in known:
            raise UsageError(f"there is no column {name!r}; the columns are {', '.join(known)}")
    if not isinstance(load.loader, JsonInput):
        frame = _other_than_json(spark, load, shape, in_order)
        return frame.select(*columns) if columns else frame
    # Spark can't tell Python which columns a query uses, so the decoder is told here.
    wanted = list(columns or known)
    needed: Usage = {known.index(name): _usage_of(keys) for name in wanted}
    return _json(spark, load.loader, attrs.evolve(load, needed=needed), shape, wanted, in_order)


def _usage_of(keys: Mapping[str, Any] | None) -> Usage:
    return {key: _usage_of(inner) for key, inner in keys.items()} if keys else None


def _other_than_json(spark: SparkSession, load: Load, shape: Shape, in_order: bool) -> DataFrame:
    loader, fields = load.loader, load.fields
    if isinstance(loader, JavaLoader):
        return _through_java(spark, loader, load.source.location, fields, shape)
    if loader.is_users:  # nothing says how to split its work, so one task does it all
        request = ReadRequest([], load.source.location, fields)
        return spark.range(1, numPartitions=1).mapInArrow(
            as_part_of_job(lambda _: (to_batch(rows, shape, fields) for rows in loader.read(request))),
            frame_ddl(shape),
        )
    files = load.source.files()
    if isinstance(loader, LineLoader) and (not loader.needs_whole_files or _needs_only_header(loader)):
        return _lines(spark, loader, files, fields, shape, in_order)
    assert isinstance(loader, FileLoader)
    if isinstance(loader, AnyAvroStorage | ParquetLoader) and (
        frame := _by_spark(spark, loader, files, fields, in_order)
    ):
        return frame
    return _whole_files(spark, loader, files, fields, shape, in_order)


def _needs_only_header(loader: LineLoader) -> bool:
    """Whether any lines of a file can be read, once its first line is put before them."""
    return (
        isinstance(loader, CSVExcelStorage)
        and loader.headers == "SKIP_INPUT_HEADER"
        and loader.multiline == "NO_MULTILINE"
    )


def _through_java(
    spark: SparkSession, loader: JavaLoader, location: str, fields: Fields, shape: Shape
) -> DataFrame:
    """Share the splits of the loader's InputFormat out among the tasks."""
    count = loader.count_splits(location, fields)

    def decode(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            numbers = batch["id"].to_pylist()
            for rows in loader.batches(location, fields, slice(numbers[0], numbers[-1] + 1)):
                yield to_batch(rows, shape, fields)

    splits = spark.range(count, numPartitions=min(count, _MOST_JAVA_TASKS) or 1)
    return splits.mapInArrow(as_part_of_job(decode), frame_ddl(shape))


def _json(
    spark: SparkSession, input: JsonInput, load: Load, shape: Shape, columns: list[str], in_order: bool
) -> DataFrame:
    fields = load.fields
    decoding = Decoding(input.recipe(fields, load.needed), Tracker.of(input.loader))

    def decode(batches: Iterable[Any]) -> Iterator[Any]:
        finish = input.finisher(fields)
        lines_read: Counter[Split] = Counter()
        for split, lines in line_runs(batches):
            rows = decoding.rows_for_job(split, lines, lines_read[split] + 1)
            lines_read[split] += len(lines)
            yield to_batch(finish(rows), shape, fields).select(columns)

    schema = spark.createDataFrame([], frame_ddl(shape)).select(*columns).schema
    return decoding.tracker.map_in_arrow(
        read_lines(spark, load.source.files(), line_rules(), in_order), as_part_of_job(decode), schema
    )


def _lines(
    spark: SparkSession, loader: LineLoader, files: list[File], fields: Fields, shape: Shape, in_order: bool
) -> DataFrame:
    cast = loader.caster_for(ReadRequest(files, "", fields))
    headers = first_lines(read_lines(spark, files, line_rules())) if _needs_only_header(loader) else {}

    def decode(batches: Iterable[Any]) -> Iterator[Any]:
        for split, lines in line_runs(batches):
            header = [headers[split.source]] if headers else []
            yield to_batch(cast(list(loader.cells(split.source, header + lines))), shape, fields)

    return read_lines(spark, files, line_rules(), in_order).mapInArrow(
        as_part_of_job(decode), frame_ddl(shape)
    )


def _whole_files(
    spark: SparkSession, loader: FileLoader, files: list[File], fields: Fields, shape: Shape, in_order: bool
) -> DataFrame:
    """Each file is read by one task."""
    batches_of = loader.file_reader(files, fields)

    def decode(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            for content, path, _ in zip(*batch.columns, strict=True):
                file = File(OneFile(content.as_py()), source_name(path.as_py()))
                yield from (to_batch(rows, shape, fields) for rows in batches_of(file))

    return read_whole_files(spark, files, in_order).mapInArrow(as_part_of_job(decode), frame_ddl(shape))


def are_simple(fields: Fields) -> bool:
    """Whether each field is a scalar that Spark has the same type for."""
    others = (Scalar.BYTEARRAY, *HELD_AS_TEXT)
    return bool(fields) and all(
        isinstance(field.type, Scalar) and field.type not in others for field in fields or ()
    )


def _by_spark(
    spark: SparkSession, loader: TypedLoader, files: list[File], fields: Fields, in_order: bool
) -> DataFrame | None:
    """Read Avro or Parquet with Spark's own source, if it is there and gives what Pig's loader does."""
    if not (files and fields and are_simple(fields) and all(map(is_readable, files))):
        return None
    if isinstance(loader, AnyAvroStorage) and not loader.reads_as_written(files):
        return None
    if isinstance(loader, ParquetLoader) and loader.requested:
        return None
    own = loader.own_fields(StoredFiles("", files)) or ()
    format = "avro" if isinstance(loader, AnyAvroStorage) else "parquet"

    def read_some(some: list[File]) -> DataFrame:
        return read_files(spark, some, format, mergeSchema=format == "parquet").select("*", *split_columns())

    try:
        frame = in_file_order(spark, files, read_some) if in_order else read_some(files)
        found = {
            field.name: field.dataType.simpleString().replace("bigint", "long") for field in frame.schema
        }
    except AnalysisException:  # Avro's source is a separate package
        return None
    if any(
        found.get(old.name) != ddl(new.type)
        for old, new in zip(own, fields, strict=True)
        if isinstance(new.type, Scalar)
    ):
        return None
    return frame.select(
        *(F.col(quoted(old.name)).alias(name) for old, name in zip(own, spark_names(fields), strict=True))
    )
