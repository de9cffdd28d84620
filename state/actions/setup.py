"""Set a repository up, and upgrade the files that we ship."""

from dataclasses import replace

from ctx_tui.state.actions import local_use
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.docs import fresh_judge
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.roles import CORE_ROLES, REGISTRY, read_registry, with_roles
from ctx_tui.state.boards.shipping import (
    INSTRUCTION,
    MANIFEST,
    OUR_BOARD_MARK,
    read_manifest,
    ship,
    shipped_files,
)
from ctx_tui.state.docs.sync import LayerWriter
from ctx_tui.state.merging import driver
from ctx_tui.state.repo import config, locate
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count

_BOARDS = (sections.ATTENTION, sections.MAILBOX, sections.ARTIFACTS)


def _files_to_ship(context: Context, draft: Draft, all_roles: bool = False) -> dict[str, bytes]:
    """Ours, or only the instruction if the install is Context Compass's. A role that is written out stays."""
    boards = context.reader.own_boards(draft.root, routed_only=True)
    tree = context.reader.tree(draft.root)
    texts = (draft.read(draft.root / boards.path(name)) for name in _BOARDS)
    foreign_boards = any(text is not None and OUR_BOARD_MARK.encode() not in text for text in texts)
    ours = boards.path("AGENTS.MD") in read_manifest(draft)
    foreign = not ours and (foreign_boards or tree.kind(boards.path("MANIFEST.md")) is not None)
    files = shipped_files()
    if not all_roles:
        roles = read_registry(tree, boards).roles.values()
        files = with_roles(files, {*CORE_ROLES, *(role.name for role in roles if not role.built_in)})
    return {boards.path(name): data for name, data in files.items() if (name == INSTRUCTION) == foreign}


def register_merge_driver(context: Context, draft: Draft) -> None:
    if context.workspace.in_git:
        boards = context.reader.own_boards(draft.root, routed_only=True)
        driver.register(draft, boards, context.tree().git.setting(driver.SETTING))


def recorded_if_shared(context: Context, plan: Plan) -> Plan:
    """Setting up one more clone changes only its Git folder, which is no news for the ledger."""
    git_folder = locate.common_dir(str(context.workspace.root))
    is_shared = not all(edit.path.is_relative_to(git_folder) for edit in plan.edits)
    return replace(plan, recorded=plan.recorded and is_shared)


def init(context: Context, *, all_roles: bool = False) -> Plan:
    judge, draft = fresh_judge(context), context.draft(context.board_home)
    files = _files_to_ship(context, draft, all_roles)
    outcomes = dict(ship(draft, files, update=False))
    if all_roles:  # the registry gains their rows
        registry = {path: data for path, data in files.items() if data == shipped_files()[REGISTRY]}
        outcomes |= ship(draft, registry, update=True)
    if context.workspace.in_git:
        local_use.share(draft)
    if draft.read(context.workspace.primary / config.PATH) is None:
        config.write(draft, context.workspace.primary)
    LayerWriter(judge, draft, context.now).create()
    if outcomes and draft.created():
        draft.remarks.append(f"This adds {count(len(draft.created()), 'file')}, and erases no text of yours.")
    register_merge_driver(context, draft)
    return recorded_if_shared(context, draft.plan(PlanKind.INIT, "Set up ctx-tui", files=outcomes))


def upgrade(context: Context) -> Plan:
    draft = context.draft(context.board_home)
    if draft.read(draft.root / MANIFEST) is None:
        raise UsageError("Nothing of ours has been set up here. Run `ctx-tui init`.")
    outcomes = dict(ship(draft, _files_to_ship(context, draft), update=True))
    config.write(draft, context.workspace.primary)
    draft.remarks += [f"{path}: {outcome}" for path, outcome in outcomes.items()]
    register_merge_driver(context, draft)
    return recorded_if_shared(
        context, draft.plan(PlanKind.UPGRADE, "Upgrade the files that ctx-tui ships", files=outcomes)
    )
