import io
import json

import pytest

from pigjson import JsonLoader, PigJsonError, PigJsonWarning, audit, infer_schema, parse_schema
from pigjson._auditing.findings import is_clean
from pigjson._schema.types import extensions_in
from tests.support import line_of, read_cases

DIRECTOR = '{"id":"artist:1","last_name":"Varda","first_name":"Agnes","year_of_birth":"1928"}\n'
DIRECTORS = "id:chararray, firstName:chararray, lastName:chararray, yearOfBirth:chararray"
ITEMS = '{"items":[{"id":"111","name":"aaa","extra":{"k":"ttt","v":"uuu"}}]}\n'


def stream(text):
    return io.BytesIO(text if isinstance(text, bytes) else text.encode())


def findings(report):
    return {field.path: field.verdict for field in report.fields if field.verdict != "ok"}


def test_swapped_and_renamed(files, cli):
    files({"in": DIRECTOR * 163})
    result = cli("audit", "in", "-s", DIRECTORS, "--json")
    report = json.loads(result.stdout)
    assert result.exit_code == 1
    assert list(report) == [
        "records",
        "affected",
        "silent",
        "unreadable",
        "fields",
        "suggested_schema",
        "keys",
    ]
    assert [report[count] for count in ("records", "affected", "silent", "unreadable")] == [163, 163, 163, 0]
    assert [field["verdict"] for field in report["fields"]] == ["ok", "misbound", "misbound", "renamed"]
    assert report["fields"][1] == {
        "path": "firstName",
        "verdict": "misbound",
        "records": 163,
        "read_from": {"last_name": 163},
        "examples": [{"source": "in", "line": line, "pig": "Varda", "named": "Agnes"} for line in (1, 2, 3)],
    }
    assert cli("audit", "in", "-s", report["suggested_schema"]).exit_code == 0
    assert JsonLoader(DIRECTORS, keys=report["keys"]).parse(DIRECTOR) == (
        "artist:1",
        "Agnes",
        "Varda",
        "1928",
    )


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ("id, name", {}),
        ("id, invalidField", {"items.invalidField": "unverified"}),
        ("name, id", {"items.name": "misbound", "items.id": "misbound"}),
        ("id", {"items": "lost"}),
        ("ID, name", {"items.ID": "renamed"}),
    ],
)
def test_verdicts(fields, wanted):
    report = audit(f"items:{{({fields}, extra:(k, v))}}", stream(ITEMS))
    assert findings(report) == wanted
    assert is_clean(audit(report.suggested_schema, stream(ITEMS), report.keys))


def test_a_key_confirms_a_rename(files, cli):
    files({"in": ITEMS})
    call = ("audit", "in", "-s", "items:<(id, invalidField, extra:(k, v))>")
    unverified = cli(*call)
    assert unverified.exit_code == 1
    assert "--key items.invalidField=name" in unverified.stdout
    assert "Pig itself would reject this schema" in unverified.stdout
    assert cli(*call, "--key", "items.invalidField=name").exit_code == 0


def test_one_swap_among_many():
    lines = ['{"a":"1","b":"2"}\n'] * 100_000
    lines[77_776] = '{"b":"2","a":"1"}\n'
    report = audit("a:chararray, b:chararray", stream("".join(lines)))
    assert (report.records, report.affected, report.suggested_schema) == (100_000, 1, None)
    assert report.fields[0].read_from == {"a": 99_999, "b": 1}
    assert [example.line for example in report.fields[0].examples] == [77_777]
    assert "No schema can make Pig read this data" in str(report)


def test_nulls_and_empty_bags_are_clean():
    text = '{"a":null,"b":[],"t":null}\n\n{"a":1,"b":[{"x":null},null],"t":{"y":1}}\n{"a":1,"b":null}\n' * 9
    report = audit("a:int, b:{(x:int)}, t:(y:int)", stream(text))
    assert (report.records, findings(report), is_clean(report)) == (27, {}, True)


def test_unreadable_lines():
    report = audit("a:int", stream('{"a":1}\n[1]\n{"a":\n'))
    assert (report.records, report.unreadable, report.affected, is_clean(report)) == (3, 2, 0, False)
    assert "<stream>:2: expected an object" in str(report)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*looks like a JSON document")
