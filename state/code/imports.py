"""What a source file imports, and which files of the repository those are."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from ctx_tui.state.code.languages import Family, family_of
from ctx_tui.state.code.manifests import EntryKind, names_in
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Tree

_FRONT_STEMS = ("__init__", "index", "mod", "lib")
_PYTHON = re.compile(r"\n[ \t]*+(?:from[ \t]++([\w.]++)[ \t]++)?import[ \t]++(\([^)]{0,4000}\)|[^\n#;]+)")
_SCRIPT = re.compile(r"""(?:from|import|require)[ \t]*+\(?[ \t]*+['"]([^'"\s]+)['"]""")
_GO = re.compile(r'\nimport\s*(\([^)]{0,8000}\)|(?:[\w.]+ )?"[^"\n]+")')
_RUST = re.compile(r"\n[ \t]*(?:pub(?:\(\w+\))? )?(?:use ([^;]{1,4000})|mod (\w+));")
_JAVA = re.compile(r"\nimport (?:static )?([\w.]*\w)")
_C = re.compile(r'#[ \t]*include[ \t]*"([^"\n]+)"')


def imported(path: str, text: str) -> list[str]:
    """Each import as the file spells it. `from a import b` gives `a.b`, since `b` may be a module."""
    family, text = family_of(path), f"\n{text}"
    found: Iterable[str] = ()
    if family is Family.PYTHON:
        found = (name for match in _PYTHON.findall(text) for name in _python_names(*match))
    elif family is Family.GO:
        found = (name for group in _GO.findall(text) for name in re.findall(r'"([^"\n]+)"', group))
    elif family is Family.RUST:
        found = (name for use, mod in _RUST.findall(text) for name in _rust_paths(use or f"self::{mod}"))
    elif family:
        found = {Family.SCRIPT: _SCRIPT, Family.JAVA: _JAVA, Family.C: _C}[family].findall(text)
    return list(dict.fromkeys(found))


def _python_names(module: str, names: str) -> Iterator[str]:
    prefix = module + ("." if module.strip(".") else "")
    for item in re.sub(r"#.*|[()\\]", "", names).split(","):
        if match := re.fullmatch(r"([\w.]++|\*)(?:\s++as\s++\w+)?", item.strip()):
            yield prefix + match[1]


def _rust_paths(use: str) -> Iterator[str]:
    """`a::{b, c::d}` gives `a::b` and `a::c::d`."""
    prefixes = [""]
    for name, mark in re.findall(
        r"(?<![\w:])([\w:]*+)(?:\*| as \w++)?\s*+([{},]|$)", re.sub(r"//.*", "", use)
    ):
        if mark == "{":
            prefixes.append(prefixes[-1] + name)
            continue
        if name:
            yield (prefixes[-1] + name).removesuffix("::self").rstrip(":")
        if mark == "}" and prefixes[1:]:
            prefixes.pop()


def _module_of(path: str) -> str:
    """The path that an import spells: no suffix, and a package's front file stands for its folder."""
    folder, _, stem = path.rpartition(".")[0].removesuffix(".d").rpartition("/")
    return folder if stem in _FRONT_STEMS else posixpath.join(folder, stem)


def affects_other_imports(path: str) -> bool:
    """Whether adding or removing this file can change imports that do not spell its name."""
    name = posixpath.basename(path)
    return name == "go.mod" or name.partition(".")[0] in _FRONT_STEMS


class ImportResolver:
    """Finds files by the end of their path, so that it needs no knowledge of source roots."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self._tree, self._paths = tree, frozenset(paths)
        self._known: dict[tuple[Family | None, str, str], str] = {}

    def target(self, path: str, spelled: str) -> str:
        """The file that `path` imports, or in Go the folder. "" for what lies outside the repository."""
        family = family_of(path)
        key = family, path if family is Family.RUST else posixpath.dirname(path), spelled
        if key not in self._known:
            self._known[key] = self._find(family, path, spelled)
        return self._known[key] if self._known[key] != path else ""

    def _find(self, family: Family | None, path: str, spelled: str) -> str:
        folder = posixpath.dirname(path)
        if spelled.startswith("/"):
            return spelled[1:] if spelled[1:] in self._paths else ""
        if family is Family.PYTHON:
            return self._python(folder, spelled)
        if family is Family.RUST:
            return self._rust(path, spelled.split("::"))
        if family is Family.GO:
            homes = (
                posixpath.join(root, spelled[len(name) + 1 :])
                for name, root in self._go_modules
                if f"{spelled}/".startswith(f"{name}/")
            )
            return next((home for home in map(posixpath.normpath, homes) if home in self._go_packages), "")
        if family is Family.JAVA:
            parts = spelled.split(".")
            return self._ending(family, folder, parts) or self._ending(family, folder, parts[:-1], shortest=2)
        near = posixpath.normpath(posixpath.join(folder, spelled))
        if family is Family.C:
            headers = (
                p
                for p in self._modules[Family.C].get(_last(_module_of(spelled)), ())
                if f"/{p}".endswith(f"/{spelled}")
            )
            return near if near in self._paths else min(headers, default="")
        return self._script(folder, spelled, near) if family else ""

    def _python(self, folder: str, spelled: str) -> str:
        parts, dots = spelled.lstrip(".").split("."), len(spelled) - len(spelled.lstrip("."))
        if dots:
            return self._under(
                Family.PYTHON, posixpath.normpath(posixpath.join(folder, *[".."] * (dots - 1))), parts
            )
        for length in range(len(parts), 0, -1):
            if found := self._ending(Family.PYTHON, folder, parts[:length]):
                root = "/".join(_module_of(found).split("/")[:-length])
                if posixpath.join(root, "__init__.py") not in self._paths:  # `import json` is not `app.json`
                    return found
        return ""

    def _script(self, folder: str, spelled: str, near: str) -> str:
        if spelled.startswith("."):
            return (
                near
                if near in self._paths
                else self._at(Family.SCRIPT, near) or self._at(Family.SCRIPT, _module_of(near))
            )
        parts = spelled.split("/")
        if parts[0] in ("@", "~", "#", "src"):
            return self._ending(Family.SCRIPT, folder, parts[1:])
        workspace = (f"packages/{parts[-1]}/src", f"packages/{parts[-1]}")
        return (
            next(filter(None, (self._at(Family.SCRIPT, home) for home in workspace)), "")
            if spelled[0] == "@"
            else ""
        )

    def _rust(self, path: str, parts: list[str]) -> str:
        crate = f"{path.rpartition('src/')[0]}src" if "src/" in path else posixpath.dirname(path)
        base = crate if parts[0] == "crate" or path.endswith("main.rs") else _module_of(path)
        if parts[0] in ("crate", "self", "super"):
            above = posixpath.normpath(posixpath.join(base, *[".."] * parts.count("super")))
            return self._under(Family.RUST, above, [part for part in parts[1:] if part != "super"])
        crates = (
            self._ending(Family.RUST, crate, [name, "src"]) for name in {parts[0], parts[0].replace("_", "-")}
        )
        other = max(crates, default="")
        return (
            self._under(Family.RUST, _module_of(other), parts[1:])
            if other
            else self._under(Family.RUST, base, parts, shortest=1)
        )

    def _under(self, family: Family, base: str, parts: list[str], shortest: int = 0) -> str:
        """The deepest module that the names lead to: the rest are its members."""
        lengths = range(len(parts), shortest - 1, -1)
        return next(filter(None, (self._at(family, posixpath.join(base, *parts[:n])) for n in lengths)), "")

    def _at(self, family: Family, module: str) -> str:
        module = posixpath.normpath(f"/{module}").removesuffix("/index").lstrip("/")
        return next((p for p in self._modules[family].get(_last(module), ()) if _module_of(p) == module), "")

    def _ending(self, family: Family, folder: str, parts: list[str], shortest: int = 1) -> str:
        """Of the modules whose path ends in these names, the nearest to the importer."""
        if len(parts) < shortest:
            return ""
        tail = "/" + "/".join(parts)
        found = [p for p in self._modules[family].get(parts[-1], ()) if f"/{_module_of(p)}".endswith(tail)]
        return min(found, key=lambda p: (-len(posixpath.commonpath([p, folder])), len(p), p), default="")

    @cached_property
    def _modules(self) -> dict[Family, dict[str, list[str]]]:
        """By family, then by the last name of the module."""
        modules: dict[Family, dict[str, list[str]]] = {family: {} for family in Family}
        for path in sorted(self._paths):
            if family := family_of(path):
                modules[family].setdefault(_last(_module_of(path)), []).append(path)
        return modules

    @cached_property
    def _go_packages(self) -> set[str]:
        return {posixpath.dirname(path) or "." for path in self._paths if path.endswith(".go")}

    @cached_property
    def _go_modules(self) -> list[tuple[str, str]]:
        manifests = (path for path in sorted(self._paths) if posixpath.basename(path) == "go.mod")
        return [
            (name, posixpath.dirname(path))
            for path in manifests
            for name in names_in(path, decode(self._tree.read(path) or b""), EntryKind.PACKAGE)
        ]


def _last(module: str) -> str:
    return module.rpartition("/")[2]
