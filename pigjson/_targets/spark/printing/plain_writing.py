"""Writes a STORE with Spark's own writers."""

from __future__ import annotations

import re

import attrs

from pigjson import _storages as storages
from pigjson._schema.stored import write_stored_schema
from pigjson._schema.types import Field, MapType, Scalar, Schema, Type, walk, with_text_maps
from pigjson._script.planning.actions import Store
from pigjson._sources.codecs import BY_ENDING
from pigjson._storages.avro import AnyAvroStorage
from pigjson._storages.base import header_of
from pigjson._storages.text import LineStorer, delimiter_byte
from pigjson._targets.formatting import Line
from pigjson._targets.spark.printing.choices import General
from pigjson._targets.spark.printing.columns import Frame
from pigjson._targets.spark.printing.module import SparkPrinter
from pigjson._targets.spark.printing.plain_formats import (
    ORC_LIST,
    as_in_file,
    has_bag_of_one_field,
    separator,
)
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.spark.shapes import PACKED, Cells, Struct, ddl, plain_shape
from pigjson._targets.text import call, literal, string

_WRITTEN_OTHERWISE = (Scalar.DATETIME, Scalar.BIGDECIMAL)


@attrs.frozen
class Writer:
    """Writes one STORE."""

    module: SparkPrinter
    target: Target
    store: Store
    #: The code of its path.
    path: str
    overwrites: bool

    def code(self, frame: Frame) -> str:
        storer = self.store.storer
        match storer, frame.shape:
            case storages.PigStorage(), Cells():
                sep = string(delimiter_byte(storer.delimiter).decode("latin-1"))
                return self._text(frame.then("select", call("F.array_join", string(PACKED), sep, '""')).code)
            case storages.PigStorage(), Struct():
                sep_option = separator(storer.delimiter, "\t")
                lines = call(self.target.helper("delimited_lines"), self._cells(frame), sep=sep_option)
                return self._with_schema(self._text(lines), storer, storer.delimiter)
            case storages.CSVExcelStorage(), Struct():
                return self._csv(frame, storer)
            case storages.MultiStorage(), Struct():
                return self._by_keys(frame, storer)
            case storages.JsonStorage(), Struct():
                return self._with_schema(self._json(frame), storer, "\t")
            case storages.OrcStorage(), Struct() if has_bag_of_one_field(self._fields):
                return self.target.without(ORC_LIST, None).code
            case storages.OrcStorage(), Struct():
                return self._orc(frame, storer)
            case AnyAvroStorage() | storages.ParquetStorer(), Struct():
                self.target.differs(General("The schema of an Avro or Parquet file is made by Spark's rules"))
                format_ = "avro" if isinstance(storer, AnyAvroStorage) else "parquet"
                return call(f"{frame.code}.write.save", self.path, string(format_), mode=self._mode)
        return self.target.without(f"this use of {type(storer).__name__}", None).code

    @property
    def _fields(self) -> tuple[Field, ...]:
        return self.store.step.fields or ()

    @property
    def _types(self) -> list[Type]:
        """The types of the fields, at any depth."""
        types = [field.type for _, field in walk(self._fields)]
        return types + [each.value for each in types if isinstance(each, MapType) and each.value]

    @property
    def _mode(self) -> str | None:
        return '"overwrite"' if self.overwrites else None

    @property
    def _ending(self) -> str:
        """The ending of the compressed files, such as `.gz`, or nothing."""
        storer = self.store.storer
        if isinstance(storer, storages.MultiStorage) and storer.own_ending:
            return storer.own_ending
        if self.store.compression:
            return f".{self.store.compression}"
        path = self.module.script.text_of(self.store.path)
        return storer.compression_for(path) if isinstance(storer, LineStorer) else ""

    @property
    def _codec(self) -> str | None:
        return string(BY_ENDING[self._ending].spark_name) if self._ending else None

    def _cells(self, frame: Frame) -> str:
        """Give the code of a DataFrame whose columns, cast to strings, are the text that Pig writes."""
        if all(isinstance(each, Scalar) and each not in _WRITTEN_OTHERWISE for each in self._types):
            return frame.code
        if Scalar.BIGDECIMAL in self._types:
            self.target.differs("a bigdecimal is written without zeros at its end, so 1.50 is 1.5")
        if any(isinstance(each, MapType) for each in self._types):
            self.target.differs("the keys of a map may be written in another order")
        return call(self.target.helper("as_pig_text"), frame.code)

    def _text(self, lines: str) -> str:
        writer = f"{lines}.write.mode({self._mode})" if self._mode else f"{lines}.write"
        return call(f"{writer}.text", self.path, compression=self._codec)

    def _csv(self, frame: Frame, storer: storages.CSVExcelStorage) -> str:
        for name, field in zip(frame.names, self._fields, strict=True):
            if isinstance(field.type, MapType):
                frame = frame.then("transform", self.target.helper("with_java_map_text"), string(name))
        header = storer.header(self._fields).decode(errors="replace").removesuffix("\n")
        lines = call(
            self.target.helper("csv_lines"),
            self._cells(frame),
            sep=separator(storer.delimiter, ","),
            header=string(header) if header else None,
            multiline="True" if storer.multiline == "YES_MULTILINE" else None,
            line_end=None if storer.line_end == "NOCHANGE" else string(storer.line_end),
        )
        return self._text(lines)

    def _by_keys(self, frame: Frame, storer: storages.MultiStorage) -> str:
        names = dict(enumerate(frame.names))
        if max(storer.key_positions) >= len(names):
            return self.target.without("a MultiStorage by a field that the rows don't have", None).code
        cells = [names.get(position) for position in storer.written_positions(len(names))]
        return call(
            self.target.helper("write_by_keys"),
            self._cells(frame),
            self.path,
            keys=literal([names[position] for position in storer.key_positions]),
            cells=None if cells == frame.names else literal(cells),
            sep=separator(storer.delimiter, "\t"),
            ending=string(self._ending) if self._ending else None,
            compression=self._codec,
            mode=self._mode,
        )

    def _json(self, frame: Frame) -> str:
        if Scalar.BIGDECIMAL in self._types:
            self.target.differs("a bigdecimal is written with 18 places")
        if any(isinstance(each, MapType) for each in self._types):
            self.target.differs("the keys of a map may be written in another order")
        self.target.differs(General("In JSON, an emoji is written as it is, where Pig escapes it"))
        named = self._with_pigs_names(frame, with_text_maps(self._fields))
        options = {"ignoreNullFields": "False", "compression": self._codec, "mode": self._mode}
        return call(f"{named.code}.write.json", self.path, **options)

    def _orc(self, frame: Frame, storer: storages.OrcStorage) -> str:
        if Scalar.BYTEARRAY in self._types:
            self.target.differs("a bytearray is written as a string")
        named = self._with_pigs_names(frame, self._fields)
        return call(f"{named.code}.write.orc", self.path, compression=string(storer.codec), mode=self._mode)

    def _with_pigs_names(self, frame: Frame, in_file: tuple[Field, ...]) -> Frame:
        """Give the columns, and the fields inside them, the names and the types that they have in a file."""
        casts = []
        for name, field, stored in zip(frame.names, self._fields, in_file, strict=True):
            if (shape := as_in_file(stored.type, {})) != plain_shape(field.type):
                casts.append(f"{string(name)}: F.col({string(name)}).cast({string(ddl(shape))})")
        if casts:
            frame = frame.then("withColumns", f"{{{', '.join(casts)}}}")
        names = [field.name for field in in_file]
        return frame if names == frame.names else frame.then("toDF", *map(string, names))

    def _with_schema(self, writing: str, storer: LineStorer, delimiter: str) -> str:
        """Follow the writing of the rows with that of `.pig_schema`, if the storer has one."""
        if not (fields := storer.stored_fields(self.store.step.fields)):
            return writing
        schema = write_stored_schema(Schema(fields)).decode().rstrip()
        name = self.module.names.new(f"{self.store.alias}_pig_schema".upper())
        pieces = re.split(r'(?=\{"name":|"description":)', schema)
        self.module.constants.append(Line(f"{name} = {' '.join(map(string, pieces))}"))
        header = header_of(fields, delimiter_byte(delimiter)).decode(errors="replace")
        self.target.text.add(writing)
        return call(self.target.helper("write_pig_schema"), "spark", self.path, name, string(header))
