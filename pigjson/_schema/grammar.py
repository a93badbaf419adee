"""Pig's schema language, and pigjson's extensions, read by recursive descent.

    fields: field ("," field)*
    field:  [name ":"] type
    type:   name
          | [NAME] "(" [fields] ")"
          | [NAME] "{" [fields | name ":"] "}"
          | [NAME] "<" [fields] ">"
          | [NAME] "[" [fields] "]"
    name:   NAME | QUOTED_NAME

Type words are plain names here, since Pig lets a field be called `long` or `map`.
"""

import re
from collections.abc import Iterator

from pigjson._errors import shorten
from pigjson._schema import building
from pigjson._schema.building import Entry, Mistake, Token, Typed
from pigjson._schema.types import MAX_SCHEMA_DEPTH, Schema

_TOKEN = re.compile(
    r"""(?P<space> [ \t\f\r\n]+ | --[^\r\n]* | /\*.*?\*/ )
      | (?P<name> [^\W\d]\w* (?: ::[^\W\d]\w* )* )
      | (?P<quoted_name> `(?: [^`] | `` )*` )
      | (?P<mark> [,:(){}<>\[\]] )
      | (?P<other> . )""",
    re.VERBOSE | re.DOTALL,
)
_END = ""
_CLOSERS = {"(": ")", "{": "}", "[": "]", "<": ">"}
_AFTER_A_TYPE = (",", _END, *_CLOSERS.values())
_BUILDERS = {"(": building.tuple_type, "{": building.bag_type, "<": building.bag_type, "[": building.map_type}


def read_schema(text: str) -> Schema:
    """Give the schema that a text stands for, or raise a `Mistake`."""
    return _Reader(text).schema()


def _tokens(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        token = Token(match[0], str(match.lastgroup), match.start())
        if token.kind == "other":
            hint = "a name with other characters than letters, digits and _ goes in backticks: `user-id`:int"
            if token.text == ";":
                hint = "leave the semicolon out"
            raise Mistake(token, f"unexpected {token.text!r}", hint)
        if token.kind != "space":
            yield token
    yield Token(_END, "end", len(text.rstrip()))


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = _tokens(text)
        self._previous = ""
        self._next = next(self._tokens)
        #: The brackets that are still open.
        self._opened: list[str] = []
        self._has_angle_bags = False

    def schema(self) -> Schema:
        entries = self._fields(*self._label_and_word())
        self._check_next(_END)
        return Schema(building.to_fields(entries), self._has_angle_bags)

    def _label_and_word(self) -> tuple[Token | None, Token | None]:
        """Read what a field has before any bracket: `label: word`, either of them, or nothing."""
        first = self._name()
        if first is None or self._next.text != ":":
            return None, first
        self._take()
        return first, self._name()

    def _fields(self, label: Token | None, word: Token | None) -> list[Entry]:
        """Read some fields, of which the first one's label and word have been read."""
        entries = [building.field(label, self._type(word))]
        while self._next.text == ",":
            self._take()
            label, word = self._label_and_word()
            entries.append(building.field(label, self._type(word)))
        return entries

    def _type(self, word: Token | None) -> Typed | Token:
        if self._next.text in _CLOSERS and (word is None or word.kind == "name"):
            return self._container(word)
        if word is None:
            raise self._unexpected()
        self._check_next(*_AFTER_A_TYPE)
        return building.scalar_or_word(word)

    def _container(self, keyword: Token | None) -> Typed:
        bracket = self._open()
        label, word = self._label_and_word()
        is_at_end = word is None and self._next.text == _CLOSERS[bracket.text]
        if is_at_end and label and bracket.text == "{":
            return building.labelled_empty_bag(keyword, bracket, label, self._close())
        entries = [] if is_at_end and label is None else self._fields(label, word)
        self._close()
        return _BUILDERS[bracket.text](keyword, bracket, entries)

    def _open(self) -> Token:
        self._opened.append(self._next.text)
        self._has_angle_bags |= self._next.text == "<"
        # A bag and its tuple are one level.
        brackets = "".join(self._opened).replace("{(", "{").replace("<(", "<")
        if len(brackets) > MAX_SCHEMA_DEPTH:
            raise Mistake(self._next, f"a schema nests at most {MAX_SCHEMA_DEPTH} deep")
        return self._take()

    def _close(self) -> Token:
        self._check_next(_CLOSERS[self._opened[-1]])
        self._opened.pop()
        closer = self._take()
        self._check_next(*_AFTER_A_TYPE)
        return closer

    def _name(self) -> Token | None:
        return self._take() if self._next.kind in ("name", "quoted_name") else None

    def _take(self) -> Token:
        taken = self._next
        self._previous, self._next = taken.text, next(self._tokens)
        return taken

    def _check_next(self, *allowed: str) -> None:
        if self._next.text not in allowed:
            raise self._unexpected()

    def _unexpected(self) -> Mistake:
        found = self._next.text
        message = f'unexpected "{shorten(found)}"' if found else "unexpected end of the schema"
        return Mistake(self._next, message, _hint(self._previous, found, self._opened))


def _hint(previous: str, found: str, opened: list[str]) -> str:
    if previous == ":":
        return "a type goes after the colon"
    if previous == "," and found in _AFTER_A_TYPE:
        return "remove the comma before it"
    if previous and found[:1].isidentifier():
        return "a comma goes between fields, and a name with a space goes in backticks"
    if found in (_END, *_CLOSERS.values()) and opened:
        return f'close the "{opened[-1]}" with "{_CLOSERS[opened[-1]]}" first'
    if found in _CLOSERS.values():
        return "nothing is open here"
    return "a schema is a list of fields, such as id:int, name:chararray"
