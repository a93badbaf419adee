"""pigjson audit"""

import json
import sys
from typing import Any

import click

from pigjson._auditing.findings import as_json, is_clean
from pigjson._auditing.run import audit_input
from pigjson._cli import options, script_options
from pigjson._cli.messages import progress, say
from pigjson._cli.terminal import show
from pigjson._decoding.checks import NOT_UTF8
from pigjson._errors import UsageError
from pigjson._schema.types import Schema, extensions_in
from pigjson._sources.inputs import Input


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH... | SCRIPT.pig")
@options.schema
@options.keys
@script_options.common
@options.encoding
@options.jobs
@click.option("--json", "wants_json", is_flag=True, help="Print the report as JSON.")
def audit(
    paths: tuple[str, ...],
    schema: Schema | None,
    keys: dict[str, str],
    encoding: str,
    jobs: int,
    wants_json: bool,
    **for_script: Any,
) -> None:
    """Show where Pig's JsonLoader misreads the data, and the cure.

    Give it data and a schema, or a script, whose keys are written ALIAS.FIELD=KEY.
    Exits 1 if a record is misread or unreadable, a field is unverified, or a script's JSON went unchecked.
    """
    if any(path.lower().endswith(".pig") for path in paths) or any(for_script.values()):
        if schema or len(paths) > 1:
            raise UsageError("audit takes one script with its options, or data with -s, but not a mix")
        if encoding != "utf-8":
            raise UsageError("a script reads UTF-8, as Pig does; --encoding goes with data and -s")
        was_clean = _audit_script(paths[0], jobs, wants_json, keys=keys, **for_script)
    else:
        was_clean = _audit_data(
            Input(paths, encoding=encoding, like_pig=True), schema, keys, jobs, wants_json
        )
    sys.exit(0 if was_clean else 1)


def _audit_data(
    input: Input, schema: Schema | None, keys: dict[str, str], jobs: int, wants_json: bool
) -> bool:
    with progress(input) as on_read:
        report = audit_input(schema, input, keys, jobs, on_read)
    if wants_json and (extensions := extensions_in(report._schema)):
        say(f"warning: Pig itself would reject this schema, which uses {' and '.join(extensions)}")
    show(json.dumps(as_json(report), indent=2) if wants_json else str(report))
    if any(example._why == NOT_UTF8 for example in report._unreadable_examples):
        say("warning: some lines are not UTF-8; name the file's encoding with --encoding")
    return is_clean(report)


def _audit_script(script: str, jobs: int, wants_json: bool, **given: Any) -> bool:
    from pigjson.latin._auditing import audit_script
    from pigjson.latin._planning.context import Options

    result = audit_script(script, Options(**script_options.with_param_files(**given)), jobs)
    show(json.dumps(result.as_json(), indent=2) if wants_json else str(result))
    return result.is_clean
