"""Java's strings, which count UTF-16 units."""


def utf16_units(text: str) -> str:
    """Give the text with each emoji as its two halves."""
    if text.isascii() or max(text) <= "\uffff":
        return text
    return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")[2:]).cast("H")))


def from_utf16_units(units: str) -> str:
    """Put the halves of each emoji together again. A half that is alone stays."""
    return (
        units
        if units.isascii()
        else units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    )


def upper_letter(letter: str) -> str:
    """Change case as `Character.toUpperCase` does, which never makes two letters of one."""
    return upper if len(upper := letter.upper()) == 1 else letter


def lower_letter(letter: str) -> str:
    return letter.lower()[:1]
