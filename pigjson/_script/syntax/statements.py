"""Parses one statement, by recursive descent."""

from __future__ import annotations

from collections.abc import Callable

from pigjson._schema.building import KEYWORDS
from pigjson._script.syntax import tree
from pigjson._script.syntax.cursor import OPENERS, SYNTAX
from pigjson._script.syntax.expressions import TYPE_WORDS, ExpressionParser
from pigjson._script.syntax.places import StatementError
from pigjson._script.syntax.tokens import Token

_NESTED_OPERATORS = ("filter", "order", "distinct", "limit", "cross", "foreach")


def parse(tokens: list[Token]) -> tree.Statement:
    if tokens[0].kind == "command":
        return tree.Command(tokens[0], [token for token in tokens if token.kind == "word"])
    return _Parser(tokens).statement()


class _Parser(ExpressionParser):
    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(tokens)
        self._is_in_block = False
        self._operators: dict[str, Callable[[Token], tree.Relation]] = {
            "load": self._load,
            "foreach": self._foreach,
            "filter": self._filter,
            "distinct": lambda token: tree.Distinct(token, self._input()),
            "limit": lambda token: tree.Limit(token, self._input(), self._amount()),
            "sample": lambda token: tree.Sample(token, self._input(), self._amount()),
            "order": self._order,
            "rank": self._rank,
            "group": self._group,
            "cogroup": self._group,
            "join": self._join,
            "cross": lambda token: tree.Cross(token, self.listed(self._input)),
            "union": self._union,
            "cube": self._cube,
            "stream": self._stream,
            "mapreduce": self._mapreduce,
            "native": self._mapreduce,
        }

    def statement(self) -> tree.Statement:
        statement = self._statement()
        if self.peek().kind != "end":
            self.expect(";")
        return statement

    def _statement(self) -> tree.Statement:
        first = self.peek()
        aliases = self.listed(self._new_alias) if self.peek(1).word in ("=", ",") else []
        if aliases:
            self.expect("=")
        elif self.accept("split"):
            return self._split(first)
        elif self.accept("assert"):
            return self._assert(first)
        elif self.accept("define"):
            return self._define(first)
        else:
            self.accept("=>")

        token = self.peek()
        if self.accept("store"):
            store = self._store(token)
            self._skip_hints()
            return store
        is_a_name = token.kind == "name" and token.word not in self._operators
        if len(aliases) > 1 or (is_a_name and self.peek(1).word == "("):
            name = self.expect_kind("name")
            self.expect("(")
            return tree.UseMacro(name, self.enclosed(self._macro_argument, ")"), aliases)
        is_a_copy = bool(aliases) and self.peek(1).word in (";", "") and self.peek(2).kind == "end"
        relation = self._input() if is_a_copy or token.word == "(" else self._operator()
        self._skip_hints()
        return tree.Assign(first, aliases[0] if aliases else None, relation)

    def _new_alias(self) -> Token:
        alias = self.expect_kind("name")
        if alias.word in KEYWORDS:
            raise StatementError(alias.place, f"{alias.text} is a keyword, so it can't be an alias", SYNTAX)
        return alias

    def _operator(self) -> tree.Relation:
        if self.peek().word not in self._operators:
            raise self.unexpected("an operator, such as LOAD or FOREACH")
        token = self.take()
        relation = self._operators[token.word](token)
        self._skip_hints()
        return relation

    def _skip_hints(self) -> None:
        """How the cluster shared out the work makes no difference to the result."""
        if self.accept("partition"):
            self.expect("by")
            self.class_name()
        if self.accept("parallel"):
            self.expect_kind("number", "parameter")

    def _input(self) -> tree.Relation:
        if self._is_in_block:
            column = self.column()
            return tree.Bag(column.token, self.projection(column) if self.peek().word == "." else column)
        if self.accept("("):
            relation = self._input() if self.peek().word == "(" else self._operator()
            self.expect(")")
            return relation
        return tree.Alias(self.accept("@") or self.expect_kind("name"))

    def _load(self, token: Token) -> tree.Load:
        return tree.Load(token, self.expect_kind("string"), self._using(), self._schema())

    def _store(self, token: Token) -> tree.Store:
        input = self._input()
        self.expect("into")
        return tree.Store(token, input, self.expect_kind("string"), self._using())

    def _using(self) -> tree.Function | None:
        return self._function() if self.accept("using") else None

    def _function(self) -> tree.Function:
        token, name = self.peek(), self.class_name()
        arguments = self.enclosed(lambda: self.expect_kind("string"), ")") if self.accept("(") else []
        return tree.Function(token, name, arguments)

    def _schema(self) -> tree.Schema | None:
        """Parse an AS clause: a list in parentheses, or one field."""
        if not self.accept("as"):
            return None
        length = 2 if self.peek(1).word == ":" else 0
        if self.peek(length).word in TYPE_WORDS and self.peek(length + 1).word in OPENERS:
            length += 1
        if self.peek(length).word in OPENERS:
            length += self.length_of_brackets(length)
        elif self.peek(length).kind in ("name", "program"):
            length += 1
        elif not length:
            raise self.unexpected("a name or a schema")
        return tree.Schema(self.peek(), self.fields(length))

    def _foreach(self, token: Token) -> tree.Foreach:
        input = self._input()
        if self._is_in_block or not self.accept("{"):
            self.expect("generate")
            return tree.Foreach(token, input, [], self.listed(self._item))
        assignments = []
        while not self.accept("generate"):
            if not self.accept(";"):
                assignments.append(self._local())
                self.expect(";")
        items = self.listed(self._item)
        while self.accept(";"):
            pass
        self.expect("}")
        return tree.Foreach(token, input, assignments, items)

    def _local(self) -> tree.Local:
        if self.peek(1).word != "=":
            raise self.unexpected("GENERATE, or an assignment")
        alias = self.expect_kind("name")
        self.expect("=")
        if self.peek().word not in _NESTED_OPERATORS or self.peek(1).kind not in ("name", "position"):
            return tree.Local(alias, self.expression())
        self._is_in_block = True
        relation = self._operator()
        self._is_in_block = False
        return tree.Local(alias, relation)

    def _item(self) -> tree.Item:
        token = self.peek()
        if not (token.word == "flatten" and self.peek(1).word == "("):
            return tree.Item(token, self.argument(), False, self._schema())
        self.expect("flatten")
        self.expect("(")
        value = self.expression()
        self.expect(")")
        return tree.Item(token, value, True, self._schema())

    def _filter(self, token: Token) -> tree.Filter:
        input = self._input()
        self.expect("by")
        return tree.Filter(token, input, self.expression())

    def _amount(self) -> tree.Expression:
        match self.sum():
            case tree.Collection(maker="TOTUPLE", values=[only]):
                return only
            case amount:
                return amount

    def _order(self, token: Token) -> tree.Order:
        input = self._input()
        self.expect("by")
        return tree.Order(token, input, self.listed(self._sort_key))

    def _rank(self, token: Token) -> tree.Rank:
        input = self._input()
        keys = self.listed(self._sort_key) if self.accept("by") else []
        return tree.Rank(token, input, keys, bool(self.accept("dense")))

    def _sort_key(self) -> tree.SortKey:
        is_enclosed = self.accept("(")
        column = self.range() or self.column()
        direction = self.accept("asc", "desc")
        if is_enclosed:
            self.expect(")")
        return tree.SortKey(column.token, column, direction is not None and direction.word == "desc")

    def _group(self, token: Token) -> tree.Group:
        sides = self._sides(may_be_all=True)
        self._strategy()  # it doesn't change the result
        return tree.Group(token, sides)

    def _join(self, token: Token) -> tree.Join:
        return tree.Join(token, self._sides(may_be_all=False), self._strategy())

    def _sides(self, may_be_all: bool) -> list[tree.Keyed]:
        return self.listed(lambda: self._side(may_be_all))

    def _strategy(self) -> Token | None:
        return self.expect_kind("string") if self.accept("using") else None

    def _side(self, may_be_all: bool) -> tree.Keyed:
        token, input = self.peek(), self._input()
        keys = None
        if not (may_be_all and self.accept("all", "any")):
            self.expect("by")
            key = self.argument()
            keys = key.values if isinstance(key, tree.Collection) and key.maker == "TOTUPLE" else [key]
        side = self.accept("inner", "outer", "left", "right", "full")
        if side and side.word in ("left", "right", "full"):
            self.accept("outer")
        return tree.Keyed(token, input, keys, side.word if side else "")

    def _union(self, token: Token) -> tree.Union:
        is_on_schema = bool(self.accept("onschema"))
        return tree.Union(token, self.listed(self._input), is_on_schema)

    def _cube(self, token: Token) -> tree.Cube:
        def dimensions() -> tuple[str, list[tree.Expression]]:
            kind = self.expect("cube", "rollup").word
            self.expect("(")
            return kind, self.enclosed(self.argument, ")")

        input = self._input()
        self.expect("by")
        return tree.Cube(token, input, self.listed(dimensions))

    def _stream(self, token: Token) -> tree.Stream:
        input = self._input()
        self.expect("through")
        return tree.Stream(token, input, self.expect_kind("program", "name"), self._schema())

    def _mapreduce(self, token: Token) -> tree.Stream:
        jar = self.expect_kind("string")
        if self.accept("("):
            self.enclosed(lambda: self.expect_kind("string"), ")")
        store = self._store(self.expect("store"))
        load = self._load(self.expect("load"))
        if self.peek().kind == "program":
            self.take()
        return tree.Stream(token, store.input, jar, load.schema)

    def _split(self, token: Token) -> tree.Split:
        input = self._input()
        self.expect("into")
        branches: list[tuple[Token, tree.Expression]] = []
        while not branches or self.accept(","):
            alias = self._new_alias()
            if branches and self.accept("otherwise"):
                return tree.Split(token, input, branches, alias, bool(self.accept("all")))
            self.expect("if")
            branches.append((alias, self.expression()))
        return tree.Split(token, input, branches, None, False)

    def _assert(self, token: Token) -> tree.Assert:
        input = tree.Alias(self.accept("@") or self.expect_kind("name"))
        self.expect("by")
        return tree.Assert(
            token, input, self.expression(), self.expect_kind("string") if self.accept(",") else None
        )

    def _define(self, token: Token) -> tree.Define | tree.DefineMacro:
        alias = self.expect_kind("name")
        if self.accept("("):
            parameters = self.enclosed(lambda: self.expect_kind("name").text, ")")
            self.expect("returns")
            results = [] if self.accept("void") else self.listed(lambda: self.expect_kind("name").text)
            return tree.DefineMacro(alias, parameters, results, self.expect_kind("body"))
        if self.peek().kind != "program":
            return tree.Define(token, alias, self._function())
        return tree.Define(token, alias, None, self._program())

    def _program(self) -> tree.Program:
        program = tree.Program(self.take())
        paths = {"ship": program.ship, "cache": program.cache}
        channels = {"input": program.inputs, "output": program.outputs}
        while clause := self.accept(*paths, *channels, "stderr"):
            if clause.word == "stderr":  # it only says where Hadoop keeps the logs
                for _ in range(self.length_of_brackets()):
                    self.take()
                continue
            self.expect("(")
            if clause.word in paths:
                paths[clause.word] += self.enclosed(lambda: self.expect_kind("string"), ")")
            else:
                channels[clause.word] += self.enclosed(self._channel, ")")
        return program

    def _channel(self) -> tree.Channel:
        token = self.accept("stdin", "stdout") or self.expect_kind("string")
        return tree.Channel(token, self._function() if self.accept("using") else None)

    def _macro_argument(self) -> Token:
        minus = self.accept("-")
        argument = self.expect_kind("name", "number", "string", "position", "parameter")
        return argument._replace(text=f"-{argument.text}") if minus else argument
