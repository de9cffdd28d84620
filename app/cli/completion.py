"""Shell completion, also of the names that only the repository knows."""

import argparse
import re
from collections.abc import Callable, Iterable

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say
from ctx_tui.app.cli.parser import whole_parser
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state import PROGRAM
from ctx_tui.state.boards.roles import read_registry
from ctx_tui.state.boards.states import MailType, NoteType, TicketStatus
from ctx_tui.state.boards.work import all_work
from ctx_tui.state.gate.prompts import read_prompts
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.packs import saved
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.snapshot.reader import Reader

_PLAIN_WORD = re.compile(r"\w[\w./@+-]*")
"""Bash expands what it is offered, so any other name from a file could run as a command."""


def _agents(reader: Reader) -> list[str]:
    return [
        *(gate.agent for gate in reader.gates()),
        *(row.key for row in reader.boards(routed_only=True).roster),
    ]


def _roles(reader: Reader) -> Iterable[str]:
    root = reader.workspace.root
    return read_registry(reader.tree(root), reader.own_boards(root, routed_only=True)).roles


_NAMES: dict[str, Callable[[Reader], Iterable[str]]] = {
    "tickets": lambda reader: (work.name for work in all_work(reader.boards())),
    "agents": _agents,
    "gates": lambda reader: (
        *(gate.agent for gate in reader.gates() if gate.state is not GateState.ENDED),
        *(prompt.id for prompt in read_prompts(reader.primary, []) if prompt.is_open),
    ),
    "roles": _roles,
    "proposals": lambda reader: (proposal.id for proposal in reader.proposals([]) if proposal.is_open),
    "claims": lambda reader: (revision.claim for revision in reader.revisions([])),
    "packs": lambda reader: (each.pack.id for each in saved.history(reader, [])),
    "statuses": lambda _: tuple(TicketStatus),
    "note-types": lambda _: tuple(NoteType),
    "mail-types": lambda _: tuple(MailType),
}
# By argument, after the command or its first word where that matters.
_TAKES = {
    **dict.fromkeys(("ticket", "tickets"), "tickets"),
    **dict.fromkeys(("agent", "to", "author"), "agents"),
    **dict.fromkeys(("onboard role", "gate role"), "roles"),
    **dict.fromkeys(("proposal id", "proposal ids"), "proposals"),
    **dict.fromkeys(("claim id", "claim ids"), "claims"),
    **dict.fromkeys(("pack id", "pack old", "pack new"), "packs"),
    "gate id": "gates",
    "ticket status status": "statuses",
    "ticket note type": "note-types",
    "mail send type": "mail-types",
}


def _offer_names(parser: argparse.ArgumentParser) -> None:
    import shtab

    words = parser.prog.split()[1:]
    for action in parser._actions:
        spellings = (" ".join((*words[:length], action.dest)) for length in (2, 1, 0))
        if isinstance(action.choices, dict):
            for inner in action.choices.values():
                _offer_names(inner)
        elif kind := next(filter(None, map(_TAKES.get, spellings)), None):
            vars(action)["complete"] = shtab.cmd(f"{PROGRAM} completion --names {kind} 2>/dev/null")


@command(
    "completion",
    "print a completion script for your shell",
    arg("shell", "which one", choices=("bash", "zsh", "fish"), nargs="?"),
    arg("--names", "list these instead, as the script does", choices=tuple(_NAMES)),
)
def completion(call: Call) -> None:
    if call.options.names:
        names = sorted(set(filter(_PLAIN_WORD.fullmatch, _NAMES[call.options.names](call.reader))))
        call.report(names, lambda: say("\n".join(names)))
        return
    if not call.options.shell:
        raise UsageError("Name your shell: bash, zsh or fish.")
    import shtab

    _offer_names(parser := whole_parser())
    script = shtab.complete(parser, call.options.shell)
    script = script.replace("\ncomplete -o ", "\ncomplete -o default -o ")  # bash falls back to file names
    call.report({"script": script}, lambda: print(script))
