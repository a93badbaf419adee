"""Hadoop's path patterns: comma lists, `{a,b}`, `*`, `?` and `[^a]`."""

import fnmatch
import re
from collections.abc import Iterator

_INNERMOST_BRACES = re.compile(r"(?<!\\)\{((?:\\.|[^{}\\])*)\}")
_ESCAPE = re.compile(r"\\(.)")


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside braces."""
    parts, depth = [""], 0
    for character in text:
        if character == "{":
            depth += 1
        elif character == "}":
            depth -= 1
        if character == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def expand_braces(pattern: str) -> Iterator[str]:
    """Yield the pattern once for each choice that its braces offer."""
    if not (braces := _INNERMOST_BRACES.search(pattern)):
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from expand_braces(pattern[: braces.start()] + choice + pattern[braces.end() :])


def is_wild(name: str) -> bool:
    """Whether a name without braces has to be matched, rather than looked up."""
    return any(character in name for character in "*?[\\")


def matches(name: str, pattern: str) -> bool:
    escapes_as_classes = _ESCAPE.sub(r"[\1]", pattern.replace("[^", "[!"))
    return fnmatch.fnmatchcase(name, escapes_as_classes)


def is_hidden(name: str) -> bool:
    return name.startswith(("_", "."))
