"""Kept only for the PySpark jobs that the first release emitted. New ones use `pigjson.spark.pig`.

This is a thin layer over the same readers, writers and functions. Nothing is to be added to it.
"""

from pigjson.spark.runtime._columns import compare_doubles, divide, flatten, least_double, when
from pigjson.spark.runtime._job import Job
from pigjson.spark.runtime._relations import Relation, cross, group, join, rows, summarize, union

__all__ = [
    "Job",
    "Relation",
    "compare_doubles",
    "cross",
    "divide",
    "flatten",
    "group",
    "join",
    "least_double",
    "rows",
    "summarize",
    "union",
    "when",
]
