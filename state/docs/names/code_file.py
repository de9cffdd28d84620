"""A source or settings file, as the search for a name sees it."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property, lru_cache
from string import ascii_letters, digits

from ctx_tui.state.code.languages import Family, family_of, language_name
from ctx_tui.state.code.manifests import EntryKind, ManifestEntry, declared_in
from ctx_tui.state.repo.text import decode, is_binary

MAX_BYTES = 1024 * 1024

_WORD_BYTES = frozenset(f"{ascii_letters}{digits}_-".encode())
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_OTHER_CODE = re.compile(
    r"\.(proto|graphql|bash|zsh|fish|ps1|nix|tf|lua|vim|cmake|m|mm|css|scss|html|tmpl|j2|jinja"
    r"|nu|bat|cmd|pl|pm|r|jl|zig|nim|exs?|erl|hs|ml|cljs?|el|dart|groovy|bzl|bazel|hcl|sql|vue|svelte|astro"
    r"|[cm]ts|pyx|pyi|pxd|cu|hbs|tera|tpl|gotmpl|templ|cue|rego|thrift|wit|less|rake|gemspec)$"
)
_SETTINGS = re.compile(
    r"(?i)\.(toml|ya?ml|jsonc?|json5|ini|cfg|mk|make|just|gradle|kts|xml|properties|env|example|in|mod)$"
    r"|(^|/)(\.[\w.-]+|[^./]+|(make|docker)file\.[\w.-]+)$"
)
_NOT_OURS = re.compile(
    r"(?i)(^|/)(node_modules|_?vendor(ed)?|third_party|dist|testdata|(__)?(fixtures?|snapshots|toolsnaps)(__)?"
    r"|\.ctx|\.yarn|locales?|cassettes)/"
    r"|completions?/[^/]*\.(bash|zsh|fish|ps1)$|[.-]lock\.\w+$|\.min\.\w+$"
    r"|(^|/)(license|changelog|changes|news|authors|codeowners|readme)$"
    r"|(^|/)\.(git\w+|cursorrules|windsurfrules|clinerules)$"
)
_NO_SOURCE = re.compile(
    r"(?i)\.(md[xc]?|markdown|rst|a(scii)?doc|org|tex|txt|\d|man|pot?|log|out|snap|golden|patch|diff|map|sum"
    r"|ipynb|jsonl|[ct]sv|cast|tape|svg|png|jpe?g|gif|webp|ico|mp[34]|mov|webm|pdf|woff2?|[ot]tf|eot|mo"
    r"|zip|gz|jar|wasm|bin|db|excalidraw|drawio|puml|mmd|dot)$"
)
_TEXT_TEMPLATE = re.compile(r"(^|/)templates/.*\.(rst|txt|tex)$")
_ASIDE = re.compile(
    r"(?i:(^|/)(tests?|__tests?__|e2e|_?examples?|samples?|demos?|docs?(_src)?|website|playground)/"
    r"|^(?!src/)(.*/)?bench(es|marks?)?/|[-_]tests?/|(^|/)(test_|conftest\.|tests?\.)|[._-](tests?|spec|test-d)\.)|Tests?\.\w+$"
)
_DOUBLE, _SINGLE = r'"(?:[^"\\\n]++|\\.)*+"', r"'(?:[^'\\\n]++|\\.)*+'"
# Each captures a whole run of code with its strings, which is several times quicker than trying every place.
_HASH_COMMENTS = re.compile(rf"""((?:[^"'#]++|{_DOUBLE}|{_SINGLE})++)|(?<!\S)#.*""")
_TRIPLE = r'"""(?s:.*?)"""'
_PYTHON_COMMENTS = re.compile(
    rf"\n[ \t]*+r?(?>{_TRIPLE})(?=[ \t]*\n)|#.*"
    rf"""|((?:[^"'#\n]++|\n(?![ \t]*+r?"{{3}})|{_TRIPLE}|{_DOUBLE}|{_SINGLE})++)"""
)
_SLASH_COMMENTS = re.compile(
    rf"""((?:[^"'`/]++|{_DOUBLE}|'(?:[^'\\\n]|\\.){{1,200}}+'|`[^`\n]*+`)++)"""
    r"|(?<!:)//.*|(?<![\w/*])/\*(?s:.*?)(?:\*/|\Z)"
)
_INLINE_TESTS = re.compile(r"\n#\[cfg\(test\)\]\n(?:#.*\n)?(?:pub )?mod \w+ \{.*+(?:\n(?!\}).*+)*+(?:\n\})?")


class Part(StrEnum):
    CODE = "code"
    SETTINGS = "settings"
    ASIDE = "aside"
    """Tests and examples, which may use a name that the product has lost."""


@lru_cache(maxsize=200_000)
def part_of(path: str) -> Part | None:
    """None for a file that declares nothing: a doc, data, or other people's code."""
    is_code = language_name(path) or _OTHER_CODE.search(path)
    if not (is_code or _SETTINGS.search(path)) or _NOT_OURS.search(path):
        return None
    if _ASIDE.search(path):
        return Part.ASIDE if is_code else None
    return Part.CODE if is_code else Part.SETTINGS


def is_of_an_unknown_language(path: str) -> bool:
    """Such as a project's own. It declares nothing that we can read, but a name may live on there."""
    is_data = _NO_SOURCE.search(path) and not _TEXT_TEMPLATE.search(path)
    return not (part_of(path) or is_data or _NOT_OURS.search(path) or _ASIDE.search(path))


def folded(name: str) -> str:
    """`--dry-run`, `dry_run` and `DryRun` fold alike."""
    return name.lower().replace("_", "").replace("-", "")


def words_in(data: bytes) -> set[str]:
    """Folded. A word with hyphens counts both whole and in parts."""
    if len(data) > MAX_BYTES or is_binary(data):
        return set()
    text = decode(data).encode() if data[:1] in b"\xfe\xff" else data
    words = b" ".join(set(text.translate(_ONLY_WORDS).split())).decode().lower().replace("_", "")
    return {*words.replace("-", "").split(), *words.replace("-", " ").split()}


class Use:
    """One place where a word stands."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self.start, self.end = text, start, end
        self.word = text[start:end]
        self.lead = text[max(start - 200, 0) : start]
        self.before = self.lead.rpartition("\n")[2]
        self.after = text[end : end + 200].partition("\n")[0]

    @property
    def long_lead(self) -> str:
        return self._text[max(self.start - 600, 0) : self.start]

    @property
    def rest(self) -> str:
        return self._text[self.end : self.end + 400]

    def enclosing_lines(self) -> Iterator[str]:
        """Those that open the blocks around it, by their indentation, innermost first."""
        depth = len(self.before) - len(self.before.lstrip())
        for line in reversed(self._text[max(self.start - 8000, 0) : self.start].split("\n")[1:-1]):
            if line.strip() and (indent := len(line) - len(line.lstrip())) < depth:
                depth = indent
                yield line

    @property
    def is_in_prose(self) -> bool:
        """As in a text of help."""
        return bool(re.search(r"""[a-z] $|["']$""", self.before) and re.match(r" [a-z]", self.after))

    @property
    def is_quoted(self) -> bool:
        """It is a whole string, or the name in a Go tag."""
        quote = self.before[-1:]
        return quote in ("'", '"', "`") and self.after.startswith((quote, ",omit", ",inline"))


def _starts(text: str, word: str) -> Iterator[int]:
    joiners, start = "_-" if "-" in word else "_", text.find(word)
    while word and start >= 0:
        end = start + len(word)
        before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        if not (before.isalnum() or after.isalnum() or before in joiners or after in joiners):
            yield start
        start = text.find(word, end)


class CodeFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self._data = path, data
        self.part, self.family = part_of(path), family_of(path)
        self.type_blocks: dict[str, list[range]] = {}
        """Those found so far, by name."""
        self._spelled: dict[str, bool] = {}

    @cached_property
    def words(self) -> set[str]:
        return words_in(self._data)

    @cached_property
    def entries(self) -> list[ManifestEntry]:
        """Of a manifest."""
        return declared_in(self.path, self.whole_text)

    @cached_property
    def dependencies(self) -> set[str]:
        return {entry.name for entry in self.entries if entry.kind is EntryKind.DEPENDENCY}

    @property
    def has_text(self) -> bool:
        return bool(self._data) and not is_binary(self._data)

    @cached_property
    def whole_text(self) -> str:
        return decode(self._data)

    @cached_property
    def text(self) -> str:
        """Less comments, docstrings and Rust's inline tests: a name may outlive its meaning there."""
        text = f"\n{self.whole_text}\n"
        if self.family is Family.PYTHON:
            comments = _PYTHON_COMMENTS
        else:
            comments = _SLASH_COMMENTS if self.family else _HASH_COMMENTS
        if self.family is Family.RUST and "#[cfg(test)]" in text:
            text = _INLINE_TESTS.sub("", text)
        return "".join(filter(None, comments.split(text)))  # what is captured is kept

    def uses(self, word: str) -> Iterator[Use]:
        """Where it stands whole. Hyphens count as letters for a word that has one."""
        if self.spells(word):  # finding the comments is slow
            yield from (Use(self.text, start, start + len(word)) for start in _starts(self.text, word))

    def spells(self, word: str) -> bool:
        """Anywhere, even in a comment."""
        if word not in self._spelled:
            self._spelled[word] = next(_starts(self.whole_text, word), None) is not None
        return self._spelled[word]

    def has_folded(self, word: str) -> bool:
        return folded(word) in self._words_of_text

    @cached_property
    def _words_of_text(self) -> set[str]:
        return words_in(self.text.encode("utf-8", "replace"))

    def has(self, word: str) -> bool:
        return any(self.uses(word))
