"""Write the layer: create it, refresh its facts, and keep Slate's stamp in step.

Human text is never touched.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property

from ctx_tui.state.docs import stamps
from ctx_tui.state.docs.block_layout import said
from ctx_tui.state.docs.facts import Facts, is_slates
from ctx_tui.state.docs.judge import Judge
from ctx_tui.state.docs.layer import BEGIN, END, LAYER, LayerDoc, Page
from ctx_tui.state.repo import ledger
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.merge import hunks
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.text import Lines

_OPENINGS = {
    "agents": (
        "# Agents: start here\n\nRead these in order. `ctx-tui docs status` says how far each can be trusted."
    ),
    "read-next": "# Read next\n\n## Current focus\n\n_Nothing yet._\n\n## Landmines\n\n_Nothing yet._",
    "architecture": "# Architecture\n\n_What the system does, and what must stay true of it._",
    "modules": "# Modules\n\n_What belongs where. Cite code in backticks, and it is checked for you._",
    "workflows": "# Workflows\n\n_What the commands below do not tell you._",
    "decisions": (
        "# Decisions\n\n_Add one entry for each decision, with its reason. Never rewrite an old one._"
    ),
}


class LayerWriter:
    def __init__(self, judge: Judge, draft: Draft, now: datetime) -> None:
        self._judge, self._tree, self._draft, self._now = judge, judge.tree, draft, now
        self._changes: dict[str, set[str]] = {}

    def create(self) -> None:
        """Add whatever is missing of the six docs. An existing file keeps all of its text."""
        incomplete = []
        for doc in LAYER:
            if self._draft.read(self._tree.root / doc.path) is None:
                self._draft.write(self._tree.root / doc.path, f"{_OPENINGS[doc.name]}\n".encode())
            page = self._page(doc)
            if "slate_doc" not in page.keys or (doc.generated and page.block is None):
                incomplete.append(doc)
        self._write(incomplete)

    def sync(self, docs: Sequence[LayerDoc], *, named: bool) -> None:
        """Write nothing unless a fact is wrong or Slate would object.

        Unless named, damaged docs are skipped.
        """
        sound = []
        for doc in docs:
            try:
                self._page(doc)
                sound.append(doc)
            except Refusal as error:
                if named:
                    raise
                self._draft.remarks.append(f"Skipped: {error}")
        generated = [doc for doc in sound if doc.generated]
        facts = self._judge.facts()
        due = [
            doc
            for doc in generated
            if any(facts.wrong_lines(doc.name, self._page(doc)))
            or (self._is_slates_layer() and self._slate_objects(doc))
        ]
        if due:  # since we are writing anyway, bring the counts up to date too
            self._write([doc for doc in generated if doc in due or self._differs(doc)])

    def _differs(self, doc: LayerDoc) -> bool:
        page = self._page(doc)
        return said(self._facts.block(doc.name, page)) != said(page.block_text)

    def _is_slates_layer(self) -> bool:
        return self._judge.facts().slate_layer

    def needs_stamp(self, doc: LayerDoc) -> bool:
        """After a vouch. A doc with no generated facts is judged by the digest of what it watches."""
        if doc.generated:
            return self._is_slates_layer() and self._slate_objects(doc)
        page = self._page(doc)
        return self._digest(page) != page.value("slate_synced_digest") or self._slate_objects(doc)

    def _digest(self, page: Page) -> str:
        return stamps.digest(self._tree, self._judge.facts().slate.paths, page.watches)

    def _slate_objects(self, doc: LayerDoc) -> bool:
        """Whether Slate may call the doc anything but fresh, in a way that a new stamp would put right."""
        page, slate = self._page(doc), self._judge.facts().slate
        anchor = page.value("slate_synced_commit")
        commit = self._tree.git.commit_id(anchor) if re.fullmatch(r"[0-9a-f]{4,64}", anchor) else ""
        same_files = self._digest(page) == page.value("slate_synced_digest")
        if not commit:
            return not same_files or (not anchor and bool(self._anchor))
        if commit not in self._changes:
            self._changes[commit] = self._tree.changed_since(commit)
        if not stamps.watched(self._changes[commit], page.watches):
            return False
        if doc.generated and is_slates(page):
            wanted = said(slate.block(doc.name))
            if said(page.block_text)[-len(wanted) :] != wanted:
                return True
            if not self._judge.statements(doc.path, page):
                return False
        return not (same_files and (commit == self._tree.git.commit_id() or not is_slates(page)))

    def restamp(self, doc: LayerDoc) -> None:
        digest = self._digest(self._page(doc))
        with self._draft.editing(self._tree.root / doc.path) as lines:
            stamps.stamp(lines, doc, self._anchor, digest, self._now)

    @cached_property
    def _anchor(self) -> str:
        return self._tree.git.short_head()

    @cached_property
    def _facts(self) -> Facts:
        """Counts the files that this plan is about to add, its ledger entry included."""
        root = self._tree.root
        created = (
            path.relative_to(root).as_posix() for path in self._draft.created() if root in path.parents
        )
        adding = [*created, f"{ledger.FOLDER}/entry.json"]
        ignored = self._tree.git.ignored(adding)
        return self._judge.facts([path for path in adding if path not in ignored])

    def _page(self, doc: LayerDoc) -> Page:
        data = self._draft.read(self._tree.root / doc.path)
        if data is None:
            raise Refusal(f"{doc.path} is missing. Run `ctx-tui docs init` to restore it.")
        page = Page.parse(doc.path, data)
        if page.damage:
            raise Refusal(f"{doc.path} {page.damage}. It was left as it is.")
        return page

    def _write(self, docs: Iterable[LayerDoc]) -> None:
        for doc in docs:
            with self._draft.editing(self._tree.root / doc.path) as lines:
                if doc.generated:
                    _set_block(lines, self._facts.block(doc.name, Page(lines.text)))
                if "slate_watches" not in Page(lines.text).keys:
                    stamps.set_keys(lines, {"slate_watches": self._facts.slate.watches(doc.name)})
            self.restamp(doc)


def _set_block(lines: Lines, text: str) -> None:
    block, new = Page(lines.text).block, text.split("\n")
    if block is None:
        lines.insert(len(lines.text), ["", BEGIN, *new, END])
        return
    for hunk in reversed(hunks(lines.text[block.start : block.stop], new)):
        lines.splice(block.start + hunk.start, block.start + hunk.stop, new[hunk.first : hunk.last])
