"""Take secrets out of text, with our rules and those of every enabled redactor."""

from collections.abc import Sequence
from typing import Any

from ctx_tui.state.extensions import Redaction
from ctx_tui.state.extensions.registry import Extensions
from ctx_tui.state.repo.secrets import Span, find_secrets, without


class _KnownShapes:
    def redact(self, text: str) -> Sequence[Redaction]:
        return [Redaction(*span) for span in find_secrets(text)]


class Redacting:
    """If a redactor fails, so does the call: text that could not be checked is not passed on."""

    def __init__(self, extensions: Extensions | None = None) -> None:
        self._redactors = list((extensions or Extensions()).of("redactor", secrets=_KnownShapes()))

    def spans(self, text: str) -> list[Span]:
        return [Span(r.start, r.end, r.kind) for redactor in self._redactors for r in redactor.redact(text)]

    def __call__(self, text: str) -> str:
        return without(text, self.spans(text))

    def lines(self, lines: Sequence[str]) -> list[str]:
        """Give a whole file: the middle of a private key cannot be recognised by itself."""
        return self("\n".join(lines)).split("\n") if lines else []

    def within(self, value: Any) -> Any:
        """Each text in a JSON value."""
        if isinstance(value, dict):
            return {key: self.within(item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.within(item) for item in value]
        return self(value) if isinstance(value, str) else value
