"""pigjson survey, verify and diff"""

import sys
from typing import Any

import click

from pigjson import latin
from pigjson._cli import options, outputs, script_options

_tolerance = "A share, such as 1e-9, by which any double may differ."
_absolute_tolerance = click.option(
    "--absolute-tolerance", type=float, metavar="X", help="An amount by which any double may differ."
)
_ignore_column = click.option(
    "--ignore-column",
    "ignore_columns",
    metavar="NAME",
    multiple=True,
    help="Leave this column out, on whichever side has it. Repeatable.",
)
_accept = click.option("--accept", metavar="FILE", help="Let the agreed differences in this TOML file pass.")


@click.command()
@click.argument("folder", required=False)
@script_options.of_project
@script_options.common
@script_options.keys
@click.option(
    "--audit", is_flag=True, help="Also audit each script's data, and follow the damage along the feeds."
)
@options.jobs
@outputs.as_json
@outputs.html
def survey(folder: str | None, wants_json: bool, html: str | None, **given: Any) -> None:
    """List the scripts or jobs, what blocks each, and which feeds which.

    It needs no data and no parameter values, and runs nothing. With --audit, it exits 0 only if every output
    is known to be clean.

    \b
    Example:
      pigjson survey jobs
    """
    report = latin.survey(folder, **script_options.as_keywords(**given))
    outputs.publish(report, wants_json, html)
    sys.exit(0 if report.ok else 1)


@click.command()
@click.argument("scripts", nargs=-1, metavar="[SCRIPT...]")
@script_options.of_project
@script_options.common
@script_options.keys
@script_options.mode
@click.option(
    "--new-output", metavar="DIR", help="Take the new outputs from here, as --output-dir lays them out."
)
@click.option("--pig-stdout", metavar="FILE", help="What Pig printed, to compare the DUMPs with.")
@click.option(
    "--tolerance", type=float, metavar="X", help=f"{_tolerance} By default only sums may, by 1e-12."
)
@_absolute_tolerance
@_ignore_column
@_accept
@options.jobs
@outputs.as_json
@outputs.html
def verify(scripts: tuple[str, ...], wants_json: bool, html: str | None, **given: Any) -> None:
    """Check that the translated scripts give the outputs that Pig gave.

    Pig's outputs are taken from the scripts' own STORE paths. None of your files is changed. It exits 0 only
    if every output is equal, differs only where Pig's own result can vary, or differs as was agreed.

    \b
    Example:
      pigjson verify jobs/orders.pig --udfs udfs.py --map-path /data=data \\
        --map-path /warehouse=pig_output
    """
    report = latin.verify(scripts or None, **script_options.as_keywords(**given))
    outputs.publish(report, wants_json, html)
    sys.exit(0 if report.ok else 1)


@click.command()
@click.argument("pig_output")
@click.argument("new_output")
@click.option("--ordered", is_flag=True, help="The records must also come in the same order.")
@click.option("--exact", is_flag=True, help="The order inside a bag or a map counts too.")
@options.schema
@click.option(
    "--by", metavar="FIELD", multiple=True, help="Pair the records that differ by this column. Repeatable."
)
@click.option("--tolerance", type=float, metavar="X", help=f"{_tolerance} By default, none may.")
@_absolute_tolerance
@_ignore_column
@_accept
@options.jobs
@outputs.as_json
def diff(pig_output: str, new_output: str, wants_json: bool, **given: Any) -> None:
    """Compare two outputs, each a file or a folder, record by record.

    It exits 1 if they differ. If you have the script, verify can tell more.

    \b
    Example:
      pigjson diff pig_output/orders new/warehouse/orders
    """
    report = latin.diff(pig_output, new_output, **given)
    outputs.print_report(report, wants_json)
    sys.exit(0 if report.ok else 1)
