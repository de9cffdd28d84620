"""A review as blocks: the proof, what to look at, the files and the comments."""

from collections.abc import Iterator
from datetime import datetime

from ctx_tui.state.boards.work import Work
from ctx_tui.state.code.diff import FileDiff, Status
from ctx_tui.state.details.blocks import Block, Checks, Code, Detail, Fields, Heading, Text
from ctx_tui.state.details.cited import diff_blocks
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import IGNORED, WITHHELD, Privacy
from ctx_tui.state.repo.secrets import find_secrets, without
from ctx_tui.state.repo.text import count, decode
from ctx_tui.state.repo.times import ago, parse_time
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.change import Change, Fold
from ctx_tui.state.review.comments import CommentState, Placed
from ctx_tui.state.review.flags import FlagKind
from ctx_tui.state.review.runs import Proof, Result
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.review import Review, read_review, with_disturbed
from ctx_tui.state.snapshot.review_target import ReviewTargets

LISTED_IN_BRIEF = 40
DIFF_LINES = 300


def proof_line(proof: Proof, now: datetime) -> tuple[bool | None, str]:
    """A tick only for a whole pass on this content."""
    run, when = proof.run, ago(parse_time(proof.run.at), now)
    what = f"{run.command} (in {run.folder})" if run.folder else run.command
    some = ", only a part" if run.is_partial else ""
    if run.result is Result.UNKNOWN:
        return None, f"{what}: result unknown, as {run.note} ({when})"
    if proof.is_current:
        said = ", ".join(filter(None, (f"{what}: {run.result} on this content{some}", run.note)))
        return (None if run.is_partial else True) if proof.holds else False, said
    others = f" and {len(proof.changed) - 1} more" if proof.changed[1:] else ""
    why = f"{proof.changed[0]}{others} changed since" if proof.changed else "we cannot tell on what content"
    return False, f"{what}: {run.result} {when}{some}, but {why}"


def proof_blocks(review: Review, now: datetime, *, with_output: bool = False) -> Iterator[Block]:
    for proof in review.proofs:
        yield Checks((proof_line(proof, now),))
        if with_output and proof.run.result is not Result.PASSED and proof.run.output:
            yield Text("\n".join(proof.run.output.split("\n")[-12:]), "muted")
    seen = {text for proof in review.proofs for text in (proof.run.command, proof.run.name)}
    if unseen := [
        (False, f"{check}: required, and no pass was seen") for check in review.unproven if check not in seen
    ]:
        yield Checks(tuple(unseen))
    elif not review.proofs:
        yield Checks(((None, "no test, lint or build run was seen"),))


def _is_ignored(path: str, privacy: Privacy | None) -> bool:
    """Details reach agents too, who are not told even the name of such a file."""
    return bool(privacy and path and privacy.reason(path) == IGNORED)


def _warning(path: str, line: int, message: str, privacy: Privacy | None) -> str:
    if _is_ignored(path, privacy):
        return f"! {WITHHELD}"
    return f"! {path}:{line} {message}" if line else f"! {path} {message}" if path else f"! {message}"


def warnings(review: Review, limit: int | None = None, privacy: Privacy | None = None) -> Iterator[Block]:
    lines = [_warning(f.path, f.line, f"{f.message} ({f.kind})", privacy) for f in review.flags]
    lines += [_warning(each.path, each.line, each.message, privacy) for each in review.disturbed or ()]
    lines += [f"! {problem.path}: {problem.message}" for problem in review.problems]
    yield from (Text(line, "warn") for line in lines[:limit])
    if limit and lines[limit:]:
        yield Text(f"… and {len(lines) - limit} more", "warn")


def headlines(review: Review, now: datetime) -> Iterator[Block]:
    """The proof and the warnings, with the gravest first."""
    checks = [
        item for block in proof_blocks(review, now) if isinstance(block, Checks) for item in block.items
    ]
    warned = list(warnings(review))
    claims = sum(flag.kind is FlagKind.UNPROVEN_CLAIM for flag in review.flags)
    yield from warned[:claims]
    yield from (Checks((check,)) for check in sorted(checks, key=lambda check: check[0] is not False))
    yield from warned[claims:]


def comment_detail(placed: Placed) -> Detail:
    comment = placed.comment
    said = (Text(text) for text in (comment.text, *comment.replies))
    return Detail(
        placed.place, (Heading(placed.place), Code(comment.path, comment.line, comment.code[:12]), *said)
    )


def totals(change: Change) -> list[str]:
    added, removed = sum(file.added for file in change.work), sum(file.removed for file in change.work)
    where = change.target.branch or change.target.label
    return [count(len(change.work), "file"), f"+{added} -{removed}", *([f"on {where}"] if where else [])]


def extent(review: Review) -> str:
    since = f"since round {review.round}" if review.is_since_round else review.shown.span.about
    return ", ".join((*totals(review.shown), since))


