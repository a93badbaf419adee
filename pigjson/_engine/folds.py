"""How each kind of fold is kept in a group's state, and how two states of one key become one.

Workers take turns at an input's blocks, so the rows behind two such states are interleaved. Wherever their
order could show, what is kept carries its *turn*: the arrival number of the batch that it came in. The result
is then the one that a single table would have given, down to the last digit of a sum.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_left, insort
from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain
from operator import itemgetter
from typing import Any

from pigjson._engine.code import Routine, RowAtHand, tuple_source
from pigjson._engine.row_steps import StepCompiler
from pigjson._plan import nodes
from pigjson._plan.interfaces import Folding
from pigjson._plan.lowered import Fold
from pigjson._plan.nodes import SortKey
from pigjson._plan.origins import Origin
from pigjson._plan.types import UNTYPED
from pigjson._rewrites.first_rows import MOST_FIRST_ROWS
from pigjson._values.keys import Key, key_function, sort_key
from pigjson._values.rows import Bag, Tuple

# How many values of one key may wait for their turn, before those that can be are folded in.
_MOST_WAITING = 2**16

_key_and_turn = itemgetter(0, 1)


class Keeper(ABC):
    """Keeps one fold.

    The code that it compiles can use the variable `turn`. It adds to `rows_kept` and `values_kept`, from
    which the size of the table is estimated.
    """

    #: Whether its result is a bag.
    gives_rows = False

    def __init__(self, fold: Fold, origin: Origin) -> None:
        self.fold, self.origin = fold, fold.origin or origin

    @abstractmethod
    def start_source(self, code: Routine) -> str:
        """Give the source of what is kept before any row has come."""

    @abstractmethod
    def compile_update(self, kept: str, at_hand: RowAtHand, compiler: StepCompiler, is_first: bool) -> None:
        """Compile the taking of one row. `is_first` says that no other table can have an earlier one."""

    @abstractmethod
    def merge(self, kept: Any, more: Any, since: int) -> Any:
        """Join what two tables have kept. No turn of the second, or of a later one, is before `since`."""

    @abstractmethod
    def finish(self, kept: Any) -> Any:
        """Give the fold's result."""

    def _compile_row(self, at_hand: RowAtHand, compiler: StepCompiler) -> str:
        values = self.fold.values
        return at_hand.row if values is None else tuple_source(compiler.values(values, at_hand))


def keeper_for(fold: Fold, origin: Origin) -> Keeper:
    if fold.is_distinct:
        return (_DistinctValues if _is_its_own_key(fold) else _DistinctRows)(fold, origin)
    if fold.call and fold.call.function.fold:
        folding = fold.call.function.fold(fold.call)
        return (_Running if folding.merge else _RunningInTurn)(fold, origin, folding)
    if isinstance(fold.limit, nodes.Constant):
        return _FirstRows(fold, origin, max(fold.limit.value, 0))
    return _AllRows(fold, origin)


def _is_its_own_key(fold: Fold) -> bool:
    """Whether a fold takes one value, which sorts as in Python and equals only its very like."""
    if fold.values is None or len(fold.values) != 1:
        return False
    (value,) = fold.values
    return key_function(value.type, is_descending=False) is None and not value.may_stray


class _Running(Keeper):
    """An aggregate that is the same in any order, such as a count. It keeps its result so far."""

    def __init__(self, fold: Fold, origin: Origin, folding: Folding) -> None:
        super().__init__(fold, origin)
        self._folding = folding

    def start_source(self, code: Routine) -> str:
        return code.constant(self._folding.start)

    def compile_update(self, kept: str, at_hand: RowAtHand, compiler: StepCompiler, is_first: bool) -> None:
        value, code = self._compile_value(at_hand, compiler), compiler.code
        code.add(f"if {value} is not None: so_far = {kept}; {kept} = {self._step_source(value, code)}")

    def _compile_value(self, at_hand: RowAtHand, compiler: StepCompiler) -> str:
        values = compiler.values(self.fold.values or (), at_hand)
        if self._folding.counts_rows:
            return compiler.code.constant(True)
        return values[0] if values else compiler.value(nodes.Column(UNTYPED, 0), at_hand)

    def _step_source(self, value: str, code: Routine) -> str:
        return self._folding.source.format(
            step=code.constant(self._folding.step), state="so_far", value=value
        )

    def merge(self, kept: Any, more: Any, since: int) -> Any:
        assert self._folding.merge
        return self._folding.merge(kept, more)

    def finish(self, kept: Any) -> Any:
        return self._folding.finish(kept)


class _RunningInTurn(_Running):
    """An aggregate that depends on the order, such as a sum of doubles.

    It keeps a list: the result so far, and then a turn and a value for each row that has to wait.
    """

    def start_source(self, code: Routine) -> str:
        return f"[{super().start_source(code)}]"

    def compile_update(self, kept: str, at_hand: RowAtHand, compiler: StepCompiler, is_first: bool) -> None:
        if is_first:
            super().compile_update(f"{kept}[0]", at_hand, compiler, is_first)
        else:
            value = self._compile_value(at_hand, compiler)
            compiler.code.add(f"if {value} is not None: {kept} += turn, {value}; values_kept += 1")

    def merge(self, kept: list[Any], more: list[Any], since: int) -> list[Any]:
        if len(kept) > 2 * _MOST_WAITING:
            turns, values = sorted(kept[1::2]), _in_turn(kept[1::2], kept[2::2])
            due = bisect_left(turns, since)
            kept = [self._fold_in(kept[0], values[:due])]
            kept += chain.from_iterable(zip(turns[due:], values[due:], strict=True))
        kept += more[1:]
        return kept

    def finish(self, kept: list[Any]) -> Any:
        if len(kept) == 1:
            return self._folding.finish(kept[0])
        return self._folding.finish(self._fold_in(kept[0], _in_turn(kept[1::2], kept[2::2])))

    @cached_property
    def _fold_in(self) -> Callable[[Any, list[Any]], Any]:
        code = Routine("so_far, values", self.origin)
        code.add(f"for value in values: so_far = {self._step_source('value', code)}")
        code.add("return so_far")
        return code.compiled()


