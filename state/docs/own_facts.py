"""Our own auto-blocks: real packages, their entry points and dependencies, and no file counts."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ctx_tui.state.code.languages import Family, language_name
from ctx_tui.state.code.manifests import PROJECT_FILES, EntryKind
from ctx_tui.state.docs.scan import ImportIndex, Scan
from ctx_tui.state.docs.slate_facts import command_groups, read_order

MARK = "<!-- facts: ctx-tui 1 -->"

_MANIFESTS = (*PROJECT_FILES, "build.gradle")
_CONTAINERS = ("src", "packages", "apps", "crates", "libs", "services", "cmd", "internal", "pkg")
_NOT_PACKAGES = ("docs", "doc", "node_modules", "vendor", "third_party", "context_compass")
_SAMPLE_FOLDERS = frozenset(("test", "tests", "fixtures", "testdata", "examples"))
_ENTRY_FILES = re.compile(r"(__main__|main|cli|index|lib)\.\w+|App\.tsx|\w*Application\.java")


@dataclass
class _Package:
    folder: str
    languages: Counter[str] = field(default_factory=Counter)
    folders: list[str] = field(default_factory=list)
    entry_files: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.folder or '.'}/"

    @property
    def language(self) -> str:
        return min(self.languages, key=lambda name: (-self.languages[name], name))


def _listed(names: Iterable[str]) -> str:
    return ", ".join("`" + re.sub(r"[`|\r\n]", "?", name) + "`" for name in names) or "—"


class OwnFacts:
    def __init__(self, scan: Scan, imports: ImportIndex) -> None:
        self._scan, self._imports = scan, imports

    def block(self, name: str) -> str:
        writers = {"architecture": self._architecture, "modules": self._modules, "workflows": self._workflows}
        return "\n".join([MARK, *writers[name]()]).strip() if name in writers else read_order()

    @cached_property
    def _projects(self) -> set[str]:
        """Folders below the root that have a manifest of their own."""
        by_stem = self._scan.listing.by_stem
        paths = (
            p
            for name in _MANIFESTS
            for p in by_stem.get(name.partition(".")[0], ())
            if p.endswith(f"/{name}")
        )
        return {posixpath.dirname(path) for path in paths if _SAMPLE_FOLDERS.isdisjoint(path.split("/"))}

    def _home_of(self, folder: str) -> str:
        """The package that a folder belongs to."""
        parts = folder.split("/")
        ancestors = ("/".join(parts[:depth]) for depth in range(len(parts), 0, -1))
        if project := next((ancestor for ancestor in ancestors if ancestor in self._projects), None):
            return project
        return "/".join(parts[: 2 if parts[0] in _CONTAINERS else 1])

    @property
    def _packages(self) -> dict[str, _Package]:
        return self._scan.listing.derived("packages", self._find_packages)

    def _find_packages(self) -> dict[str, _Package]:
        packages: dict[str, _Package] = {}
        for folder, paths in self._scan.listing.by_folder.items():
            code = {path: language for path in paths if (language := language_name(path))}
            if not code or folder.startswith(".") or folder.partition("/")[0] in _NOT_PACKAGES:
                continue
            home = self._home_of(folder)
            package = packages.setdefault(home, _Package(home))
            package.folders.append(folder)
            package.languages.update(code.values())
            if folder[len(home) :].count("/") <= 2 or "Java" in code.values():
                package.entry_files += [
                    path for path in code if _ENTRY_FILES.fullmatch(path.rpartition("/")[2])
                ]
        return dict(sorted(packages.items()))

    def _declared(self, folder: str, kind: EntryKind, files: Iterable[str] = PROJECT_FILES) -> dict[str, str]:
        found = (self._scan.declared(posixpath.join(folder, file), kind) for file in files)
        return {name: detail for names in found for name, detail in names.items()}

    def _entry_points(self, package: _Package) -> list[str]:
        declared = self._declared(package.folder, EntryKind.PROGRAM)
        root_scripts = self._scan.declared("pyproject.toml", EntryKind.PROGRAM)
        own = (
            name
            for name, target in root_scripts.items()
            if re.split("[.:]", str(target))[0] == posixpath.basename(package.folder)
        )
        files = sorted(package.entry_files, key=lambda path: (path.count("/"), path))[:3]
        return list(dict.fromkeys([*declared, *own, *files]))

    @cached_property
    def _import_names(self) -> dict[tuple[str, str], str]:
        """The package behind each name that code can import, by language family."""
        names: dict[tuple[str, str], str] = {}
        for home, package in self._packages.items():
            if "Python" in package.languages:
                inner = (f[len(home) + 1 :].removeprefix("src/").partition("/")[0] for f in package.folders)
                for name in (
                    inner if home in self._projects else (posixpath.basename(home), home.replace("/", "."))
                ):
                    names[Family.PYTHON, name] = home
            for name in self._declared(home, EntryKind.PACKAGE, ["package.json"]):
                names[Family.SCRIPT, name] = home
            crates = self._declared(home, EntryKind.PACKAGE, ["Cargo.toml"])
            for name in crates or [f"crate::{posixpath.basename(home)}"]:
                names[Family.RUST, name.replace("-", "_")] = home
            modules = [
                (root, name)
                for root in ("", home)
                for name in self._declared(root, EntryKind.PACKAGE, ["go.mod"])
            ]
            for folder in package.folders:
                names[Family.JAVA, folder.partition("java/")[2].replace("/", ".")] = home
                for root, module in modules:
                    names[Family.GO, f"{module}/{folder[len(root) :].strip('/')}".rstrip("/")] = home
        return names

    def _uses(self, package: _Package) -> list[str]:
        homes = {
            self._home_of_import(folder, family, name)
            for folder in package.folders
            for family, names in self._imports.of(folder).items()
            for name in names
        }
        return [
            other.label for home, other in self._packages.items() if home in homes and other is not package
        ]

    def _home_of_import(self, folder: str, family: str, name: str) -> str | None:
        """By the longest leading part of the name that a package answers to."""
        if family == Family.SCRIPT and name.startswith("."):
            target = posixpath.normpath(posixpath.join(folder, name))
            return self._home_of(
                target if target in self._scan.listing.folders else posixpath.dirname(target)
            )
        parts = [name[: mark.start()] for mark in re.finditer(r"(?<=.)(?:[./]|::|$)", name)]
        keys = [(family, part) for part in ([name] if family == Family.GO else reversed(parts))]
        return next((self._import_names[key] for key in keys if key in self._import_names), None)

    def _architecture(self) -> list[str]:
        uses = ((package, self._uses(package)) for package in self._packages.values())
        inner = [f"- {_listed([package.label])} → {_listed(used)}" for package, used in uses if used]
        needs = (
            (folder, sorted(self._declared(folder, EntryKind.DEPENDENCY)))
            for folder in ("", *sorted(self._projects))
        )
        outer = [
            f"- {_listed([f'{folder}/']) if folder else 'Root'}: {_listed(names)}"
            for folder, names in needs
            if names
        ]
        return [
            *("## Packages", "", _listed(package.label for package in self._packages.values()), ""),
            *("## Imports between packages", "", *(inner or ["_None found._"]), ""),
            *("## Outside dependencies", "", *(outer or ["_None declared._"])),
        ]

    def _modules(self) -> list[str]:
        rows = (
            f"| {_listed([p.label])} | {p.language} | {_listed(self._entry_points(p))} |"
            for p in self._packages.values()
        )
        return ["| Package | Language | Entry points |", "| --- | --- | --- |", *rows]

    def _workflows(self) -> list[str]:
        scan, has = self._scan, self._scan.listing.members.__contains__
        justfile = "".join(scan.text(name) for name in ("justfile", "Justfile", ".justfile"))
        runner = "pnpm" if has("pnpm-lock.yaml") else "yarn" if has("yarn.lock") else "npm"
        uv = has("uv.lock") or "[tool.uv" in scan.text("pyproject.toml")
        has_tests = has("pyproject.toml") and not {"test", "tests"}.isdisjoint(scan.listing.folders)
        python = [*scan.declared("pyproject.toml", EntryKind.PROGRAM), *(["pytest"] if has_tests else [])]
        rules = re.findall(r"(?m)^([A-Za-z0-9][\w. -]*):(?!:*=)", scan.text("Makefile"))
        recipes = re.findall(r"(?m)^@?([A-Za-z][\w-]*)[^:\n]*:(?!=)", justfile)
        return command_groups(
            {
                "make": [f"make {target}" for target in dict.fromkeys(" ".join(rules).split())],
                "just": [f"just {recipe}" for recipe in dict.fromkeys(recipes)],
                runner: [
                    f"{runner} run {script}" for script in scan.declared("package.json", EntryKind.SCRIPT)
                ],
                "uv": ["uv sync", *(f"uv run {command}" for command in python)] if uv else [],
                "python": [] if uv else python,
                "cargo": ["cargo build", "cargo test", *(["cargo run"] if has("src/main.rs") else [])]
                if has("Cargo.toml")
                else [],
                "go": ["go build ./...", "go test ./..."] if has("go.mod") else [],
                "maven": ["mvn test", "mvn package"] if has("pom.xml") else [],
                "docker": ["docker compose up"]
                if any(has(f"{n}compose.{e}") for n in ("", "docker-") for e in ("yml", "yaml"))
                else [],
                "CI": scan.workflow_files(),
            }
        ) or ["_No commands found._"]
