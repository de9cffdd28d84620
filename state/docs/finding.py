"""A line of a doc that names what the repository no longer has."""

from dataclasses import dataclass, replace
from enum import StrEnum

from ctx_tui.state.repo.records import Json


class NameKind(StrEnum):
    PATH = "path"
    DRAWN = "drawn-path"
    LINK = "link"
    ANCHOR = "anchor"
    LABEL = "label"
    SYMBOL = "symbol"
    MEMBER = "member"
    DEFINITION = "definition"
    IMPORT = "import"
    PARAMETER = "parameter"
    FLAG = "flag"
    COMMAND = "command"
    TARGET = "target"
    VARIABLE = "variable"
    KEY = "key"
    VERSION = "version"
    IMAGE = "image"
    MODULE = "go-module"
    DEFAULT = "default"


VALUE_KINDS = (NameKind.VERSION, NameKind.IMAGE, NameKind.MODULE, NameKind.DEFAULT)
PATH_KINDS = (NameKind.PATH, NameKind.DRAWN, NameKind.LINK)


@dataclass(frozen=True)
class StaleName:
    doc: str
    line: int
    columns: tuple[int, ...]
    """Where the name starts on the line, in characters from 0. Empty if the line spells it another way."""
    text: str
    """The line, without its indent."""
    context: str
    """A digest of the words around the name, which outlasts rewrapping."""
    kind: NameKind
    name: str
    subject: str
    """The name with its role, such as "make target lint"."""
    source: str
    """The file that last declared it."""
    commit: str = ""
    """The commit that removed it. Empty if that change is not committed."""
    commit_subject: str = ""
    successor: str = ""
    rewrite: str = ""
    """What can surely be written in place of the name, at each of the columns."""
    never_worked: bool = False
    """It was wrong when written. The source is the file that it meant, or that should have had it."""
    guess: str = ""
    """What could be written in the same way, if a person agrees that it was meant."""

    def with_its_guess(self) -> "StaleName":
        return replace(self, rewrite=self.rewrite or self.guess)

    @property
    def key(self) -> str:
        return f"{self.doc}:{self.line}:{self.name}"

    @property
    def reason(self) -> str:
        if self.never_worked:
            if self.kind in VALUE_KINDS:
                return f"{self.subject} is older than {self.successor} in {self.source}"
            fate = "leads nowhere" if self.kind in (NameKind.LINK, NameKind.ANCHOR) else "does not exist"
            return f"{self.subject} {fate}" + (f"; it may mean {self.successor}" if self.successor else "")
        if self.kind in VALUE_KINDS:
            fate = f"changed in {self.commit[:7]}" if self.commit else "has changed, not committed yet"
        else:
            fate = f"is gone, removed in {self.commit[:7]}" if self.commit else "is gone, not committed yet"
        return f"{self.subject} {fate}" + (f"; now {self.successor}" if self.successor else "")

    def to_json(self) -> Json:
        fields = ("line", "text", "kind", "name", "reason", "source", "commit", "successor", "rewrite")
        return {name: getattr(self, name) for name in fields} | {
            "columns": list(self.columns),
            "guess": self.guess,
        }
