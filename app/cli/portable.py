"""Commands that move knowledge out and in."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.portable import backup, retention
from ctx_tui.state.portable.export import export
from ctx_tui.state.portable.files import read_given
from ctx_tui.state.portable.importing import import_knowledge
from ctx_tui.state.repo.text import count

_DESTINATION = arg("destination", "a new file, or a folder; by default, in .ctx/local", nargs="?", default="")
_BACKUP = arg("file", "a backup")


@command(
    "export",
    "write the claims, proposals and sources to one checksummed file",
    _DESTINATION,
    arg("--format", "json, or an enabled exporter", default="json"),
    writes=True,
)
def export_knowledge(call: Call) -> None:
    call.write(lambda context: export(context, call.path(call.options.destination), call.options.format))


@command(
    "import",
    "add what an export of ctx-tui or Context Atlas holds, all or nothing",
    arg("file", "the export"),
    flag("--other-repository", "it was exported from another one"),
    writes=True,
)
def import_export(call: Call) -> None:
    call.write(
        lambda c: import_knowledge(
            c, call.path(call.options.file), other_repository=call.options.other_repository
        )
    )


@command("backup create", "write a verified copy of .ctx; also plain `backup`", _DESTINATION, writes=True)
def create(call: Call) -> None:
    call.write(lambda context: backup.back_up(context, call.path(call.options.destination)))


@command("backup verify", "check every hash in a backup", _BACKUP)
def verify(call: Call) -> None:
    manifest, files = backup.verified(read_given(call.path(call.options.file)), call.options.file)
    about = {"ok": True, "files": len(files), "created_at": manifest.get("created_at")}
    call.report(
        about, lambda: say(f"{count(len(files), 'file')} from {about['created_at']}: the backup verifies.")
    )


@command(
    "backup prune",
    "delete old backups, exports and saved packs from .ctx/local",
    arg("--days", "older than this", type=int, default=30),
    writes=True,
)
def prune(call: Call) -> None:
    call.write(lambda context: retention.prune(context, call.options.days))


@command("restore", "put .ctx back as a backup has it", _BACKUP, writes=True)
def restore(call: Call) -> None:
    call.write(lambda context: backup.restore(context, call.path(call.options.file)))
