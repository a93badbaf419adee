"""The patterns of dk.brics.automaton, on which Pig runs a MATCHES whose constant pattern looks simple.

There `.` takes a line break, `"` quotes, and a backslash only ever makes the next character literal.
"""

import re

from pigjson._java.strings import utf16_units

_ONLY_IN_JAVA = re.compile(r"&&|[?*+}][?+]|[$^]|\(\?|\\[0-9aexucQwWdDsSpPbBAGzZ]|\[[^\]]*\[")
_HARMLESS_ESCAPE = re.compile(r"\\[^0-9a-zA-Z]")
# Quotes, escaped letters, empty choices, and whatever counts the two halves of an emoji apart.
_READ_OTHERWISE = re.compile(r'"|\\|\.(?![*+])|(?:^|[(|])(?:[|)*+?{]|$)|\[\]|[^\x00-\uffff]')
_REPEAT = re.compile(r"[?*+]|\{(\d+)(?:,(\d*))?\}")


def as_python(pattern: str) -> str | None:
    """Respell a pattern for `re`, to be matched against UTF-16 units. None if Pig would use Java's own."""
    if _ONLY_IN_JAVA.search(_HARMLESS_ESCAPE.sub("__", pattern)):
        return None
    parser = _Parser(utf16_units(pattern))
    try:
        respelt = parser.choices() if pattern else ""
    except IndexError:
        return None
    return None if parser.rest else f"(?s){respelt}"


class _Parser:
    """Raises IndexError for a pattern that the automaton refuses."""

    def __init__(self, pattern: str) -> None:
        self.rest = pattern

    def _take(self, wanted: str) -> bool:
        found = self.rest.startswith(wanted)
        self.rest = self.rest.removeprefix(wanted)
        return found

    def _character(self) -> str:
        self._take("\\")
        character, self.rest = self.rest[0], self.rest[1:]
        return character

    def choices(self) -> str:
        respelt = self._repeated()
        while self.rest[:1] not in ("", ")"):
            respelt += ("|" if self._take("|") else "") + self._repeated()
        return respelt

    def _repeated(self) -> str:
        respelt = self._single()
        while repeat := _REPEAT.match(self.rest):
            self._take(repeat[0])
            is_backwards = repeat[2] and int(repeat[1]) > int(repeat[2])
            respelt = "(?!)" if is_backwards else f"(?:{respelt}{repeat[0]})"
        if self.rest.startswith("{"):
            raise IndexError
        return respelt

    def _single(self) -> str:
        if self._take("["):
            return self._class()
        if self._take("."):
            return "."
        if self._take('"'):
            quoted, self.rest = self.rest.split('"', 1)[0], self.rest.split('"', 1)[1]
            return f"(?:{re.escape(quoted)})"
        if self._take("("):
            inside = "" if self.rest.startswith(")") else self.choices()
            if not self._take(")"):
                raise IndexError
            return f"(?:{inside})"
        return re.escape(self._character())

    def _class(self) -> str:
        members, is_first = "", True
        while is_first or not self._take("]"):
            first, is_first = self._character(), False
            if self.rest.startswith("-]") or not self._take("-"):
                members += re.escape(first)
            elif first <= (last := self._character()):
                members += f"{re.escape(first)}-{re.escape(last)}"
        return f"[{members}]" if members else "(?!)"


def reads_as_java_does(pattern: str) -> bool:
    """Whether the automaton reads a simple pattern as Java does, once `.` is told to take a line break."""
    return not _READ_OTHERWISE.search(_HARMLESS_ESCAPE.sub("__", pattern))
