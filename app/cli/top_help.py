"""`ctx-tui --help`: examples, then the commands by what they are for."""

import shutil
import textwrap
from collections.abc import Iterable, Mapping

EXAMPLES = {
    "ctx-tui": "open the app",
    "ctx-tui agent enable claude": "its edits now wait for your approval",
    'ctx-tui ticket new "Fix the tax"': "write down a piece of work",
    "ctx-tui agent start tax --host claude": "start an agent on it",
    "ctx-tui review show tax": "read what it changed and ran",
    "ctx-tui land tax": "put the change on your branch",
    "ctx-tui docs status": "see which docs no longer match",
}
GROUPS = {
    "Every day": "status ticket agent review land docs undo",
    "Setting up": "demo init doctor upgrade completion",
    "Steering agents": "gate mail policy roles onboard artifact board",
    "Finding your way in the code": "search explain overview map timeline pack index graph",
    "Keeping knowledge": "proposal claim evidence source",
    "Checking and moving records": "health privacy ledger export import backup restore",
    "Beyond one terminal": "fleet serve extension model",
    "Run by hosts and editors": "hook mcp lsp",
}
_CLOSING = "`ctx-tui COMMAND --help` says more. Commands marked † are the human's."


def top_help(usage: str, summaries: Mapping[str, str], options: Iterable[tuple[str, str]]) -> str:
    """`summaries` has one for the first word of each command."""
    sections = {
        "Examples": list(EXAMPLES.items()),
        **{title: [(word, summaries[word]) for word in words.split()] for title, words in GROUPS.items()},
        "Options": list(options),
    }
    return "\n".join((usage, *(_section(title, rows) for title, rows in sections.items()), f"{_CLOSING}\n"))


def _section(title: str, rows: list[tuple[str, str]]) -> str:
    column = max(10, *(len(name) for name, _ in rows)) + 4
    width = max(shutil.get_terminal_size().columns, column + 30)
    lines = (
        textwrap.fill(text, width, initial_indent=f"  {name}".ljust(column), subsequent_indent=" " * column)
        for name, text in rows
    )
    return "\n".join((f"{title}:", *lines, ""))
