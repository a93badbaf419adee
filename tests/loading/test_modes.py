"""What each mode makes of one record, and how problems are reported."""

import io
import pickle
import warnings
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from pigjson import (
    ElephantBirdLoader,
    FieldOrderError,
    JsonLoader,
    PigJsonError,
    PigJsonWarning,
    RecordError,
    SchemaError,
)
from tests.support import kinds, loads

MODES = pytest.mark.parametrize("mode", ["named", "positional"])


@pytest.mark.parametrize(
    ("type_", "value", "wanted", "problem"),
    [
        ("int", '"42"', 42, None),
        ("int", "1e2", 100, None),
        ("int", "1.9", 1, "lossy"),
        ("int", "2147483648", None, "lost"),
        ("int", '""', None, "lost"),
        ("int", "true", None, "lost"),
        ("long", "9007199254740993.0", 9007199254740992, "lossy"),
        ("float", "0.1", 0.10000000149011612, None),
        ("float", "16777217", 16777216.0, "lossy"),
        ("double", '"-Infinity"', float("-inf"), None),
        ("double", "1e400", float("inf"), "lossy"),
        ("boolean", '"True"', True, None),
        ("bigdecimal", "1.50", Decimal("1.50"), None),
        ("bytearray", '"é"', "é".encode(), None),
        ("datetime", '"2018-04-11 07:32:47"', datetime(2018, 4, 11, 7, 32, 47, tzinfo=UTC), None),
        ("datetime", '"2018-04-11T07:32:47.0009Z"', datetime(2018, 4, 11, 7, 32, 47, tzinfo=UTC), "lossy"),
        ("datetime", '"10000-01-01"', None, "lost"),
        ("chararray", '{"b": [1e5, "\\u00e9"]}', '{"b": [1e5, "\\u00e9"]}', None),
        ("chararray", '"\\ud800"', "\ud800", None),
        ("map[]", '{"a":{"b":1},"c":1.50}', {"a": '{"b":1}', "c": "1.50"}, None),
        ("map[int]", '{"a":"1","b":"x"}', {"a": 1, "b": None}, "lost"),
        ("map[(x:int)]", '{"a":{"x":1}}', {"a": (1,)}, None),
        ("(x:int, y:int)", '"{\\"y\\":2}"', (None, 2), None),
        ("(x:int, y:int)", "[1]", (1, None), None),
        ("(x:int, y:int)", "[1,2,3]", (1, 2), "lossy"),
        ("(x:int, y:int)", '"text"', None, "lost"),
        ("{(x:int, y:int)}", '{"y":2}', [(None, 2)], None),
        ("{(x:int, y:int)}", '[{"y":2},[3,4],5,null]', [(None, 2), (3, 4), (5, None), (None, None)], None),
        ("{(x:chararray)}", '["{\\"x\\":1}"]', [('{"x":1}',)], None),
        ("{(chararray)}", '[{"x":1},[2],{"val_0":"3"}]', [('{"x":1}',), ("[2]",), ("3",)], None),
        ("{(x:int)}", "7", None, "lost"),
    ],
)
def test_named_conversions(type_, value, wanted, problem):
    for _ in range(2):  # before and after the fast path has adapted
        rows, problems = loads(f"v:{type_}, z:int", f'{{"z":3,"v":{value}}}')
        assert rows == [(wanted, 3)]
        assert kinds(problems) == ([(problem, "v")] if problem else [])


def test_keys_and_duplicates():
    assert loads(
        "d:(firstName:chararray)",
        '{"d":{"first_name":1,"first_name":"A"}}',
        keys={"d.firstName": "first_name"},
    ) == ([(("A",),)], [])
    assert loads("a:int, b:int", '{"q\\"":1}', keys={"a": 'q"', "b": 'q"'}) == ([(1, 1)], [])
    with pytest.raises(SchemaError, match=r"did you mean d\.firstName"):
        JsonLoader("d:(firstName:chararray)", keys={"firstName": "first_name"})


