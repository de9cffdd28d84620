"""Find the extensions that the user enabled, run them, and check what they return."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, cast

from ctx_tui.state import extensions as ports
from ctx_tui.state.repo import records, user
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.records import BadFile

GROUP = "ctx_tui.extensions"
PORTS: dict[str, type] = {
    "extractor": ports.Extractor,
    "analyzer": ports.Analyzer,
    "provider": ports.Provider,
    "redactor": ports.Redactor,
    "exporter": ports.Exporter,
    "validator": ports.Validator,
}

T = TypeVar("T")


class ExtensionFailed(Refusal):
    """An extension raised, or returned something that its port does not allow."""


@dataclass(frozen=True)
class Extension:
    name: str
    code: Any
    built_in: bool = True

    def _run(self, call: Callable[[], T], is_sound: Callable[[Any], object]) -> T:
        advice = "" if self.built_in else f" Update it, or run `ctx-tui extension disable {self.name}`."
        try:
            if self.built_in:
                result = call()
            else:
                with redirect_stdout(sys.stderr):  # standard output may be carrying JSON or MCP
                    result = call()
            sound = is_sound(result)
        except Refusal:
            raise
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise ExtensionFailed(f"The extension {self.name} failed ({cause}).{advice}") from error
        if not sound:
            raise ExtensionFailed(f"The extension {self.name} gave bad output, so none is used.{advice}")
        return result

    def extract(self, file: ports.File) -> Sequence[ports.Observation]:
        def is_sound(found: ports.Observation) -> bool:
            return _texts(found.kind, found.name, found.detail) and _is_line(found.line, lines)

        lines = file.text.count("\n") + 1
        return self._run(
            lambda: cast(ports.Extractor, self.code).extract(file), _each(ports.Observation, is_sound)
        )

    def analyze(self, file: ports.File) -> ports.Analysis:
        def is_sound(found: ports.Analysis) -> bool:
            symbols = _each(
                ports.Declaration, lambda s: _texts(s.name, s.kind, s.owner) and _is_line(s.line, lines)
            )
            return type(found) is ports.Analysis and symbols(found.symbols) and _each(str)(found.imports)

        lines = file.text.count("\n") + 1
        return self._run(lambda: cast(ports.Analyzer, self.code).analyze(file), is_sound)

    def redact(self, text: str) -> Sequence[ports.Redaction]:
        def is_sound(span: ports.Redaction) -> object:
            is_range = type(span.start) is type(span.end) is int and 0 <= span.start < span.end <= len(text)
            return is_range and re.fullmatch(r"[\w-]{1,40}", span.kind)

        return self._run(
            lambda: cast(ports.Redactor, self.code).redact(text), _each(ports.Redaction, is_sound)
        )

    def complete(self, request: ports.Request) -> ports.Reply:
        def is_sound(reply: ports.Reply) -> bool:
            counts = _each(int, lambda number: number >= 0)
            return (
                type(reply) is ports.Reply
                and _texts(reply.text)
                and counts([reply.input_tokens, reply.output_tokens])
            )

        return self._run(lambda: cast(ports.Provider, self.code).complete(request), is_sound)

    def export(self, knowledge: records.Json) -> Sequence[ports.Artifact]:
        is_sound = _each(ports.Artifact, lambda a: _texts(a.text) and re.fullmatch(r"\w[\w.-]{0,99}", a.name))
        return self._run(lambda: cast(ports.Exporter, self.code).export(knowledge), is_sound)

    def validate(self, claims: Sequence[records.Json]) -> Sequence[ports.Finding]:
        def is_sound(found: ports.Finding) -> bool:
            return found.severity in ("critical", "warning", "info") and _texts(
                found.check, found.message, found.fix
            )

        return self._run(
            lambda: cast(ports.Validator, self.code).validate(claims), _each(ports.Finding, is_sound)
        )


def _texts(*values: object) -> bool:
    return all(type(value) is str for value in values)


def _is_line(line: object, lines: int) -> bool:
    return type(line) is int and 1 <= line <= lines


def _each(kind: type[T], is_sound: Callable[[T], object] = lambda item: True) -> Callable[[Any], bool]:
    return lambda items: type(items) in (list, tuple) and all(type(i) is kind and is_sound(i) for i in items)


def installed() -> dict[str, Any]:
    """Entry points by name. Listing them runs none of their code."""
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=GROUP)}


def enabled_names() -> tuple[str, ...]:
    try:
        return records.strings(records.field(user.settings(), "extensions", dict, {}), "enabled")
    except BadFile as error:
        raise Refusal(f"{user.settings_path()} {error}") from None


def load(name: str) -> Extension:
    point = installed().get(name)
    advice = f"Run `ctx-tui extension disable {name}`, or install a release that works."
    if point is None:
        raise ExtensionFailed(f"The extension {name} is enabled but not installed. {advice}")
    try:
        with redirect_stdout(sys.stderr):
            code = point.load()
            code = code() if isinstance(code, type) else code
    except (Exception, SystemExit) as error:
        raise ExtensionFailed(f"The extension {name} does not load ({error!r}). {advice}") from error
    if getattr(code, "api", None) != ports.API or not isinstance(getattr(code, "version", None), str):
        raise ExtensionFailed(f"The extension {name} needs a `version` and `api = {ports.API}`. {advice}")
    if not any(isinstance(code, port) for port in PORTS.values()):
        raise ExtensionFailed(f"The extension {name} has the method of no port. {advice}")
    return Extension(name, code, built_in=False)


class Extensions:
    """Those that the user enabled. One that does not load is a problem, and the others run."""

    @cached_property
    def _loaded(self) -> tuple[list[Extension], list[Problem]]:
        loaded, problems = [], []
        for name in enabled_names():
            try:
                loaded.append(load(name))
            except ExtensionFailed as error:
                problems.append(Problem(".", 1, str(error), ProblemCode.EXTENSION))
        return loaded, problems

    @property
    def problems(self) -> list[Problem]:
        return self._loaded[1]

    @property
    def version(self) -> str:
        return " ".join(f"{each.name}={each.code.version}" for each in self._loaded[0])

    def of(self, port: str, **built_in: object) -> Iterator[Extension]:
        """The built-in ones that the caller names, then the user's."""
        yield from (Extension(name, code) for name, code in built_in.items())
        yield from (each for each in self._loaded[0] if isinstance(each.code, PORTS[port]))
