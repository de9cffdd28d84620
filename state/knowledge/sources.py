"""Outside documents and conversation summaries that a person chose to bring in. They stay untrusted."""

from dataclasses import asdict, dataclass, fields

from ctx_tui.state.knowledge.states import Authority, Sensitivity, SourceType
from ctx_tui.state.repo import records
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.tree import Tree
from ctx_tui.state.repo.vocabulary import Unlisted, read_word

FOLDER = ".ctx/sources"
MAX_SOURCE_BYTES = 256 * 1024


@dataclass(frozen=True)
class OutsideSource:
    id: str
    type: SourceType | Unlisted
    title: str
    origin: str
    purpose: str
    authority: Authority | Unlisted
    """What the person who imported it says of it. It raises no trust."""
    sensitivity: Sensitivity | Unlisted
    sha256: str
    text: str
    """Empty if it is sensitive."""
    imported_by: str = ""
    imported_at: str = ""

    @classmethod
    def from_texts(cls, *, type: str, authority: str, sensitivity: str, **texts: str) -> "OutsideSource":
        return cls(
            type=read_word(SourceType, type),
            authority=read_word(Authority, authority),
            sensitivity=read_word(Sensitivity, sensitivity),
            **texts,
        )

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.json"

    def to_json(self) -> Json:
        return asdict(self)


def parse_source(path: str, data: bytes) -> OutsideSource:
    loaded = records.load(data)
    source = OutsideSource.from_texts(
        **{each.name: records.field(loaded, each.name, str) for each in fields(OutsideSource)}
    )
    if source.path != path:
        raise BadFile("is not named after its id. Restore it from Git.")
    return source


def read_sources(tree: Tree, problems: list[Problem]) -> list[OutsideSource]:
    return tree.records(FOLDER, parse_source, problems)
