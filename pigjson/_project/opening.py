"""Finds what a command is to work on: some scripts, or the jobs of a project."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from pigjson._errors import UsageError
from pigjson._script.planning.options import Options, Path, Task, as_paths, path_from

if TYPE_CHECKING:
    from pigjson._project.file import Project


class Work(NamedTuple):
    tasks: list[Task]
    project: Project | None = None
    #: The caller's working folder, as the work sees it.
    callers_folder: str = os.curdir

    def path(self, given: Path | None) -> str | None:
        """Give a path of the caller's as the work sees it."""
        return None if given is None else path_from(self.callers_folder, os.fspath(given))

    def file_for_ports(self) -> str:
        """Give the file that `port` adds to, where the caller names none."""
        if not self.project:
            raise UsageError("name the file of UDFs to add to, with -o FILE.py")
        for_all_jobs = [
            file for file in self.tasks[0].options.udfs if file in self.project.options.get("udfs", [])
        ]
        return for_all_jobs[-1] if for_all_jobs else "udfs.py"


@contextmanager
def opened(
    scripts: Path | Iterable[Path] | None,
    project: Path | None,
    job: str | Iterable[str],
    given: Mapping[str, Any],
) -> Iterator[Work]:
    """Give the scripts, or else the jobs of a project. A keyword of `given` that is None wasn't passed.

    Inside the block, a project's folder is the working folder. Nothing less would also reach the files that
    UDFs and programs open.
    """
    names = as_paths(job)
    passed = {key: value for key, value in given.items() if value is not None}
    if scripts is not None:
        check_no_project(project, names)
        options = Options(**passed)
        yield Work([Task(path, options) for path in as_paths(scripts)])
        return
    # A run of plain scripts needn't wait for these.
    from pigjson._project.file import FILE_NAME, read_project
    from pigjson._project.jobs import PATHS, tasks_of

    if project is None and not os.path.lexists(FILE_NAME):
        raise UsageError(
            f"there is no {FILE_NAME} here; name what to work on, give --project FILE, or run pigjson init"
        )
    found = read_project(FILE_NAME if project is None else os.fspath(project))
    is_there_already = os.path.samefile(found.folder, os.curdir)
    callers_folder = os.curdir if is_there_already else os.getcwd()
    flags = Options(**passed)
    passed |= {key: _paths_from(callers_folder, getattr(flags, key)) for key in PATHS & passed.keys()}
    with nullcontext() if is_there_already else chdir(found.folder):
        inside = attrs.evolve(found, file=os.path.basename(found.file))
        yield Work(tasks_of(inside, names, passed), inside, callers_folder)


def check_no_project(project: Path | None, job: str | Iterable[str]) -> None:
    if project is not None or as_paths(job):
        raise UsageError("--project and --job take the place of a script or a folder; give one or the other")


def _paths_from(folder: str, paths: str | tuple[str, ...] | dict[str, str]) -> object:
    if isinstance(paths, dict):
        return {old: path_from(folder, new) for old, new in paths.items()}
    return path_from(folder, paths) if isinstance(paths, str) else [path_from(folder, each) for each in paths]