def test_silent_agrees_with_the_recordings():
    affected = 0
    for case in read_cases("json_loader.jsonl") + read_cases("json_loader_random.jsonl.gz"):
        report = audit(case["schema"], stream(line_of(case)))
        if report.affected:
            affected += 1
            assert report.silent == (not case.get("hangs") and not case["warned"]), case
            if report.suggested_schema:
                assert is_clean(audit(report.suggested_schema, stream(line_of(case)), report.keys)), case
    assert affected > 1000


@pytest.mark.parametrize(
    ("schema", "text", "suggested"),
    [
        ("b:int", '{"a":1,"b":2,"c":{"x":[1.5]}}', "a:long, b:int, c:(x:{(value:double)})"),
        ("b:int", '{"@at":"x","_id":1,"null":true,"b":2}', "chararray, id:long, null_:boolean, b:int"),
        ("_b:int, a:int", '{"a":1,"_b":2}', "a:int, b:int"),
        ("b:int", '{"m":{"p":1},"b":2}\n{"m":{"q":1},"b":2}', "m:map[], b:int"),
        ("b:int, a:int", '{"a":1,"b":2,"c":3}\n{"a":1,"b":2,"d":4}\n{"a":1}', "a:int, b:int"),
        ("gone:int, b:int", '{"b":1}', "b:int, gone:int"),
    ],
)
def test_the_cure(schema, text, suggested):
    assert audit(schema, stream(text)).suggested_schema == suggested
    assert is_clean(audit(suggested, stream(text)))
    assert not extensions_in(parse_schema(suggested))


@pytest.mark.parametrize(
    ("schema", "text", "reason"),
    [
        ("t:(x:int, y:int)", '{"t":{"x":1,"y":2}}\n{"t":{"x":1}}', 't: member "y" is sometimes missing'),
        ("a:int", '{"a":"7"}', "a: Pig can't read some of its values as int"),
        ("a:chararray", '{"a":[1]}', "a: some values are objects or arrays"),
        (
            "a:int, b:long",
            '{"b":1,"a":1}\n' * 9 + '{"b":1,"a":3000000000}',
            "a: Pig can't read some of its values",
        ),
    ],
)
def test_no_cure(schema, text, reason):
    report = audit(schema, stream(text))
    assert report.suggested_schema is None
    assert reason in " ".join(str(report).split())
    assert "pigjson.JsonLoader(" in str(report)


def test_the_report_keeps_data_as_text():
    hostile = "\x1b[2J<script>[red]" + "x" * 300
    report = audit("a:chararray, b:chararray", stream(json.dumps({hostile[:17]: hostile, "a": hostile})))
    assert "\x1b" not in str(report) + report._repr_html_()
    assert "<script>[red]" in str(report)
    assert "<script>" not in report._repr_html_()
    assert max(map(len, str(report).splitlines())) <= 80


@pytest.mark.parametrize(
    ("values", "wanted"),
    [
        ("1 null", "int"),
        ("1 3000000000", "long"),
        ("1 1.5", "double"),
        (f"1 {2**70}", "biginteger"),
        (f"1.5 {2**60}", "bigdecimal"),
        ('1 "x" true', "chararray"),
        ("null", "chararray"),
        ('[] [{"x":[true]}]', "{(x:{(value:boolean)})}"),
        (" ".join(f'{{"u{n}":{n}}}' for n in range(20)), "map[int]"),
        (" ".join(f'{{"u{n}":{n}}}' for n in range(3000)), "map[int]"),
    ],
    ids=range(10),
)
def test_infer(values, wanted):
    assert (
        str(infer_schema(stream("".join(f'{{"a":{value}}}\n' for value in values.split())))) == f"a:{wanted}"
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"a":1,"b":2}\n{"b":2}', 'member 1 is sometimes "a" and sometimes "b"'),
        ('{"a":1}\n{"a":{"b":1}}', "a: it is an object or an array only in some records"),
        ('{"a":[[1]]}', "a: Pig's bags hold only"),
        ('{"_id":1}', "Pig doesn't accept the name _id"),
        ('[\n{"a":1}]', "not one to a line"),
    ],
)
def test_infer_says_when_pig_is_unsafe(text, reason, cli):
    with pytest.warns(PigJsonWarning, match=reason):
        schema = infer_schema(stream(text))
    result = cli("infer", "-", input=text)
    assert (result.exit_code, result.stdout) == (0, f"{schema}\n")
    assert reason in result.stderr


def test_infer_needs_a_record():
    with pytest.raises(PigJsonError, match="no JSON object"):
        infer_schema(stream("\n"))
