"""Pig's operators as plain functions of values. Null in gives null out."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from pigjson._java.patterns import compile_pattern
from pigjson._schema.types import Scalar
from pigjson.relations._values import operators

Binary = Callable[[Any, Any], Any]


def _nullable(operation: Binary) -> Binary:
    return lambda left, right: None if left is None or right is None else operation(left, right)


def _comparison(test: Binary) -> Binary:
    def compare(left: Any, right: Any) -> Any:
        is_plain = not isinstance(left, float | tuple | list | dict)
        return test(left, right) if is_plain else test(operators.compare(left, right), 0)

    return _nullable(compare)


eq, ne, lt, le, gt, ge = map(
    _comparison, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
)
matches = _nullable(lambda text, pattern: compile_pattern(pattern).fullmatch(text) is not None)


def not_(condition: bool | None) -> bool | None:
    return None if condition is None else not condition


def and_(*conditions: Any) -> bool | None:
    """Give false if any is, and else null if any is. A condition may be a function, called only if needed."""
    return _first(False, conditions)


def or_(*conditions: Any) -> bool | None:
    """Give true if any is, and else null if any is. A condition may be a function, called only if needed."""
    return _first(True, conditions)


def _first(decisive: bool, conditions: Iterable[Any]) -> bool | None:
    result: bool | None = not decisive
    for condition in conditions:
        value = condition() if callable(condition) else condition
        if value == decisive:
            return decisive
        if value is None:
            result = None
    return result


def when(condition: bool | None, then: Any, otherwise: Any) -> Any:
    """`(condition ? then : otherwise)`. A branch may be a function, called only if needed."""
    if condition is None:
        return None
    value = then if condition else otherwise
    return value() if callable(value) else value


def is_in(value: Any, *choices: Any) -> bool | None:
    return or_(*[eq(value, choice) for choice in choices])


def lookup(value: Any, *keys: str) -> Any:
    """`value#'a'#'b'`"""
    for key in keys:
        value = None if value is None else operators.lookup(value, key)
    return value


class Arithmetic:
    """The operators of one type of number."""

    def __init__(self, type_: Scalar) -> None:
        own = operators.ARITHMETIC[type_]
        self.add, self.subtract, self.multiply, self.divide = (_nullable(own[symbol]) for symbol in "+-*/")
        self.modulo = _nullable(own.get("%") or operators.ARITHMETIC[Scalar.LONG]["%"])

    def negate(self, value: Any) -> Any:
        return self.multiply(value, -1)

    def abs(self, value: Any) -> Any:
        return value if value is None or math.copysign(1, value) > 0 else self.negate(value)


INT, LONG = Arithmetic(Scalar.INT), Arithmetic(Scalar.LONG)
FLOAT, DOUBLE = Arithmetic(Scalar.FLOAT), Arithmetic(Scalar.DOUBLE)
BIGINTEGER, BIGDECIMAL = Arithmetic(Scalar.BIGINTEGER), Arithmetic(Scalar.BIGDECIMAL)
