"""Fills in the Spark forms of functions, from the tables in `forms`."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import partial
from string import Formatter
from types import SimpleNamespace
from typing import NamedTuple

import attrs

from pigjson._plan.interfaces import Function
from pigjson._plan.nodes import Call
from pigjson._targets.code import ATOM, COMPARISON, Code
from pigjson._targets.spark.printing.choices import Choice, General, Native, NotNative, is_literal
from pigjson._targets.spark.printing.columns import Col
from pigjson._targets.spark.printing.forms import Form
from pigjson._targets.spark.printing.forms.exact import EXACT, EXACT_IN_AGG
from pigjson._targets.spark.printing.forms.plain import PLAIN, PLAIN_IN_AGG, Difference
from pigjson._targets.spark.printing.target import Dialect
from pigjson._targets.spark.shapes import Shape, Struct, Tuples
from pigjson._targets.text import string


class Forms(NamedTuple):
    """What the tables have for one function."""

    exact: Form | None = None
    plain: tuple[Form, Difference] | None = None


def forms_of(function: Function, *, in_agg: bool = False) -> Forms:
    """Look a function up. One of the user's has no forms, even if it is named like a built-in one."""
    if function.code:
        return Forms()
    exact, plain = (EXACT_IN_AGG, PLAIN_IN_AGG) if in_agg else (EXACT, PLAIN)
    return Forms(exact.get(function.name), plain.get(function.name))


def suits_a_window(call: Call) -> bool:
    """Whether an aggregate's form is a single function of Spark's, as `over` needs."""
    template = _template(forms_of(call.function, in_agg=True).exact, call)
    return re.fullmatch(r"F\.\w+\(\{0(\.name)?\}\)", template or "") is not None


def call_of(call: Call, forms: Forms, arguments: Sequence[Choice], shape: Shape, dialect: Dialect) -> Native:
    """Choose a call's exact form or, if the dialect can't use that, its plain one."""
    name = call.function.name
    options = [
        (forms.exact, None),
        *([(forms.plain[0], _said(forms.plain[1], call))] if forms.plain else []),
    ]
    what = name
    for form, difference in options:
        if template := _template(form, call):
            fields = [field.partition(".") for _, field, _, _ in Formatter().parse(template) if field]
            needs = tuple(helper for start, _, helper in fields if start == "pig")
            chosen = Native(shape, arguments, partial(_filled, template, needs, dialect), needs, difference)
            if dialect.accepts(chosen):
                lacks = [_lack(arguments[int(start)], use) for start, _, use in fields if start.isdigit()]
                if not any(lacks):
                    return chosen
                what = f"{name} {next(filter(None, lacks))}"
    raise NotNative(what)


def _said(difference: Difference, call: Call) -> str:
    text = difference(call) if callable(difference) else difference
    return text if not text or isinstance(text, General) else f"in {call.function.name}, {text}"


def _lack(argument: Choice, use: str) -> str | None:
    """Say why a template can't use an argument in this way, if it can't."""
    if use == "raw" and not is_literal(argument):
        return "with an argument that isn't a constant"
    if use == "values" and _first_name(argument.shape) is None:
        return "of a bag without a schema"
    return None


def _first_name(shape: Shape) -> str | None:
    match shape:
        case Tuples(Struct([first, *_])):
            return first.name
    return None


@attrs.frozen
class _Argument:
    """An argument as a template sees it. See Form."""

    column: str
    atom: str
    name: str
    raw: str
    values: str

    @property
    def bare(self) -> str:
        return self.raw

    def __format__(self, _: str) -> str:
        return self.column


def _filled(template: str, needs: Sequence[str], dialect: Dialect, *parts: Col) -> Code:
    helpers = SimpleNamespace(**{name: dialect.helper_prefix + name for name in needs})
    arguments = [
        _Argument(
            each.column,
            each.atom,
            each.name,
            each.code.text,
            f"{each.atom}[{string(_first_name(each.shape) or '')}]",
        )
        for each in parts
    ]
    columns = [each.column for each in parts]
    code = template.format(*arguments, all=", ".join(columns), rest=", ".join(columns[1:]), pig=helpers)
    return Code(code, ATOM if _is_atom(template) else COMPARISON)


def _is_atom(template: str) -> bool:
    skeleton = "".join(text + ("x" if field else "") for text, field, _, _ in Formatter().parse(template))
    return isinstance(ast.parse(skeleton, mode="eval").body, ast.Call | ast.Subscript)


def _template(form: Form | None, call: Call) -> str | None:
    return form(call) if callable(form) else form
