"""Paths, codecs, encodings, documents and several processes."""

import bz2
import gzip
import io
import json
import zlib

import cramjam
import fsspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pigjson import JsonLoader, PigJsonError, PigJsonWarning, RecordError, audit
from pigjson._sources import parallel
from tests.bench import workloads
from tests.support import kinds, load, loads

LINES = b"".join(b'{"n":%d}\n' % n for n in range(50_000))
ROWS = [(n,) for n in range(50_000)]


def hadoop_snappy(data):
    blocks = [data[start : start + 100_000] for start in range(0, len(data), 100_000)]
    pieces = [
        [bytes(cramjam.snappy.compress_raw(half)) for half in (block[:7], block[7:])] for block in blocks
    ]
    return b"".join(
        len(block).to_bytes(4) + b"".join(len(piece).to_bytes(4) + piece for piece in two)
        for block, two in zip(blocks, pieces, strict=True)
    )


CODECS = {
    "gz": gzip.compress,
    "bz2": lambda data: bz2.compress(data, 1),
    "deflate": zlib.compress,
    "zst": lambda data: bytes(cramjam.zstd.compress(data)),
    "snappy": hadoop_snappy,
}


class Trickle(io.RawIOBase):
    """A stream that gives a few bytes at a time."""

    def __init__(self, data, step):
        self.data, self.step = io.BytesIO(data), step

    def read(self, size):
        return self.data.read(self.step)


@pytest.mark.parametrize("ending", CODECS)
def test_codecs(ending, files):
    packed = CODECS[ending](LINES)
    files(
        {
            f"twice.{ending}": packed * 2,
            f"cut.{ending}": packed[:-40],
            f"junk.{ending}": b"not compressed at all",
        }
    )
    assert load("n:int", f"twice.{ending}") == (ROWS * 2, [])
    delivered = []
    with pytest.raises(PigJsonError) as caught:
        delivered.extend(JsonLoader("n:int").load(f"cut.{ending}"))
    assert delivered == ROWS[: len(delivered)]
    assert len(delivered) > 20_000
    assert str(caught.value) == f"cut.{ending}:{len(delivered) + 1}: the compressed data is cut short"
    with pytest.raises(PigJsonError, match=f"junk.{ending}:1: can't be read"):
        load("n:int", f"junk.{ending}")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.lzo", b"", "LZO codec"),
        ("in", gzip.compress(b"{}"), "gzip"),
        ("in", '{"n":1}'.encode("utf-16"), "encoding='utf-16'"),
    ],
    ids=["lzo", "gzip", "utf-16"],
)
def test_refusals_name_the_cause(name, content, message, files):
    files({name: content})
    with pytest.raises(PigJsonError, match=message):
        load("n:int", name)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_encodings(encoding, files):
    files({"in": '{"s":"café"}\r\n'.encode(encoding)})
    assert load("s:chararray", "in", encoding=encoding) == ([("café",)], [])


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("d", [1, 2, 3]),
        ("d/*/p", [9, 1, 3]),
        ("d/*", [1, 2, 3]),
        ("d/{a,_tmp}", [1]),
        ("d/{c,{a,z}}", [1, 3]),
        ("d/c,d/a", [3, 1]),
        (["d/b", "d/[!bc]"], [2, 1]),
        ("d/_tmp", [9]),
        ("odd[1],name", [4]),
    ],
)
def test_paths(pattern, wanted, files):
    files(
        {
            name: f'{{"n":{n}}}'
            for name, n in {"d/a/p": 1, "d/b": 2, "d/c/p": 3, "d/_tmp/p": 9, "odd[1],name": 4}.items()
        }
    )
    assert load("n:int", pattern) == ([(n,) for n in wanted], [])


@pytest.mark.parametrize("pattern", ["nothing", "no*", "here,nothing", ""])
def test_no_match_is_an_error(pattern, files):
    files({"here": ""})
    with pytest.raises(PigJsonError, match="no such file"):
        load("n:int", pattern)


def test_urls():
    memory = fsspec.filesystem("memory")
    memory.pipe(
        {"/logs/08/p.gz": gzip.compress(b'{"n":1}'), "/logs/09/p": b'{"n":2}\n?', "/logs/09/_SUCCESS": b"?"}
    )
    memory.pipe("/logs/08/.pig_schema", b'{"fields":[{"name":"n","type":10}]}')
    for pattern in ("memory://logs", "memory://logs/{08,09}/", "memory://logs/0[^7]/*"):
        rows, (problem,) = load("n:int", pattern)
        assert (rows, problem.source, problem.line) == ([(1,), (2,)], "memory:///logs/09/p", 2)
    assert load(None, "memory://logs/08") == ([(1,)], [])


def test_a_stream_is_read_once():
    rows = JsonLoader("n:int").load(io.BytesIO(b'{"n":1}'))
    assert list(rows) == [(1,)]
    with pytest.raises(PigJsonError, match="only once"):
        list(rows)


RECORDS = [{"n": 1, "s": {"k": ['}"\\', 1.5]}}, {"n": 2, "s": "北京 ]"}]
WANTED = [(1, '{"k":["}\\"\\\\",1.5]}'), (2, "北京 ]")]


