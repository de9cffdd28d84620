"""What a project's manifests declare."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

PROJECT_FILES = ("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml")

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)(?:\[[^\]]*\])?\s*([<>=!~][^;#]*)?(?:$|[;#@])")


class EntryKind(StrEnum):
    PACKAGE = "package"
    DEPENDENCY = "dependency"
    DEVELOPMENT = "dev-dependency"
    """Also an optional one."""
    PROGRAM = "program"
    """A command that the package installs."""
    SCRIPT = "script"
    MALFORMED = "malformed-manifest"


@dataclass(frozen=True)
class ManifestEntry:
    kind: EntryKind
    name: str
    detail: str = ""


_Declared = Iterator[tuple[EntryKind, object, object]]
"""Kind, name and detail, as the manifest has them."""


def is_manifest(path: str) -> bool:
    name = posixpath.basename(path)
    return name in PROJECT_FILES or (name.startswith("requirements") and name.endswith(".txt"))


def declared_in(path: str, text: str) -> list[ManifestEntry]:
    """A manifest that cannot be read to its end gives what came before, and then MALFORMED."""
    found, file_name = [], posixpath.basename(path)
    try:
        for kind, name, detail in _declared(file_name, text):
            if isinstance(name, str) and name:
                found.append(ManifestEntry(kind, name, detail.strip() if isinstance(detail, str) else ""))
    except (ValueError, TypeError, AttributeError, RecursionError):
        found.append(ManifestEntry(EntryKind.MALFORMED, file_name))
    return found


def names_in(path: str, text: str, kind: EntryKind) -> list[str]:
    return [entry.name for entry in declared_in(path, text) if entry.kind is kind]


def _declared(name: str, text: str) -> _Declared:
    if name == "package.json":
        package = json.loads(text)
        yield EntryKind.PACKAGE, package.get("name"), package.get("description")
        yield from _tables(package, "dependencies", "peerDependencies", "devDependencies")
        yield from _named(EntryKind.PROGRAM, package.get("bin"))
        yield from _named(EntryKind.SCRIPT, package.get("scripts"))
    elif name == "Cargo.toml":
        cargo = tomllib.loads(text)
        yield (
            EntryKind.PACKAGE,
            cargo.get(EntryKind.PACKAGE, {}).get("name"),
            cargo.get(EntryKind.PACKAGE, {}).get("description"),
        )
        for table in (cargo, cargo.get("workspace", {})):
            yield from _tables(table, "dependencies", "dev-dependencies", "build-dependencies")
    elif name == "pyproject.toml":
        yield from _pyproject(tomllib.loads(text))
    elif name == "go.mod":
        yield from ((EntryKind.PACKAGE, module, "") for module in re.findall(r"(?m)^module\s+(\S+)", text))
        direct = re.findall(r"(?m)^(?:require|\s)\s*([\w./~-]+) (v\S+)$", text)
        yield from ((EntryKind.DEPENDENCY, module, version) for module, version in direct)
    elif name == "pom.xml":
        for block in re.findall(r"(?s)<dependency>(.{0,2000}?)</dependency>", text):
            tags = dict(re.findall(r"<(artifactId|version|scope)>([^<]*)", block)[::-1])
            yield (
                EntryKind.DEVELOPMENT if tags.get("scope") == "test" else EntryKind.DEPENDENCY,
                tags.get("artifactId"),
                tags.get("version"),
            )
    else:
        yield from _requirements(text.split("\n"))


def _pyproject(document: dict[str, Any]) -> _Declared:
    poetry = document.get("tool", {}).get("poetry", {})
    project = document.get("project", poetry)
    yield EntryKind.PACKAGE, project.get("name"), project.get("description")
    yield from _named(EntryKind.PROGRAM, project.get("scripts"))
    yield from (found for found in _tables(poetry, "dependencies") if found[1] != "python")
    extras = (
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
    )
    yield from _requirements(document.get("project", {}).get("dependencies", []))
    for group in extras:
        yield from _requirements([item for item in group if isinstance(item, str)], EntryKind.DEVELOPMENT)


def _tables(manifest: dict[str, Any], *names: str) -> _Declared:
    for table in names:
        for name, wanted in manifest.get(table, {}).items():
            yield (
                EntryKind.DEVELOPMENT if re.match("dev|build", table) else EntryKind.DEPENDENCY,
                name,
                wanted.get("version") if isinstance(wanted, dict) else wanted,
            )


def _requirements(lines: Sequence[str], kind: EntryKind = EntryKind.DEPENDENCY) -> _Declared:
    yield from ((kind, match[1], match[2]) for match in map(_REQUIREMENT.match, lines) if match)


def _named(kind: EntryKind, table: object) -> _Declared:
    if isinstance(table, dict):
        yield from ((kind, name, detail) for name, detail in table.items())
