"""Runs scripts into a folder of their own, so that a check changes none of the user's files."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Sequence
from itertools import count

import attrs

from pigjson._errors import PigJsonWarning
from pigjson.latin._planning import script as planned
from pigjson.latin._planning.script import Script
from pigjson.latin._running import execute_all, runnable
from pigjson.relations._engine import outputs
from pigjson.relations._engine.running import Settings, run
from pigjson.relations._plan.interfaces import Storer, UserCode
from pigjson.relations._plan.nodes import Step
from pigjson.relations._storages import PigStorage
from pigjson.relations._storages.paths import Output

# Any other scheme names a table or a service, which a storer of the user's might really write to.
_OF_FILES = re.compile(r"(?!\w[\w+-]+:)|(?:file|hdfs|viewfs|s3[an]?|gs|wasbs?|abfss?):")

_MEMORY = 128 * 2**20


def is_file_path(path: str) -> bool:
    return bool(_OF_FILES.match(path))


class Trial:
    """One run of some scripts, which is made when it is first needed.

    Args:
        scripts: Planned with an `output_dir` inside `folder`.
        stores_all: Also keep what a DUMP would print, and what a storer of the user's would get, as text.
    """

    def __init__(
        self, scripts: Sequence[Script], folder: str, settings: Settings, stores_all: bool = False
    ) -> None:
        self._scripts, self._folder, self._stores_all = scripts, folder, stores_all
        self._settings = attrs.evolve(settings, memory=_MEMORY, on_problem=lambda _: None)
        self._numbers = count()
        self._done: dict[planned.Store | planned.Dump, outputs.Store] | None = None

    def run(self) -> dict[planned.Store | planned.Dump, outputs.Store]:
        """Give what has been done for each output of the scripts."""
        if self._done is None:
            done: list[outputs.Store | None] = []

            def redirect(actions: Sequence[outputs.Action]) -> list[outputs.Action]:
                own = [self._redirected(action) for action in actions if not isinstance(action, outputs.Show)]
                done.extend(own)
                return list(filter(None, own))

            with warnings.catch_warnings():  # what the data deserves is for the audit to say
                warnings.simplefilter("ignore", PigJsonWarning)
                execute_all(
                    runnable(self._scripts, skip_shell=True), attrs.evolve(self._settings, redirect=redirect)
                )
            wanted = [output for script in self._scripts for output in script.outputs]
            self._done = {output: store for output, store in zip(wanted, done, strict=True) if store}
        return self._done

    def _redirected(self, action: outputs.Store | outputs.Dump | outputs.Collect) -> outputs.Store | None:
        if not isinstance(action, outputs.Store):
            return self._new_store(action.step, PigStorage()) if self._stores_all else None
        if isinstance(action.storer, UserCode) and self._stores_all:
            return attrs.evolve(action, storer=PigStorage())
        return (
            None if isinstance(action.storer, UserCode) and not is_file_path(action.output.path) else action
        )

    def _new_store(self, step: Step, storer: Storer) -> outputs.Store:
        location = os.path.join(self._folder, f"extra-{next(self._numbers)}")
        return outputs.Store(step, Output(location, location, (location,), (location,)), storer)

    def stored(self, steps: Sequence[Step], storer: Storer) -> list[str]:
        """Work out more relations from the same inputs, and give the folders that they are in."""
        stores = [self._new_store(step, storer) for step in steps]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PigJsonWarning)
            list(run(stores, self._settings))
        return [store.output.location for store in stores]
