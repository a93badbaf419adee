"""Java 8's regular expressions, respelt for the `regex` package."""

import re
import string

_SPACE, _LINE_ENDS = r" \t\n\x0b\f\r", r"\n\r\x85\u2028\u2029"
# In Java these are ASCII only, unless the flag U is on.
_CLASSES = {
    "w": "a-zA-Z0-9_",
    "d": "0-9",
    "s": _SPACE,
    "Lower": "a-z",
    "Upper": "A-Z",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "Punct": r"!-/:-@\[-`{-~",
    "Graph": "!-~",
    "Print": " -~",
    "Blank": r" \t",
    "Cntrl": r"\x00-\x1f\x7f",
    "XDigit": "0-9a-fA-F",
    "Space": _SPACE,
}
_UNICODE_CLASSES = {
    "h": r" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000",
    "v": r"\x0b\f" + _LINE_ENDS,
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaTitleCase": r"\p{Lt}",
    "javaDigit": r"\p{Nd}",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaIdeographic": r"\p{Ideographic}",
    "javaDefined": r"\P{Cn}",
    "javaMirrored": r"\p{Bidi_Mirrored}",
    "javaSpaceChar": r"\p{Z}",
    "javaISOControl": r"\x00-\x1f\x7f-\x9f",
    "javaWhitespace": r"\t-\r\x1c-\x20\u1680\u180e\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000",
}
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}
_INSIDE_CRLF = r"(?!(?<=\r)\n)"

_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_PIECE = re.compile(
    r"""\\(?: [pPx]\{[^}]*\} | [pPc]. | 0[0-3]?[0-7]{1,2} | x\w\w
          | u[dD][89abAB]\w\w\\u\w{4} | u\w{4} | k<\w+> | . )
      | .""",
    re.DOTALL | re.VERBOSE,
)
_GROUP = re.compile(r"\?(?:(?P<on>[idmsuxU]*)(?:-(?P<off>[idmsuxU]*))?(?P<end>[:)])|<?[=!]|>|<[a-zA-Z]\w*>)")
_COUNT = re.compile(r"\d+(?:,\d*)?\}")


def respell(pattern: str) -> str:
    """Turn a pattern of Java's into one for `regex`. Raise ValueError for most of what Java refuses."""
    unquoted = _QUOTED.sub(lambda match: match[0] if match[1] is None else _spelt_out(match[1]), pattern)
    return "(?V1)(?-f)" + _Respeller(unquoted).whole()


def _spelt_out(text: str) -> str:
    return "".join(rf"\x{{{ord(character):x}}}" for character in text)


def _escaped(character: str) -> str:
    return character if character.isalnum() else rf"\U{ord(character):08x}"


