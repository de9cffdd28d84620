"""A pin as it is stored, and the states that it can be in. Holding one needs no parser."""

import re
from dataclasses import asdict, dataclass
from enum import StrEnum

from ctx_tui.state.repo.records import Json, field


class State(StrEnum):
    UNCHANGED = "unchanged"
    MOVED = "moved"
    UNKNOWN = "cannot tell"
    CHANGED = "changed"
    GONE = "gone"


class Basis(StrEnum):
    """What a pin's fingerprint covers."""

    SYMBOL = "symbol"
    CODE = "code"
    """Tokens."""
    TEXT = "text"
    EXISTENCE = "existence"
    COMMIT = "commit"
    FOLDER = "folder"
    """The names and text of the files in it."""
    DEPENDENCY = "dependency"
    """What one manifest says of one package."""
    FOREIGN = "foreign"
    """Nothing that we can check: the pin came from elsewhere."""

    @classmethod
    def _missing_(cls, value: object) -> "Basis":
        return cls.FOREIGN


@dataclass(frozen=True)
class Pin:
    ref: str
    path: str
    basis: Basis
    fingerprint: str = ""
    content: str = ""
    """A hash of the whole file. While it is equal, nothing needs parsing."""
    symbol: str = ""
    start: int = 0
    end: int = 0
    length: int = 0
    """For a line range, its number of tokens."""
    copies: int = 0
    """For a line range, how often the same tokens stood in the file."""

    @property
    def is_a_path(self) -> bool:
        return self.basis not in (Basis.COMMIT, Basis.FOREIGN)

    def to_json(self) -> Json:
        return {key: value for key, value in asdict(self).items() if value}

    @classmethod
    def from_json(cls, fields: object) -> "Pin":
        ref, path, basis = (field(fields, name, str) for name in ("ref", "path", "basis"))
        texts = {name: field(fields, name, str, "") for name in ("fingerprint", "content", "symbol")}
        start, end, length, copies = (field(fields, n, int, 0) for n in ("start", "end", "length", "copies"))
        return cls(ref, path, Basis(basis), **texts, start=start, end=end, length=length, copies=copies)

    def to_line(self) -> str:
        """The short form that a ticket's note carries."""
        return (
            f"{self.ref} @ "
            f"{self.basis}:{self.fingerprint}:{self.length}:{self.copies}:{self.symbol}:{self.path}"
        )

    @classmethod
    def from_line(cls, line: str) -> "Pin | None":
        match = re.fullmatch(r"(.+) @ (\w+):(\w*):(\d{1,9}):(\d{1,9}):([^:]*):(.+)", line)
        if match is None:
            return None
        from ctx_tui.state.code.citation import parse_citation

        cited = parse_citation(match[1])
        start, end = (cited.start, cited.end) if cited else (0, 0)
        return cls(
            match[1],
            match[7],
            Basis(match[2]),
            match[3],
            "",
            match[6],
            start,
            end,
            int(match[4]),
            int(match[5]),
        )
