"""The command that an editor runs."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.registry import command, flag
from ctx_tui.state.repo.errors import Refusal


@command("lsp", "serve an editor, as a language server", flag("--stdio", "which it always does"))
def lsp(call: Call) -> None:
    try:
        from ctx_tui.app.editor.server import serve
    except ImportError as error:
        raise Refusal(f"{error.name} is not installed. Install ctx-tui with its `[lsp]` extra.") from None
    serve(call.reader.workspace.start)
