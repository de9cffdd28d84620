"""Add our hooks, MCP server and instructions to a host's files, and take them out again."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ctx_tui.state.actions import local_use
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.host_files import rewritten
from ctx_tui.state.actions.layer_access import HOW_TO_LIFT, SLATE_LIMITS, slate_access
from ctx_tui.state.actions.plugins import with_plugins
from ctx_tui.state.actions.setup import register_merge_driver
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import config, locate, records
from ctx_tui.state.repo.config import AgentAccess
from ctx_tui.state.repo.journal import decode_edit, encode_edit
from ctx_tui.state.repo.plan import Draft, Edit, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import decode


def _original_path(primary: Path, name: str) -> Path:
    return primary / locate.LOCAL / "originals" / f"{name.replace('/', '_')}.json"


def enable(context: Context, names: Sequence[str], *, local: bool = False, plugin: bool = False) -> Plan:
    """With `local`, only files that Git does not track are written, and Git is told to overlook them.

    With `plugin`, none of a host's files is.
    """
    context.workspace.require_git()
    draft, home = context.draft(""), context.reader.primary
    chosen = [HOSTS[name] for name in names]
    if plugin:
        files: dict[Host, list[str]] = {host: [] for host in with_plugins(names)}
    elif local:
        files = local_use.writable_files(draft, home, chosen)
    else:
        files = {host: _files(host) for host in chosen}
    for host, paths in files.items():
        if plugin:
            draft.remarks.append(_plugin_remark(host))
            continue
        for name in paths:
            _add_our_part(draft, host, name)
        draft.remarks.append(f"{host.name} ({', '.join(paths)}): {host.trust}")
        local_use.exclude(draft, home, host.personal_files, for_good=True)
    register_merge_driver(context, draft)
    enabled, written = [host.name for host in files], [name for paths in files.values() for name in paths]
    if local:
        local_use.start(draft, home, enabled, written)
    else:
        local_use.share(draft, written)
        config.write(draft, home.root, {"agents.hosts": sorted({*config.shared(home).hosts, *enabled})})
    access = config.load(home).access
    draft.remarks.append(f"Agents' access is {access}. Change it with `ctx-tui agent access read|full`.")
    plan = draft.plan(PlanKind.AGENT_ENABLE, f"Enable {', '.join(enabled)}", hosts=enabled, access=access)
    return local_use.unrecorded_if_shared_ledger(plan, home) if local else plan


def _plugin_remark(host: Host) -> str:
    if host.has_plugin():
        return f"{host.name}: your plugin gates each new session. Each teammate needs it too."
    return f"{host.name} runs ungated until its plugin is installed. Run `ctx-tui agent plugin {host.name}`."


def _files(host: Host) -> list[str]:
    return [*host.settings_files, host.instructions]


def _add_our_part(draft: Draft, host: Host, name: str) -> None:
    before = draft.read(draft.root / name)
    after = rewritten(host, name, before, enable=True)
    if after != before:
        draft.write(draft.root / name, after)
        if before:  # an earlier version of our part is not what was there
            before = rewritten(host, name, before, enable=False)
        draft.write(
            _original_path(draft.root, name), records.dump(encode_edit(Edit(Path(name), before, after)))
        )


def disable(context: Context, names: Sequence[str]) -> Plan:
    draft, primary = context.draft(""), context.workspace.primary
    enabled = config.load(context.reader.primary).hosts
    remaining = [name for name in enabled if name not in names]
    still_needed = {(primary / HOSTS[name].instructions).resolve() for name in remaining if name in HOSTS}
    for host in (HOSTS[name] for name in names):
        for name in _files(host):
            if (primary / name).resolve() not in still_needed and (
                current := draft.read(primary / name)
            ) is not None:
                stripped = rewritten(host, name, current, enable=False)
                _restore(draft, primary, host, name, current, stripped)
    local_use.stop(draft, names, [name for host in names for name in HOSTS[host].settings_files])
    draft.remarks += [
        f"Your plugin still gates {name} here, as long as any host is enabled."
        for name in names
        if remaining and HOSTS[name].has_plugin()
    ]
    shared = config.shared(context.reader.primary).hosts
    is_shared = any(name in shared for name in names)
    if is_shared:
        context.write_config(draft, {"agents.hosts": [name for name in shared if name not in names]})
    plan = draft.plan(PlanKind.AGENT_DISABLE, f"Disable {', '.join(names)}", hosts=list(names))
    return plan if is_shared else local_use.unrecorded_if_shared_ledger(plan, context.reader.primary)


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
    if access is AgentAccess.FULL and slate_access(context.reader) is AgentAccess.READ:
        draft.remarks.append(f"{SLATE_LIMITS}. {HOW_TO_LIFT}")
    return draft.plan(PlanKind.AGENT_ACCESS, f"Give agents {access} access", access=access)
