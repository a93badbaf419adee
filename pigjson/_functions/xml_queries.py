"""What XPath and XPathAll find. As in Pig, XML or an expression that is wrong gives null."""

from __future__ import annotations

from functools import lru_cache

from pigjson._errors import quoted
from pigjson._java.xml_documents import Document, Element, Leaf, root_with_namespaces
from pigjson._java.xpath import evaluate, evaluate_as_text, ignoring_namespaces
from pigjson._values.rows import Tuple
from pigjson._values.warnings import warn_once

# A script usually asks several things of one row's XML.
_document = lru_cache(maxsize=1)(Document)


def first_text(xml: str, path: str, ignores_namespaces: bool) -> str | None:
    try:
        if ignores_namespaces:
            return evaluate_as_text(_document(xml).root, ignoring_namespaces(path))
        root = root_with_namespaces(xml)
        return evaluate_as_text(root, path, {prefix: name for prefix, name in root.nsmap.items() if prefix})
    except ValueError as error:
        _warn_of_null("XPath", xml, path, error)
        return None


def all_texts(xml: str, path: str, ignores_namespaces: bool) -> Tuple | None:
    if ignores_namespaces:  # Piggybank then takes whatever is between slashes for a name, at any depth
        expression = "".join(f"//*[local-name()='{name}']" for name in path.rstrip("/").split("/"))
    else:
        expression = ignoring_namespaces(path)
    try:
        document = _document(xml)
        count = evaluate(document.root, f"count({expression})")
        nodes = evaluate(document.root, expression)
    except ValueError as error:
        _warn_of_null("XPathAll", xml, path, error)
        return None
    texts = [_text_of_node(document, node) for node in nodes]
    if count > len(nodes):  # lxml leaves out the document itself
        texts.insert(0, _joined(document, [document.root]))
    return tuple(texts)


def _text_of_node(document: Document, node: object) -> str | None:
    if isinstance(node, Element):
        return _joined(document, document.children.get(node, []))
    return str(node) if getattr(node, "is_attribute", False) else None


def _joined(document: Document, children: list[Element | Leaf]) -> str | None:
    """Join the children that are text with the first thing in each of those that are elements."""
    texts = []
    for child in children:
        if isinstance(child, Leaf):
            if child.is_text:
                texts.append(child.value)
        elif inside := document.children[child]:
            texts.append(inside[0].value if isinstance(inside[0], Leaf) else "")
    return ", ".join(texts) if texts else None


def _warn_of_null(name: str, xml: str, path: str, error: ValueError) -> None:
    warn_once(
        name,
        f"{name} can't look for {quoted(path)} in {quoted(xml)} ({error})",
        "it gives null, as for any others like it",
    )
