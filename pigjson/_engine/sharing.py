"""Shares the work of one operator among forked processes.

A worker takes the batches of its tasks through every operator that works anywhere. Where that is one which
holds rows, the worker fills its own copy, and at the end hands the parent only the runs that it has written.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

from pigjson._engine.holding import Buffer, Holding
from pigjson._engine.operators import Operator
from pigjson._engine.sorting import Arrivals
from pigjson._engine.spilling import Budget, SpillFile
from pigjson._jobs.state import Settings
from pigjson._process import tune_for_rows
from pigjson._sources.cores import process_count
from pigjson._sources.workers import Workers
from pigjson._values.warnings import holding_warnings, warn_once

# The arrival numbers that each task has for itself.
_NUMBERS_PER_TASK = 2**36
# Unless the user says how many, there are no more workers than can each have this much of the budget.
_LEAST_MEMORY_PER_WORKER = 32 * 2**20
# What each worker is told once all the tasks are done.
_HAND_OVER = "hand over your runs"


class _Warnings(NamedTuple):
    parts_by_topic: dict[str, tuple[str, ...]]


def worker_count(settings: Settings, input_bytes: int) -> int:
    """Give the number of processes for work of this size. One means that the parent does it."""
    count = process_count(settings.jobs, input_bytes)
    if settings.jobs == "auto":
        count = min(count, max(settings.memory // _LEAST_MEMORY_PER_WORKER, 1))
    if count > 1 and not hasattr(os, "fork"):
        if settings.jobs != "auto":
            warn_once("fork", "this system can't fork, so the job runs in one process")
        return 1
    return count


class Sharing:
    """The workers that give the batches of one operator, the `source`."""

    def __init__(self, source: Operator, budget: Budget, arrivals: Arrivals) -> None:
        #: Whether this is the copy in one of the workers.
        self.is_in_worker = False
        self._source, self._budget, self._arrivals = source, budget, arrivals
        self._resources = ExitStack()

    def results(
        self, function: Callable[[Any], Iterable[Any]], tasks: Iterable[Any], count: int
    ) -> Iterator[tuple[Any, Any]]:
        """Give each result of `function`, with its task, in order. It is a `Pool`."""
        if count == 1:
            return ((task, result) for task in tasks for result in function(task))
        return self._from_workers(function, tasks, count)

    def _from_workers(
        self, function: Callable[[Any], Iterable[Any]], tasks: Iterable[Any], count: int
    ) -> Iterator[tuple[Any, Any]]:
        holders = _holders_after(self._source)
        sorters = [sorter for holder in holders for sorter in holder.sorters]
        for holder in holders:
            holder.write_out()
        files = self._files_for(holders, count)

        def start(worker: int) -> None:
            self.is_in_worker = True
            gc.freeze()  # a search for cycles would touch, and so copy, all the parent's memory
            tune_for_rows()
            self._budget.start_in_worker()
            for sorter in sorters:
                sorter.start_in_worker(files[worker], count)

        def work(order: Any) -> Iterator[Any]:
            if order == _HAND_OVER:
                for holder in holders:
                    holder.write_out()
                yield [[run._replace(file=None) for run in sorter.runs] for sorter in sorters]
            else:
                self._arrivals.next, task = order
                yield from _with_warnings(function, task)

        # The parent's own numbers come before the first task's.
        last_start = self._arrivals.next

        def numbered(task: Any) -> tuple[int, Any]:
            nonlocal last_start
            last_start += _NUMBERS_PER_TASK
            return last_start, task

        self._resources.enter_context(self._budget.divided(count + 1))
        workers = self._resources.enter_context(closing(Workers(work, count, "fork", start)))
        for (_, task), result in workers.results(map(numbered, tasks)):
            if isinstance(result, _Warnings):
                for topic, parts in result.parts_by_topic.items():
                    warn_once(topic, *parts)
            else:
                yield task, result
        for worker, runs_of_each in workers.results_of_each(_HAND_OVER):
            for sorter, runs in zip(sorters, runs_of_each, strict=True):
                sorter.runs += [run._replace(file=files[worker]) for run in runs]
        self._arrivals.next = last_start + _NUMBERS_PER_TASK
        self.close()

    def _files_for(self, holders: list[Holding], count: int) -> list[SpillFile]:
        """Give a file for each worker. It has no name, so it must be open before the fork."""
        if not holders:
            return []
        files = max((holder.workers_files for holder in holders), key=len)
        files += [self._budget.new_file() for _ in range(count - len(files))]
        for holder in holders:
            holder.workers_files = files
        return files

    def close(self) -> None:
        """End the workers, wherever they have got to."""
        self._resources.close()


def can_share_finish(operator: Holding) -> bool:
    """Whether workers can finish an operator, and then do more with its rows than send them back."""
    if not operator.works_anywhere or not any(each.works_anywhere for each, _ in operator.consumers):
        return False
    # Ranges cut the batches differently. Two steps of the user's, which take turns at those, could tell.
    same_batches = _reached(operator, lambda each: not each.is_blocking or isinstance(each, Buffer))
    return sum(each.keeps_state for each in same_batches) < 2


def _holders_after(source: Operator) -> list[Holding]:
    """List the operators that workers fill with an operator's batches."""
    reached = _reached(source, lambda each: each.works_anywhere and not isinstance(each, Holding))
    return [each for each in reached if isinstance(each, Holding) and each.works_anywhere]


def _reached(source: Operator, hands_on: Callable[[Operator], bool]) -> list[Operator]:
    """List the consumers of an operator, and in turn those of each that `hands_on`."""
    reached: dict[Operator, None] = {}
    waiting = [source]
    while waiting:
        for consumer, _ in waiting.pop().consumers:
            if consumer not in reached and hands_on(consumer):
                waiting.append(consumer)
            reached[consumer] = None
    return list(reached)


def _with_warnings(function: Callable[[Any], Iterable[Any]], task: object) -> Iterator[Any]:
    """Yield a task's results, and among them the warnings that its parent is to give."""
    with holding_warnings() as held:
        for result in function(task):
            if held:
                yield _Warnings(dict(held))
                held.clear()
            yield result
        if held:
            yield _Warnings(held)
