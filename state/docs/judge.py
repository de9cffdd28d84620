"""Judge every doc of a checkout by content."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from ctx_tui.state.code.history import new_ref_of
from ctx_tui.state.code.imports import imported
from ctx_tui.state.code.pin import State
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs import stamps
from ctx_tui.state.docs.baseline import RULES
from ctx_tui.state.docs.dismissals import Dismissals, read_dismissals
from ctx_tui.state.docs.facts import Facts, is_slates
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.known import StaleLine, traces
from ctx_tui.state.docs.layer import BY_PATH, LAYER, LayerDoc, Page, has_layer
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.docs.names.checker import NameChecker
from ctx_tui.state.docs.reading import DocReading, read_doc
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
from ctx_tui.state.docs.statements import Statement
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.docs.translations import original_of
from ctx_tui.state.docs.unvouched import unvouched_statements
from ctx_tui.state.docs.vouches import DocVouches, read_vouches
from ctx_tui.state.markup.formats import format_of
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.tree import Checkout, Listing, normalise
from ctx_tui.state.repo.workspace import Workspace


class Judge:
    """Long-lived: after `notice`, only what the changed files touch is worked out again."""

    def __init__(self, workspace: Workspace, tree: Checkout, head: str = "HEAD") -> None:
        """The history of names ends at `head`."""
        self.tree = tree
        self._cache = Cache(workspace, f"docs-{digest([str(tree.root)])[:8]}", worth_saving=200)
        self._imports = ImportIndex(tree, self._cache, "imports", imported)
        self._slates_imports = ImportIndex(tree, self._cache, "slate's imports", imports_as_slate_reads)
        self.checker = StatementChecker(tree, self._cache)
        self.names = NameChecker(tree, self._cache, head)

    def notice(self, changed: Collection[str] | None) -> None:
        """`changed` holds repo-relative paths. None means that anything, HEAD included, may have changed."""
        self._imports.notice(changed)
        self._slates_imports.notice(changed)
        if changed is None:
            self.checker = StatementChecker(self.tree, self._cache)
            self.names = NameChecker(self.tree, self._cache)
        else:
            self.names.notice(changed)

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
        docs, _ = self._found(config)
        unique: dict[str, str] = {}
        layer = list(BY_PATH) if has_layer(self.tree) else []
        others = sorted(docs, key=lambda path: os.path.islink(self.tree.root / path))
        for path in (*layer, *others, *self._vouched(config), *self.indexes(config)):
            if (real := self.tree.real(path)) or path in layer:
                unique.setdefault(real or path, path)
        return list(unique.values())

    def _vouched(self, config: Config) -> list[str]:
        """A vouch outranks the default lists, but not the user's own."""
        default = Config()
        if config.docs_include != default.docs_include or config.docs_exclude != default.docs_exclude:
            return []
        return sorted(path for path in read_vouches(self.tree, []) if self.tree.kind(path) == "file")

    def indexes(self, config: Config) -> list[str]:
        """Section indexes count wherever they lie, unless they are excluded."""
        _, named = self._found(config)
        return [path for path in named if self.tree.parsed_or_report(path, parse_index, [])]

    def _found(self, config: Config) -> list[list[str]]:
        """The docs, and the files that are named like a section index."""
        listing = self.tree.listing()
        version = f"{RULES} {listing.digest} {config.docs_include} {config.docs_exclude}"
        if (found := self._cache.get("found", version)) is None:
            from ctx_tui.state.docs.discover import find_docs  # slow to load

            named = Listing([path for path in listing.paths if path.endswith(SUFFIX)])
            found = [find_docs(listing, config), find_docs(named, replace(config, docs_include=("*",)))]
            self._cache.put("found", version, found, work=0)
        return list(found)

    def select(self, config: Config, names: Sequence[str], start: str = "") -> list[str]:
        """The paths of docs given by name or path. Any file may be named."""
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
        self, paths: Iterable[str], problems: list[Problem], *, strict: bool = False
    ) -> tuple[Doc, ...]:
        return tuple(self.each(paths, problems, strict=strict))

    def each(self, paths: Iterable[str], problems: list[Problem], *, strict: bool = False) -> Iterator[Doc]:
        """With `strict`, every statement counts as if it had been vouched for when it was written."""
        unreadable: list[Problem] = []
        vouches, facts, layered = read_vouches(self.tree, unreadable), self.facts(), has_layer(self.tree)
        dismissed = read_dismissals(self.tree, problems)
        problems += unreadable
        for path in paths:
            layer = BY_PATH.get(path) if layered else None
            try:
                doc = self._judge(path, layer, vouches.get(path, DocVouches()), facts, dismissed, strict)
            except Refusal as error:
                doc = Doc(path, Freshness.NEEDS_VERIFICATION, f"cannot be checked: {error}", layer)
            if unreadable and doc.statements and not doc.needs_attention:
                reason = f"{unreadable[0].path} is unreadable, and may hold a later vouch"
                doc = replace(doc, status=Freshness.NEEDS_VERIFICATION, reason=reason)
            yield doc
        self.save()

    def save(self) -> None:
        self.names.answers.save()
        self._cache.save()

    def stale_lines(self, docs: Iterable[Doc]) -> dict[str, list[StaleLine]]:
        """By the path behind any symlink."""
        root, found = str(self.tree.root), dict[str, list[StaleLine]]()
        for doc in docs:
            alarms = [alarm for alarm in doc.alarms if alarm.status is Freshness.STALE and alarm.text]
            page = self.tree.parsed(doc.path, Page.parse) if alarms else None
            found[os.path.relpath(self.tree.real(doc.path) or self.tree.root / doc.path, root)] = [
                (a.line, text.strip(), a.message, a.source, a.name, traces(root, a.source, a.name))
                for a in alarms
                for text in (page.lines[a.line - 1 : a.line] if page else ())
            ]
        return found

    def reading(self, path: str, page: Page) -> DocReading:
        return read_doc(path, page, self._cache)

    def statements(self, path: str, page: Page) -> list[Statement]:
        return self.reading(path, page).statements

    def _judge(
        self,
        path: str,
        layer: LayerDoc | None,
        vouches: DocVouches,
        facts: Facts,
        dismissed: Dismissals,
        strict: bool,
    ) -> Doc:
        if index := read_index(self.tree, path):
            return self._judge_index(path, index)
        if (index := read_index(self.tree, index_path(path))) and index.kind != IndexKind.AUTHORED:
            return Doc(path, Freshness.UNCHECKED, "is generated")
        if (markup := format_of(path)).passages is None:
            return Doc(path, Freshness.UNCHECKED, f"is {markup.name}, which cannot be read")
        if not (strict or vouches.is_vouched) and (original := original_of(self.tree, path)):
            return Doc(path, Freshness.UNCHECKED, f"is a translation of {original}")
        page = self.tree.parsed(path, Page.parse)
        if page is None and not layer and self._links_to_a_built_file(path):
            return Doc(path, Freshness.UNCHECKED, "is a link to a file that has not been built")
        if page is None:
            why = (
                "is missing; `ctx-tui docs init` restores it"
                if layer
                else "is missing, or a link that leads nowhere"
            )
            return Doc(path, Freshness.NEEDS_VERIFICATION, why, layer)
        reading = self.reading(path, page)
        statements = self._checked(path, reading.statements, vouches, is_binding=strict or layer is not None)
        statements = statements if strict else tuple(map(self._with_successors, statements))
        report = self.names.check(path, page.lines, reading.mentions)
        findings = tuple(
            f for f in report.findings if not dismissed.covers(f) and not _is_told(f, statements)
        )
        has_facts = layer is not None and layer.generated and page.block is not None and not page.damage
        has_facts = has_facts and not self.checker.is_sparse
        wrong, missing = facts.wrong_lines(layer.name, page) if layer and has_facts else ([], [])
        damage = self._damage(page, layer, facts)
        if report.untold and not (damage or layer or vouches.is_vouched):
            damage = f"this shallow clone cannot tell whether {report.untold[0]} was ever here; fetch more"
        doc = Doc(
            path,
            Freshness.FRESH,
            "",
            layer,
            statements,
            tuple(wrong),
            tuple(missing),
            findings=findings,
            damage=damage,
        )
        doc = concluded(
            replace(doc, facts_diff=facts.diff(layer.name, page) if layer and doc.needs_sync else "")
        )
        return replace(doc, since=self._doubted_since(doc)) if doc.status is Freshness.STALE else doc

    def _links_to_a_built_file(self, path: str) -> bool:
        target = normalise(os.path.relpath(os.path.realpath(self.tree.root / path), self.tree.root))
        return bool(target and target != path and self.tree.git.ignored([target]))

    def _checked(
        self, path: str, statements: Sequence[Statement], vouches: DocVouches, *, is_binding: bool
    ) -> tuple[CheckedStatement, ...]:
        pinned = [each for each in statements if is_binding or vouches.covers(each)]
        checked = [
            replace(self.checker.check(path, each, vouches), is_binding=is_binding or vouches.is_vouched)
            for each in pinned
        ]
        others = [each for each in statements if not (is_binding or vouches.covers(each))]
        checked += unvouched_statements(self.tree, self.names, path, others)
        return tuple(sorted((c for c in checked if c.verdicts), key=lambda c: c.statement.start))

    def _with_successors(self, checked: CheckedStatement) -> CheckedStatement:
        moved = (verdict for verdict in checked.changed if verdict.state in (State.GONE, State.MOVED))
        refs = ((v.pin.ref, new_ref_of(self.tree, v, posixpath.dirname(checked.doc))) for v in moved)
        return replace(checked, successors=tuple((old, new) for old, new in refs if new not in ("", old)))

    def _judge_index(self, path: str, index: SectionIndex) -> Doc:
        proof = self.tree.parsed(index.document, proof_of)
        if not (reason := staleness(index, proof)):
            return Doc(path, Freshness.FRESH, f"its proof matches {index.document}", indexed=index.document)
        since = self._doubted_since(Doc(index.document, Freshness.STALE, ""))
        return Doc(path, Freshness.STALE, reason, since=since, indexed=index.document if proof else "")

    def _doubted_since(self, doc: Doc) -> datetime | None:
        """An estimate: when the doc, or anything that it is doubted for, was last touched."""
        cited = (verdict.pin.path for statement in doc.suspects for verdict in statement.suspect)
        sources = (finding.source for finding in doc.findings)
        places = [
            self.tree.root / path
            for path in (doc.path, *cited, *sources, *(self.tree.names(".") if doc.needs_sync else ()))
        ]
        moments = []
        for place in (place for place in places if place.name not in (".git", ".ctx", "context_compass")):
            with suppress(OSError):
                moments.append(
                    next((near for near in (place, *place.parents) if near.exists()), place).stat().st_mtime
                )
        return datetime.fromtimestamp(max(moments), UTC) if moments else None

    def _damage(self, page: Page, layer: LayerDoc | None, facts: Facts) -> str:
        if any("\0" in line for line in page.lines[:10]):
            return "is not text that can be read; save it as UTF-8"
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


