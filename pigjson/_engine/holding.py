"""Operators that hold their rows in sorters, so that workers can both fill and finish them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter

from pigjson._engine.code import Routine, tuple_source
from pigjson._engine.operators import Batch, Operator, functions_of
from pigjson._engine.row_steps import Scalars, StepCompiler
from pigjson._engine.sorting import EVERYTHING, Arrivals, Entry, Range, Sorter, ranges_of
from pigjson._engine.spilling import Budget, SpillFile
from pigjson._plan import nodes
from pigjson._plan.origins import Origin
from pigjson._storages.base import in_batches
from pigjson._usercode.storages import stream_by_user
from pigjson._values.rows import Bag, Tuple

_item_of = itemgetter(-1)


class Holding(Operator, ABC):
    """Gives its rows in the order of some keys, so its work can be finished one range of them at a time."""

    can_be_shared = True
    #: Whether it has to see all the entries of one key together.
    needs_whole_keys = True

    def __init__(self, origin: Origin, sorters: Sequence[Sorter]) -> None:
        super().__init__(origin)
        self.sorters = sorters
        #: The files that workers have written its runs to. Later workers add to the same ones.
        self.workers_files: list[SpillFile] = []

    @property
    def size(self) -> int:
        """What its runs would take in memory."""
        return sum(run.size for sorter in self.sorters for run in sorter.runs)

    def write_out(self) -> None:
        """Move all that it holds to the sorters' files."""
        for sorter in self.sorters:
            sorter.write_out()

    def ranges(self) -> list[Range]:
        """Cut its remaining work into ranges that any process can finish. What fits in memory stays whole."""
        if not any(sorter.runs for sorter in self.sorters):
            return [EVERYTHING]
        self.write_out()
        return ranges_of(self.sorters, self.needs_whole_keys)

    def finish(self) -> Iterable[Batch]:
        return self.finish_range(EVERYTHING)

    @abstractmethod
    def finish_range(self, keys: Range) -> Iterable[Batch]:
        """Give the batches for one range."""

    def release(self) -> None:
        for sorter in self.sorters:
            sorter.clear()
        self.workers_files = []


class Buffer(Holding):
    """Keeps rows back until their consumer is ready for them."""

    needs_whole_keys = False

    def __init__(self, origin: Origin, budget: Budget, arrivals: Arrivals) -> None:
        self._sorter, self._arrivals = Sorter(budget), arrivals
        super().__init__(origin, [self._sorter])

    def accept(self, batch: Batch, port: int) -> Iterable[Batch]:
        self._sorter.add([(0, self._arrivals.take(1), batch)])
        return ()

    def finish_range(self, keys: Range) -> Iterable[Batch]:
        return map(_item_of, self._sorter.entries(keys))


class UsersBuffer(Buffer):
    """Keeps rows for code of the user's, which takes them all in one call."""

    def ranges(self) -> list[Range]:
        return [EVERYTHING]

    def rows(self) -> Iterator[Tuple]:
        return chain.from_iterable(self.finish_range(EVERYTHING))


class Streaming(UsersBuffer):
    """Rows that go through a function of the user's."""

    def __init__(self, step: nodes.Stream, budget: Budget, arrivals: Arrivals) -> None:
        super().__init__(step.origin, budget, arrivals)
        self._step = step

    def finish(self) -> Iterable[Bag]:
        return stream_by_user(self._step.code, self.rows(), self._step.input.fields, self._step.fields)


class Sorting(Holding):
    """ORDER. If only its first rows are wanted, it may give any rows after those."""

    needs_whole_keys = False

    def __init__(
        self, step: nodes.Order | nodes.Rank, scalars: Scalars, budget: Budget, arrivals: Arrivals
    ) -> None:
        self._sorter = Sorter(budget, len(step.keys), step.first if isinstance(step, nodes.Order) else None)
        super().__init__(step.origin, [self._sorter])
        self.functions = functions_of(step)
        self._arrivals = arrivals
        self._entries_for = self._compile(step, scalars)

    def _compile(self, step: nodes.Order | nodes.Rank, scalars: Scalars) -> Callable[[Bag, int], list[Entry]]:
        code = Routine("rows, first", self.origin)
        compiler = StepCompiler(code, scalars)
        code.add("entries = []")
        with code.block("for number, row in enumerate(rows, first):"):
            at_hand = compiler.start_on("row", step.input)
            if len(step.keys) == 1:  # Pig's shuffle checks the type of a single key, but not of several
                compiler.refuse_stray_text(step.keys[0].value, at_hand)
            entry = tuple_source([*compiler.sort_keys(step.keys, at_hand), "number", "row"])
            code.add(f"entries.append({entry})")
        code.add("return entries")
        return code.compiled()

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        self._sorter.add(self._entries_for(batch, self._arrivals.take(len(batch))))
        return ()

    def finish_range(self, keys: Range) -> Iterable[Bag]:
        return in_batches(map(_item_of, self._sorter.entries(keys)))


class Ranking(Sorting):
    """RANK with keys."""

    def __init__(self, step: nodes.Rank, scalars: Scalars, budget: Budget, arrivals: Arrivals) -> None:
        super().__init__(step, scalars, budget, arrivals)
        self._is_dense = step.is_dense

    def ranges(self) -> list[Range]:
        return [EVERYTHING]  # a rank depends on all the rows before it

    def finish(self) -> Iterable[Bag]:
        return in_batches(self._ranked())

    def _ranked(self) -> Iterator[Tuple]:
        rows_before = 0
        ties = groupby(self._sorter.entries(), lambda entry: entry[:-2])
        for keys_before, (_, entries) in enumerate(ties):
            rank = (keys_before if self._is_dense else rows_before) + 1
            for row in map(_item_of, entries):
                yield rank, *row
                rows_before += 1
