"""One file, as citations see it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ctx_tui.state.code.languages import Language, SymbolKind, language_of
from ctx_tui.state.code.symbols import Definitions, Import, Symbol
from ctx_tui.state.code.tokens import Tokens, code_tokens, digest, line_tokens, syntax_tree
from ctx_tui.state.repo.text import is_binary, split_lines

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_PARSED_BYTES = 2 * 1024 * 1024

_CONSTRUCTORS = ("__init__", "__post_init__", "constructor")
_MEMBER_ACCESS = (".", "::", "?.")


class Source:
    """Parses on first use, so asking whether a file is byte for byte the same costs only a hash."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.binary = is_binary(data)
        self.lines = [] if self.binary else split_lines(data)
        self.content = hashlib.sha256(data).hexdigest()[:20] if self.binary else digest(self.lines)
        self.language = None if self.binary or len(data) > MAX_PARSED_BYTES else language_of(path)

    def _syntax(self, language: Language) -> tuple["Node", bytes]:
        """Not kept: a tree takes many times the memory of what we draw from it."""
        source = "".join(f"{line}\n" for line in self.lines).encode("utf-8", "replace")
        return syntax_tree(language, source), source

    @cached_property
    def _outline(self) -> tuple[list[Symbol], list[Import], bool]:
        if self.language is None:
            return [], [], False
        root = self._syntax(self.language)[0]
        found = Definitions(self.language, root)
        return found.symbols, found.imports, root.has_error

    @cached_property
    def redacted_lines(self) -> list[str]:
        """For showing. The whole file is searched, as the middle of a private key looks like nothing."""
        from ctx_tui.state.repo.secrets import find_secrets, without  # slow to import

        text = "\n".join(self.lines)
        return without(text, spans).split("\n") if (spans := find_secrets(text)) else self.lines

    @cached_property
    def text_tokens(self) -> Tokens:
        return line_tokens(self.lines)

    @cached_property
    def tokens(self) -> Tokens:
        return code_tokens(self.language, *self._syntax(self.language)) if self.language else self.text_tokens

    @property
    def symbols(self) -> list[Symbol]:
        return self._outline[0]

    @property
    def imports(self) -> list[Import]:
        return self._outline[1]

    @property
    def has_errors(self) -> bool:
        return self._outline[2]

    def mentions(self, word: str) -> bool:
        return any(word in line for line in self.lines)

    def find(self, names: Sequence[str]) -> list[Symbol]:
        """Every definition of exactly this name: overloads and reassignments too."""
        return [s for s in self._by_name.get(names[-1], ()) if s.names == tuple(names) and s.is_definition]

    def fingerprint(self) -> str:
        return self.content if self.binary else self.tokens.digest(range(len(self.tokens.words)))

    def symbol_fingerprint(self, names: Sequence[str]) -> str:
        """Covers the symbol, its members, and all that they use from this file.

        A rename leaves it the same.
        """
        own = [symbol for symbol in self.symbols if symbol.names[: len(names)] == tuple(names)]
        headers = [
            s for s in self.symbols if s.kind == SymbolKind.HEADER and tuple(names[: len(s.names)]) == s.names
        ]
        uses = {symbol: self._names_in(symbol) for symbol in own}
        while True:  # a type met later makes its members count for code that was looked at earlier
            words = {word for plain, _ in uses.values() for word in plain}
            by_name: dict[tuple[str, ...], tuple[Symbol, set[str], set[str]]] = {}
            for symbol, (plain, members) in uses.items():  # all that bind one name are looked at as one
                _, all_plain, all_members = by_name.setdefault(symbol.names, (symbol, set(), set()))
                all_plain |= plain
                all_members |= members
            used = {other for found in by_name.values() for other in self._used_by(*found, words)}
            if used <= uses.keys():
                break
            uses |= {symbol: self._names_in(symbol) for symbol in used - uses.keys()}
        ordered = sorted(
            {*uses, *headers}, key=lambda s: (["" if n == names[-1] else n for n in s.names], s.extent)
        )
        origins = sorted({item.origin for item in self.imports if item.name in words})
        return digest(
            (*(self.tokens.digest(self.tokens.in_bytes(*s.extent), names[-1]) for s in ordered), *origins)
        )

    def nameless_fingerprint(self, symbol: Symbol) -> str:
        """Covers only its own lines, less its name."""
        return self.tokens.digest(self.tokens.in_bytes(*symbol.extent), symbol.names[-1])

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        groups: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            groups.setdefault(symbol.names[-1], []).append(symbol)
        return groups

    def _names_in(self, symbol: Symbol) -> tuple[set[str], set[str]]:
        """The outer names that a symbol uses on their own, and those that follow a dot."""
        span = self.tokens.in_bytes(*symbol.extent)
        words = ["", *self.tokens.words[span.start : span.stop], ""]
        is_python = self.language is not None and self.language.name == "Python"
        plain, members, assigned = set[str](), set[str](), set[str]()
        for before, word, following in zip(words, words[1:], words[2:], strict=False):
            if before in _MEMBER_ACCESS:
                members.add(word)
                plain.update([word] if before == "::" else [])
            elif word.startswith('"') and "{" in word:  # Rust's format!("{NAME}")
                plain.update(part.partition("}")[0].partition(":")[0] for part in word.split("{")[1:])
            elif not (is_python and following == "="):
                plain.add(word)
            elif before not in ("(", ",", ":"):  # not a keyword argument, nor the type in an annotation
                assigned.add(word)
            elif before == ":":
                plain.add(word)
        # In Python, a name that a function assigns is its own throughout, unless it says otherwise.
        has_locals = symbol.kind == SymbolKind.FUNCTION and words.count("def") == 1 and "global" not in words
        return (plain - assigned if has_locals else plain | assigned) - symbol.parameters, members

    def _used_by(self, symbol: Symbol, plain: set[str], members: set[str], known: set[str]) -> list[Symbol]:
        owner = symbol.names[:-1]
        related = known | {base for ancestor in self._ancestors(owner) for base in ancestor.bases}
        used = []
        for word in plain | members:
            for other in self._by_name.get(word, ()):
                scope = other.names[:-1]
                if other.names == owner[: len(other.names)]:
                    # Naming one's own class depends on how it is built, not on all of it.
                    if other.kind == SymbolKind.CLASS and word != symbol.names[-1]:
                        used += [
                            s for name in (*_CONSTRUCTORS, word) for s in self.find([*other.names, name])
                        ]
                    continue
                in_scope = scope == owner[: len(scope)] and (word in plain or bool(scope))
                if in_scope or (word in members and scope and scope[-1] in related):
                    used.append(other)
        return used

    def _ancestors(self, owner: tuple[str, ...]) -> list[Symbol]:
        classes = self.find(owner) if owner else []
        for current in classes:
            classes.extend(s for base in current.bases for s in self.find([base]) if s not in classes)
        return classes
