"""What part a file plays, by its path."""

import re

from ctx_tui.state.code.languages import BY_SUFFIX

SOURCE, TEST, EXAMPLE, DOC, DECISION, MANIFEST, OTHER = (
    "source",
    "test",
    "example",
    "doc",
    "decision",
    "manifest",
    "other",
)
TICKET = "ticket"
CODE = (SOURCE, TEST, EXAMPLE)

LANGUAGES = {
    **{suffix[1:]: language.name for suffix, language in BY_SUFFIX.items()},
    **dict.fromkeys(("c", "h"), "C"),
    **dict.fromkeys(("cc", "cpp", "hpp"), "C++"),
    "cs": "C#",
    "rb": "Ruby",
    "kt": "Kotlin",
    "swift": "Swift",
    "php": "PHP",
    "scala": "Scala",
    "lua": "Lua",
    "sh": "Shell",
    "sql": "SQL",
    "vue": "Vue",
    "svelte": "Svelte",
    "dart": "Dart",
    "ex": "Elixir",
    "zig": "Zig",
    "hs": "Haskell",
    "ml": "OCaml",
    "pl": "Perl",
    "pyx": "Cython",
}

_DOC_SUFFIXES = ("md", "mdx", "mdc", "markdown", "rst", "adoc")
_TEST = re.compile(
    r"(?i:(^|/)(tests?|testing|__tests?__|specs?|e2e|testdata|fixtures?)/|[-_]tests?/|(^|/)(test_|conftest\.|tests?\.)"
    r"|[._-](tests?|spec|test-d)\.)|Tests?\.\w+$"
)
_TICKET = re.compile(r"(?i)(^|/)tickets/(epics|stories|tasks)/(?!.*readme\.md$).+\.md$")
_EXAMPLE = re.compile(r"(?i)(^|/)(examples?|samples?|demos?|bench(es|marks?)?|docs?)/")
_DECISION = re.compile(r"(?i)(^|/)(adrs?|decisions)/(?!readme|index|[^/]*template)[^/]+$|(^|/)adr-?\d[^/]*$")
_MANIFEST = re.compile(
    r"(^|/)(package\.json|Cargo\.toml|pyproject\.toml|go\.mod|pom\.xml|requirements[^/]*\.txt)$"
)
_NOT_OURS = re.compile(
    r"(^|/)(node_modules|vendor|third_party|dist|\.next|\.cache|\.venv|\.ctx|\.context-atlas)/"
    r"|\.(lock|map|svg|snap|min\.js|min\.css)$|(^|/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|\.ctxignore|\.atlasignore)$"
)


def language_name(path: str) -> str:
    return LANGUAGES.get(path.rpartition(".")[2].lower(), "")


def is_decision(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _DOC_SUFFIXES and bool(_DECISION.search(path))


def is_example(path: str) -> bool:
    return bool(_EXAMPLE.search(path))


def is_generated(path: str) -> bool:
    """Other people's code, build output, and records that are indexed for what they are."""
    return bool(_NOT_OURS.search(path))


def role_of(path: str) -> str:
    if language_name(path):
        return TEST if _TEST.search(path) else EXAMPLE if _EXAMPLE.search(path) else SOURCE
    if _TEST.search(path):
        return OTHER
    if _TICKET.search(path):
        return TICKET
    if path.rpartition(".")[2].lower() in _DOC_SUFFIXES or path.upper() in ("README", "README.TXT"):
        return DECISION if is_decision(path) else DOC
    return MANIFEST if _MANIFEST.search(path) else OTHER