class _AllRows(Keeper):
    """A bag. It keeps a list with a turn and a row for each row."""

    gives_rows = True

    def start_source(self, code: Routine) -> str:
        return "[]"

    def compile_update(self, kept: str, at_hand: RowAtHand, compiler: StepCompiler, is_first: bool) -> None:
        compiler.code.add(f"{kept} += turn, {self._compile_row(at_hand, compiler)}; rows_kept += 1")

    def merge(self, kept: list[Any], more: list[Any], since: int) -> list[Any]:
        kept += more
        return kept

    def finish(self, kept: list[Any]) -> Bag:
        return _in_turn(kept[::2], kept[1::2]) if kept else kept


def _in_turn(turns: list[int], items: list[Any]) -> list[Any]:
    """Sort items by their turns. Those of one turn stay in their order."""
    if turns == sorted(turns):
        return items
    return [items[place] for place in sorted(range(len(turns)), key=turns.__getitem__)]


class _DistinctRows(Keeper):
    """A distinct bag, or an aggregate of one. By its key, it keeps the turn and the row that came first."""

    def __init__(self, fold: Fold, origin: Origin) -> None:
        super().__init__(fold, origin)
        self.gives_rows = fold.call is None
        self._of_bag = fold.call.function.implement(fold.call) if fold.call else list

    def start_source(self, code: Routine) -> str:
        return "{}"

    def compile_update(self, kept: str, at_hand: RowAtHand, compiler: StepCompiler, is_first: bool) -> None:
        row = self._compile_row(at_hand, compiler)
        keys = [SortKey(value, is_descending=False) for value in self.fold.values or ()]
        key = compiler.code.assign(compiler.sort_key(keys, at_hand) if keys else compiler.call(sort_key, row))
        compiler.code.add(f"if {key} not in {kept}: {kept}[{key}] = turn, {row}; rows_kept += 2")

    def merge(self, kept: dict[Key, Any], more: dict[Key, Any], since: int) -> dict[Key, Any]:
        for key, pair in more.items():
            if key not in kept or pair[0] < kept[key][0]:
                kept[key] = pair
        return kept

    def finish(self, kept: dict[Key, tuple[int, Tuple]]) -> Any:
        return self._of_bag([kept[key][1] for key in sorted(kept)])


class _DistinctValues(_DistinctRows):
    """The usual distinct bag, of whole numbers or texts. It needs only the values, as a dict's keys."""

    def compile_update(self, kept: str, at_hand: RowAtHand, compiler: StepCompiler, is_first: bool) -> None:
        (value,) = compiler.values(self.fold.values or (), at_hand)
        compiler.code.add(f"if {value} not in {kept}: {kept}[{value}] = None; rows_kept += 1")

    def merge(self, kept: dict[Any, Any], more: dict[Any, Any], since: int) -> dict[Any, Any]:
        kept.update(more)
        return kept

    def finish(self, kept: dict[Any, Any]) -> Any:
        values = [None, *sorted(kept.keys() - {None})] if None in kept else sorted(kept)
        return self._of_bag(list(zip(values, strict=True)))


class _FirstRows(Keeper):
    """The first rows of a bag, perhaps in an order. It keeps a list of keys, turns and rows."""

    gives_rows = True

    def __init__(self, fold: Fold, origin: Origin, limit: int) -> None:
        super().__init__(fold, origin)
        self._limit = limit

    def start_source(self, code: Routine) -> str:
        return "[]"

    def compile_update(self, kept: str, at_hand: RowAtHand, compiler: StepCompiler, is_first: bool) -> None:
        code, limit, row = compiler.code, self._limit, self._compile_row(at_hand, compiler)
        if not self.fold.order:
            code.add(f"if len({kept}) < {limit}: {kept}.append((0, turn, {row})); rows_kept += 1")
            return
        key = code.assign(compiler.sort_key(self.fold.order, at_hand))
        if limit > MOST_FIRST_ROWS:
            code.add(f"{kept}.append(({key}, turn, {row})); rows_kept += 2")
            return
        with code.block(f"if len({kept}) < {limit} or ({kept} and {key} < {kept}[-1][0]):"):
            code.add(compiler.call(partial(insort, key=itemgetter(0)), kept, f"({key}, turn, {row})"))
            code.add(f"if len({kept}) > {limit}: {kept}.pop()")
            code.add("else: rows_kept += 2")

    def merge(self, kept: list[Any], more: list[Any], since: int) -> list[Any]:
        return self._first_of(kept + more)

    def finish(self, kept: list[Any]) -> Bag:
        return [row for _, _, row in self._first_of(kept)]

    def _first_of(self, kept: list[Any]) -> list[Any]:
        return sorted(kept, key=_key_and_turn)[: self._limit]
