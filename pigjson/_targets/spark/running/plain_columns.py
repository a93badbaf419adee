"""What only `--plain` jobs need. They get copies, which have to run on Spark 3.5 too."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from pigjson._targets.spark.running.portable_files import pig_text


@contextmanager
def pig_settings(spark: SparkSession) -> Iterator[None]:
    """For a while, have times in UTC, let integers wrap, and let a failed cast give null, as Pig does."""
    settings = {
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.ansi.enabled": "false",
        "spark.sql.legacy.timeParserPolicy": "CORRECTED",
        "spark.sql.mapKeyDedupPolicy": "LAST_WIN",
    }
    before = {name: spark.conf.get(name, None) for name in settings}
    for name, setting in settings.items():
        spark.conf.set(name, setting)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                spark.conf.unset(name)
            else:
                spark.conf.set(name, value)


def dump_rows(frame: DataFrame, is_packed: bool = False) -> None:
    """Print each row as DUMP does. A packed frame has whole rows in its one column."""
    rows = frame if is_packed else frame.select(F.struct("*"))
    for line in rows.toDF("row").select(pig_text(F.col("row"), rows.schema[0].dataType)).toLocalIterator():
        print(line[0] or "")


def only_value(frame: DataFrame, name: str) -> Column:
    """Fetch a field of a relation's only row, as a constant. Without a row it is null."""
    field = frame.select(name)
    rows = field.select(F.to_json(F.struct("*"))).take(2)
    if len(rows) > 1:
        raise ValueError(f"the scalar {name} has more than one row")
    return F.from_json(F.lit(rows[0][0] if rows else "{}"), field.schema)[name]


def whole_number(text: Column, type: str, is_bytearray: bool = False) -> Column:
    """Cast text to an `int` or a `long`. Pig also reads what is written as a double, such as 1e3."""
    if is_bytearray and type == "long":
        text = F.regexp_replace(text, r"[lL]\s*$", "")
    double, limit = text.cast("double"), 2.0 ** (31 if type == "int" else 63)
    if is_bytearray:
        fits = (double > -limit - 1) & (double < limit if type == "int" else double <= limit)
    else:  # Pig checks a chararray only against the upper limit
        fits = (double <= limit) | (text == "NaN")
    # Spark would read a lone "." as 0.
    return F.coalesce(F.when(double.isNotNull(), text.cast(type)), F.when(fits, double.cast(type)))


def whole_months(end: Column, start: Column) -> Column:
    """Count the whole months from one time to another."""
    months = (F.year(end) - F.year(start)) * 12 + F.month(end) - F.month(start)
    reached = start + F.make_interval(months=months)
    too_many = F.when((months > 0) & (reached > end), 1).when((months < 0) & (reached < end), -1).otherwise(0)
    return (months - too_many).cast("long")
