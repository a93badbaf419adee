"""Runs a job: it finishes each operator in turn, and pushes what comes out through the later ones."""

from __future__ import annotations

import multiprocessing
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from typing import Any, NamedTuple

import attrs

from pigjson._engine.code import ORIGINS
from pigjson._engine.operators import Batch, Operator
from pigjson._engine.outputs import Action, Collecting, Dump, Show, Store, Storing
from pigjson._engine.spilling import Budget
from pigjson._engine.wiring import Loading, Wiring
from pigjson._errors import (
    JobError,
    PigJsonError,
    Problem,
    ProblemKind,
    RecordError,
    place_of,
    set_place,
    warn,
)
from pigjson._jobs.state import JobState, Settings
from pigjson._plan.interfaces import ReadRequest
from pigjson._plan.origins import Origin
from pigjson._plan.parts import phases_of
from pigjson._rewrites import REWRITES
from pigjson._sources.cores import process_count
from pigjson._sources.workers import Workers
from pigjson._values.rows import Bag
from pigjson._values.warnings import holding_warnings, warn_once

Target = tuple[Operator, int]

# The modules that call users' code.
_CALLERS_OF_USERS = (
    "pigjson._usercode.functions",
    "pigjson._usercode.jython.calling",
    "pigjson._usercode.storages",
)


class _FromWorker(NamedTuple):
    """What the stateless operators made of one batch: for each operator that has state, by its place."""

    deliveries: list[tuple[int, int, Batch]]
    warnings: dict[str, tuple[str, ...]]
    error: Exception | None


def run(actions: Sequence[Action], state: JobState) -> Iterator[Bag]:
    """Run a job, and yield the batches of its Collect action, if it has one.

    Between two batches it isn't the current job, since whoever takes them may be part of another.
    """
    with ExitStack() as resources, closing(_batches_of(actions, state.settings)) as batches:
        while True:
            with state.active():
                state.resources = resources
                batch = next(batches, None)
                if batch is None:
                    resources.close()
                    return
            yield batch


def _with_phases(actions: Sequence[Action]) -> Iterator[Action]:
    """Tell each STORE what its part is called. Pig plans the STOREs between two DUMPs together."""
    for _, together in groupby(actions, lambda action: isinstance(action, Dump)):
        batch = list(together)
        phases = phases_of([action.step for action in batch if isinstance(action, Store)])
        for action in batch:
            yield attrs.evolve(action, phase=phases[action.step]) if isinstance(action, Store) else action


def _batches_of(actions: Sequence[Action], settings: Settings) -> Generator[Bag]:
    actions = list(_with_phases(actions))
    results = [action.step for action in actions if not isinstance(action, Show)]
    for rewrite in REWRITES if settings.rewrites is None else settings.rewrites:
        results = rewrite(results)
    rewritten = iter(results)
    actions = [
        each if isinstance(each, Show) else attrs.evolve(each, step=next(rewritten)) for each in actions
    ]
    with closing(Budget(settings.memory)) as budget:
        yield from _Runner(Wiring(actions, budget).operators, settings).run()


def _in_forks(function: Callable[[Any], Any], tasks: Iterable[Any], count: int) -> Iterator[Any]:
    with closing(Workers(function, count, "fork")) as workers:
        yield from workers.results(tasks)


