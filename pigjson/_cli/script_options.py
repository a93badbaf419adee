"""The options of the commands that take Pig scripts."""

from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from pigjson._cli.options import ordered_pairs, pairs, replacements
from pigjson._sources.files import read_text

Command = TypeVar("Command", bound=Callable[..., Any])

_COMMON = [
    click.option(
        "-p",
        "--param",
        "params",
        metavar="NAME=VALUE",
        multiple=True,
        callback=ordered_pairs,
        help="The value of a script's $NAME. Repeatable.",
    ),
    click.option("--param-file", "param_files", metavar="FILE", multiple=True, help="Lines of NAME = VALUE."),
    click.option(
        "--map-path",
        metavar="OLD=NEW",
        multiple=True,
        callback=pairs,
        help="Point a script's paths that start with OLD at NEW. Repeatable.",
    ),
    click.option(
        "--replace",
        metavar="PATH=TEXT",
        multiple=True,
        callback=replacements,
        help="What a LOAD or STORE of PATH has instead, such as \"'export' USING PigStorage()\". Repeatable.",
    ),
    click.option(
        "--table",
        "tables",
        metavar="NAME=SCHEMA",
        multiple=True,
        callback=pairs,
        help="The schema of a table in HCatalog. Repeatable.",
    ),
    click.option(
        "--udfs",
        metavar="FILE.py",
        multiple=True,
        help="Python for a script's Java functions, loaders and storers, and for its STREAMs.",
    ),
    click.option(
        "--classpath",
        metavar="PATH",
        multiple=True,
        help="Pig's jars and yours, such as 'lib/*', to call Java that --udfs doesn't supply. Repeatable.",
    ),
    click.option(
        "--import-path", metavar="DIR", multiple=True, help="Where IMPORT looks for macro files. Repeatable."
    ),
    click.option(
        "-D",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        callback=pairs,
        help="A property of Pig's or Hadoop's. A script's SET wins. Repeatable.",
    ),
    click.option(
        "-P", "--property-file", "property_files", metavar="FILE", multiple=True, help="A file of properties."
    ),
    click.option("--timezone", metavar="ZONE", help="The time zone that Pig ran in. By default, UTC."),
    click.option("--overwrite", is_flag=True, help="Let a STORE replace an output that is there already."),
    click.option("--remove-inputs", is_flag=True, help="Let a script remove or move files that it loads."),
    click.option("--allow-shell", is_flag=True, help="Let a script run programs: STREAM, sh and backticks."),
]

keys = click.option(
    "--key",
    "keys",
    metavar="ALIAS.FIELD=KEY",
    multiple=True,
    callback=pairs,
    help="The member that a loaded field means, where the names differ. Repeatable.",
)
mode = click.option(
    "--mode",
    type=click.Choice(["named", "positional"]),
    default="positional",
    show_default=True,
    help="How JsonLoader reads. positional keeps Pig's results; named corrects them.",
)
output_dir = click.option("--output-dir", metavar="DIR", help="Put every STORE under this folder.")


_project = click.option(
    "--project", metavar="FILE", help="The project whose jobs to work on. By default, ./pigjson.toml."
)
_job = click.option("--job", metavar="NAME", multiple=True, help="Only this job of the project. Repeatable.")


def of_project(command: Command) -> Command:
    """Add the options that pick a project and its jobs."""
    return _project(_job(command))


def common(command: Command) -> Command:
    """Add the options that `SharedOptions` has."""
    for option in reversed(_COMMON):
        command = option(command)
    return command


def _properties_in(file: str) -> dict[str, str]:
    import javaproperties  # slow to import, since it brings urllib and ssl

    return javaproperties.loads(read_text(file))


def as_keywords(
    property_files: tuple[str, ...], settings: dict[str, str], **others: object
) -> dict[str, Any]:
    """Give the options as `pigjson.latin` takes them. As in Pig, a file of properties beats -D.

    Only the flags that were really passed are among them, since these win over a project's file.
    """
    for file in property_files:
        settings = settings | _properties_in(file)
    source_of = click.get_current_context().get_parameter_source
    passed = {name: value for name, value in others.items() if source_of(name) is not ParameterSource.DEFAULT}
    if "jobs" in others:  # the command's default isn't the library's
        passed["jobs"] = others["jobs"]
    return {"settings": settings, **passed}
