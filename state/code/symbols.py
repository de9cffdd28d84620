"""Find the definitions and imports in a syntax tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctx_tui.state.code.languages import Language, SymbolKind
from ctx_tui.state.code.tokens import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME_FIELDS = ("name", "left", "key", "property", "type")
_NOT_OWNERS = ("module", "exports", "prototype")
_DECORATORS = ("decorator", "attribute_item")
_IMPORT_ITEMS = ("import_specifier", "import_spec")
_IDENTIFIER = re.compile(r"[#$]?[^\W\d][\w$]*")
_MUTATED = re.compile(
    r"(?<![\w$.])([\w$]+)(?:\[[^\]\n]{0,500}+\] ?[-+*|]?=[^=]|\.\w+ ?[-+*|]?=[^=]"
    r"|\.(?:append|extend|update|add|insert|push|set|setdefault|pop|remove|delete|clear|sort)\()"
)
_MAX_DEPTH = 60


@dataclass(frozen=True)
class Symbol:
    names: tuple[str, ...]
    """Owners first, such as `("Cart", "total")`."""
    kind: SymbolKind
    start: int
    end: int
    extent: tuple[int, int]
    """Bytes, with decorators and `export`."""
    bases: tuple[str, ...] = ()
    parameters: frozenset[str] = frozenset()

    @property
    def is_definition(self) -> bool:
        return self.kind not in (SymbolKind.USE, SymbolKind.HEADER)

    @property
    def name(self) -> str:
        return ".".join(self.names)


@dataclass(frozen=True)
class Import:
    name: str
    """The name that it binds in this file."""
    origin: str
    """The statement, less the other names that it binds."""


def _descendants(node: "Node") -> Iterator["Node"]:
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.named_children))


def _identifiers(node: "Node | None", before: str = "\0") -> list[str]:
    return _IDENTIFIER.findall(text_of(node).partition(before)[0])


def _only_wraps_an_object(value: "Node") -> bool:
    frozen = value.type == "call_expression" and text_of(value).startswith("Object.freeze({")
    return frozen or value.type in ("as_expression", "satisfies_expression")


class Definitions:
    def __init__(self, language: Language, root: "Node") -> None:
        self._language = language
        self.symbols: list[Symbol] = []
        self.imports: list[Import] = []
        self._members(root, (), 0)

    def _members(self, body: "Node", owner: tuple[str, ...], depth: int) -> None:
        for child in body.named_children:
            if child.type == "property_identifier":  # a TypeScript enum member with no value
                self._add(body, (*owner, text_of(child)), SymbolKind.VALUE)
            elif child.type == "static_initializer":
                self._assignments(child, owner, to_bare_names=True)
            elif not re.match(r"if __name__ ?==", text_of(child)[:20]):
                self._visit(child, child, owner, depth + 1)
                if child.type.endswith("_statement") and child.type != "export_statement":
                    for name in dict.fromkeys(_MUTATED.findall(text_of(child))):
                        self._add(child, (*owner, name), SymbolKind.USE)

    def _visit(self, node: "Node", whole: "Node", owner: tuple[str, ...], depth: int) -> None:
        language, kind = self._language, node.type
        if depth > _MAX_DEPTH:
            return
        if kind in language.imports:
            self.imports.extend(_imports(node))
        elif kind in language.definitions:
            self._define(node, whole, owner, depth)
        elif (kind in language.groups and "iota" not in _identifiers(node) and node == whole) or (
            kind == "object" and whole.type == "export_statement"
        ):
            self._members(node, owner, depth)
        elif kind in language.wrappers or kind in language.groups:
            for child in node.named_children:
                self._visit(child, whole, owner, depth + 1)

    def _define(self, node: "Node", whole: "Node", owner: tuple[str, ...], depth: int) -> None:
        kind = self._language.definitions[node.type]
        if receiver := _identifiers(node.child_by_field_name("receiver"), before="["):
            owner = (receiver[-1],)
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        while value is not None and _only_wraps_an_object(value):
            value = (
                value.named_children[-1].named_children[0]
                if value.type == "call_expression"
                else value.named_children[0]
            )
        if value is not None and value.type in ("arrow_function", "function_expression"):
            kind = SymbolKind.FUNCTION
        for names in _names(node):
            if names and kind != SymbolKind.SCOPE:
                self._add(whole, (*owner, *names), kind, node)
            body = node.child_by_field_name("body") or node.child_by_field_name("type")
            if kind in (SymbolKind.CLASS, SymbolKind.SCOPE) and body is not None:
                self._add(whole, (*owner, *names), SymbolKind.HEADER, end=body.start_byte)
                self._members(body, (*owner, *names), depth)
            elif value is not None and value.type in ("object", "object_type"):
                self._members(value, (*owner, *names), depth)
        if kind == SymbolKind.FUNCTION:
            sets_up = node.type == "constructor_declaration" or text_of(node).startswith("func init(")
            self._assignments(node, owner, to_bare_names=sets_up)
        elif value is not None and value.type == "assignment" and depth < _MAX_DEPTH:  # a = b = 1
            self._define(value, whole, owner, depth + 1)

    def _assignments(self, function: "Node", owner: tuple[str, ...], *, to_bare_names: bool) -> None:
        """What a function sets outside itself: fields of its own object, and globals."""
        text, parameters = text_of(function), function.child_by_field_name("parameters")
        declared = {
            name for line in re.findall(r"(?m)^\s*global (.*)", text) for name in _IDENTIFIER.findall(line)
        }
        own = _parameters(function)
        for node in _descendants(function) if owner or declared or to_bare_names else ():
            left = text_of(node.child_by_field_name("left")) if "assignment" in node.type else ""
            if field := owner and re.match(r"(?:self|this)\.(#?\w+)", left):
                self._add(node, (*owner, field[1]), SymbolKind.VALUE)
                used = own.intersection(_identifiers(node.child_by_field_name("right")))
                for parameter in parameters.named_children if parameters and used else ():
                    if used.intersection(_identifiers(parameter)[:1]):  # its default is the field's
                        self._add(parameter, (*owner, field[1]), SymbolKind.USE)
            elif left in declared or (to_bare_names and left.isidentifier()):
                self._add(node, (left,) if left in declared else (*owner, left), SymbolKind.USE)

    def _add(
        self,
        whole: "Node",
        names: tuple[str, ...],
        kind: SymbolKind,
        node: "Node | None" = None,
        end: int = 0,
    ) -> None:
        first, before = whole, whole.prev_named_sibling
        while before is not None and (before.type in _DECORATORS or before.type.endswith("comment")):
            first, before = (before if before.type in _DECORATORS else first), before.prev_named_sibling
        parts = node.named_children if node is not None and kind == SymbolKind.CLASS else []
        bases = [name for part in parts if part.type in self._language.bases for name in _base_names(part)]
        lines = first.start_point[0] + 1, whole.end_point[0] + 1
        extent = first.start_byte, end or whole.end_byte
        self.symbols.append(Symbol(names, kind, *lines, extent, tuple(bases), _parameters(node)))


def _names(node: "Node") -> list[tuple[str, ...]]:
    """Each name that a definition binds. `Cart.prototype.total = ...` gives `("Cart", "total")`."""
    targets = next((found for name in _NAME_FIELDS if (found := node.children_by_field_name(name))), [])
    names: list[tuple[str, ...]] = []
    for target in targets:
        words = _identifiers(target)
        if target.type in ("member_expression", "attribute"):
            names.append(tuple(word for word in words if word not in _NOT_OWNERS))
        elif "pattern" in target.type:
            names.extend((word,) for word in words)
        elif words:
            names.append((words[-1] if target.type.startswith("scoped") else words[0],))
    return names


def _base_names(heritage: "Node") -> list[str]:
    text = re.sub(r"<[^<>]*>|\[[^\[\]]*\]|\w+\s*=[^,)]*|\b(extends|implements)\b", " ", text_of(heritage))
    return [name.rpartition(".")[2] for name in re.findall(r"[\w$.]+", text)]


def _parameters(node: "Node | None") -> frozenset[str]:
    """Parameter names that the signature mentions once. `def f(cap=cap)` still uses the outer `cap`."""
    parameters = node.child_by_field_name("parameters") if node is not None else None
    if parameters is None:
        return frozenset()
    words, names = _identifiers(parameters), set()
    for parameter in parameters.named_children:
        named = parameter.child_by_field_name("name") or parameter.child_by_field_name("pattern")
        if named is not None or parameter.type in ("identifier", "typed_parameter"):
            names.update(_identifiers(named or parameter)[:1])
    return frozenset(name for name in names if words.count(name) == 1)


def _imports(statement: "Node") -> Iterator[Import]:
    items = statement.children_by_field_name("name") or [
        node
        for node in _descendants(statement)
        if node.type in _IMPORT_ITEMS or (node.parent is not None and node.parent.type == "use_list")
    ]
    shared = bytearray(statement.text or b"")
    for item in items:
        start, end = item.start_byte - statement.start_byte, item.end_byte - statement.start_byte
        shared[start:end] = b" " * (end - start)
    common = re.findall(r"[\w$./@*:-]+", re.sub(r"(?m)(#|\s//).*", "", shared.decode("utf-8", "replace")))
    for item in items:
        origin = " ".join((*common, *re.findall(r"[\w$./@*:-]+", text_of(item))))
        words = _identifiers(item)
        yield from (Import(name, origin) for name in {*words[:1], *words[-1:]})
    default_names = _IDENTIFIER.findall(" ".join(common).split(" from ")[0])
    if not items or statement.child_by_field_name("source") is not None:
        yield from (
            Import(name, " ".join(common))
            for name in (default_names[1:] if statement.child_by_field_name("source") else default_names[-1:])
        )
