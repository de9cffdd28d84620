"""Reduce source code to the tokens that carry meaning: no comments, and nothing a formatter changes."""

import hashlib
import importlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from ctx_tui.state.code.languages import Language
from ctx_tui.state.repo.errors import Refusal

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node

MAX_NESTING = 5000
"""Levels of a syntax tree. Looking up a node's parent costs as much as its depth."""

_CLOSERS = (")", "]", "}", ">")
_STRINGS = ("string", "raw_string_literal", "string_literal", "interpreted_string_literal", "char_literal")
_QUOTED = re.compile(r"(?s)([A-Za-z]*)('''|\"\"\"|'|\")(.*)\2")
_MAY_BE_REMARKS = ("expression_statement", "jsx_expression")
_NUMBERS = ("integer", "float", "number")


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:20]


@dataclass
class Tokens:
    """Parallel lists, one entry per token."""

    words: list[str] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)
    """Levels closed and opened since the previous token. These stand in for indentation and brackets."""
    depths: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)

    def add(self, word: str, shape: str, line: int, offset: int, depth: int = 0) -> None:
        self.words.append(word)
        self.shapes.append(shape)
        self.depths.append(depth)
        self.lines.append(line)
        self.offsets.append(offset)

    def on_lines(self, start: int, end: int) -> range:
        return range(bisect_left(self.lines, start), bisect_right(self.lines, end))

    def in_bytes(self, start: int, end: int) -> range:
        return range(bisect_left(self.offsets, start), bisect_left(self.offsets, end))

    def digest(self, span: range, masked: str = "") -> str:
        """The first shape is left out, as it depends on what comes before."""
        words = self.words[span.start : span.stop]
        words = ["" if word == masked else word for word in words] if masked else words
        return digest((*words, *self.shapes[span.start + 1 : span.stop]))


def line_tokens(lines: list[str]) -> Tokens:
    """For text we cannot parse: each line that is not blank is one token."""
    tokens = Tokens()
    for number, line in enumerate(lines, 1):
        if line.strip():
            tokens.add(line.rstrip(), "", number, number)
    return tokens


@cache
def _grammar(name: str) -> "Grammar":
    from tree_sitter import Language as Grammar

    module, function = name.split(":")
    return Grammar(getattr(importlib.import_module(module), function)())


def syntax_tree(language: Language, source: bytes) -> "Node":
    from tree_sitter import Parser

    return Parser(_grammar(language.grammar)).parse(source).root_node


def text_of(node: "Node | None") -> str:
    return node.text.decode("utf-8", "replace") if node is not None and node.text else ""


def code_tokens(language: Language, root: "Node", source: bytes) -> Tokens:
    tokens = Tokens()
    closed = opened = depth = 0
    pending: list[Node | None] = [*reversed(_meaningful_children(language, root))]  # None closes a level
    while pending:
        node = pending.pop()
        if node is None:
            closed, opened = (closed, opened - 1) if opened else (closed + 1, 0)
        elif _is_atom(node, source):
            if word := _word(language, node):
                depth += opened - closed
                tokens.add(word, f"{closed},{opened}", node.start_point[0] + 1, node.start_byte, depth)
                closed = opened = 0
        else:
            children = _meaningful_children(language, node)
            if children and not _is_transparent(node, children):
                opened += 1
                if depth + opened - closed > MAX_NESTING:
                    raise Refusal(f"the code is nested over {MAX_NESTING:,} levels deep. Cite another file.")
                pending.append(None)
            pending.extend(reversed(children))
    return tokens


def _is_plain_string(node: "Node") -> bool:
    if node.type == "concatenated_string":  # a formatter joins and splits these
        return all(child.type == "string" and _is_plain_string(child) for child in node.children)
    return node.type in _STRINGS and not any(child.type == "interpolation" for child in node.children)


def _is_atom(node: "Node", source: bytes) -> bool:
    """A leaf, a string, or a node with text of its own that no child covers."""
    children = node.children
    if not children or _is_plain_string(node):
        return True
    position = node.start_byte
    for child in children:
        if source[position : child.start_byte].strip(b" \t\n\f\\"):
            return True
        position = child.end_byte
    return bool(source[position : node.end_byte].strip())


