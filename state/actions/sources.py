"""Bring in one outside text, with consent bound to its exact bytes."""

import hashlib
import json
import os
import stat
from dataclasses import dataclass, replace
from pathlib import Path

from ctx_tui.state.actions.context import Context
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.knowledge.sources import MAX_SOURCE_BYTES, OutsideSource
from ctx_tui.state.knowledge.states import Sensitivity
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.secrets import is_sensitive
from ctx_tui.state.repo.text import decode, is_binary, one_line, shorten


@dataclass(frozen=True)
class SourcePreview:
    source: OutsideSource
    text: str
    plan_id: str
    """Covers the bytes, the answers and the clone."""


def read_outside(context: Context, name: str) -> bytes:
    path = Path(os.path.abspath(name))
    inside = path.resolve().is_relative_to(context.root())
    if is_sensitive(path.as_posix()) or (
        inside and Privacy(context.tree()).hides(path.resolve().relative_to(context.root()).as_posix())
    ):
        raise Refusal(f"{name} is a sensitive or ignored path. Copy out what may be shared, and import that.")
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            raise Refusal(f"{name} is a link, a folder or a device. Give one plain text file.")
        with path.open("rb") as file:
            return file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{name} cannot be read: {error.strerror}. Check the path.") from None


def offer(context: Context, data: bytes, **answers: str) -> SourcePreview:
    """`answers` are the type, title, origin, purpose, authority and sensitivity."""
    if len(data) > MAX_SOURCE_BYTES:
        raise Refusal(f"The source is over {MAX_SOURCE_BYTES >> 10} KB. Import the part that matters.")
    text, redacting = decode(data), Redacting()
    if is_binary(data) or not text.strip():
        raise Refusal("The source is empty or is not text. Give a text file.")
    if spans := redacting.spans(text):
        line = text.count("\n", 0, min(spans).start) + 1
        raise Refusal(f"Line {line} of the source holds a secret ({min(spans).kind}). Take it out first.")
    answers = {name: redacting(one_line(answer)) for name, answer in answers.items()}
    kept = "" if answers["sensitivity"] == Sensitivity.SENSITIVE else text
    answers["title"] = (
        answers["title"] or shorten(kept.strip().partition("\n")[0].lstrip("# "), 80) or "Untitled"
    )
    digest = hashlib.sha256(data).hexdigest()
    consent = json.dumps([digest, answers, context.workspace.token], sort_keys=True)
    source = OutsideSource.from_texts(id=f"s-{digest[:12]}", sha256=digest, text=kept, **answers)
    return SourcePreview(source, text, hashlib.sha256(consent.encode()).hexdigest()[:16])


def bring_in(context: Context, offered: SourcePreview, plan_id: str = "") -> Plan:
    if plan_id not in ("", offered.plan_id):
        raise Refusal("The source or your answers differ from that preview. Run `source preview` again.")
    draft = context.draft()
    source = replace(offered.source, imported_by=context.actor.name, imported_at=context.stamp)
    if draft.read(draft.root / source.path) is None:
        draft.write(draft.root / source.path, records.dump(source.to_json()))
        draft.remarks.append(f"It stays untrusted. A proposal can cite it as {source.path}.")
    return draft.plan(
        PlanKind.SOURCE_IMPORT, f"Import the source “{source.title}”", id=source.id, sha256=source.sha256
    )
