"""What a job does with its results: STORE, DUMP and DESCRIBE."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import TypeAlias

import attrs

from pigjson._engine.holding import UsersBuffer
from pigjson._engine.operators import Batch, Operator
from pigjson._engine.sorting import Arrivals
from pigjson._engine.spilling import Budget
from pigjson._jobs.paths import Output
from pigjson._jobs.state import current_job
from pigjson._plan.interfaces import Storer, UserCode
from pigjson._plan.nodes import Step
from pigjson._plan.origins import Origin, current_origin
from pigjson._plan.parts import Phase, part_name
from pigjson._usercode.storages import store_by_user
from pigjson._values.rows import Bag
from pigjson._writers.atomic import StagedFolder
from pigjson._writers.pig_text import dump_text
from pigjson._writers.stdout import write_to_stdout
from pigjson._writers.transfers import reporting_failure


@attrs.frozen
class Store:
    step: Step
    output: Output
    storer: Storer | UserCode
    compression: str = ""
    origin: Origin = attrs.Factory(current_origin)
    phase: Phase = "map"
    #: How many file commands come before it. None if they all do.
    turn: int | None = None


@attrs.frozen
class Dump:
    step: Step
    origin: Origin = attrs.Factory(current_origin)
    #: As for a Store.
    turn: int | None = None


@attrs.frozen
class Show:
    """Prints a line of text, in its turn among the dumps."""

    text: str
    origin: Origin = attrs.Factory(current_origin)


@attrs.frozen
class Collect:
    """Hands a relation's rows to whoever runs the job."""

    step: Step
    origin: Origin = attrs.Factory(current_origin)


Action: TypeAlias = Store | Dump | Show | Collect


def dump_lines(rows: Bag) -> bytes:
    return "".join([dump_text(row) + "\n" for row in rows]).encode(errors="replace")


class Printing(Operator):
    """If the pipe is closed, the job goes on to its other outputs."""

    def __init__(self, origin: Origin, last_words: bytes = b"") -> None:
        super().__init__(origin)
        self._last_words = last_words

    def accept(self, batch: bytes, port: int) -> Iterable[Batch]:
        self.is_satisfied = not write_to_stdout(batch)
        return ()

    def finish(self) -> Iterable[Batch]:
        return self.accept(self._last_words, 0)


class Collecting(Operator):
    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.batches: list[Bag] = []

    def accept(self, batch: Bag, port: int) -> Iterable[Batch]:
        self.batches.append(batch)
        return ()


class Storing(Operator):
    """Writes encoded batches to a folder that stays out of sight until it is published."""

    def __init__(self, action: Store, storer: Storer) -> None:
        super().__init__(action.origin)
        self._action, self._storer = action, storer
        self._files = ExitStack()
        self._folder: StagedFolder | None = None
        self._write: Callable[[Batch], object] | None = None

    def _writer(self) -> Callable[[Batch], object]:
        if self._write is None:
            output = self._action.output
            self._folder = current_job().paths.stage(
                output, self._action.compression, part_name(self._action.phase)
            )
            self._write = self._files.enter_context(
                self._storer.writing(self._folder, self._action.step.fields)
            )
        return self._write

    def accept(self, batch: Batch, port: int) -> Iterable[Batch]:
        with reporting_failure(self._action.output.location):
            self._writer()(batch)
        return ()

    def finish(self) -> Iterable[Batch]:
        self._writer()
        self._files.close()
        assert self._folder is not None
        current_job().paths.finish(self._action.output, self._folder)
        return ()

    def close(self) -> None:
        with suppress(Exception):  # the failure that ended the job is the one to report
            self._files.close()


class CatchingUp(Operator):
    """Carries out the file commands so far, for a step that opens files itself.

    Args:
        turn: How many commands that is.
        shows_outputs: Whether the step opens the real files, so that finished outputs must be in place.
    """

    def __init__(self, origin: Origin, turn: int | None, shows_outputs: bool) -> None:
        super().__init__(origin)
        self._turn, self._shows_outputs = turn, shows_outputs

    def finish(self) -> Iterable[Batch]:
        paths = current_job().paths
        paths.advance(self._turn)
        if self._shows_outputs:
            paths.show_outputs()
        return ()


class StoringByUser(UsersBuffer):
    """The user's storer writes its path itself."""

    def __init__(self, action: Store, code: UserCode, budget: Budget, arrivals: Arrivals) -> None:
        super().__init__(action.origin, budget, arrivals)
        self._action, self._code = action, code

    def finish(self) -> Iterable[Batch]:
        with current_job().paths.writing_by_user(self._action.output) as location:
            store_by_user(self._code, self.rows(), self._action.step.fields, location)
        return ()
