"""The targets that task runners declare."""

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ctx_tui.state.code.manifests import EntryKind, names_in


@dataclass(frozen=True)
class Runner:
    name: str
    noun: str
    files: str
    """A pattern for the names of its files."""
    read: Callable[[str], Iterable[str]]

    def owns(self, path: str) -> bool:
        return bool(re.fullmatch(self.files, posixpath.basename(path)))

    def targets(self, text: str) -> list[str]:
        return list(dict.fromkeys(self.read(text)))


def _words(pattern: str) -> Callable[[str], list[str]]:
    return lambda text: [
        word
        for match in re.finditer(pattern, text)
        for word in re.split(r"[\s,]+", match[match.lastindex or 0])
        if word
    ]


MAKE = Runner(
    "make",
    "make target",
    r"(?i)(gnu)?makefile([._-]\w+)*|.*\.(mk|make)",
    _words(r"(?m)^([A-Za-z0-9][\w./ -]*):(?!:*=)"),
)
JUST = Runner(
    "just", "just recipe", r"(?i)\.?justfile|.*\.just", _words(r"(?m)^@?([A-Za-z][\w-]*)[^:\n]*:(?!=)")
)
NPM = Runner("npm", "script", r"package\.json", lambda text: names_in("package.json", text, EntryKind.SCRIPT))
MISE = Runner("mise", "mise task", r"\.?mise.*\.toml", _words(r"""(?m)^\[tasks\."?([\w:-]+)"?\]"""))
RUNNERS = {
    runner.name: runner
    for runner in (
        MAKE,
        JUST,
        NPM,
        Runner("task", "task", r"(?i)taskfile.*\.ya?ml", _words(r"""(?m)^  ["']?([\w:.-]+)["']?:(?:\s|$)""")),
        Runner(
            "tox",
            "tox environment",
            r"tox\.(ini|toml)|setup\.cfg|pyproject\.toml",
            _words(r"""(?m)^\[testenv:\{?([\w.,-]+)\}?\]|^\[(?:tool\.tox\.)?env\."?([\w-]+)"?\]"""),
        ),
        Runner(
            "nox",
            "nox session",
            r"noxfile\.py",
            _words(r"""session\([^()]{0,200}name=["']([\w.-]+)|(?m:^def) (\w+)\(\s*session\b"""),
        ),
        MISE,
    )
}
