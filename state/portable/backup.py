"""Back up `.ctx/` as a zip with a manifest, and restore from one."""

import hashlib
import io
import os
import zipfile
import zlib

from ctx_tui.state.actions.context import Context
from ctx_tui.state.portable.files import BACKUPS, MAX_IMPORT_BYTES, may_be_ours, new_file, read_given
from ctx_tui.state.repo import ledger, locate, records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.tree import normalise

_MANIFEST = "backup-manifest.json"


def _is_backed_up(path: str) -> bool:
    return (
        normalise(path) == path
        and path.startswith(".ctx/")
        and not f"{path.lower()}/".startswith(f"{locate.LOCAL}/")
    )


def _shared_state(context: Context) -> dict[str, bytes]:
    files = {}
    for folder, children, names in os.walk(context.root() / ".ctx"):
        inside = os.path.relpath(folder, context.root())
        children[:] = [name for name in children if _is_backed_up(f"{inside}/{name}")]
        for path in (f"{inside}/{name}" for name in names if not name.endswith(".tmp")):
            if not path.isprintable():
                raise Refusal(f"{path} has a name that a backup cannot hold. Rename it.")
            try:
                files[path] = context.tree().read(path) or b""
            except BadFile as error:
                raise Refusal(f"{path} {error}") from None
    return dict(sorted(files.items()))


def _write_backup(
    context: Context, draft: Draft, files: dict[str, bytes], destination: str, name: str
) -> str:
    hashes = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
    manifest = {"created_at": context.stamp, "repository": context.tree().git.root_commits(), "files": hashes}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        for path, data in {_MANIFEST: records.dump(manifest), **files}.items():
            zipped.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
    verified(archive.getvalue(), "The new backup")
    return new_file(context, draft, destination, BACKUPS, name, archive.getvalue())


def back_up(context: Context, destination: str = "") -> Plan:
    draft, files = context.draft(), _shared_state(context)
    if not files:
        raise Refusal("There is nothing under .ctx to back up yet.")
    path = _write_backup(context, draft, files, destination, "backup.zip")
    return draft.plan(PlanKind.BACKUP, f"Back up {count(len(files), 'file')} to {path}", path=path)


def verified(data: bytes, name: str) -> tuple[Json, dict[str, bytes]]:
    """The manifest and the files of a backup in which every hash holds."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            if sum(info.file_size for info in zipped.infolist()) > MAX_IMPORT_BYTES:
                raise BadFile(f"unpacks to over {MAX_IMPORT_BYTES >> 20} MB, the most that is read.")
            files = {path: zipped.read(path) for path in zipped.namelist() if not path.endswith("/")}
        manifest = records.load(files.pop(_MANIFEST))
        hashes = records.field(manifest, "files", dict)
        for path in sorted({*files, *hashes}):
            if (
                not _is_backed_up(path)
                or path not in files
                or hashlib.sha256(files[path]).hexdigest() != hashes.get(path)
            ):
                raise BadFile(f"is damaged: {path} does not match its manifest. Use another backup.")
    except BadFile as error:
        raise Refusal(f"{name} {error}") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError) as error:
        raise Refusal(f"{name} is damaged or is not a backup ({error}). Use another.") from None
    return manifest, files


def restore(context: Context, name: str) -> Plan:
    """Put `.ctx/` back as it was.

    The ledger keeps its later entries, and what is there now is backed up first.
    """
    (manifest, files), draft, now = verified(read_given(name), name), context.draft(), _shared_state(context)
    if not may_be_ours(context.tree().git, records.strings(manifest, "repository")):
        raise Refusal(
            f"{name} is from another repository. To bring its claims here, use `export` and `import`."
        )
    later = [path for path in now if path not in files and not path.startswith(f"{ledger.FOLDER}/")]
    for path in later:
        draft.delete(draft.root / path)
    for path, data in files.items():
        draft.write(draft.root / path, data, whole=True)
    differs = later or any(now.get(path) != data for path, data in files.items())
    kept = _write_backup(context, draft, now, "", "pre-restore.zip") if now and differs else ""
    draft.remarks += [f"What is there now is kept in {kept}."] if kept else []
    return draft.plan(
        PlanKind.RESTORE,
        f"Restore the backup of {manifest.get('created_at')}",
        pre_restore=os.path.basename(kept),
    )
