"""A pool of processes that can't hang, and that doesn't outlive its parent.

The standard library's pools wait for ever on a worker that was killed while it sent a result.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from io import BytesIO
from queue import Queue, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, TypeAlias, TypeVar

from pigjson._errors import InputError, PigJsonError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Task = TypeVar("Task")
Result = TypeVar("Result")
#: Does what `in_processes` does.
Pool: TypeAlias = Callable[[Callable[[Any], Iterable[Any]], Iterable[Any], int], Iterator[tuple[Any, Any]]]
_Kind = Literal["result", "error", "end"]

# Enough to keep a worker busy while the parent deals with earlier results.
_TASKS_PER_WORKER = 4
# A worker sends its results in messages of about this size, and waits if the parent is many behind.
_MESSAGE_BYTES = 2**20
_MOST_MESSAGES = 16


class Workers(Generic[Task, Result]):
    """Processes that all call one function, which gives any number of results for a task.

    Args:
        count: The most processes that it starts. It starts each when there is a task for it.
        on_start: Is called in each new process, with the number of that process, from 0.
    """

    def __init__(
        self,
        function: Callable[[Task], Iterable[Result]],
        count: int,
        start_method: str | None = None,
        on_start: Callable[[int], object] | None = None,
    ) -> None:
        self._function, self._count = function, count
        self._start_method, self._on_start = start_method, on_start
        self._processes: list[Any] = []
        self._connections: list[Connection] = []

    def results(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, Result]]:
        """Yield each result with its task, in order. If `tasks` raises, the earlier results come first."""
        under_way: deque[tuple[Task, int]] = deque()
        unreadable = None
        remaining = enumerate(tasks)
        while True:
            try:
                number, task = next(remaining)
            except StopIteration:
                break
            except InputError as error:
                unreadable = error
                break
            self._send(task, number % self._count)
            under_way.append((task, number % self._count))
            if len(under_way) >= _TASKS_PER_WORKER * self._count:
                yield from self._collect(*under_way.popleft())
        while under_way:
            yield from self._collect(*under_way.popleft())
        if unreadable:
            raise unreadable

    def results_of_each(self, task: Task) -> Iterator[tuple[int, Result]]:
        """Give one task to every process that has started, and yield each result with its number."""
        numbers = range(len(self._processes))
        for number in numbers:
            self._send(task, number)
        for number in numbers:
            yield from ((number, result) for _, result in self._collect(task, number))

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for process, connection in zip(self._processes, self._connections, strict=False):
            process.join()
            connection.close()
        self._processes, self._connections = [], []

    def _send(self, task: Task, number: int) -> None:
        if number == len(self._processes):
            self._start(number)
        with suppress(OSError):  # a dead worker is noticed when its result is due
            self._connections[number].send(task)

    def _start(self, number: int) -> None:
        import multiprocessing  # it is slow to import, and small inputs never need it

        context: Any = multiprocessing.get_context(self._start_method)
        ours, theirs = context.Pipe()
        arguments = (self._function, theirs, self._on_start, number)
        process = context.Process(target=_serve, args=arguments, daemon=True)
        try:
            with _holding_signals():
                process.start()
                self._processes.append(process)
                self._connections.append(ours)
        except OSError as error:
            raise PigJsonError(f"no worker process could start: {error}; try again with one job") from None
        finally:
            theirs.close()  # so that the worker's death ends the pipe

    def _collect(self, task: Task, number: int) -> Iterator[tuple[Task, Result]]:
        while True:
            try:
                message = self._connections[number].recv_bytes()
            except (EOFError, OSError):
                raise PigJsonError(
                    "a worker process died, perhaps for lack of memory; try again with one job"
                ) from None
            replies = BytesIO(message)
            while replies.tell() < len(message):
                kind, value = pickle.load(replies)
                if kind == "end":
                    return
                if kind == "error":
                    raise value
                yield task, value


def in_processes(
    function: Callable[[Task], Iterable[Result]], tasks: Iterable[Task], count: int
) -> Iterator[tuple[Task, Result]]:
    """Yield each result that `function` gives, with its task, in order."""
    with closing(Workers(function, count)) as workers:
        yield from workers.results(tasks)


@contextmanager
def _holding_signals() -> Iterator[None]:
    """Keep interrupts back, so that a new process gets none before it has its own handlers."""
    _block_signals(True)
    try:
        yield
    finally:
        _block_signals(False)


def _block_signals(is_blocked: bool) -> None:
    if sys.platform != "win32":
        how = signal.SIG_BLOCK if is_blocked else signal.SIG_UNBLOCK
        signal.pthread_sigmask(how, {signal.SIGINT, signal.SIGTERM})


def _serve(
    function: Callable[[Any], Iterable[Any]],
    connection: Connection,
    on_start: Callable[[int], object] | None,
    number: int,
) -> NoReturn:
    """Run a worker. Threads do its talking, so that neither side can block the other."""
    import multiprocessing

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # an interrupt is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _block_signals(False)
    tasks: SimpleQueue[Any] = SimpleQueue()
    messages: Queue[bytes] = Queue(_MOST_MESSAGES)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def await_parents_end() -> None:
        parent.join()  # it may die halfway through a task, and then the task would be waited for in vain
        raise EOFError

    def receive() -> None:
        tasks.put(connection.recv())

    def send() -> None:
        connection.send_bytes(messages.get())

    def work() -> None:
        for message in _messages(function, tasks.get()):
            messages.put(message)

    try:
        if on_start:
            on_start(number)
        for step in (await_parents_end, receive, send):
            threading.Thread(target=_repeat, args=(step,), daemon=True).start()
        _repeat(work)
    finally:
        os._exit(1)


def _messages(function: Callable[[Any], Iterable[Any]], task: object) -> Iterator[bytes]:
    """Yield the replies to one task: its results, and then its end or its error."""
    replies: list[bytes] = []
    size = 0
    try:
        for result in function(task):
            replies.append(_reply("result", result))
            size += len(replies[-1])
            if size >= _MESSAGE_BYTES:
                yield b"".join(replies)
                replies, size = [], 0
    except Exception as error:
        replies.append(_reply("error", error))
    else:
        replies.append(_reply("end", None))
    yield b"".join(replies)


def _reply(kind: _Kind, value: object) -> bytes:
    return pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL)


def _repeat(step: Callable[[], None]) -> NoReturn:
    """Do a step until it fails, and then end the process. The parent reports the death."""
    try:
        while True:
            step()
    finally:
        os._exit(1)
