"""Each quick way to read or write a usual value gives what the general way gives."""

import math
import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pigjson import parse_schema
from pigjson._java.date_patterns import format_date
from pigjson._java.iso_dates import new_date_time
from pigjson._java.numbers import _format, format_double, format_doubles, parse_double, parse_integer
from pigjson._schema.types import Scalar, TupleType
from pigjson._storages.text import cell_bytes, delimited
from pigjson._values.casts import caster
from pigjson._writers.json_storage import json_encoder, json_texts

DOUBLES = st.floats() | st.builds(
    lambda digits, power: float(f"{digits}e{power}"), st.integers(-(10**15), 10**15), st.integers(-19, 7)
)
NUMERALS = st.text("-+._0123456789²٣", max_size=5) | st.integers(-(10**20), 10**20).map(str)


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except ValueError:
        return "refused"


@given(st.lists(DOUBLES))
@example([0.001, 0.0009, 9999999.0, 1e7, -0.0, 2e23, 0.1 + 0.2])
def test_many_doubles_are_written_as_each_alone_is(values):
    assert format_doubles(values) == [format_double(value) for value in values]


@given(st.floats(0.001, 1e7) | st.builds(math.ldexp, st.integers(1, 2**40), st.integers(-40, -10)))
@example(1048576 + 2**-11)  # halfway between two numbers of 17 digits
def test_a_double_has_the_digits_that_java_works_out(value):
    assert format_doubles([value]) == [format_double(value)] == [_format(value, 53, -1074)]


@given(NUMERALS)
@example("٣")
def test_a_plain_double_is_read_as_one_with_a_blank_is(text):
    assert outcome(parse_double, text) == outcome(parse_double, f"{text} ")


@pytest.mark.parametrize("bits", [32, 64])
@given(NUMERALS | st.sampled_from([str(end + by) for end in (2**31, -(2**31), 2**63) for by in (-1, 0)]))
def test_an_integer_is_read_if_it_fits(bits, text):
    fits = re.fullmatch(r"[-+]?\d+", text) and -(2 ** (bits - 1)) <= int(text) < 2 ** (bits - 1)
    assert outcome(parse_integer, text, bits) == (str(int(text)) if fits else "refused")


@pytest.mark.filterwarnings("ignore::pigjson.PigJsonWarning")
@pytest.mark.parametrize("type_", [Scalar.INT, Scalar.LONG, Scalar.DOUBLE])
@given(NUMERALS)
@example("9" * 10)
@example("9" * 19)
def test_a_plain_cell_is_cast_as_one_with_a_blank_is(type_, text):
    assert repr(caster(type_)(text.encode())) == repr(caster(type_)(f"{text} ".encode()))


@given(st.integers(0, 10**14))
def test_a_date_has_its_own_day_and_hour(milliseconds):
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)
    assert new_date_time(milliseconds) == moment
    assert format_date(moment, "yyyy-MM-dd HH%") == moment.strftime("%Y-%m-%d %H%%")


def or_null(values):
    return st.none() | values


TEXTS = st.text("ab%é", max_size=3) | st.text('"\\\n😀', max_size=1)
FLAT_ROWS = st.tuples(or_null(TEXTS), or_null(DOUBLES), or_null(st.integers() | st.booleans()))


@given(st.lists(FLAT_ROWS, max_size=4))
def test_delimited_columns_are_written_as_their_cells_are(rows):
    assert delimited(rows, b"\t") == b"".join(b"\t".join(map(cell_bytes, row)) + b"\n" for row in rows)


RAGGED_ROWS = FLAT_ROWS | st.tuples(st.integers())


@given(st.lists(st.tuples(or_null(RAGGED_ROWS), or_null(st.lists(RAGGED_ROWS, max_size=3))), max_size=4))
def test_json_columns_are_written_as_their_rows_are(rows):
    flat = "(`%s`:chararray, x:double, n:long)"
    type_ = TupleType(parse_schema(f"one:{flat}, many:{{{flat}}}").fields)
    assert json_texts(type_, rows) == [json_encoder(type_)(row) for row in rows]
