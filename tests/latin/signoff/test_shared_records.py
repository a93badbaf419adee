"""Records that both outputs have are set aside unparsed. That must change nothing in a report."""

import gzip
import hashlib
import multiprocessing
import random
from collections import Counter
from itertools import count, zip_longest

import pytest

from pigjson import latin
from pigjson._signoff.comparing import sieve
from pigjson._sources import compression


def _random_sides(rng):
    """Give two lists of a subfolder and a text. They are much alike, and have many duplicates."""

    def record():
        return rng.choice(["x", "x", "y"]), f"{rng.randrange(rng.choice([3, 300]))}\t{'v' * rng.randrange(3)}"

    left = [record() for _ in range(rng.choice([2, 20, 200]))]
    right = left.copy()
    for _ in range(rng.choice([0, 1, 2, 10])):
        place = rng.randrange(len(right))
        right[place : place + 1] = rng.choice([[record()], [right[place]] * 3, [rng.choice(left)]])
    if rng.random() < 0.4:
        rng.shuffle(right)
    return rng.sample([sorted(side, key=lambda each: each[0]) for side in (left, right)], 2)


def _cut_into_parts(name, records, rng):
    """Give the files of an output, and the place of each record in them."""
    parts, places, number = {}, [], 0
    for folder, text in records:
        number += rng.random() < 0.03
        lines = parts.setdefault(path := f"{name}/{folder}/part-{number:03}", [])
        lines.append(f"{text}\n")
        places.append((path, len(lines)))
    return {path: "".join(lines) for path, lines in parts.items()}, places


def _lacking_in_any_order(own, places, other):
    last_places = dict(zip(own, places, strict=True))
    return [(last_places[record], record[1]) for record in (Counter(own) - Counter(other)).elements()]


def _lacking_in_order(own, places, other):
    return [(at, mine[1]) for mine, at, theirs in zip_longest(own, places, other) if mine and mine != theirs]


@pytest.mark.parametrize("seed", range(60))
def test_a_report_agrees_with_a_plain_comparison(files, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(compression, "CHUNK_BYTES", rng.choice([16, 100, 2**17]))
    monkeypatch.setattr(sieve, "_MOST_BUCKETS", rng.choice([1, 8, 2**21]))
    monkeypatch.setattr(sieve, "_READERS_MEMORY", rng.choice([100, 2**20]))
    left, right = _random_sides(rng)
    left_files, left_places = _cut_into_parts("a", left, rng)
    right_files, right_places = _cut_into_parts("b", right, rng)
    files(left_files | right_files)

    for ordered, lacking in ((False, _lacking_in_any_order), (True, _lacking_in_order)):
        only = {"<": lacking(left, left_places, right), ">": lacking(right, right_places, left)}
        report = latin.diff("a", "b", ordered=ordered, jobs=2 if seed % 10 == 0 else 1)
        assert (report.pig_records, report.new_records) == (len(left), len(right))
        assert report.verdict == ("differs" if any(only.values()) else "equal")
        if not report.ok:
            unmatched = (
                f"{len(only['<'])} of Pig's records and {len(only['>'])} of the new ones have no match"
            )
            assert report.reasons == [unmatched]
        assert [line for line in str(report).splitlines() if line.startswith(("<", ">"))] == [
            f"{mark} {path}:{line}: {text}"
            for mark, records in only.items()
            for (path, line), text in sorted(records)[:5]
        ]


def test_two_records_of_the_same_bucket_and_weight_still_differ(files, monkeypatch):
    by_weight = {}
    for text in map(str, count()):
        weight = hashlib.blake2b(f"\0{text}".encode(), digest_size=20).digest()[4:8]
        if by_weight.setdefault(weight, text) != text:
            break
    monkeypatch.setattr(sieve, "_MOST_BUCKETS", 1)
    files({"a": f"same\n{by_weight[weight]}\n", "b": f"same\n{text}\n"})
    assert latin.diff("a", "b").reasons == ["1 of Pig's records and 1 of the new ones have no match"]


def test_digests_stay_as_users_have_kept_them(files):
    files({"a": "a\t1\nb\t2\n", "b": "b\t2\na\t1\n"})
    report = latin.diff("a", "b")
    assert report.pig_digest == report.new_digest
    assert report.pig_digest == "067d0707f2ccad484459698c9e216b55fa2d387c99130969654e1741ba83d359"
    report = latin.diff("a", "b", ordered=True)
    assert report.pig_digest == "e2612b5bb8308e5bf527d92a554bf8bc41d281f401e172cee5c44207530ca8d4"


def test_workers_that_start_afresh_give_the_same_report(files, monkeypatch):
    context = multiprocessing.get_context("spawn")
    monkeypatch.setattr(multiprocessing, "get_context", lambda _: context)
    left, right = "k,n,at\na,1.0,x\nb,2.0,x\nc,3.0,x\n", "k,n,at\r\nc,3.5,y\na,1.0,y\nb,2.01,y\n"
    files({"a": left, "b.gz": gzip.compress(right.encode())})
    options = {"schema": "k:chararray, n:double, at:chararray", "ignore_columns": "at", "tolerance": 0.01}
    report = latin.diff("a", "b.gz", **options, jobs=2)
    assert report.columns == {"k": 0, "n": 1} and report.reasons[0].startswith("the line end is")
    assert report == latin.diff("a", "b.gz", **options)


def test_a_worker_reports_a_damaged_file(files, cli):
    text = "".join(f"{number}\n" for number in range(100_000))
    files({"a": text, "b.gz": gzip.compress(text.encode())[:-20]})
    alone, shared = (cli("diff", "a", "b.gz", "--jobs", jobs) for jobs in "12")
    assert "cut short" in shared.stderr
    assert (shared.exit_code, shared.stderr) == (alone.exit_code, alone.stderr)
