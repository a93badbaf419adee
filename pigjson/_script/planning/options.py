"""What a user can say about how a script is to be read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike, curdir, fspath
from os.path import expanduser, join
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict

import attrs

from pigjson._errors import Place, UsageError
from pigjson._jobs.paths import Paths
from pigjson._jobs.places import Locate
from pigjson._script.syntax.files import Finder
from pigjson._script.syntax.places import Message
from pigjson._sources.filesystems import locate
from pigjson._sources.urls import is_url

Path: TypeAlias = str | PathLike[str]
Mode: TypeAlias = Literal["named", "positional"]
#: Pairs can define one name twice, as Pig's command line can.
Params: TypeAlias = Mapping[str, object] | Iterable[tuple[str, object]]


def path_from(folder: str, path: str) -> str:
    """Give a path that starts at a folder."""
    if is_url(path) or folder == curdir:
        return expanduser(path)
    return join(folder, expanduser(path))


def as_paths(paths: Path | Iterable[Path]) -> tuple[str, ...]:
    """Give one path, or several, as text."""
    if isinstance(paths, str | PathLike):
        return (fspath(paths),)
    return tuple(fspath(path) for path in paths)


def _as_pairs(values: Params | None) -> tuple[tuple[str, str], ...]:
    pairs = values.items() if isinstance(values, Mapping) else values or ()
    return tuple(
        (name, fspath(value) if isinstance(value, PathLike) else str(value)) for name, value in pairs
    )


def _as_texts(values: Mapping[str, object] | None) -> dict[str, str]:
    return dict(_as_pairs(values))


def _as_settings(values: Mapping[str, object] | None) -> dict[str, str]:
    """Give values as text, with `True` and `False` as Java spells them."""
    return _as_texts(
        {
            key: str(value).lower() if isinstance(value, bool) else value
            for key, value in (values or {}).items()
        }
    )


def as_optional_path(path: Path | None) -> str | None:
    return None if path is None else fspath(path)


class SharedOptions(TypedDict, total=False):
    """The keywords that the functions of `pigjson.latin` share. Each is a field of `Options`."""

    params: Params | None
    param_files: Path | Iterable[Path]
    keys: Mapping[str, str] | None
    udfs: Path | Iterable[Path]
    classpath: Path | Iterable[Path]
    map_path: Mapping[str, Path] | None
    settings: Mapping[str, object] | None
    timezone: str | None
    import_path: Path | Iterable[Path]
    overwrite: bool
    remove_inputs: bool
    allow_shell: bool
    replace: Mapping[str, str] | None
    tables: Mapping[str, str] | None


@attrs.frozen(kw_only=True)
class Options:
    """The docstring of `pigjson.latin` explains those that a user gives."""

    params: tuple[tuple[str, str], ...] = attrs.field(default=None, converter=_as_pairs)
    param_files: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    keys: dict[str, str] = attrs.field(default=None, converter=_as_texts)
    udfs: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    classpath: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    map_path: dict[str, str] = attrs.field(default=None, converter=_as_texts)
    settings: dict[str, str] = attrs.field(default=None, converter=_as_settings)
    timezone: str | None = None
    import_path: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    overwrite: bool = False
    remove_inputs: bool = False
    allow_shell: bool = False
    replace: dict[str, str] = attrs.field(default=None, converter=_as_texts)
    tables: dict[str, str] = attrs.field(default=None, converter=_as_texts)
    java_src: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    mode: Mode = "positional"
    output_dir: str | None = attrs.field(default=None, converter=as_optional_path)
    #: What a project calls the job. One script may be several jobs.
    job_name: str | None = None
    #: Where the script's relative paths start. None is the working folder.
    folder: str | None = None
    #: The paths that are removed before the script's first statement. They may have parameters in them.
    remove_first: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    #: Where those are written.
    removals_at: Place = attrs.Factory(lambda: Place("remove_first", 1))
    #: The parameters whose values have been filled into these options, and an error for each that had none.
    built_in: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    unfilled: tuple[Message, ...] = ()
    #: The parameters that a project leaves open, and that have a value only since the caller gave one.
    left_open: frozenset[str] = frozenset()
    #: Further folders that the paths of IMPORT and REGISTER may start at, where the true one isn't known.
    likely_folders: tuple[str, ...] = ()
    #: The names of the jobs that it waits for, beyond what the feeds show.
    after: tuple[str, ...] = attrs.field(default=(), converter=as_paths)
    #: The names in `replace`, `tables` and `keys` that may be for other jobs, each after its option.
    keys_of_other_jobs: frozenset[tuple[str, str]] = frozenset()
    #: Whether the script is only surveyed. Then nothing remote is looked at, and a number may lack its value.
    is_survey: bool = False
    #: Whether the script is to be run at once. Then only what it stores or dumps has to be right, as in Pig.
    is_for_running: bool = False
    #: Whether the script is to be translated. Then the arguments of its classes keep their parameters.
    is_for_translating: bool = False
    #: Whether it is translated for Spark, whose catalog then stands for HCatalog.
    is_for_spark: bool = False
    #: Whether a translation goes on without the commands that pigjson refuses, as it does in `verify`.
    skip_shell: bool = False
    #: Whether a function's Java or Jython wins over its port, so that the two can be compared.
    prefers_originals: bool = False
    #: What each command in backticks has printed, so that it runs once however often its script is planned.
    backtick_results: dict[object, str] = attrs.field(factory=dict, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if self.mode not in ("named", "positional"):
            raise UsageError(f"mode is 'named' or 'positional', not {self.mode!r}")

    @property
    def _start(self) -> dict[str, str]:
        return {} if self.folder in (None, curdir) else {curdir: str(self.folder)}

    def finder(self) -> Finder:
        # The folders that a Finder is given are spelt from the working folder already.
        others = {old: new for old, new in self.map_path.items() if old.rstrip("/") != curdir}
        return Finder(
            Paths(others).mapped,
            may_be_remote=not self.is_survey,
            start=self._start.get(curdir, ""),
            last_resorts=self.likely_folders,
        )

    def paths(self, locate: Locate = locate) -> Paths:
        return Paths(
            self._start | self.map_path,
            self.output_dir,
            locate,
            overwrite=self.overwrite,
            remove_inputs=self.remove_inputs,
        )


class Task(NamedTuple):
    """A script, and the options with which it is one job."""

    path: str
    options: Options

    @property
    def name(self) -> str:
        return self.options.job_name or self.path

    def with_options(self, **changes: Any) -> Task:
        return Task(self.path, attrs.evolve(self.options, **changes))
