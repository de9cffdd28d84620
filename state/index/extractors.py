"""The built-in extractors: what manifests declare, and what a document is about."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any

from ctx_tui.state.extensions import File, Observation
from ctx_tui.state.index import file_kinds
from ctx_tui.state.repo.text import fenced_lines, one_line, shorten

DEVELOPMENT = "dev-dependency"
"""Also an optional one."""
MALFORMED = "malformed-manifest"

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)(?:\[[^\]]*\])?\s*([<>=!~][^;#]*)?(?:$|[;#@])")

_Declared = Iterator[tuple[str, object, object]]
"""Kind, name and detail, as the manifest has them."""


class Manifests:
    def extract(self, file: File) -> Sequence[Observation]:
        if file_kinds.role_of(file.path) != file_kinds.MANIFEST:
            return []
        found = []
        try:
            for kind, name, detail in _declared(posixpath.basename(file.path), file.text):
                if isinstance(name, str) and name:
                    line = file.text.count("\n", 0, max(file.text.find(name), 0)) + 1
                    found.append(
                        Observation(kind, name, detail.strip() if isinstance(detail, str) else "", line)
                    )
        except (ValueError, TypeError, AttributeError, RecursionError):
            found.append(Observation(MALFORMED, posixpath.basename(file.path)))
        return found


def _declared(name: str, text: str) -> _Declared:
    if name == "package.json":
        package = json.loads(text)
        yield "package", package.get("name"), package.get("description")
        yield from _tables(package, "dependencies", "peerDependencies", "devDependencies")
    elif name == "Cargo.toml":
        cargo = tomllib.loads(text)
        yield "package", cargo.get("package", {}).get("name"), cargo.get("package", {}).get("description")
        for table in (cargo, cargo.get("workspace", {})):
            yield from _tables(table, "dependencies", "dev-dependencies", "build-dependencies")
    elif name == "pyproject.toml":
        yield from _pyproject(tomllib.loads(text))
    elif name == "go.mod":
        yield from (("package", module, "") for module in re.findall(r"(?m)^module\s+(\S+)", text))
        direct = re.findall(r"(?m)^(?:require|\s)\s*([\w./~-]+) (v\S+)$", text)
        yield from (("dependency", module, version) for module, version in direct)
    elif name == "pom.xml":
        for block in re.findall(r"(?s)<dependency>(.{0,2000}?)</dependency>", text):
            tags = dict(re.findall(r"<(artifactId|version|scope)>([^<]*)", block)[::-1])
            yield (
                DEVELOPMENT if tags.get("scope") == "test" else "dependency",
                tags.get("artifactId"),
                tags.get("version"),
            )
    else:
        yield from _requirements(text.split("\n"))


def _pyproject(document: dict[str, Any]) -> _Declared:
    poetry = document.get("tool", {}).get("poetry", {})
    project = document.get("project", poetry)
    yield "package", project.get("name"), project.get("description")
    yield from (found for found in _tables(poetry, "dependencies") if found[1] != "python")
    extras = (
        *project.get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
    )
    yield from _requirements(document.get("project", {}).get("dependencies", []))
    for group in extras:
        yield from _requirements([item for item in group if isinstance(item, str)], DEVELOPMENT)


def _tables(manifest: dict[str, Any], *names: str) -> _Declared:
    for table in names:
        for name, wanted in manifest.get(table, {}).items():
            yield (
                DEVELOPMENT if re.match("dev|build", table) else "dependency",
                name,
                wanted.get("version") if isinstance(wanted, dict) else wanted,
            )


def _requirements(lines: Sequence[str], kind: str = "dependency") -> _Declared:
    yield from ((kind, match[1], match[2]) for match in map(_REQUIREMENT.match, lines) if match)


class Documents:
    def extract(self, file: File) -> Sequence[Observation]:
        is_document = file_kinds.role_of(file.path) in (
            file_kinds.DOC,
            file_kinds.DECISION,
            file_kinds.TICKET,
        )
        return [summary_of(file)] if is_document else []


def summary_of(file: File) -> Observation:
    """The title and first paragraph. Of a decision record, the paragraph that states the decision."""
    body = re.sub(r"(?s)\A---\n.*?\n---\n|<!--.*?-->", "", file.text[:20_000]).split("\n")
    fenced = fenced_lines(body)
    text = "\n".join("" if number in fenced else line for number, line in enumerate(body))
    heading = re.search(r"(?m)^#{1,3} +(.+)|^(\w.*)\n[=-]{3,}$", text)
    decided = file_kinds.is_decision(file.path) and re.search(r"(?mi)^#+ *decision(?: outcome)?\W*$", text)
    prose = re.sub(r"(?m)^#.*|^.*\n[=-]{3,}$", "", text[decided.end() if decided else 0 :])
    paragraphs = (
        one_line(re.sub(r"!?\[([^\]]{0,200}+)\]\([^)]{0,500}+\)", r"\1", p))
        for p in re.split(r"\n\s*\n", prose)
        if re.match(r"\s*[*_`]*\w", p)
    )
    first = next((p for p in paragraphs if " " in p and not re.match(r"(?i)\W*(date|status)\W*:", p)), "")
    title = one_line(heading[1] or heading[2]) if heading else posixpath.basename(file.path)
    return Observation("summary", shorten(title, 200), shorten(first, 700))


def decision_status(text: str) -> str:
    """What a decision record says of itself, if that is anything but that it stands."""
    words = "proposed|draft|rejected|superseded|deprecated|withdrawn"
    stated = re.search(rf"(?im)^\W{{0,6}}status\W{{1,12}}({words})", text[:5000])
    return stated[1].lower() if stated else ""
