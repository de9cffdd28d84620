"""A repository's graph, as it stands against the code now and not as it was last extracted."""

import hashlib
import os
import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ctx_tui.state.code.imports import ImportResolver, imported
from ctx_tui.state.code.languages import SymbolKind, language_of
from ctx_tui.state.code.resolve import is_test_path
from ctx_tui.state.code.source import Source
from ctx_tui.state.graph.descriptors import (
    Node,
    has_authored,
    merged,
    nodes_of,
    parse_descriptor,
    without_source,
)
from ctx_tui.state.graph.extract import extract, module_id
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.tree import Checkout

FOLDER = "system_docs/graph"


def _sha256(path: str, data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _class_names(path: str, data: bytes) -> frozenset[str]:
    return frozenset(
        symbol.names[-1] for symbol in Source(path, data).symbols if symbol.kind == SymbolKind.CLASS
    )


class Graph:
    def __init__(self, tree: Checkout, install: str, root: str | None = None) -> None:
        """`root` is the folder that ids are counted from. An existing graph has its own."""
        self._tree, self._install, self._given_root = tree, install, root
        self.folder = posixpath.join(install, FOLDER)
        self.problems: list[Problem] = []

    @cached_property
    def stored(self) -> dict[str, Json]:
        """Each readable descriptor, by its path."""
        paths = (
            f"{os.path.relpath(folder, self._tree.root)}/{name}"
            for folder, _, names in os.walk(self._tree.root / self.folder)
            for name in names
            if name.endswith(".json") and name != "_package_candidates.json"
        )
        parsed = (
            (path, self._tree.parsed_or_report(path, parse_descriptor, self.problems))
            for path in sorted(paths)
        )
        return {path: descriptor for path, descriptor in parsed if descriptor}

    @cached_property
    def layout(self) -> tuple[str, str]:
        """The root, and how descriptors spell it: Context Compass keeps only its last name."""
        relative = {path: self._relative(path, descriptor) for path, descriptor in self.stored.items()}
        spellings = Counter(
            self.stored[path]["source"].removesuffix(name).rstrip("/") for path, name in relative.items()
        )
        if not spellings:
            root = (
                self._given_root
                if self._given_root is not None
                else ("src" if self._tree.kind("src") == "folder" else "")
            )
            return root, root
        spelled, samples = spellings.most_common(1)[0][0], list(relative.values())[:20]

        def found(root: str) -> int:
            return sum(self._tree.kind(posixpath.join(root, name)) == "file" for name in samples)

        if self._given_root is not None or found(spelled):
            return spelled if self._given_root is None else self._given_root, spelled
        nested = sorted(folder for folder in self._tree.listing().folders if folder.endswith(f"/{spelled}"))
        return max((spelled, *nested, ""), key=found), spelled

    def _relative(self, path: str, descriptor: Json) -> str:
        suffix = posixpath.splitext(str(descriptor["source"]))[1]
        return path[len(self.folder) + 1 :].removesuffix(".json").removesuffix(suffix) + suffix

    def source_of(self, path: str) -> str:
        return posixpath.join(self.layout[0], self._relative(path, self.stored[path]))

    def descriptor_for(self, source: str) -> str:
        """Only Python's drop their suffix, so that `a.py` and `a.ts` do not collide."""
        return f"{self.folder}/{self._from_root(source).removesuffix('.py')}.json"

    def _from_root(self, source: str) -> str:
        return source.removeprefix(f"{self.layout[0]}/")

    def sources(self) -> list[str]:
        """What belongs in the graph: the code under its root that we parse, less tests and the install."""
        inside, privacy = f"{self.layout[0]}/".lstrip("/"), Privacy(self._tree)
        code = (path for path in self._tree.listing().paths if path.startswith(inside) and language_of(path))
        foreign = (f"{self._install}/", "node_modules/", "dist/", "third_party/")
        return sorted(
            p
            for p in code
            if not (is_test_path(p[len(inside) :]) or p.startswith(foreign) or privacy.reason(p))
        )

    def current(self, path: str) -> tuple[Json, bool]:
        """A stored descriptor brought up to date, and whether that was possible."""
        old, source = self.stored[path], self.source_of(path)
        try:
            digest = self._tree.parsed(source, _sha256)
        except BadFile:
            return old, False
        if digest is None:
            return without_source(old), True
        new = None if digest == old.get("source_sha256") else self.extracted(source, old)
        return (merged(new, old), True) if new else (old, digest == old.get("source_sha256"))

    def extracted(self, source: str, old: Json | None = None) -> Json | None:
        """None if the file cannot be parsed, or has errors that could be hiding one of its classes."""
        data = self._tree.read(source) or b""
        parsed, relative = Source(source, data), self._from_root(source)
        targets = [self._resolver.target(source, name) for name in imported(source, "\n".join(parsed.lines))]

        def find(name: str) -> str:
            beside = (
                [posixpath.dirname(source)] if source.endswith((".go", ".java")) else ""
            )  # these need no import
            for target in dict.fromkeys(filter(None, (*targets, *beside))):
                for other in filter(language_of, self._tree.listing().by_folder.get(target, [target])):
                    if name in (self._tree.parsed_or_report(other, _class_names, []) or ()):
                        return f"{module_id(self._from_root(other))}.{name}"
            return ""

        if parsed.language is None:
            return None
        new = extract(parsed, data, posixpath.join(self.layout[1], relative), relative, find)
        lost = (node for key, node in (old["nodes"] if old else {}).items() if key not in new["nodes"])
        return None if parsed.has_errors and any(parsed.mentions(str(n.get("label"))) for n in lost) else new

    @cached_property
    def _resolver(self) -> ImportResolver:
        return ImportResolver(self._tree, self._tree.listing().paths)

    def nodes(self, area: str = "", *, described_only: bool = False) -> Iterator[Node]:
        """Those of every descriptor, then those of the code that has none yet. `area` is a file or folder."""
        stored = (
            self.source_of(p) for p, found in self.stored.items() if not described_only or has_authored(found)
        )
        for source in dict.fromkeys((*stored, *(() if described_only else self.sources()))):
            if not area or f"{source}/".startswith(f"{area}/"):
                yield from self.nodes_in(source)

    def nodes_in(self, source: str) -> list[Node]:
        path = self.descriptor_for(source)
        descriptor, is_current = self.current(path) if path in self.stored else (self.extracted(source), True)
        return list(nodes_of(descriptor, source, path, is_current=is_current)) if descriptor else []
