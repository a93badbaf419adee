"""Writes the Python 3 form of the files that scripts register, for the user to keep."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path, PurePath

import attrs

from pigjson._errors import UsageError
from pigjson._porting.python_files import PythonFile, add_to_file, path_from
from pigjson._script.planning.ported_files import PORTED_FILES, one_spelling, ported_files, ported_form
from pigjson._script.planning.script import Script
from pigjson._script.syntax import tree
from pigjson._script.syntax.parameters import unquoted
from pigjson._sources.urls import is_url
from pigjson._targets.text import literal
from pigjson._usercode.jython.converting import Converted, Program
from pigjson._usercode.jython.names import Language

MODULES = "udf_modules"
_FINDING_NEIGHBOURS = """import os
import sys

sys.path.insert(0, os.path.dirname(__file__))  # for the modules beside this one

"""


def registered_files(script: Script) -> Iterator[tuple[str, Language]]:
    """Yield each file of Python 2 that a script registers, and that has no Python 3 form yet."""
    for statement in script.statements:
        command = statement.syntax
        if not (isinstance(command, tree.Command) and command.token.word == "register"):
            continue
        path, _, language, *_ = [*(unquoted(word.text) for word in command.words), "", "", ""]
        source = command.token.source.path
        if re.search("python|jython", language, re.IGNORECASE) and not ported_form(path, source, script):
            finder = attrs.evolve(script.options.finder(), may_be_remote=True)
            file = finder.find(script.parameters.filled(path), source)
            yield file, "jython" if "jython" in language.lower() else "streaming_python"


class KeptModules:
    """The folder of Python 3 forms beside a file of UDFs, and that file's list of them."""

    def __init__(self, udfs: PythonFile, other_udfs: Iterable[str]) -> None:
        self._udfs, self._folder = udfs, udfs.path.parent / MODULES
        self._forms = {original: Path(form) for original, form in ported_files(other_udfs).items()}
        self._entries: dict[str, str] = {}
        #: Each file that was written, with its original.
        self.written: dict[Path, str] = {}

    def add(self, program: Program) -> None:
        """Write a registered file and its neighbours. If one of them has no place, none is written."""
        neighbours = [(each, self._place_of_neighbour(each)) for each in program.neighbours]
        for neighbour, path in neighbours:
            self._keep(neighbour, path)
        main = program.main
        if neighbours:
            main = main._replace(header=_FINDING_NEIGHBOURS + main.header)
        self._keep(main, self._forms.get(one_spelling(main.file)) or self._free_place_for(main.file))

    def _place_of_neighbour(self, module: Converted) -> Path:
        """Its name in the imports decides its place."""
        path = self._folder.joinpath(*module.name.split("."))
        path = path / "__init__.py" if module.package == module.name else path.with_suffix(".py")
        form = self._forms.get(one_spelling(module.file))
        if path.exists() and not (form and form.resolve() == path.resolve()):
            raise UsageError(f"{path} is taken by another module than {module.file}; rename one of the two")
        return path

    def _free_place_for(self, file: str) -> Path:
        stem = PurePath(file).stem
        names = (f"{stem}.py" if number == 1 else f"{stem}_{number}.py" for number in count(1))
        return next(self._folder / name for name in names if not (self._folder / name).exists())

    def _keep(self, module: Converted, path: Path) -> None:
        if not path.exists():
            add_to_file(path, module.text().encode())
            self.written[path] = module.file
        if one_spelling(module.file) not in self._forms:
            self._forms[one_spelling(module.file)] = path
            folder = self._udfs.path.parent
            original = module.file if is_url(module.file) else path_from(folder, module.file)
            self._entries[original] = path_from(folder, path)

    def list_in_udfs(self) -> None:
        if not self._entries:
            return
        if PORTED_FILES in self._udfs.defined:
            self._udfs.add([f"{PORTED_FILES} |= {literal(self._entries)}"])
        else:
            remark = "# For each file of Python 2, the Python 3 form that is used in its place."
            self._udfs.add([remark, f"{PORTED_FILES} = {literal(self._entries)}"])