def _about(review: Review, file: FileDiff) -> str:
    status = {Status.ADDED: "new", Status.DELETED: "deleted"}.get(file.status, "")
    shared = not review.target.label and review.touched_by
    by = ", ".join(review.touched_by.get(file.path, ())) if shared else ""
    counts = "" if file.is_opaque else f"+{file.added} -{file.removed}"
    reviewed = "reviewed" if file.path in review.reviewed else ""
    return dotted(
        counts, status, review.shown.about(file), review.shown.folds[file.path], by and f"by {by}", reviewed
    )


def file_blocks(review: Review, limit: int | None = None, privacy: Privacy | None = None) -> Iterator[Block]:
    """With a limit, folded files are only counted."""
    yield Heading(extent(review))
    flagged, folds = {flag.path for flag in review.flags}, review.shown.folds
    files = [file for file in review.files if not limit or not folds[file.path] or file.path in flagged]
    if files:
        hidden = {
            file for file in files[:limit] if any(_is_ignored(p, privacy) for p in (file.path, file.old_path))
        }
        yield Text(
            "\n".join(WITHHELD if f in hidden else f"{f.path}  {_about(review, f)}" for f in files[:limit])
        )
    rest = [f"{len(files) - limit} more"] if limit and files[limit:] else []
    for fold in (Fold.GENERATED, Fold.BOOKKEEPING) if limit else ():
        if number := sum(each is fold and path not in flagged for path, each in folds.items()):
            rest.append(count(number, f"{fold} file"))
    if rest:
        yield Text(f"and {', '.join(rest)}", "muted")


def comment_blocks(review: Review) -> Iterator[Block]:
    shown = review.comments
    if shown:
        yield Heading(dotted(count(len(shown), "comment"), f"round {review.round}" if review.round else ""))
    for each in shown:
        about = dotted(f"[{each.comment.id}] {each.place}", each.state)
        yield Text(about, "muted" if each.state is CommentState.RESOLVED else "accent")
        yield Text("\n".join((each.comment.text, *each.comment.replies)))


def diff_of(review: Review, privacy: Privacy, limit: int = DIFF_LINES) -> Iterator[Block]:
    """The start of the diff, less what is withheld, for where there is no review screen."""
    parts, lines = [], 0
    for file in (file for file in review.files if file.patch and not review.shown.folds[file.path]):
        if lines > limit:
            break
        is_hidden = privacy.reason(file.path) or privacy.reason(file.old_path)
        if not is_hidden and not any(
            "PRIVATE KEY" in line for old in (True, False) for line in review.shown.lines(file, old=old)
        ):
            text = decode(file.patch)
            parts.append(f"diff --git a/{file.old_path} b/{file.path}\n{without(text, find_secrets(text))}")
            lines += text.count("\n") + 2
    yield from diff_blocks("\n".join(parts), limit)


def brief(
    review: Review, now: datetime, privacy: Privacy | None = None, *, with_comments: bool = True
) -> Iterator[Block]:
    """What speaks for and against accepting."""
    yield from proof_blocks(review, now)
    yield from warnings(review, 12, privacy)
    waiting = sum(each.state is not CommentState.RESOLVED for each in review.comments)
    if unsent := sum(each.comment.is_unsent for each in review.comments):
        yield Text(f"! {count(unsent, 'comment')} of yours not sent yet", "warn")
    if waiting > unsent and with_comments:
        yield Text(f"! {count(waiting - unsent, 'comment')} not resolved", "warn")
    yield from file_blocks(review, LISTED_IN_BRIEF, privacy)


def review_detail(review: Review, now: datetime) -> Detail:
    target, span = review.target, review.shown.span
    about = (
        ("ticket", target.ticket),
        ("agent", ", ".join(target.agents)),
        ("worktree", str(target.worktree.root) if target.worktree else "none"),
        ("base", span.base[:7]),
    )
    said: list[Block] = [Heading("Its last message"), Text(review.last_message)]
    blocks = (
        Fields(tuple(pair for pair in about if pair[1])),
        *(said if review.last_message else []),
        Heading("Proof"),
        *proof_blocks(review, now, with_output=True),
        *warnings(review),
        *file_blocks(review),
        *comment_blocks(review),
    )
    return Detail(f"Review of {target.name}", blocks)


def change_blocks(
    tree: Checkout, snapshot: Snapshot, subject: Work | Gate, *, with_diff: bool
) -> list[Block]:
    """For the detail of a ticket or an agent."""
    reader = Reader(Workspace.open(tree.root))
    try:
        target = ReviewTargets(reader.workspace, snapshot.boards, snapshot.gates).of(subject)
        review = with_disturbed(reader, read_review(reader, snapshot.boards, target))
        privacy = Privacy(tree)
        return [*brief(review, snapshot.at, privacy), *(diff_of(review, privacy) if with_diff else ())]
    except Refusal as error:
        return [Text(f"The change cannot be read: {error}", "warn")]
