"""The derived tier: the nodes and edges of one source file."""

import hashlib
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ctx_tui.state.code.languages import Family, Language, SymbolKind, family_of
from ctx_tui.state.code.source import Source
from ctx_tui.state.code.symbols import Symbol
from ctx_tui.state.code.tokens import syntax_tree, text_of
from ctx_tui.state.repo.records import Json

if TYPE_CHECKING:
    from tree_sitter import Node

SCHEMA = 1
SPAN = "span_sha256"

_MARKERS = ("Protocol", "ABC", "Generic", "object", "Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")
_RUST_IMPL = re.compile(r"(?m)^\s*(?:unsafe )?impl(?:<[^\n]*?>)? (?:\w+::)*(\w+)(?:<[^\n]*?>)? for (\w+)")
_GO_EMBEDDED = re.compile(r"(?m)^\t\*?(?:\w+\.)?([A-Z]\w*)$")


def module_id(relative: str) -> str:
    return posixpath.splitext(relative)[0].replace("/", ".").removesuffix(".__init__")


def spans(path: str, data: bytes) -> dict[str, tuple[int, str, "Node"]]:
    """The line, hash and syntax of each class, by name.

    The hash is Context Compass's, so stamps carry over.
    """
    source = Source(path, data)
    if source.language is None:
        return {}
    lines = data.decode("utf-8", "replace").splitlines()
    root = syntax_tree(
        source.language, "".join(f"{line}\n" for line in source.lines).encode("utf-8", "replace")
    )
    found: dict[str, tuple[int, str, Node]] = {}
    for node in _classes(source.language, root):
        first, last = node.start_point[0], _last_line(node)
        digest = hashlib.sha256("\n".join(lines[first : last + 1]).encode()).hexdigest()
        name = text_of(node.child_by_field_name("name"))
        if name in found and (
            owner := _owner(source.language, found[name][2])
        ):  # the last keeps the bare name
            found[f"{owner}.{name}"] = found[name]
        found[name] = first + 1, digest, node
    return found


def _classes(language: Language, root: "Node") -> Iterator["Node"]:
    """At any depth, outermost first."""
    pending = deque([root])
    while pending:
        node = pending.popleft()
        if language.definitions.get(node.type) == SymbolKind.CLASS:
            yield node
        pending.extend(child for child in node.named_children if child.named_child_count)


def _owner(language: Language, node: "Node") -> str:
    outer = node.parent
    while outer is not None and outer.type not in language.definitions:
        outer = outer.parent
    return text_of(outer and outer.child_by_field_name("name"))


def _last_line(node: "Node") -> int:
    """Comments after the last statement are no part of a Python class."""
    while children := [child for child in node.children if not child.is_extra]:
        node = children[-1]
    return node.end_point[0]


def extract(source: Source, data: bytes, spelled: str, relative: str, find: Callable[[str], str]) -> Json:
    """`spelled` is the path as descriptors give it, `relative` the same from the graph's root, and `find`
    gives the id of a class that this file imports.
    """
    module = module_id(relative)
    nodes = {
        module: {
            "id": module,
            "label": module.rpartition(".")[2],
            "kind": "module",
            "file": spelled,
            "lineno": 1,
        }
    }
    classes, edges, candidates = spans(source.path, data), [], []
    kinds = {name: _kind(node) for name, (_, _, node) in classes.items()}
    for name, (line, digest, node) in classes.items():
        key, text = f"{module}.{name}", text_of(node)
        own = [symbol for symbol in source.symbols if name in symbol.names[-2:]]
        bases = _bases(source, name, text, own)
        methods = (
            s.names[-1]
            for s in own
            if s.kind == SymbolKind.FUNCTION and s.names[-1] != name and s.names[-1][0] not in "_#"
        )
        about = {"id": key, "label": name, "kind": kinds[name], "file": spelled, "lineno": line}
        nodes[key] = {
            **about,
            "bases": list(bases),
            "public_methods": list(dict.fromkeys(methods)),
            SPAN: digest,
        }
        for base, is_interface in bases.items():
            target = f"{module}.{base}" if base in classes and base != name else find(base)
            relation = "implements" if is_interface or kinds.get(base) == "interface" else "specializes"
            edges.append(
                {"from": key, "to_label": base, "relation": relation} | ({"to": target} if target else {})
            )
        for made in dict.fromkeys(re.findall(r"\b([A-Z]\w*)(?:\(|::new\()", text.partition("\n")[2])):
            if made != name and (made in classes or find(made)):
                candidates.append(
                    {"from": key, "to_label": made, "relation": "creates", "confidence": "candidate"}
                )
    about = {"schema_version": SCHEMA, "source": spelled, "source_sha256": hashlib.sha256(data).hexdigest()}
    return {
        **about,
        "generator": "ctx-tui",
        "nodes": nodes,
        "edges_out": edges,
        "edge_candidates": candidates,
    }


def _kind(node: "Node") -> str:
    """`interface`, `enum` or `class`."""
    inner, heritage = node.child_by_field_name("type"), text_of(node.child_by_field_name("superclasses"))
    syntax = f"{node.type} {inner.type if inner else ''}"
    if re.search("interface|trait", syntax) or re.search(r"\bProtocol\b", heritage):
        return "interface"
    return "enum" if "enum" in syntax or re.search(r"\b(Int|Str)?(Enum|Flag)\b", heritage) else "class"


def _bases(source: Source, name: str, text: str, own: list[Symbol]) -> dict[str, bool]:
    """Each with whether the syntax says that it is an interface."""
    family = family_of(source.path)
    if family == Family.RUST:
        return {trait: True for trait, owner in _RUST_IMPL.findall("\n".join(source.lines)) if owner == name}
    if family == Family.GO:
        return dict.fromkeys(_GO_EMBEDDED.findall(text), False)
    implemented = (
        re.findall(r"\w+", text.partition("{")[0].partition(" implements ")[2])
        if family != Family.PYTHON
        else []
    )
    bases = (
        base
        for symbol in own
        if symbol.kind == SymbolKind.CLASS and symbol.names[-1] == name
        for base in symbol.bases
    )
    return {base: base in implemented for base in bases if base not in _MARKERS}
