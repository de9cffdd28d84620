"""What one change did to the docs: the checkout as it is, against a base commit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ctx_tui.state.code.pin import State
from ctx_tui.state.docs.dismissals import read_dismissals
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.judge import Judge, concluded
from ctx_tui.state.docs.layer import BY_PATH, Page, has_layer
from ctx_tui.state.docs.model import Alarm, Doc
from ctx_tui.state.docs.names.lineage import has_words
from ctx_tui.state.docs.names.views import BeforeChange
from ctx_tui.state.docs.section_index import SUFFIX
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.docs.translations import original_of
from ctx_tui.state.docs.vouches import read_vouches
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.scratch import scratch_checkout
from ctx_tui.state.repo.workspace import Workspace


def made_stale(judge: Judge, settings: Config, base: str) -> list[Alarm]:
    """The doc lines that the change from the commit `base` to the judge's checkout put in doubt, stale ones
    first. A doc that cannot be checked gives an alarm that says so.
    """
    alarms = [alarm for doc in broken_since(judge, judge.paths(settings), base, []) for alarm in doc.alarms]
    return sorted(alarms, key=lambda alarm: alarm.status is not Freshness.STALE)


@contextmanager
def judge_at(git: Git, commit: str) -> Iterator[Judge]:
    """A judge of a commit that need not be checked out."""
    with scratch_checkout(git, commit) as tree:
        yield Judge(Workspace(tree.root, tree.root, tree.root, in_git=True), tree)


def fork_point(git: Git, ref: str) -> str:
    """The commit at which HEAD left `ref`."""
    if not (commit := git.commit_id(ref)):
        raise UsageError(f"There is no commit {ref} here. Check the name, or fetch it.")
    if not (base := git.merge_base(commit)):
        raise UsageError(f"HEAD and {ref} share no history here. In a shallow clone, fetch more of it.")
    return base


def broken_since(
    judge: Judge, paths: Sequence[str], base: str, problems: list[Problem], *, strict: bool = False
) -> list[Doc]:
    """The docs that the change broke, each with only the alarms that are the change's doing."""
    before = BeforeChange(judge.names.now, base)
    if not before.changed:
        return []
    renamed = {new: old for old, new in judge.tree.git.renames(base).items()}
    pinned = {*read_vouches(judge.tree, []), *(BY_PATH if has_layer(judge.tree) else ())}
    whole = {path for path in paths if strict or path in pinned or path.endswith(SUFFIX)}
    # A doc that the change edited may have been damaged by it.
    judged = judge.judge([p for p in paths if p in whole or p in before.changed], problems, strict=strict)
    doubted = [replace(doc, findings=()) for doc in judged if len(doc.alarms) > len(doc.findings)]
    broken = {doc.path: doc for doc in _new_doubts(judge, doubted, base, renamed, strict)}
    dismissed, by_path = read_dismissals(judge.tree, []), {doc.path: doc for doc in judged}
    for path in (path for path in paths if path in whole or not original_of(judge.tree, path)):
        doc = broken.get(path, Doc(path, Freshness.FRESH, ""))
        try:
            findings = [
                f
                for f in _new_findings(judge, before, path, renamed.get(path, path))
                if not dismissed.covers(f)
            ]
        except Refusal as error:
            broken[path] = concluded(replace(doc, damage=f"cannot be checked: {error}"))
            continue
        if path in by_path:
            findings = [f for f in findings if f in by_path[path].findings]
        if findings:
            broken[path] = concluded(replace(doc, findings=tuple(findings)))
    judge.save()
    return [broken[path] for path in paths if path in broken]


def _new_findings(judge: Judge, before: BeforeChange, path: str, old_path: str) -> list[StaleName]:
    """Of names that were alive at the base, or that the doc has gained since."""
    try:
        page = judge.tree.parsed(path, Page.parse)
        mentions = judge.reading(path, page).mentions if page else {}
    except Refusal:  # if that is the change's doing, the doc's own verdict says so
        return []
    old_text = before.file(old_path).whole_text if path in before.changed else None
    suspects = {
        mention: mentions[mention]
        for mention in judge.names.missing(path, mentions)
        if judge.names.survived(before, mention, path, old_path)
        or (old_text is not None and not has_words(old_text, mention.written))
    }
    findings = judge.names.check(path, page.lines, suspects).findings if page else []
    return [finding for finding in findings if not finding.commit or finding.commit in before.commits]


def _new_doubts(
    judge: Judge, docs: Sequence[Doc], base: str, renamed: dict[str, str], strict: bool
) -> Iterator[Doc]:
    """Pins, facts and damage have no history to ask, so the base is judged too."""
    if not docs:
        return
    with judge_at(judge.tree.git, base) as earlier:
        for doc in docs:
            path = renamed.get(doc.path, doc.path)
            was_known = earlier.tree.kind(path) or (doc.layer and has_layer(earlier.tree))
            old = earlier.judge([path], [], strict=strict)[0] if was_known else Doc(path, Freshness.FRESH, "")
            if (new := _less(doc, old)).needs_attention:
                yield new


def _less(doc: Doc, old: Doc) -> Doc:
    if not (doc.suspects or doc.damage or doc.wrong_facts or doc.missing_facts):
        is_old = old.status is doc.status and not doc.reason.startswith("cannot be checked")
        return Doc(doc.path, Freshness.FRESH, "") if is_old else doc
    known = {(v.pin.ref, v.state is State.GONE) for checked in old.suspects for v in checked.suspect}
    statements = (
        replace(c, verdicts=tuple(v for v in c.suspect if (v.pin.ref, v.state is State.GONE) not in known))
        for c in doc.suspects
    )
    return concluded(
        replace(
            doc,
            statements=tuple(checked for checked in statements if checked.verdicts),
            wrong_facts=tuple(line for line in doc.wrong_facts if line not in old.wrong_facts),
            missing_facts=tuple(line for line in doc.missing_facts if line not in old.missing_facts),
            damage="" if old.damage else doc.damage,
        )
    )
