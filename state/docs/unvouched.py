"""How much has changed under a statement that nobody vouched for. This raises no alarm, so it must be cheap.

Files are compared along the timeline. Code is parsed only where that may still show the doc to be fresh.
"""

import posixpath
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from ctx_tui.state.code.citation import Citation
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict, check, make_pin
from ctx_tui.state.code.resolve import Target, resolve
from ctx_tui.state.docs.baseline import rests_on_existence, sentence_with, wording
from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.model import CheckedStatement
from ctx_tui.state.docs.names.checker import NameChecker
from ctx_tui.state.docs.names.code_file import CodeFile
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.docs.statements import Statement
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.tree import Checkout, CommitTree, normalise

_FEW_EDITS = 3
"""A file that was edited more often is not parsed to see whether the cited symbol was spared."""


@lru_cache(maxsize=64)
def _wording_of(version: CodeFile) -> str:
    return wording(version.whole_text)


def unvouched_statements(
    tree: Checkout, names: NameChecker, doc: str, statements: Sequence[Statement]
) -> list[CheckedStatement]:
    drift = _Drift(tree, names, doc)
    return [drift.check(statement) for statement in statements]


class _Drift:
    def __init__(self, tree: Checkout, names: NameChecker, doc: str) -> None:
        self._tree, self._names, self._doc = tree, names, doc
        self._may_be_fresh = True

    def check(self, statement: Statement) -> CheckedStatement:
        verdicts, baseline = [], ""
        for citation, is_link in statement.citations():
            path = _cited_file(self._names.now, self._doc, citation, is_link)
            target = Target(path, citation.start, citation.end, folder=not self._names.now.is_file(path))
            if path and target.folder and path not in self._names.now.listing.folders:
                pin = Pin(citation.text, path, Basis.TEXT)
                verdicts.append(PinVerdict(pin, State.UNKNOWN, f"{path} is in a submodule or behind a link"))
                continue
            if path and rests_on_existence(target, self._doc, is_link):
                pin = Pin(citation.text, path, Basis.EXISTENCE)
                verdicts.append(PinVerdict(pin, State.UNCHANGED, f"{path} exists", target))
                continue
            written, timeline = (
                self._written(sentence_with(statement, citation.text)),
                self._names.old.timeline,
            )
            step, doc_then = written or (timeline.last, self._doc)
            then = _cited_file(
                self._names.old.at(step, [path] if path else None), doc_then, citation, is_link
            )
            if then or (path and not written):
                verdicts.append(self._verdict(citation, target, then or path, step))
                self._may_be_fresh &= verdicts[-1].state is State.UNCHANGED
                baseline = f"written in {timeline.commits[step][:7]}" if written else "not committed yet"
        return CheckedStatement(self._doc, statement, tuple(verdicts), baseline, is_binding=False)

    def _written(self, sentence: str) -> tuple[int, str] | None:
        return self._names.lineage(self._doc).first_where(lambda version: sentence in _wording_of(version))

    def _verdict(self, citation: Citation, target: Target, then: str, step: int) -> PinVerdict:
        timeline, path = self._names.old.timeline, target.path
        pin = Pin(citation.text, path or then, Basis.TEXT)
        if not path:
            return PinVerdict(pin, State.CHANGED, f"{citation.text} no longer leads to {then}")
        steps = timeline.steps_of(path)
        commits, is_edited = len(steps) - bisect_right(steps, step), path in self._names.now.changed()
        if not commits and not is_edited:
            if timeline.is_cut and not step:
                return PinVerdict(pin, State.UNKNOWN, "this shallow clone lacks the statement's history")
            return PinVerdict(pin, State.UNCHANGED, f"{path} is unchanged", target)
        is_worth_parsing = citation.start or (self._may_be_fresh and commits <= _FEW_EDITS)
        if is_worth_parsing and then == path and (exact := self._exactly(citation, path, step)):
            return exact
        when = f"in {count(commits, 'commit')}" if commits else "and is not committed"
        return PinVerdict(pin, State.CHANGED, f"{path} changed {when}", target)

    def _exactly(self, citation: Citation, path: str, step: int) -> PinVerdict | None:
        timeline = self._names.old.timeline
        if not timeline.blob(path, step) or (timeline.is_cut and not step):
            return None
        old = CommitTree(self._tree.git, timeline.commits[step])
        names = citation.symbol or (() if path.endswith(citation.path) else citation.or_symbol)
        places = resolve(old, Citation("", path, citation.start, citation.end, names[-2:]))
        places = places or resolve(old, Citation("", path, symbol=names[-1:]))
        pin = make_pin(old, citation.text, places[0]) if places else None
        return check(self._tree, pin) if pin else None


def _cited_file(view: RepoView, doc: str, citation: Citation, is_link: bool) -> str:
    """Or folder. Empty if the citation leads nowhere."""
    if citation.path:
        folder = posixpath.dirname(doc)
        bases = (folder, "") if is_link or citation.path.startswith(("./", "../")) else ("", folder)
        for base in ("",) if citation.path.startswith("/") else bases:
            path = normalise(posixpath.join(base, citation.path.lstrip("/")) or ".")
            if path and view.exists(path):
                return path
    if is_link:
        return ""
    names = citation.or_symbol or (() if citation.path else citation.symbol)
    if names:
        kind = NameKind.MEMBER if names[1:] else NameKind.SYMBOL
        mention = Mention(kind, names[-1], ".".join(names[:-1]), is_example=True)
    else:
        mention = Mention(NameKind.PATH, citation.path)
    return RULE_OF[mention.kind].declarer(view, mention, doc)
