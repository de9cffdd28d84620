"""One file, as citations see it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

from ctx_tui.state.code.languages import language_of
from ctx_tui.state.code.symbols import Definitions, Import, Symbol
from ctx_tui.state.code.tokens import Tokens, code_tokens, digest, line_tokens, syntax_tree
from ctx_tui.state.repo.text import is_binary, split_lines

MAX_PARSED_BYTES = 2 * 1024 * 1024

_MEMBER_ACCESS = (".", "::", "?.")


class Source:
    """Parses on first use, so asking whether a file is byte for byte the same costs only a hash."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.binary = is_binary(data)
        self.lines = [] if self.binary else split_lines(data)
        self.content = hashlib.sha256(data).hexdigest()[:20] if self.binary else digest(self.lines)
        self.language = None if self.binary or len(data) > MAX_PARSED_BYTES else language_of(path)

    @cached_property
    def _parsed(self) -> tuple[Tokens, list[Symbol], list[Import], bool]:
        if self.language is None:
            return self.text_tokens, [], [], False
        source = "".join(f"{line}\n" for line in self.lines).encode("utf-8", "replace")
        root = syntax_tree(self.language, source)
        found = Definitions(self.language, root)
        return code_tokens(self.language, root, source), found.symbols, found.imports, root.has_error

    @cached_property
    def text_tokens(self) -> Tokens:
        return line_tokens(self.lines)

    @property
    def tokens(self) -> Tokens:
        return self._parsed[0]

    @property
    def symbols(self) -> list[Symbol]:
        return self._parsed[1]

    @property
    def imports(self) -> list[Import]:
        return self._parsed[2]

    @property
    def has_errors(self) -> bool:
        return self._parsed[3]

    def mentions(self, word: str) -> bool:
        return any(word in line for line in self.lines)

    def find(self, names: Sequence[str]) -> list[Symbol]:
        """Every definition of exactly this name: overloads and reassignments too."""
        return [s for s in self._by_name.get(names[-1], ()) if s.names == tuple(names) and s.kind != "use"]

    def fingerprint(self) -> str:
        return self.content if self.binary else self.tokens.digest(range(len(self.tokens.words)))

    def symbol_fingerprint(self, names: Sequence[str]) -> str:
        """Covers the symbol, its members, and all that they use from this file.

        A rename leaves it the same.
        """
        found = [symbol for symbol in self.symbols if symbol.names[: len(names)] == tuple(names)]
        reached = dict.fromkeys(found)
        words: set[str] = set()
        while found:
            symbol = found.pop()
            plain, members = self._names_in(symbol)
            words |= plain
            for used in self._used_by(symbol, plain, members, words):
                if used not in reached:
                    reached[used] = None
                    found.append(used)
        own = names[-1]
        ordered = sorted(reached, key=lambda s: (["" if name == own else name for name in s.names], s.extent))
        origins = sorted({item.origin for item in self.imports if item.name in words})
        return digest(
            (*(self.tokens.digest(self.tokens.in_bytes(*s.extent), own) for s in ordered), *origins)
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
        """The words that a symbol uses on their own, and those that follow a dot."""
        words, plain, members = self.tokens.words, set[str](), set[str]()
        for index in self.tokens.in_bytes(*symbol.extent):
            word, before = words[index], words[index - 1] if index else ""
            if before in _MEMBER_ACCESS:
                members.add(word)
            elif word.startswith('"') and "{" in word:  # Rust's format!("{NAME}")
                plain.update(part.partition("}")[0].partition(":")[0] for part in word.split("{")[1:])
            elif word not in symbol.parameters:
                plain.add(word)
        return plain, members

    def _used_by(self, symbol: Symbol, plain: set[str], members: set[str], known: set[str]) -> list[Symbol]:
        owner = symbol.names[:-1]
        related = known | {base for ancestor in self._ancestors(owner) for base in ancestor.bases}
        used = []
        for word in plain | members:
            for other in self._by_name.get(word, ()):
                scope = other.names[:-1]
                if other.names == owner[: len(other.names)]:
                    continue  # naming one's own class does not depend on all of it
                in_scope = scope == owner[: len(scope)] and (word in plain or bool(scope))
                if in_scope or (word in members and scope and scope[-1] in related):
                    used.append(other)
        return used

    def _ancestors(self, owner: tuple[str, ...]) -> list[Symbol]:
        classes = self.find(owner) if owner else []
        for current in classes:
            classes.extend(s for base in current.bases for s in self.find([base]) if s not in classes)
        return classes
