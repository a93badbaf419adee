"""Chooses one of Spark's aggregates for each fold, or else a bag and what is then done with it."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from pigjson._functions.aggregates import element_type
from pigjson._plan import nodes, steps
from pigjson._plan.lowered import Fold
from pigjson._plan.nodes import Expression, Usage
from pigjson._plan.types import INTEGERS, UNTYPED, fields_in
from pigjson._schema.types import BagType, Scalar, Type
from pigjson._targets.code import PRODUCT, Code
from pigjson._targets.spark.printing.choices import UNREMARKED, Choice, Native, NotNative
from pigjson._targets.spark.printing.columns import Col, Scope
from pigjson._targets.spark.printing.containers import struct_of_choices
from pigjson._targets.spark.printing.expressions import Chooser
from pigjson._targets.spark.printing.functions import call_of, forms_of
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.spark.shapes import Tuples, is_its_own_key
from pigjson._targets.text import call

_BLIND_TO_REPEATS = ("MIN", "MAX", "IsEmpty")


def bag_of(scope: Scope, used: Usage, conditions: Sequence[Choice] = ()) -> Choice:
    """Collect whole rows, without the fields that nothing uses."""
    kept = {position: each for position, each in scope.columns.items() if used is None or position in used}
    row = scope.whole or struct_of_choices(scope.fields or (), kept or {0: scope.columns[0]})
    return _collected(_where(conditions, row))


def aggregate_of(fold: Fold, type_: Type, used: Usage, scope: Scope, target: Target) -> Choice | None:
    """Choose the aggregate for a fold of this type. None if Spark has none; see `unfolded`."""
    try:
        return _FoldChooser(fold, scope, target).choose(type_, used)
    except NotNative:
        return None


def unfolded(fold: Fold, type_: Type, bag: Expression) -> Expression:
    """Give the expression that works a fold out from the bag of its group's rows."""
    for condition in fold.conditions:
        rows = steps.bag_rows(bag, is_open=True)
        bag = nodes.Nested(bag.type, nodes.Filter(rows.fields, rows, condition))
    if fold.values is not None:
        fields = fields_in(fold.call.arguments[0].type if fold.call else type_)
        items = tuple(nodes.Item(value, (field,)) for value, field in zip(fold.values, fields, strict=True))
        bag = nodes.Nested(BagType(fields), nodes.Select(fields, steps.bag_rows(bag, is_open=True), items))
    if fold.is_distinct:
        rows = steps.bag_rows(bag, is_open=True)
        bag = nodes.Nested(bag.type, nodes.Distinct(rows.fields, rows))
    return attrs.evolve(fold.call, arguments=(bag,)) if fold.call else bag


class _FoldChooser:
    def __init__(self, fold: Fold, scope: Scope, target: Target) -> None:
        self._fold, self._dialect, self._scope = fold, target.dialect, scope
        self._chooser = Chooser([*fold.conditions, *(fold.values or ())], target)
        self._conditions: list[Choice] = []
        for condition in fold.conditions:
            self._conditions.append(self._value(condition))
            self._scope = scope._replace(allows_python=False)

    def _value(self, value: Expression) -> Choice:
        return self._chooser.value(value, self._scope)

    def choose(self, type_: Type, used: Usage) -> Choice:
        fold, folded = self._fold, self._fold.call
        if folded is None and fold.values is None:
            return bag_of(self._scope, used, self._conditions)
        if folded is None:
            row = struct_of_choices(fields_in(type_), dict(enumerate(map(self._value, fold.values or ()))))
            return _collected(_where(self._conditions, row))
        assert folded.function.fold
        counts_rows = folded.function.fold(folded).counts_rows
        is_count = folded.function.counts is not None
        if fold.is_distinct and folded.function.name not in _BLIND_TO_REPEATS:
            return self._distinct_count(counts_rows) if is_count else self._distinct_sum(folded)
        argument: Choice
        if counts_rows:
            argument = Col(Code("True", is_literal=True), Scalar.BOOLEAN, None if self._conditions else "*")
        else:
            first = fold.values[0] if fold.values else nodes.Column(element_type(folded), 0)
            argument = self._value(first) if is_count else self._operand(first)
        forms, shape = forms_of(folded.function, in_agg=True), self._dialect.shape_of(type_)
        return call_of(folded, forms, [_where(self._conditions, argument)], shape, self._dialect)

    def _distinct_count(self, counts_rows: bool) -> Choice:
        values = self._fold.values
        columns: Sequence[Choice] = [*map(self._value, values)] if values else [*self._scope.columns.values()]
        if not columns or (len(columns) > 1 and not counts_rows):
            raise NotNative
        row = Native(UNTYPED, columns, lambda *parts: call("F.struct", *(part.name for part in parts)))
        counted = _where(self._conditions, row if counts_rows else columns[0])
        count = Native(Scalar.LONG, [counted], lambda it: call("F.count_distinct", it.name))
        is_simple = all(is_its_own_key(each.shape, is_for_order=False) for each in columns)
        return count if is_simple else self._dialect.require("DISTINCT", UNREMARKED, count)

    def _distinct_sum(self, folded: nodes.Call) -> Choice:
        """SUM or AVG, of whole numbers only. Spark would take -0.0 for 0.0, and add in another order."""
        values = self._fold.values or ()
        if folded.function.name not in ("SUM", "AVG") or len(values) != 1 or values[0].type not in INTEGERS:
            raise NotNative
        added = _where(self._conditions, self._operand(values[0]))
        if folded.function.name == "SUM":
            return Native(Scalar.LONG, [added], lambda it: call("F.sum_distinct", it.name))
        return Native(
            Scalar.DOUBLE,
            [added],
            lambda it: Code(f"F.sum_distinct({it.name}) / F.count_distinct({it.name})", PRODUCT),
        )

    def _operand(self, value: Expression) -> Choice:
        """Choose for a value that is added up or compared. An untyped one counts as a double."""
        chosen = self._value(value)
        is_sound = chosen.shape == value.type
        if value.type is UNTYPED:
            chosen = self._value(nodes.Cast(Scalar.DOUBLE, value))
        return chosen if is_sound else self._dialect.require("an untyped value", UNREMARKED, chosen)


def _collected(row: Choice) -> Choice:
    return Native(Tuples(row.shape), [row], lambda it: call("F.collect_list", it.name))


def _where(conditions: Sequence[Choice], value: Choice) -> Choice:
    """Give a value in the rows that meet all the conditions, and null in the others."""

    def write(*parts: Col) -> str:
        *tests, result = parts
        test = tests[0].column if len(tests) == 1 else " & ".join(each.atom for each in tests)
        return call("F.when", test, result.code.text)

    return Native(value.shape, [*conditions, value], write) if conditions else value
