"""Saved packs. Each is named after its content, and checked against that name when it is read."""

import re
from dataclasses import asdict, dataclass, replace

from ctx_tui.state.actions import mail
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.boards.states import MailType
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.packs.model import SECTIONS, Pack, PackItem
from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.text import shorten
from ctx_tui.state.snapshot.checks import claim_standings
from ctx_tui.state.snapshot.reader import Reader

NAME = "packs"
FOLDER = f"{locate.LOCAL}/{NAME}"


@dataclass(frozen=True)
class Saved:
    pack: Pack
    saved_at: str
    saved_by: str
    number: int

    def to_json(self) -> Json:
        about = {
            "id": self.pack.id,
            "task": self.pack.task,
            "budget": self.pack.budget,
            "tokens": self.pack.size,
        }
        return about | {"head": self.pack.head, "saved_at": self.saved_at, "saved_by": self.saved_by}


def _parse(path: str, data: bytes) -> Saved:
    fields = records.load(data)
    try:
        pack = Pack.from_stored(fields.get("pack"))
    except (TypeError, KeyError, ValueError):
        pack = None
    if pack is None or path != f"{FOLDER}/{pack.id}.json":
        raise BadFile("does not match its id, so it has been edited. Delete it, and build the pack again.")
    who = (records.field(fields, name, str) for name in ("saved_at", "saved_by"))
    return Saved(pack, next(who), next(who), records.field(fields, "number", int))


def history(reader: Reader, problems: list[Problem]) -> list[Saved]:
    """Newest first."""
    return sorted(reader.primary.records(FOLDER, _parse, problems), key=lambda saved: -saved.number)


def find_saved(reader: Reader, name: str) -> Pack:
    """By its id, or a unique start of it."""
    names = [file for file in reader.primary.names(FOLDER) if name and file.startswith(name)]
    if len(names) != 1:
        raise Refusal(
            f"{name} names {'several saved packs' if names else 'no saved pack'}. See `ctx-tui pack history`."
        )
    try:
        saved = reader.primary.parsed(f"{FOLDER}/{names[0]}", _parse)
    except BadFile as error:
        raise Refusal(f"{FOLDER}/{names[0]} {error}") from None
    if saved is None:
        raise Refusal(f"{name} has just been deleted. See `ctx-tui pack history`.")
    return saved.pack


def shareable(reader: Reader, name: str) -> Pack:
    """A saved pack, unless something in it has since been withheld, or has lost its approval."""
    pack, privacy = find_saved(reader, name), Privacy(reader.tree(reader.workspace.root))
    named = (re.sub(r":\d+-\d+$", "", exclusion.source) for exclusion in pack.excluded)
    refresh = f"Run `ctx-tui pack refresh {pack.id}`, or build a new one."
    if any(map(privacy.reason, (*pack.files, *named, *(path for item in pack.items for path in item.cites)))):
        raise Refusal(f"{pack.id} holds a file that is now withheld. {refresh}")
    current = {
        c.claim.latest.id for c in claim_standings(reader, [], here=True) if c.status is ClaimStatus.CURRENT
    }
    if any(item.revision not in ("", *current) for item in pack.items):
        raise Refusal(f"{pack.id} holds a claim that no longer stands. {refresh}")
    return pack


def _store(context: Context, draft: Draft, pack: Pack) -> None:
    path = context.workspace.local / NAME / f"{pack.id}.json"
    if draft.read(path) is None:
        number = 1 + max((saved.number for saved in history(context.reader, [])), default=0)
        about = {"saved_at": context.stamp, "saved_by": context.actor.name, "number": number}
        draft.write(path, records.dump({**about, "pack": asdict(pack)}))


def save(context: Context, pack: Pack, **result: object) -> Plan:
    draft = context.draft()
    _store(context, draft, pack)
    draft.remarks.append(f"{pack.id}: {pack.size:,} tokens, kept in this clone only.")
    return draft.plan(
        PlanKind.PACK_SAVE, f"Save the pack for “{shorten(pack.task, 60)}”", id=pack.id, **result
    )


def send(context: Context, pack: Pack, agent: str) -> Plan:
    draft, agent = context.draft(), required(agent, "The agent")
    _store(context, draft, pack)
    text = f"Read the context pack for “{shorten(pack.task, 200)}”: run `ctx-tui pack show {pack.id}`."
    mail.post(context, draft, agent, text, MailType.HANDOFF, pack.files[:1] or ("none",))
    return draft.plan(PlanKind.PACK_SEND, f"Send a pack to {agent}", id=pack.id)


def _by_identity(pack: Pack) -> dict[str, PackItem]:
    """A piece of a file stays the same piece when its lines move."""
    found: dict[str, PackItem] = {}
    for item in pack.items:
        path, opening = re.sub(r":\d+-\d+$", "", item.source), shorten(item.text.partition("\n")[0], 60)
        key = f"{item.section} {path}" + (f" ({opening})" if path != item.source else "")
        found[f"{item.section} {item.source}" if key in found else key] = replace(item, source=path)
    return found


def difference(old: Pack, new: Pack) -> Json:
    before, after = _by_identity(old), _by_identity(new)
    shared = [key for key in after if key in before]
    return {
        "from": old.id,
        "to": new.id,
        "added": [key for key in after if key not in before],
        "removed": [key for key in before if key not in after],
        "changed": [key for key in shared if before[key] != after[key]],
        "retained": [key for key in shared if before[key] == after[key]],
        "sections": [name for name in SECTIONS if old.section_markdown(name) != new.section_markdown(name)],
        "fields": [
            name for name in ("task", "budget", "head", "files") if getattr(old, name) != getattr(new, name)
        ],
    }
