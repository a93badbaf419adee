"""Chooses how Spark works out a MATCHES."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from pigjson._java import automaton
from pigjson._plan import nodes
from pigjson._plan.nodes import Operation, uncast
from pigjson._schema.types import Scalar
from pigjson._targets.code import COMPARISON, Code
from pigjson._targets.spark.printing.choices import Choice, Native
from pigjson._targets.spark.printing.columns import Col
from pigjson._targets.spark.printing.forms.constants import group_count
from pigjson._targets.spark.printing.target import Dialect
from pigjson._targets.text import call, string

# Text in which no character means anything to a regular expression.
_WORDS = r"[\w !#%',/:;<=>@~-]+"


def matches(operation: Operation, operands: Sequence[Choice], dialect: Dialect) -> Choice:
    pattern = uncast(operation.operands[1])
    constant = pattern.value if isinstance(pattern, nodes.Constant) else None
    if isinstance(constant, str) and (write := _without_regex(constant) or _with_regex(constant)):
        return Native(Scalar.BOOLEAN, operands[:1], write)
    test = Native(Scalar.BOOLEAN, operands, _by_any_pattern)
    if isinstance(pattern, nodes.Constant | nodes.Placeholder):
        return dialect.require("MATCHES", "Pig reads a simple pattern by rules of its own", test)
    return test


def _without_regex(pattern: str) -> Callable[[Col], str | Code] | None:
    """Write a pattern that has only words, with `|` or with `.*`. There Pig's `.` takes a line break too."""
    if re.fullmatch(_WORDS, pattern):
        return lambda text: Code(f"{text.atom} == {string(pattern)}", COMPARISON)
    if re.fullmatch(rf"{_WORDS}(\|{_WORDS})+", pattern):
        return _method("isin", *pattern.split("|"))
    parts = pattern.split(".*")
    if not any(parts) or not all(re.fullmatch(_WORDS, part) for part in parts if part):
        return None
    match parts:
        case [start, ""]:
            return _method("startswith", start)
        case ["", end]:
            return _method("endswith", end)
        case ["", middle, ""]:
            return _method("contains", middle)
    return None if "%" in pattern or "_" in pattern else _method("like", "%".join(parts))


def _with_regex(pattern: str) -> Callable[[Col], str] | None:
    """Write the regular expression of Java's that matches just what MATCHES does, if there is one."""
    if group_count(pattern) is None:
        return None
    if automaton.as_python(pattern) is None:
        return _method("rlike", rf"\A(?:{pattern})\z")
    return _method("rlike", rf"(?s)\A(?:{pattern})\z") if automaton.reads_as_java_does(pattern) else None


def _method(name: str, *arguments: str) -> Callable[[Col], str]:
    return lambda text: call(f"{text.atom}.{name}", *map(string, arguments))


def _by_any_pattern(text: Col, pattern: Col) -> str:
    return call(
        "F.rlike", text.column, call("F.concat", r'F.lit(r"\A(?:")', pattern.column, r'F.lit(r")\z")')
    )
