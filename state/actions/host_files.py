"""Our part of a host's files: how to tell it from the user's, put it in and take it out."""

import copy
import os
import re
from collections.abc import Iterator
from typing import Any

from ctx_tui.state import MCP_SERVER, PROGRAM
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.merge import with_text
from ctx_tui.state.repo.text import Lines, decode

_BEGIN, _END = "<!-- BEGIN ctx-tui -->", "<!-- END ctx-tui -->"
_POINTER = (
    "Before you change anything, and after every compaction, run `ctx-tui onboard --role "
    "engineer` and follow it."
)
_OUR_SETTING = f"set by {PROGRAM}"
_OUR_HOOK = re.compile(rf"(command -v {PROGRAM} .*; exec )?(\S*/)?{PROGRAM} hook \w+( --\w+)*")


def hook_commands(entry: object) -> Iterator[str]:
    """Each command under an entry, a group or a whole table of hooks."""
    if isinstance(entry, dict):
        for key, value in entry.items():
            yield from (
                [value] if key in ("command", "bash") and isinstance(value, str) else hook_commands(value)
            )
    elif isinstance(entry, list):
        for inner in entry:
            yield from hook_commands(inner)


def is_our_hook(entry: object) -> bool:
    """One that runs our hook and nothing else. A command that only mentions or wraps it is the user's."""
    return any(_OUR_HOOK.fullmatch(command.strip()) for command in hook_commands(entry))


def is_our_server(server: object) -> bool:
    if not isinstance(server, dict):
        return False
    words = " ".join(map(str, [server.get("command"), *server.get("args", [])])).split()
    return PROGRAM in map(os.path.basename, words) and "mcp" in words


def read_settings(host: Host, name: str, data: bytes | None) -> dict[str, Any]:
    """As the host reads them. Raises ValueError if it could not."""
    import tomllib

    from ctx_tui.state.repo import json_edit

    text = decode(data or b"")
    settings = (
        tomllib.loads(text) if name.endswith(".toml") else json_edit.load(text, comments=host.reads_comments)
    )
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    return settings


def _without_ours(entries: list[Any]) -> list[Any]:
    """A user may have added hooks of their own to one of our groups."""
    kept = []
    for entry in entries:
        inner = entry.get("hooks") if isinstance(entry, dict) else None
        if not is_our_hook(entry):
            kept.append(entry)
        elif isinstance(inner, list) and (theirs := _without_ours(inner)):
            kept.append(entry | {"hooks": theirs})
    return kept


def _set(parent: dict[str, Any], key: str, value: object, was_there: bool) -> None:
    if value:
        parent[key] = value
    elif was_there:
        parent.pop(key, None)


def _json_settings(host: Host, name: str, data: bytes | None, enable: bool) -> bytes:
    from ctx_tui.state.repo import json_edit

    original = read_settings(host, name, data)
    settings = copy.deepcopy(original)
    if name in host.hook_files:
        hooks = settings.get("hooks", {})
        for event in dict.fromkeys((*hooks, *host.events)):
            old, ours = (
                hooks.get(event, []),
                host.hook_entries(event) if enable and event in host.events else [],
            )
            if [entry for entry in old if is_our_hook(entry)] != ours:
                _set(hooks, event, _without_ours(list.copy(old)) + ours, was_there=True)
        _set(settings, "hooks", hooks, is_our_hook(original.get("hooks")))
        if enable:
            settings = host.hook_file_defaults() | settings
    if name == host.mcp_file:
        servers = settings.get("mcpServers", {})
        _set_server(host, servers, enable)
        _set(settings, "mcpServers", servers, MCP_SERVER in original.get("mcpServers", {}))
    if settings == original:
        return data or b""
    return with_text(data or b"", json_edit.edited(decode(data or b""), settings))


def _set_server(host: Host, servers: Any, enable: bool) -> None:
    if MCP_SERVER not in servers:
        servers.update({MCP_SERVER: host.server()} if enable else {})
    elif not is_our_server(servers[MCP_SERVER]):
        if enable:
            raise ValueError(f"it already has another MCP server named {MCP_SERVER}")
    elif not enable:
        del servers[MCP_SERVER]


def _toml_settings(host: Host, data: bytes | None, enable: bool) -> bytes:
    import tomlkit

    document = tomlkit.parse(decode(data or b""))
    before = document.unwrap()
    if enable or "mcp_servers" in document:
        _set_server(host, document.setdefault("mcp_servers", tomlkit.table(is_super_table=True)), enable)
    for key, value in host.mcp_file_defaults().items():
        if enable and key not in document:
            document[key] = tomlkit.item(value).comment(_OUR_SETTING)
        elif not enable and re.search(rf"(?m)^{key} *=.*# {_OUR_SETTING}", decode(data or b"")):
            del document[key]
    return data or b"" if document.unwrap() == before else with_text(data or b"", tomlkit.dumps(document))


def _instructions(data: bytes | None, enable: bool) -> bytes:
    lines = Lines(data or b"")
    if _BEGIN in lines.text and not enable:
        start = lines.text.index(_BEGIN)
        lines.splice(start - (start > 0 and not lines.text[start - 1]), lines.text.index(_END, start) + 1, [])
    elif _BEGIN not in lines.text and enable:
        lines.insert(len(lines.text), [*([""] if lines.text else []), _BEGIN, _POINTER, _END])
    return lines.encode()


def rewritten(host: Host, name: str, data: bytes | None, *, enable: bool) -> bytes:
    """The file's content with our part in it, or without."""
    try:
        if name == host.instructions:
            return _instructions(data, enable)
        if name.endswith(".toml"):
            return _toml_settings(host, data, enable)
        return _json_settings(host, name, data, enable)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(f"{name} cannot be edited safely: {error}. Correct it; nothing was changed.") from None
