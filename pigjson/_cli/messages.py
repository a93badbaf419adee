"""What the commands say on stderr: warnings, counts of problems, and progress."""

from __future__ import annotations

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

import msgspec

from pigjson._errors import Problem, ProblemKind, counted, printable
from pigjson._sources.inputs import Input
from pigjson._writers.stdout import discard_rest

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_PROGRESS = 1.0


def say(message: str) -> None:
    """Print on stderr. If nobody reads it, the work goes on all the same."""
    try:
        print(printable(message, keep="\n"), file=sys.stderr, flush=True)
    except OSError:
        discard_rest(sys.stderr)


class ProblemLog:
    """An `on_problem` that shows the first of each kind and path, and counts them all."""

    def __init__(self, rejects: IO[bytes] | None = None, *, takes_encoding: bool = False) -> None:
        self._takes_encoding = takes_encoding
        self._counts: Counter[tuple[str, ProblemKind]] = Counter()
        self._rejects = rejects

    def __call__(self, problem: Problem) -> None:
        key = problem.path, problem.kind
        if key not in self._counts or problem.kind is ProblemKind.UNFINISHED:
            is_curable = self._takes_encoding and problem.kind is ProblemKind.ENCODING
            say(f"warning: {problem}; name it with --encoding" if is_curable else f"warning: {problem}")
        self._counts[key] += 1
        self.reject(problem)

    def reject(self, problem: Problem) -> None:
        if self._rejects:
            self._rejects.write(json.dumps(msgspec.structs.asdict(problem)).encode() + b"\n")

    @property
    def count(self) -> int:
        return self._counts.total()

    @property
    def input_was_unfinished(self) -> bool:
        return ("", ProblemKind.UNFINISHED) in self._counts

    def summarize(self) -> None:
        if total := self._counts.total():
            say(f"{counted(total, 'problem')}:")
            width = len(f"{max(self._counts.values()):,}")
            for (path, kind), count in self._counts.most_common():
                say(f"  {count:>{width},}  {kind:<12}  {printable(path)}".rstrip())


class _Progress:
    """Counts the bytes that have been read. Once that has gone on for a while, it shows a bar."""

    def __init__(self, total: Callable[[], int | None]) -> None:
        self._total, self._started, self._done = total, time.monotonic(), 0
        self._bar: Progress | None = None

    def __call__(self, count: int) -> None:
        self._done += count
        if self._bar is None and time.monotonic() - self._started > _SECONDS_BEFORE_PROGRESS:
            self._bar = _start_bar(self._total())
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done)

    def stop(self) -> None:
        if self._bar is not None:
            self._bar.stop()


@contextmanager
def progress(input: Input, wanted: bool = True) -> Iterator[Callable[[int], None] | None]:
    """Give the callback for the bytes that are read of an input. None unless stderr is a terminal."""

    def total() -> int | None:
        sizes = [file.size() for file in input.files()]
        return None if None in sizes else sum(filter(None, sizes))

    counter = _Progress(total)
    try:
        yield counter if wanted and sys.stderr.isatty() else None
    finally:
        counter.stop()


@contextmanager
def job_progress() -> Iterator[Callable[[int], Callable[[int], None]] | None]:
    """Give what each job tells the size of its inputs, to get its own such callback."""
    counters: list[_Progress] = []

    def on_start(total: int) -> _Progress:
        for earlier in counters:
            earlier.stop()
        counters[:] = [_Progress(lambda: total)]
        return counters[0]

    try:
        yield on_start if sys.stderr.isatty() else None
    finally:
        for counter in counters:
            counter.stop()


def _start_bar(total: int | None) -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, SpinnerColumn, TimeRemainingColumn

    columns = SpinnerColumn(finished_text="finishing"), BarColumn(), DownloadColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=total)
    bar.start()
    return bar
