"""Pig's text files, in ordinary PySpark. `--plain` copies the functions that a job calls into it.

A script may give a macro a name such as `sorted` or `bytes`, so these use only the built-ins that
`printing/plain.py` reserves.
"""

from __future__ import annotations

from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, MapType, StringType, StructType

from pigjson._targets.spark.running.portable_inputs import read_input


def read_delimited(spark: SparkSession, path: str | list[str], *names: str, sep: str = "\t") -> DataFrame:
    """Read text as PigStorage does: nothing is quoted, and an empty or missing cell is null.

    Without names, the one column `row` holds all the cells of a line.
    """
    lines = read_input(spark, path, "text")
    cells = F.split("value", "\\x" + sep.encode("latin-1").hex(), -1)
    if not names:
        return lines.select(F.transform(cells, lambda cell: F.when(cell != "", cell)).alias("row"))
    columns = [F.nullif(F.get("row", at), F.lit("")).alias(name) for at, name in enumerate(names)]
    return lines.select(cells.alias("row")).select(*columns)


def read_headed_csv(spark: SparkSession, path: str | list[str], schema: str, sep: str = ",") -> DataFrame:
    """Read CSV without each file's first line, wherever that stands. Files that were joined repeat it."""
    lines = read_input(spark, path, "text", select=("value", "_metadata.*"))
    starts = lines.where("file_block_start = 0").withColumn("number", F.monotonically_increasing_id())
    headers = starts.groupBy("file_path").agg(F.min_by("value", "number").alias("value"))
    rows = lines.join(F.broadcast(headers), ["file_path", "value"], "anti").where(F.trim("value") != "")
    return rows.select(F.from_csv("value", schema, {"sep": sep, "escape": '"'}).alias("row")).select("row.*")


def read_json_bags(spark: SparkSession, path: str | list[str], schema: str) -> DataFrame:
    """Read JSON in which a bag of one field may be `[1, 2]` as well as `[{"x": 1}, {"x": 2}]`."""

    def may_be_bare(kind: Any) -> bool:
        return len(kind) == 1 and not isinstance(kind[0].dataType, (ArrayType, MapType, StructType))

    def as_read(kind: Any) -> Any:
        """Ask for the items of such a bag as strings. Spark then gives an object as its JSON text."""
        if isinstance(kind, ArrayType) and isinstance(kind.elementType, StructType):
            return ArrayType(StringType() if may_be_bare(kind.elementType) else as_read(kind.elementType))
        if isinstance(kind, StructType):
            struct = StructType()
            for field in kind:
                struct.add(field.name, as_read(field.dataType))
            return struct
        return kind

    def as_tuple(item: Column, kind: Any) -> Column:
        if not may_be_bare(kind):
            return as_declared(item, kind)
        parsed = F.when(F.json_object_keys(item).isNotNull(), F.from_json(item, kind))
        return parsed.otherwise(F.struct(item.cast(kind[0].dataType).alias(kind[0].name)))

    def as_declared(value: Column, kind: Any) -> Column:
        if as_read(kind) == kind:
            return value
        if isinstance(kind, ArrayType):
            return F.transform(value, lambda item: as_tuple(item, kind.elementType))
        members = [as_declared(value[field.name], field.dataType).alias(field.name) for field in kind]
        return F.when(value.isNotNull(), F.struct(*members))

    declared = spark.createDataFrame([], schema).schema
    frame = read_input(spark, path, "json", schema=as_read(declared))
    columns = [frame["`" + name.replace("`", "``") + "`"] for name in frame.columns]
    pairs = zip(columns, declared, strict=True)
    return frame.select(*(as_declared(column, field.dataType).alias(field.name) for column, field in pairs))


def with_array_as_bag(frame: DataFrame, name: str, field: str) -> DataFrame:
    """Put each item of an array in a struct with one field, as Pig does, unless it is a struct already."""
    kind: Any = frame.select(name).schema[0].dataType
    if isinstance(kind.elementType, StructType):
        return frame
    return frame.withColumn(name, F.transform(name, lambda item: F.struct(item.alias(field))))


