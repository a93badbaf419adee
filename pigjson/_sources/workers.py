"""A pool of processes that can't hang, and that doesn't outlive its parent.

The standard library's pools wait for ever on a worker that was killed while it sent a result.
"""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import cycle
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

from pigjson._errors import InputError, PigJsonError

Task = TypeVar("Task")
Result = TypeVar("Result")

# Enough to keep a worker busy while the parent deals with earlier results.
_TASKS_PER_WORKER = 3


def in_processes(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int, start_method: str | None = None
) -> Iterator[tuple[Task, Result]]:
    """Yield each task with its result, in order. If `tasks` raises, the earlier results come first."""
    context: Any = multiprocessing.get_context(start_method)
    processes, connections = [], []
    under_way: deque[tuple[Task, Connection]] = deque()
    try:
        for _ in range(jobs):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(function, theirs), daemon=True)
            process.start()
            theirs.close()  # so that the worker's death ends the pipe
            processes.append(process)
            connections.append(ours)
        unreadable = None
        remaining = iter(tasks)
        for connection in cycle(connections):
            try:
                task = next(remaining)
            except StopIteration:
                break
            except InputError as error:
                unreadable = error
                break
            with suppress(OSError):  # a dead worker is noticed when its result is due
                connection.send(task)
            under_way.append((task, connection))
            if len(under_way) >= _TASKS_PER_WORKER * jobs:
                yield _collect(*under_way.popleft())
        while under_way:
            yield _collect(*under_way.popleft())
        if unreadable:
            raise unreadable
    finally:
        for process in processes:
            process.kill()
        for process, connection in zip(processes, connections, strict=True):
            process.join()
            connection.close()


def _collect(task: Task, connection: Connection) -> tuple[Task, Any]:
    try:
        message = connection.recv_bytes()
    except (EOFError, OSError):
        raise PigJsonError(
            "a worker process died, perhaps for lack of memory; try again with one job"
        ) from None
    result, error = pickle.loads(message)
    if error is not None:
        raise error
    return task, result


def _serve(function: Callable[[Any], Any], connection: Connection) -> NoReturn:
    """Run a worker. Threads do its talking, so that neither side can block the other."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # an interrupt is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    tasks: SimpleQueue[Any] = SimpleQueue()
    replies: SimpleQueue[bytes] = SimpleQueue()
    parent = multiprocessing.parent_process()
    assert parent is not None

    def await_parents_end() -> None:
        parent.join()  # it may die halfway through a task, and then the task would be waited for in vain
        raise EOFError

    def receive() -> None:
        tasks.put(connection.recv())

    def send() -> None:
        connection.send_bytes(replies.get())

    def work() -> None:
        task = tasks.get()
        try:
            replies.put(pickle.dumps((function(task), None)))
        except Exception as error:
            replies.put(pickle.dumps((None, error)))

    try:
        for step in (await_parents_end, receive, send):
            threading.Thread(target=_repeat, args=(step,), daemon=True).start()
        _repeat(work)
    finally:
        os._exit(1)


def _repeat(step: Callable[[], None]) -> NoReturn:
    """Do a step until it fails, and then end the process. The parent reports the death."""
    try:
        while True:
            step()
    finally:
        os._exit(1)