def _word(language: Language, node: "Node") -> str:
    text, kind = text_of(node), node.type
    if kind in _NUMBERS:
        decimal = re.fullmatch(r"(\d*)\.(\d*?)0*", text)
        return f"{decimal[1] or 0}.{decimal[2]}" if decimal else text.lower()
    if kind == "jsx_text":
        return " ".join(text.split())
    if text.startswith('"""') and language.name == "Java":
        return "\n".join(line.strip() for line in text.split("\n"))
    if not language.any_quotes:
        return text
    if kind in ("string_start", "string_end"):
        return text.lower().rstrip("'\"") + '"'
    if kind == "concatenated_string":
        parts = [_word(language, child)[:-1].split('"', 1) for child in node.children]
        if len({prefix for prefix, _ in parts}) == 1:
            return f'{parts[0][0]}"{"".join(body for _, body in parts)}"'
    if kind == "string" and (match := _QUOTED.fullmatch(text)):
        prefix, body = match[1].lower().replace("u", ""), match[3]
        if "r" not in prefix:
            body = re.sub(r"\\(.)", lambda m: m[1] if m[1] in "'\"" else m[0], body)
        if body.isidentifier() and language.name != "Python":
            parent = node.parent
            if (
                parent is not None
                and parent.type in ("pair", "property_signature")
                and parent.child(0) == node
            ):
                return body  # quotes around a key are optional
        return f'{prefix}"{body}"'
    return text


def _meaningful_children(language: Language, node: "Node") -> list["Node"]:
    kind = node.type
    children = [c for c in node.children if not ((c.is_extra or c.type in _MAY_BE_REMARKS) and _is_remark(c))]
    dropped = [";"] if language.optional_semicolons and kind != "for_clause" else []
    if kind in ("object_type", "interface_body"):
        dropped.append(",")
    elif kind == "union_type" and children[0].type == "|":
        del children[0]
    elif kind == "parenthesized_expression" or kind in language.optional_brackets or _is_bare_body(node):
        dropped += "(){}"
    if kind != "subscript" or len(children) > 5:  # `x[a,]` is not `x[a]`
        trailing = [n for n, child in enumerate(children) if child.type == "," and _is_trailing(children, n)]
        children = [child for n, child in enumerate(children) if n not in trailing] if trailing else children
    if kind == "formal_parameters" and len(children) == 3:
        dropped += "()"
    elif kind in ("class_definition", "new_expression"):
        children = [child for child in children if text_of(child) != "()"]
    return [child for child in children if child.type not in dropped] if dropped else children


def _is_bare_body(node: "Node") -> bool:
    """Braces around the one expression of a Rust closure or match arm."""
    if (
        node.type != "block"
        or node.child_count != 3
        or node.children[1].type.endswith(("statement", "declaration"))
    ):
        return False
    return (
        node.children[0].type == "{"
        and node.parent is not None
        and node.parent.type in ("match_arm", "closure_expression")
    )


def _is_remark(node: "Node") -> bool:
    kind = node.type
    if kind.endswith("comment"):
        return not text_of(node).startswith("//go:")
    if kind == "expression_statement" and node.child_count == 1:  # a Python docstring
        is_string = node.children[0].type == "string" and not text_of(node).lower().startswith(("f", "rf"))
        return is_string and node.parent is not None and node.parent.type in ("module", "block")
    return kind == "line_continuation" or (kind == "jsx_expression" and text_of(node) in ('{" "}', "{' '}"))


def _is_trailing(children: list["Node"], index: int) -> bool:
    if index == 0 or children[index - 1].type in (",", "["):
        return False
    return index + 1 == len(children) or children[index + 1].type in _CLOSERS


def _is_transparent(node: "Node", children: list["Node"]) -> bool:
    """Whether the node adds no level: it exists only where optional punctuation was written."""
    lone = len(children) == 1 and node.type in ("formal_parameters", "required_parameter", "union_type")
    return lone or node.type == "parenthesized_expression" or _is_bare_body(node)
