"""What the commands say on stderr: warnings, counts of problems, and progress."""

from __future__ import annotations

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import msgspec

from pigjson._errors import Problem, ProblemKind, printable
from pigjson._sources.inputs import Input
from pigjson._writers.stdout import discard_rest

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
            say(f"{total:,} problem{'s' * (total > 1)}:")
            width = len(f"{max(self._counts.values()):,}")
            for (path, kind), count in self._counts.most_common():
                say(f"  {count:>{width},}  {kind:<12}  {printable(path)}".rstrip())


@contextmanager
def progress(input: Input, wanted: bool = True) -> Iterator[Callable[[int], None] | None]:
    """A callback for bytes read. On a terminal, it shows a bar once the read has gone on for a while."""
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    started, done = time.monotonic(), 0
    bar: Any = None

    def on_read(count: int) -> None:
        nonlocal bar, done
        done += count
        if bar is None and time.monotonic() - started > _SECONDS_BEFORE_PROGRESS:
            bar = _start_bar(input)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    try:
        yield on_read
    finally:
        if bar is not None:
            bar.stop()


def _start_bar(input: Input) -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

    sizes = [file.size() for file in input.files()]
    columns = BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=None if None in sizes else sum(filter(None, sizes)))
    bar.start()
    return bar
