"""Judge every doc of a checkout by content."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from datetime import UTC, datetime

from ctx_tui.state.code.imports import imported
from ctx_tui.state.code.pin import State
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs import stamps
from ctx_tui.state.docs.baseline import RULES
from ctx_tui.state.docs.discover import find_docs
from ctx_tui.state.docs.facts import Facts, is_slates
from ctx_tui.state.docs.layer import BY_PATH, LAYER, LayerDoc, Page, has_layer
from ctx_tui.state.docs.model import Doc, Freshness
from ctx_tui.state.docs.scan import ImportIndex, Scan
from ctx_tui.state.docs.section_index import (
    SUFFIX,
    IndexKind,
    SectionIndex,
    index_path,
    parse_index,
    proof_of,
    read_index,
    staleness,
)
from ctx_tui.state.docs.slate_facts import imports_as_slate_reads
from ctx_tui.state.docs.statement_check import StatementChecker
from ctx_tui.state.docs.statements import Statement, find_statements
from ctx_tui.state.docs.vouches import DocVouches, read_vouches
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.tree import Checkout, Listing, normalise
from ctx_tui.state.repo.workspace import Workspace


class Judge:
    """Long-lived: after `notice`, only what the changed files touch is worked out again."""

    def __init__(self, workspace: Workspace, tree: Checkout) -> None:
        self.tree = tree
        self._cache = Cache(workspace, f"docs-{digest([str(tree.root)])[:8]}", worth_saving=200)
        self._imports = ImportIndex(tree, self._cache, "imports", imported)
        self._slates_imports = ImportIndex(tree, self._cache, "slate's imports", imports_as_slate_reads)
        self.checker = StatementChecker(tree, self._cache)
        self._found: tuple[Listing, Config, list[str]] | None = None

    def notice(self, changed: Iterable[str] | None) -> None:
        """`changed` holds repo-relative paths. None means that anything, HEAD included, may have changed."""
        self._imports.notice(changed)
        self._slates_imports.notice(changed)
        if changed is None:
            self.checker = StatementChecker(self.tree, self._cache)

    def facts(self, adding: Sequence[str] = ()) -> Facts:
        pages = (self.tree.parsed_or_report(doc.path, Page.parse, []) for doc in LAYER[2:5])
        return Facts(
            Scan(self.tree, self._cache, adding),
            self._imports,
            self._slates_imports,
            slate_layer=any(p and is_slates(p) for p in pages),
        )

    def paths(self, config: Config) -> list[str]:
        """The layer in read order, then the other docs. A symlink and its target are one doc."""
        listing = self.tree.listing()
        if self._found is None or self._found[0] is not listing or self._found[1] != config:
            self._found = listing, config, find_docs(listing, config)
        unique: dict[str, str] = {}
        layer = list(BY_PATH) if has_layer(self.tree) else []
        others = sorted(self._found[2], key=lambda path: os.path.islink(self.tree.root / path))
        for path in (*layer, *others, *self.indexes(config)):
            if (real := self.tree.real(path)) or path in layer:
                unique.setdefault(real or path, path)
        return list(unique.values())

    def indexes(self, config: Config) -> list[str]:
        """Section indexes count wherever they lie, unless they are excluded."""
        listing = self.tree.listing()
        named = listing.derived("indexes", lambda: [path for path in listing.paths if path.endswith(SUFFIX)])
        found = find_docs(Listing(named), replace(config, docs_include=("*",))) if named else []
        return [path for path in found if self.tree.parsed_or_report(path, parse_index, [])]

    def select(self, config: Config, names: Sequence[str], start: str = "") -> list[str]:
        """The paths of docs given by name or path. Any Markdown file may be named."""
        known = {doc.name: doc.path for doc in LAYER} if has_layer(self.tree) else {}
        by_real = {self.tree.real(path): path for path in self.paths(config)}
        paths = []
        for name in names:
            spellings = (
                normalise(os.path.relpath(self.tree.root / base / name, self.tree.root))
                for base in (start, "")
            )
            files = (p for p in spellings if p and (self.tree.kind(p) == "file" or p in known.values()))
            path = known.get(name) or next(files, None)
            if path is None:
                raise UsageError(f"There is no doc {name}. `ctx-tui docs status` lists them.")
            paths.append(by_real.get(self.tree.real(path), path))
        return list(dict.fromkeys(paths))

    def judge(
        self, paths: Iterable[str], problems: list[Problem], pause: Callable[[], object] = tuple
    ) -> tuple[Doc, ...]:
        unreadable: list[Problem] = []
        vouches, facts, layered = read_vouches(self.tree, unreadable), self.facts(), has_layer(self.tree)
        problems += unreadable
        docs = []
        for path in paths:
            pause()
            layer = BY_PATH.get(path) if layered else None
            try:
                doc = self._judge(path, layer, vouches.get(path, DocVouches()), facts)
            except Refusal as error:
                doc = Doc(path, Freshness.NEEDS_VERIFICATION, f"cannot be checked: {error}", layer)
            if unreadable and doc.statements and doc.status is Freshness.FRESH:
                reason = f"{unreadable[0].path} is unreadable, and may hold a later vouch"
                doc = replace(doc, status=Freshness.NEEDS_VERIFICATION, reason=reason)
            docs.append(doc)
        self._cache.save()
        return tuple(docs)

    def statements(self, path: str, page: Page) -> list[Statement]:
        lines = page.human_lines()
        version = digest([RULES, *lines])
        known = self._cache.get(f"statements {path}", version)
        if known is None:
            known = [astuple(statement) for statement in find_statements(lines)]
            self._cache.put(f"statements {path}", version, known, work=len(lines) // 50)
        return [
            Statement(text, section, start, end, tuple(map(tuple, refs)))
            for text, section, start, end, refs in known
        ]

    def _judge(self, path: str, layer: LayerDoc | None, vouches: DocVouches, facts: Facts) -> Doc:
        if index := read_index(self.tree, path):
            return self._judge_index(path, index)
        if (index := read_index(self.tree, index_path(path))) and index.kind != IndexKind.AUTHORED:
            return Doc(path, Freshness.UNCHECKED, "is generated")
        page = self.tree.parsed(path, Page.parse)
        if page is None:
            return Doc(
                path, Freshness.NEEDS_VERIFICATION, "is missing; `ctx-tui docs init` restores it", layer
            )
        checked = (self.checker.check(path, statement, vouches) for statement in self.statements(path, page))
        statements = tuple(statement for statement in checked if statement.verdicts)
        has_facts = layer is not None and layer.generated and page.block is not None and not page.damage
        has_facts = has_facts and not self.checker.is_sparse
        wrong, missing = facts.wrong_lines(layer.name, page) if layer and has_facts else ([], [])
        doc = Doc(path, Freshness.FRESH, "", layer, statements, tuple(wrong), tuple(missing))
        status, reason = _conclusion(doc, self._damage(page, layer, facts))
        diff = facts.diff(layer.name, page) if layer and doc.needs_sync else ""
        return replace(
            doc,
            status=status,
            reason=reason,
            facts_diff=diff,
            since=self._doubted_since(doc) if status is Freshness.STALE else None,
        )

    def _judge_index(self, path: str, index: SectionIndex) -> Doc:
        proof = self.tree.parsed(index.document, proof_of)
        if not (reason := staleness(index, proof)):
            return Doc(path, Freshness.FRESH, f"its proof matches {index.document}", indexed=index.document)
        since = self._doubted_since(Doc(index.document, Freshness.STALE, ""))
        return Doc(path, Freshness.STALE, reason, since=since, indexed=index.document if proof else "")

    def _doubted_since(self, doc: Doc) -> datetime | None:
        """An estimate: when the doc, or anything that it is doubted for, was last touched."""
        cited = (verdict.pin.path for statement in doc.suspects for verdict in statement.suspect)
        places = [
            self.tree.root / path
            for path in (doc.path, *cited, *(self.tree.names(".") if doc.needs_sync else ()))
        ]
        moments = []
        for place in (place for place in places if place.name not in (".git", ".ctx", "context_compass")):
            with suppress(OSError):
                moments.append(
                    next((near for near in (place, *place.parents) if near.exists()), place).stat().st_mtime
                )
        return datetime.fromtimestamp(max(moments), UTC) if moments else None

    def _damage(self, page: Page, layer: LayerDoc | None, facts: Facts) -> str:
        if layer is None:
            return page.damage if page.conflict else ""
        if page.damage:
            return page.damage
        if "slate_doc" not in page.keys or (layer.generated and page.block is None):
            return "has lost its frontmatter or its block; `ctx-tui docs init` restores them"
        if layer.generated and self.checker.is_sparse:
            return "has facts that a sparse checkout cannot confirm"
        if layer.generated or not page.watches:
            return ""
        same = stamps.digest(self.tree, facts.slate.paths, page.watches) == page.value("slate_synced_digest")
        return "" if same else "watches files that have changed; read it, then vouch for it"


def _conclusion(doc: Doc, damage: str) -> tuple[Freshness, str]:
    suspects = doc.suspects
    verdicts = [verdict for statement in suspects for verdict in statement.suspect]
    more = f" (and {count(len(suspects) - 1, 'more statement')})" if len(suspects) > 1 else ""
    if gone := next((verdict for verdict in verdicts if verdict.state is State.GONE), None):
        return Freshness.STALE, gone.reason + more
    if doc.needs_sync:
        return Freshness.STALE, "its generated facts are out of date"
    if damage or verdicts:
        return Freshness.NEEDS_VERIFICATION, damage or verdicts[0].reason + more
    if doc.statements:
        agents = f", vouched for by agent {', '.join(doc.vouched_by_agents)}" if doc.vouched_by_agents else ""
        return Freshness.FRESH, f"{count(len(doc.statements), 'statement')} checked{agents}"
    if doc.layer:
        return Freshness.FRESH, "its facts match the repository" if doc.layer.generated else "cites nothing"
    return Freshness.UNCHECKED, "cites nothing that can be checked"