def test_named_mode_needs_names():
    with pytest.raises(SchemaError, match="val_0 has no name"):
        JsonLoader("int, chararray")
    assert loads("int, chararray", '{"p":1,"q":"x"}', mode="positional") == ([(1, "x")], [])


def test_unquote():
    text = r'{"a":"\"tcp\"","b":"\"80\"","c":"\"x\" and \"y\""}'
    assert loads("a:chararray, b:int, c:chararray", text, unquote=True) == ([("tcp", 80, '"x" and "y"')], [])


@pytest.mark.parametrize("line", ["[{}]", "7", "", "{", "null"])
def test_parse_takes_only_an_object(line):
    problems = []
    assert JsonLoader("a:int", on_problem=problems.append).parse(line) is None
    assert len(problems) == 1


@pytest.mark.parametrize(
    ("schema", "line", "wanted"),
    [
        ("a:int, b:int", '{"a":1,"b":null,"c":[3]}', []),
        ("a:int, b:int", '{"a":1}', []),
        ("a:int, b:int", '{"b":null,"a":null}', []),
        ("a:int, t:(x:int)", '{"a":1,"t":null}', []),
        ("a:int, b:int", "  \n", []),
        ("a:int, b:int", '{"b":1,"a":2}', [("misbound", "a"), ("misbound", "b")]),
        ("a:int, b:int", '{"a":"1","b":2}', [("lost", "a"), ("lost", "b")]),
        ("a:chararray, b:chararray", '{"a":{"k":"v"},"b":"2"}', [("stray_token", "a"), ("misbound", "b")]),
        ("m:map[]", '{"m":{"a":[1]}}', [("stray_token", "m")]),
        ("b:{(x:int)}", '{"b":[{"x":1,"y":2}]}', [("lost", "b")]),
        ("b:{(x:int)}", '{"b":[{"y":1},{"y":2}]}', [("misbound", "b.x")]),
        ("a:int", '{"a":1.5}', [("lossy", "a")]),
        ("a:int", '{"a":1,"a":2}', [("duplicate", "a")]),
        ("a:int", '{"a":1} junk', [("syntax", "")]),
        ("a:int", '{"a":1,"b":[}', [("syntax", "")]),
        ("a:int", '[{"a":1}]', [("not_a_record", "")]),
        ("b:{(x:chararray)}", '{"b":[{}]}', [("hang", "b")]),
        ("a:datetime, b:int", '{"a":"0000-01-01","b":1}', [("lost", "a")]),
        ("a:int", '{"a":1}'.encode("utf-16"), [("encoding", "")]),
    ],
)
def test_positional_flags(schema, line, wanted):
    rows, problems = loads(schema, line, mode="positional")
    assert (len(rows), kinds(problems)) == (1, wanted)


def test_a_key_declares_a_rename():
    assert loads("a:int", '{"z":1}', mode="positional", keys={"a": "z"}) == ([(1,)], [])


@pytest.mark.parametrize(
    ("schema", "line", "error"),
    [
        ("a:int, b:int", '{"b":1,"a":2}', FieldOrderError),
        ("a:int, b:chararray", '{"b":"x","a":2}', FieldOrderError),
        ("t:{(a:int, b:chararray)}", '{"t":[{"b":"x","a":2}]}', FieldOrderError),
        ("a:int", '{"a":"x"}', RecordError),
    ],
)
def test_strict_raises_after_the_rows_before(schema, line, error):
    rows = iter(
        JsonLoader(schema, mode="positional", strict=True).load(io.BytesIO(f"{{}}\n{line}\n".encode()))
    )
    assert not any(next(rows))
    with pytest.raises(RecordError) as caught:
        next(rows)
    assert type(caught.value) is error
    assert (caught.value.line, caught.value.problem.raw) == (2, line)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_each_kind_and_path_warns_once_a_pass(files):
    files({"part-0": '{"b":1,"a":2}\n' * 50})
    rows = JsonLoader("a:int, b:int", mode="positional").load("part-0")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        assert list(rows) == list(rows)
    wanted = ['part-0:1: a: filled from member "b"', 'part-0:1: b: filled from member "a"']
    assert [str(warning.message) for warning in caught] == wanted * 2


