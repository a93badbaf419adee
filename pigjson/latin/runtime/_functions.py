"""Pig's functions as plain functions of values. The records in `pigjson.relations` do the work."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any

from pigjson.latin.runtime._values import row_maker
from pigjson.relations._functions import FUNCTIONS, bags
from pigjson.relations._values.operators import raw_bytes
from pigjson.relations._values.rows import Bag, item

RANDOM = random.random


def on_values(name: str) -> Callable[..., Any]:
    """Give a built-in function's Python, with its rule for nulls."""
    function = FUNCTIONS[name]
    python = function.python
    assert python is not None

    def null_safe(*values: Any, **named: Any) -> Any:
        return None if None in values else python(*values, **named)

    return python if function.takes_null else null_safe


def project(bag: Bag | None, *fields: int | str, names: str | None = None) -> Bag | None:
    """`bag.(a, b)`, by name or position."""
    if bag is None:
        return None
    make_row = row_maker(
        names or tuple(field if isinstance(field, str) else f"val_{field}" for field in fields)
    )
    return [make_row([item(row, field) for field in fields]) for row in bag]


def SIZE(value: Any, *, type: str = "") -> int | None:
    return None if value is None else bags.size_of(raw_bytes(value) if type == "bytearray" else value)


def TOTUPLE(*values: Any, names: str | None = None) -> Any:
    return row_maker(names)(values)


def TOP(count: int | None, position: int | None, bag: Bag | None, order: str = "DESC") -> Any:
    return on_values("TOP")(count, position, bag, options=(order,))
