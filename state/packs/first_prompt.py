"""What an agent that we start is told first: its name, its ticket and a context pack."""

from collections.abc import Callable

from ctx_tui.state.actions.replies import as_prompt
from ctx_tui.state.boards.work import Work
from ctx_tui.state.explore.library import Library
from ctx_tui.state.packs.build import MAX_TASK_CHARACTERS, build_pack
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import decode
from ctx_tui.state.snapshot.reader import Reader

_TICKET_BYTES, _PACK_TOKENS = 30_000, 4000
"""One argument of a command may have 128 KB."""


def first_prompt(reader: Reader, work: Work, name: str, library: Callable[[], Library]) -> str:
    path = reader.boards(routed_only=True).path(work.path)
    home = reader.tree_of(work.worktree)
    ticket = (
        decode((home.read(path) or b"")[:_TICKET_BYTES])
        if work.ticket
        else work.row["next"]
        if work.row
        else ""
    )
    task = f"{work.ticket.title} {work.ticket.contract.get('exit_gate', '')}" if work.ticket else work.name
    try:
        pack = build_pack(library(), task[:MAX_TASK_CHARACTERS], _PACK_TOKENS).markdown()
    except Refusal as error:
        pack = f"There is no context pack: {error}"
    opening = (
        f"You are {name}. Do the ticket {work.name}, in this worktree and on its branch. Begin with "
        f"`ctx-tui onboard --name {name}`, and follow it. The ticket is {home.root / path}, and reads:"
    )
    return as_prompt(f"{opening}\n\n{ticket.strip()}\n\n{pack}")
