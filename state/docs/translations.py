"""Docs that translate another. They follow their original, so that is where a line is corrected."""

import re

from ctx_tui.state.repo.tree import Tree

_LANGUAGES = "ar|bn|de|es|fa|fr|he|hi|id|it|ja|ko|nl|pl|pt|ru|sv|th|tr|uk|vi|zh"
_FOLDER = re.compile(
    rf"(?<=/)(?:(?!en)[a-z]{{2,3}}[-_][A-Z]{{2}}|(?:{_LANGUAGES})(?:[-_](?:[a-z]{{2}}|[Hh]an[st]))?)/"
)


def language_folder_of(doc: str) -> str:
    """Empty if it lies in none."""
    folder = _FOLDER.search(doc)
    return doc[: folder.end()] if folder else ""


def original_of(tree: Tree, doc: str) -> str:
    """Empty if the doc lies in no language's folder, or has no counterpart outside it."""
    paths = (_FOLDER.sub(folder, doc, count=1) for folder in ("", "en/", "en-US/"))
    return next((path for path in paths if path != doc and tree.kind(path) == "file"), "")
