"""Commands for context packs."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.pack_build import BUDGET, TASK, built_pack, print_pack
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.packs import saved
from ctx_tui.state.packs.build import build_pack
from ctx_tui.state.packs.override import grant_override
from ctx_tui.state.repo.records import Json

_ID = arg("id", "as in `pack history`")


@command("pack save", "build a pack and keep it", TASK, BUDGET, writes=True)
def save(call: Call) -> None:
    pack = built_pack(call)
    call.write(lambda context: saved.save(context, pack), lambda _: f"Saved as {pack.id}", remarks=False)


@command(
    "pack send",
    "build a pack and mail it to an agent",
    TASK,
    BUDGET,
    arg("--to", "the agent", required=True),
    writes=True,
)
def send(call: Call) -> None:
    pack = built_pack(call)
    call.write(lambda context: saved.send(context, pack, call.options.to))


@command("pack show", "print a saved pack", _ID)
def show(call: Call) -> None:
    print_pack(call, saved.shareable(call.reader, call.options.id))


@command("pack history", "list the saved packs, newest first")
def history(call: Call) -> None:
    listed = [each.to_json() for each in saved.history(call.reader, call.skipped)]
    rows = ((each["id"], each["saved_at"], f"{each['tokens']} tokens", each["task"]) for each in listed)
    call.report(listed, lambda: say_table(rows, "No pack has been saved."))


def _changes(difference: Json) -> str:
    marks = {"added": "+", "removed": "-", "changed": "~"}
    lines = [f"{mark} {item}" for name, mark in marks.items() for item in difference[name]]
    fields = f"; different {', '.join(difference['fields'])}" if difference["fields"] else ""
    return "\n".join((*lines, f"{len(difference['retained'])} the same{fields}."))


@command("pack diff", "compare two saved packs", arg("old", "an id"), arg("new", "an id"))
def diff(call: Call) -> None:
    packs = (saved.find_saved(call.reader, name) for name in (call.options.old, call.options.new))
    difference = saved.difference(*packs)
    call.report(difference, lambda: say(_changes(difference)))


@command("pack refresh", "build a saved pack's task again, keep it, and say what changed", _ID, writes=True)
def refresh(call: Call) -> None:
    old = saved.find_saved(call.reader, call.options.id)
    new = build_pack(call.library, old.task, old.budget, may_override=False)
    difference = saved.difference(old, new)
    call.write(
        lambda context: saved.save(context, new, diff=difference),
        lambda _: f"Saved as {new.id}\n{_changes(difference)}",
        remarks=False,
    )


@command(
    "pack override",
    "allow packs for a while, despite a broken ledger or conflicting claims",
    arg("--reason", "20 characters or more; each pack shows it", required=True),
    arg("--minutes", "from 5 to 1440", type=int, default=60),
    arg("--task", "only for this task"),
    writes=True,
)
def override(call: Call) -> None:
    call.write(
        lambda context: grant_override(context, call.options.reason, call.options.minutes, call.options.task)
    )
