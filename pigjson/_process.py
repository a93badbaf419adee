"""What a command may do to its own process, and a library must not do to its caller's."""

import gc
import signal
import sys


def prepare_process() -> None:
    """Tune the process for many short-lived rows, and let it clean up when it is told to stop."""
    # As an exception, termination lets half-written output be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    tune_for_rows()


def tune_for_rows() -> None:
    # Rows hold no cycles, yet by default they would be searched for cycles again and again.
    gc.set_threshold(200_000, 50, 1000)
    # glibc keeps freed blocks up to the size of the largest that it has seen freed, if that is under 32 MiB.
    # Otherwise it would return each batch's buffers to the system, only to fault them in for the next.
    bytes(30 * 2**20)
