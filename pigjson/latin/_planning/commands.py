"""Resolves the commands of Pig's shell. None of them is ever passed to a real one."""

from __future__ import annotations

import re

from pigjson._errors import UsageError
from pigjson._schema.types import Scalar
from pigjson.latin._planning import plan
from pigjson.latin._planning.context import Context
from pigjson.latin._planning.plan import Action, Skip
from pigjson.latin._planning.typing import describe
from pigjson.latin._syntax.parameters import MARKER
from pigjson.latin._syntax.statements import beside
from pigjson.latin._syntax.text import Refusal

SHELL = Skip("a shell command is never run", is_shell=True)

_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s;'"]+)""")
# Settings that would change the result, each with the values that change nothing.
_SETTINGS = {
    "pig.datetime.default.tz": ("UTC", "GMT", "Z", "+00:00"),
    "textinputformat.record.delimiter": (r"\n",),
    "pig.default.load.func": (),
    "pig.default.store.func": (),
    "pig.store.schema.disambiguate": ("true",),
}


def resolve_command(context: Context) -> list[Action]:
    text, parameters = context.statement.text, context.plan.parameters
    command, *words = ("".join(groups) for groups in _WORD.findall(text))
    match command.lower(), words:
        case "dump", [alias]:
            return [plan.Dump(context.relation(alias, text.rindex(alias)))]
        case "describe", [alias]:
            return [plan.Show(_description(alias, context, text.rindex(alias)))]
        case "dump" | "describe", _:
            raise Refusal(0, f"{command.upper()} takes one alias")
        case "set", [key, *values]:
            context.settings[key] = value = parameters.filled(" ".join(values))
            if value not in _SETTINGS.get(key, (value,)):
                raise Refusal(text.index(key), f"the setting {key} changes results, and is not supported")
            return []
        case "register", [path, _, language, *rest] if re.search("python|jython", language, re.IGNORECASE):
            try:
                file = beside(context.options.paths().mapped(parameters.fix(path)), context.statement.source)
                context.hooks.register(file, "".join(rest[1:2]))
            except UsageError as error:
                context.hooks.unreadable["".join(rest[1:2])] = str(error)
                return [Skip(f"its functions have to be supplied with --udfs: {error}")]
            return []
        case ("register", [_, *_]) | ("exec" | "run", []):
            return []
        case "explain" | "illustrate" | "aliases" | "history" | "clear", _:
            return [Skip("it only reports on Pig itself")]
        case "exec" | "run" | "cd", _:
            raise Refusal(
                0,
                f"{command} is not supported; "
                + (
                    "write the paths in full"
                    if command == "cd"
                    else "paste that script in, or translate it by itself"
                ),
            )
        case ("rmf" | "rm", paths) | ("fs", ["-rm" | "-rmr", *paths]):
            return [
                plan.Remove(plan.Template(Scalar.CHARARRAY, tuple(MARKER.split(path))))
                for path in paths
                if not path.startswith("-")
            ]
    return [SHELL]


def _description(name: str, context: Context, offset: int) -> str:
    alias, _, inner = name.partition("::")
    relation = context.relation(alias, offset)
    fields = relation.fields
    if inner:
        foreach = relation.input if isinstance(relation, plan.Conform) else relation
        types = {variable.alias: variable.value.type for variable in getattr(foreach, "variables", ())}
        if inner not in types:
            raise Refusal(offset, f"{alias} has no nested alias {inner}")
        fields = getattr(types[inner], "fields", None)
    return f"{name}: {{{describe(fields)}}}" if fields else f"Schema for {name} unknown."
