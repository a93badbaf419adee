"""Gives each job of a project its options: those at the top, its own, and those that the caller gives."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pigjson._errors import UsageError, did_you_mean, shorten, warn
from pigjson._jobs.parameters import definitions_in, unquoted, why_without_value
from pigjson._project.file import Project
from pigjson._project.parameters import filled, in_order_of_use, known_values, names_used
from pigjson._script.planning.known_settings import setting_for
from pigjson._script.planning.options import Options, Task, path_from
from pigjson._script.syntax.parameters import NO_VALUE
from pigjson._script.syntax.places import Message

#: The options whose values are paths. In the file, these start at its folder.
PATHS = {"script", "param_files", "udfs", "classpath", "java_src", "import_path", "map_path", "output_dir"}
#: The options whose parameters get their values here. The others are planned with the script.
_FILLED = {*PATHS, "settings", "timezone", "tables", "keys", "enabled"}
#: The last name of a path, if all that limits it is an empty parameter. That stands between two NULs.
_EMPTY_END = re.compile(r"/(?:\**\0(\w+)\0)+[*/]*$")


def tasks_of(project: Project, job_names: Iterable[str], given: Mapping[str, Any]) -> list[Task]:
    """List some jobs, in the file's order. Without names, list all that are enabled.

    Args:
        given: The keywords of `Options` that the caller has really passed. They win over the file's.
    """
    if not project.jobs:
        raise UsageError(f'{project.file} has no jobs; add [jobs.NAME], and under it script = "FILE.pig"')
    asked_for = list(job_names)
    for name in asked_for:
        if name not in project.jobs:
            listed = f"; its jobs are {shorten(', '.join(project.jobs), 300)}"
            raise UsageError(f"{project.file} has no job {name}{did_you_mean(name, project.jobs) or listed}")
    passed = {key: value for key, value in given.items() if value is not None}
    jobs = {name: _Job(project, name, passed) for name in project.jobs if name in asked_for or not asked_for}
    for name in [name for name, job in jobs.items() if not job.is_enabled()]:
        place = project.place_of("jobs", name, "enabled")
        if asked_for or len(jobs) == 1:
            raise UsageError(f"the job {name} isn't enabled").at(place)
        warn(f"{place}: the job {name} isn't enabled, so it is left out")
        del jobs[name]
    return [job.task(jobs) for job in jobs.values()]


class _Job:
    def __init__(self, project: Project, name: str, given: Mapping[str, Any]) -> None:
        self._project, self._name, self._flags = project, name, Options(**given)
        self._given = {key: getattr(self._flags, key) for key in given}
        #: The top and the job's own table, each with its key.
        self._tables = (((), project.options), (("jobs", name), project.jobs[name]))
        self._values: dict[str, str] = {}
        self._used: set[str] = set()
        self._unfilled: list[Message] = []
        params = self._params()
        self._values = known_values(params)  # which the names of the files may use
        in_files = definitions_in(self._option("param_files") or (), ())
        definitions = [*((each.name, each.written) for each in in_files), *params]
        self._values = known_values(definitions)
        self._check_removals(definitions)

    def is_enabled(self) -> bool:
        """Whether the job is to be done. One whose switch lacks a value is kept, and stops for that."""
        written = self._project.jobs[self._name].get("enabled", True)
        key = ("jobs", self._name, "enabled")
        value = self._ready(written, key)
        if value not in (None, True, False, "true", "false"):
            raise UsageError(f"enabled is true or false, not {value!r}").at(self._project.place_of(*key))
        return value not in (False, "false")

    def task(self, picked: Collection[str]) -> Task:
        keys = {*self._given, *(key for _, table in self._tables for key in table)} - {"params", "enabled"}
        keywords = {key: value for key in keys if (value := self._option(key)) is not None}
        path = keywords.pop("script", self._project.jobs[self._name]["script"])
        is_whole_project = self._project.jobs.keys() <= set(picked)
        keywords |= {
            "params": self._params(),
            "job_name": self._name,
            "folder": self._project.folder,
            "after": self._awaited(picked),
            "removals_at": self._project.place_of("jobs", self._name, "remove_first"),
            "built_in": sorted(self._used),
            "left_open": self._left_open(),
            "unfilled": tuple(dict.fromkeys(self._unfilled)),
            "keys_of_other_jobs": frozenset() if is_whole_project else self._keys_at_the_top(),
        }
        return Task(path, Options(**keywords))

    def _check_removals(self, definitions: Iterable[tuple[str, str]]) -> None:
        """Refuse to remove `out/$DAY` if DAY is empty, as it is when a scheduler's variable isn't set."""
        marked = known_values((name, text if unquoted(text) else f"\0{name}\0") for name, text in definitions)
        for path in self._project.jobs[self._name].get("remove_first", []):
            if names_used(path) <= marked.keys() and (empty := _EMPTY_END.search(filled(path, marked))):
                place = self._project.place_of("jobs", self._name, "remove_first")
                text = f"{empty[1]} is empty, so removing {path} would take all of the folder above"
                self._unfilled.append(Message(place, text))

    def _keys_at_the_top(self) -> frozenset[tuple[str, str]]:
        top = self._project.options
        return frozenset(
            (option, key) for option in ("replace", "tables", "keys") for key in top.get(option, ())
        )

    def _params(self) -> list[tuple[str, str]]:
        overridden = {each.name for each in definitions_in(self._flags.param_files, ())}
        written = [
            (name, str(value).lower() if isinstance(value, bool) else str(value))
            for _, table in self._tables
            for name, value in table.get("params", {}).items()
            if name not in overridden
        ]
        return in_order_of_use([*written, *self._flags.params])

    def _left_open(self) -> frozenset[str]:
        files = [file for file in self._option("param_files") or () if file not in self._flags.param_files]
        written = [pair for _, table in self._tables for pair in table.get("params", {}).items()]
        own = definitions_in(files, in_order_of_use((name, str(value)) for name, value in written))
        given = definitions_in(self._flags.param_files, self._flags.params)
        return frozenset(each.name for each in given) - {each.name for each in own}

    def _awaited(self, picked: Collection[str]) -> list[str]:
        """List the picked jobs that it waits for, also by way of those that are left out."""
        reached = list(self._project.jobs[self._name].get("after", []))
        for name in reached:
            if name not in picked:
                reached += [each for each in self._project.jobs[name].get("after", []) if each not in reached]
        return [name for name in reached if name in picked]

    def _option(self, key: str) -> Any:
        """Give an option as the top, the job and the caller have it together. None if nobody has it."""
        given, combined = self._given.get(key), None
        if isinstance(given, str):
            return given
        for at, table in self._tables:
            if key in table:
                written = table[key]
                if isinstance(given, dict):  # an entry that a flag replaces needs no value
                    written = {name: value for name, value in written.items() if name not in given}
                combined = _combined(key, combined, self._ready(written, (*at, key)))
        return combined if given is None else _combined(key, combined, given)

    def _ready(self, value: Any, key: tuple[str, ...]) -> Any:
        """Fill in parameters, and spell paths from the working folder. What lacks a value is left out."""
        if key[-1] not in _FILLED or isinstance(value, int):
            return value
        if isinstance(value, list):
            return [ready for each in value if (ready := self._ready(each, key)) is not None]
        if isinstance(value, dict):
            entries = {
                name: each if self._is_idle(key, name, each) else self._ready(each, key)
                for name, each in value.items()
            }
            return {name: each for name, each in entries.items() if each is not None}
        if lacking := names_used(value) - self._values.keys():
            place = self._project.place_of(*key)
            self._unfilled += [Message(place, why_without_value(name, False), NO_VALUE) for name in lacking]
            return None
        self._used |= names_used(value)
        text = filled(value, self._values)
        return path_from(self._project.folder, text) if key[-1] in PATHS else text

    def _is_idle(self, key: tuple[str, ...], name: str, value: object) -> bool:
        """Whether this is a setting that lacks a value, and that only a cluster reads, such as a queue."""
        if key[-1] != "settings" or setting_for(name).treatment != "changes nothing":
            return False
        is_the_users = setting_for(name).keys == "*" and not name.startswith("oozie.")
        return not is_the_users and not names_used(str(value)) <= self._values.keys()


def _combined(key: str, weaker: Any, stronger: Any) -> Any:
    """Tables are merged, and lists are joined. Any other value takes the place of the weaker one."""
    if isinstance(weaker, dict):
        return weaker | stronger
    if isinstance(weaker, list):
        # Of two files that define one name, the later wins. In a search path, the earlier does.
        is_later_stronger = key in ("param_files", "udfs")
        return list(dict.fromkeys([*weaker, *stronger] if is_later_stronger else [*stronger, *weaker]))
    return stronger
