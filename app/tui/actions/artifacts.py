"""Saying what becomes of an artifact."""

from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import Form, Line, asking
from ctx_tui.state.actions import artifacts
from ctx_tui.state.actions.context import required
from ctx_tui.state.boards.model import ArtifactRow


def _disposition(choice: Choice[ArtifactRow]) -> Form:
    return asking(
        Line("delete, retain or promote", suggestions=choice.snapshot.boards.rules.dispositions),
        lambda context, text: artifacts.set_disposition(
            context, choice.item, required(text, "The disposition")
        ),
    )


ACTIONS = (
    Action[ArtifactRow](
        id="artifact.disposition",
        label="disposition",
        help="Say what becomes of an artifact",
        on=(ArtifactRow,),
        form=_disposition,
    ),
)
