"""What a command may do to its own process, and a library must not do to its caller's."""

import gc
import signal
import sys


def prepare_process() -> None:
    """Tune the process for many short-lived rows, and let it clean up when it is told to stop."""
    # As an exception, termination lets half-written output be removed.
    signal.signal(signal.SIGTERM, _exit_by_signal)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # nohup ignores it
        signal.signal(signal.SIGHUP, _exit_by_signal)
    tune_for_rows()


def _exit_by_signal(number: int, _frame: object) -> None:
    sys.exit(128 + number)


def tune_for_rows() -> None:
    """Tune a process of our own, such as a worker."""
    # Pickling a record that nests as deep as one may takes several calls for each level.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2000))
    # Rows hold no cycles, yet by default they would be searched for cycles again and again.
    gc.set_threshold(200_000, 50, 1000)
    # glibc keeps freed blocks up to the size of the largest that it has seen freed, if that is under 32 MiB.
    # Otherwise it would return each batch's buffers to the system, only to fault them in for the next.
    bytes(30 * 2**20)
