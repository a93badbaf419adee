"""GROUP, COGROUP and DISTINCT: a table with a state for each key, which every row of that key updates.

If the table outgrows the budget, it is spilled, and later rows are sorted by key instead. Either way each
state sees its rows in the order in which they came, so the budget never changes a result.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

from pigjson._schema.types import TupleType
from pigjson.relations._engine.code import Code, Frame
from pigjson.relations._engine.operators import Operator
from pigjson.relations._engine.row_steps import Scalars, StepCompiler, in_key_order
from pigjson.relations._engine.spilling import BYTES_PER_KEY, Budget, Holder, Sorter, size_of, size_of_all
from pigjson.relations._plan import nodes
from pigjson.relations._plan.expressions import column
from pigjson.relations._plan.folds import FoldPlan, fold_plan
from pigjson.relations._plan.nodes import Keyed, Site
from pigjson.relations._storages.base import ROWS_PER_BATCH
from pigjson.relations._values.keys import has_null, sort_key
from pigjson.relations._values.rows import Bag, Tuple

#: The key's value, the bits of the inputs that have had a row, and then what each fold has so far.
State: TypeAlias = list[Any]
#: A key, and with it the number of the input, the key's value and the row.
Entry: TypeAlias = tuple[Any, tuple[int, Any, Tuple]]

_FIRST_FOLD = 2
# The number of the "input" from which a spilled state comes.
_SPILLED = -1


class Grouping(Operator, Holder):
    def __init__(self, step: nodes.Group | nodes.Distinct, scalars: Scalars, budget: Budget) -> None:
        super().__init__(step.site)
        self._budget, self._is_distinct = budget, isinstance(step, nodes.Distinct)
        sides, self._plans = _sides_and_plans(step)
        self._required = sum(1 << port for port, side in enumerate(sides) if side.is_required)
        self._has_tuple_key = not self._is_distinct and isinstance(sides[0].keys[0].type, TupleType)
        self._is_one_column = len(sides[0].keys) == 1 and not sides[0].input.is_ragged
        self._with_keys = [_compile_keys(port, sides, step.site, scalars) for port in range(len(sides))]
        self._updates = [
            _compile_update(port, sides, self._plans, step.site, scalars) for port in range(len(sides))
        ]
        self._finishers = [_finisher(plan) for plan in self._plans]
        self._table: dict[Any, State] = {}
        self._bytes = 0
        self._overflow: Sorter | None = None

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        entries = self._with_keys[port](batch)
        if self._overflow:
            self._overflow.add(entries)
        elif entries:
            keys_before = len(self._table)
            rows_kept = self._updates[port](self._table, entries)
            per_key = BYTES_PER_KEY + size_of(entries[0][1][1]) * 2 + 100 * len(self._plans)
            per_row = 100 + size_of_all(batch) // len(batch) if rows_kept else 0
            size = (len(self._table) - keys_before) * per_key + rows_kept * per_row
            self._bytes += size
            self._budget.charge(self, size)
        return ()

    def spill(self) -> None:
        self._overflow = Sorter(self._budget)
        states_per_piece = max(2**18 * len(self._table) // max(self._bytes, 1), 1)
        chunks = ((key, [(_SPILLED, None, self._table.pop(key))]) for key in sorted(self._table))
        self._overflow.add_run(chunks, states_per_piece)
        self._table = {}

    def finish(self) -> Iterator[Bag]:
        rows: Bag = []
        weight = 0
        with self._budget.draining(self):
            for state in self._states():
                if state[1] & self._required == self._required:
                    rows.append(self._row_of(state))
                    weight += 1 + sum([len(value) for value in rows[-1] if type(value) is list])
                if weight >= ROWS_PER_BATCH:
                    yield rows
                    rows, weight = [], 0
        yield rows

    def _states(self) -> Iterator[State]:
        if self._overflow is None:
            yield from map(self._table.pop, sorted(self._table))
            return
        for key, chunks in groupby(self._overflow.drain(), itemgetter(0)):
            table: dict[Any, State] = {}
            for _, items in chunks:
                for port, own in groupby(items, itemgetter(0)):
                    if port == _SPILLED:
                        table[key] = next(own)[2]
                    else:
                        self._updates[port](table, [(key, item) for item in own])
            yield table[key]

    def _row_of(self, state: State) -> Tuple:
        value = state[0]
        if self._is_distinct:
            return (value,) if self._is_one_column else value
        if value is None and self._has_tuple_key:  # Pig's shuffle turns a null tuple into an empty one
            value = ()
        return (
            value,
            *[finish(kept) for finish, kept in zip(self._finishers, state[_FIRST_FOLD:], strict=True)],
        )


def _sides_and_plans(step: nodes.Group | nodes.Distinct) -> tuple[Sequence[Keyed], list[FoldPlan]]:
    if isinstance(step, nodes.Distinct):
        return [Keyed(step.input, _all_columns(step.input), False)], []
    if step.folds is None:
        return step.sides, [FoldPlan(position, (), "all") for position in range(1, len(step.sides) + 1)]
    return step.sides, [plan for fold in step.folds if (plan := fold_plan(fold.value))]


def _all_columns(input: nodes.Step) -> tuple[nodes.Expression, ...]:
    if input.is_ragged:
        return (nodes.RestOfRow(TupleType(())),)
    return tuple(column(input, position) for position in range(len(input.fields or ())))


def _compile_keys(
    port: int, sides: Sequence[Keyed], site: Site, scalars: Scalars
) -> Callable[[Bag], list[Entry]]:
    code = Code("rows", site)
    compiler = StepCompiler(code, scalars)
    code.add("entries = []")
    with code.block("for row in rows:"):
        value, key = compiler.group_key(sides[port], sides, compiler.frame_for("row", sides[port].input))
        if len(sides) > 1:  # null keys gather, but never across inputs
            key = f"({key}, {port} if {compiler.call(has_null, value)} else -1)"
        code.add(f"entries.append(({key}, ({port}, {value}, row)))")
    code.add("return entries")
    return code.compiled()


def _compile_update(
    port: int, sides: Sequence[Keyed], plans: Sequence[FoldPlan], site: Site, scalars: Scalars
) -> Callable[[dict[Any, State], list[Entry]], int]:
    """Give the function that updates a table from some entries of one input, and counts the rows that it
    keeps.
    """
    code = Code("table, entries", site)
    compiler = StepCompiler(code, scalars)
    starts = [_start_source(plan, code) for plan in plans]
    code.add("kept = 0")
    with code.block("for key, (_, value, row) in entries:"):
        code.add("state = table.get(key)")
        code.add(f"if state is None: state = table[key] = [{', '.join(['value', '0', *starts])}]")
        if sides[port].is_required:
            code.add(f"state[1] |= {1 << port}")
        row = compiler.frame_for("row", sides[port].input)
        for place, plan in enumerate(plans, _FIRST_FOLD):
            if plan.position == port + 1:
                # A filter's `continue` has to end just this fold.
                has_filter = any(isinstance(step, nodes.Filter) for step in plan.steps)
                with code.block("for _ in (0,):" if has_filter else "if True:"):
                    frame = Frame(row.columns, row.whole, Frame([], None))
                    for step in plan.steps:
                        frame = compiler.step(step, frame)
                    _compile_keeping(plan, f"state[{place}]", frame, compiler)
    code.add("return kept")
    return code.compiled()


def _start_source(plan: FoldPlan, code: Code) -> str:
    if plan.call and plan.call.function.fold:
        return code.constant(plan.call.function.fold(plan.call).start)
    return "{}" if plan.keeps == "distinct" else "[]"


def _compile_keeping(plan: FoldPlan, kept: str, frame: Frame, compiler: StepCompiler) -> None:
    code = compiler.code
    if plan.call and plan.call.function.fold:
        folding = plan.call.function.fold(plan.call)
        value = (
            code.constant(True)
            if folding.counts_rows
            else compiler.value(nodes.Column(plan.call.type, 0), frame)
        )
        code.add(f"if {value} is not None: {kept} = {compiler.call(folding.step, kept, value)}")
    elif plan.keeps == "distinct":
        row = code.assign(frame.row)
        key = code.assign(compiler.call(sort_key, row))
        code.add(f"if {key} not in {kept}: {kept}[{key}] = {row}; kept += 2")
    elif plan.keeps == "first" and plan.order:
        code.add(f"{kept}.append(({compiler.sort_key(plan.order, frame)}, {frame.row})); kept += 2")
        most = 2 * plan.limit + 64
        cut = compiler.call(partial(heapq.nsmallest, plan.limit, key=itemgetter(0)), kept)
        code.add(f"if len({kept}) >= {most}: {kept} = {cut}; kept -= {2 * (most - plan.limit)}")
    else:
        room = f"len({kept}) < {plan.limit}" if plan.keeps == "first" else "True"
        code.add(f"if {room}: {kept}.append({frame.row}); kept += 1")


def _finisher(plan: FoldPlan) -> Callable[[Any], Any]:
    if plan.call and plan.call.function.fold:
        return plan.call.function.fold(plan.call).finish
    if plan.keeps == "distinct":
        return lambda rows: [rows[key] for key in sorted(rows)]
    if plan.order:
        return lambda pairs: in_key_order(pairs)[: plan.limit]
    return lambda rows: rows
