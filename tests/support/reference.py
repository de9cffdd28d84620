"""Write what comes from the code: parts of the manual, the plugins, and the extension's version."""

import re
import tomllib
from pathlib import Path

from ctx_tui.app.cli import parser
from ctx_tui.app.cli.registry import COMMANDS
from ctx_tui.app.tui.key_reference import key_reference
from ctx_tui.app.tui.keymap import DEFAULT_KEYS
from ctx_tui.app.tui.screens.dashboard import Dashboard
from ctx_tui.app.tui.screens.review import ReviewScreen
from ctx_tui.state.hosts.plugins import marketplace_files
from ctx_tui.state.hosts.registry import HOSTS

PROJECT = Path(__file__).parents[2]
DOCS = PROJECT / "docs"
VERSION = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]


def table(heading, rows):
    rule = "|---" * len(heading.split("|")) + "|"
    return "\n".join((f"| {heading} |", rule, *(f"| {' | '.join(row)} |" for row in rows)))


def keys(screen):
    def row(id, meaning):
        return " ".join(f"`{key}`" for key in DEFAULT_KEYS[id].split()) or "palette", meaning, f"`{id}`"

    return "\n\n".join(
        table(f"Key | {heading} | Id", (row(*pair) for pair in meanings.items()))
        for heading, meanings in key_reference(screen).items()
    )


def commands():
    words = list(parser._WORDS)
    parser.whole_parser()
    names = sorted(COMMANDS, key=lambda name: words.index(name.split()[0]))
    return table(
        "Command | Does",
        ((f"`{name}`{' †' if COMMANDS[name].is_humans else ''}", COMMANDS[name].help) for name in names),
    )


def pages():
    """Each page with its generated part up to date."""
    screens = f"{keys(Dashboard)}\n\n## In a review\n\n{keys(ReviewScreen)}"
    for name, content in (("keys.md", screens), ("commands.md", commands())):
        before, _, after = re.split(
            r"(?s)(?<=<!-- BEGIN generated -->\n)(.*)(?=<!-- END generated -->)", (DOCS / name).read_text()
        )
        yield DOCS / name, f"{before}{content}\n{after}"
    manifest = PROJECT / "editors/vscode/package.json"
    yield manifest, re.sub(r'(?m)^(  "version": ")[^"]*', rf"\g<1>{VERSION}", manifest.read_text())
    for name, text in marketplace_files(HOSTS.values(), VERSION).items():
        yield PROJECT / name, text


if __name__ == "__main__":
    for path, text in pages():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
