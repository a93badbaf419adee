"""Java's number ranges, and how Java 8 prints numbers."""

import math
import re
import struct
from collections.abc import Sequence
from decimal import Decimal

import msgspec

INT_MAX = 2**31 - 1
LONG_MAX = 2**63 - 1

#: What Java's `trim` strips.
BLANKS = "".join(map(chr, range(33)))

_FLOAT = struct.Struct("f")
_INTEGER = re.compile(r"[-+]?\d{1,4000}")
_DOUBLE = re.compile(
    r"""(?P<word> [-+]?(?:NaN|Infinity) )
      | (?: (?P<hex> [-+]?0[xX](?:[0-9a-fA-F]++\.?[0-9a-fA-F]*+|\.[0-9a-fA-F]++)[pP][-+]?[0-9]++ )
          | (?P<decimal> [-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)? ) ) [fFdD]?""",
    re.VERBOSE,
)


class Float32(float):
    """Marks a value as Java's `float`, which prints with fewer digits than a `double`."""

    __slots__ = ()


def to_float32(value: float) -> float:
    try:
        rounded: float = _FLOAT.unpack(_FLOAT.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def wrap(value: int, bits: int) -> int:
    """Overflow as a two's-complement integer does."""
    half = 1 << (bits - 1)
    return (value + half) % (half << 1) - half


def saturate(number: float, bits: int) -> int:
    """Narrow a double as Java does: NaN is 0, and whatever is too large is the largest integer."""
    half = 1 << (bits - 1)
    return 0 if math.isnan(number) else int(max(-half, min(half - 1, number)))


def parse_double(text: str) -> float:
    """Read text as `Double.parseDouble` does. Raises ValueError where that throws."""
    if text.isascii() and text.removeprefix("-").replace(".", "", 1).isdigit():
        return float(text)
    if not (match := _DOUBLE.fullmatch(text.strip(BLANKS))):
        raise ValueError(text)
    try:
        return float.fromhex(match["hex"]) if match["hex"] else float(match["word"] or match["decimal"])
    except OverflowError:
        return -math.inf if match[0].startswith("-") else math.inf


def parse_float(text: str) -> Float32:
    """Read text as `Float.parseFloat` does. It rounds once, where going by a double would round twice."""
    double = parse_double(text)
    single = to_float32(double)
    other = 2 * double - single
    is_halfway = math.isfinite(other) and other != single and to_float32(other) == other
    if is_halfway and (match := _DOUBLE.fullmatch(text.strip(BLANKS))) and match["decimal"]:
        exact = Decimal(match["decimal"])
        if exact != Decimal(double):
            single = max(single, other) if exact > Decimal(double) else min(single, other)
    return Float32(single)


def parse_integer(text: str, bits: int | None) -> int:
    """Read text as `Integer.parseInt` does, which takes the digits of any script. Raises ValueError."""
    if not ((text.isdecimal() and len(text) < 20) or _INTEGER.fullmatch(text)):
        raise ValueError(text)
    number = int(text)
    if bits and number >> (bits - 1) not in (0, -1):
        raise ValueError(text)
    return number


def format_double(value: float) -> str:
    # In this range Java's arithmetic can't overflow, so it finds the shortest digits, as Python does.
    if 0.1 <= abs(value) < 1e7:
        return repr(value)
    if (1e-3 <= abs(value) < 1e7 or not value) and len(text := repr(value)) <= 16:
        return text
    return _format(value, precision=53, min_exponent=-1074)


def format_doubles(values: Sequence[float]) -> list[str]:
    """Write many doubles. msgspec finds the shortest digits several times as fast as `repr`."""
    shortest = msgspec.json.encode(values).decode()[1:-1].split(",")
    return [
        text if 0.1 <= abs(value) < 1e7 else format_double(value)
        for value, text in zip(values, shortest, strict=False)
    ]


def format_float(value: float) -> str:
    return _format(value, precision=24, min_exponent=-149)


def format_decimal(value: Decimal) -> str:
    """Write a BigDecimal. It prints as Python's Decimal does, but has no negative zero."""
    return str(value or value.copy_abs())


def _format(value: float, precision: int, min_exponent: int) -> str:
    if math.isnan(value):
        return "NaN"
    sign = "-" if math.copysign(1, value) < 0 else ""
    if math.isinf(value) or not value:
        return sign + ("Infinity" if value else "0.0")
    number = _decimal_digits(abs(value), precision, min_exponent)
    digits, exponent = "".join(map(str, number.as_tuple().digits)), number.adjusted()
    if not -3 <= exponent < 7:
        return f"{sign}{digits[0]}.{digits[1:].rstrip('0') or 0}E{exponent}"
    whole, _, fraction = f"{number:f}".partition(".")
    return f"{sign}{whole}.{fraction.rstrip('0') or 0}"


def _decimal_digits(value: float, precision: int, min_exponent: int) -> Decimal:
    """Give the digits that Java before 19 chooses. They aren't always the shortest: 2e23 has seventeen."""
    fraction, power = math.frexp(value)
    precision = min(precision, power - min_exponent)
    if value.is_integer() and power <= 63:
        # A whole number is printed in full, less the digits that its precision can't vouch for.
        unit = 10 ** (len(str(1 << max(power - precision - 2, 0))) - 1)
        return Decimal((int(value) + unit // 2) // unit * unit)

    exponent = math.floor((2 * fraction - 1.5) * 0.289529654 + 0.176091259 + (power - 1) * 0.301029995663981)
    # value / 10**exponent is rest / scale, and anything within margin / scale of it reads back as value.
    odd = fraction.as_integer_ratio()[0]
    rest_twos = power - odd.bit_length() - exponent
    margin_twos = power - precision - exponent - (2 if odd == 1 else 1)
    shift = -min(rest_twos, margin_twos, 0)
    fives, scale_fives = 5 ** max(-exponent, 0), 5 ** max(exponent, 0)
    rest, margin = odd * fives << rest_twos + shift, fives << margin_twos + shift
    scale = scale_fives << shift
    # Java works in an int or a long where it expects them to suffice, and the margin may overflow them.
    needed = max(
        odd.bit_length() + rest_twos + shift + (fives - 1).bit_length(),
        shift + 1 + (5 * scale_fives).bit_length(),
    )
    width = next((bits for bits in (32, 64) if needed < bits), None)

    digits, place, first = 0, exponent + 1, True
    while True:
        digit, rest = divmod(rest, scale)
        digits, place, rest, margin = digits * 10 + digit, place - 1, rest * 10, margin * 10
        if width is None:
            low, high = rest < margin, rest + margin >= 10 * scale
        elif (margin := wrap(margin, width)) > 0:
            low, high = rest < margin, wrap(rest + margin, width) > 10 * scale
        else:
            low = high = True
        if first and not digit and not high:
            exponent -= 1
        wants_second_digit = first and not -3 <= exponent < 8
        if (low or high) and not wants_second_digit:
            break
        first = False
    excess = 2 * rest - 10 * scale
    if high and (not low or excess > 0 or (excess == 0 and digits % 2)):
        digits += 1
    return Decimal(f"{digits}e{place}")
