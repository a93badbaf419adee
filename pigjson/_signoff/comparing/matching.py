"""Compares two outputs as multisets of records, in bounded memory."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

import attrs

from pigjson._engine.sorting import Sorter
from pigjson._engine.spilling import Budget, Spool
from pigjson._signoff.comparing.layout import REASONS, Layout
from pigjson._signoff.comparing.records import Record, Records, unlike_pairs
from pigjson._signoff.comparing.values import Form
from pigjson._sources.workers import in_processes
from pigjson._storages.base import in_batches

Item = TypeVar("Item")
Result = TypeVar("Result")

#: What one comparison may hold before it spills.
MEMORY = 64 * 2**20
MOST_EXAMPLES = 5

# Records whose inexact doubles are nearly the same come out of the sort nearly side by side.
_MOST_WAITING = 200
_RECORDS_PER_TASK = 200


class Leftovers:
    """The records of one side that the other lacks."""

    def __init__(self, budget: Budget) -> None:
        self.count = 0
        self.examples: list[Record] = []
        self._spool, self._pending = Spool(budget), list[Record]()

    def add(self, record: Record) -> None:
        self.count += 1
        self._pending.append(record)
        if len(self._pending) >= 1000:
            self._flush()

    def _flush(self) -> None:
        by_place = itemgetter(2, 3)
        self.examples = sorted([*self.examples, *self._pending], key=by_place)[:MOST_EXAMPLES]
        self._spool.add(self._pending)
        self._pending = []

    def finish(self) -> Leftovers:
        self._flush()
        return self

    def __iter__(self) -> Iterator[Record]:
        return (record for batch in self._spool for record in batch)


@attrs.define
class Match:
    """The result of matching two sides. Those records that aren't counted here are the same."""

    left: Leftovers
    right: Leftovers
    #: How many pairs differ only as they are free to, by the reason.
    equivalent: Counter[str] = attrs.Factory(Counter)

    @property
    def is_complete(self) -> bool:
        return not (self.left.count or self.right.count)

    @property
    def reasons(self) -> list[str]:
        return [reason for reason in REASONS if reason in self.equivalent]

    def pair_off(self, reason: str | None) -> None:
        if reason:
            self.equivalent[reason] += 1


def in_key_order(budget: Budget, pairs: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    sorter = Sorter(budget)
    for batch in in_batches((key, number, item) for number, (key, item) in enumerate(pairs)):
        sorter.add(batch)
    return ((key, item) for key, _, item in sorter.entries())


def shared_out(
    function: Callable[[list[Item]], Iterable[Result]], items: Iterable[Item], processes: int
) -> Iterator[Result]:
    """Call a function with a few items at a time, and yield all that it gives, in order."""
    tasks = in_batches(items, _RECORDS_PER_TASK)
    if processes == 1:
        return (result for task in tasks for result in function(task))
    return (result for _, result in in_processes(function, tasks, processes))


def match_records(sides: Sequence[Iterable[Record]], layout: Layout, budget: Budget) -> Match:
    """Pair off the records that are the same, and then those that are equivalent."""
    return match_tagged(((side, record) for side in (0, 1) for record in sides[side]), layout, budget)


def match_tagged(
    records: Iterable[tuple[int, Record]], layout: Layout, budget: Budget, processes: int = 1
) -> Match:
    """Do as `match_records` does, with records that each come with the number of their side."""
    result = Match(Leftovers(budget), Leftovers(budget))
    keyed = shared_out(partial(_keyed_by_form, layout), _without_twins(records, budget), processes)
    in_order = in_key_order(budget, keyed)
    leftovers = result.left, result.right
    for (_, text), alike in groupby(in_order, lambda pair: pair[0][:2]):
        waiting: list[deque[tuple[Form, Record]]] = [deque(), deque()]
        for (_, _, numbers, shares), (side, fields) in alike:
            form, record = Form(text, numbers, shares), Record(*fields)
            partner = next((each for each in waiting[1 - side] if layout.are_close(each[0], form)), None)
            if partner:
                waiting[1 - side].remove(partner)
                result.pair_off(layout.reason_for(partner[1].text, record.text, partner[0] == form))
                continue
            waiting[side].append((form, record))
            if (
                len(waiting[side]) > _MOST_WAITING
                and numbers
                and not layout.are_close(waiting[side][0][0], form)
            ):
                leftovers[side].add(waiting[side].popleft()[1])
        for side, unpaired in enumerate(waiting):
            for _, record in unpaired:
                leftovers[side].add(record)
    for each in leftovers:
        each.finish()
    return result


def _keyed_by_form(layout: Layout, records: Iterable[tuple[int, Record]]) -> Iterator[tuple[Any, Any]]:
    return (((record.folder, *layout.form(record.text)), (side, tuple(record))) for side, record in records)


def _without_twins(records: Iterable[tuple[int, Record]], budget: Budget) -> Iterator[tuple[int, Record]]:
    """Yield the records that the other side doesn't have as often, each with the number of its side."""
    pairs = (
        (
            record.folder.encode(errors="surrogateescape") + b"\0" + record.text,
            (side, record.source, record.line),
        )
        for side, record in records
    )
    for key, twins in groupby(in_key_order(budget, pairs), itemgetter(0)):
        surplus, place = 0, {}
        for _, (side, source, line) in twins:
            surplus += 1 if side else -1
            place[side] = source, line
        folder, _, text = key.partition(b"\0")
        side = int(surplus > 0)
        for _ in range(abs(surplus)):
            yield side, Record(folder.decode(errors="surrogateescape"), text, *place[side])


def match_in_order(sides: Sequence[Records], layout: Layout, budget: Budget) -> Match:
    """Pair off the records that are in the same place."""
    result = Match(Leftovers(budget), Leftovers(budget))
    for left, right in unlike_pairs(sides):
        if left and right and left.folder == right.folder:
            left_form, right_form = layout.form(left.text), layout.form(right.text)
            if layout.are_close(left_form, right_form):
                result.pair_off(layout.reason_for(left.text, right.text, left_form == right_form))
                continue
        for leftovers, record in ((result.left, left), (result.right, right)):
            if record:
                leftovers.add(record)
    result.left.finish()
    result.right.finish()
    return result
