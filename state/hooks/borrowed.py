"""Cursor and Copilot CLI run the hooks in Claude Code's settings, which has two files of them."""

import os

from ctx_tui.state.gate import run_files
from ctx_tui.state.hooks.decide import decide
from ctx_tui.state.hosts.event import EventKind, HookEvent, HookReply
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.repo import locate


def stand_in(host: Host, event: HookEvent) -> HookReply:
    """Decide for a host that has no hook of its own here, and only once. A denial is always repeated."""
    root = locate.find_root(os.environ.get(host.project_variable) or event.cwd)
    if (
        root is None
        or not host.is_gated_by_lent_hooks
        or event.kind is EventKind.WAKE
        or host.has_hooks_in(root)
    ):
        return HookReply()
    primary, key = locate.primary_root(root), run_files.run_key(event.host, event.session)
    last, digest = run_files.path_of(primary, run_files.ACTIVITY, f"{key}.last"), event.digest
    if locate.first_line(last) == digest:
        _remember(last, "")
        return HookReply()
    reply = decide(event)
    if not reply.deny and run_files.is_known(primary, key):
        _remember(last, digest)
    return reply


def _remember(path: str, digest: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        locate.replace_file(path, digest)
    except OSError:
        pass  # the event is then taken twice
