"""Column expressions for where Spark's own operators and functions differ from Pig's."""

from __future__ import annotations

import operator
from functools import reduce
from typing import Literal

from pyspark.sql import Column
from pyspark.sql import functions as F

from pigjson._targets.spark.running.boxes import BOX

_BEYOND_ONE_UNIT = r"[^\x00-\uffff]"
# Spark reads these words in any case, and Java only as Infinity and NaN.
_ONLY_SPARKS_NUMBERS = r"^[\x00- ]*[-+]?(?!(?:Infinity|NaN)[\x00- ]*$)(?i:inf|infinity|nan)[\x00- ]*$"


def choose(*branches: Column, otherwise: Column | None = None) -> Column:
    """CASE, of conditions and results in turn. A null condition gives null, where Spark would go on."""
    pairs = list(zip(branches[::2], branches[1::2], strict=True))
    choice = F.when(pairs[0][0], pairs[0][1]).when(pairs[0][0].isNull(), None)
    for test, result in pairs[1:]:
        choice = choice.when(test, result).when(test.isNull(), None)
    return choice if otherwise is None else choice.otherwise(otherwise)


def unless_null(result: Column, *arguments: Column) -> Column:
    """Give a result, or null if any of the arguments is."""
    return F.when(reduce(operator.and_, (each.isNotNull() for each in arguments)), result)


def _is_negative_zero(number: Column) -> Column:
    return (number == 0) & (F.pow(number, -1) < 0)


def comparable(number: Column) -> Column:
    """Give what a double is compared, sorted and grouped by. To Pig, unlike Spark, -0.0 is less than 0.0."""
    return F.when(
        number.isNotNull(), F.struct(number.alias("number"), (~_is_negative_zero(number)).alias("sign"))
    )


def divide(left: Column, right: Column) -> Column:
    """Divide doubles. By 0.0 that gives null, but by -0.0 an infinity."""
    return F.when(_is_negative_zero(right), left * float("-inf")).otherwise(F.try_divide(left, right))


def remainder(left: Column, right: Column) -> Column:
    """`%` of whole numbers. As in Pig, a divisor of 0 fails the job, where Spark would give null."""
    return F.when(left.isNotNull() & (right == 0), F.raise_error("% 0 has no result")).otherwise(left % right)


def MAX(number: Column) -> Column:
    """Aggregate the greatest double, where 0.0 is greater than -0.0."""
    most = F.max(number)
    return F.when(F.bool_or((number == 0) & ~_is_negative_zero(number)) & (most == 0), F.abs(most)).otherwise(
        most
    )


def MIN(number: Column) -> Column:
    """Aggregate the least double. As in Java, NaN wins."""
    return -MAX(-number)


def flatten(bag: Column) -> Column:
    """FLATTEN. An empty bag drops the row, but a null one keeps it."""
    return F.inline(F.coalesce(bag, F.array(F.lit(None))))


def text(value: Column) -> Column:
    """Cast a value from Elephant Bird's loader to chararray. As in Pig, a map or a bag fails the job."""
    return F.when(value.startswith(BOX), F.raise_error("can't cast a map or a bag to chararray")).otherwise(
        value
    )


def parse(text: Column, type: str, source: Literal["chararray", "bytearray", "json"] = "chararray") -> Column:
    """Cast text to `boolean`, `int`, `long`, `float` or `double`.

    Args:
        source: What the text is to Pig, which has slightly different rules for each. Text that doesn't
            convert gives null, except that a number from JSON has to fit.
    """
    text = text.cast("string")
    if type == "boolean":
        return F.when(F.lower(text).isin("true", "false"), F.lower(text) == "true")
    if source == "bytearray" and type == "long":
        text = F.regexp_replace(text, r"[lL][\x00- ]*\z", "")
    number = F.when(
        ~text.rlike(_ONLY_SPARKS_NUMBERS), text.try_cast("float" if type == "float" else "double")
    )
    if type in ("int", "long"):
        number = _whole_number(text, number, type, source)
    if source != "json":
        return number
    failure = F.format_string(
        f'can\'t cast "%s" to {type}; cast it to chararray first, as Pig needs too', text
    )
    return F.coalesce(number, F.when(text.isNotNull(), F.raise_error(failure)))


