"""Keeps rows in their order, where Spark would lose it."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

_POSITION = "__position"


def sorted_stably(frame: DataFrame, *keys: Column) -> DataFrame:
    """Sort rows. Those with equal keys stay in one partition, and in their order."""
    numbered = frame.withColumn(_POSITION, F.monotonically_increasing_id())
    return numbered.repartitionByRange(*keys).sortWithinPartitions(*keys, _POSITION).drop(_POSITION)


def first_rows(frame: DataFrame, count: int) -> DataFrame:
    """LIMIT of rows that are in order.

    Unless it comes straight after the sort, Spark's `limit` takes whichever partitions arrive first.
    """
    numbered = frame.withColumn(_POSITION, F.monotonically_increasing_id())
    return numbered.orderBy(_POSITION).limit(count).drop(_POSITION)
