"""Slate's auto-blocks, byte for byte, quirks included."""

import json
import posixpath
import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from ctx_tui.state.code.languages import Family
from ctx_tui.state.docs.layer import LAYER
from ctx_tui.state.docs.scan import ImportIndex, Scan
from ctx_tui.state.repo.ui_priority import in_turns

_LANGUAGES = {
    "py": "Python",
    "java": "Java",
    "kt": "Kotlin",
    "ts": "TypeScript",
    "tsx": "TypeScript",
    "js": "JavaScript",
    "jsx": "JavaScript",
    "go": "Go",
    "rs": "Rust",
    "rb": "Ruby",
    "c": "C",
    "h": "C",
    "cpp": "C++",
    "cs": "C#",
    "swift": "Swift",
    "sql": "SQL",
    "sh": "Shell",
}
_SCRIPT_IMPORT = r"""(?:\bfrom|\bimport|\bimport\s*\(|\brequire\s*\()\s*['"]([^'"\n]+)['"]"""
_IMPORTS = {
    "py": r"(?m)^[ \t]*(?:import|from)[ \t]+([A-Za-z_]\w*)",
    **dict.fromkeys(("js", "jsx", "ts", "tsx"), _SCRIPT_IMPORT),
}
_HINTS = ("/__main__.py", "/main.py", "/cli.py", "/index.ts", "/main.ts", "/App.tsx", "/Application.java")
_BLURBS = (
    "current focus: what is in flight right now",
    "what the system is and its invariants",
    "where things live",
    "how to build, test, and run",
    "why things are the way they are",
)
_FIRST_LINE = re.compile(
    r"(?m)^(## Read order|## Shape of the repo \(scanned\)|\| Module +\| +Files +\|.*|[_*]No "
    r"build/test commands detected\.[_*]"
    r"|\*\*(make|npm|console scripts|pytest|maven|docker|CI)\*\*)$"
)


def _suffix_of(path: str) -> str:
    return path[path.rfind(".") + 1 :].lower() if "." in path else ""


def imports_as_slate_reads(path: str, text: str) -> list[str]:
    """Of `import os, shop.tax`, Slate sees only `os`."""
    pattern = _IMPORTS.get(_suffix_of(path))
    return re.findall(pattern, text) if pattern else []


def is_visible_to_slate(path: str) -> bool:
    """Slate drops the names that Git quotes."""
    return path.isascii() and path.isprintable() and '"' not in path and "\\" not in path


def facts_start(block: str) -> int | None:
    """Where Slate's facts begin in a block. Text above them, as from `--prose`, is not ours to rewrite."""
    match = _FIRST_LINE.search(block)
    return match.start() if match else None


def without_counts(line: str) -> str:
    """A line of facts less its counts, and less the order that counts and Git's listing decide."""
    line = re.sub(r"(^- |— )\d+ files|\| \d+ \|| \(\d+\)", " ", line)
    return " ".join(sorted(re.split(r"[\s,]+", line))) if "→" not in line else line


def read_order() -> str:
    rows = enumerate(zip(LAYER[1:], _BLURBS, strict=True), 1)
    return "## Read order\n\n" + "\n".join(
        f"{n}. [`{doc.path}`]({doc.path}) — {blurb}" for n, (doc, blurb) in rows
    )


@dataclass
class _Module:
    files: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    hints: list[str] = field(default_factory=list)

    @property
    def language(self) -> str:
        return self.languages.most_common(1)[0][0]


