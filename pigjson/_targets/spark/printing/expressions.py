"""The pass that chooses how each expression is worked out: by Spark if it can be, and else otherwise."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from pigjson._functions.aggregates import element_type
from pigjson._plan import nodes
from pigjson._plan.expressions import literal_type
from pigjson._plan.nodes import Expression, Step, uncast
from pigjson._plan.types import NUMBERS, UNTYPED, fields_in
from pigjson._plan.walking import shared_in
from pigjson._rewrites.first_rows import few_rows
from pigjson._rewrites.folds import counted_distinct_column
from pigjson._schema.types import Scalar, Type
from pigjson._targets.spark.printing.casts import HELD_OTHERWISE, cast, null_of
from pigjson._targets.spark.printing.choices import (
    UNREMARKED,
    ZEROS,
    Choice,
    Native,
    NotNative,
    Parameter,
    Variable,
    cell_of,
    is_literal,
    member_of,
    reshaped,
)
from pigjson._targets.spark.printing.columns import Col, Scope, col, literal_col, scope_inside
from pigjson._targets.spark.printing.containers import row_name, struct_of_choices, transformed
from pigjson._targets.spark.printing.functions import call_of, forms_of
from pigjson._targets.spark.printing.operators import operation_of
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.spark.shapes import (
    HELD_AS_TEXT,
    Cells,
    Entries,
    Shape,
    Special,
    Struct,
    Tuples,
    ddl,
    is_its_own_key,
    native_shape,
)
from pigjson._targets.text import call, is_python_name, literal, string
from pigjson._values.casts import caster
from pigjson._values.rows import spark_names
from pigjson._writers.pig_text import dump_text

_GUARDING = ("and", "or", "case")
_TWICE = "a value that is used twice is worked out twice"


def column_of(value: Expression, scope: Scope, target: Target) -> Col:
    """Choose how to work out an expression that stands alone, and print that."""
    return target.column(Chooser([value], target).value(value, scope))


class Chooser:
    """Chooses for the expressions of one step. It adds nothing to the function's text."""

    def __init__(self, values: Sequence[Expression], target: Target) -> None:
        self._target, self._dialect = target, target.dialect
        self._shared = shared_in(values)
        self._variables: dict[tuple[Expression, int], Choice] = {}
        #: Whether a value that depends on chance is used twice. Spark would work it out twice.
        self._shares_chance = not all(value.is_pure for value in self._shared)

    def value(self, value: Expression, scope: Scope) -> Choice:
        """Choose for a value. Where no UDF may be called, NotNative leaves it to the value around it."""
        if (key := (value, id(scope.columns))) in self._variables:
            return self._variables[key]
        try:
            chosen = self._native(value, scope)
            if not value.is_pure:
                chosen = self.unless_twice(chosen)
        except NotNative as lack:
            if not scope.allows_python:
                raise
            chosen = self._dialect.other_value(value, scope, str(lack))
        alias = self._target.text.script.local_names.get(value)
        if (alias or value in self._shared) and not is_literal(chosen) and scope.outer is None:
            chosen = self._variables[key] = Variable(chosen.shape, alias or "value", chosen)
        return chosen

    def unless_twice(self, chosen: Choice) -> Choice:
        return self._dialect.require("a shared value", _TWICE, chosen) if self._shares_chance else chosen

    def _native(self, value: Expression, scope: Scope) -> Choice:
        match value:
            case nodes.Constant():
                return self._constant(value.value, value.type)
            case nodes.Placeholder():
                return Parameter(self._dialect.shape_of(value.type), value)
            case nodes.Column():
                return _member(scope.whole, value.position) if scope.whole else scope.columns[value.position]
            case nodes.Member(holder=nodes.OnlyRow(relation=relation)):
                return self._scalar(relation, value.key, scope)
            case nodes.Member():
                return _member(self.value(value.holder, scope), value.key)
            case nodes.Projection():
                return self._projection(value, scope)
            case nodes.Cast(value=nodes.Constant() as number) if {value.type, number.type} <= set(NUMBERS):
                return self._constant(caster(value.type)(number.value), value.type)
            case nodes.Cast():
                return cast(self.value(value.value, scope), value.value.type, value.type, self._target)
            case nodes.Operation():
                return operation_of(value, self._operands(value, scope), self._dialect)
            case nodes.Call():
                return self._call(value, scope)
            case nodes.Nested():
                return self._nested(value.relation, scope)
            case nodes.Outer() if scope.outer:
                return self.value(value.value, scope.outer._replace(allows_python=False))
            case nodes.RestOfRow() | nodes.OnlyRow() | nodes.Outer():
                raise NotNative("a whole row without a schema")
        assert_never(value)

    def _constant(self, value: object, type_: Type) -> Choice:
        if value is None:
            return null_of(type_, self._dialect)
        shape = self._dialect.shape_of(type_)
        text = string(dump_text(value)) if type_ in HELD_AS_TEXT else literal(value)
        code = f"F.lit({text}).cast({string(ddl(shape))})"
        if type_ in HELD_AS_TEXT:
            typed = Native(shape, [], lambda: code, difference=HELD_OTHERWISE[type_])
            return typed if self._dialect.accepts(typed) else literal_col(text, Special.BOXED)
        return literal_col(text, shape) if literal_type(value) is type_ else col(code, shape)

    def _operands(self, operation: nodes.Operation, scope: Scope) -> list[Choice]:
        guarded = scope._replace(allows_python=False) if operation.operator in _GUARDING else scope
        first, *others = operation.operands
        operands = [self.value(first, scope), *(self.value(each, guarded) for each in others)]
        # Spark widens a whole number by itself, if another operand has the wider type.
        is_widened = [_is_widened_whole_number(each) for each in operation.operands]
        if operation.operator == "case" or all(is_widened):
            return operands
        return [
            reshaped(self.value(uncast(value), scope), chosen.shape)
            if skips and chosen.shape in NUMBERS
            else chosen
            for value, chosen, skips in zip(operation.operands, operands, is_widened, strict=True)
        ]

    def _scalar(self, relation: Step, key: int | str, scope: Scope) -> Choice:
        shape = self._target.shapes[relation]
        if scope.outer or not isinstance(shape, Struct) or not isinstance(key, int):
            raise NotNative("a scalar in this place")
        _, name, inner = shape.members[key]
        return self._dialect.only_value(self._target.text.variables[relation], string(name), inner)

    def _bag(self, value: Expression, scope: Scope) -> tuple[Choice, Col, Scope]:
        """Choose for a bag, and give the argument of a function of its rows and the scope inside that."""
        bag = self.value(value, scope._replace(allows_python=False))
        if not isinstance(bag.shape, Tuples):
            raise NotNative("an operator on an untyped bag")
        row = col(row_name("inner_row" if scope.outer else "row", self._target), bag.shape.row)
        return bag, row, scope_inside(row, fields_in(value.type) or None, scope)

    def _projection(self, value: nodes.Projection, scope: Scope) -> Choice:
        bag, row, inside = self._bag(value.bag, scope)
        picked: dict[int, Choice]
        if inside.whole:
            picked = {at: _member(inside.whole, key) for at, key in enumerate(value.keys)}
        else:  # a field that nothing uses may have been left out of the bag
            picked = {at: inside.columns[key] for at, key in enumerate(value.keys) if key in inside.columns}
            picked = picked or {0: null_of(UNTYPED, self._dialect)}
        new_row = struct_of_choices(fields_in(value.type), picked)
        is_the_same = new_row.shape == row.shape and list(value.keys) == sorted(picked)
        return bag if is_the_same else transformed(bag, row, new_row)

    def _call(self, value: nodes.Call, scope: Scope) -> Choice:
        function, shape = value.function, self._dialect.shape_of(value.type)
        forms = forms_of(function)
        if column := counted_distinct_column(value):
            return self._distinct_count(value, column, scope)
        if not (any(forms) or (function.code and not scope.outer)):
            raise NotNative(function.name)
        if value.type is Scalar.DATETIME and not self._target.is_in_utc:
            raise NotNative(f"{function.name} in another time zone than UTC")
        if function.code:
            name, arguments = (
                self._target.declared[function.code](self._target.text),
                [self.value(each, scope) for each in value.arguments],
            )
            udf = Native(shape, arguments, lambda *parts: call(name, *(part.name for part in parts)))
            return self._dialect.require(function.name, UNREMARKED, udf)
        arguments = [self._argument(value, each, scope) for each in value.arguments]
        return call_of(
            value, forms, arguments, arguments[2].shape if function.picks_rows else shape, self._dialect
        )

    def _distinct_count(self, count: nodes.Call, column: nodes.Projection, scope: Scope) -> Choice:
        bag, row, inside = self._bag(column.bag, scope)
        (key,) = column.keys
        if not isinstance(row.shape, Struct) or key not in inside.columns:
            raise NotNative("Distinct of a bag without a schema")
        name, shape = next((name, shape) for position, name, shape in row.shape.members if position == key)

        def write(values: Col) -> str:
            distinct = call("F.array_distinct", values.name)
            counted = call("F.array_compact", distinct) if count.function.counts == "values" else distinct
            return f'F.array_size({counted}).cast("long")'

        return self._comparing(
            [shape], "DISTINCT", Native(Scalar.LONG, [member_of(bag, name, Cells(shape))], write)
        )

    def _argument(self, call_: nodes.Call, argument: Expression, scope: Scope) -> Choice:
        chosen, fold = self.value(argument, scope), call_.function.fold
        what = f"{call_.function.name} of an untyped value"
        if chosen.shape is Special.NULL or (
            fold and call_.type is Scalar.DOUBLE and element_type(call_) is UNTYPED
        ):
            raise NotNative(what)
        is_text = chosen.shape is Special.JSON and argument.type is Scalar.CHARARRAY
        is_counted = fold and (fold(call_).counts_rows or call_.function.counts)
        if chosen.shape == native_shape(argument.type) or is_text:
            return chosen
        if is_counted and isinstance(chosen.shape, Tuples | Entries):
            return chosen
        return self._dialect.require(what, UNREMARKED, chosen)

    def _nested(self, step: Step, scope: Scope) -> Choice:
        if isinstance(step, nodes.Cross):
            raise NotNative("CROSS inside a FOREACH")
        source = step.inputs[0].expressions[0]
        bag, row, inside = self._bag(source, scope)
        if not isinstance(uncast(source), nodes.Nested):  # a nested operator takes null for an empty bag
            bag = Native(bag.shape, [bag], lambda rows: call("F.coalesce", rows.name, "F.array()"))
        match step:
            case nodes.Filter():
                return Native(
                    bag.shape,
                    [bag, self.value(step.condition, inside)],
                    lambda rows, test: call("F.filter", rows.name, f"lambda {row.column}: {test.column}"),
                )
            case nodes.Select() if step.fields and not any(item.is_flattened for item in step.items):
                values = {at: self.value(item.value, inside) for at, item in enumerate(step.items)}
                return transformed(bag, row, struct_of_choices(step.fields, values))
            case nodes.Limit():
                parts = [bag, self._length(step, inside)]
                return Native(
                    bag.shape, parts, lambda rows, most: call("F.slice", rows.name, "1", most.code.text)
                )
            case nodes.Distinct():
                distinct = Native(
                    bag.shape, [bag], lambda rows: f"F.array_sort(F.array_distinct({rows.name}))"
                )
                return self._comparing([row.shape], "DISTINCT", distinct)
            case nodes.Order() if not inside.whole:
                return self._sorted(bag, step, inside)
        raise NotNative("FLATTEN or a missing schema inside a FOREACH")

    def _length(self, step: nodes.Limit, inside: Scope) -> Choice:
        if (count := few_rows(step)) is not None:
            return literal_col(str(count), Scalar.INT)
        most = self.value(step.count, inside)
        return Native(Scalar.INT, [most], lambda it: f'F.greatest({it.column}, F.lit(0)).cast("int")')

    def _sorted(self, bag: Choice, step: nodes.Order, inside: Scope) -> Choice:
        names, directions, shapes = spark_names(step.fields or ()), dict[str, str](), []
        for key in step.keys:
            if not isinstance(key.value, nodes.Column) or not is_python_name(names[key.value.position]):
                raise NotNative("this ORDER inside a FOREACH")
            shapes.append(inside.columns[key.value.position].shape)
            directions.setdefault(names[key.value.position], '"desc"' if key.is_descending else '"asc"')
        helper = f"{self._dialect.helper_prefix}sorted_rows"
        ordered = Native(
            bag.shape, [bag], lambda rows: call(helper, rows.column, **directions), ("sorted_rows",)
        )
        return self._comparing(shapes, "ORDER", ordered)

    def _comparing(self, keys: Sequence[Shape], operator: str, chosen: Choice) -> Choice:
        if all(is_its_own_key(shape, is_for_order=True) for shape in keys):
            return chosen
        difference = f"in a nested {operator}, the order inside a bag counts"
        has_bag = any("array<" in ddl(shape) for shape in keys)
        return self._dialect.require(operator, difference if has_bag else ZEROS, chosen)


def _member(holder: Choice, key: int | str) -> Choice:
    match holder.shape:
        case Struct(members):
            for position, name, shape in members:
                if position == key:
                    return member_of(holder, name, shape)
        case Cells(cell) if isinstance(key, int):
            return cell_of(holder, key, cell)
    raise NotNative("a field of a value without a schema")


def _is_widened_whole_number(value: Expression) -> bool:
    if not (isinstance(value, nodes.Cast) and value.is_implicit):
        return False
    return value.value.type in (Scalar.INT, Scalar.LONG) and value.type in (Scalar.LONG, Scalar.DOUBLE)
