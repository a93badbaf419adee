"""Chooses Spark's own operators for Pig's."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs

from pigjson._plan import nodes
from pigjson._plan.nodes import Expression, Operation, uncast
from pigjson._plan.types import FLOATS, INTEGERS, NUMBERS, UNTYPED
from pigjson._schema.types import Scalar
from pigjson._targets.code import AND, ATOM, COMPARISON, OR, PRODUCT, SUM, UNARY, Code
from pigjson._targets.spark.printing.casts import by_spark
from pigjson._targets.spark.printing.choices import (
    UNREMARKED,
    ZEROS,
    Chain,
    Choice,
    General,
    Native,
    NotNative,
    member_of,
)
from pigjson._targets.spark.printing.columns import Col, col
from pigjson._targets.spark.printing.matching import matches
from pigjson._targets.spark.printing.target import Dialect
from pigjson._targets.spark.shapes import Entries, Keys, Shape, Special, Struct, ddl, is_its_own_key
from pigjson._targets.text import call, string

BOOLEAN = Scalar.BOOLEAN


def operation_of(operation: Operation, operands: Sequence[Choice], dialect: Dialect) -> Choice:
    match operation.operator:
        case "is null":
            return Native(BOOLEAN, operands, lambda value: f"{value.atom}.isNull()")
        case "is not null":
            return Native(BOOLEAN, operands, lambda value: f"{value.atom}.isNotNull()")
        case "lookup":
            return _lookup(operation, operands, dialect)
        case "case":
            return _case(operation, operands, dialect)
    chosen = _on_values(operation, operands, dialect)
    return (
        chosen if _is_sound(operation, operands) else dialect.require(operation.operator, UNREMARKED, chosen)
    )


def _on_values(operation: Operation, operands: Sequence[Choice], dialect: Dialect) -> Choice:
    match operator := operation.operator:
        case "not" | "negate":
            sign = "~" if operator == "not" else "-"
            return Native(operands[0].shape, operands, lambda value: Code(sign + value.atom, UNARY))
        case "and":
            return Native(BOOLEAN, operands, lambda *tests: _logic("&", AND, tests))
        case "or":
            return Native(BOOLEAN, operands, lambda *tests: _logic("|", OR, tests))
        case "+" | "-" | "*" | "/" | "%":
            return _arithmetic(operation, operands, dialect)
        case "matches":
            return matches(operation, operands, dialect)
    return _comparison(operation, operands, dialect)


def _constant(value: Expression) -> object:
    inner = uncast(value)
    return inner.value if isinstance(inner, nodes.Constant) else None


def _is_sound(operation: Operation, operands: Sequence[Choice]) -> bool:
    """Whether the operands have one shape, for which Spark's operators mean what Pig's do."""
    shapes = {Scalar.CHARARRAY if each.shape is Special.JSON else each.shape for each in operands}
    shapes -= {Special.NULL}
    is_typed = operation.operands[0].type not in (UNTYPED, Scalar.CHARARRAY)
    if len(shapes) > 1 or (is_typed and any(each.shape is Special.JSON for each in operands)):
        return False
    return all(is_its_own_key(each, is_for_order=True) or each in FLOATS for each in shapes)


def _logic(sign: str, level: int, tests: Sequence[Col]) -> Chain:
    start, *others = (each.atom if each.code.is_literal else each.code.within(UNARY) for each in tests)
    return Chain(start, [f" {sign} {each}" for each in others], level)


def _infix(operator: str, operands: Sequence[Choice], level: int, shape: Shape) -> Native:
    def write(first: Col, *others: Col) -> Chain:
        # Python hands `1 - column` to the column. Beside a comparison, linters would have it turned round.
        is_reflected = level >= SUM and first.shape in NUMBERS and not others[0].code.is_literal
        needs_lit = first.code.is_literal and not is_reflected
        start = first.atom if needs_lit else first.code.within(max(level, SUM))
        # Linters take `== True` for a mistake.
        texts = [
            each.column if each.code.text in ("True", "False") else each.code.within(max(level + 1, SUM))
            for each in others
        ]
        return Chain(start, [f" {operator} {each}" for each in texts], level)

    return Native(shape, operands, write)


def _called(function: str, arguments: Sequence[Choice], shape: Shape) -> Native:
    return Native(shape, arguments, lambda *parts: call(function, *(part.column for part in parts)))


def _by_helper(name: str, arguments: Sequence[Choice], shape: Shape) -> Native:
    return attrs.evolve(_called(f"pig.{name}", arguments, shape), needs=(name,))


def _arithmetic(operation: Operation, operands: Sequence[Choice], dialect: Dialect) -> Choice:
    operator, type_ = operation.operator, operation.type
    assert isinstance(type_, Scalar)
    divisor = _constant(operation.operands[-1])
    is_safe = isinstance(divisor, int | float) and divisor not in (0, -1)
    infix = _infix(operator, operands, SUM if operator in "+-" else PRODUCT, type_)
    if operator == "%" and type_ is Scalar.BIGINTEGER:  # Java's `mod` is never negative
        return dialect.require(operator, UNREMARKED, _called("F.pmod", operands, type_))
    if operator == "%" and type_ in INTEGERS and not divisor:
        lenient = attrs.evolve(infix, difference=General("x % 0 gives null, where Pig fails"))
        return dialect.first("%", _by_helper("remainder", operands, type_), lenient)
    if operator != "/":
        return infix  # jobs turn Spark's ANSI mode off, so integers wrap
    if is_safe and type_ in (Scalar.INT, *FLOATS):
        quotient = infix
    elif type_ in INTEGERS:
        left, right, div = operands[0], operands[1], col('"div"', Scalar.CHARARRAY)
        quotient = _called("F.call_function", [div, left, right], type_)
    else:
        tried = attrs.evolve(_called("F.try_divide", operands, type_), difference=ZEROS)
        quotient = dialect.first("/", _by_helper("divide", operands, type_), tried)
    return quotient if type_ in (Scalar.LONG, Scalar.DOUBLE) else by_spark(quotient, type_)


def _comparison(operation: Operation, operands: Sequence[Choice], dialect: Dialect) -> Choice:
    def compared(values: Sequence[Choice]) -> Native:
        if operation.operator == "in":
            return Native(BOOLEAN, values, _is_in)
        return _infix(operation.operator, values, COMPARISON, BOOLEAN)

    if len(operands) == 2 and all(isinstance(each.shape, Struct) for each in operands):
        left, right = operands
        if left.shape != right.shape:  # Spark 3.5 compares only structs whose fields have the same names
            type_ = string(ddl(left.shape))
            return compared([left, Native(left.shape, [right], lambda it: f"{it.atom}.cast({type_})")])
    if not any(each.shape in FLOATS for each in operands) or _ignores_signs_of_zero(operation):
        return compared(operands)
    comparable = [_by_helper("comparable", [each], each.shape) for each in operands]
    return dialect.first(
        operation.operator,
        attrs.evolve(compared(comparable), needs=("comparable",)),
        attrs.evolve(compared(operands), difference=ZEROS),
    )


def _is_in(value: Col, *others: Col) -> str:
    return call(f"{value.atom}.isin", *(each.code.text for each in others))


def _lookup(operation: Operation, operands: Sequence[Choice], dialect: Dialect) -> Choice:
    (holder, key), constant = operands, _constant(operation.operands[1])
    match holder.shape:
        case Keys(members):
            return next(member_of(holder, name, shape) for _, name, shape in members if name == constant)
        case Entries(shape) if key.shape is Scalar.CHARARRAY:
            return Native(shape, operands, _subscript)
        case Scalar.CHARARRAY | Special.JSON:
            as_map = Native(
                Entries(Scalar.CHARARRAY),
                [holder],
                lambda it: call("F.from_json", it.name, '"map<string,string>"'),
            )
            return dialect.require(
                "this look-up", UNREMARKED, Native(Scalar.CHARARRAY, [as_map, key], _subscript)
            )
    raise NotNative("this look-up")


def _subscript(holder: Col, key: Col) -> str:
    return f"{holder.atom}[{key.code.text}]"


def _case(operation: Operation, operands: Sequence[Choice], dialect: Dialect) -> Choice:
    *branches, otherwise = operands
    shapes = {each.shape for each in (*branches[1::2], otherwise)} - {Special.NULL}
    if shapes == {Special.JSON, Scalar.CHARARRAY}:
        shapes = {Special.JSON}
    if len(shapes) > 1 or any(test.shape not in (BOOLEAN, Special.NULL) for test in branches[::2]):
        raise NotNative("a choice between values of different kinds")
    shape = shapes.pop() if shapes else Special.NULL
    last = uncast(operation.operands[-1])
    has_otherwise = not (isinstance(last, nodes.Constant) and last.value is None)

    def when(*parts: Col) -> Chain:
        pairs = zip(parts[:-1:2], parts[1::2], strict=True)
        links = [f".when({test.column}, {result.code.text})" for test, result in pairs]
        ending = f".otherwise({parts[-1].code.text})" if has_otherwise else ""
        return Chain(f"F{links[0]}", [*links[1:], ending], ATOM)

    def choose(*parts: Col) -> str:
        columns = [part.column for part in parts]
        return call(
            f"{dialect.helper_prefix}choose", *columns[:-1], otherwise=columns[-1] if has_otherwise else None
        )

    tests = operation.operands[:-1:2]
    # After the last condition, null and false come to the same if there is no ELSE.
    if all(map(_is_never_null, tests if has_otherwise else tests[:-1])):
        return Native(shape, operands, when)
    return Native(shape, operands, choose, ("choose",))


def _is_never_null(test: Expression) -> bool:
    if not isinstance(test, Operation):
        return False
    is_logic = test.operator in ("and", "or", "not")
    return (
        all(map(_is_never_null, test.operands)) if is_logic else test.operator in ("is null", "is not null")
    )


def _ignores_signs_of_zero(operation: Operation) -> bool:
    """Whether a comparison of doubles gives the same, whether or not -0.0 is less than 0.0."""
    left, *right = map(_constant, operation.operands)
    if left or all(right):
        return True
    is_positive_zero = isinstance(right[0], int | float) and math.copysign(1, right[0]) > 0
    return is_positive_zero and operation.operator in (">", "<=")