def test_absent_fields_get_one_hint(files):
    files({"in": '{"first_name":"A","t":[{"x":1}]}\n' * 150 + '{"late":1}'})
    with pytest.warns(PigJsonWarning) as caught:
        list(JsonLoader("firstName:chararray, late:int, t:{(x:int, y:int)}", strict=True).load("in"))
    (message,) = (str(warning.message) for warning in caught)
    assert message.startswith("firstName, late, t.y: absent from the first 100 records")
    assert "keys={'firstName': 'first_name'}" in message
    assert "audit" in message


@MODES
@pytest.mark.parametrize(
    ("value", "is_refused"),
    [
        ("[" * 199 + "]" * 199, False),
        ("[" * 200 + "]" * 200, True),
        ("[" * 10**6 + "]" * 10**6, True),
        ("1" * 4000, False),
        ("1" * 4001, True),
        ("0." + "1" * 4001, True),
        ('"' + "1[" * 5000 + "1" * 5000 + '"', False),
    ],
    ids=range(7),
)
def test_limits(mode, value, is_refused):
    schema = "a:double" if value.startswith("0.") else "a:chararray"
    rows, problems = loads(schema, '{"a":1}\n' * 3 + f'{{"a":{value}}}\n{{"a":1}}', mode=mode)
    assert [problem.line for problem in problems if problem.kind == "limit"] == [4] * is_refused
    assert rows[-1] == rows[0]
    assert len(rows) == 5 - (is_refused and mode == "named")


def test_bad_bytes_cost_only_their_field():
    rows, (problem,) = loads("a:chararray, b:int", b'{"a":"caf\xe9","b":1}')
    assert (rows, problem.kind) == ([(None, 1)], "encoding")
    assert problem.raw.encode(errors="surrogateescape") == b'{"a":"caf\xe9","b":1}'


def test_a_problem_prints_as_text():
    _, (problem,) = loads("a:int", '{"\\u001b[2J\\u009b":1}', mode="positional")
    assert str(problem) == '<text>:1: a: filled from member "\\u001b[2J\\u009b"'


def test_elephant_bird_reports_what_it_drops():
    problems = []
    rows = ElephantBirdLoader(on_problem=problems.append).loads('{"a":1}\n\n[1]\n{"a":' + "[" * 10**5)
    assert rows == [({"a": "1"},)]
    assert [(problem.line, problem.kind) for problem in problems] == [(3, "not_a_record"), (4, "limit")]


def test_loaders_and_rows_pickle(files):
    files({"in": '{"b":[{"x":1}]}'})
    for loader in (
        JsonLoader("b:{(x:int)}"),
        JsonLoader("b:{(x:int)}", mode="positional"),
        ElephantBirdLoader(nested=True),
    ):
        row = loader.parse('{"b":[{"x":1}]}')
        assert repr(pickle.loads(pickle.dumps(row))) == repr(row)
        assert list(pickle.loads(pickle.dumps(loader)).load("in")) == [row]
        assert list(pickle.loads(pickle.dumps(loader.load("in")))) == [row]


@pytest.mark.parametrize(
    "call",
    [
        lambda: JsonLoader("a:int", mode="pig"),
        lambda: JsonLoader("a:int", mode="positional", unquote=True),
        lambda: JsonLoader().parse("{}"),
        lambda: JsonLoader("a:int").load(b"{}"),
        lambda: JsonLoader("a:int").load(io.StringIO("{}")),
        lambda: JsonLoader("a:int").load("in", encoding="klingon"),
        lambda: JsonLoader("a:int").load("in", jobs=0),
        lambda: JsonLoader("a:int", mode="positional").load("in", root="data"),
    ],
)
def test_wrong_calls(call):
    with pytest.raises(PigJsonError):
        call()
