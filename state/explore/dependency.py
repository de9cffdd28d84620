"""Explain a dependency: where it is declared, and which files import it."""

import re

from ctx_tui.state.code.manifests import EntryKind
from ctx_tui.state.explore.library import Library
from ctx_tui.state.index.file_kinds import is_example
from ctx_tui.state.knowledge.project_pins import package_key
from ctx_tui.state.repo.records import Json


def declarations_of(library: Library, name: str) -> list[Json]:
    """In the project's own manifests first. A Go module also goes by the end of its path."""
    rows = library.rows(
        """SELECT name, detail, path, line, kind FROM observations JOIN files ON id = file
        WHERE kind IN (?, ?) ORDER BY length(path), path""",
        EntryKind.DEPENDENCY,
        EntryKind.DEVELOPMENT,
    )
    wanted = package_key(name)
    fitting = [row for row in rows if package_key(row[0]) == wanted] or [
        row
        for row in rows
        if row[2].endswith("go.mod") and re.search(rf"/{re.escape(name)}(/v\d+)?$", row[0])
    ]
    return [
        {
            "name": found,
            "version": version,
            "manifest": path,
            "line": line,
            "development": kind == EntryKind.DEVELOPMENT,
        }
        for found, version, path, line, kind in sorted(
            dict.fromkeys(fitting), key=lambda row: is_example(row[2])
        )
    ]


def importers_of(library: Library, name: str) -> list[str]:
    """By the package's name, less a `py` affix. A package that is imported under another name shows none."""
    spellings = {
        name,
        name.replace("-", "_"),
        name.replace("-", "."),
        re.sub(r"(?i)^py(thon-)?|-py(thon)?$", "", name),
    }
    imports = re.compile(rf"(?i)(?:{'|'.join(map(re.escape, filter(None, spellings)))})(?:$|[./:])")
    rows = library.rows(
        """SELECT DISTINCT path, spelled FROM imports JOIN files ON id = file
        WHERE target = '' ORDER BY role != 'source', path"""
    )
    return list(dict.fromkeys(path for path, spelled in rows if imports.match(spelled)))
