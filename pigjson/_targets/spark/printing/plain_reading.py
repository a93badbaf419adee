"""Writes a LOAD with Spark's own readers."""

from __future__ import annotations

from collections.abc import Mapping

import attrs

from pigjson import _storages as storages
from pigjson._loading.loaders import JsonLoader
from pigjson._plan.nodes import Load
from pigjson._plan.types import UNTYPED
from pigjson._schema.types import Field, Scalar, TupleType
from pigjson._storages.avro import AnyAvroStorage
from pigjson._storages.json import JsonInput
from pigjson._targets.formatting import Line
from pigjson._targets.spark.printing.casts import cast
from pigjson._targets.spark.printing.choices import General
from pigjson._targets.spark.printing.columns import Frame, at_path, col
from pigjson._targets.spark.printing.module import SparkPrinter
from pigjson._targets.spark.printing.plain_formats import (
    ORC_LIST,
    as_in_file,
    has_bag_of_one_field,
    separator,
)
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.spark.shapes import PACKED, Member, Shape, Struct, Tuples, ddl, quoted
from pigjson._targets.text import call, literal, long_string, string
from pigjson._usercode.java.loaders import JavaLoader
from pigjson._values.rows import spark_names

_NOT_FLAT = "text without a schema, or with tuples, bags or maps in it"


