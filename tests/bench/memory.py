"""Peak memory of the command, at two sizes of input. Needs a Unix."""

from tests.bench import workloads
from tests.bench.measure import peak_megabytes, print_table


def memory(folder, megabytes, rounds):
    path, schema = folder / "input", workloads.write("drift", 10, folder / "input")
    lines = path.read_bytes()
    inputs = {
        "JSON Lines": (b"", lines, b"", []),
        "JSON Lines, positional, a third with problems": (b"", lines, b"", ["--mode", "positional"]),
        "an array on one line": (b"[", lines.replace(b"\n", b","), b"{}]", []),
        "one line that is over the limit": (b'{"agent":"', b"x" * len(lines), b'"}\n', []),
    }
    rows = []
    for label, (start, middle, end, options) in inputs.items():
        peaks = []
        exit_code = 1 if "over the limit" in label else 0  # not one record can be read
        for copies in (10, 100):
            with path.open("wb") as file:
                file.writelines([start, *[middle] * copies, end])
            peaks.append(peak_megabytes("load", path, "-s", schema, *options, exit_code=exit_code))
        rows.append([label, *(f"{peak:.0f} MB" for peak in peaks), f"{peaks[1] / peaks[0]:.2f}"])
    print_table(["peak memory", "100 MB of input", "1 GB of input", "ratio"], rows)
