"""How a command declares itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ctx_tui.state.access import Who, who_may_run

if TYPE_CHECKING:
    from ctx_tui.app.cli.call import Call

Handler = Callable[["Call"], int | None]
Argument = tuple[tuple[str, ...], dict[str, Any]]


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    arguments: tuple[Argument, ...]
    handler: Handler
    writes: bool

    @property
    def is_humans(self) -> bool:
        return who_may_run(self.name) is Who.HUMAN


COMMANDS: dict[str, Command] = {}


def arg(name: str, help: str, **options: Any) -> Argument:
    """Options hold "" unless given."""
    default = {"default": ""} if name.startswith("-") and not {"action", "type"} & options.keys() else {}
    return (name,), {"help": help, **default, **options}


def flag(name: str, help: str) -> Argument:
    return arg(name, help, action="store_true")


def repeated(name: str, metavar: str, help: str) -> Argument:
    return arg(name, f"{help}; may be repeated", action="append", default=[], metavar=metavar)


def positive(text: str) -> int:
    if not 0 < int(text) < 1_000_000:
        raise ValueError(text)
    return int(text)


AUTHOR = arg("--author", "your name, if it is not known from the session", metavar="NAME")
EVIDENCE = repeated("--evidence", "REF", "a path, path:START-END, or a symbol")


def command(name: str, help: str, *arguments: Argument, writes: bool = False) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        COMMANDS[name] = Command(name, help, arguments, handler, writes)
        return handler

    return register