@given(step=st.integers(1, 40))
@pytest.mark.parametrize(
    ("text", "root"),
    [
        ("\ufeff" + "\r\n".join(json.dumps(each, separators=(",", ":")) for each in RECORDS), None),
        (json.dumps(RECORDS, indent=2).replace("\n", "\r\n"), None),
        (json.dumps(RECORDS, separators=(",", ":")), None),
        ("".join(json.dumps(each, indent=1) for each in RECORDS), None),
        (
            json.dumps(
                {"a.b": [{"n": 9}], "x": "}", "a": {"c": [{"b": 1}], "b": RECORDS}, "z": 10}, indent=1
            ),
            "a.b",
        ),
        ("\n".join(json.dumps({"a": [each]}, separators=(",", ":")) for each in RECORDS), "a"),
    ],
    ids=["lines", "pretty", "array", "concatenated", "root", "root in lines"],
)
def test_every_layout_gives_the_same_rows(text, root, step):
    assert load("n:int, s:chararray", Trickle(text.encode(), step), root=root) == (WANTED, [])
    assert load("n:int, s:chararray", Trickle(text.encode(), step), root=root, layout="document") == (
        WANTED,
        [],
    )


def test_a_document_keeps_values_as_written_and_counts_lines():
    rows, problems = loads(
        "s:chararray", '[\n{"s":1e5},\n{"s":"\\ud800"},\n{"s":' + "9" * 5000 + '},\n7,\n{"s":-0}]'
    )
    assert rows == [("1e5",), ("\ud800",), ("-0",)]
    assert [(problem.kind, problem.line) for problem in problems] == [("limit", 4), ("not_a_record", 5)]


@pytest.mark.parametrize(
    ("rest", "line"), [('{"n":\n2 2}]', 3), ('{"n":2', 2), ("\n]", 3), ("", 2), ("}", 2)]
)
def test_a_syntax_error_ends_a_document(rest, line):
    rows, (problem,) = load("n:int", io.BytesIO(f'[{{"n":1}},\n{rest}'.encode()), layout="document")
    assert (rows, problem.kind, problem.line) == ([(1,)], "unfinished", line)


def test_a_missing_root_is_reported():
    rows, (problem,) = load("n:int", io.BytesIO(b'{\n"data":{"item":[]}}'), root="data.items")
    assert (rows, problem.kind) == ([], "unfinished")
    assert "data.items" in problem.message


def test_a_long_array_is_streamed():
    stream = io.BytesIO(b"[" + (LINES * 8).replace(b"\n", b",") + b"{}]")
    rows = iter(JsonLoader("n:int").load(stream))
    assert next(rows) == (0,)
    assert stream.tell() < 2**21 < len(stream.getvalue())


@pytest.mark.parametrize("step", [7, 1000])
@pytest.mark.parametrize("text", ['{"n":1}\n%s\n{"n":3}', '[{"n":1},\n%s,\n{"n":3}]'])
def test_a_record_over_the_limit_costs_only_itself(text, step):
    content = (text % json.dumps({"n": 2, "pad": ['"]' * 99]})).encode()
    rows, (problem,) = load("n:int", Trickle(content, step), max_record_bytes=50)
    assert (rows, problem.kind, problem.line) == ([(1,), (3,)], "limit", 2)


def test_positional_mode_says_when_a_file_is_a_document():
    with pytest.warns(PigJsonWarning, match="looks like a JSON document"):
        rows, problems = loads("n:int", '{\n"n":1\n}', mode="positional")
    assert (rows, kinds(problems)) == ([(None,)] * 3, [("syntax", "")] * 3)


@pytest.fixture
def mixed_folder(files, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "PART_BYTES", 20_000)
    schema = workloads.write("drift", 0.15, "sample")
    text = (tmp_path / "sample").read_bytes() + b"\nnot json\n"
    files(
        {
            "d/a": b"\xef\xbb\xbf" + text,
            "d/b.gz": gzip.compress(text),
            "d/c": text.replace(b"\n", b"\r"),
            "d/e": b"[",
            "d/f": "",
        }
    )
    return schema


@pytest.mark.parametrize("mode", ["named", "positional"])
@pytest.mark.filterwarnings("ignore:.*looks like a JSON document")
@pytest.mark.filterwarnings("ignore:.*is multi-threaded")  # DuckDB and Polars leave threads in this process
def test_jobs_change_nothing(mode, mixed_folder, cli):
    rows, problems = load(mixed_folder, "d", mode)
    assert len(rows) > 1500
    assert len(problems) > 3
    assert load(mixed_folder, "d", mode, jobs=2) == (rows, problems)
    one, two = (cli("load", "d", "-s", mixed_folder, "--mode", mode, "--jobs", jobs) for jobs in "12")
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)


@pytest.mark.filterwarnings("ignore:.*looks like a JSON document")
def test_jobs_change_no_audit_and_no_failure(mixed_folder, files):
    assert audit(mixed_folder, "d", jobs=2) == audit(mixed_folder, "d")
    with pytest.raises(RecordError, match=r"d/a:5\d\d: invalid JSON"):
        list(JsonLoader(mixed_folder, strict=True).load("d", jobs=2))
    files({"cut.gz": gzip.compress(LINES[:5000])[:-9]})
    delivered = []
    with pytest.raises(PigJsonError, match="cut short"):
        delivered.extend(JsonLoader("n:int").load("cut.gz", jobs=2))
    assert len(delivered) > 400
