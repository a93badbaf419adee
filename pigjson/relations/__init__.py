"""Relations that are built by column name, and computed as Pig does. docs/relations.md is the guide."""

from pigjson.relations._api.expression import Expr, col, desc, lit, outer, when
from pigjson.relations._api.functions import fn, import_udfs, outputSchema, udf
from pigjson.relations._api.job import Job
from pigjson.relations._api.main import run_main
from pigjson.relations._api.relation import Relation, cogroup
from pigjson.relations._storages import (
    AvroStorage,
    BinStorage,
    CombinedLogLoader,
    CommonLogLoader,
    CSVExcelStorage,
    CSVLoader,
    JsonStorage,
    MultiStorage,
    MyRegExLoader,
    ParquetLoader,
    ParquetStorer,
    PiggybankAvroStorage,
    PigStorage,
    TextLoader,
)

__all__ = [
    "AvroStorage",
    "BinStorage",
    "CSVExcelStorage",
    "CSVLoader",
    "CombinedLogLoader",
    "CommonLogLoader",
    "Expr",
    "Job",
    "JsonStorage",
    "MultiStorage",
    "MyRegExLoader",
    "ParquetLoader",
    "ParquetStorer",
    "PigStorage",
    "PiggybankAvroStorage",
    "Relation",
    "TextLoader",
    "cogroup",
    "col",
    "desc",
    "fn",
    "import_udfs",
    "lit",
    "outer",
    "outputSchema",
    "run_main",
    "udf",
    "when",
]
