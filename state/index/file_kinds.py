"""What part a file plays, by its path."""

import re
from enum import StrEnum

from ctx_tui.state.code.languages import language_name
from ctx_tui.state.code.manifests import is_manifest
from ctx_tui.state.markup.formats import DOC_SUFFIXES


class FileKind(StrEnum):
    SOURCE = "source"
    TEST = "test"
    EXAMPLE = "example"
    DOC = "doc"
    DECISION = "decision"
    MANIFEST = "manifest"
    TICKET = "ticket"
    OTHER = "other"


CODE = (FileKind.SOURCE, FileKind.TEST, FileKind.EXAMPLE)

_TEST = re.compile(
    r"(?i:(^|/)(tests?|testing|__tests?__|specs?|e2e|testdata|fixtures?)/|[-_]tests?/|(^|/)(test_|conftest\.|tests?\.)"
    r"|[._-](tests?|spec|test-d)\.)|Tests?\.\w+$"
)
_TICKET = re.compile(r"(?i)(^|/)tickets/(epics|stories|tasks)/(?!.*readme\.md$).+\.md$")
_EXAMPLE = re.compile(r"(?i)(^|/)(examples?|samples?|demos?|bench(es|marks?)?|docs?)/")
_DECISION = re.compile(r"(?i)(^|/)(adrs?|decisions)/(?!readme|index|[^/]*template)[^/]+$|(^|/)adr-?\d[^/]*$")
_NOT_OURS = re.compile(
    r"(^|/)(node_modules|vendor|third_party|dist|\.next|\.cache|\.venv|\.ctx|\.context-atlas)/"
    r"|\.(lock|map|svg|snap|min\.js|min\.css)$|(^|/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|\.ctxignore|\.atlasignore)$"
)


def is_decision(path: str) -> bool:
    return path.lower().endswith(DOC_SUFFIXES) and bool(_DECISION.search(path))


def is_example(path: str) -> bool:
    return bool(_EXAMPLE.search(path))


def is_generated(path: str) -> bool:
    """Other people's code, build output, and records that are indexed for what they are."""
    return bool(_NOT_OURS.search(path))


def role_of(path: str) -> FileKind:
    if language_name(path):
        return (
            FileKind.TEST
            if _TEST.search(path)
            else FileKind.EXAMPLE
            if _EXAMPLE.search(path)
            else FileKind.SOURCE
        )
    if _TEST.search(path):
        return FileKind.OTHER
    if _TICKET.search(path):
        return FileKind.TICKET
    if path.lower().endswith(DOC_SUFFIXES) or path.upper() in ("README", "README.TXT"):
        return FileKind.DECISION if is_decision(path) else FileKind.DOC
    return FileKind.MANIFEST if is_manifest(path) else FileKind.OTHER