def _quoted(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


class SlateFacts:
    def __init__(self, scan: Scan, imports: ImportIndex) -> None:
        self._scan, self._imports = scan, imports

    @cached_property
    def paths(self) -> list[str]:
        paths = self._scan.listing.paths
        sees_all = self._scan.remembered("slate sees all", lambda: is_visible_to_slate("".join(paths)))
        return paths if sees_all else list(filter(is_visible_to_slate, paths))

    @property
    def _census(self) -> tuple[dict[str, _Module], Counter[str]]:
        return self._scan.listing.derived("census", self._count)

    def _count(self) -> tuple[dict[str, _Module], Counter[str]]:
        """Counters keep the order of first sight, which is how Slate breaks ties."""
        folders: dict[str, _Module] = {}
        languages: Counter[str] = Counter()
        kinds, hints = self._scan.remembered("census", self._tally)
        for top, suffix, number in kinds:
            module = folders.setdefault(top[:-1], _Module())
            module.files += number
            if language := _LANGUAGES.get(_suffix_of(suffix)):
                languages[language] += number
                module.languages[language] += number
        for path in hints:
            folders[path.partition("/")[0]].hints.append(path)
        names = sorted(
            n for n, m in folders.items() if m.languages and n not in ("", "docs", "doc") and n[0] != "."
        )
        return {name: folders[name] for name in names}, languages

    def _tally(self) -> tuple[list[tuple[str, str, int]], list[str]]:
        """How many files each top folder has of each suffix, and the entry points."""
        kinds = Counter(
            [(path[: path.find("/") + 1], path[path.rfind(".") :]) for path in in_turns(self.paths)]
        )
        hints = [path for path in in_turns(self.paths) if path.endswith(_HINTS)]
        return [(top, suffix, number) for (top, suffix), number in kinds.items()], hints

    @property
    def modules(self) -> list[str]:
        return list(self._census[0])

    @cached_property
    def edges(self) -> dict[str, list[str]]:
        modules = self._census[0]
        targets = {top: set[str]() for top in modules}
        for folder in self._scan.remembered("folders", lambda: list(self._scan.listing.by_folder)):
            if (top := folder.partition("/")[0]) in modules:
                imports, found = self._imports.of(folder), targets[top]
                for name in imports.get(Family.PYTHON, ()):
                    found.add(name.partition(".")[0])
                for name in imports.get(Family.SCRIPT, ()):
                    if name[0] == ".":
                        found.add(posixpath.normpath(posixpath.join(folder, name)).partition("/")[0])
        edges = {top: sorted(found & modules.keys() - {top}) for top, found in sorted(targets.items())}
        return {top: names for top, names in edges.items() if names}

    def block(self, name: str) -> str:
        writers = {"architecture": self._architecture, "modules": self._modules, "workflows": self._workflows}
        return "\n".join(writers[name]()).strip() if name in writers else read_order()

    def watches(self, name: str) -> list[str]:
        modules = [f"{module}/**" for module in self.modules]
        manifests = ["package.json", "pyproject.toml", "pom.xml"]
        return {
            "agents": [".slate/**"],
            "architecture": [*modules, "pyproject.toml", "package.json", "pom.xml"],
            "modules": modules or ["**"],
            "workflows": ["Makefile", *manifests, "docker-compose*", "Dockerfile*", ".github/workflows/**"],
        }.get(name, [])

    def _ci(self) -> list[str]:
        paths = filter(is_visible_to_slate, self._scan.workflow_files())
        return sorted(posixpath.splitext(posixpath.basename(path))[0] for path in paths)

    def _architecture(self) -> list[str]:
        modules, languages = self._census
        spoken = (
            ", ".join(f"{name} ({number})" for name, number in languages.most_common(5)) or "none detected"
        )
        lines = ["## Shape of the repo (scanned)", "", f"- {len(self.paths)} files; code languages: {spoken}"]
        if ci := self._ci():
            lines.append(f"- CI workflows: {', '.join(ci)}")
        for name, module in modules.items():
            hints = f" — entry points: {_quoted(module.hints[:3])}" if module.hints else ""
            lines.append(f"- `{name}/` — {module.files} files, mostly {module.language}{hints}")
        edges = [f"- `{top}/` → {_quoted([f'{n}/' for n in names])}" for top, names in self.edges.items()]
        return [
            *lines,
            "",
            "## Module boundaries (scanned)",
            "",
            *(edges or ["- _no cross-module imports detected_"]),
        ]

    def _modules(self) -> list[str]:
        return [
            "| Module | Files | Primary language | Entry hints |",
            "|--------|-------|------------------|-------------|",
            *(
                f"| `{name}/` | {module.files} | {module.language} | {_quoted(module.hints[:3]) or '—'} |"
                for name, module in self._census[0].items()
            ),
        ]

    def _manifest(self, path: str) -> object:
        """None if it is absent or does not parse."""
        if path not in self._scan.listing.members:
            return None
        try:
            return (json.loads if path.endswith(".json") else tomllib.loads)(self._scan.text(path))
        except (ValueError, RecursionError):
            return None

    def _workflows(self) -> list[str]:
        scan, project = self._scan, self._manifest("pyproject.toml")
        has_tests = project is not None and scan.remembered(
            "tests", lambda: any(p.startswith("test/") or "/tests/" in f"/{p}" for p in self.paths)
        )
        has_compose = scan.remembered(
            "compose", lambda: any(p.startswith("docker-compose") for p in self.paths)
        )
        targets = dict.fromkeys(re.findall(r"(?m)^([A-Za-z0-9_.-]+):(?!=)", scan.text("Makefile")))
        groups = {
            "make": [f"make {target}" for target in targets if target != ".PHONY"],
            "npm": [f"npm run {script}" for script in _table_in(self._manifest("package.json"), "scripts")],
            "console scripts": list(_table_in(project, "project", "scripts")),
            "pytest": ["pytest"] if has_tests else [],
            "maven": ["mvn test", "mvn package"] if "pom.xml" in scan.listing.members else [],
            "docker": ["docker compose up -d"] if has_compose else [],
            "CI": [f".github/workflows/{stem}.yml" for stem in self._ci()],
        }
        return command_groups(groups) or ["_No build/test commands detected._"]


def _table_in(manifest: object, *keys: str) -> dict[str, object]:
    for key in keys:
        manifest = manifest.get(key) if isinstance(manifest, dict) else None
    return manifest if isinstance(manifest, dict) else {}


def command_groups(groups: dict[str, list[str]]) -> list[str]:
    filled = ((name, commands) for name, commands in groups.items() if commands)
    return [
        line for name, commands in filled for line in (f"**{name}**", *(f"- `{c}`" for c in commands), "")
    ]
