"""What the review screen's status line, proof and footer say."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from rich.text import Text

from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.screens.bars import hints
from ctx_tui.state.details.review import headlines, totals
from ctx_tui.state.details.review_page import RowKind
from ctx_tui.state.details.review_reading import ReviewReading
from ctx_tui.state.repo.text import count, one_line, safe
from ctx_tui.state.snapshot.review import Review
from ctx_tui.widgets.look import Look
from ctx_tui.widgets.render import Renderer


def status_line(review: Review, waiting: int, look: Look) -> tuple[list[Text], Text]:
    """`waiting` counts the agents that are blocked on the human meanwhile."""
    target, due = review.target, review.to_review
    done = sum(path in review.reviewed for path in due)
    left = [
        Text(safe(one_line(target.ticket or target.name)), look.tone("accent", bold=True)),
        *([Text(f"since round {review.round}", look.tone("warn"))] if review.is_since_round else []),
        *(Text(safe(part), look.tone("muted")) for part in totals(review.shown)),
    ]
    right = (
        (f"{waiting} blocked" if waiting else "", "bad"),
        (f"round {review.round}" if review.round and not review.is_since_round else "", "muted"),
        (f"{len(review.drafts)} to send" if review.drafts else "", "accent"),
        (f"{done}/{len(due)} reviewed", "good" if done == len(due) else ""),
    )
    return left, Text("  ").join(Text(text, look.tone(tone)) for text, tone in right if text)


def proof_lines(review: Review, now: datetime, look: Look, width: int, most: int) -> tuple[list[Text], int]:
    """As many as fit, and the number of headlines that do not."""
    blocks, lines, shown = list(headlines(review, now)), list[Text](), 0
    for block in blocks:
        drawn = list(islice(Renderer(look).lines([block], width), most))
        if len(lines) + len(drawn) > most:
            break
        lines, shown = lines + drawn, shown + 1
    return lines, len(blocks) - shown


def footer(reading: ReviewReading, look: Look, *, is_summary: bool) -> tuple[list[Text], Text]:
    review, row = reading.review, None if is_summary else reading.row
    labels = {"review.summary": "diff"} if is_summary and reading.paths else {}
    if row and row.comment:
        is_draft, is_resolved = not row.comment.comment.round, row.comment.comment.resolved
        labels["review.reply"] = "edit" if is_draft else "reply"
        labels["review.resolve"] = "delete" if is_draft else "reopen" if is_resolved else "resolve"
        labels["review.propose"] = "propose"
    elif row and row.kind is RowKind.FOLD:
        labels["review.unfold"] = "unfold"
    if row:
        labels["review.comment"] = "comment"
        labels["review.mark"] = "unmark" if reading.path in review.reviewed else "reviewed"
    if review.drafts:
        labels["review.send"] = "send"
    if review.round:
        labels["review.since"] = "whole change" if review.is_since_round else f"since round {review.round}"
    if review.whole.span.onto or review.work:
        labels["land"] = "land" if review.whole.span.onto else "accept"
    labels |= {
        "review.check": "checks",
        "hunk.next": "hunk",
        "file.next": "file",
        "review.summary": labels.get("review.summary", "summary"),
    }
    labels |= {
        "review.range": "range",
        "review.split": "split",
        "review.search": "search",
        "item.edit": "edit",
    }
    return _named(look, labels), Text("  ").join(_named(look, {"app.help": "help", "app.back": "back"}))


def comment_footer(look: Look) -> tuple[list[Text], Text]:
    named = _named(look, {"field.newline": "new line", "field.editor": "editor"})
    return [*hints(look, ("enter", "done")), *named], Text("saved as you type", look.tone("muted"))


def _named(look: Look, labels: dict[str, str]) -> list[Text]:
    return hints(look, *((keys.first(id), label) for id, label in labels.items()))


def diff_subtitle(reading: ReviewReading) -> str:
    hunks: Sequence[int] = reading.page.hunks
    first, last, _ = reading.selected_lines()
    parts = (
        "changed while you were reading" if reading.changed_while_open else "",
        f"{count(last - first + 1, 'line')} selected" if reading.selected_from is not None else "",
        f"hunk {reading.hunk}/{len(hunks)}" if hunks else "",
    )
    return " · ".join(filter(None, parts))
