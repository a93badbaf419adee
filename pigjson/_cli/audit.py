"""pigjson audit"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from pigjson import latin
from pigjson._auditing.findings import as_json, is_clean
from pigjson._auditing.run import audit_input
from pigjson._cli import options, outputs, script_options
from pigjson._cli.progress import progress
from pigjson._cli.terminal import show
from pigjson._decoding.checks import NOT_UTF8
from pigjson._errors import UsageError
from pigjson._schema.types import Schema, extensions_in
from pigjson._sources.cores import Jobs
from pigjson._sources.inputs import Input
from pigjson._writers.stderr import say


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH... | SCRIPT.pig]")
@script_options.of_project
@options.schema
@options.keys
@script_options.common
@options.encoding
@options.jobs
@click.option(
    "--impact", is_flag=True, help="Also run the script in both modes, and count the records that change."
)
@outputs.as_json
@outputs.html
def audit(
    paths: tuple[str, ...],
    schema: Schema | None,
    keys: dict[str, str],
    encoding: str,
    jobs: Jobs,
    wants_json: bool,
    html: str | None,
    **for_script: Any,
) -> None:
    """Show where Pig's JsonLoader misreads the data, and which outputs that reaches.

    Give it data and a schema, or a script, whose keys are written ALIAS.FIELD=KEY. Given neither, it audits
    the project. It exits 1 if a record is misread or unreadable, a field is unverified, or an output can't be
    called clean.

    \b
    Examples:
      pigjson audit directors.json -s 'last_name:chararray, first_name:chararray'
      pigjson audit jobs/orders.pig --map-path /data=data
    """
    scripts = [path for path in paths if path.lower().endswith(".pig")]
    if len(scripts) > 1 or (not schema and any(map(_is_folder_of_scripts, paths))):
        raise UsageError("audit takes one script; for several, use: pigjson survey FOLDER --audit")
    if schema and not paths:
        raise UsageError("name the data to audit; -s doesn't go with a project")
    if paths and not (scripts or html or any(for_script.values())):
        sys.exit(
            0
            if _audit_data(Input(paths, encoding=encoding, like_pig=True), schema, keys, jobs, wants_json)
            else 1
        )
    if schema or len(paths) > 1:
        raise UsageError(
            "audit takes either data with -s, or one script; --impact, --html and -p go with a script"
        )
    if encoding != "utf-8":
        raise UsageError("a script reads UTF-8, as Pig does; --encoding goes with data and -s")
    report = latin.audit(
        paths[0] if paths else None, keys=keys, jobs=jobs, **script_options.as_keywords(**for_script)
    )
    outputs.publish(report, wants_json, html)
    sys.exit(0 if report.clean else 1)


def _is_folder_of_scripts(path: str) -> bool:
    return Path(path).is_dir() and any(Path(path).rglob("*.pig"))


def _audit_data(
    input: Input, schema: Schema | None, keys: dict[str, str], jobs: Jobs, wants_json: bool
) -> bool:
    with progress(input) as on_read:
        report = audit_input(schema, input, keys, jobs, on_read)
    if wants_json and (extensions := extensions_in(report._schema)):
        say(f"warning: Pig itself would reject this schema, which uses {' and '.join(extensions)}")
    show(json.dumps(as_json(report), indent=2) if wants_json else str(report))
    if any(example._why == NOT_UTF8 for example in report._unreadable_examples):
        say("warning: some lines are not UTF-8; name the file's encoding with --encoding")
    return is_clean(report)