def _is_told(finding: StaleName, statements: Sequence[CheckedStatement]) -> bool:
    """A statement that is checked by its pins already says that this is gone."""
    around = (checked for checked in statements if checked.statement.covers(finding.line))
    return any(v.state is State.GONE and finding.name in v.pin.ref for c in around for v in c.suspect)


def concluded(doc: Doc) -> Doc:
    """With the status and the reason that its parts give."""
    doc = replace(doc, status=Freshness.FRESH)
    if alarms := doc.alarms:
        more = f" (and {len(alarms) - 1} more)" if alarms[1:] else ""
        is_damaged = doc.damage and alarms[0].status is not Freshness.STALE
        return replace(
            doc, status=alarms[0].status, reason=doc.damage if is_damaged else alarms[0].message + more
        )
    if changed := [verdict for statement in doc.statements for verdict in statement.changed]:
        if all(verdict.state is State.UNKNOWN for verdict in changed):
            return replace(doc, status=Freshness.UNCHECKED, reason=changed[0].reason)
        touched = sum(bool(statement.changed) for statement in doc.statements)
        share = f"{touched} of {count(len(doc.statements), 'statement')}"
        return replace(
            doc, status=Freshness.UNCHECKED, reason=f"not vouched for; the code of {share} has changed"
        )
    if doc.statements:
        agents = f", vouched for by agent {', '.join(doc.vouched_by_agents)}" if doc.vouched_by_agents else ""
        return replace(doc, reason=f"{count(len(doc.statements), 'statement')} checked{agents}")
    if doc.layer:
        return replace(
            doc, reason="its facts match the repository" if doc.layer.generated else "cites nothing"
        )
    return replace(doc, status=Freshness.UNCHECKED, reason="cites no code, and no name in it is gone")
