"""Runs a converted file. Its neighbours stay out of `sys.modules`, where another job's could be."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import PurePath
from types import FunctionType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from pigjson._usercode.jython.names import Language, absolute_names

if TYPE_CHECKING:
    from pigjson._usercode.jython.converting import Converted, Program


class Python2Function:
    """A function that takes and gives values as it did in Pig's Python 2."""

    def __init__(self, function: FunctionType, language: Language) -> None:
        vars(self).update(vars(function))  # what its decorators have declared
        self.__name__, self.__wrapped__, self.language = function.__name__, function, language

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        return self.__wrapped__(*values, **named)


class _RegisteredFunction(Python2Function):
    """A function of a registered file. It is pickled as the converted text, which a worker runs once."""

    def __init__(self, program: Program, name: str, function: FunctionType) -> None:
        super().__init__(function, program.language)
        self.__name__, self._program = name, program

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._program, self.__name__)


def _unpickled(program: Program, name: str) -> Any:
    return getattr(_run_once(program), name)


def run(program: Program) -> SimpleNamespace:
    """Run a program, and give what its registered file defines."""
    main = ModuleType("__lib__" if program.language == "jython" else PurePath(program.main.file).stem)
    try:
        _Importer(program).execute(program.main, main)
    except SystemExit as stop:  # Pig carries on after sys.exit(0)
        if stop.code:
            raise
    return SimpleNamespace(
        **{
            name: _RegisteredFunction(program, name, value) if isinstance(value, FunctionType) else value
            for name, value in vars(main).items()
        }
    )


_run_once = lru_cache(maxsize=32)(run)


class _Importer:
    def __init__(self, program: Program) -> None:
        self._neighbours = {each.name: each for each in program.neighbours}
        self._modules: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}
        if program.language == "streaming_python":  # Pig keeps what it prints out of a DUMP
            self._builtins["print"] = partial(print, file=sys.stderr)

    def execute(self, converted: Converted, module: ModuleType) -> None:
        vars(module).update(
            __builtins__=self._builtins, __file__=converted.file, __package__=converted.package
        )
        for text in (converted.header, converted.body):
            exec(compile(text, converted.file, "exec", dont_inherit=True), vars(module))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        package = (globals or {}).get("__package__") or ""
        found = next(
            (each for each in absolute_names(name, level, package) if each in self._neighbours), None
        )
        if found is None:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = self._module(found)
        for each in fromlist or ():
            if f"{found}.{each}" in self._neighbours:
                self._module(f"{found}.{each}")
        return module if fromlist else self._module(found.rsplit(".", name.count("."))[0])

    def _module(self, name: str) -> ModuleType:
        package, _, own = name.rpartition(".")
        parent = self._module(package) if package else None
        if name not in self._modules:
            module = self._modules[name] = ModuleType(name)
            self.execute(self._neighbours[name], module)
            if parent:
                setattr(parent, own, module)
        return self._modules[name]
