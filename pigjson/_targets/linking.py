"""Puts what has been printed for several jobs into modules, so that what they share is written once.

Two functions are one if their code is the same, and so is all that they use. A job therefore runs just the
code that was printed for it, wherever that ends up.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import PurePath

import attrs

from pigjson._targets.definitions import Definition, MacroUse
from pigjson._targets.formatting import INDENT, Line, docstring, import_lines, module_lines
from pigjson._targets.module import ModulePrinter
from pigjson._targets.package import PACKAGE
from pigjson._targets.text import Names, comment

#: The module for what has no other home: the stubs, constants and helpers that several modules need.
SHARED = "shared"


@attrs.define(eq=False)
class _Node:
    """A definition, however many jobs it has been printed for."""

    definition: Definition
    name: str
    #: By the name that its code has for them, the definitions and the user's modules that it uses.
    needs: dict[str, _Node]
    macro: MacroUse | None = None
    #: The module that it is written in. With None, each job that needs it has a copy.
    home: str | None = None
    #: Whether it is a module of the user's, which is only ever imported.
    is_module: bool = False
    jobs: list[str] = attrs.Factory(list)
    #: For one of several functions for a macro, what to tell the reader.
    remark: str = ""


class Linker:
    """Takes the jobs one by one, and then writes all the modules. A module's name is like `jobs.daily`."""

    def __init__(self, package: str) -> None:
        self._package = package
        #: Each comes after all that it needs.
        self._nodes: dict[object, _Node] = {}
        self._jobs: dict[str, list[_Node]] = {}
        self._titles = {SHARED: "What several modules of the package need."}
        self._details: dict[str, list[str]] = {}
        self._macro_modules: dict[str, str] = {}
        self._macro_module_names = Names(())
        #: The functions that their user has to fill in, and the helpers.
        self._written_once: set[_Node] = set()

    def add(self, job: str, printer: ModulePrinter) -> None:
        self._imports, self._taken_names = printer.imports, {PACKAGE, *printer.taken_names}
        self._titles[f"jobs.{job}"] = printer.title
        definitions = {each.name: each for each in map(Definition, printer.blocks())}
        self._details[f"jobs.{job}"] = printer.details()
        found: dict[str, _Node] = {}

        def node_for(name: str) -> _Node:
            if name in printer.user_modules:
                found[name] = self._user_module(printer.user_modules[name])
            elif name not in found:
                uses = [use for use in definitions[name].uses if use != name]  # a helper may call itself
                needs = {
                    use: node_for(use) for use in uses if use in definitions or use in printer.user_modules
                }
                found[name] = self._node(definitions[name], needs, printer)
            return found[name]

        self._jobs[f"jobs.{job}"] = list(dict.fromkeys(map(node_for, definitions)))
        for node in self._jobs[f"jobs.{job}"]:
            node.jobs.append(job)

    def _user_module(self, module: str) -> _Node:
        holder, _, name = module.removeprefix(f"{self._package}.").rpartition(".")
        node = _Node(Definition([Line(f"{name} = None")]), name, {}, home=holder, is_module=True)
        return self._nodes.setdefault(module, node)

    def _node(self, definition: Definition, needs: dict[str, _Node], printer: ModulePrinter) -> _Node:
        macro = printer.macro_uses.get(definition.name)
        place = definition.lines[0].place
        file = macro.file if macro else place.source if place else printer.script.path
        home = None if file == printer.script.path else self._macro_module(file)
        node = _Node(definition, macro.name if macro else definition.name, needs, macro, home)

        numbered = {name: f"_{number}" for number, name in enumerate(needs)}
        is_written_once = definition.is_function and not (macro or printer.is_own_function(definition.name))
        first, *rest = (
            line.text for line in definition.renamed("_" if is_written_once else node.name, numbered)
        )
        # Whether a number is called an int or a float depends only on the value that a job has for it.
        header = first.replace(": int", ": float") if macro else first
        known = self._nodes.setdefault((home, header, *rest, *needs.values()), node)
        if macro and known is not node:
            known.definition.lines[0] = _with_floats(known.definition.lines[0], definition.lines[0])
        if is_written_once:
            self._written_once.add(known)
        return known

    def _macro_module(self, file: str) -> str:
        path = os.path.realpath(file)
        if path not in self._macro_modules:
            module = f"macros.{self._macro_module_names.new(PurePath(file).stem.lower())}"
            self._macro_modules[path] = module
            self._titles[module] = f"Translated from the macros in {os.path.basename(file)}."
        return self._macro_modules[path]

    def modules(self) -> dict[str, list[Line]]:
        self._find_homes()
        self._name_variants()
        contents = {job: [node for node in nodes if not node.home] for job, nodes in self._jobs.items()}
        for node in self._nodes.values():
            if node.home and not node.is_module:
                contents.setdefault(node.home, []).append(node)
        # All are named first, since a module imports what others have named.
        names = {module: _named(nodes, nodes, {}, set()) for module, nodes in contents.items()}
        for own in names.values():
            for node, name in own.items():
                node.name = name if node.home else node.name
        return {module: self._module(module, nodes, names[module]) for module, nodes in contents.items()}

    def _find_homes(self) -> None:
        """Put what a macro needs with that macro or, if other files of macros need it too, in SHARED."""
        wanted_in: dict[_Node, set[str]] = defaultdict(set)
        for node in reversed(self._nodes.values()):
            if node.home is None and len(wanted_in[node]) == 1:
                (node.home,) = wanted_in[node]
            elif node.home is None and (wanted_in[node] or (node in self._written_once and node.jobs[1:])):
                node.home = SHARED
            for need in node.needs.values():
                wanted_in[need].update([node.home] if node.home else [])

    def _name_variants(self) -> None:
        """Of the functions for one macro, the one that most jobs use keeps its name."""
        variants: dict[object, list[_Node]] = defaultdict(list)
        for node in self._nodes.values():
            if node.macro:
                variants[node.macro.name, os.path.realpath(node.macro.file)].append(node)
        for nodes in variants.values():
            usual = max(
                nodes, key=lambda node: (len(node.macro.results if node.macro else ()), len(node.jobs))
            )
            others = [node for node in nodes if node is not usual]
            for node in others:
                node.name, node.remark = _as_variant(node, nodes)

    def _module(self, module: str, nodes: list[_Node], own: dict[_Node, str]) -> list[Line]:
        needs = dict.fromkeys(need for node in nodes for need in node.needs.values() if need not in own)
        # A helper's name is taken for that very helper, and a package's tests find it by that name.
        helpers = {need.name for need in needs if not (need.macro or need.is_module)}
        names = _named(needs, nodes, own, self._taken_names - helpers)
        at_top: dict[str, set[str]] = defaultdict(set)
        blocks = []
        for node in nodes:
            lines = node.definition.renamed(
                names[node], {old: names[need] for old, need in node.needs.items()}
            )
            for need in (need for need in node.needs.values() if need not in own):
                source = ".".join(filter(None, [self._package, need.home]))
                imported = need.name if names[need] == need.name else f"{need.name} as {names[need]}"
                if need.macro and module in self._imported_by(need.home):
                    # The two files use each other's macros, so neither can be imported before the other.
                    lines.insert(1, Line(f"{INDENT}from {source} import {imported}"))
                else:
                    at_top[source].add(imported)
            blocks.append([*map(Line, comment(node.remark)), *lines])
        if any(PACKAGE in node.definition.uses for node in nodes):
            blocks.insert(0, [Line(f"{PACKAGE} = Path(__file__).parents[{module.count('.')}]")])
        body = module_lines(blocks)
        heading = docstring(self._titles[module], self._details.get(module, ()))
        return [*heading, *import_lines(body, [*self._imports, at_top]), *body]

    def _imported_by(self, module: str | None) -> set[str | None]:
        """Give the modules that one needs, directly or not."""
        found, size = {module}, 0
        while len(found) > size:
            size = len(found)
            nodes = [node for node in self._nodes.values() if node.home in found]
            found.update(need.home for node in nodes for need in node.needs.values())
        return found