def pig_text(value: Column, kind: Any) -> Column:
    """Write a value of a Spark type as Pig does, such as `(a,1)`, `{(a),(b)}` or `[k#v]`. Null stays null."""

    def enclosed(texts: Column, brackets: str) -> Column:
        joined = F.concat(F.lit(brackets[0]), F.array_join(texts, ",", ""), F.lit(brackets[1]))
        return F.when(value.isNotNull(), joined)

    def entry(pair: Column) -> Column:
        return F.concat_ws("", pair["key"], F.lit("#"), pig_text(pair["value"], kind.valueType))

    name = kind.typeName()
    if name == "struct":
        return enclosed(F.array(*(pig_text(value[each.name], each.dataType) for each in kind)), "()")
    if name == "array":
        is_bag = kind.elementType.typeName() in ("struct", "array")
        texts = F.transform(value, lambda item: pig_text(item, kind.elementType))
        return enclosed(texts, "{}" if is_bag else "()")
    if name == "map":
        return enclosed(F.transform(F.map_entries(value), entry), "[]")
    if name == "timestamp":
        return F.date_format(value, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")
    if name == "decimal" and kind.scale:
        return F.regexp_replace(F.format_number(value, kind.scale), r",|\.?0+$", "")
    return value.cast("string")


def as_pig_text(frame: DataFrame) -> DataFrame:
    """Turn every column into the text that Pig writes for it."""
    return frame.withColumns({each.name: pig_text(frame[each.name], each.dataType) for each in frame.schema})


def with_java_map_text(frame: DataFrame, name: str) -> DataFrame:
    """Turn a column of maps into the text that CSVExcelStorage writes for them, such as `{a=1, b=2}`."""
    kind: Any = frame.schema[name].dataType

    def entry(pair: Column) -> Column:
        return F.concat(
            pair["key"], F.lit("="), F.coalesce(pig_text(pair["value"], kind.valueType), F.lit("null"))
        )

    entries = F.array_join(F.transform(F.map_entries(frame[name]), entry), ", ")
    return frame.withColumn(name, F.concat(F.lit("{"), entries, F.lit("}")))


def delimited_lines(frame: DataFrame, sep: str = "\t") -> DataFrame:
    """Make the lines that PigStorage writes. Spark's CSV writer can't be kept from quoting."""
    cells = [frame[name].cast("string") for name in frame.columns]
    return frame.select(F.array_join(F.array(*cells), sep, ""))


def csv_lines(
    frame: DataFrame, sep: str = ",", header: str = "", multiline: bool = False, line_end: str = "NOCHANGE"
) -> DataFrame:
    """Make the lines that CSVExcelStorage writes, with any header before the first of each file."""

    def cell(text: Column) -> Column:
        needs_quotes = text.contains(sep) | text.rlike('["\r\n]' if multiline else '"')
        quoted = F.concat(F.lit('"'), F.regexp_replace(text, '"', '""'), F.lit('"'))
        text = F.when(needs_quotes, quoted).otherwise(text)
        if line_end == "WINDOWS":
            return F.regexp_replace(text, "([^\r])\n", "$1\r\n")
        return F.regexp_replace(text, "\r\n", "\n") if line_end == "UNIX" else text

    texts = [frame[name].cast("string") for name in frame.columns]
    parts = [F.array_join(F.array(*(cell(text) for text in texts)), sep, "")]
    if line_end == "WINDOWS":  # Pig leaves the carriage return out after a null.
        parts.append(F.when(texts[-1].isNotNull(), "\r"))
    if header:  # The lower 33 bits of this id count the rows of a partition.
        parts.insert(0, F.when(F.monotonically_increasing_id() % 2**33 == 0, header + "\n"))
    return frame.select(F.concat_ws("", *parts))


def write_by_keys(
    frame: DataFrame,
    path: str,
    keys: list[str],
    cells: list[str | None] | None = None,
    sep: str = "\t",
    ending: str = "",
    **options: str,
) -> None:
    """Write a folder for each value of the keys, as MultiStorage does. A cell that is None is left empty."""
    texts = {name: frame[name].cast("string") for name in frame.columns}
    line = F.array_join(F.array(*(texts[name] if name else F.lit("") for name in cells or texts)), sep, "")
    folders = [F.translate(F.coalesce(texts[key], F.lit("null")), "/", "-") for key in keys]
    # In hexadecimal, any key is a name that Spark leaves as it is.
    folder = F.concat(F.lit("x"), F.hex(F.concat_ws("/", *folders)))
    lines = frame.select(line, folder.alias("keys"), F.monotonically_increasing_id().alias("number"))
    in_order = lines.sortWithinPartitions("keys", "number").drop("number")
    in_order.write.save(path, "text", partitionBy="keys", **options)

    context: Any = frame.sparkSession.sparkContext
    hadoop_path = context._jvm.org.apache.hadoop.fs.Path
    files = hadoop_path(path).getFileSystem(context._jsc.hadoopConfiguration())
    for written in [each.getPath() for each in files.listStatus(hadoop_path(path)) if each.isDirectory()]:
        values = b"".fromhex(written.getName().partition("=x")[2]).decode().split("/")
        if {"", ".", ".."} & {*values}:
            raise OSError(f"{path} can't have a folder for the keys {values}")
        target = "/".join([path, *(value + ending for value in values)])
        files.mkdirs(hadoop_path(target))
        parts = [each.getPath().toString() for each in files.listStatus(written)]
        parts.sort()
        for number, part in enumerate(parts):
            name = f"{target}/{'-'.join(values)}-{number:05,}{ending}"
            if not files.rename(hadoop_path(part), hadoop_path(name)):
                raise OSError(f"{part} can't be moved to {name}")
        files.delete(written, True)


def write_pig_schema(spark: SparkSession, path: str, schema: str, header: str) -> None:
    """Write the two files from which Pig's loaders learn the fields of a folder."""
    context: Any = spark.sparkContext
    for name, text in {".pig_schema": schema, ".pig_header": header}.items():
        file = context._jvm.org.apache.hadoop.fs.Path(f"{path}/{name}")
        stream = file.getFileSystem(context._jsc.hadoopConfiguration()).create(file)
        stream.write(f"{text}\n".encode())
        stream.close()
