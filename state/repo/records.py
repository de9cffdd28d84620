"""Our own records: one versioned JSON object to a file."""

import dataclasses
import json
import os
from collections.abc import Mapping
from datetime import datetime
from enum import Enum
from typing import TYPE_CHECKING, Any, TypeVar

from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import conflict_line, decode

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

FORMAT = 1
MAX_NESTING = 100
MAX_SETTINGS_BYTES = 256_000

Json = dict[str, Any]
T = TypeVar("T")
D = TypeVar("D", bound="DataclassInstance")


class BadFile(Refusal):
    """A file that cannot be read as what it should be."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


class NewerFormat(BadFile):
    """A file that a later release wrote. It is never rewritten."""


def new_id(prefix: str) -> str:
    return f"{prefix}-{os.urandom(5).hex()}"


def dated_id(moment: datetime) -> str:
    """An id that sorts by time and does not collide across branches."""
    return new_id(moment.strftime("%Y%m%dT%H%M%S.%f"))


def dump(fields: Mapping[str, object]) -> bytes:
    text = json.dumps({"format": FORMAT, **fields}, indent=2, ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace") + b"\n"


def load(data: bytes) -> Json:
    text = decode(data)
    try:
        fields = json.loads(text)
    except json.JSONDecodeError as error:
        if line := conflict_line(text.split("\n")):
            raise BadFile("has merge conflict markers. Resolve the conflict.", line) from None
        message = f"is not valid JSON ({error.msg}); it may be half-written. Fix it or restore it from Git."
        raise BadFile(message, error.lineno) from None
    except (RecursionError, ValueError):
        raise BadFile("is nested too deeply or holds a huge number. Restore it from Git.") from None
    if text.count("[") + text.count("{") > MAX_NESTING:
        check_nesting(fields)
    if not isinstance(fields, dict):
        raise BadFile("is not a JSON object. Restore it from Git.")
    check_format(fields.get("format"))
    return fields


def refuse_if_newer(path: os.PathLike[str], data: bytes) -> None:
    """Call before replacing or deleting a record. A merely damaged one may go."""
    try:
        load(data)
    except BadFile as error:
        if isinstance(error, NewerFormat):
            raise Refusal(f"{path} {error}") from None


def check_nesting(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        holders = [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, (dict, list))]
        if not holders:
            return
        level = [inner for holder in holders for inner in holder]
    raise BadFile(f"is nested too deeply: over {MAX_NESTING} levels. Restore it from Git.")


def settings_text(data: bytes) -> str:
    """The text of a TOML or YAML file, whose parsers are too slow for a large one."""
    if len(data) > MAX_SETTINGS_BYTES:
        raise BadFile(f"is over {MAX_SETTINGS_BYTES // 1000} KB, the most that settings may be. Shorten it.")
    return decode(data)


def check_format(version: object) -> None:
    if type(version) is not int or version < 1:
        raise BadFile(
            f"has no format version, such as the plain number {FORMAT}. Fix it or restore it from Git."
        )
    if version > FORMAT:
        raise NewerFormat(f"has format {version}, newer than this release reads ({FORMAT}). Upgrade ctx-tui.")


def field(fields: object, name: str, kind: type[T], default: T | None = None) -> T:
    """One field of a record, checked against its type. Without a default it is required."""
    value = fields.get(name, default) if isinstance(fields, dict) else None
    if not isinstance(value, kind):
        raise BadFile(f"has a missing or malformed `{name}`. Fix it or restore it from Git.")
    return value


def strings(fields: object, name: str) -> tuple[str, ...]:
    values = field(fields, name, list, [])
    if not all(isinstance(value, str) for value in values):
        raise BadFile(f"has a malformed `{name}`: it takes a list of strings.")
    return tuple(values)


def read_dataclass(blank: D, stored: Json) -> D:
    """`blank` gives each field's type, and its value where the record has none. A tuple holds strings."""
    values: Json = {}
    for name in (each.name for each in dataclasses.fields(blank) if each.name in stored):
        default = getattr(blank, name)
        if isinstance(default, Enum):
            if stored[name] not in list(type(default)):
                raise BadFile(f"has an unknown `{name}`. Fix it or delete the file.")
            values[name] = type(default)(stored[name])
        elif dataclasses.is_dataclass(default) and not isinstance(default, type):
            values[name] = read_dataclass(default, field(stored, name, dict))
        elif isinstance(default, tuple):
            values[name] = strings(stored, name)
        else:
            values[name] = field(stored, name, type(default))
    return dataclasses.replace(blank, **values)
