"""Commands for artifacts."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.registry import AUTHOR, arg, command
from ctx_tui.app.cli.tickets import TICKET
from ctx_tui.state.actions import artifacts
from ctx_tui.state.actions.lookup import find_work

_DISPOSITION = "delete_on_close, retain_as_reference or promote_to_documentation"


@command(
    "artifact link",
    "link a file or folder to a ticket",
    TICKET,
    arg("path", "the artifact"),
    arg("--disposition", _DISPOSITION),
    arg("--type", "what kind of thing it is"),
    AUTHOR,
    writes=True,
)
def link(call: Call) -> None:
    o = call.options
    call.write(lambda c: artifacts.link(c, find_work(c, call.options.ticket), o.path, o.disposition, o.type))


@command(
    "artifact disposition",
    "say what becomes of an artifact",
    arg("path", "the artifact"),
    arg("disposition", _DISPOSITION),
    writes=True,
)
def disposition(call: Call) -> None:
    o = call.options
    call.write(lambda c: artifacts.set_disposition(c, artifacts.find_artifact(c, o.path), o.disposition))
