"""Add our hooks, MCP server and instructions to a host's files, and take them out again."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ctx_tui.state.access import MCP_SERVER, PROGRAM
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.setup import register_merge_driver
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.merging.driver import add_to_git_file
from ctx_tui.state.repo import config, locate, records
from ctx_tui.state.repo.choices import AgentAccess
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.journal import decode_edit, encode_edit
from ctx_tui.state.repo.merge import with_text
from ctx_tui.state.repo.plan import Draft, Edit, Plan
from ctx_tui.state.repo.text import Lines, decode

_BEGIN, _END = "<!-- BEGIN ctx-tui -->", "<!-- END ctx-tui -->"
_POINTER = (
    "Before you change anything, and after every compaction, run `ctx-tui onboard --role "
    "engineer` and follow it."
)

Rewrite = Callable[[bytes | None, bool], bytes]
"""A file's content with our part in it, or without."""


def is_our_hook(entry: object) -> bool:
    return f"{PROGRAM} hook " in json.dumps(entry)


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
    text = decode(data or b"")
    settings, original = (json.loads(text if text.strip() else "{}") for _ in range(2))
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
    indent = re.search(r"(?m)^[ \t]+", text)
    return with_text(data or b"", json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False))


def _set_server(host: Host, servers: Any, enable: bool) -> None:
    if MCP_SERVER not in servers:
        servers.update({MCP_SERVER: host.server()} if enable else {})
    elif PROGRAM not in str(servers[MCP_SERVER]):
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
    return data or b"" if document.unwrap() == before else with_text(data or b"", tomlkit.dumps(document))


def _instructions(data: bytes | None, enable: bool) -> bytes:
    lines = Lines(data or b"")
    if _BEGIN in lines.text and not enable:
        start = lines.text.index(_BEGIN)
        lines.splice(start - (start > 0 and not lines.text[start - 1]), lines.text.index(_END, start) + 1, [])
    elif _BEGIN not in lines.text and enable:
        lines.insert(len(lines.text), [*([""] if lines.text else []), _BEGIN, _POINTER, _END])
    return lines.encode()


def _rewrites(host: Host) -> dict[str, Rewrite]:
    rewrites: dict[str, Rewrite] = {
        name: partial(_toml_settings, host) if name.endswith(".toml") else partial(_json_settings, host, name)
        for name in host.settings_files
    }
    return rewrites | {host.instructions: _instructions}


def _rewritten(name: str, rewrite: Rewrite, data: bytes | None, enable: bool) -> bytes:
    try:
        return rewrite(data, enable)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(f"{name} cannot be edited safely: {error}. Correct it; nothing was changed.") from None


def _original_path(primary: Path, name: str) -> Path:
    return primary / locate.LOCAL / "originals" / f"{name.replace('/', '_')}.json"


def enable(context: Context, names: Sequence[str]) -> Plan:
    context.workspace.require_git()
    draft, primary = context.draft(""), context.workspace.primary
    settings = config.load(context.reader.primary)
    for host in (HOSTS[name] for name in names):
        for name, rewrite in _rewrites(host).items():
            before = draft.read(primary / name)
            after = _rewritten(name, rewrite, before, enable=True)
            if after != before:
                draft.write(primary / name, after)
                if before and (theirs := _rewritten(name, rewrite, before, enable=False)) != before:
                    before = theirs  # an earlier version of our part is not what was there
                draft.write(
                    _original_path(primary, name), records.dump(encode_edit(Edit(Path(name), before, after)))
                )
        draft.remarks.append(f"{host.name} ({', '.join(_rewrites(host))}): {host.trust}")
        for name in host.personal_files:
            if not context.reader.primary.git.ignored([name]):
                add_to_git_file(draft, "info/exclude", [f"/{name}"])
    register_merge_driver(context, draft)
    config.write(draft, primary, {"agents.hosts": sorted({*settings.hosts, *names})})
    draft.remarks.append(
        f"Agents' access is {settings.access}. Change it with `ctx-tui agent access read|full`."
    )
    return draft.plan("agent.enable", f"Enable {', '.join(names)}", hosts=list(names), access=settings.access)


def disable(context: Context, names: Sequence[str]) -> Plan:
    draft, primary = context.draft(""), context.workspace.primary
    enabled = config.load(context.reader.primary).hosts
    remaining = [name for name in enabled if name not in names]
    still_needed = {(primary / HOSTS[name].instructions).resolve() for name in remaining if name in HOSTS}
    for host in (HOSTS[name] for name in names):
        for name, rewrite in _rewrites(host).items():
            if (primary / name).resolve() not in still_needed and (
                current := draft.read(primary / name)
            ) is not None:
                stripped = _rewritten(name, rewrite, current, enable=False)
                _restore(draft, primary, host, name, current, stripped)
    if remaining != list(enabled):
        context.write_config(draft, {"agents.hosts": remaining})
    return draft.plan("agent.disable", f"Disable {', '.join(names)}", hosts=list(names))


def _restore(draft: Draft, primary: Path, host: Host, name: str, current: bytes, stripped: bytes) -> None:
    """Give back the very bytes that were there if the file is as we left it.

    Otherwise take out only our part.
    """
    saved = draft.read(_original_path(primary, name))
    ours = None
    with suppress(records.BadFile, KeyError, TypeError, ValueError):  # our part can still be taken out
        ours = decode_edit(records.load(saved)) if saved else None
    result: bytes | None = stripped
    if ours and ours.after == current:
        result = ours.before
    elif stripped != current and _holds_nothing(host, stripped):
        result = None
    if saved:
        draft.delete(_original_path(primary, name))
    if result is None:
        draft.delete((primary / name).resolve())
        if "/" in name:
            draft.prune((primary / name).parent)
    else:
        draft.write(primary / name, result)


def _holds_nothing(host: Host, data: bytes) -> bool:
    return "".join(decode(data).split()) in ("", "{}", json.dumps(host.hook_file_defaults()).replace(" ", ""))


def set_access(context: Context, access: AgentAccess) -> Plan:
    draft = context.draft("")
    context.write_config(draft, {"agents.access": access.value})
    return draft.plan("agent.access", f"Give agents {access} access", access=access)
