"""The review screen: the files, one file's diff, and the proof."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ctx_tui.app.tui.base_app import OVERLAY_STYLES
from ctx_tui.app.tui.editor import edit_file
from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.review_loader import ReviewLoader
from ctx_tui.app.tui.screens import bars, review_bars
from ctx_tui.app.tui.screens.base import EVERYWHERE, SCROLLING, ActionScreen, Move
from ctx_tui.app.tui.screens.review_writing import CommentWriter
from ctx_tui.state.actions import review as actions
from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.details.review import comment_detail, review_detail
from ctx_tui.state.details.review_reading import ReviewReading
from ctx_tui.state.details.review_spot import CommentSpot, Spot
from ctx_tui.state.repo import times
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.state.review.marks import mark_of
from ctx_tui.state.snapshot.inbox import BLOCKING, inbox
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.review import Review
from ctx_tui.widgets.bar import Bar
from ctx_tui.widgets.detail_view import DetailView
from ctx_tui.widgets.diff_view import DiffView
from ctx_tui.widgets.file_list import FileList, end_of_path
from ctx_tui.widgets.line_edit import LineEdit, ends_typing
from ctx_tui.widgets.look import Look
from ctx_tui.widgets.row import Row
from ctx_tui.widgets.text_lines import TextLines

BESIDE_WIDTH, SPLIT_WIDTH = 110, 180

_FILES_ABOVE = 3


def _blocked_in(snapshot: Snapshot) -> int:
    return sum(item.kind in BLOCKING for item in inbox(snapshot))


class ReviewScreen(ActionScreen):
    CSS_PATH = OVERLAY_STYLES
    MOVES = (
        *(move for move in SCROLLING if move.id.startswith("cursor.")),
        Move("hunk.next", "hunk(1)", "Next hunk"),
        Move("hunk.previous", "hunk(-1)", "Previous hunk"),
        Move("file.next", "file(1)", "Next file"),
        Move("file.previous", "file(-1)", "Previous file"),
        Move("comment.next", "remark(1)", "Next comment or warning"),
        Move("comment.previous", "remark(-1)", "Previous comment or warning"),
        Move("review.search", "search", "Search the change", in_palette=True),
        Move("match.next", "match(1)", "Next match"),
        Move("match.previous", "match(-1)", "Previous match"),
        Move("review.unfold", "unfold", "Unfold the nearest hidden lines"),
        Move("review.whole-file", "whole_file", "Show the whole file, or only its hunks", in_palette=True),
        Move("review.range", "range", "Start or drop a range of lines"),
        Move("review.split", "split", "Switch between unified and side by side", in_palette=True),
        Move("review.since", "since", "Show only what changed since the last round, or all", in_palette=True),
        Move("review.files", "show('-files')", "Move in the list of files", in_palette=True),
        Move(
            "review.summary", "show('-summary')", "Read the agent's words and all the proof", in_palette=True
        ),
        Move("review.other", "other", "Review another branch, ticket or agent, by name", in_palette=True),
        Move("item.edit", "edit", "Open in your editor, at the line", in_palette=True),
        Move("app.back", "back", "Back out"),
        *EVERYWHERE,
    )
    OFFERS = (
        *("review.mark", "review.comment", "review.comment-file", "review.send", "review.check", "land"),
        *("review.reply", "review.resolve", "review.propose", "undo"),
    )

    def __init__(self, reader: Reader, review: Review, snapshot: Snapshot, look: Look) -> None:
        super().__init__(snapshot, look)
        self.reading = ReviewReading(review, is_split=self.app.size.width >= SPLIT_WIDTH)
        self.loader = ReviewLoader(
            self.app, reader, review, lambda: self.snapshot.boards, self._take, self._alert
        )
        self.writer = CommentWriter(self.app, reader, self.reading, self.loader, self.redraw)
        self.diff, self._files = DiffView(id="diff"), FileList(review, id="files")
        self._summary, self._proof = DetailView(id="summary"), TextLines(id="proof")
        self._bars = {name: Bar(id=name) for name in ("status", "alert", "footer")}
        self.diff.look = self._files.look = self._summary.look = look
        self._searched: LineEdit | None = None
        self._proof_of: object = None
        self._blocked, self._reader = _blocked_in(snapshot), reader
        self._is_naming = False

    @property
    def chosen(self) -> Sequence[Row]:
        review, row = self.reading.review, self.reading.row
        detail, name = (
            partial(review_detail, review, self.snapshot.at),
            review.target.ticket or review.target.name,
        )
        if row and row.comment and not self._is_summary:
            spot = CommentSpot(partial(comment_detail, row.comment), review=review, placed=row.comment)
            return [Row(row.comment.comment.id, spot, "", "", name)]
        return [Row(name, Spot(detail, review=review), "", "", name)]

    @property
    def _is_summary(self) -> bool:
        return self.has_class("-summary") or not self.reading.paths

    def compose(self) -> ComposeResult:
        self._bars["alert"].display = False
        self._arrange()
        yield from (self._bars["status"], self._bars["alert"])
        yield Container(self._files, self.diff, self._summary, id="review")
        yield from (self._proof, self._bars["footer"])

    def on_mount(self) -> None:
        self.call_after_refresh(self.set_timer, 0.1, self.loader.refresh)

    def on_unmount(self) -> None:
        self.loader.stop()

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Above the diff, the list keeps its height when files come and go."""
        is_narrow = self.app.size.width < BESIDE_WIDTH
        self.set_class(is_narrow, "-stacked")
        is_above = is_narrow and not self.has_class("-files")
        self._files.styles.height = min(max(len(self.reading.paths), 1), _FILES_ABOVE) if is_above else "100%"
        self.redraw()

    def take_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, self._blocked = snapshot, _blocked_in(snapshot)
        self.files_changed()

    def files_changed(self) -> None:
        self.loader.refresh()

    async def settled(self) -> None:
        await self.loader.saved()

    def after_writing(self) -> None:
        self.loader.refresh()

    def _take(self, review: Review) -> None:
        """While a comment is typed or its lines are chosen, the code stands still."""
        if self.writer.is_open or self.reading.selected_from is not None:
            return
        if self.reading.review.work and not review.work:  # its ticket has been closed
            if self.is_active:
                self.app.pop_screen()
            return
        if review != self.reading.review or self.reading.written:
            self.reading.written = None
            self.reading.take(review)
        self.redraw()

    def _alert(self, text: str) -> None:
        self._bars["alert"].display = bool(text)
        self._bars["alert"].show([Text(f"! {safe(one_line(text))}", self.look.tone("bad"))])

    def _say(self, text: str) -> None:
        self.app.clear_notifications()
        self.notify(safe(text), markup=False, timeout=3)

    def redraw(self, *, is_jump: bool = False) -> None:
        reading, look, review = self.reading, self.look, self.reading.review
        self.is_typing = self.writer.is_open or self._searched is not None
        self.set_class(not reading.paths, "-empty")
        self.diff.typed = self.writer.typed
        self.diff.show(reading.page, reading.cursor, reading.selection, is_jump=is_jump)
        self._files.show(review, reading.paths, reading.path)
        place = f"{reading.paths.index(reading.path) + 1}/{len(reading.paths)}" if reading.paths else ""
        tick = "✓ " if reading.path in review.reviewed else ""
        self._label(self._files, "Files", place)
        title = f"{tick}{end_of_path(reading.path, max(self.diff.size.width - 20, 40))}"
        where = review_bars.diff_subtitle(reading)
        is_stacked = self.has_class("-stacked")
        self._label(
            self.diff, *((dotted(title, f"file {place}", where), "") if is_stacked else (title, where))
        )
        if self._is_summary:
            self._summary.show(review_detail(review, self.snapshot.at))
        self._show_proof()
        self._bars["status"].show(*review_bars.status_line(review, self._blocked, look), gap=" · ")
        if self._searched is not None:
            self._bars["footer"].show(
                *bars.typing_line("Review " if self._is_naming else "Find ", self._searched, look)
            )
        else:
            keys_now = (
                review_bars.comment_footer(look)
                if self.is_typing
                else review_bars.footer(reading, look, is_summary=self._is_summary)
            )
            self._bars["footer"].show(*keys_now, gap="  ")

    def _label(self, view: FileList | DiffView | TextLines, title: str, subtitle: str) -> None:
        if (str(view.border_title or ""), str(view.border_subtitle or "")) != (title, subtitle):
            view.border_title, view.border_subtitle = Content(title), Content(subtitle)

    def _show_proof(self) -> None:
        review, (width, height) = self.reading.review, self.app.size
        if self._proof_of != (
            wanted := (review.proofs, review.flags, review.disturbed, self.snapshot.at, width, height)
        ):
            self._proof_of = wanted
            lines, more = review_bars.proof_lines(
                review, times.now(), self.look, width - 4, max(height // 6 - 1, 2)
            )
            self._proof.styles.height = len(lines) + 1
            self._proof.show(lines)
            self._label(
                self._proof,
                f"Proof · {more} more, press {keys.name('review.summary')}" if more else "Proof",
                "",
            )

    def on_diff_view_clicked(self, message: DiffView.Clicked) -> None:
        if not self.is_typing:
            self.reading.move_to(message.row)
            self.redraw()

    def on_file_list_clicked(self, message: FileList.Clicked) -> None:
        if not self.is_typing and message.path in self.reading.paths:
            self._go(lambda: self.reading.open(message.path))

    def _go(self, move: Callable[[], object], otherwise: str = "") -> None:
        """Every move in the diff brings it back on screen."""
        if self.has_class("-summary") or self.has_class("-files"):
            self.remove_class("-summary", "-files")
            self._arrange()
        was_selecting = self.reading.selected_from is not None
        if self.reading.paths and move() is False and otherwise:
            self._say(otherwise)
        if was_selecting and self.reading.selected_from is None:
            self.loader.refresh()
        self.redraw(is_jump=True)

    def action_step(self, rows: int) -> None:
        if self._is_summary:
            self._summary.scroll_lines(rows)
        elif self.has_class("-files"):
            self.reading.step_file(rows)
        else:
            self.reading.move_to(self.reading.cursor + rows)
        self.redraw()

    def action_page(self, pages: int) -> None:
        if self._is_summary or self.has_class("-files"):
            self.action_step(pages * max(self.size.height - 8, 1))
        else:
            self.action_step(self.diff.row_a_page_away(pages) - self.reading.cursor)

    def action_hunk(self, step: int) -> None:
        self._go(
            partial(self.reading.step_hunk, step), f"This is the {'last' if step > 0 else 'first'} hunk."
        )

    def action_file(self, step: int) -> None:
        self._go(
            partial(self.reading.step_file, step), f"This is the {'last' if step > 0 else 'first'} file."
        )

    def action_remark(self, step: int) -> None:
        self._go(partial(self.reading.step_remark, step), "No file has a comment or a warning.")

    def action_search(self) -> None:
        self._searched, self._is_naming = LineEdit(), False
        self.redraw()

    def action_other(self) -> None:
        self._searched, self._is_naming = LineEdit(), True
        self.redraw()

    async def _switch_to(self, name: str) -> None:
        context = Context.of_human(self._reader)
        try:
            review = await asyncio.to_thread(actions.find_review, context, name)
        except Refusal as error:
            self._say(str(error))
            return
        if self.is_active:
            self.app.switch_screen(ReviewScreen(self._reader, review, self.snapshot, self.look))

    def action_match(self, step: int) -> None:
        if query := self.diff.query_text:
            self._go(partial(self.reading.search, query, step), f"Nothing in the change matches “{query}”.")
        else:
            self._say(keys.spell("Search with {review.search} first."))

    def action_unfold(self) -> None:
        self._go(tuple if self.has_class("-files") or self._is_summary else self.reading.unfold)

    def action_whole_file(self) -> None:
        self._go(self.reading.toggle_whole_file)

    def action_range(self) -> None:
        def toggle() -> None:
            self.reading.selected_from = self.reading.cursor if self.reading.selected_from is None else None

        self._go(toggle)

    def action_split(self) -> None:
        self.reading.is_split = not self.reading.is_split
        self._go(self.reading.rebuild)

    async def action_since(self) -> None:
        review = self.reading.review
        if not review.round:
            self._say(keys.spell("No round has been sent yet. Comment, then press {review.send}."))
            return
        self.reading.selected_from = None
        try:
            await self.loader.switch(since_round=not review.is_since_round)
        except Refusal as error:
            self._say(str(error))
            return
        self._go(self.reading.start)

    def action_show(self, name: str) -> None:
        self.update_classes(
            {each: each == name and not self.has_class(name) for each in ("-files", "-summary")}
        )
        self._arrange()

    def action_edit(self) -> None:
        worktree, path = self.reading.review.target.worktree, self.reading.path
        try:
            if worktree is None or not (worktree.root / path).is_file():
                raise Refusal("This file is not on disk, so it cannot be edited.")
            edit_file(self.app, worktree.root / path, self.reading.line, worktree.root)
        except Refusal as error:
            self._say(str(error))

    async def action_back(self) -> None:
        if self.reading.selected_from is not None:
            self.action_range()
        elif self.has_class("-summary") or self.has_class("-files") or self.diff.query_text:
            self.diff.query_text = ""
            self._go(tuple)
        else:
            await self.loader.saved()
            await self.app.pop_screen()

    def take_typing(self, event: events.Key | events.Paste) -> None:
        if self._searched is None:
            self.writer.take(event)
            return
        self._searched = self._searched.taking(event)
        text = self._searched.text
        self.diff.query_text = "" if self._is_naming else text
        if ends_typing(event):
            self._searched = None
            if text and self._is_naming:
                self.run_worker(self._switch_to(text.strip()))
            elif text:
                self.action_match(1)
        self.redraw()

    def write_comment(self, begin: Callable[[CommentWriter], None]) -> None:
        if not self.reading.paths:
            raise Refusal("There is no file to comment on.")
        self._go(partial(begin, self.writer))

    def mark(self) -> None:
        """Mark the open file and go on to the next that is not reviewed, or take its mark away."""
        reading, review, path = self.reading, self.reading.review, self.reading.path
        if (file := review.shown.by_path.get(path)) is None or self._is_summary:
            self._go(tuple if self._is_summary else reading.go_to_unreviewed)
            return
        is_wanted, mark = path not in review.reviewed, mark_of(review.marked_as(file))
        if is_wanted and reading.changed_while_open:
            reading.changed_while_open = False
            self.redraw()
            raise Refusal(
                keys.spell("This changed while you were reading. Look again, then press {review.mark}.")
            )
        self.loader.save(mark, lambda context: actions.mark(context, review, [path], reviewed=is_wanted))
        reading.review = replace(review, marks=review.marks | {mark} if is_wanted else review.marks - {mark})
        if is_wanted:
            next_step = "{review.send} sends your comments" if review.drafts else "{land} accepts the work"
            self._go(reading.go_to_unreviewed, keys.spell(f"Every file is reviewed. {next_step}."))
        self.redraw()
