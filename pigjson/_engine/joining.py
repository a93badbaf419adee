"""JOIN: both inputs are sorted by their keys, and merged."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import TypeAlias

from pigjson._engine.code import Routine, tuple_source
from pigjson._engine.holding import Holding
from pigjson._engine.operators import functions_of
from pigjson._engine.row_steps import Scalars, StepCompiler
from pigjson._engine.sorting import Arrivals, Entry, Range, Sorter
from pigjson._engine.spilling import Budget
from pigjson._plan import nodes
from pigjson._storages.base import in_batches
from pigjson._values.keys import Extreme, Key
from pigjson._values.rows import Bag, Tuple

#: Gives the joined rows of each of some entries of one input, with each of its partners from the other.
Pairing: TypeAlias = Callable[[Iterable[Entry], list[Entry]], Iterator[Tuple]]

_NO_MORE: tuple[Key, list[Entry]] = (None, [])
_key_of = itemgetter(0)


class Joining(Holding):
    """For one key, it holds the rows of the smaller input.

    Args:
        used: What later steps use of its rows. The other columns aren't held, and come out as null.
    """

    def __init__(
        self, step: nodes.Join, used: nodes.Usage, scalars: Scalars, budget: Budget, arrivals: Arrivals
    ) -> None:
        left, right = step.sides
        used = None if step.is_ragged else used
        self._inputs = [
            _Input(left, used, 0, budget),
            _Input(right, used, len(left.input.fields or ()), budget),
        ]
        sorters = [sorter for input in self._inputs for sorter in (input.keyed, input.unmatchable)]
        super().__init__(step.origin, sorters)
        self.functions = functions_of(step)
        self._arrivals = arrivals
        self._entries_for = [self._compile_entries(input, step, scalars) for input in self._inputs]
        self._pairings = [self._compile_pairing(port) for port in (0, 1)]

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        entries, unmatchable = self._entries_for[port](batch, self._arrivals.take(len(batch)))
        self._inputs[port].keyed.add(entries)
        if self._inputs[1 - port].fillers:
            self._inputs[port].unmatchable.add(unmatchable)
        return ()

    def finish_range(self, keys: Range) -> Iterable[Bag]:
        return in_batches(chain.from_iterable(self._matches(keys)))

    def _matches(self, keys: Range) -> Iterator[Iterator[Tuple]]:
        """Yield the joined rows in groups. Each must be used up before the next is asked for."""
        for port, input in enumerate(self._inputs):
            yield self._unmatched(port, input.unmatchable.entries(keys))
        small, large = sorted((0, 1), key=lambda port: self._inputs[port].keyed.count)
        small_groups = ((key, list(own)) for key, own in self._groups(small, keys))
        small_key, held = next(small_groups, _NO_MORE)
        for key, entries in self._groups(large, keys):
            while held and small_key < key:
                yield self._unmatched(small, held)
                small_key, held = next(small_groups, _NO_MORE)
            if held and small_key == key:
                yield self._pairings[large](entries, held)
                small_key, held = next(small_groups, _NO_MORE)
            else:
                yield self._unmatched(large, entries)
        while held:
            yield self._unmatched(small, held)
            _, held = next(small_groups, _NO_MORE)

    def _groups(self, port: int, keys: Range) -> Iterator[tuple[Key, Iterator[Entry]]]:
        return groupby(self._inputs[port].keyed.entries(keys), _key_of)

    def _unmatched(self, port: int, entries: Iterable[Entry]) -> Iterator[Tuple]:
        return self._pairings[port](entries, self._inputs[1 - port].fillers)

    def _compile_entries(
        self, input: _Input, step: nodes.Join, scalars: Scalars
    ) -> Callable[[Bag, int], tuple[list[Entry], list[Entry]]]:
        code = Routine("rows, first", self.origin)
        compiler = StepCompiler(code, scalars)
        code.add("entries = []; unmatchable = []")
        with code.block("for number, row in enumerate(rows, first):"):
            at_hand = compiler.start_on("row", input.side.input)
            value, key = compiler.group_key(input.side, step.sides, at_hand)
            held = ["row"] if at_hand.columns is None else [at_hand.columns[each] for each in input.positions]
            with code.block(f"if {compiler.has_null(input.side, value)}:"):
                null = code.constant(Extreme.FIRST)
                code.add(f"unmatchable.append({tuple_source([null, 'number', *held])})")
            code.add(f"else: entries.append({tuple_source([key, 'number', *held])})")
        code.add("return entries, unmatchable")
        return code.compiled()

    def _compile_pairing(self, port: int) -> Pairing:
        code = Routine("entries, partners", self.origin)
        targets, columns = zip(*(input.sources(code) for input in self._inputs), strict=True)
        code.open(f"for {targets[port]} in entries:")
        code.open(f"for {targets[1 - port]} in partners:")
        code.add(f"yield {tuple_source([*columns[0], *columns[1]])}")
        return code.compiled()


class _Input:
    """One input, as entries: a key, a number, and then the used columns or else, if it is ragged, the row.

    Args:
        start: Where its columns start in the joined row.
    """

    def __init__(self, side: nodes.Keyed, used: nodes.Usage, start: int, budget: Budget) -> None:
        self.side = side
        self.keyed = Sorter(budget)
        #: The rows whose key has a null, and so matches nothing.
        self.unmatchable = Sorter(budget)
        self._width = len(side.input.fields or ())
        self.positions = [each for each in range(self._width) if used is None or start + each in used]
        nulls = [(None,) * self._width] if side.input.is_ragged else [None] * len(self.positions)
        #: What stands in where it has no row: an entry of nulls, or nothing.
        self.fillers: list[Entry] = [] if side.is_required else [(None, None, *nulls)]

    def sources(self, code: Routine) -> tuple[str, list[str]]:
        """Give the source of a target that an entry is unpacked to, and then that of the row's columns."""
        if self.side.input.is_ragged:
            row = code.variable()
            return tuple_source(["_", "_", row]), [f"*{row}"]
        names = {position: code.variable() for position in self.positions}
        columns = [names.get(position, "None") for position in range(self._width)]
        return tuple_source(["_", "_", *names.values()]), columns
