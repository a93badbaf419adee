"""The warnings that a script deserves."""

from collections.abc import Iterator

from pigjson.latin._planning.script import Script, Skip
from pigjson.latin._syntax.places import Message
from pigjson.relations._storages.json import JsonInput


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
