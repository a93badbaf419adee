"""The seeded workloads that the benchmarks read."""

import json
import random
from pathlib import Path

WORDS = [
    "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf",
    "hotel", "india", "juliet", "kilo", "lima", "北京", "café",
]  # fmt: skip


def words(rng, most):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))


def nested(rng):
    """Bags of tuples inside tuples, members in schema order."""
    return {
        "order_id": rng.getrandbits(40),
        "items": [
            {
                "id": str(rng.randrange(10**6)),
                "name": words(rng, 3),
                "extra": {"k": words(rng, 1), "v": words(rng, 2)},
            }
            for _ in range(rng.randint(1, 6))
        ],
    }


def flat(rng):
    """An access log: scalars only, some null, some escapes."""
    return {
        "ts": 1_500_000_000_000 + rng.getrandbits(30),
        "ip": ".".join(str(rng.randrange(256)) for _ in range(4)),
        "user": None if rng.random() < 0.2 else f"u{rng.randrange(10**5)}",
        "method": rng.choice(["GET", "POST", "PUT"]),
        "path": "/" + words(rng, 4).replace(" ", "/"),
        "status": rng.choice([200, 200, 200, 302, 404, 500]),
        "bytes": rng.randrange(10**6),
        "seconds": round(rng.random() * 3, 4),
        "cached": rng.random() < 0.5,
        "agent": f'Mozilla/5.0 ({words(rng, 3)}) "{words(rng, 1)}"',
        "referrer": None if rng.random() < 0.5 else "https://example.org/" + words(rng, 1),
        "region": rng.choice(["eu-west", "us-east", "ap-south"]),
    }


def drift(rng):
    """The access log, with a third of the records in one of two other member orders."""
    members = list(flat(rng).items())
    roll = rng.random()
    if roll < 0.17:
        members.sort()
    elif roll < 0.33:
        members[3], members[4] = members[4], members[3]
    return dict(members)


def wide(rng):
    """Large records of which the schema names four members: for named mode only."""
    record = {f"attr{i}": words(rng, 4) for i in range(20)}
    return {**record, "history": [nested(rng) for _ in range(2)], **flat(rng)}


FLAT = (
    "ts:long, ip:chararray, user:chararray, method:chararray, path:chararray, status:int, bytes:long, "
    "seconds:double, cached:boolean, agent:chararray, referrer:chararray, region:chararray"
)
WORKLOADS = {
    "nested": (
        nested,
        "order_id:long, items:{(id:chararray, name:chararray, extra:(k:chararray, v:chararray))}",
    ),
    "flat": (flat, FLAT),
    "drift": (drift, FLAT),
    "wide": (wide, "ts:long, user:chararray, status:int, seconds:double"),
}


def write(name, megabytes, path):
    make, schema = WORKLOADS[name]
    rng = random.Random(1)
    separators = (",", ":") if name == "nested" else (", ", ": ")
    with open(path, "wb") as out:
        while out.tell() < megabytes * 1e6:
            out.write(json.dumps(make(rng), ensure_ascii=False, separators=separators).encode() + b"\n")
    return schema


VIEWS = (
    "user:chararray, action:int, seconds:int, term:chararray, ip:chararray, ts:long, revenue:double, "
    "page:(host:chararray, path:chararray), links:{(url:chararray, rank:int)}"
)
CITIES = ["Accra", "Bergen", "Cusco", "Davao", "Erbil", "Fes", "Graz", "Hue", "Izmir", "Juba"]


def view(rng, users):
    """A page view, which the scripts in jobs/ read."""
    return {
        "user": None if rng.random() < 0.05 else f"u{int(users * rng.random() ** 2)}",
        "action": rng.randint(1, 4),
        "seconds": rng.randrange(600),
        "term": None if rng.random() < 0.2 else words(rng, 4),
        "ip": ".".join(str(rng.randrange(256)) for _ in range(4)),
        "ts": 1_500_000_000_000 + rng.getrandbits(33),
        "revenue": rng.randrange(4000) / 4,  # quarters add up exactly in any order
        "page": {"host": f"{rng.choice(WORDS[:12])}.example", "path": "/" + words(rng, 3).replace(" ", "/")},
        "links": [{"url": f"/p/{rng.randrange(5000)}", "rank": rank} for rank in range(rng.randint(0, 4))],
    }


def write_job_inputs(megabytes, folder):
    """Write views.json and users.tsv, for the scripts in jobs/."""
    rng, users, folder = random.Random(1), max(100, int(megabytes * 400)), Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "views.json", "wb") as out:
        while out.tell() < megabytes * 1e6:
            out.write(json.dumps(view(rng, users), ensure_ascii=False).encode() + b"\n")
    with open(folder / "users.tsv", "w") as out:
        for number in range(int(users * 0.1), int(users * 1.1)):
            out.write(f"u{number}\t{rng.choice(CITIES)}\t{rng.randint(18, 90)}\n")
