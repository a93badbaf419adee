"""LOAD, STORE and DUMP on Spark. Paths are Hadoop's."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any

from pigjson._loading.loaders import Loader
from pigjson._schema.parser import parse_schema
from pigjson._schema.types import TupleType
from pigjson._writers.pig_text import with_floats_marked
from pigjson.relations._plan import nodes
from pigjson.relations._plan.expressions import constant
from pigjson.relations._spark_shapes import Special
from pigjson.relations._storages.base import in_batches
from pigjson.relations._storages.paths import Paths
from pigjson.relations._values.python import as_row
from pigjson.spark._filesystems import files_of
from pigjson.spark._frames import frame_ddl, rows_in, to_batch
from pigjson.spark._lines import line_runs, read_lines
from pigjson.spark._loading import Decoding
from pigjson.spark._problems import Tracker
from pigjson.spark.pig._inputs import read
from pigjson.spark.pig._job import session
from pigjson.spark.pig._outputs import write
from pigjson.spark.runtime._relations import Batches, Relation

# Pig's integers wrap and its division by zero is null, and `id` isn't `ID`.
_SETTINGS = {"spark.sql.ansi.enabled": "false", "spark.sql.caseSensitive": "true"}


class Job:
    """As the local Job. It uses the active Spark session, or starts one, and turns ANSI mode off."""

    def __init__(self, *, map_path: Mapping[str, str] | None = None, output_dir: str | None = None) -> None:
        self.spark = session()
        for name, value in _SETTINGS.items():
            self.spark.conf.set(name, value)
        self._paths = Paths(map_path, output_dir, files_of(self.spark).locate)

    def load(self, path: str, loader: Any, *arguments: str) -> Relation:
        if callable(loader):  # nothing says how to split its work, so one task does it all
            location = self._paths.load_by_user(path).location
            return Relation(
                self.spark.range(1, numPartitions=1), lambda _: map(as_row, loader(location, *arguments))
            )
        source = self._paths.load(path)
        if isinstance(loader, Loader):
            decoding = Decoding(loader._recipe(), Tracker.of(loader))
            count = decoding.tracker.counter(self.spark)
            return Relation(
                read_lines(self.spark, source.files()), lambda batches: _json_rows(batches, decoding, count)
            )
        load = nodes.Load(None, constant(path), loader, None, source)
        frame = read(self.spark, load)
        return Relation(
            frame, lambda batches: chain.from_iterable(rows_in(batch, None, True) for batch in batches)
        )

    def remove(self, path: str) -> None:
        self._paths.remove(path)

    def store(
        self, rows: Relation, path: str, storer: Any, *arguments: str, schema: str | None = None
    ) -> None:
        """Store with a storage, or with a function, which runs on the driver."""
        if callable(storer):
            storer(iter(rows), self._paths.store_by_user(path).location, *arguments)
            return
        read_rows = rows._read
        packed = rows._source.mapInArrow(
            lambda batches: (
                to_batch(chunk, Special.BOXED, None) for chunk in in_batches(read_rows(batches))
            ),
            frame_ddl(Special.BOXED),
        )
        write(
            packed, parse_schema(schema).fields if schema else None, True, storer, self._paths.store(path), ""
        )


def _json_rows(batches: Batches, decoding: Decoding, count: Callable[[], None]) -> Iterator[Any]:
    for split, lines in line_runs(batches):
        rows = decoding.rows(split.source, lines)
        count()
        yield from with_floats_marked(rows, TupleType(decoding.fields))