class _Respeller:
    """It keeps track of Java's flags itself, since they mean other things to `regex`."""

    def __init__(self, pattern: str) -> None:
        self._pattern, self._position = pattern, 0
        #: The flags that are on, for the pattern and each open group.
        self._flags: list[set[str]] = [set()]

    def _next(self) -> str:
        """Give the next character or escape. At the end of the pattern, that is empty."""
        while match := _PIECE.match(self._pattern, self._position):
            self._position = match.end()
            if "x" not in self._flags[-1] or match[0] not in "# \t\n\r\f\v":
                return match[0]
            if match[0] == "#":
                self._position += len(self._pattern[self._position :].partition("\n")[0])
        return ""

    def _take(self, wanted: re.Pattern[str]) -> re.Match[str] | None:
        if match := wanted.match(self._pattern, self._position):
            self._position = match.end()
        return match

    def whole(self) -> str:
        return "".join(map(self._outside_class, iter(self._next, "")))

    def _outside_class(self, piece: str) -> str:
        if piece == "(":
            return self._group()
        if piece == ")" and len(self._flags) > 1:
            self._flags.pop()
        if piece == "{":
            if not (count := self._take(_COUNT)):
                raise ValueError("a { starts no count")
            return "{" + count[0]
        if piece in ")|*+?":
            return piece
        if (anchor := self._anchor(piece)) is not None:
            return anchor
        if re.fullmatch(r"\\[1-9]|\\k<.*", piece):
            reference = piece.replace(r"\k", r"\g")
            return f"(?i:{reference})" if "i" in self._flags[-1] else reference
        if piece == "[":
            members = self._class()
        else:
            members = self._named_class(piece) or f"[{self._range(self._character(piece))}]"
        return f"(?i:{members})" if "i" in self._flags[-1] and self._flags[-1] & set("uU") else members

    def _group(self) -> str:
        kind = self._take(_GROUP)
        if not kind or not kind["end"]:
            self._flags.append(set(self._flags[-1]))
            return f"({kind[0]}" if kind else "("
        flags = (self._flags[-1] | set(kind["on"])) - set(kind["off"] or "")
        if kind["end"] == ")":
            self._flags[-1] = flags
            return ""
        self._flags.append(flags)
        return "(?:"

    def _anchor(self, piece: str) -> str | None:
        flags = self._flags[-1]
        ends, inside_crlf = (r"\n", "") if "d" in flags else (_LINE_ENDS, _INSIDE_CRLF)
        line_end = r"\n" if "d" in flags else rf"(?:\r\n|[{ends}])"
        final_end = rf"(?={inside_crlf}{line_end}?\Z)"
        return {
            ".": "(?s:.)" if "s" in flags else f"[^{ends}]",
            "^": rf"(?:(?<![^{ends}]){inside_crlf}(?!\Z))" if "m" in flags else r"\A",
            "$": rf"(?:(?![^{ends}]){inside_crlf})" if "m" in flags else final_end,
            r"\Z": final_end,
            r"\z": r"\Z",
            r"\R": rf"(?:\r\n|[\x0b\f{_LINE_ENDS}])",
            **{each: each for each in (r"\A", r"\b", r"\B", r"\G")},
        }.get(piece)

    def _class(self) -> str:
        """Respell a character class.

        In Java 8, `^` negates only a class's own members, and not the classes inside it.
        """
        is_negated = bool(self._take(re.compile(r"\^")))
        own, inner, is_first = "", "", True
        while (piece := self._next()) != "]" or is_first:
            is_first = False
            if not piece:
                raise ValueError("a [ is never closed")
            if piece == "[":
                inner += self._class()
            elif piece == "&" and self._take(re.compile("&")):
                left = _class_of(own, inner, is_negated)
                return f"[{left}&&{self._class()}]" if own or inner else self._class()
            elif named := self._named_class(piece):
                own += named
            elif self._take(re.compile(r"-(?![\[\]])")):
                own += self._range(self._character(piece), self._character(self._next()))
            else:
                own += self._range(self._character(piece))
        return _class_of(own, inner, is_negated)

    def _named_class(self, piece: str) -> str | None:
        if not re.match(r"\\[pPwWdDsShHvV]", piece):
            return None
        name = piece[2:].strip("{}") or piece[1].lower()
        members = _UNICODE_CLASSES.get(name) or (None if "U" in self._flags[-1] else _CLASSES.get(name))
        if members is None:
            return piece
        return f"[^{members}]" if piece[1].isupper() else f"[{members}]"

    def _range(self, first: str, last: str | None = None) -> str:
        """Give the members of a class for a range.

        Java ignores only the case of ASCII letters, unless told.
        """
        if last is not None and last < first:
            raise ValueError("a range runs backwards")
        members = _escaped(first) if last is None else f"{_escaped(first)}-{_escaped(last)}"
        if "i" in self._flags[-1]:
            members += "".join(
                each.swapcase() for each in string.ascii_letters if first <= each <= (last or first)
            )
        return members

    def _character(self, piece: str) -> str:
        if len(piece) == 1 and piece != "\\":
            return piece
        letter, rest = piece[1:2], piece[2:]
        if letter in ("x", "0") and rest:
            return chr(int(rest.strip("{}"), 16 if letter == "x" else 8))
        if letter == "u" and rest:
            return bytes.fromhex(rest.replace(r"\u", "")).decode("utf-16-be", "surrogatepass")
        if letter == "c" and rest:
            return chr(ord(rest) ^ 64)
        if not letter or (letter.isascii() and letter.isalnum() and letter not in _CONTROLS):
            raise ValueError(f"{piece} is no escape")
        return _CONTROLS.get(letter, letter)


def _class_of(own: str, inner: str, is_negated: bool) -> str:
    return f"[[^{own}]{inner}]" if is_negated and own else f"[{own}{inner}]"
