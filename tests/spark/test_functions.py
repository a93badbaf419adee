"""Each function that has a form on Spark, against the local engine, on edge values."""

import json
import re
from itertools import product

import pytest

from pigjson import latin
from pigjson._functions import BY_CLASS, FUNCTIONS
from pigjson._targets.spark.printing.forms.exact import EXACT
from tests.support import stored

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")]

MATH = "org.apache.pig.piggybank.evaluation.math"
TEXTS = [None, "", " ", "a", " a,b  c, ", "ß İ ǅ", "北京,a", "a😀b", "\x01a\x02", "A-b--", "ΟΔΟΣ"]
DOUBLES = [
    None,
    "0.0",
    "-0.0",
    "NaN",
    "Infinity",
    "-Infinity",
    "0.5",
    "-0.5",
    "2.5",
    "-1",
    "1e300",
    "4.9e-324",
]
INTS = [None, 0, 1, -1, 3, -7, 2**31 - 1, -(2**31)]
TIMES = [None, 0, -1, 1_451_606_399_999, 1_456_747_200_000, -86_400_001, 4_102_444_800_000]

#: For each family: the type and the values of `x` and `y`, which come in every pair, and the expressions.
FAMILIES = {
    "text": (
        "chararray",
        TEXTS,
        """LOWER(x); UPPER(x); TRIM(x); LTRIM(x); RTRIM(x); STARTSWITH(x, y); ENDSWITH(x, y); CONCAT(x, y);
        SIZE(x); SPRINTF('%s|%5s', x, y); SUBSTRING(x, 1, 2); SUBSTRING(x, 0, 40); SUBSTRING(x, 2, 1);
        INDEXOF(x, y); LAST_INDEX_OF(x, y); REPLACE(x, '[a,]+', '<$0>'); REGEX_EXTRACT(x, '(a)(.)', 2);
        REGEX_EXTRACT_ALL(x, '(.*),(.*)'); STRSPLIT(x, '-'); STRSPLITTOBAG(x, ','); TOKENIZE(x);
        TOKENIZE(x, '-');
        org.apache.pig.piggybank.evaluation.string.LENGTH(x); datafu.pig.hash.MD5(x);
        datafu.pig.hash.SHA(x); datafu.pig.util.Coalesce(x, y); TOTUPLE(x, y); TOBAG(x, y); TOMAP('k', x);
        IsEmpty(TOBAG(x)); CubeDimensions(x, y); RollupDimensions(x, y); MIN(TOBAG(x, y)); MAX(TOBAG(x, y));
        (x == y ? 1 : 0); (x MATCHES '.*a,.*' ? 1 : 0); (int)x; (double)x""",
    ),
    "patterns": (
        "chararray",
        [None, "", "a", "a\n", "\na", "a\nb", "a😀b", "_b", "xb", "ab"],
        ";".join(
            f"(x MATCHES '{pattern}' ? 1 : 0)"
            for pattern in ("a", "a|ab", "a.*", ".*a", ".*a.*", "a.*b", "a.*a", "_.*b", ".*")
        ),
    ),
    "doubles": (
        "double",
        DOUBLES,
        f"""SQRT(x); CBRT(x); EXP(x); LOG(x); LOG10(x); SIN(x); COS(x); TAN(x); ASIN(x); ACOS(x); ATAN(x);
        SINH(x); COSH(x); TANH(x); FLOOR(x); CEIL(x); ABS(x); ROUND(x); ROUND((float)x);
        ROUND_TO((ABS(x) < 10.0 ? x : 1.5), 0);
        {MATH}.EXPM1(x); {MATH}.LOG1P(x); {MATH}.RINT(x); {MATH}.toDegrees(x); {MATH}.toRadians(x);
        {MATH}.POW(x, y); {MATH}.HYPOT(x, y); {MATH}.SIGNUM(x); SUM(TOBAG(x, y)); AVG(TOBAG(x, y));
        x + y; x * y; x / y; 1 - x; -2.5 * x; -x; (x < y ? 1 : 0); (x == y ? 1 : 0);
        (int)x; (long)x; (float)x""",
    ),
    "integers": (
        "int",
        INTS,
        f"""ABS(x); {MATH}.MAX(x, y); {MATH}.MIN(x, y); SUM(TOBAG(x, y)); AVG(TOBAG(x, y)); MIN(TOBAG(x, y));
        MAX(TOBAG(x, y)); COUNT(TOBAG(x, y)); COUNT_STAR(TOBAG(x, y)); x + y; x - y; x * y; x / y; x % 4; -x;
        (y == 0 ? 0 : x % y); (long)x * y * y * y; (chararray)x; (float)x""",
    ),
    "times": (
        "long",
        TIMES,
        """ToDate(x); ToString(ToDate(x), 'yyyy-MM-dd HH:mm:ss.SSS'); ToMilliSeconds(ToDate(x));
        ToUnixTime(ToDate(x)); GetYear(ToDate(x)); GetMonth(ToDate(x)); GetDay(ToDate(x)); GetHour(ToDate(x));
        GetMinute(ToDate(x)); GetSecond(ToDate(x)); GetMilliSecond(ToDate(x)); GetWeek(ToDate(x));
        GetWeekYear(ToDate(x)); MilliSecondsBetween(ToDate(x), ToDate(y));
        SecondsBetween(ToDate(x), ToDate(y));
        MinutesBetween(ToDate(x), ToDate(y)); HoursBetween(ToDate(x), ToDate(y));
        DaysBetween(ToDate(x), ToDate(y));
        WeeksBetween(ToDate(x), ToDate(y));
        AddDuration(ToDate(x), 'P1DT1H'); SubtractDuration(ToDate(x), 'PT90M');
        ToDate(ToString(ToDate(x), 'yyyy/MM/dd'), 'yyyy/MM/dd')""",
    ),
}