def _with_floats(header: Line, other: Line) -> Line:
    """Let a function take a float wherever another of the same code does."""
    pairs = zip(header.text.split(", "), other.text.split(", "), strict=True)
    parts = [own.replace(": int", ": float") if ": float" in others else own for own, others in pairs]
    return header._replace(text=", ".join(parts))


def _as_variant(node: _Node, variants: list[_Node]) -> tuple[str, str]:
    """Name a function after what sets it apart from the others for its macro, and say so in a sentence."""
    assert node.macro
    macro, others = node.macro, [each for each in variants if each is not node]
    jobs = ", ".join(node.jobs)
    if all(each.macro and each.macro.results != macro.results for each in others):
        name = Names(()).new(f"{macro.name}_only_{'_and_'.join(macro.results)}")
        return name, f"The part of {macro.name} that gives {', '.join(macro.results)}."
    is_only_one_in_job = all(node.jobs[0] not in each.jobs for each in others)
    label = node.jobs[0] if is_only_one_in_job or not macro.aliases else "_and_".join(macro.aliases)
    return (
        Names(()).new(f"{macro.name}_for_{label}"),
        f"{macro.name}, for the fields, types and arguments that it gets in: {jobs}.",
    )


def _named(
    nodes: Iterable[_Node], users: list[_Node], given: Mapping[_Node, str], taken: set[str]
) -> dict[_Node, str]:
    """Add names for some definitions to those of a module. No variable of a user may hide one."""
    names = dict(given)
    for node in nodes:
        hidden = (each.definition.variables for each in users if node in each.needs.values())
        names[node] = next(_free_names(node.name, taken.union(names.values(), *hidden)))
    return names


def _free_names(wanted: str, taken: Container[str]) -> Iterator[str]:
    candidates = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
    return (name for name in candidates if name not in taken)
