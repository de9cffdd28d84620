"""Mail that stays in this clone, and receipts for the messages that agents have had from a board.

A hook changes no tracked file. So it hands a board's message over and leaves it there, with a receipt here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ctx_tui.state.boards.model import Boards, Message
from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.checksum import checksum, mail_prefix
from ctx_tui.state.repo.locate import is_running
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Checkout

FOLDER = f"{locate.LOCAL}/mail"
RECEIPTS = f"{locate.LOCAL}/receipts"


@dataclass(frozen=True)
class LocalMessage(Message):
    clone: str = ""
    is_humans: bool = False
    """The human wrote it, and not from an agent's shell."""
    typed: str = ""
    """The prompt that the sender has put into the agent's host."""
    typist: int = 0
    """The process that is doing so. Meanwhile, hooks leave the message alone."""

    @property
    def is_being_typed(self) -> bool:
        return bool(self.typist) and is_running(self.typist)

    def was_typed_as(self, prompt: str) -> bool:
        """Hosts change white space, drop escapes, and wrap a long paste in tags."""
        typed, heard = ("".join(text.replace("\\", "").split()) for text in (self.typed, prompt))
        return bool(typed) and (typed == heard or (typed in heard and "<pasted_content" in heard))


def path_for(recipient: str, message_id: str) -> str:
    return f"{FOLDER}/{mail_prefix(recipient)}{message_id}.json"


def stored(cells: Mapping[str, str], clone: str, *, is_humans: bool) -> bytes:
    return records.dump({"clone": clone, "human": is_humans, "message": dict(cells)})


def _parse(path: str, data: bytes) -> LocalMessage:
    fields = records.load(data)
    cells = {name: str(value) for name, value in records.field(fields, "message", dict).items()}
    clone, is_humans = records.field(fields, "clone", str), fields.get("human") is True
    typed, typist = records.field(fields, "typed", str, ""), records.field(fields, "typist", int, 0)
    return LocalMessage(cells, path, 1, "", clone, is_humans, typed, typist)


def read_local_mail(primary: Checkout, problems: list[Problem]) -> list[LocalMessage]:
    """Oldest first. What another clone wrote is no mail here."""
    messages = primary.records(FOLDER, _parse, problems)
    token = locate.clone_token(str(primary.root)) if messages else ""
    ours = (message for message in messages if locate.is_same_clone(message.clone, token))
    return sorted(ours, key=lambda message: message.file.partition("_")[2])


def receipt_for(primary: Path, message: Message) -> Path:
    return primary / RECEIPTS / checksum(f"{message.key} {' '.join(message['claim'].split())}")


def receipt_of_file(primary: Path, name: str) -> Path:
    """For a local message of the human's, whose sender waits to see it."""
    return primary / RECEIPTS / name.removesuffix(".json")


def received(primary: Path, boards: Boards) -> list[Message]:
    return [message for message in boards.messages if receipt_for(primary, message).exists()]


def less_received(primary: Path, boards: Boards) -> Boards:
    if not (handed_over := received(primary, boards)):
        return boards
    keys = {message.key for message in handed_over}
    return replace(
        boards,
        messages=tuple(message for message in boards.messages if message not in handed_over),
        alerts=tuple(alert for alert in boards.alerts if alert.key not in keys),
    )


def with_local_mail(primary: Checkout, boards: Boards, problems: list[Problem]) -> Boards:
    """All that is still unread."""
    on_board = tuple(message for message in boards.messages if not isinstance(message, LocalMessage))
    unread = less_received(primary.root, replace(boards, messages=on_board))
    return replace(unread, messages=(*unread.messages, *read_local_mail(primary, problems)))
