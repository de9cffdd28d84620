"""Slate's ceiling on agents. For the docs layer, the stricter of that and ours holds."""

from ctx_tui.state.actions.context import Context
from ctx_tui.state.docs import vouches
from ctx_tui.state.docs.layer import BY_PATH
from ctx_tui.state.repo import records
from ctx_tui.state.repo.config import AgentAccess
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.locate import SLATE_ACCESS
from ctx_tui.state.repo.plan import Edit, Plan
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Tree
from ctx_tui.state.snapshot.reader import Reader

SLATE_LIMITS = f"{SLATE_ACCESS} gives agents read access only to the docs layer"
HOW_TO_LIFT = "The human can lift that with `slate agent access full`, or by deleting the file."


def slate_access(reader: Reader) -> AgentAccess:
    """A branch may be older than the ceiling, so the primary checkout's counts too."""
    trees = (reader.primary, reader.tree(reader.workspace.root))
    return AgentAccess.READ if any(map(_sets_a_ceiling, trees)) else AgentAccess.FULL


def _sets_a_ceiling(tree: Tree) -> bool:
    """As in Slate, any word but `full` means `read`."""
    try:
        data = tree.read(SLATE_ACCESS)
    except BadFile:
        return True
    return data is not None and decode(data).strip().lower() != AgentAccess.FULL.value


def within_ceiling(context: Context, plan: Plan) -> Plan:
    """The plan, unless it is an agent's and would write or vouch for a layer that agents may only read."""
    if context.actor.human or slate_access(context.reader) is AgentAccess.FULL:
        return plan
    if any(_changes_layer(plan, edit) for edit in plan.edits):
        raise Refusal(f"{SLATE_LIMITS}. {HOW_TO_LIFT}")
    return plan


def _changes_layer(plan: Plan, edit: Edit) -> bool:
    path = plan.label(edit.path)
    if path.startswith(f"{vouches.FOLDER}/") and edit.after:
        return records.load(edit.after).get("doc") in BY_PATH
    return any(edit.path == (plan.root / name).resolve() for name in BY_PATH)
