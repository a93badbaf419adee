"""How PySpark spells each built-in function. The tables are in `exact` and `plain`, by the name in `fn`."""

from collections.abc import Callable

from pigjson._plan.nodes import Call

#: A template of PySpark, or what gives one for a call; None where Spark has no way to do that call.
#: `{0}` is the first argument as a Column, and `{0.atom}` the same for use beside an operator. `{0.name}` is
#: its bare name if it has one, and `{0.raw}` its Python value if it is a constant. `{0.bare}` is that value
#: or else the Column. `{0.values}` is the array of the first field in a bag. `{all}` is all the arguments,
#: and `{rest}` all but the first. `{pig.name}` is a helper from `pigjson.spark.pig`.
Form = str | Callable[[Call], str | None]
