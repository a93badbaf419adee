"""COUNT, SUM and their kin. Each is a fold, so a GROUP can work it out without building the bag."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from decimal import Context, Decimal
from functools import partial, reduce
from operator import add
from typing import Any

import attrs

from pigjson._errors import PlanError
from pigjson._functions.registry import BUILTIN, function
from pigjson._java.numbers import wrap
from pigjson._plan.interfaces import Folding
from pigjson._plan.nodes import Call
from pigjson._plan.types import NEVER_TEXT, NUMBERS, UNTYPED, fields_in, unaliased
from pigjson._schema.types import Scalar, Type
from pigjson._values.casts import caster
from pigjson._values.operators import EXACT, compare, raw_bytes, refuse_stray_text
from pigjson._values.rows import Bag

_NUMBER_NAMES = ("Int", "Long", "Float", "Double", "BigInteger", "BigDecimal")
_ORDERED_NAMES = (*_NUMBER_NAMES, "String", "DateTime")
_BIG = (Scalar.BIGINTEGER, Scalar.BIGDECIMAL)
_WHOLE = (Scalar.INT, Scalar.LONG, Scalar.BIGINTEGER)
# The types whose equal values can look different, so that it shows which of them came first.
_WITH_LOOKALIKES = (Scalar.BIGDECIMAL, Scalar.DATETIME)


def element_type(call: Call) -> Type:
    """Give the type of the first field in a call's bag."""
    fields = fields_in(call.arguments[0].type)
    return fields[0].type if fields else UNTYPED


def fold_bag(folding: Folding, bag: Bag) -> Any:
    """Work an aggregate out from a whole bag."""
    values = bag if folding.counts_rows else [row[0] for row in bag if row and row[0] is not None]
    return folding.finish(reduce(folding.step, values, folding.start))


def aggregate(
    name: str,
    folding: Callable[[Type], Folding],
    result: Callable[[Type], Type],
    allowed: Iterable[Type] | None,
    *,
    package: str = BUILTIN,
    also: Iterable[str] = (),
    **traits: Any,
) -> None:
    """Register an aggregate.

    `folding` and `result` depend on the type of the values, which must be `allowed`.
    """

    def fold(call: Call) -> Folding:
        type_ = element_type(call)
        if allowed is not None and call.arguments[0].may_stray and type_ in NEVER_TEXT:
            return _without_stray_text(folding(type_), type_)
        return folding(type_)

    def refine(call: Call) -> Call:
        is_wide = len(fields_in(call.arguments[0].type)) > 1
        if allowed is not None and (is_wide or element_type(call) not in (*allowed, UNTYPED)):
            raise PlanError(
                f"{name} takes a bag of one numeric field, not {unaliased(call.arguments[0].type)}"
            )
        return attrs.evolve(call, type=result(element_type(call)))

    traits.update({"fold": fold, "refine": refine})
    register = function("bag -> long", name=name, package=package, also=also, per_call=True, **traits)
    register(lambda call: partial(fold_bag, fold(call)))


def of_doubles(folding: Folding, type_: Type) -> Folding:
    """Make a fold read untyped values as doubles. One that doesn't convert is left out."""
    if type_ is not UNTYPED:
        return folding
    to_double = caster(Scalar.DOUBLE)

    def step(state: Any, value: Any) -> Any:
        number = to_double(raw_bytes(value))
        return state if number is None else folding.step(state, number)

    return Folding(folding.start, step, folding.finish, merge=folding.merge)


def _without_stray_text(folding: Folding, type_: Type) -> Folding:
    def step(state: Any, value: Any) -> Any:
        if type(value) is str:
            refuse_stray_text(value, type_)
        return folding.step(state, value)

    return Folding(folding.start, step, folding.finish)


def _add(total: Any, value: Any) -> Any:
    if total is None:
        return value + 0.0 if isinstance(value, float) else value
    return EXACT.add(total, value) if type(value) is Decimal else total + value


def _wrapped(type_: Type, total: Any) -> Any:
    return wrap(total, 64) if isinstance(total, int) and type_ is not Scalar.BIGINTEGER else total


