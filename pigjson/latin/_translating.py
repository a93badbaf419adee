"""`translate`, and the warnings that a script deserves."""

from __future__ import annotations

from collections.abc import Iterator

from pigjson._errors import UsageError, warn
from pigjson.latin._planning.options import Options
from pigjson.latin._planning.planner import check_keys, plan_script
from pigjson.latin._planning.script import Script, Skip
from pigjson.latin._printing.python import PythonPrinter
from pigjson.latin._printing.spark.exact import ExactPrinter
from pigjson.latin._printing.spark.plain import PlainPrinter
from pigjson.latin._syntax.places import Message, script_error
from pigjson.relations._storages.json import JsonInput


def translate(path: str, options: Options, to: str, plain: bool, location: str | None) -> str:
    if to not in ("python", "pyspark"):
        raise UsageError(f"to is 'python' or 'pyspark', not {to!r}")
    if plain and to != "pyspark":
        raise UsageError("plain is a form of PySpark; ask for --to pyspark too")
    script = plan_script(path, options)
    check_keys([script], options)
    if script.errors:
        raise script_error([*script.errors, *script.missing], f"{path} can't be translated")
    printer = PythonPrinter if to == "python" else PlainPrinter if plain else ExactPrinter
    code = printer(script, location).translation().code
    stubs = [
        each._replace(text=f"{each.text}, or fill in its stub, which raises until then")
        for each in script.missing
    ]
    for warning in sorted([*stubs, *warnings_about(script)]):
        warn(str(warning))
    return code


def skipped_in(script: Script) -> Iterator[tuple[Message, Skip]]:
    for statement, actions in script.statements.items():
        for action in actions:
            if isinstance(action, Skip):
                yield (
                    Message(statement.place, f"{statement.text.splitlines()[0].rstrip(';')}: {action.why}"),
                    action,
                )


def warnings_about(script: Script) -> set[Message]:
    warnings = {
        *script.warnings,
        *(each._replace(text=f"skipped {each.text}") for each, _ in skipped_in(script)),
    }
    if script.options.mode == "named":
        aliases = {read.step: read.alias for read in script.reads}
        for load, path, place, how in script.positional_reads:
            if isinstance(load.loader, JsonInput):
                text = (
                    f"{aliases[load]}.{path} is read by its position, {how}; "
                    "if that undoes a swap, named mode breaks it"
                )
                warnings.add(Message(place, text))
    return warnings