def _functions_in(text):
    return {BY_CLASS.get(name) for name in re.findall(r"[\w.]+(?=\()", text)} - {None}


def _cells_by_row(folder):
    rows = [line.split("\t") for line in stored(folder)["out"]]
    return {int(number): cells for number, *cells in rows}


def _are_alike(expression, on_spark, local):
    if on_spark == local:
        return True
    is_inexact = any(function.is_inexact for function in _functions_in(expression))
    if not (is_inexact and on_spark and local) or float(local) == 0:
        return False
    return float(on_spark) == pytest.approx(float(local), rel=1e-15)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_native_function_gives_the_local_result(family, run_on_spark):
    type_, values, text = FAMILIES[family]
    expressions = [each.strip() for each in text.split(";")]
    pairs = list(product(values, repeat=2))
    records = "".join(json.dumps({"n": n, "x": x, "y": y}) + "\n" for n, (x, y) in enumerate(pairs))
    items = ", ".join(f"({each}) AS result_{place}" for place, each in enumerate(expressions))
    script = f"""
        raw = LOAD 'in' USING JsonLoader('n:int, x:chararray, y:chararray');
        typed = FOREACH raw GENERATE n, ({type_})x AS x, ({type_})y AS y;
        results = FOREACH typed GENERATE n, {items};
        STORE results INTO 'out';"""
    run_on_spark(script, {"in": records}, output_dir="spark")
    latin.run("job.pig", output_dir="local")
    assert not re.findall(r"pig\.(?:apply|generate)\(\s*.*", latin.translate("job.pig", to="pyspark"))
    on_spark, local = _cells_by_row("spark"), _cells_by_row("local")
    differences = [
        (expression, pair, theirs, ours)
        for number, pair in enumerate(pairs)
        for expression, theirs, ours in zip(expressions, on_spark[number], local[number], strict=True)
        if not _are_alike(expression, theirs, ours)
    ]
    assert differences == []


def test_a_remainder_by_zero_fails(run_on_spark):
    with pytest.raises(Exception, match="% 0 has no result"):
        run_on_spark("a = LOAD 'in' AS (n:int); r = FOREACH a GENERATE 7 % n; DUMP r;", {"in": "0\n"})


def test_a_bytearray_with_a_fraction_and_an_l_is_a_long(run_on_spark, capsys):
    run_on_spark("a = LOAD 'in'; r = FOREACH a GENERATE (long)$0; DUMP r;", {"in": "1.5L\n"})
    assert capsys.readouterr().out == "(1)\n"


def test_every_native_function_is_in_some_family():
    tested = _functions_in(" ".join(text for _, _, text in FAMILIES.values()))
    native = [FUNCTIONS[name] for name in EXACT if not FUNCTIONS[name].varies]
    assert [function.name for function in native if function not in tested] == []
