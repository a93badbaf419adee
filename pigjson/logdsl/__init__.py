"""The Log Service DSL's rules for unnesting JSON. See docs/logs.md."""

from pigjson.logdsl._rules import RuleError, compile

__all__ = ["RuleError", "compile"]
