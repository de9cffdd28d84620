"""How much has changed under a statement that nobody vouched for. This raises no alarm, so it must be cheap.

Files are compared along the timeline. Code is parsed only where that may still show the doc to be fresh.
"""

import posixpath
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from ctx_tui.state.code.citation import Citation
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict, check, make_pin
from ctx_tui.state.code.resolve import Target, resolve
from ctx_tui.state.code.tokens import digest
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

_FEW_EDITS, _SMALL_BYTES = 3, 20_000
"""A file with more edits, or a larger one, is not parsed to see whether the cited symbol was spared."""
_LINE_CITATIONS = 10
"""How many of one doc's citations of lines are followed to where the lines are now."""


@lru_cache(maxsize=64)
def _wording_of(version: CodeFile) -> str:
    return wording(version.whole_text)


def unvouched_statements(
    tree: Checkout, names: NameChecker, doc: str, statements: Sequence[Statement]
) -> list[CheckedStatement]:
    if not statements:
        return []
    drift = _Drift(tree, names, doc)
    return [drift.check(statement) for statement in statements]


class _Origin(NamedTuple):
    """What a citation meant when its sentence was written."""

    commit: str
    """HEAD, if the sentence is not committed."""
    is_committed: bool
    is_hidden: bool
    """A shallow clone lacks the history."""
    path: str
    edits: int
    """How many commits have changed the file that it means now."""


class _Drift:
    def __init__(self, tree: Checkout, names: NameChecker, doc: str) -> None:
        self._tree, self._names, self._doc = tree, names, doc
        self._committed_doc = names.committed_as(doc)
        self._may_be_fresh, self._lines_followed = True, 0

    def check(self, statement: Statement) -> CheckedStatement:
        verdicts, baseline, now, answers = [], "", self._names.now, self._names.answers
        for citation, is_link in statement.citations():
            question = (self._doc, citation.text, is_link)
            path = answers.of_the_present(question, partial(_cited_file, now, self._doc, citation, is_link))
            target = Target(path, citation.start, citation.end, folder=not now.is_file(path))
            if path and target.folder and path not in now.listing.folders:
                pin = Pin(citation.text, path, Basis.TEXT)
                verdicts.append(PinVerdict(pin, State.UNKNOWN, f"{path} is in a submodule or behind a link"))
                continue
            if path and rests_on_existence(target, self._doc, is_link):
                pin = Pin(citation.text, path, Basis.EXISTENCE)
                verdicts.append(PinVerdict(pin, State.UNCHANGED, f"{path} exists", target))
                continue
            if not path and not self._may_be_fresh:
                continue
            sentence = sentence_with(statement, citation.text)
            key = digest([self._committed_doc, sentence, path, str((question, self._may_be_fresh))])[:20]
            origin = _Origin(
                *answers.of_the_past(key, partial(self._origin, sentence, citation, is_link, path))
            )
            if origin.path or (path and not origin.is_committed):
                verdicts.append(self._verdict(citation, target, origin))
                self._may_be_fresh &= verdicts[-1].state is State.UNCHANGED
                baseline = f"written in {origin.commit[:7]}" if origin.is_committed else "not committed yet"
        return CheckedStatement(self._doc, statement, tuple(verdicts), baseline, is_binding=False)

    def _origin(self, sentence: str, citation: Citation, is_link: bool, path: str) -> _Origin:
        old, timeline = self._names.old, self._names.old.timeline
        if not timeline.commits:
            return _Origin("", False, False, "", 0)
        lineage = self._names.lineage(self._committed_doc)
        written = lineage.first_where(lambda version: sentence in _wording_of(version))
        step, doc_then = written or (timeline.last, self._doc)
        if self._may_be_fresh or not citation.symbol + citation.or_symbol:
            then = _cited_file(old.at(step, [path] if path else None), doc_then, citation, is_link)
        else:  # only a count is at stake, which is not worth a search of old code
            then = path if timeline.blob(path, step) else ""
        steps = timeline.steps_of(path)
        edits = len(steps) - bisect_right(steps, step)
        return _Origin(timeline.commits[step], bool(written), timeline.is_cut and not step, then, edits)

    def _verdict(self, citation: Citation, target: Target, origin: _Origin) -> PinVerdict:
        path = target.path
        pin = Pin(citation.text, path or origin.path, Basis.TEXT)
        if not path:
            fate = "is gone" if citation.text == origin.path else f"no longer leads to {origin.path}"
            return PinVerdict(pin, State.CHANGED, f"{citation.text} {fate}")
        if not origin.edits and path not in self._names.now.changed():
            if origin.is_hidden:
                return PinVerdict(pin, State.UNKNOWN, "this shallow clone lacks the statement's history")
            return PinVerdict(pin, State.UNCHANGED, f"{path} is unchanged", target)
        is_cheap = origin.edits <= _FEW_EDITS and self._tree.size(path) <= _SMALL_BYTES
        follows_lines = (
            citation.start and (origin.edits <= _FEW_EDITS) and self._lines_followed < _LINE_CITATIONS
        )
        self._lines_followed += bool(follows_lines)
        is_worth_parsing = follows_lines or (self._may_be_fresh and is_cheap)
        is_comparable = origin.path == path and not origin.is_hidden
        if is_worth_parsing and is_comparable and (exact := self._exactly(citation, path, origin.commit)):
            return exact
        when = f"in {count(origin.edits, 'commit')}" if origin.edits else "and is not committed"
        return PinVerdict(pin, State.CHANGED, f"{path} changed {when}", target)

    def _exactly(self, citation: Citation, path: str, commit: str) -> PinVerdict | None:
        old = CommitTree(self._tree.git, commit)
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
