"""Piggybank's XPath and XPathAll. They import `xml_queries` when they are called, since lxml loads slowly."""

from pigjson._functions.registry import PIGGYBANK, function
from pigjson._values.rows import Tuple

_PACKAGE = f"{PIGGYBANK}.xml"


@function("chararray chararray boolean? boolean? -> chararray", package=_PACKAGE)
def XPath(xml: str, path: str, _cache: bool = True, ignores_namespaces: bool = True) -> str | None:
    from pigjson._functions.xml_queries import first_text

    return first_text(xml, path, ignores_namespaces)


@function("chararray chararray boolean? boolean? -> tuple", package=_PACKAGE)
def XPathAll(xml: str, path: str, _cache: bool = True, ignores_namespaces: bool = True) -> Tuple | None:
    from pigjson._functions.xml_queries import all_texts

    return all_texts(xml, path, ignores_namespaces)
