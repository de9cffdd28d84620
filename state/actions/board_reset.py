"""Empty an install's working lanes and boards, as before a release."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.board import Board
from ctx_tui.state.boards.model import Boards
from ctx_tui.state.boards.read import board_path
from ctx_tui.state.boards.shipping import shipped_files
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count, decode
from ctx_tui.state.repo.tree import Checkout

LANES = ("tickets", "artifacts", "system_docs", "context_management", "special_instructions")
_OWN_ROLES = "agent_onboarding/user_defined"
_WITH_REGIONS = (sections.ATTENTION, sections.MAILBOX, sections.ARTIFACTS, sections.ISSUES)


def reset_lanes(context: Context, *, purge_roles: bool = False) -> Plan:
    """What was shipped stays, by us or by Context Compass. So do the config and `user_defined/`."""
    draft, tree = context.draft(), Checkout(context.root())
    boards = context.reader.own_boards(tree.root, routed_only=True)
    if boards.folder is None:
        raise UsageError("There are no boards here, so there is nothing to reset.")
    shipped, removed = _shipped(tree, boards), []
    for lane in (*LANES, *([_OWN_ROLES] if purge_roles else [])):
        paths = [path for path in _files_in(tree, boards.path(lane)) if path.lower() not in shipped]
        for path in paths:
            draft.delete(tree.root / path)
        for folder in sorted(
            {up for path in paths for up in Path(path).parents if up.is_relative_to(boards.path(lane))},
            reverse=True,
        ):
            draft.prune(tree.root / folder)
        draft.remarks += [f"It deletes {count(len(paths), 'file')} in {lane}/."] if paths else []
        removed += paths
    _empty_boards(draft, tree, boards)
    if context.workspace.in_git and (new := set(tree.git.untracked([boards.install])).intersection(removed)):
        draft.remarks.append(
            f"Git has no copy of {count(len(new), 'file')}. Only `ctx-tui undo` brings those back."
        )
    return draft.plan(PlanKind.BOARD_RESET, "Reset the lanes and the boards", removed=len(removed))


def _shipped(tree: Checkout, boards: Boards) -> set[str]:
    manifest = decode(tree.read(boards.path("MANIFEST.md")) or b"")
    listed = re.findall(r"(?m)^\| *`([^`]+)` *\| *[A-Z]+ *\|", manifest)
    if manifest and not listed:
        raise Refusal(
            f"{boards.path('MANIFEST.md')} lists no files, so what was shipped is unknown. Restore it."
        )
    return {boards.path(name).lower() for name in (*listed, *shipped_files(), sections.CONTEXT)}


def _files_in(tree: Checkout, lane: str) -> Iterator[str]:
    """A link is a file, and is never followed."""
    if (tree.root / lane).resolve() != tree.root / lane:
        raise Refusal(f"{lane} leads through a symlink, so it is left alone. Empty it by hand.")
    for folder, children, names in os.walk(tree.root / lane):
        links = (name for name in children if os.path.islink(os.path.join(folder, name)))
        yield from (Path(folder, name).relative_to(tree.root).as_posix() for name in sorted((*names, *links)))


def _empty_boards(draft: Draft, tree: Checkout, boards: Boards) -> None:
    for name in (*_WITH_REGIONS, sections.CONTEXT):
        path = board_path(tree, boards.install, boards.rules, name)
        if tree.kind(path) is None:
            continue
        with draft.editing(tree.root / path) as lines:
            board = Board(list(lines.text))
            for line, message in board.damage:
                raise Refusal(f"{path}:{line}: {message} Nothing was written.")
            if not board.regions and name in _WITH_REGIONS:
                raise Refusal(f"{path} has no regions. Run `ctx-tui board migrate` first.")
            data = {index for region in board.regions for index in range(region.begin + 1, region.end)}
            data |= {
                row.index
                for s in sections.SECTIONS
                if s.board == name and s.columns
                for row in board.table(s).rows
            }
            for index in sorted(data, reverse=True):
                lines.splice(index, index + 1, [])
