"""Runs a job: it finishes each operator in turn, and pushes what comes out through the later ones."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby
from typing import NamedTuple, TypeAlias

import attrs

from pigjson._engine.code import ORIGINS
from pigjson._engine.holding import Holding
from pigjson._engine.operators import Batch, Operator
from pigjson._engine.outputs import Action, Collecting, Dump, Show, Store, Storing
from pigjson._engine.sharing import Sharing, can_share_finish, worker_count
from pigjson._engine.sorting import Arrivals, Range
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
from pigjson._sources.files import total_size
from pigjson._sources.filesystems import File
from pigjson._sources.parallel import PART_BYTES
from pigjson._values.rows import Bag

#: A batch that an operator's port is still to take, or the batches that an operator is still giving.
_Waiting: TypeAlias = tuple[Operator, int, Batch] | tuple[Operator, Iterator[Batch]]

# The modules that call users' code.
_CALLERS_OF_USERS = (
    "pigjson._usercode.functions",
    "pigjson._usercode.jython.calling",
    "pigjson._usercode.storages",
)


class _Delivery(NamedTuple):
    """A batch for an operator that only the parent can run. Operators are given by their places."""

    place: int
    port: int
    batch: Batch


class _Failure(NamedTuple):
    place: int
    error: Exception


class _FromWorker(NamedTuple):
    """What is left of one batch, once a worker has taken it as far as it can."""

    outcomes: list[_Delivery | _Failure]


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
    arrivals = Arrivals()
    with closing(Budget(settings.memory)) as budget:
        yield from _Runner(Wiring(actions, budget, arrivals).operators, settings, budget, arrivals).run()


def _offers(batch: Batch, consumers: Sequence[tuple[Operator, int]]) -> list[_Waiting]:
    """Offer a batch to each consumer, as a stack whose top is the first."""
    return [(consumer, port, batch) for consumer, port in reversed(consumers)]


class _Runner:
    def __init__(
        self, operators: list[Operator], settings: Settings, budget: Budget, arrivals: Arrivals
    ) -> None:
        self._operators, self._settings = operators, settings
        self._budget, self._arrivals = budget, arrivals
        self._places = {operator: place for place, operator in enumerate(operators)}
        self._warned: set[tuple[ProblemKind, str]] = set()
        self._on_read: Callable[[int], object] | None = None
        self._input_size = 0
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
        if self._settings.on_start or self._settings.jobs == "auto":
            self._input_size = sum(total_size(load.step.source.existing) for load in loads)
        if self._settings.on_start:
            self._on_read = self._settings.on_start(self._input_size)

    def _finish(self, operator: Operator) -> Iterator[None]:
        """Push an operator's remaining batches on, and pause after each."""
        self._current = operator
        with closing(Sharing(operator, self._budget, self._arrivals)) as sharing:
            for batch in self._remaining(operator, sharing):
                if isinstance(batch, _FromWorker):
                    self._deliver(batch)
                else:
                    self._push(_offers(batch, operator.consumers))
                yield
                self._current = operator
                if operator.is_satisfied:
                    break
        if isinstance(operator, Holding):
            operator.release()

    def _remaining(self, operator: Operator, sharing: Sharing) -> Iterable[Batch]:
        """Give an operator's remaining batches or, for those that workers have made, what is left of them."""
        if isinstance(operator, Loading):
            return self._read(operator, sharing)
        if isinstance(operator, Holding) and can_share_finish(operator):
            count = worker_count(self._settings, operator.size)
            if count > 1 and len(ranges := operator.ranges()) > 1:
                results = sharing.results(partial(self._finish_in_worker, operator), ranges, count)
                return (result for _, result in results)
        return operator.finish()

    def _read(self, load: Loading, sharing: Sharing) -> Iterable[Batch]:
        step = load.step
        files = [] if step.loader.is_users else step.source.files()
        request = ReadRequest(
            files,
            step.source.location,
            step.fields,
            step.needed,
            lambda rows: self._push_in_worker(rows, load) if sharing.is_in_worker else rows,
            self._readers_for(files),
            self._settings.on_problem or self._warn_of_first,
            self._on_read,
            sharing.results,
        )
        return step.loader.read(request)

    def _readers_for(self, files: list[File]) -> int:
        """Count the processes that read an input. In a large job, a small one is worth sharing too."""
        size = total_size(files) if self._settings.jobs == "auto" else 0
        return worker_count(self._settings, max(size, self._input_size) if size > PART_BYTES else size)

    def _warn_of_first(self, problem: Problem) -> None:
        if (problem.kind, problem.path) not in self._warned:
            self._warned.add((problem.kind, problem.path))
            warn(str(problem))

    def _push(self, waiting: list[_Waiting], for_parent: list[_Delivery | _Failure] | None = None) -> None:
        """Take batches as far as they go. A worker puts those that it can't take further in `for_parent`."""
        while waiting:
            match waiting.pop():
                case (operator, port, batch) if for_parent is not None and not operator.works_anywhere:
                    for_parent.append(_Delivery(self._places[operator], port, batch))
                case (operator, port, batch) if not operator.is_satisfied:
                    self._current = operator
                    waiting.append((operator, iter(operator.accept(batch, port))))
                    if operator.is_satisfied:
                        self._release_inputs(operator)
                case (operator, outputs) if not all(each.is_satisfied for each, _ in operator.consumers):
                    self._current = operator
                    if (output := next(outputs, None)) is not None:
                        waiting.append((operator, outputs))
                        waiting += _offers(output, operator.consumers)

    def _release_inputs(self, satisfied: Operator) -> None:
        """Stop the operators whose rows nothing needs any more."""
        waiting = list(satisfied.inputs)
        while waiting:
            operator = waiting.pop()
            if not operator.is_satisfied and all(consumer.is_satisfied for consumer, _ in operator.consumers):
                operator.is_satisfied = True
                waiting += operator.inputs

    def _finish_in_worker(self, operator: Holding, keys: Range) -> Iterator[_FromWorker]:
        try:
            for batch in operator.finish_range(keys):
                yield self._push_in_worker(batch, operator)
                self._current = operator
        except Exception as error:  # its traceback, which shows the step, won't reach the parent
            raise self._placed(error) from None

    def _push_in_worker(self, batch: Batch, source: Operator) -> _FromWorker:
        outcomes: list[_Delivery | _Failure] = []
        waiting = _offers(batch, source.consumers)
        while waiting:
            try:
                self._push(waiting, outcomes)
            except Exception as error:
                if isinstance(self._current, Holding):  # a failed spill may have lost another's rows
                    raise self._placed(error) from None
                # Only the parent knows if a LIMIT has made this branch needless, so the others go on.
                assert self._current is not None
                self._current.is_satisfied = True
                outcomes.append(_Failure(self._places[self._current], self._placed(error)))
        return _FromWorker(outcomes)

    def _deliver(self, result: _FromWorker) -> None:
        for outcome in result.outcomes:
            operator = self._operators[outcome.place]
            if isinstance(outcome, _Delivery):
                self._push([(operator, outcome.port, outcome.batch)])
            elif not operator.is_satisfied:
                raise outcome.error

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
