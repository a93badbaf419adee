"""Compiles the steps that work on one row at a time. A run of them becomes one function."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from operator import itemgetter
from typing import Any, TypeAlias

from pigjson._engine.code import Routine, RowAtHand, tuple_source
from pigjson._engine.expressions import ExpressionCompiler, ScalarCell, outer_values
from pigjson._errors import JobError
from pigjson._functions.bags import Distinct
from pigjson._plan import nodes
from pigjson._plan.nodes import Item, SortKey, Step
from pigjson._plan.origins import Origin
from pigjson._plan.types import UNTYPED, short_name
from pigjson._schema.types import BagType, TupleType
from pigjson._storages.base import ROWS_PER_BATCH
from pigjson._values.casts import row_caster
from pigjson._values.keys import Key, has_null
from pigjson._values.operators import as_bag, flattened
from pigjson._values.rows import Bag, Tuple, names_in, python_names, row_maker
from pigjson._writers.pig_text import dump_text

RowStep: TypeAlias = nodes.Select | nodes.Filter | nodes.Assert | nodes.Sample | nodes.WithoutSchema
Scalars: TypeAlias = Mapping[Step, ScalarCell]


def compile_steps(steps: Sequence[RowStep], scalars: Scalars) -> Callable[[Bag], Iterator[Bag]]:
    """Give the function from a batch of the first step's input to batches of the last step's rows."""
    code = Routine("rows", steps[0].origin)
    compiler = StepCompiler(code, scalars)
    code.add("out = []")
    with code.block("try:"), code.block("for row in rows:"):
        at_hand = compiler.start_on("row", steps[0].input)
        for step in steps:
            at_hand = compiler.step(step, at_hand)
        code.add(f"out.append({at_hand.row})")
        if len(code.blocks) > 3:  # FLATTEN can make any number of rows of one
            code.add(f"if len(out) >= {4 * ROWS_PER_BATCH}: yield out; out = []")
    # The rows before an error come first. They may satisfy a LIMIT, wherever the batch happens to end.
    with code.block("except Exception:"):
        code.add("yield out")
        code.add("raise")
    code.add("if out: yield out")
    return code.compiled()


def evaluate(value: nodes.Expression, origin: Origin, scalars: Scalars) -> Any:
    """Work out a value that needs no row."""
    code = Routine("", origin)
    code.add(f"return {StepCompiler(code, scalars).value(value, RowAtHand([], None))}")
    return code.compiled()()


def row_count(count: int | None) -> int:
    if count is None:
        raise JobError("the limit is null")
    return max(count, 0)


class StepCompiler(ExpressionCompiler):
    """Compiles steps inside a loop over rows. A step that drops the row goes on with that loop."""

    def start_on(self, row: str, input: Step, outer: RowAtHand | None = None) -> RowAtHand:
        """Start on a row of `input` that is in the variable `row`."""
        if input.is_ragged:
            return RowAtHand(None, row, outer)
        return RowAtHand(self._unpacked(row, len(input.fields or ())), row, outer)

    def _unpacked(self, source: str, width: int) -> list[str]:
        names = [self.code.variable() for _ in range(width)]
        self.code.add(f"{tuple_source(names)} = {source}")
        return names

    def sort_keys(self, keys: Sequence[SortKey], at_hand: RowAtHand) -> list[str]:
        self.values([key.value for key in keys], at_hand)
        return [self.key(key.value, at_hand, key.is_descending, key.value.may_stray) for key in keys]

    def sort_key(self, keys: Sequence[SortKey], at_hand: RowAtHand) -> str:
        names = self.sort_keys(keys, at_hand)
        return names[0] if len(names) == 1 else tuple_source(names)

    def group_key(
        self, side: nodes.Keyed, sides: Sequence[nodes.Keyed], at_hand: RowAtHand
    ) -> tuple[str, str]:
        """Compile the value that one input of a GROUP or JOIN is keyed by, and the key that stands for it."""
        values = self.values(side.keys, at_hand)
        # All the inputs must make their keys in the same way.
        may_stray = any(key.may_stray for each in sides for key in each.keys)
        keys = [self.key(value, at_hand, may_stray=may_stray) for value in side.keys]
        if len(keys) == 1:
            return values[0], keys[0]
        return tuple_source(values), self.code.assign(tuple_source(keys))

    def has_null(self, side: nodes.Keyed, value: str) -> str:
        """Give the source that tests whether the value from `group_key` is one that matches nothing."""
        return self.call(has_null, value) if may_have_parts(side) else f"{value} is None"

    def step(self, step: RowStep, at_hand: RowAtHand) -> RowAtHand:
        """Compile a step, and give the row that comes out of it."""
        code = self.code
        code.origin = step.origin if at_hand.outer is None else code.origin
        if isinstance(step, nodes.Select):
            return self._select(step, at_hand)
        if isinstance(step, nodes.WithoutSchema):
            return RowAtHand(None, code.assign(f"tuple({at_hand.row})"), at_hand.outer)
        (test,) = self.values(step.expressions, at_hand)
        if isinstance(step, nodes.Assert):
            code.add(f"if not {test}: {self.call(_fail, at_hand.row, code.constant(step.message))}")
        elif isinstance(step, nodes.Sample):
            code.add(f"if {test} is None or {self.call(random.random)} >= {test}: continue")
        else:
            code.add(f"if not {test}: continue")
        return RowAtHand(at_hand.columns, at_hand.whole, at_hand.outer)

    def _select(self, step: nodes.Select, at_hand: RowAtHand) -> RowAtHand:
        values = self.values([item.value for item in step.items], at_hand)
        parts, loops = [], {}
        for item, value in zip(step.items, values, strict=True):
            width = len(item.fields or [None])
            nulls = tuple_source(["None"] * width)
            if not item.is_flattened:
                parts.append([value])
            elif item.has_unknown_width:
                parts.append([f"*{(name := self.code.variable())}"])
                loops[name] = self.call(flattened, value, str(width))
            elif isinstance(item.value.type, TupleType):
                parts.append(self._unpacked(f"{value} or {nulls}", width))
            else:
                parts.append([self.code.variable() for _ in range(width)])
                is_bag = isinstance(item.value.type, BagType)
                rows = (
                    f"([{nulls}] if {value} is None else {value})"
                    if is_bag
                    else self.call(flattened, value, "2")
                )
                loops[tuple_source(parts[-1])] = rows
        if len(loops) > 1:
            loops = {tuple_source(list(loops)): self.call(product, *loops.values())}
        for target, rows in loops.items():
            self.code.open(f"for {target} in {rows}:")
        return self._result_of(step, parts, at_hand.outer)

    def _result_of(self, step: nodes.Select, parts: list[list[str]], outer: RowAtHand | None) -> RowAtHand:
        columns = [name for part in parts for name in part]
        if step.conforms:
            cast = self.call(row_caster(step.fields or ()), tuple_source(columns))
            return self.start_on(self.code.assign(cast), step, outer)
        if step.fields is None and step.has_open_names:
            tuples = [part[0][1:] if part[0].startswith("*") else tuple_source(part) for part in parts]
            return RowAtHand(None, self.code.assign(self.call(_namer_of_parts(step.items), *tuples)), outer)
        if step.is_ragged:
            return RowAtHand(None, self.code.assign(tuple_source(columns)), outer)
        return RowAtHand(columns, None, outer)

    def nested(self, step: Step, at_hand: RowAtHand) -> str:
        code = self.code
        bags = [
            code.assign(self.call(as_bag, self.value(rows.expressions[0], at_hand))) for rows in step.inputs
        ]
        for value in outer_values(step):
            self.value(value, at_hand)
        match step:
            case nodes.Distinct():
                return code.assign(self.call(Distinct, bags[0]))
            case nodes.Cross():
                return code.assign(f"[sum(rows, ()) for rows in {self.call(product, *bags)}]")
            case nodes.Limit():
                count = self.value(step.count, RowAtHand([], None, at_hand))
                return code.assign(f"{bags[0]}[:{self.call(row_count, count)}]")
        result, row = code.assign("[]"), code.variable()
        with code.block(f"for {row} in {bags[0]}:"):
            inner = self.start_on(row, step.inputs[0], at_hand)
            if isinstance(step, nodes.Order):
                code.add(f"{result}.append(({self.sort_key(step.keys, inner)}, {row}))")
            else:
                assert isinstance(step, RowStep)
                code.add(f"{result}.append({self.step(step, inner).row})")
        return code.assign(self.call(in_key_order, result)) if isinstance(step, nodes.Order) else result


def may_have_parts(side: nodes.Keyed) -> bool:
    """Whether the key of one input of a GROUP or JOIN can be a tuple."""
    return len(side.keys) != 1 or isinstance(side.keys[0].type, TupleType) or side.keys[0].type is UNTYPED


def in_key_order(pairs: list[tuple[Key, Tuple]]) -> Bag:
    """Give the rows of pairs of a key and a row, sorted. Ties stay in their order."""
    return [row for _, row in sorted(pairs, key=itemgetter(0))]


def _fail(row: Tuple, message: str) -> None:
    reason = f"assertion violated by {dump_text(row)}"
    raise JobError(f"{reason}: {message}" if message else reason)


def _namer_of_parts(items: Sequence[Item]) -> Callable[..., Tuple]:
    """Give the function that joins the items' values into a row, under whatever names they bring along."""
    known = [python_names(item.fields) if item.fields else None for item in items]
    fallbacks = [short_name(item.value.name or "_") for item in items]

    def named_row(*parts: Tuple) -> Tuple:
        names: list[str] = []
        for part, own, fallback in zip(parts, known, fallbacks, strict=True):
            names += own or names_in(part) or [fallback] * len(part)
        return row_maker(tuple(names))([value for part in parts for value in part])

    return named_row
