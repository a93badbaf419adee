"""All that the work of one job shares. No other module keeps anything for a job."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import attrs

from pigjson._errors import Problem
from pigjson._java.zones import with_default_zones
from pigjson._jobs.configuration import Configuration
from pigjson._jobs.paths import Paths
from pigjson._sources.cores import Jobs
from pigjson._sources.lines import LineRules

DEFAULT_MEMORY = 2**30


@attrs.frozen
class Settings:
    """How a job is run."""

    jobs: Jobs = 1
    memory: int = DEFAULT_MEMORY
    #: What the command line of a translated job has asked for. It wins over the arguments of `Job`.
    output_dir: str | None = None
    overwrite: bool = False
    remove_inputs: bool = False
    map_path: Mapping[str, str] = attrs.Factory(dict)
    #: Is told the paths of each job that starts, so that the next job can follow them.
    on_paths: Callable[[Paths], object] | None = None
    #: The rewrites of the plan, if not all of them are wanted.
    rewrites: Sequence[Callable[[list[Any]], list[Any]]] | None = None
    on_problem: Callable[[Problem], object] | None = None
    #: Is told the total size of the inputs, and gives what is to be told of each piece that has been read.
    on_start: Callable[[int], Callable[[int], object]] | None = None
    #: Gets the job's actions, and gives what it does instead. That lets a check run a job without printing.
    redirect: Callable[[Sequence[Any]], Sequence[Any]] = list
    configuration: Configuration = attrs.Factory(Configuration)


def _now() -> datetime:
    """Give the time in whole milliseconds, as Pig has it."""
    now = datetime.now(UTC)
    return now.replace(microsecond=now.microsecond // 1000 * 1000)


@attrs.define(eq=False)
class JobState:
    """The state of one job, or of a command, from which the jobs that it starts take their own."""

    settings: Settings = attrs.Factory(Settings)
    #: Where its paths lead, and what it and the jobs before it have stored.
    paths: Paths = attrs.Factory(Paths)
    start: datetime = attrs.Factory(_now)
    #: By its path, the contents of each side file that has come along to another machine.
    side_files: Mapping[str, list[bytes]] = attrs.Factory(dict)
    #: The topics that it has warned of.
    warned: set[str] = attrs.Factory(set)
    #: While warnings are held back, the parts of each, by its topic.
    held_warnings: dict[str, tuple[str, ...]] | None = None
    #: What is to be closed once its rows have been worked out, and before its outputs are shown.
    resources: ExitStack = attrs.Factory(ExitStack)
    #: Whether this is a copy on one of Spark's executors, which knows nothing of the job's paths.
    is_on_executor: bool = False

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make this the current job inside the block. A generator must leave the block before it yields."""
        token = _current.set(self)
        try:
            with with_default_zones(self.settings.configuration.zones):
                yield
        finally:
            _current.reset(token)

    def for_executors(self, side_files: Mapping[str, list[bytes]]) -> JobState:
        """Copy what holds on any machine. The copy can be pickled."""
        settings = Settings(configuration=self.settings.configuration)
        return attrs.evolve(
            self,
            settings=settings,
            paths=Paths(),
            side_files=side_files,
            warned=set(),
            resources=ExitStack(),
            is_on_executor=True,
        )


_current: ContextVar[JobState] = ContextVar("job")


def current_job() -> JobState:
    """Give the state of the job at work. A thread that runs no job has one of its own."""
    if (state := _current.get(None)) is None:
        _current.set(state := JobState())
    return state


def line_rules() -> LineRules | None:
    """Give what the job at work has set about the lines that it reads."""
    return current_job().settings.configuration.line_rules
