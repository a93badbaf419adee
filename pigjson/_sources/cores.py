"""Decides how many processes share a piece of work."""

import os
from pathlib import Path
from typing import Literal, TypeAlias

from pigjson._errors import UsageError

#: A number of processes, or as many as there are cores and as the size of the input pays for.
Jobs: TypeAlias = int | Literal["auto"]

# With less input than this for each, starting the processes takes as long as they save.
_LEAST_BYTES_PER_PROCESS = 4 * 2**20
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def check_jobs(jobs: Jobs) -> None:
    if jobs != "auto" and (not isinstance(jobs, int) or jobs < 1):
        raise UsageError(f"jobs must be at least 1, or 'auto', not {jobs!r}")


def process_count(jobs: Jobs, input_bytes: int) -> int:
    """Give the number of processes for an input of this size."""
    if jobs != "auto":
        return jobs
    count = min(available_cores(), input_bytes // _LEAST_BYTES_PER_PROCESS)
    return count if count > 1 and _may_have_children() else 1


def _may_have_children() -> bool:
    import multiprocessing  # it is slow to import, and small inputs never need it

    return not multiprocessing.current_process().daemon


def available_cores() -> int:
    """Count the cores that this process may use. A container often sees many more than its quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, _CPU_QUOTA.read_text().split())
    except (OSError, ValueError):  # there is no such file, or it says "max"
        return cores
    return min(cores, max(quota // period, 1))