def _merging(step: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Give the merge of a fold whose state is one of its values, or null before the first."""
    return lambda state, other: state if other is None else step(state, other)


def counting(_type: Type) -> Folding:
    return Folding(0, lambda count, _: count + 1, int, source="{state} + 1", merge=add)


def counting_rows(type_: Type) -> Folding:
    return counting(type_)._replace(counts_rows=True)


def summing(type_: Type) -> Folding:
    folding = Folding(None, _add, partial(_wrapped, type_), merge=_merging(_add) if type_ in _WHOLE else None)
    if type_ is not Scalar.BIGDECIMAL:
        folding = folding._replace(source="{step}(None, {value}) if {state} is None else {state} + {value}")
    return of_doubles(folding, type_)


def averaging(type_: Type) -> Folding:
    def finish(state: tuple[Any, int]) -> Any:
        total, count = _wrapped(type_, state[0]), state[1]
        if not count:
            return None
        is_big = type_ in _BIG or isinstance(total, Decimal)
        return Context(prec=34).divide(total, count) if is_big else float(total) / count

    def step(state: tuple[Any, int], value: Any) -> tuple[Any, int]:
        return _add(state[0], value), state[1] + 1

    def merge(state: tuple[Any, int], other: tuple[Any, int]) -> tuple[Any, int]:
        return (_add(state[0], other[0]), state[1] + other[1]) if other[1] else state

    return of_doubles(Folding((None, 0), step, finish, merge=merge if type_ in _WHOLE else None), type_)


def lesser(least: Any, value: Any) -> Any:
    """As Java's `Math.min`, in which NaN wins and -0.0 is less than 0.0."""
    if least is None or value < least or value != value:
        return value
    return value if not value and type(value) is not int and _is_zero_before(value, least) else least


def greater(most: Any, value: Any) -> Any:
    if most is None or value > most or value != value:
        return value
    return value if not value and type(value) is not int and _is_zero_before(most, value) else most


def _is_zero_before(left: Any, right: Any) -> bool:
    return isinstance(left, float) and left == right and compare(left, right) < 0


def least(type_: Type) -> Folding:
    return _extreme_by(lesser, "<", type_)


def greatest(type_: Type) -> Folding:
    return _extreme_by(greater, ">", type_)


def _extreme_by(step: Callable[[Any, Any], Any], comparison: str, type_: Type) -> Folding:
    if type_ in (*_WHOLE, Scalar.CHARARRAY):  # their equal values are the very same, unlike 0.0 and -0.0
        comparison += "="
    stays = "{state} is not None and {state} " + comparison + " {value}"
    source = "{state} if " + stays + " else {step}({state}, {value})"
    merge = None if type_ in _WITH_LOOKALIKES else _merging(step)
    return of_doubles(Folding(None, step, lambda value: value, source=source, merge=merge), type_)


def sum_type(element: Type) -> Type:
    if element in _BIG:
        return element
    return Scalar.LONG if element in (Scalar.INT, Scalar.LONG) else Scalar.DOUBLE


def _own_type(element: Type) -> Type:
    return Scalar.DOUBLE if element is UNTYPED else element


def _mean_type(element: Type) -> Type:
    return Scalar.BIGDECIMAL if element in _BIG else Scalar.DOUBLE


aggregate("COUNT", counting, lambda _: Scalar.LONG, None, counts="values")
aggregate("COUNT_STAR", counting_rows, lambda _: Scalar.LONG, None, counts="rows")

_sum = partial(aggregate, allowed=NUMBERS, is_inexact=True, is_sum=True, keeps_finite=True)
_sum("SUM", summing, sum_type, also=[f"{name}Sum" for name in _NUMBER_NAMES])
_sum("AVG", averaging, _mean_type, also=[f"{name}Avg" for name in _NUMBER_NAMES])

_extreme = partial(aggregate, allowed=(*NUMBERS, Scalar.CHARARRAY, Scalar.DATETIME), keeps_finite=True)
_extreme("MIN", least, _own_type, also=[f"{name}Min" for name in _ORDERED_NAMES])
_extreme("MAX", greatest, _own_type, also=[f"{name}Max" for name in _ORDERED_NAMES])
