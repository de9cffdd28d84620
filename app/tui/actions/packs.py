"""Sending and saving context packs."""

from ctx_tui.app.tui.actions.base import Action, never
from ctx_tui.app.tui.actions.form import Prose, agent_field, asking, confirming
from ctx_tui.app.tui.views.packs import PackPart
from ctx_tui.state.packs import override, saved

ACTIONS = (
    Action[PackPart](
        id="pack.send",
        label="send",
        help="Send a pack to an agent",
        on=(PackPart,),
        form=lambda choice: asking(
            agent_field(choice.snapshot, "To"),
            lambda context, name: saved.send(context, choice.item.pack, name),
        ),
    ),
    Action[PackPart](
        id="pack.save",
        label="save",
        help="Save a pack",
        on=(PackPart,),
        form=lambda choice: confirming(lambda context: saved.save(context, choice.item.pack)),
    ),
    Action[object](
        id="pack.override",
        label="override",
        help="Allow packs for an hour despite what blocks them",
        form=lambda _: asking(Prose("Reason"), override.grant_override),
        offered=never,
    ),
)
