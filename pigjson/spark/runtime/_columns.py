"""Column expressions for where Spark's own operators differ from Pig's."""

import operator

from pyspark.sql import Column
from pyspark.sql import functions as F

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def when(condition: Column, then: Column, otherwise: Column) -> Column:
    """Null if the condition is, where Spark would take the second branch."""
    return F.when(condition, then).when(~condition, otherwise)


def divide(left: Column, right: Column, type: str) -> Column:
    """Divide, keeping the type. Whole numbers truncate, and by zero it is null."""
    quotient = F.call_function("div", left, right) if type in ("int", "long") else F.try_divide(left, right)
    return quotient.cast(type)


def compare_doubles(left: Column, comparison: str, right: Column) -> Column:
    """Compare as Java does, where NaN is only ever unequal. To Spark it exceeds all else."""
    has_nan = (F.isnan(left) & right.isNotNull()) | (F.isnan(right) & left.isNotNull())
    return F.when(has_nan, comparison == "!=").otherwise(_COMPARISONS[comparison](left, right))


def least_double(column: Column) -> Column:
    """Aggregate the least double. NaN wins."""
    return F.when(F.isnan(F.max(column)), F.max(column)).otherwise(F.min(column))


def flatten(bag: Column) -> Column:
    """Give a row for each tuple of a bag. Alias the result with a name for each field.

    An empty bag drops the row, but a null one keeps it.
    """
    return F.inline(F.coalesce(bag, F.array(F.lit(None))))
