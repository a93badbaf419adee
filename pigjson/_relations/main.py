"""The command line of a translated script, and that of a package of them."""

from __future__ import annotations

import argparse
import inspect
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import attrs

from pigjson._errors import PigJsonError, Problem, UsageError, did_you_mean, printable
from pigjson._jobs.paths import Paths
from pigjson._jobs.state import DEFAULT_MEMORY, JobState, Settings
from pigjson._process import prepare_process
from pigjson._relations.arguments import arguments_for, arguments_for_each
from pigjson._relations.job import parse_memory
from pigjson._writers.stderr import ProblemLog


def job_parser(main: Callable[..., object]) -> argparse.ArgumentParser:
    """Make a parser of the flags that a translated job takes on any engine."""
    return _parser(main.__doc__, [main])


def _parser(description: str | None, mains: list[Callable[..., object]]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    taken = dict.fromkeys(name for main in mains for name in inspect.signature(main).parameters)
    names = ", ".join(name for name in taken if name != "spark") or "none"
    parser.add_argument(
        "-p",
        "--param",
        "-param",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"parameters: {names}",
    )
    parser.add_argument(
        "-m",
        "--param-file",
        "-param_file",
        action="append",
        default=[],
        metavar="FILE",
        help="lines of NAME = VALUE",
    )
    parser.add_argument("--output-dir", metavar="DIR", help="put every output under this folder")
    parser.add_argument("--overwrite", action="store_true", help="replace an output that is there already")
    parser.add_argument(
        "--remove-inputs", action="store_true", help="let the job remove or move what it loads"
    )
    return parser


def call_main(
    main: Callable[..., object],
    parser: argparse.ArgumentParser,
    given: argparse.Namespace,
    settings: Settings,
) -> None:
    """Call `main` as the flags of `job_parser` ask."""
    try:
        arguments = arguments_for(main, given.param_file, given.param)
    except ValueError as error:
        parser.error(printable(str(error)))
    with JobState(_with_flags(settings, given)).active():
        main(**arguments)


def _with_flags(settings: Settings, given: argparse.Namespace) -> Settings:
    return attrs.evolve(
        settings, output_dir=given.output_dir, overwrite=given.overwrite, remove_inputs=given.remove_inputs
    )


def _add_flags_of_local_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=int,
        metavar="N",
        help="use N processes; by default, one for each core, if the input is large",
    )
    parser.add_argument(
        "--memory", default=DEFAULT_MEMORY, metavar="SIZE", help="spill to disk beyond, say, 512MB"
    )


def _local_settings(given: argparse.Namespace, log: Callable[[Problem], object]) -> Settings:
    return Settings("auto" if given.jobs is None else given.jobs, parse_memory(given.memory), on_problem=log)


def run_main(main: Callable[..., object]) -> None:
    """Call `main` as a command, which takes `-p NAME=VALUE` and the other flags that `--help` lists.

    An error of pigjson's is printed as one line, and the exit code is 1, or 2 for a wrong call.
    """
    parser = job_parser(main)
    _add_flags_of_local_engine(parser)
    given = parser.parse_args()
    prepare_process()
    with reporting_errors(), _counting_problems() as log:
        call_main(main, parser, given, _local_settings(given, log))


def run_jobs(jobs: Mapping[str, Callable[..., object] | None]) -> None:
    """Run the jobs that the command line names, or else all of them, and stop at the first that fails.

    It takes the flags of `run_main`, and `--map-path`. The parameters of every job are checked before the
    first one starts. Under `--output-dir`, a later job reads the new output of an earlier one.

    Args:
        jobs: By its name, the `main` of each job, in their running order. None stands for a job that is
            still to be translated.
    """
    mains = {name: main for name, main in jobs.items() if main}
    parser = _parser("Run some jobs, or all of them, in order.", list(mains.values()))
    parser.add_argument("names", nargs="*", metavar="JOB", help=", ".join(jobs).replace("%", "%%"))
    parser.add_argument(
        "--map-path", action="append", default=[], metavar="OLD=NEW", help="point paths under OLD at NEW"
    )
    is_local = not any("spark" in inspect.signature(main).parameters for main in mains.values())
    if is_local:
        _add_flags_of_local_engine(parser)
    given = parser.parse_intermixed_args()
    prepare_process()
    with reporting_errors(), _counting_problems() as log:
        arguments = arguments_for_each(mains, _chosen(jobs, given.names), given.param_file, given.param)
        settings = _local_settings(given, log) if is_local else Settings()
        started: list[Paths] = []
        settings = attrs.evolve(settings, map_path=_mapped_paths(given.map_path), on_paths=started.append)
        command = JobState(_with_flags(settings, given))
        for name in arguments:
            print(printable(f"Running {name}."), file=sys.stderr)
            with command.active():
                mains[name](**arguments[name])
            if started:
                command.paths = started[-1]


def _chosen(jobs: Mapping[str, object], names: list[str]) -> list[str]:
    for name in names:
        if name not in jobs:
            raise UsageError(f"there is no job {name}{did_you_mean(name, jobs)}")
    chosen = [name for name in jobs if name in names or not names]
    if untranslated := [name for name in chosen if jobs[name] is None]:
        raise UsageError(f"these jobs aren't translated yet: {', '.join(untranslated)}; name the ones to run")
    return chosen


def _mapped_paths(pairs: list[str]) -> dict[str, str]:
    mapped = dict(pair.partition("=")[::2] for pair in pairs)
    if not all(old and new for old, new in mapped.items()):
        raise UsageError("give each path as --map-path OLD=NEW")
    return mapped


@contextmanager
def _counting_problems() -> Iterator[ProblemLog]:
    """Give an `on_problem`, and print its counts at the end, as `pigjson run` does."""
    log = ProblemLog()
    try:
        yield log
    finally:
        log.summarize()


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Print pigjson's warnings and errors as the command does, and exit at an error."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        yield
    except PigJsonError as error:
        print(printable(f"error: {error}", keep="\n"), file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
