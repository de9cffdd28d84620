"""The detail of a ledger entry."""

from ctx_tui.state.details.blocks import Detail, Text, fields
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.repo.ledger import LedgerEntry


def entry_detail(entry: LedgerEntry) -> Detail:
    about = Text(dotted(entry.kind, entry.actor, "human" if entry.human else "agent", entry.at), "muted")
    facts = ((name, str(value)) for name, value in entry.details.items() if value)
    return Detail(entry.title, (about, fields(("files", "\n".join(entry.files)), *facts, ("id", entry.id))))
