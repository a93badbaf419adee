"""The PySpark that gives exactly Pig's result for each function, and the functions that have none."""

from pigjson._functions.dates import MILLISECONDS
from pigjson._targets.spark.printing.forms import Form, bags, dates, numbers, text

#: Spark has these functions of one argument under the same name, in lower case.
_NAMESAKES = (
    *("LOWER", "UPPER", "LTRIM", "ABS", "SQRT", "CBRT", "EXP", "EXPM1", "RINT"),
    *("SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "SINH", "COSH", "TANH"),
)

EXACT: dict[str, Form] = {
    **{name: f"F.{name.lower()}({{0}})" for name in _NAMESAKES},
    # Text
    "TRIM": r'F.regexp_replace({0}, r"\A[\x00- ]+|[\x00- ]+\z", "")',
    "RTRIM": 'F.regexp_replace({0}, " +$", "")',
    "STARTSWITH": "F.startswith({0}, {1})",
    "ENDSWITH": "F.endswith({0}, {1})",
    "CONCAT": "F.concat({all})",
    "SPRINTF": text.sprintf,
    "SUBSTRING": "{pig.SUBSTRING}({0}, {1.bare}, {2.bare})",
    "INDEXOF": text.index,
    "LAST_INDEX_OF": "{pig.LAST_INDEX_OF}({0}, {1})",
    "REPLACE": text.replace,
    "REGEX_EXTRACT": text.extract,
    "REGEX_EXTRACT_ALL": text.extract_all,
    "STRSPLIT": text.split,
    "STRSPLITTOBAG": text.as_bag(text.split),
    "TOKENIZE": text.tokenize,
    "UniqueID": 'F.concat_ws("-", F.spark_partition_id(), F.monotonically_increasing_id() % 2**33)',
    "LENGTH": "{pig.length}({0})",
    # DataFu
    "Coalesce": "F.coalesce({all})",
    "MD5": lambda call: "F.base64(F.unhex(F.md5({0})))" if call.options == ("base64",) else "F.md5({0})",
    "SHA": lambda call: (
        "F.sha1({0})" if call.options == ("1",) else f"F.sha2({{0}}, {(*call.options, 256)[0]})"
    ),
    # Numbers
    "LOG": "{pig.logarithm}({0}, F.log({0}))",
    "LOG10": "{pig.logarithm}({0}, F.log10({0}))",
    "FLOOR": "{pig.FLOOR}({0})",
    "CEIL": "{pig.CEIL}({0})",
    "ROUND": lambda call: f'{{pig.ROUND}}({{0}}, "{call.type}")',
    "ROUND_TO": numbers.round_to,
    "RANDOM": lambda call: None if call.options else "F.rand()",
    "LOG1P": "{pig.logarithm}({0}, F.log1p({0}), pole=-1)",
    "toDegrees": "{0.atom} * 180.0 / F.pi()",
    "toRadians": "{0.atom} / 180.0 * F.pi()",
    "math.MAX": numbers.unless_floats("F.greatest({0}, {1})"),
    "math.MIN": numbers.unless_floats("F.least({0}, {1})"),
    "POW": "F.pow({0}, {1})",
    "HYPOT": "F.hypot({0}, {1})",
    "SIGNUM": lambda call: f'F.signum({{0}}).cast("{call.type}")',
    # Aggregates of a bag that has been built
    "COUNT": f'{numbers.COUNT}.cast("long")',
    "COUNT_STAR": 'F.array_size({0}).cast("long")',
    "SUM": numbers.total,
    "AVG": numbers.mean,
    "MIN": numbers.unless_floats("F.array_min({0.values})"),
    "MAX": numbers.unless_floats("F.array_max({0.values})"),
    # Bags, tuples and maps
    "SIZE": bags.size,
    "IsEmpty": bags.is_empty,
    "TOTUPLE": bags.to_tuple,
    "TOBAG": bags.to_bag,
    "TOMAP": bags.to_map,
    "CubeDimensions": bags.dimensions("cube_of"),
    "RollupDimensions": bags.dimensions("rollup_of"),
    # Dates
    "ToDate": dates.to_date,
    "ToString": dates.to_string,
    "CurrentTime": 'F.date_trunc("millisecond", F.current_timestamp())',
    "ToMilliSeconds": "F.unix_millis({0})",
    "ToUnixTime": 'F.call_function("div", F.unix_millis({0}), F.lit(1000))',
    "AddDuration": dates.shifted("+"),
    "SubtractDuration": dates.shifted("-"),
    "GetYear": "F.year({0})",
    "GetMonth": "F.month({0})",
    "GetDay": "F.day({0})",
    "GetHour": "F.hour({0})",
    "GetMinute": "F.minute({0})",
    "GetSecond": "F.second({0})",
    "GetMilliSecond": 'F.pmod(F.unix_millis({0}), F.lit(1000)).cast("int")',
    "GetWeek": "F.weekofyear({0})",
    "GetWeekYear": 'F.date_part(F.lit("yearofweek"), {0})',
    **{f"{unit}Between": dates.between(length) for unit, length in MILLISECONDS.items()},
}

#: Aggregates inside `agg`, where no bag is built.
EXACT_IN_AGG: dict[str, Form] = {
    "COUNT": "F.count({0.name})",
    "COUNT_STAR": "F.count({0.name})",
    "SUM": "F.sum({0.name})",
    "AVG": numbers.mean_in_agg,
    "MIN": numbers.unless_floats("F.min({0.name})", "{pig.MIN}({0})"),
    "MAX": numbers.unless_floats("F.max({0.name})", "{pig.MAX}({0})"),
    "SIZE": "F.count({0.name})",
    "IsEmpty": "F.count({0.name}) == 0",
}

#: These run in Python, as does any call for which its form in EXACT gives None.
IN_PYTHON = frozenset(
    """
    AppendToBag ARITY Assert ATAN2 BagConcat BagToString BagToTuple Bloom BuildBloom ConstantSize copySign
    COR CountEach COV CustomFormatToISO DIFF DiffDate Distinct DistinctBy EmptyBagToNull Enumerate
    EmptyBagToNullFields Hasher
    EqualsIgnoreCase ExtremalTupleByNthField FirstTupleFromBag getExponent HashFNV IEEEremainder InUDF
    INVERSEMAP IsDouble IsFloat IsInt IsLong IsNumeric ISODaysBetween ISOHoursBetween ISOMinutesBetween
    ISOMonthsBetween ISOSecondsBetween ISOToDay ISOToHour ISOToMinute ISOToMonth ISOToSecond ISOToUnix
    ISOToWeek ISOToYear ISOYearsBetween JsonStringToMap KEYSET LCFIRST LookupInFiles Median MonthsBetween
    nextAfter NEXTUP NullToEmptyBag Over PluckTuple PrependToBag Quantile REGEX_SEARCH RegexMatch
    REPLACE_MULTI Reverse SCALB Sessionize SetDifference SetIntersect SetUnion SimpleRandomSample Stitch
    StreamingMedian StreamingQuantile Stuff SUBTRACT TOP TransposeTupleToBag UCFIRST ULP UnixToISO
    UnorderedPairs VALUELIST VALUESET VAR XPath XPathAll YearsBetween
    """.split()  # noqa: SIM905
)
