"""Which commands the human has allowed us to run. It is kept outside the repository, which may name any."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from ctx_tui.state.repo import user
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.workspace import Workspace


def _note(workspace: Workspace, command: str) -> Path:
    words = json.dumps([workspace.token, command]).encode()
    return user.state_folder() / "approved-checks" / hashlib.sha256(words).hexdigest()


def unapproved(workspace: Workspace, commands: Iterable[str]) -> list[str]:
    return [command for command in commands if not _note(workspace, command).exists()]


def approve(workspace: Workspace, commands: Iterable[str]) -> None:
    """These exact words, in this clone."""
    for command in unapproved(workspace, commands):
        note = _note(workspace, command)
        try:
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(json.dumps({"clone": str(workspace.primary), "command": command}) + "\n")
        except OSError as error:
            raise Refusal(
                f"The approval cannot be kept in {note.parent}: {error.strerror}. Check its permissions."
            ) from None


def require_approval(workspace: Workspace, commands: Iterable[str]) -> None:
    for command in unapproved(workspace, commands):
        raise Refusal(f"`{command}` has not been approved here. `ctx-tui review check` shows it and asks.")
