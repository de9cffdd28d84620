"""The files that knowledge travels in: where they are written, and how they are read."""

import os
from collections.abc import Sequence
from pathlib import Path

from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.plan import Draft

BACKUPS, EXPORTS = "backups", "exports"
MAX_IMPORT_BYTES = 256 * 1024 * 1024


def new_file(
    context: Context,
    draft: Draft,
    destination: str,
    folder: str,
    name: str,
    data: bytes,
    *,
    alone: bool = True,
) -> str:
    """Write at `destination`, inside it if it is a folder, or else in local state. Nothing is overwritten."""
    given = Path(os.path.realpath(destination)) if destination else context.workspace.local / folder
    is_folder = not destination or given.is_dir() or destination.endswith("/") or not alone
    path = given / f"{context.now:%Y%m%dT%H%M%S}-{os.urandom(2).hex()}-{name}" if is_folder else given
    if destination and {".ctx", ".git"}.intersection(path.parts):
        raise Refusal(f"{destination} lies among the repository's own records. Choose another place.")
    if os.path.lexists(path):
        raise Refusal(f"{destination} already exists. Choose another name.")
    if destination and not given.parent.is_dir():
        raise UsageError(f"There is no folder {given.parent}. Create it, or choose another place.")
    draft.allow(path.parent)
    draft.write(path, data, mode=0o600)
    return str(path)


def read_given(name: str) -> bytes:
    try:
        with Path(name).open("rb") as file:
            data = file.read(MAX_IMPORT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{name} cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_IMPORT_BYTES:
        raise Refusal(f"{name} is over {MAX_IMPORT_BYTES >> 20} MB, the most that is read.")
    return data


def may_be_ours(git: Git, roots: Sequence[str]) -> bool:
    """By root commits. A shallow clone cannot see its own."""
    return not roots or not set(roots).isdisjoint(git.root_commits()) or bool(git.shallow_commits())
