"""The pieces that a detail is made of. They hold text as it was read; whoever draws them makes it safe."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ctx_tui.state.details.labels import Tone


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Markdown:
    text: str


@dataclass(frozen=True)
class Fields:
    pairs: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Checks:
    items: tuple[tuple[bool | None, str], ...]
    """True passed, False failed, None cannot tell."""


@dataclass(frozen=True)
class Code:
    path: str
    first: int
    lines: tuple[str, ...]
    cited: range = range(0)


@dataclass(frozen=True)
class Diff:
    text: str


@dataclass(frozen=True)
class Moment:
    """One entry of a timeline."""

    label: str
    tone: Tone
    about: str
    body: tuple["Block", ...]


@dataclass(frozen=True)
class Columns:
    """Side by side, where there is room."""

    left: tuple["Block", ...]
    right: tuple["Block", ...]


Block = Heading | Text | Markdown | Fields | Checks | Code | Diff | Moment | Columns


@dataclass(frozen=True)
class Detail:
    title: str
    blocks: tuple[Block, ...] = ()
    rest: Callable[[], Iterable[Block]] | None = field(default=None, compare=False)
    """Blocks that are slow to work out. The dashboard adds them when they are ready."""
    after_rest: int = 0
    """How many of `blocks` follow those."""

    def with_rest(self, rest: tuple[Block, ...]) -> "Detail":
        at = len(self.blocks) - self.after_rest
        return Detail(self.title, (*self.blocks[:at], *rest, *self.blocks[at:]))


def fields(*pairs: tuple[str, str]) -> Fields:
    """Empty values are left out."""
    return Fields(tuple(pair for pair in pairs if pair[1]))
