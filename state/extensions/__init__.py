"""The public API for extensions: six ports, and the values that pass through them.

An extension is an object with an `api` and a `version`, and the method of one port or more. It is
published as an entry point in the group `ctx_tui.extensions`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

API = 1
"""The version of these ports. An extension that states another is not run."""


@dataclass(frozen=True)
class File:
    path: str
    text: str
    """With LF line ends, and secrets already redacted."""


@dataclass(frozen=True)
class Observation:
    kind: str
    """Any kind is searchable. The overview shows `dependency`, `dev-dependency`, `package` and `summary`."""
    name: str
    detail: str = ""
    line: int = 1


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: str
    line: int
    owner: str = ""
    """The class or type that it belongs to."""


@dataclass(frozen=True)
class Analysis:
    symbols: Sequence[Declaration] = ()
    imports: Sequence[str] = ()
    """As the file spells them, or as paths from the root of the repository that start with `/`."""


@dataclass(frozen=True)
class Redaction:
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Request:
    prompt: str
    model: str
    base_url: str
    key: str
    max_tokens: int
    timeout: float


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Artifact:
    name: str
    """A file name, with no folder."""
    text: str


@dataclass(frozen=True)
class Finding:
    severity: Literal["critical", "warning", "info"]
    check: str
    message: str
    fix: str


@runtime_checkable
class Extractor(Protocol):
    def extract(self, file: File) -> Sequence[Observation]:
        """Facts that one file states."""


@runtime_checkable
class Analyzer(Protocol):
    def analyze(self, file: File) -> Analysis:
        """What one source file declares and imports."""


@runtime_checkable
class Redactor(Protocol):
    def redact(self, text: str) -> Sequence[Redaction]:
        """The spans that must not be stored or shared."""


@runtime_checkable
class Provider(Protocol):
    def complete(self, request: Request) -> Reply:
        """Send the prompt once, and never retry."""


@runtime_checkable
class Exporter(Protocol):
    def export(self, knowledge: Mapping[str, Any]) -> Sequence[Artifact]:
        """Files made from the export's content. The user chooses where they go."""


@runtime_checkable
class Validator(Protocol):
    def validate(self, claims: Sequence[Mapping[str, Any]]) -> Sequence[Finding]:
        """What `health` should report about the claims, given as `claim list --json` gives them."""
