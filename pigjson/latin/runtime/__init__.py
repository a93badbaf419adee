"""Kept only for the scripts that the first release emitted. New code uses `pigjson.relations`.

This is a thin layer over the same functions and storages. Nothing is to be added to it.
"""

from pigjson.latin.runtime._aggregates import AVG, COUNT, COUNT_STAR, MAX, MIN, SUM, summarize
from pigjson.latin.runtime._functions import RANDOM, SIZE, TOP, TOTUPLE, on_values, project
from pigjson.latin.runtime._job import CSVExcelStorage, Job, run_main
from pigjson.latin.runtime._operators import (
    BIGDECIMAL,
    BIGINTEGER,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    and_,
    eq,
    ge,
    gt,
    is_in,
    le,
    lookup,
    lt,
    matches,
    ne,
    not_,
    or_,
    when,
)
from pigjson.latin.runtime._relations import (
    Relation,
    asc,
    bag,
    cross,
    desc,
    dump,
    flatten,
    group,
    join,
    show,
    union,
)
from pigjson.latin.runtime._values import cast, cast_untyped, udf
from pigjson.relations import JsonStorage, PigStorage, TextLoader, outputSchema
from pigjson.relations import import_udfs as import_file
from pigjson.relations._values.rows import item

ACOS = on_values("ACOS")
ASIN = on_values("ASIN")
ATAN = on_values("ATAN")
CBRT = on_values("CBRT")
CEIL = on_values("CEIL")
CONCAT = on_values("CONCAT")
COS = on_values("COS")
COSH = on_values("COSH")
DIFF = on_values("DIFF")
ENDSWITH = on_values("ENDSWITH")
EXP = on_values("EXP")
FLOOR = on_values("FLOOR")
INDEXOF = on_values("INDEXOF")
INVERSEMAP = on_values("INVERSEMAP")
KEYSET = on_values("KEYSET")
LAST_INDEX_OF = on_values("LAST_INDEX_OF")
LCFIRST = on_values("LCFIRST")
LOG = on_values("LOG")
LOG10 = on_values("LOG10")
LOWER = on_values("LOWER")
LTRIM = on_values("LTRIM")
REGEX_EXTRACT = on_values("REGEX_EXTRACT")
REGEX_EXTRACT_ALL = on_values("REGEX_EXTRACT_ALL")
REGEX_SEARCH = on_values("REGEX_SEARCH")
REPLACE = on_values("REPLACE")
ROUND = on_values("ROUND")
ROUND_TO = on_values("ROUND_TO")
RTRIM = on_values("RTRIM")
SIN = on_values("SIN")
SINH = on_values("SINH")
SPRINTF = on_values("SPRINTF")
SQRT = on_values("SQRT")
STARTSWITH = on_values("STARTSWITH")
STRSPLIT = on_values("STRSPLIT")
STRSPLITTOBAG = on_values("STRSPLITTOBAG")
SUBSTRING = on_values("SUBSTRING")
SUBTRACT = on_values("SUBTRACT")
TAN = on_values("TAN")
TANH = on_values("TANH")
TOBAG = on_values("TOBAG")
TOKENIZE = on_values("TOKENIZE")
TOMAP = on_values("TOMAP")
TRIM = on_values("TRIM")
UCFIRST = on_values("UCFIRST")
UPPER = on_values("UPPER")
VALUELIST = on_values("VALUELIST")
VALUESET = on_values("VALUESET")
AddDuration = on_values("AddDuration")
BagToString = on_values("BagToString")
BagToTuple = on_values("BagToTuple")
CurrentTime = on_values("CurrentTime")
DaysBetween = on_values("DaysBetween")
EqualsIgnoreCase = on_values("EqualsIgnoreCase")
GetDay = on_values("GetDay")
GetHour = on_values("GetHour")
GetMilliSecond = on_values("GetMilliSecond")
GetMinute = on_values("GetMinute")
GetMonth = on_values("GetMonth")
GetSecond = on_values("GetSecond")
GetWeek = on_values("GetWeek")
GetWeekYear = on_values("GetWeekYear")
GetYear = on_values("GetYear")
HoursBetween = on_values("HoursBetween")
IsEmpty = on_values("IsEmpty")
JsonStringToMap = on_values("JsonStringToMap")
MilliSecondsBetween = on_values("MilliSecondsBetween")
MinutesBetween = on_values("MinutesBetween")
MonthsBetween = on_values("MonthsBetween")
SecondsBetween = on_values("SecondsBetween")
SubtractDuration = on_values("SubtractDuration")
ToDate = on_values("ToDate")
ToMilliSeconds = on_values("ToMilliSeconds")
ToString = on_values("ToString")
ToUnixTime = on_values("ToUnixTime")
WeeksBetween = on_values("WeeksBetween")
YearsBetween = on_values("YearsBetween")

__all__ = [
    "ACOS",
    "ASIN",
    "ATAN",
    "AVG",
    "BIGDECIMAL",
    "BIGINTEGER",
    "CBRT",
    "CEIL",
    "CONCAT",
    "COS",
    "COSH",
    "COUNT",
    "COUNT_STAR",
    "DIFF",
    "DOUBLE",
    "ENDSWITH",
    "EXP",
    "FLOAT",
    "FLOOR",
    "INDEXOF",
    "INT",
    "INVERSEMAP",
    "KEYSET",
    "LAST_INDEX_OF",
    "LCFIRST",
    "LOG",
    "LOG10",
    "LONG",
    "LOWER",
    "LTRIM",
    "MAX",
    "MIN",
    "RANDOM",
    "REGEX_EXTRACT",
    "REGEX_EXTRACT_ALL",
    "REGEX_SEARCH",
    "REPLACE",
    "ROUND",
    "ROUND_TO",
    "RTRIM",
    "SIN",
    "SINH",
    "SIZE",
    "SPRINTF",
    "SQRT",
    "STARTSWITH",
    "STRSPLIT",
    "STRSPLITTOBAG",
    "SUBSTRING",
    "SUBTRACT",
    "SUM",
    "TAN",
    "TANH",
    "TOBAG",
    "TOKENIZE",
    "TOMAP",
    "TOP",
    "TOTUPLE",
    "TRIM",
    "UCFIRST",
    "UPPER",
    "VALUELIST",
    "VALUESET",
    "AddDuration",
    "BagToString",
    "BagToTuple",
    "CSVExcelStorage",
    "CurrentTime",
    "DaysBetween",
    "EqualsIgnoreCase",
    "GetDay",
    "GetHour",
    "GetMilliSecond",
    "GetMinute",
    "GetMonth",
    "GetSecond",
    "GetWeek",
    "GetWeekYear",
    "GetYear",
    "HoursBetween",
    "IsEmpty",
    "Job",
    "JsonStorage",
    "JsonStringToMap",
    "MilliSecondsBetween",
    "MinutesBetween",
    "MonthsBetween",
    "PigStorage",
    "Relation",
    "SecondsBetween",
    "SubtractDuration",
    "TextLoader",
    "ToDate",
    "ToMilliSeconds",
    "ToString",
    "ToUnixTime",
    "WeeksBetween",
    "YearsBetween",
    "and_",
    "asc",
    "bag",
    "cast",
    "cast_untyped",
    "cross",
    "desc",
    "dump",
    "eq",
    "flatten",
    "ge",
    "group",
    "gt",
    "import_file",
    "is_in",
    "item",
    "join",
    "le",
    "lookup",
    "lt",
    "matches",
    "ne",
    "not_",
    "or_",
    "outputSchema",
    "project",
    "run_main",
    "show",
    "summarize",
    "udf",
    "union",
    "when",
]
