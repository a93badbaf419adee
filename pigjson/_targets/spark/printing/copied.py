"""The helpers that `--plain` copies into a job, from the modules where they are checked and tested."""

from __future__ import annotations

import ast
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pigjson._targets.formatting import Line

_MODULES = ("portable", "portable_inputs", "portable_files", "columns", "plain_columns", "tables")


class _Helper(NamedTuple):
    lines: list[Line]
    uses: set[str]


@cache
def _helpers() -> dict[str, _Helper]:
    """Read the modules' functions and constants."""
    helpers = {}
    for module in _MODULES:
        source = (files("pigjson._targets.spark.running") / f"{module}.py").read_text(encoding="utf-8")
        for node in ast.parse(source).body:
            match node:
                case ast.FunctionDef(name=name):
                    start = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                case ast.Assign(targets=[ast.Name(id=name)]):
                    start = node.lineno
                case _:
                    continue
            lines = list(map(Line, source.splitlines()[start - 1 : node.end_lineno]))
            helpers[name] = _Helper(lines, _outer_names(node))
    return helpers


def _outer_names(definition: ast.stmt) -> set[str]:
    """Give the names that a definition uses and doesn't bind itself."""
    used, own = set(), set()
    for node in ast.walk(definition):
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                used.add(name)
            case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name):
                own.add(name)
    return used - own


def with_their_needs(names: Collection[str]) -> list[str]:
    """List some helpers and those that they use, in the order of their modules."""
    helpers, wanted = _helpers(), set(names)
    while more := {use for name in wanted & helpers.keys() for use in helpers[name].uses} - wanted:
        wanted |= more
    return [name for name in helpers if name in wanted]


def copies_of(names: Collection[str]) -> list[list[Line]]:
    return [list(_helpers()[name].lines) for name in with_their_needs(names)]
