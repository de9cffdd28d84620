"""Tell a script that opens a protected file from one that only mentions it."""

import re
from collections.abc import Iterator, Sequence

from ctx_tui.state.shell.parse import ShellCommand

_COMMENT_OR_TEXT = re.compile(
    r"""(?<!\S)(?:\#|//)[^\n]*+|(\"{3}|'{3}|["'`])((?:\\.|(?!\1)[^\\])*+)\1""", re.DOTALL
)
_SHOWN_OR_COMPARED = re.compile(
    r"(?:\b(?:print|puts|log|write_text|append|startswith|endswith|includes)\s*\(?|[=!]=)\s*[a-z]?$"
    r"|(?<!\bos)\.replace\([^()]*,\s*$"
)
# With one argument `write` takes text and `replace` a path. With two it is the other way round.
_WRITE, _REPLACE = re.compile(r"\bwrite\s*\(\s*[a-z]?$"), re.compile(r"(?<!\bos)\.replace\(\s*$")
_RUN = re.compile(
    r"\b(?:system|run|call|check_call|check_output|getoutput|[Pp]open|exec\w*|spawn\w*)\s*\(?\s*[a-z]?$"
)
_CONTEXT = 80


def touched_name(command: ShellCommand, protected: Sequence[str]) -> str:
    """The first of the `protected` names that an interpreter is given as a path, or ""."""
    paths: list[str] = [word for word in command.words[1:] if not set(word).intersection("'\"` ")]
    for script in (*command.words[1:], command.input):
        if any(name in script.lower() for name in protected):
            paths += _paths_in(script, backticks_run=command.program.startswith(("perl", "ruby", "php")))
    named = (re.compile(rf"(?:^|[/<>=}}]){re.escape(name)}(?:/|$)", re.IGNORECASE) for name in protected)
    return next(
        (name for name, sign in zip(protected, named, strict=True) if any(map(sign.search, paths))), ""
    )


def _paths_in(script: str, backticks_run: bool) -> Iterator[str]:
    for match in _COMMENT_OR_TEXT.finditer(script):
        quote, text = match[1], match[2]
        if not text:
            continue
        before = script[max(0, match.start() - _CONTEXT) : match.start()]
        if _RUN.search(before) or (quote == "`" and backticks_run):
            yield from re.split(r"[\s'\";]+", text)
        elif _is_only_text(before, script[match.end() : match.end() + _CONTEXT]):
            continue
        elif text.startswith(("/", "~", ">")) and "\n" not in text:
            yield text.lstrip("> ")
        elif len(text.split()) == 1:
            yield text


def _is_only_text(before: str, after: str) -> bool:
    by_position = _REPLACE if after.lstrip().startswith(",") else _WRITE
    return bool(
        _SHOWN_OR_COMPARED.search(before) or by_position.search(before) or re.match(r" (?:not )?in ", after)
    )
