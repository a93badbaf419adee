"""Plans the commands of Pig's shell."""

from __future__ import annotations

import re
from itertools import takewhile

from pigjson._errors import UsageError, counted, did_you_mean
from pigjson._jobs.commands import Command
from pigjson._plan.types import describe, fields_in
from pigjson._script.planning.actions import Dump, FileCommand, Refusal, Show, Skip, with_markers
from pigjson._script.planning.context import Context
from pigjson._script.planning.known_commands import BY_NAME, Harmless, OnFiles, Planned, Unsupported
from pigjson._script.planning.ported_files import ported_form
from pigjson._script.planning.programs import plan_sh
from pigjson._script.planning.settings import plan_set
from pigjson._script.syntax import tree
from pigjson._script.syntax.parameters import unquoted
from pigjson._script.syntax.places import StatementError
from pigjson._script.syntax.tokens import Token
from pigjson._sources import globs
from pigjson._sources.urls import is_url
from pigjson._usercode.jython.names import Language


def plan_command(command: tree.Command, context: Context) -> None:
    name, words = _name_and_words(command, context)
    match BY_NAME.get(name):
        case Planned():
            _plan_at_once(command, words, context)
        case OnFiles() as rule:
            for each in _file_commands(name, rule, words, context):
                context.add(FileCommand(each))
        case Harmless(note):
            context.add(Skip(note))
        case Unsupported(note, may_change_data):
            context.add(Refusal(note, may_change_data))
        case None:
            text = f"there is no command {name}{did_you_mean(name, list(BY_NAME))}"
            raise StatementError(command.token.place, text, f"the command {name}")


def _name_and_words(command: tree.Command, context: Context) -> tuple[str, list[str]]:
    name, words = command.token.word, [unquoted(token.text) for token in command.words]
    if name == "fs" and words:
        return f"fs {context.script.parameters.built_in(words[0])}", words[1:]
    if name == "explain" and "-out" in words:
        return "explain -out", words
    return name, words


def _plan_at_once(command: tree.Command, words: list[str], context: Context) -> None:
    match command.token.word, words:
        case "dump", [] | [_]:
            token = alias_in(command)
            token = token._replace(text=context.script.parameters.built_in(token.text))
            context.add(Dump(context.alias(token), context.relation(token)))
        case "describe", [] | [_]:
            context.add(Show(_description(alias_in(command), context)))
        case "dump" | "describe", _:
            raise StatementError(command.token.place, f"{command.token.text.upper()} takes one alias")
        case "sh", _:
            context.add(plan_sh(command, context))
        case "set", [_, *_]:
            plan_set(command, context)
        case "set", []:
            context.add(Skip("it only reports on Pig itself"))
        case "register", [path, _, _, *rest] if form := ported_form(
            path, command.token.source.path, context.script
        ):
            context.classes.supplied.register(form, "".join(rest[1:2]))
            context.script.files.append(form)
        case "register", [path, _, language, *rest] if re.search("python|jython", language, re.IGNORECASE):
            engine: Language = "jython" if "jython" in language.lower() else "streaming_python"
            _register(path, engine, "".join(rest[1:2]), command.token, context)
        case ("register" | "import", [_, *_]) | ("exec" | "run", _):
            pass  # a jar changes nothing here, and the other files have been read in already
        case "cd", [] | [_]:
            context.folder = with_markers(context.path(words[0])) if words else ""
        case _:
            raise StatementError(command.token.place, f"{command.token.text} takes one path")


def _file_commands(name: str, rule: OnFiles, words: list[str], context: Context) -> list[Command]:
    parameters, place = context.script.parameters, context.statement.place
    is_hadoops = name.startswith("fs ")
    flags = [
        parameters.built_in(word)
        for word in takewhile(lambda word: parameters.filled(word).startswith("-"), words)
    ]
    for flag in flags:
        if flag not in rule.flags:
            known = f"; its flags are {', '.join(rule.flags)}" if rule.flags else ""
            text = f"{name} {flag} is not supported{known}"
            raise StatementError(place, text, f"the command {name} {flag}")
    paths = words[len(flags) :]
    if not rule.least_paths <= len(paths) <= (rule.most_paths or len(paths)):
        wanted = ("" if rule.most_paths else "at least ") + counted(rule.least_paths, "path")
        raise StatementError(place, f"{name} takes {wanted}")

    resolved = []
    for position, path in enumerate(paths):
        is_target = rule.has_target and 0 < position == len(paths) - 1
        if not (is_hadoops or is_target or name == "mkdir"):
            path = _without_wildcards(path, name, context)
        # `cd` to a cluster's folder doesn't change where a local path starts.
        is_local = rule.local == ("target" if is_target else "sources")
        resolved.append(path if is_local and is_url(context.folder) else with_markers(context.path(path)))
    return rule.build(set(flags), resolved)


def _without_wildcards(path: str, name: str, context: Context) -> str:
    """Escape a path. Unlike Hadoop's commands, Pig's own take `*` to be part of a name."""
    parameters = context.script.parameters
    if "{" in parameters.filled(path):
        text = f"Pig's {name} doesn't expand braces, and pigjson can't take them as part of a name; use fs"
        raise StatementError(context.statement.place, text)
    if not globs.is_wild(parameters.filled(path)):
        return path
    if not parameters.lacking(path):
        path = parameters.built_in(path)
    return re.sub(r"([*?[\\])", r"\\\1", path)


def alias_in(command: tree.Command) -> Token:
    """Give the alias of a DUMP or DESCRIBE. Without one, it is about the last relation."""
    return command.words[0] if command.words else command.token._replace(text="@")


def _description(token: Token, context: Context) -> str:
    name, _, inner = context.script.parameters.built_in(token.text).partition("::")
    step, alias = context.relation(token._replace(text=name)), context.alias(token._replace(text=name))
    fields = context.labels.fields_of(step)
    if inner:
        if inner not in context.block_types.get(step, {}):
            raise StatementError(token.place, f"{alias} has no nested alias {inner}")
        alias, fields = f"{alias}::{inner}", fields_in(context.block_types[step][inner])
    return f"{alias}: {{{describe(fields)}}}" if fields else f"Schema for {alias} unknown."


def _register(path: str, language: Language, namespace: str, token: Token, context: Context) -> None:
    script, supplied = context.script, context.classes.supplied
    try:
        for error in script.parameters.lacking(path):
            raise UsageError(error.text)
        file = script.options.finder().find(script.parameters.built_in(path), token.source.path)
        supplied.register(file, namespace, language)
        script.files.append(file)
    except UsageError as error:
        supplied.unreadable[namespace] = str(error)
        context.add(Skip(f"its functions have to be supplied with --udfs: {error}"))
