"""Where the commands put their reports."""

import json
import os
import shlex
from collections.abc import Iterable
from typing import Any, Protocol

import click

from pigjson._cli.terminal import show
from pigjson._errors import UsageError
from pigjson._writers.atomic import replacing

as_json = click.option("--json", "wants_json", is_flag=True, help="Print the report as JSON.")
html = click.option(
    "--html", metavar="FILE", help="Also write the report as one page, which quotes some of the data."
)


class Report(Protocol):
    def as_json(self) -> dict[str, Any]: ...


class Page(Report, Protocol):
    def as_html(self, command: str) -> str: ...


def check_not_an_input(output: str | None, inputs: Iterable[str]) -> None:
    if output and os.path.realpath(output) in map(os.path.realpath, inputs):
        raise UsageError(f"{output} is an input of this command; name another file")


def print_report(report: Report, wants_json: bool) -> None:
    show(json.dumps(report.as_json(), indent=2) if wants_json else str(report))


def publish(report: Page, wants_json: bool, html: str | None) -> None:
    """Print a report, and write its page if one is wanted."""
    print_report(report, wants_json)
    if html:
        command = shlex.join(["pigjson", *click.get_current_context().meta["arguments"]])
        with replacing(html) as file:
            file.write(report.as_html(command).encode(errors="backslashreplace"))
