"""The forms of functions on text that depend on the call."""

import re
from collections.abc import Callable

from pigjson._java.patterns import PatternError, compile_pattern
from pigjson._plan.nodes import Call
from pigjson._plan.types import NUMBERS
from pigjson._schema.types import Scalar
from pigjson._targets.spark.printing.choices import UNREMARKED, General
from pigjson._targets.spark.printing.forms import Form
from pigjson._targets.spark.printing.forms.constants import (
    constant_at,
    group_count,
    has_sure_groups,
    never_matches_nothing,
)


def sprintf(call: Call) -> str | None:
    template = constant_at(call, 0)
    if template is None or re.search("%[^a-zA-Z]*[tThH]", template) or len(call.arguments) == 1:
        return None
    if any(value.type not in (*NUMBERS[:4], Scalar.CHARARRAY, Scalar.BOOLEAN) for value in call.arguments):
        return None
    return "{pig.unless_null}(F.format_string({0.raw}, {rest}), {rest})"


def index(call: Call) -> str | None:
    return (
        "{pig.INDEXOF}({0}, {1})"
        if [value.type for value in call.arguments] == [Scalar.CHARARRAY] * 2
        else None
    )


def plain_index(call: Call) -> str:
    """Pig's INDEXOF takes a negative start for 0."""
    start = constant_at(call, 2, default=0)
    if not isinstance(start, int):
        return "F.position({1}, {0}, F.when({2.atom} < 0, 1).otherwise({2.atom} + 1)) - 1"
    return f"F.position({{1}}, {{0}}, F.lit({start + 1})) - 1" if start > 0 else "F.position({1}, {0}) - 1"


def plain_index_difference(call: Call) -> str:
    if any(value.type is not Scalar.CHARARRAY for value in call.arguments[:2]):
        return "a bytearray is searched as text, where Pig gives null"
    if len(call.arguments) > 2 and not constant_at(call, 1):
        return "an emoji counts as one character, not two, and empty text is found at 0, whatever the start"
    return "an emoji counts as one character, not two"


def replace(call: Call) -> str | None:
    groups, replacement = group_count(constant_at(call, 1)), constant_at(call, 2)
    if (
        groups is None
        or replacement is None
        or not re.fullmatch(rf"(?s)(?:[^\\$]|\\.|\$[0-{min(groups, 9)}])*", replacement)
    ):
        return None
    return "F.regexp_replace({0}, {1.raw}, {2.raw})"


def plain_replace(call: Call) -> str:
    """Pig's REPLACE gives null for a bad pattern."""
    if isinstance(pattern := constant_at(call, 1), str) and not _is_valid(pattern):
        return 'F.lit(None).cast("string")'
    return "F.regexp_replace({0}, {1}, {2})"


def plain_replace_difference(call: Call) -> str:
    if isinstance(pattern := constant_at(call, 1), str) and group_count(pattern) is None:
        return "a class inside a negated class is not read as in Java 8" if _is_valid(pattern) else UNREMARKED
    return General("A bad pattern in REPLACE fails the job")


def _is_valid(pattern: str) -> bool:
    try:
        compile_pattern(pattern)
    except PatternError:
        return False
    return True


def extract(call: Call) -> str | None:
    pattern, group = constant_at(call, 1), constant_at(call, 2)
    is_exact = (
        not call.options and has_sure_groups(pattern) and group in range((group_count(pattern) or 0) + 1)
    )
    return "{pig.REGEX_EXTRACT}({0}, {1.raw}, {2.raw})" if is_exact else None


def plain_extract(call: Call) -> str:
    groups, group = group_count(constant_at(call, 1)), constant_at(call, 2)
    if groups is not None and isinstance(group, int) and group > groups:
        return 'F.lit(None).cast("string")'
    is_whole = bool(call.options) and call.options[0].lower() == "true"
    pattern = r'r"\A(?:" + {1.raw} + r")\z"' if is_whole else "{1.raw}"
    return f'F.nullif(F.regexp_extract({{0}}, {pattern}, {{2.raw}}), F.lit(""))'


def extract_all(call: Call) -> str | None:
    groups = group_count(pattern := constant_at(call, 1))
    is_exact = groups and has_sure_groups(pattern) and not call.options
    return f"{{pig.REGEX_EXTRACT_ALL}}({{0}}, {{1.raw}}, {groups})" if is_exact else None


def plain_extract_all(call: Call) -> str | None:
    groups = range(1, (group_count(constant_at(call, 1)) or 0) + 1)
    return (
        f"F.array({', '.join(f'F.regexp_extract({{0}}, {{1.raw}}, {group})' for group in groups)})"
        if groups
        else None
    )


def split(call: Call) -> str | None:
    limit = constant_at(call, 2, default=0)
    if limit is None or not never_matches_nothing(constant_at(call, 1, default=r"\s")):
        return None
    pattern = "{1.raw}" if len(call.arguments) > 1 else r'r"\s"'
    return f"F.split({{0}}, {pattern}, {limit})" if limit else f"{{pig.STRSPLIT}}({{0}}, {pattern})"


def plain_split(call: Call) -> str:
    """Before Spark 4, `F.split` takes no column for its pattern."""
    return 'F.call_function("split", {all})' if len(call.arguments) > 1 else r'F.split({0}, r"\s")'


def as_bag(of_tuple: Callable[[Call], str | None]) -> Form:
    def form(call: Call) -> str | None:
        parts = of_tuple(call)
        return parts and f'F.arrays_zip({parts}.alias("val_0"))'

    return form


def tokenize(call: Call) -> str | None:
    if not (delimiters := constant_at(call, 1, default=' ",()*')):
        return None
    members = "".join(
        each if each.isalnum() or each in ' ",()*;:.|/_' else f"\\x{{{ord(each):x}}}" for each in delimiters
    )
    pattern = repr(f"[^{members}]+").replace("{", "{{").replace("}", "}}")
    return f'F.arrays_zip(F.regexp_extract_all({{0}}, F.lit({pattern}), 0).alias("token"))'