@attrs.frozen
class Reader:
    """Writes one LOAD."""

    module: SparkPrinter
    target: Target
    load: Load
    #: The code of its path.
    path: str

    def code(self) -> str:
        loader, fields, shape = self.load.loader, self.load.fields, self._shape
        is_flat = bool(fields) and all(isinstance(field.type, Scalar) for field in fields or ())
        match loader:
            case JsonInput(loader=JsonLoader() as json_loader):
                return self._json(loader.own_fields, json_loader.keys).code
            case JsonInput() if isinstance(shape, Struct) and len(shape.members) == 1:
                return self._json_objects(shape.members[0]).code
            case storages.TextLoader() if fields is None:
                return self._read("text").select([(PACKED, col('F.array("value")', shape))]).code
            case storages.TextLoader() if fields and len(fields) == 1:
                return self._typed(self._read("text").then("toDF", string(self._names[0]))).code
            case storages.PigStorage(tag=None) if fields is None or is_flat:
                sep = separator(loader.delimiter, "\t")
                cells = call(
                    self.target.helper("read_delimited"),
                    "spark",
                    self.path,
                    *map(string, self._names),
                    sep=sep,
                )
                return self._typed(Frame(cells, shape)).code
            case storages.CSVExcelStorage() | storages.CSVLoader() if is_flat:
                return self._typed(self._csv(loader)).code
            case storages.PigStorage(tag=None) | storages.CSVExcelStorage() | storages.CSVLoader():
                what = _NOT_FLAT
            case storages.OrcStorage() if fields and has_bag_of_one_field(fields):
                what = ORC_LIST
            case storages.OrcStorage() if fields:
                return self._orc().code
            case AnyAvroStorage() | storages.ParquetLoader():
                return self._avro_or_parquet("avro" if isinstance(loader, AnyAvroStorage) else "parquet").code
            case JavaLoader():
                what = f"the Java loader {loader.code.class_name}"
            case _:
                what = "a loader of your own" if loader.is_users else f"this use of {type(loader).__name__}"
        return self.target.without(what, None).code

    @property
    def _shape(self) -> Shape:
        return self.module.shapes[self.load]

    @property
    def _names(self) -> list[str]:
        return list(spark_names(self.load.fields or ()))

    def _read(self, format_: str, **options: str | None) -> Frame:
        code = call(self.target.helper("read_input"), "spark", self.path, string(format_), **options)
        return Frame(code, self._shape)

    def _schema(self, shape: Shape) -> str:
        """Declare a reader's schema as a constant, and give its name."""
        assert isinstance(shape, Struct)
        name = self.module.constant_name(self.module.alias(self.load))
        schema = ", ".join(f"{quoted(member.name)} {ddl(member.shape)}" for member in shape.members)
        self.module.constants.append(Line(f"{name} = {long_string(schema)}"))
        return name

    def _typed(self, texts: Frame) -> Frame:
        """Cast columns of text to the types of their fields."""
        columns = {
            name: self.target.column(cast(at_path(name, Scalar.CHARARRAY), UNTYPED, field.type, self.target))
            for name, field in zip(self._names, self.load.fields or (), strict=True)
            if field.type not in (UNTYPED, Scalar.CHARARRAY)
        }
        return texts.with_columns(columns) if columns else texts

    def _csv(self, loader: storages.CSVExcelStorage | storages.CSVLoader) -> Frame:
        self.target.differs(
            General(
                "In CSV, an empty line is skipped, a missing cell is read as an empty one, "
                "and a misplaced quote is read by Spark's rules"
            )
        )
        names = self._names
        schema = self._schema(Struct(tuple(Member(*each, Scalar.CHARARRAY) for each in enumerate(names))))
        if isinstance(loader, storages.CSVLoader):  # to it, an empty last cell is null
            return self._read("csv", schema=schema, escape=string('"')).then(
                "fillna", '""', literal(names[:-1])
            )
        sep = separator(loader.delimiter, ",")
        has_header, is_multiline = loader.headers == "SKIP_INPUT_HEADER", loader.multiline == "YES_MULTILINE"
        if has_header and not is_multiline:
            rows = call(self.target.helper("read_headed_csv"), "spark", self.path, schema, sep=sep)
            return Frame(rows, self._shape).then("fillna", '""')
        if has_header:
            self.target.differs("a header that is repeated further down a file is read as a row")
        cells = self._read(
            "csv",
            schema=schema,
            sep=sep,
            escape=string('"'),
            header="True" if has_header else None,
            multiLine="True" if is_multiline else None,
        )
        return cells.then("fillna", '""')

    def _json(self, own: tuple[Field, ...], keys: Mapping[str, str]) -> Frame:
        self.target.differs(General("JSON is bound by name, and a value of another JSON type gives null"))
        self.target.differs(General("Spark 3.5 respells a JSON number that is read as text, so 1.50 is 1.5"))
        in_file, wanted = as_in_file(TupleType(own), keys), self._shape
        schema = self._schema(in_file)
        if has_bag_of_one_field(own):
            self.target.differs(General("In a bag of one field, a string that holds a JSON object is parsed"))
            frame = Frame(call(self.target.helper("read_json_bags"), "spark", self.path, schema), wanted)
        else:
            frame = self._read("json", schema=schema)
        if in_file == wanted:
            return frame
        assert isinstance(in_file, Struct) and isinstance(wanted, Struct)
        columns = []
        for old, new, field in zip(in_file.members, wanted.members, own, strict=True):
            value = col(call("F.col", string(quoted(old.name))), old.shape)
            if old.shape != new.shape and isinstance(new.shape, Scalar):
                value = self.target.column(cast(value, field.type, new.shape, self.target))
            elif old.shape != new.shape:
                value = col(f"{value.column}.cast({string(ddl(new.shape))})", new.shape)
            columns.append((new.name, value))
        return frame.select(columns)

    def _json_objects(self, member: Member) -> Frame:
        """Read as Elephant Bird's loader does, which skips a line that isn't an object."""
        self.target.differs(General("In a map from JSON, numbers and nested values keep their JSON text"))
        self.target.differs(General("A line of sloppy JSON, with 007 or a stray comma in it, is skipped"))
        # Spark overlooks what follows an object, such as a comma.
        is_object = r"""F.json_object_keys("value").isNotNull() & F.col("value").rlike(r"\}\s*$")"""
        objects = self._read("text").then("where", is_object)
        parsed = col(call("F.from_json", '"value"', string(ddl(member.shape))), member.shape)
        return objects.select([(member.name, parsed)])

    def _orc(self) -> Frame:
        """Take the columns by position, and give Hive's types, such as smallint and date, those of Pig."""
        shape = self._shape
        assert isinstance(shape, Struct)
        self.target.differs(General("ORC files whose columns differ are matched by name, not by position"))
        columns = {
            name: col(f"F.col({string(name)}).cast({string(ddl(inner))})", inner)
            for _, name, inner in shape.members
        }
        return self._read("orc").then("toDF", *map(string, self._names)).with_columns(columns)

    def _avro_or_parquet(self, format_: str) -> Frame:
        self.target.differs(
            General("In Avro and Parquet, nested arrays, unions and logical types get Spark's types")
        )
        frame = self._read(format_)
        if self.load.declared:
            frame = frame.then("toDF", *map(string, frame.names))
        shape = self._shape
        if not isinstance(shape, Struct):
            return frame
        for member in shape.members:
            match member.shape:
                case Tuples(Struct([only])) if isinstance(only.shape, Scalar):
                    as_bag = self.target.helper("with_array_as_bag")
                    frame = frame.then("transform", as_bag, string(member.name), string(only.name))
        return frame
