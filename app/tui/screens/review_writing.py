"""Write a comment in place, under its line. Each key is saved."""

from collections.abc import Callable
from dataclasses import replace

from textual import events
from textual.app import App

from ctx_tui.app.tui.editor import edited_text
from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.review_loader import ReviewLoader
from ctx_tui.state.actions import review as actions
from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.review_reading import ReviewReading
from ctx_tui.state.review.comments import Placed
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.line_edit import LineEdit, ends_typing
from ctx_tui.widgets.text_fields import typable


class CommentWriter:
    def __init__(
        self,
        app: App[str],
        reader: Reader,
        reading: ReviewReading,
        loader: ReviewLoader,
        redraw: Callable[[], None],
    ) -> None:
        self._app, self._reader, self._reading, self._loader, self._redraw = (
            app,
            reader,
            reading,
            loader,
            redraw,
        )
        self._placed: Placed | None = None
        self._text = LineEdit()

    @property
    def is_open(self) -> bool:
        return self._placed is not None

    @property
    def typed(self) -> tuple[str, LineEdit] | None:
        return (self._placed.comment.id, self._text) if self._placed else None

    def begin(self, *, on_file: bool = False) -> None:
        """On the selected lines. Where the cursor is on no code, it is on the file."""
        reading = self._reading
        first, last, on_removed = (0, 0, False) if on_file else reading.selected_lines()
        context = Context.of_human(self._reader)
        blank = actions.blank_comment(
            context, reading.review, reading.path, first, last, on_removed=on_removed
        )
        self.edit(Placed(blank, reading.path, first))

    def edit(self, placed: Placed) -> None:
        self._placed, self._text = placed, LineEdit(placed.comment.text)
        self._reading.write(placed)

    def resolve(self, placed: Placed) -> None:
        """Or open it again. A draft is deleted."""
        name, is_resolved = placed.comment.id, not placed.comment.resolved
        if placed.comment.round:
            self._placed = replace(placed, comment=replace(placed.comment, resolved=is_resolved))
            self._loader.save(
                name, lambda c: actions.resolve(c, [actions.find_comment(c, name)], resolved=is_resolved)
            )
        else:
            self._placed = placed
            self._save("")
        self._close()

    def take(self, event: events.Key | events.Paste) -> None:
        text, key = self._text, event.key if isinstance(event, events.Key) else ""
        if isinstance(event, events.Paste):
            self._text = LineEdit(text.before + typable(event.text), text.after)
        elif key in keys.of("field.newline"):
            self._text = LineEdit(f"{text.before}\n", text.after)
        elif key in keys.of("field.editor"):
            self._text = LineEdit(edited_text(self._app, text.text))
        elif ends_typing(event) and self._loader.has_failed_to_save:
            self._loader.has_failed_to_save = False
            self._app.notify(
                "This comment is not saved. Copy it, then press the key again.", severity="error"
            )
        elif ends_typing(event):
            self._close()
            return
        else:
            self._text = text.taking(event)
        if self._text.text != text.text:
            self._save(self._text.text)
        self._redraw()

    def _save(self, text: str) -> None:
        assert self._placed
        comment = replace(self._placed.comment, text=text.strip())
        self._placed = replace(self._placed, comment=comment)
        self._loader.save(comment.id, lambda context: actions.save_comment(context, comment, text))

    def _close(self) -> None:
        """It is shown as it was left, before it has been read back."""
        assert self._placed
        reading, placed, self._placed = self._reading, self._placed, None
        others = [each for each in reading.review.comments if each.comment.id != placed.comment.id]
        reading.written = None
        reading.take(replace(reading.review, comments=(*others, *([placed] if placed.comment.text else []))))
        self._loader.refresh()
        self._redraw()