def _whole_number(text: Column, as_double: Column, type: str, source: str) -> Column:
    limit = 2.0 ** (31 if type == "int" else 63)
    if source == "bytearray":
        digits = F.regexp_extract(text, r"\A[\x00- ]*([-+]?[0-9]+)[\x00- ]*\z", 1)
        fits = (as_double > -limit - 1) & (as_double < limit if type == "int" else as_double <= limit)
        return F.coalesce(digits.try_cast(type), F.when(fits, as_double.cast(type)))
    # Java reads the digits of any script, and so does Spark for a decimal.
    exact = F.when(text.rlike(r"\A[-+]?\p{Nd}+\z"), text.try_cast("decimal(38,0)").try_cast(type))
    if source == "json":
        return exact
    return F.coalesce(exact, F.when(F.isnan(as_double) | (as_double <= limit), as_double.cast(type)))


def length(text: Column) -> Column:
    """Count UTF-16 units, as Java does."""
    return F.length(F.regexp_replace(text, _BEYOND_ONE_UNIT, "xx"))


def SUBSTRING(text: Column, start: Column | int, end: Column | int) -> Column:
    """Cut text by UTF-16 units. Half of an emoji becomes `?`, which is how Pig writes it."""
    start, end = F.lit(start), F.lit(end)
    units = F.hex(F.encode(text, "UTF-16BE")).substr(start * 4 + 1, (F.least(end, length(text)) - start) * 4)
    by_units = F.decode(F.unhex(F.regexp_replace(units, "^D[C-F]..|D[89AB]..$", "003F")), "UTF-16BE")
    part = F.when(text.rlike(_BEYOND_ONE_UNIT), by_units).otherwise(text.substr(start + 1, end - start))
    return F.when((start >= 0) & (start <= end) & (start <= length(text)), part)


def INDEXOF(text: Column, wanted: Column) -> Column:
    """Find the first place of `wanted`, in UTF-16 units from 0. It is -1 if there is none."""
    position = F.position(wanted, text)
    return choose(position == 0, F.lit(-1), otherwise=length(F.left(text, position - 1)))


def LAST_INDEX_OF(text: Column, wanted: Column) -> Column:
    """Find the last place of `wanted`, in UTF-16 units from 0. It is -1 if there is none."""
    from_end = INDEXOF(F.reverse(text), F.reverse(wanted))
    return F.when(from_end < 0, -1).otherwise(length(text) - from_end - length(wanted))


def REGEX_EXTRACT(text: Column, pattern: str, group: int) -> Column:
    """Give null where nothing matches, and not empty text."""
    return F.when(text.rlike(pattern), F.regexp_extract(text, pattern, group))


def REGEX_EXTRACT_ALL(text: Column, pattern: str, groups: int) -> Column:
    """Give an array of a pattern's groups, or null unless it matches the whole text."""
    whole = rf"\A(?:{pattern})\z"
    return F.when(
        text.rlike(whole), F.array(*(F.regexp_extract(text, whole, at + 1) for at in range(groups)))
    )


def STRSPLIT(text: Column, pattern: str) -> Column:
    """Split text as Java does, which drops the empty parts at the end."""
    parts = F.split(text, pattern, -1)
    empty_at_end = F.array_position(F.transform(F.reverse(parts), lambda part: part != ""), True) - 1
    kept = F.when(empty_at_end < 0, 0).otherwise(F.array_size(parts) - empty_at_end).cast("int")
    return F.when(text == "", parts).otherwise(F.slice(parts, 1, kept))


def FLOOR(number: Column) -> Column:
    """Round down to a double, where Spark's `floor` gives a long."""
    nearest = F.rint(number)
    return F.when(nearest > number, nearest - 1).otherwise(nearest)


def CEIL(number: Column) -> Column:
    """Round up to a double, where Spark's `ceil` gives a long."""
    return -FLOOR(-number)


def ROUND(number: Column, type: str) -> Column:
    """Round to an `int` or a `long`, with halves going upward."""
    below = FLOOR(number)
    return F.when(~F.isnan(number - below) & (number - below >= 0.5), below + 1).otherwise(below).cast(type)


def logarithm(number: Column, result: Column, pole: float = 0) -> Column:
    """Give -Infinity and NaN as Java does, where Spark's logarithm `result` is null."""
    return F.when(number == pole, float("-inf")).when(number < pole, float("nan")).otherwise(result)


def ToDate(text: Column, pattern: str) -> Column:
    """Read a time by one of Spark's patterns. As in Pig, text that doesn't fit fails the job."""
    failure = F.format_string('ToDate can\'t read "%s"', text)
    return F.coalesce(
        F.try_to_timestamp(text, F.lit(pattern)), F.when(text.isNotNull(), F.raise_error(failure))
    )
