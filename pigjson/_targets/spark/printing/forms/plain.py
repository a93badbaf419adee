"""What `--plain` writes where the exact form is missing or needs pigjson, and how that differs from Pig."""

from collections.abc import Callable
from typing import TypeAlias

from pigjson._plan.nodes import Call
from pigjson._targets.spark.printing.choices import UNREMARKED, ZEROS, General
from pigjson._targets.spark.printing.forms import Form, bags, joda, text

#: How a form differs from Pig, which may depend on the call.
Difference: TypeAlias = str | Callable[[Call], str]

_CASES = General("A few letters, such as ß and İ, change their case otherwise")
_EMPTY_PARTS = "empty parts at the end are kept"

PLAIN: dict[str, tuple[Form, Difference]] = {
    # Text
    "UCFIRST": ("F.concat(F.upper(F.left({0}, F.lit(1))), F.substr({0}, F.lit(2)))", _CASES),
    "LCFIRST": ("F.concat(F.lower(F.left({0}, F.lit(1))), F.substr({0}, F.lit(2)))", _CASES),
    "EqualsIgnoreCase": ("F.lower({0}) == F.lower({1})", _CASES),
    "SPRINTF": ("F.format_string({0.raw}, {rest})", "a null is written as null"),
    "INDEXOF": (text.plain_index, text.plain_index_difference),
    "REPLACE": (text.plain_replace, text.plain_replace_difference),
    "REGEX_EXTRACT": (text.plain_extract, "an empty group gives null"),
    "REGEX_EXTRACT_ALL": (
        text.plain_extract_all,
        "the pattern may match a part of the text, and no match gives empty text",
    ),
    "STRSPLIT": (text.plain_split, _EMPTY_PARTS),
    "STRSPLITTOBAG": (text.as_bag(text.plain_split), _EMPTY_PARTS),
    "JsonStringToMap": (
        'F.from_json({0}, "map<string,string>")',
        "numbers and nested values are written otherwise",
    ),
    "Reverse": ("F.reverse({0})", "an emoji stays whole"),
    # Numbers
    "ROUND_TO": ("F.bround({0}, {1.raw})", "halves always go to even"),
    "RANDOM": ("F.rand()", "the seed is not used"),
    "math.MAX": ("F.greatest({0}, {1})", ZEROS),
    "math.MIN": ("F.least({0}, {1})", ZEROS),
    "ATAN2": ("F.atan2({0}, {1})", ZEROS),
    # Aggregates of a bag that has been built
    "MIN": ("F.array_min({0.values})", ZEROS),
    "MAX": ("F.array_max({0.values})", ZEROS),
    # Bags, tuples and maps
    "TOMAP": (bags.plain_to_map, "a key that is null fails the job"),
    "KEYSET": ('F.arrays_zip(F.map_keys({0}).alias("val_0"))', "the order is another"),
    "VALUELIST": ('F.arrays_zip(F.map_values({0}).alias("val_0"))', "the order is another"),
    "VALUESET": ('F.arrays_zip(F.array_distinct(F.map_values({0})).alias("val_0"))', "the order is another"),
    "TOP": (bags.plain_top, "the result is sorted, and other tied rows may be in it"),
    "BagToString": (bags.plain_joined, "empty values at the start get a delimiter too"),
    "SUBTRACT": (
        "F.array_except(F.coalesce({0}, F.array()), F.coalesce({1}, F.array()))",
        "the order is another",
    ),
    # Dates
    "ToDate": (joda.to_date, joda.to_date_difference),
    "ToString": (joda.to_string, joda.to_string_difference),
    "MonthsBetween": ("{pig.whole_months}({0}, {1})", UNREMARKED),
    "YearsBetween": ('({pig.whole_months}({0}, {1}) / 12).cast("long")', UNREMARKED),
}

#: Aggregates inside `agg`, where no bag is built.
PLAIN_IN_AGG: dict[str, tuple[Form, Difference]] = {
    "MIN": ("F.min({0.name})", ZEROS),
    "MAX": ("F.max({0.name})", ZEROS),
}
