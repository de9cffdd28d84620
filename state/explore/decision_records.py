"""Propose each new decision record as a claim, once."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ctx_tui.state.code.pins import make_pin
from ctx_tui.state.code.resolve import Target
from ctx_tui.state.extensions import File
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.index.extractors import decision_status, summary_of
from ctx_tui.state.index.file_kinds import FileKind, is_generated, role_of
from ctx_tui.state.index.store import storable
from ctx_tui.state.knowledge import local_proposals
from ctx_tui.state.knowledge.proposals import Proposal, parse_proposal
from ctx_tui.state.knowledge.states import StatementKind
from ctx_tui.state.repo import locate, records, times
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Checkout, CommitTree
from ctx_tui.state.snapshot.reader import Reader

AUTHOR = "the index"

_START = "start"


def notice_decisions(reader: Reader, listed: Sequence[str]) -> None:
    """A record is new if it was not there when the repository began to use ctx-tui."""
    workspace, tree = reader.workspace, reader.primary
    if workspace.root != workspace.primary:
        return
    paths = _records_among(listed)
    with suppress(OSError, Refusal):  # a read-only checkout can be explored all the same
        folder = workspace.local_folder(local_proposals.NAME)
        if not (folder / _START).exists():
            every = _records_among(tree.git.files())  # also those that a sparse checkout leaves out
            start = (every and tree.git.first_commit_with(".ctx")) or tree.git.commit_id()
            old = (
                every and start and filter(CommitTree(tree.git, start).listing().members.__contains__, every)
            )
            locate.replace_file(str(folder / _START), "\n".join(old or ()))
        known, privacy = (folder / _START).read_text("utf-8").split("\n"), Privacy(tree)
        earlier = {p.origin: p for p in tree.records(local_proposals.FOLDER, parse_proposal, [])}
        for path in (path for path in paths if path not in known and not privacy.hides(path)):
            proposal = _proposal(tree, path, earlier.get(path))
            if proposal and proposal != earlier.pop(path, None):
                locate.replace_file(
                    str(folder / f"{proposal.id}.json"), records.dump(proposal.to_json()).decode()
                )
        for proposal in earlier.values():
            (folder / f"{proposal.id}.json").unlink()


def _records_among(paths: Sequence[str]) -> list[str]:
    likely = (path for path in paths if "adr" in (folded := path.lower()) or "decisions/" in folded)
    return [p for p in likely if role_of(p) == FileKind.DECISION and not is_generated(p) and storable(p) == p]


def _proposal(tree: Checkout, path: str, before: Proposal | None) -> Proposal | None:
    pin, text = make_pin(tree, path, Target(path)), decode(tree.read(path) or b"")
    if pin is None or decision_status(text) not in ("", "proposed"):
        return None
    summary = summary_of(File(path, Redacting()(text)))
    # Two processes that notice it at once agree on the id, and two clones do not.
    key = hashlib.sha256(f"{locate.clone_token(str(tree.root))} {path}".encode(errors="replace")).hexdigest()[
        :10
    ]
    first = before or Proposal(
        f"p-{key}", "", "", AUTHOR, times.stamp(times.now()), (), kind=StatementKind.DECISION, origin=path
    )
    return replace(first, title=summary.name, text=summary.detail or summary.name, evidence=(pin,))
