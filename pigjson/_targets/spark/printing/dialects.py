"""The two kinds of PySpark. Exact code never differs from Pig, and plain code never needs pigjson."""

from __future__ import annotations

from pigjson._functions import FUNCTIONS
from pigjson._plan import calls
from pigjson._plan.expressions import operation
from pigjson._plan.nodes import Call, Expression, Select
from pigjson._schema.types import TupleType
from pigjson._targets.spark.printing import casts, in_python
from pigjson._targets.spark.printing.choices import Gap, Native
from pigjson._targets.spark.printing.columns import Col, Frame, Scope, col
from pigjson._targets.spark.printing.target import Dialect, Target
from pigjson._targets.spark.shapes import Cells, Special, native_shape, plain_shape
from pigjson._targets.text import call

#: The helpers that `--plain` copies into a job.
PORTABLE = (
    *("sorted_rows", "with_rank", "cube_of", "rollup_of", "read_udfs", "hadoop_fs"),
    *("pig_settings", "dump_rows", "only_value", "whole_months", "choose", "unless_null", "ToDate"),
    *("length", "SUBSTRING", "INDEXOF", "LAST_INDEX_OF", "REGEX_EXTRACT", "REGEX_EXTRACT_ALL", "STRSPLIT"),
    *("FLOOR", "CEIL", "ROUND", "logarithm", "whole_number"),
    *("read_delimited", "read_headed_csv", "read_json_bags", "with_array_as_bag", "with_java_map_text"),
    *("as_pig_text", "delimited_lines", "csv_lines", "write_by_keys", "write_pig_schema"),
)


def _select_in_python(step: Select, frame: Frame, what: str, target: Target) -> Frame:
    printer = in_python.Printer(step.expressions, target.text, target.declared, target.shapes)
    return printer.generate(step, frame)


def _as_texts(scope: Scope) -> Col:
    cells = scope.columns.values()
    return col(
        call("F.array", *(f'{cell.atom}.cast("string")' for cell in cells)), Cells(Special.JSON), *cells
    )


def _never_null(key: Expression, target: Target) -> Expression:
    """Turn a null tuple into an empty one, as Pig's shuffle does."""
    return operation("case", [operation("is null", [key]), calls.call(FUNCTIONS["TOTUPLE"], []), key])


def _perhaps_null(key: Expression, target: Target) -> Expression:
    """Leave a tuple as it is, since a struct can't be empty. One that is built on the spot is never null."""
    if not (isinstance(key, Call) and key.function is FUNCTIONS["TOTUPLE"]):
        target.differs("a null tuple as the key stays null, where Pig makes it ()")
    return key


EXACT = Dialect(
    accepts=lambda code: code.difference is None,
    helper_prefix="pig.",
    shape_of=native_shape,
    scalar_cast=casts.exact_scalar,
    other_value=lambda value, scope, what: in_python.wrapped(value, scope),
    other_select=_select_in_python,
    in_one_shape=in_python.in_one_shape,
    packed_row=lambda scope: in_python.converted(scope.row, TupleType(scope.fields or ()), Special.BOXED),
    tuple_key=_never_null,
    only_value=lambda frame, name, shape: col(f"{frame}.select({name}).scalar()", shape),
)

PLAIN = Dialect(
    accepts=lambda code: set(code.needs) <= set(PORTABLE),
    helper_prefix="",
    shape_of=plain_shape,
    scalar_cast=casts.plain_scalar,
    other_value=lambda value, scope, what: Gap(plain_shape(value.type), what),
    other_select=lambda step, frame, what, target: target.without(what, step.fields),
    in_one_shape=lambda values, type_: list(values),
    packed_row=_as_texts,
    tuple_key=_perhaps_null,
    # Spark 3.5 has no `DataFrame.scalar`.
    only_value=lambda frame, name, shape: Native(
        shape, [], lambda: call("only_value", frame, name), ("only_value",)
    ),
)
