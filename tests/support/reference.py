"""Write the parts of the manual that come from the code."""

import re
from pathlib import Path

from ctx_tui.app.cli import parser
from ctx_tui.app.cli.registry import COMMANDS
from ctx_tui.app.tui.actions import key_reference

DOCS = Path(__file__).parents[2] / "docs"


def table(heading, rows):
    return "\n".join((f"| {heading} |", "|---|---|", *(f"| {name} | {text} |" for name, text in rows)))


def keys():
    def spelled(text):
        return text if text == "palette" else " ".join(f"`{key}`" for key in text.split())

    groups = key_reference().items()
    return "\n\n".join(
        table(f"Key | {name}", ((spelled(key), text) for key, text in rows)) for name, rows in groups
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
    for name, content in (("app.md", keys()), ("commands.md", commands())):
        before, _, after = re.split(
            r"(?s)(?<=<!-- BEGIN generated -->\n)(.*)(?=<!-- END generated -->)", (DOCS / name).read_text()
        )
        yield DOCS / name, f"{before}{content}\n{after}"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text)
