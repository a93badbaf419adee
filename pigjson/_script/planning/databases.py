"""The loaders and storers that talk to a live system, and what to tell those whose script has one."""

from __future__ import annotations

import re

HCAT_LOADER = "HCatLoader"
HCAT_STORER = "HCatStorer"

#: The cause of the message for either of them, in a job that isn't for Spark.
NEEDS_CATALOG = "a table, which needs Spark or replace"

# Their packages vary between versions and forks, so only the class's own name counts.
_DATABASE_CLASS = re.compile(
    r"HBase|HCat|Accumulo|Phoenix|Cassandra|Cql|Mongo|DynamoDB|Redis|Solr|Vertica|Jdbc|ElasticSearch"
    r"|^(?:DB|Es)(?:Storage|Loader)$",
    re.IGNORECASE,
)


def is_for_a_database(short_class: str) -> bool:
    return bool(_DATABASE_CLASS.search(short_class))


def how_to_replace(short_class: str, kind: str) -> str:
    """Say how a loader or a storer is pointed at files."""
    files = "an export" if kind == "loader" else "files"
    advice = f"point it at {files} with replace, as in --replace \"PATH='export' USING PigStorage()\""
    if short_class == HCAT_LOADER:
        return f"{advice} (--table NAME=SCHEMA gives the table's columns)"
    return advice


def table_name(name: str) -> str:
    """Give a table's name in full. To Hive, case makes no difference."""
    return (name if "." in name else f"default.{name}").lower()
