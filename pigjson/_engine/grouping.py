"""The steps that gather rows by key: a table with a state for each key, which every row of that key updates.

Each process has a table of its own, and starts a new one whenever it outgrows the budget. The tables are then
written as sorted runs, and the states of each key are merged at the end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, TypeAlias

from pigjson._engine.code import Routine, RowAtHand
from pigjson._engine.folds import keeper_for
from pigjson._engine.gathering import gathering_for
from pigjson._engine.holding import Holding
from pigjson._engine.operators import functions_of
from pigjson._engine.row_steps import Scalars, StepCompiler, may_have_parts
from pigjson._engine.sorting import Arrivals, Entry, Range, Sorter
from pigjson._engine.spilling import Budget, Holder, size_of, size_of_all
from pigjson._plan import nodes
from pigjson._storages.base import ROWS_PER_BATCH, in_batches
from pigjson._values.keys import Key, NullKey
from pigjson._values.rows import Bag

#: The key's value, the rank of the row that it is from, the bits of the inputs that have had a row, and then
#: what each fold keeps. Equal keys can look different, as 1.0 and 1.00 do, and the lowest rank's is given.
State: TypeAlias = list[Any]
#: Updates a table with a batch that has a turn, and counts the rows and the values that it has added.
Update: TypeAlias = Callable[[dict[Key, State], Bag, int], tuple[int, int]]

_FIRST_FOLD = 3
# As in Pig, the rows of an earlier input rank before those of a later one.
_RANKS_PER_INPUT = 2**100
# What a table takes for a key and its state, for each fold in that, and for each row or value that one keeps.
_KEY_BYTES, _FOLD_BYTES, _ROW_BYTES, _VALUE_BYTES = 180, 100, 100, 64


class Grouping(Holding, Holder):
    def __init__(
        self,
        step: nodes.Group | nodes.Distinct | nodes.Lowered,
        scalars: Scalars,
        budget: Budget,
        arrivals: Arrivals,
    ) -> None:
        self._sorter = Sorter(budget)
        super().__init__(step.origin, [self._sorter])
        self.functions = functions_of(step)
        self._scalars, self._budget, self._arrivals = scalars, budget, arrivals
        self._gathering = gathering_for(step)
        self._keepers = [keeper_for(fold, step.origin) for fold in self._gathering.folds]
        self._updates: dict[tuple[int, bool], Update] = {}
        self._batches_of = self._compile_finish()
        self._table: dict[Key, State] = {}
        self._size = 0
        #: The turn of the table's first batch.
        self._since = 0

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        if not batch:
            return ()
        kind = port, not (self._sorter.is_in_worker or self._sorter.runs)
        if kind not in self._updates:
            self._updates[kind] = self._compile_update(*kind)
        turn, keys_before = self._arrivals.take(1), len(self._table)
        if not keys_before:
            self._since = turn
        rows_kept, values_kept = self._updates[kind](self._table, batch, turn)

        newest = next(reversed(self._table.values()))
        per_key = _KEY_BYTES + size_of(newest[0]) * 2 + _FOLD_BYTES * len(self._keepers)
        per_row = _ROW_BYTES + size_of_all(batch) // len(batch) if rows_kept else 0
        size = (len(self._table) - keys_before) * per_key + rows_kept * per_row + values_kept * _VALUE_BYTES
        self._size += size
        self._budget.charge(self, size)
        return ()

    def spill(self) -> None:
        entries = list(zip(self._table, repeat(self._since), self._table.values(), strict=False))
        if entries:
            entries.sort(key=itemgetter(0))
            self._sorter.add_run([entries], len(entries), self._size)
        self._table, self._size = {}, 0

    def write_out(self) -> None:
        self._budget.spill(self)
        super().write_out()

    def finish_range(self, keys: Range) -> Iterator[Bag]:
        if self._sorter.runs:
            self.write_out()
        with self._budget.draining(self):
            if self._sorter.runs:
                states = self._merged(self._sorter.entries(keys))
            else:
                states = map(self._table.pop, sorted(self._table))
            yield from chain.from_iterable(map(in_batches, self._batches_of(states)))

    def _merged(self, entries: Iterator[Entry]) -> Iterator[State]:
        if (first := next(entries, None)) is None:
            return
        merges = [(place, keeper.merge) for place, keeper in enumerate(self._keepers, _FIRST_FOLD)]
        key, _, state = first
        for next_key, since, more in entries:
            if next_key != key:
                yield state
                key, state = next_key, more
                continue
            if more[1] < state[1]:
                state[0], state[1] = more[0], more[1]
            state[2] |= more[2]
            for place, merge in merges:
                state[place] = merge(state[place], more[place], since)
        yield state

    def _compile_update(self, port: int, is_first: bool) -> Update:
        code = Routine("table, rows, turn", self.origin)
        compiler, sides = StepCompiler(code, self._scalars), self._gathering.sides
        code.add(f"rows_kept = values_kept = 0; rank = turn + {port * _RANKS_PER_INPUT}")
        with code.block("for row in rows:"):
            at_hand = compiler.start_on("row", sides[port].input)
            value, key = self._compile_key(port, at_hand, compiler)
            starts = "".join(f", {keeper.start_source(code)}" for keeper in self._keepers)
            code.add(f"state = table.get({key})")
            code.add(f"if state is None: state = table[{key}] = [{value}, rank, {1 << port}{starts}]")
            if len(sides) > 1:
                with code.block(f"elif not state[2] & {1 << port}:"):
                    code.add(f"state[2] |= {1 << port}")
                    code.add(f"if rank < state[1]: state[0] = {value}; state[1] = rank")
            for place, keeper in enumerate(self._keepers, _FIRST_FOLD):
                if keeper.fold.side != port:
                    continue
                code.origin = keeper.origin
                # A condition's `continue` has to end just this fold.
                with code.block("for _ in (0,):" if keeper.fold.conditions else "if True:"):
                    for condition in keeper.fold.conditions:
                        code.add(f"if not {compiler.value(condition, at_hand)}: continue")
                    keeper.compile_update(f"state[{place}]", at_hand, compiler, is_first)
        code.add("return rows_kept, values_kept")
        return code.compiled()

    def _compile_key(self, port: int, at_hand: RowAtHand, compiler: StepCompiler) -> tuple[str, str]:
        sides = self._gathering.sides
        value, key = compiler.group_key(sides[port], sides, at_hand)
        if len(sides) == 1:
            return value, key
        # Null keys gather, but never across inputs.
        code, has_null = compiler.code, compiler.has_null(sides[port], value)
        if any(map(may_have_parts, sides)):
            return value, code.assign(f"({key}, {port} if {has_null} else -1)")
        return value, code.assign(f"{code.constant(NullKey(port))} if {has_null} else {key}")

    def _compile_finish(self) -> Callable[[Iterable[State]], Iterator[Bag]]:
        """Give the function from finished states to lists of rows, each cut short if its bags are large."""
        code, gathering = Routine("states", self.origin), self._gathering
        required = sum(1 << port for port, side in enumerate(gathering.sides) if side.is_required)
        forbidden = sum(1 << port for port in gathering.forbidden)
        code.add("rows = []; weight = 0")
        with code.block("for state in states:"):
            if len(gathering.sides) > 1:
                code.add(f"if state[2] & {required | forbidden} != {required}: continue")
            results, weights = [], ["1"]
            for place, keeper in enumerate(self._keepers, _FIRST_FOLD):
                code.origin = keeper.origin
                results.append(code.assign(f"{code.constant(keeper.finish)}(state[{place}])"))
                if keeper.gives_rows:
                    weights.append(f"len({results[-1]})")
            code.origin = self.origin
            code.add(f"rows += {code.constant(gathering.rows_of)}(state[0], [{', '.join(results)}])")
            code.add(f"weight += {' + '.join(weights)}")
            code.add(f"if weight >= {ROWS_PER_BATCH}: yield rows; rows = []; weight = 0")
        code.add("yield rows")
        return code.compiled()