class _Runner:
    def __init__(self, operators: list[Operator], settings: Settings) -> None:
        self._operators, self._settings = operators, settings
        self._places = {operator: place for place, operator in enumerate(operators)}
        self._warned: set[tuple[ProblemKind, str]] = set()
        self._on_read: Callable[[int], object] | None = None
        self._jobs = process_count(settings.jobs, 0)
        if self._jobs > 1 and "fork" not in multiprocessing.get_all_start_methods():
            warn("this system can't fork, so the job runs in one process")
            self._jobs = 1
        #: The operator whose work is under way.
        self._current = operators[0] if operators else None

    def run(self) -> Iterator[Bag]:
        collectors = [each for each in self._operators if isinstance(each, Collecting)]
        try:
            self._check_inputs()
            for operator in self._operators:
                if operator.is_satisfied and operator.consumers:
                    continue
                for _ in self._finish(operator):
                    for collector in collectors:
                        yield from collector.batches
                        collector.batches.clear()
        except Exception as error:
            placed = self._placed(error)
            if placed is error:
                raise
            raise placed from error
        finally:
            for store in self._operators:
                if isinstance(store, Storing):
                    store.close()

    def _check_inputs(self) -> None:
        """Find a missing input before anything is written."""
        loads = [each for each in self._operators if isinstance(each, Loading)]
        for self._current in loads:
            self._current.step.source.check()
        if self._settings.on_start:
            sizes = [file.size() or 0 for load in loads for file in load.step.source.existing]
            self._on_read = self._settings.on_start(sum(sizes))

    def _finish(self, operator: Operator) -> Iterator[None]:
        """Push an operator's remaining batches on, and pause after each."""
        self._current = operator
        in_workers = isinstance(operator, Loading) and self._jobs > 1 and not operator.step.loader.is_users
        batches = self._read(operator, in_workers) if isinstance(operator, Loading) else operator.finish()
        for batch in batches:
            if in_workers:
                self._deliver(batch)
            else:
                self._push(batch, operator.consumers)
            yield
            self._current = operator
            if operator.is_satisfied:
                return

    def _read(self, load: Loading, in_workers: bool) -> Iterable[Batch]:
        step = load.step
        request = ReadRequest(
            [] if step.loader.is_users else step.source.files(),
            step.source.location,
            step.fields,
            step.needed,
            (lambda rows: self._push_in_worker(rows, load)) if in_workers else (lambda rows: rows),
            self._jobs,
            self._settings.on_problem or self._warn_of_first,
            self._on_read,
            _in_forks,
        )
        return step.loader.read(request)

    def _warn_of_first(self, problem: Problem) -> None:
        if (problem.kind, problem.path) not in self._warned:
            self._warned.add((problem.kind, problem.path))
            warn(str(problem))

    def _push(
        self, batch: Batch, targets: Sequence[Target], set_aside: list[tuple[int, int, Batch]] | None = None
    ) -> None:
        """Take a batch as far as it goes. With `set_aside`, operators that have state get it later."""
        waiting: list[tuple[Operator, int, Batch] | tuple[Operator, Iterator[Batch]]]
        waiting = [(operator, port, batch) for operator, port in reversed(targets)]
        while waiting:
            match waiting.pop():
                case (operator, port, batch) if set_aside is not None and not operator.is_stateless:
                    set_aside.append((self._places[operator], port, batch))
                case (operator, port, batch) if not operator.is_satisfied:
                    self._current = operator
                    waiting.append((operator, iter(operator.accept(batch, port))))
                    if operator.is_satisfied:
                        self._release_inputs(operator)
                case (operator, outputs):
                    self._current = operator
                    if (output := next(outputs, None)) is not None:
                        waiting.append((operator, outputs))
                        waiting += [
                            (consumer, port, output) for consumer, port in reversed(operator.consumers)
                        ]

    def _release_inputs(self, satisfied: Operator) -> None:
        """Stop the operators whose rows nothing needs any more."""
        waiting = list(satisfied.inputs)
        while waiting:
            operator = waiting.pop()
            if not operator.is_satisfied and all(consumer.is_satisfied for consumer, _ in operator.consumers):
                operator.is_satisfied = True
                waiting += operator.inputs

    def _push_in_worker(self, rows: Bag, load: Loading) -> _FromWorker:
        deliveries: list[tuple[int, int, Batch]] = []
        with holding_warnings() as warnings:
            try:
                self._push(rows, load.consumers, deliveries)
            except Exception as error:
                return _FromWorker(deliveries, warnings, self._placed(error))
        return _FromWorker(deliveries, warnings, None)

    def _deliver(self, result: _FromWorker) -> None:
        for topic, parts in result.warnings.items():
            warn_once(topic, *parts)
        for place, port, batch in result.deliveries:
            self._push(batch, [(self._operators[place], port)])
        if result.error:
            raise result.error

    def _placed(self, error: Exception) -> Exception:
        """Give the error to raise: one that says which step failed.

        The user's own errors keep their class.
        """
        if self._current is None or place_of(error) or isinstance(error, MemoryError | RecordError | Warning):
            return error
        origin, is_users, may_be_users = self._current.origin, False, False
        for frame, line in traceback.walk_tb(error.__traceback__):
            module = frame.f_globals.get("__name__", "")
            origins: list[Origin] = frame.f_globals.get(ORIGINS, [])
            origin = origins[line - 1] if origins else origin
            is_users |= may_be_users and module.partition(".")[0] != "pigjson"
            may_be_users = module in _CALLERS_OF_USERS
        if not (is_users or isinstance(error, PigJsonError)):
            error = JobError(
                str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
            )
        set_place(error, origin.place)
        return error
