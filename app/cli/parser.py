"""Parse the command line, loading only the module of the command that was asked for."""

import argparse
import gc
import importlib
import io
import sys
from pathlib import Path

from ctx_tui.app.cli.exits import exit_status
from ctx_tui.app.cli.registry import COMMANDS, Command
from ctx_tui.state import PROGRAM
from ctx_tui.state.access import command_name
from ctx_tui.state.repo.text import safe

# The first word of each command: its modules, and for a group its summary.
_WORDS = {
    **dict.fromkeys(("demo", "init", "upgrade", "status", "doctor", "undo"), ("project", "")),
    "ticket": ("tickets", "create, annotate, accept and answer tickets"),
    "review": ("review", "read a change, see its proof, and comment on it"),
    "land": ("land", ""),
    "artifact": ("artifacts", "files that belong to a ticket"),
    "mail": ("mail", "send and read messages; check in and out"),
    "board": ("boards", "check, repair and migrate the boards"),
    **dict.fromkeys(("onboard", "roles"), ("roles", "")),
    **dict.fromkeys(("hook", "mcp"), ("hosts", "")),
    "gate": ("gate", "request, grant and revoke certification"),
    "agent": ("hosts agents", "enable hosts; start agents, and go to them"),
    "policy": ("policies", "the premise and policies"),
    "docs": ("doc_status docs", "which docs still match the code"),
    "proposal": ("proposals", "propose and review project knowledge"),
    "claim": ("claims", "approved knowledge, and whether it still holds"),
    "source": ("sources", "bring in an outside text"),
    **dict.fromkeys(("overview", "map", "timeline", "search", "explain", "evidence"), ("explore", "")),
    **dict.fromkeys(("health", "privacy"), ("explore", "")),
    "pack": ("pack_build packs", "what an agent needs for a task"),
    "index": ("index", "section indexes of large documents"),
    "graph": ("graph", "modules and classes, and what they are for"),
    "ledger": ("ledger", "verify the record of changes"),
    **dict.fromkeys(("export", "import"), ("portable", "")),
    "backup": ("portable", "back up .ctx, and prune old copies"),
    "restore": ("portable", ""),
    "fleet": ("fleet", ""),
    "serve": ("serve", ""),
    "lsp": ("editor", ""),
    "extension": ("extensions", "enable and disable extensions"),
    "model": ("models", "which model providers may be called"),
    "completion": ("completion", ""),
}
_MEANS = {"backup": "create", "graph": "status"}
"""What a group's word means by itself."""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(PROGRAM, version("context-tui"))
        parser.exit()


class _TopParser(argparse.ArgumentParser):
    def format_help(self) -> str:
        from ctx_tui.app.cli.top_help import top_help

        whole_parser()  # which loads every command
        summaries = {word: summary or _summary(COMMANDS[word]) for word, (_, summary) in _WORDS.items()}
        options = (
            (f"{', '.join(action.option_strings)} {action.metavar or ''}".strip(), action.help or "")
            for action in self._actions
            if action.option_strings
        )
        return top_help(self.format_usage(), summaries, options)


def _summary(command: Command) -> str:
    return command.help + (" †" if command.is_humans else "")


def build_parser(words: list[str], only: str = "") -> argparse.ArgumentParser:
    """A parser for the commands that start with one of `words`, or for `only` one of them."""
    parser = _TopParser(PROGRAM, allow_abbrev=False)
    parser.add_argument("-C", dest="directory", default=".", metavar="DIR", help="work as if started in DIR")
    parser.add_argument(
        "--theme", choices=("dark", "light"), metavar="THEME", help="dark or light; also CTX_THEME"
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    parser.set_defaults(command=None)
    top = parser.add_subparsers(metavar="COMMAND", parser_class=argparse.ArgumentParser)
    for word in words:
        modules, summary = _WORDS[word]
        for module in modules.split():
            if only not in COMMANDS:
                importlib.import_module(f"ctx_tui.app.cli.{module}")
        group = (
            top.add_parser(word, help=summary).add_subparsers(metavar="COMMAND", required=True)
            if summary
            else top
        )
        names = [only] if only in COMMANDS else [name for name in COMMANDS if name.split()[0] == word]
        for command in (COMMANDS[name] for name in names):
            text = _summary(command)
            _describe(
                group.add_parser(command.name.split()[-1], help=text, description=text, allow_abbrev=False),
                command,
            )
    return parser


def whole_parser() -> argparse.ArgumentParser:
    return build_parser(list(_WORDS))


def _spelled_out(arguments: list[str], word: str) -> list[str]:
    if word not in _MEANS or {"-h", "--help"} & set(arguments):
        return arguments
    at = next(n for n, given in enumerate(arguments) if given == word and arguments[n - 1 : n] != ["-C"]) + 1
    is_whole = " ".join(arguments[at - 1 : at + 1]) in COMMANDS
    return arguments if is_whole else [*arguments[:at], _MEANS[word], *arguments[at:]]


def _nearest(word: str) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(word, _WORDS, 1))


def _describe(parser: argparse.ArgumentParser, command: Command) -> None:
    for names, options in command.arguments:
        parser.add_argument(*names, **options)
    parser.add_argument("-C", dest="directory", default=argparse.SUPPRESS, help=argparse.SUPPRESS)
    parser.add_argument("--json", action="store_true", help="print JSON")
    if command.writes:
        parser.add_argument("--check", action="store_true", help="show the plan and write nothing")
        about = "do not ask" if command.is_humans else argparse.SUPPRESS
        parser.add_argument("--yes", "-y", action="store_true", help=about)
    parser.set_defaults(command=command)


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # imports and listings make many objects, and little garbage
    name = command_name(arguments)
    word = name.partition(" ")[0]
    if word and word not in _WORDS and (nearest := _nearest(word)):
        print(f"{PROGRAM}: There is no command {safe(word)}. Did you mean {nearest}?", file=sys.stderr)
        return 2
    wants_help = bool({"-h", "--help"} & set(arguments))
    if word in _WORDS:
        parser = build_parser([word], only="" if wants_help else name)
    else:
        parser = whole_parser() if word or wants_help else build_parser([])
    options = parser.parse_args(_spelled_out(arguments, word))
    return exit_status(lambda: _dispatch(options, arguments))


def _dispatch(options: argparse.Namespace, arguments: list[str]) -> int:
    if options.command is None:
        from ctx_tui.app.tui.launch import launch

        return launch(Path(options.directory), options.theme)
    from ctx_tui.app.cli.call import Call

    status = options.command.handler(Call(options, arguments)) or 0
    sys.stdout.flush()
    return int(status)
