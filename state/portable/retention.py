"""Delete old backups, exports and saved packs."""

from datetime import timedelta

from ctx_tui.state.actions.context import Context
from ctx_tui.state.packs import saved
from ctx_tui.state.portable.files import BACKUPS, EXPORTS
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import count


def prune(context: Context, days: int) -> Plan:
    """The newest backup always stays, and so does a pack that an unread message names."""
    if not 0 <= days <= 36500:
        raise UsageError("Give an age from 0 to 36,500 days.")
    draft, limit, local = (
        context.draft(),
        (context.now - timedelta(days=days)).timestamp(),
        context.workspace.local,
    )
    backups, exports, packs = (
        sorted(
            (path for path in (local / name).glob("*") if path.is_file()),
            key=lambda path: path.stat().st_mtime,
        )
        for name in (BACKUPS, EXPORTS, saved.NAME)
    )
    mail = " ".join(message["claim"] for message in context.boards.messages)
    old = [p for p in (*backups[:-1], *exports, *packs) if p.stat().st_mtime < limit and p.stem not in mail]
    for path in old:
        draft.delete(path)
    names = [path.relative_to(local).as_posix() for path in old]
    draft.remarks += (f"Deletes {name}" for name in names)
    return draft.plan(
        PlanKind.BACKUP_PRUNE,
        f"Delete {count(len(old), 'file')} older than {count(days, 'day')}",
        deleted=names,
    )
