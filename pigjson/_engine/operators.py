"""The operators that rows are pushed through, other than outputs and those that hold rows in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any, TypeAlias

from pigjson._engine.expressions import ScalarCell
from pigjson._engine.row_steps import (
    RowStep,
    Scalars,
    compile_steps,
    evaluate,
    row_count,
)
from pigjson._engine.spilling import Budget, Spool
from pigjson._plan import nodes
from pigjson._plan.interfaces import Function
from pigjson._plan.origins import Origin
from pigjson._storages.base import in_batches
from pigjson._values.rows import Bag, Tuple

#: What passes from one operator to the next: rows or, just before an output, their encoded form.
Batch: TypeAlias = Any

# Python compiles at most 20 loops inside one another, and an expression may need some of those.
_MOST_FLATTENS = 6
_MOST_STEPS = 200


class Operator:
    """Takes batches from its inputs, and gives batches to its consumers."""

    #: Whether it gives nothing until it is finished.
    is_blocking = True
    #: Whether workers can do its work, as far as its functions allow.
    can_be_shared = False

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        #: The functions that it calls.
        self.functions: set[Function] = set()
        self.inputs: list[Operator] = []
        #: Each with the number of the input that this is to it.
        self.consumers: list[tuple[Operator, int]] = []
        #: Whether it has all that it needs, or nothing needs it any more.
        self.is_satisfied = False

    @property
    def keeps_state(self) -> bool:
        """Whether it makes calls whose order can show."""
        return any(function.keeps_state for function in self.functions)

    @cached_property
    def works_anywhere(self) -> bool:
        """Whether any process can take any of its batches. Otherwise the parent takes them all, in order."""
        # A worker can't use its parent's connections to remote files.
        reads_files = any(function.reads_files for function in self.functions)
        return self.can_be_shared and not (self.keeps_state or reads_files)

    def accept(self, batch: Batch, port: int) -> Iterable[Batch]:
        """Take a batch from the input with the number `port`, and give what can be handed on at once."""
        return ()

    def finish(self) -> Iterable[Batch]:
        """Give the remaining batches. All the inputs have ended."""
        return ()


def functions_of(step: nodes.Step) -> set[Function]:
    return {function for value in step.expressions for function in value.functions}


class Passing(Operator):
    """Hands each batch on, perhaps through a function."""

    is_blocking = False
    can_be_shared = True

    def __init__(self, origin: Origin, convert: Callable[[Bag], Batch] | None = None) -> None:
        super().__init__(origin)
        self._convert = convert

    def accept(self, batch: Batch, port: int) -> Iterable[Batch]:
        return [self._convert(batch) if self._convert else batch]


class Constants(Operator):
    def __init__(self, step: nodes.Values) -> None:
        super().__init__(step.origin)
        self._rows = step.rows

    def finish(self) -> Iterable[Bag]:
        return in_batches(self._rows)


class Steps(Operator):
    """A run of steps that each work on one row."""

    is_blocking = False
    can_be_shared = True

    def __init__(self, step: RowStep, scalars: Scalars) -> None:
        super().__init__(step.origin)
        self._steps, self._scalars = [step], scalars
        self.functions = functions_of(step)

    @property
    def has_room(self) -> bool:
        selects = [step for step in self._steps if isinstance(step, nodes.Select)]
        flattens = sum(any(item.is_flattened for item in step.items) for step in selects)
        return flattens < _MOST_FLATTENS and len(self._steps) < _MOST_STEPS

    def add(self, step: RowStep) -> None:
        self._steps.append(step)
        self.functions |= functions_of(step)

    @cached_property
    def _run(self) -> Callable[[Bag], Iterator[Bag]]:
        return compile_steps(self._steps, self._scalars)

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        return self._run(batch)


class Scalar(Operator):
    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.cell = ScalarCell()

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        self.cell.rows = (self.cell.rows + batch)[:2]
        self.is_satisfied = len(self.cell.rows) == 2
        return ()


class Limiting(Operator):
    is_blocking = False

    def __init__(self, step: nodes.Limit, scalars: Scalars) -> None:
        super().__init__(step.origin)
        self._step, self._scalars, self._given = step, scalars, 0

    @cached_property
    def _count(self) -> int:
        return row_count(evaluate(self._step.count, self.origin, self._scalars))

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        rows = batch[: self._count - self._given]
        self._given += len(rows)
        self.is_satisfied = self._given == self._count
        return [rows]


class Numbering(Operator):
    """RANK without keys."""

    is_blocking = False
    _count = 0

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        self._count += len(batch)
        return [[(number, *row) for number, row in enumerate(batch, self._count - len(batch) + 1)]]


class Crossing(Operator):
    def __init__(self, step: nodes.Cross, budget: Budget) -> None:
        super().__init__(step.origin)
        self._spools = [Spool(budget) for _ in step.sides]

    def accept(self, batch: Bag, port: int) -> Iterable[Bag]:
        self._spools[port].add(batch)
        return ()

    def finish(self) -> Iterator[Bag]:
        with ExitStack() as stack:
            rows: Iterable[Tuple] = [()]
            for spool in self._spools:
                rows = _with_each_row(rows, stack.enter_context(spool.reading()))
            yield from in_batches(rows)


def _with_each_row(rows: Iterable[Tuple], spool: Spool) -> Iterator[Tuple]:
    return (left + right for left in rows for batch in spool for right in batch)
