"""`translate` and `run`. What runs is exactly the code that is translated."""

from __future__ import annotations

import linecache
import os
import traceback
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from pigjson._errors import PigJsonError, UsageError, warn
from pigjson.latin._emitting.module import Translation
from pigjson.latin._emitting.python import PythonEmitter
from pigjson.latin._emitting.spark import SparkEmitter
from pigjson.latin._planning import plan
from pigjson.latin._planning.context import Options
from pigjson.latin._planning.plan import Plan
from pigjson.latin._planning.planner import make_plan
from pigjson.latin._syntax.text import Remark, ScriptError
from pigjson.latin.runtime._values import JobError

Path = str | os.PathLike[str]
Mode = Literal["named", "positional"]


def options_of(
    params: Mapping[str, object] | None,
    mode: Mode,
    keys: Mapping[str, str] | None,
    udfs: Path | Iterable[Path],
    map_path: Mapping[str, Path] | None,
    output_dir: Path | None = None,
) -> Options:
    if mode not in ("named", "positional"):
        raise UsageError(f"mode is 'named' or 'positional', not {mode!r}")
    return Options(
        {name: str(value) for name, value in (params or {}).items()},
        mode,
        dict(keys or {}),
        tuple(os.fspath(file) for file in ([udfs] if isinstance(udfs, str | os.PathLike) else udfs)),
        {old: os.fspath(new) for old, new in (map_path or {}).items()},
        None if output_dir is None else os.fspath(output_dir),
    )


def translate(script: str, options: Options, to: str) -> str:
    planned = make_plan(script, options)
    if planned.errors:
        raise ScriptError._listing([*planned.errors, *planned.missing_hooks])
    translation = _emit(planned, options, to)
    stubs = [
        remark._replace(message=f"{remark.message}, or fill in its stub, which raises until then")
        for remark in planned.missing_hooks
    ]
    for remark in sorted([*stubs, *_cautions(planned, options)]):
        warn(str(remark))
    return translation.code


def run(script: str, options: Options, skip_shell: bool) -> None:
    planned = make_plan(script, options)
    obstacles = [*planned.errors, *planned.missing_hooks, *_missing_parameters(planned)]
    if not skip_shell:
        obstacles += [
            remark._replace(message=f"{remark.message}; --skip-shell goes on without it")
            for remark in _skipped(planned, only_shell=True)
        ]
    if obstacles := obstacles or list(_file_obstacles(planned, options)):
        raise ScriptError._listing(obstacles)
    translation = _emit(planned, options, "python")
    for remark in sorted(_cautions(planned, options)):
        warn(str(remark))
    execute(translation, script)


def _emit(planned: Plan, options: Options, to: str) -> Translation:
    if to not in ("python", "pyspark"):
        raise UsageError(f"to is 'python' or 'pyspark', not {to!r}")
    try:
        translation = (PythonEmitter if to == "python" else SparkEmitter)(planned, options).emit()
    except (RecursionError, MemoryError, SyntaxError):  # Python allows 200 open brackets
        raise ScriptError(
            f"{planned.source}: an expression nests too deep for Python; split it in two"
        ) from None
    return translation


def execute(translation: Translation, script: str) -> None:
    """A failure gets the place of the statement that it came from."""
    filename = f"<translation of {script}>"
    linecache.cache[filename] = (
        len(translation.code),
        None,
        translation.code.splitlines(keepends=True),
        filename,
    )
    namespace: dict[str, Any] = {"__name__": "translation"}
    try:
        exec(compile(translation.code, filename, "exec"), namespace)
        namespace["main"]()
    except MemoryError:
        raise
    except Exception as error:  # a user's function may raise anything
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 0 for frame in frames if frame.filename == filename]
        place = translation.places.get(lines[-1]) if lines else None
        last = frames[-1]
        is_ours = isinstance(error, PigJsonError | ValueError) and f"{os.sep}pigjson{os.sep}" in last.filename
        where = f"in {last.name}, {os.path.basename(last.filename)}:{last.lineno}"
        reason = str(error) if is_ours else f"{type(error).__name__}: {error} ({where})"
        raise JobError(
            f"{place.source}:{place.line}: {reason}" if place else f"{script}: {reason}"
        ) from error


def _missing_parameters(planned: Plan) -> Iterator[Remark]:
    """One that only a jar's path or a setting uses needs no value."""
    for part in planned.nodes():
        for name in part.parts[1::2] if isinstance(part, plan.Template) else ():
            if planned.parameters.values[name] is None:
                yield planned.parameters.missing[name]


def _skipped(planned: Plan, only_shell: bool = False) -> Iterator[Remark]:
    for step in planned.steps:
        for action in step.actions:
            if isinstance(action, plan.Skip) and (action.is_shell or not only_shell):
                yield Remark(step.place, f"{step.text.splitlines()[0].rstrip(';')}: {action.why}")


def _cautions(planned: Plan, options: Options) -> Iterator[Remark]:
    yield from (remark._replace(message=f"skipped {remark.message}") for remark in _skipped(planned))
    for site in planned.sites.values() if options.mode == "named" else ():
        for path, (place, how) in dict.fromkeys(site.reads_by_position):
            yield Remark(
                place,
                f"{site.alias}.{path} is read by its position, {how}; "
                "if that undoes a swap, named mode breaks it",
            )


def _file_obstacles(planned: Plan, options: Options) -> Iterator[Remark]:
    """Like Pig, look at the paths before anything is read or written."""
    paths = options.paths()
    used = {
        part
        for action in planned.actions
        if not isinstance(action, plan.Assign)
        for part in plan.walk(action)
    }
    seen: set[plan.Load] = set()
    for step in planned.steps:
        for action in step.actions:
            try:
                for load in plan.walk(action):
                    if isinstance(load, plan.Load) and load in used and load not in seen:
                        seen.add(load)
                        if isinstance(load.loader, plan.Storage):
                            paths.load(planned.text_of(load.path)).check()
                        else:
                            paths.load_by_user(planned.text_of(load.path))
                if isinstance(action, plan.Remove):
                    paths.remove(planned.text_of(action.path))
                elif isinstance(action, plan.Store):
                    is_ours = isinstance(action.storer, plan.Storage)
                    (paths.store if is_ours else paths.store_by_user)(planned.text_of(action.path))
            except UsageError as error:
                yield Remark(step.place, str(error))
                break
    for name in paths.left_in_place():
        warn(f"{name} is not removed, as no later STORE goes into it")
