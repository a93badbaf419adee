"""Runs scripts into a folder of their own, so that a check changes none of the user's files."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any

import attrs

from pigjson._engine import outputs
from pigjson._engine.running import run
from pigjson._engine.spilling import Budget, Spool
from pigjson._errors import PigJsonWarning, Place
from pigjson._jobs.paths import Output, Paths
from pigjson._jobs.state import JobState, Settings, current_job
from pigjson._plan.interfaces import Storer, UserCode
from pigjson._plan.nodes import Step
from pigjson._plan.types import Fields
from pigjson._rewrites import REWRITES
from pigjson._running import agenda_of, check_runnable, reporting_at
from pigjson._script.planning import actions as planned
from pigjson._script.planning.script import Script
from pigjson._signoff.comparing.matching import in_key_order
from pigjson._signoff.verify.translated import execute_translation
from pigjson._sources.files import files_under
from pigjson._sources.filesystems import locate
from pigjson._sources.urls import parse_url
from pigjson._storages import BinStorage, MultiStorage, PigStorage
from pigjson._storages.base import in_batches
from pigjson._storages.binary import rows_in
from pigjson._storages.text import LineStorer
from pigjson._values.rows import Bag, Tuple

_MEMORY = 128 * 2**20


def is_file_path(path: str) -> bool:
    """Whether a path names files, and not a table that a storer of the user's might really write to."""
    return parse_url(path).names_files


@attrs.frozen(slots=False)
class DumpStorage(LineStorer):
    """Writes the lines that a DUMP prints."""

    def encoder(self, fields: Fields) -> Callable[[Bag], bytes]:
        return outputs.dump_lines


def _without_warnings() -> warnings.catch_warnings[None]:
    """What the data deserves is for the audit to say."""
    return warnings.catch_warnings(action="ignore", category=PigJsonWarning)


def _with_rows(actions: Sequence[outputs.Action]) -> list[outputs.Store | outputs.Dump | outputs.Collect]:
    return [action for action in actions if not isinstance(action, outputs.Show)]


def _as_written(store: outputs.Store) -> outputs.Store:
    """Point a STORE at its own data, which a later command may have moved or removed from its place."""
    file = store.output.draft.file
    return attrs.evolve(store, output=attrs.evolve(store.output, location=file.name)) if file else store


class Trial:
    """One run of some scripts, which is made when it is first needed.

    Args:
        scripts: Planned with an `output_dir` inside `folder`.
        stores_all: Keep what a storer of the user's would get, as text, and don't call that storer.
        is_translated: Execute the printed Python, and not the plan itself.
    """

    def __init__(
        self,
        scripts: Sequence[Script],
        folder: str,
        settings: Settings,
        stores_all: bool = False,
        is_translated: bool = False,
    ) -> None:
        self._scripts, self._folder, self._stores_all = scripts, folder, stores_all
        self._is_translated = is_translated
        self._command = JobState(attrs.evolve(settings, memory=_MEMORY, on_problem=lambda _: None))
        self._command.paths.keeps_drafts = True
        self.jobs = settings.jobs
        self._numbers = count()
        self._done: dict[planned.Store | planned.Dump, outputs.Store] | None = None

    def run(self) -> dict[planned.Store | planned.Dump, outputs.Store]:
        """Give what has been done for each output of the scripts. Its step is the plan's own."""
        if self._done is None:
            check_runnable(self._scripts, skip_shell=True)
            done: dict[planned.Store | planned.Dump, outputs.Store] = {}
            for script in self._scripts:
                with _without_warnings(), self._command.active(), reporting_at(Place(script.path)):
                    done |= self._run_script(script)
            self._done = done
        return self._done

    def run_rewritten(self, script: Script, rewrite: Callable[[list[Step]], list[Step]]) -> None:
        """Run one of the scripts, with a rewrite of its plan that comes before the usual ones."""
        check_runnable([script], skip_shell=True)
        self._command.settings = attrs.evolve(self._command.settings, rewrites=[rewrite, *REWRITES])
        with _without_warnings(), self._command.active(), reporting_at(Place(script.path)):
            self._run_script(script)

    def _run_script(self, script: Script) -> dict[planned.Store | planned.Dump, outputs.Store]:
        settings = attrs.evolve(self._command.settings, configuration=script.configuration)
        self._command.settings = settings
        agenda = agenda_of(script, settings)
        stores = list(map(self._redirected, _with_rows(agenda.actions)))
        translations_paths: list[Paths] = []

        def stored_alike(actions: Sequence[outputs.Action]) -> list[outputs.Store]:
            """Have the translation's rows go where the plan's would. A STORE of its own is left as it is."""
            translations_paths.append(current_job().paths)
            return [
                action
                if isinstance(action, outputs.Store)
                else attrs.evolve(store, step=action.step, origin=action.origin)
                for action, store in zip(_with_rows(actions), stores, strict=True)
                if store
            ]

        if self._is_translated:
            with JobState(attrs.evolve(settings, redirect=stored_alike), self._command.paths).active():
                execute_translation(script)
            for paths in translations_paths:
                agenda.catalog.paths.take_over(paths)
        else:
            agenda.actions = list(filter(None, stores))
            agenda.carry_out()
        self._command.paths = agenda.catalog.paths
        return {
            output: _as_written(store) for output, store in zip(script.outputs, stores, strict=True) if store
        }

    def _redirected(self, action: outputs.Store | outputs.Dump | outputs.Collect) -> outputs.Store | None:
        if not isinstance(action, outputs.Store):
            turn = action.turn if isinstance(action, outputs.Dump) else None
            return attrs.evolve(self._new_store(action.step, DumpStorage()), turn=turn)
        if isinstance(action.storer, UserCode) and self._stores_all:
            return attrs.evolve(action, storer=PigStorage())
        return (
            None if isinstance(action.storer, UserCode) and not is_file_path(action.output.path) else action
        )

    def _new_store(self, step: Step, storer: Storer) -> outputs.Store:
        location = os.path.join(self._folder, f"extra-{next(self._numbers)}")
        return outputs.Store(step, Output(location, location), storer)

    def stored(self, steps: Sequence[Step], storer: Storer) -> list[str]:
        """Work out more relations from the same inputs, and give the folders that they are in."""
        stores = [self._new_store(step, storer) for step in steps]
        with _without_warnings():
            list(run(stores, JobState(self._command.settings, self._command.paths)))
        return [store.output.location for store in stores]

    def last_column(self, step: Step, storer: Storer | None, length: int, budget: Budget) -> Column | None:
        """Work out an output that has one more column, and give that in the order of the output's records.

        None unless there are `length` rows. Text with a line break in it makes two records of one row.
        """
        [folder] = self.stored([step], BinStorage())
        files = list(files_under(locate(folder)))

        def rows() -> Iterator[Tuple]:
            return (row for file in files for row in rows_in(file))

        if sum(1 for _ in rows()) != length:
            return None
        if isinstance(storer, MultiStorage):
            placed = ((tuple(storer.file_for(row[:-1]).split("/")), row[-1]) for row in rows())
            values = (value for _, value in in_key_order(budget, placed))
        else:
            values = (row[-1] for row in rows())
        return Column(values, budget)


class Column:
    """Values that can be read any number of times."""

    def __init__(self, values: Iterable[Any], budget: Budget) -> None:
        self._spool = Spool(budget)
        for batch in in_batches(values):
            self._spool.add(batch)

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._spool)
