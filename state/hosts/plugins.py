"""Each host's plugin, made from the same hooks and server that `agent enable` writes into a project."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path

from ctx_tui.state import MCP_SERVER, PLUGIN_VARIABLE, PROGRAM
from ctx_tui.state.hosts.host import Host, PluginFormat
from ctx_tui.state.hosts.payload import Payload

_SHIPPED = Path(__file__).with_name("shipped")
_SCRIPT = "hooks/hook.sh"
_DESCRIPTION = "Certification, tickets and review comments, in repositories that have enabled ctx-tui."


def folder_of(host: Host) -> str:
    """Within a marketplace."""
    return f"plugins/{host.name}"


def marketplace_files(hosts: Iterable[Host], version: str) -> dict[str, str]:
    """The text of every file, by its path."""
    about: Payload = {
        "name": PROGRAM,
        "version": version,
        "description": _DESCRIPTION,
        "author": {"name": PROGRAM},
    }
    files: dict[str, str] = {}
    for host in hosts:
        if plugin := host.plugin:
            folder = folder_of(host)
            files |= {f"{folder}/{name}": text for name, text in _plugin_files(host, plugin, about).items()}
            if plugin.marketplace:
                files[plugin.marketplace] = _json(host.listing(f"./{folder}", about))
    return files


def install_commands(host: Host, marketplace: Path) -> list[str]:
    folders = {"marketplace": marketplace, "plugin": marketplace / folder_of(host)}
    quoted = {name: shlex.quote(str(path)) for name, path in folders.items()}
    return [line.format(name=PROGRAM, **quoted) for line in (host.plugin.install if host.plugin else ())]


def _plugin_files(host: Host, plugin: PluginFormat, about: Payload) -> dict[str, str]:
    # The same command as a project's server, so that a host which finds both starts only one.
    servers = {"mcpServers": {MCP_SERVER: host.server() | {"env": {PLUGIN_VARIABLE: "1"}}}}
    documents: dict[str, Payload] = {plugin.manifest: about}
    documents[plugin.servers] = {**documents.get(plugin.servers, {}), **servers}
    return {
        **{name: _json(document) for name, document in documents.items()},
        "hooks/hooks.json": _hooks(host, plugin),
        _SCRIPT: _script(host),
        f"skills/{PROGRAM}/SKILL.md": (_SHIPPED / "SKILL.md").read_text("utf-8"),
    }


def _hooks(host: Host, plugin: PluginFormat) -> str:
    """A project's hooks, with the script in place of the command. Options stay."""
    projects, ours = (
        json.dumps(line)[1:-1] for line in (host.command(), f'exec sh "{plugin.root}/{_SCRIPT}"')
    )
    return _json({"hooks": {event: host.hook_entries(event) for event in host.events}}).replace(
        projects, ours
    )


def _script(host: Host) -> str:
    values = {
        "PROGRAM": PROGRAM,
        "HOST": host.name,
        "VARIABLE": PLUGIN_VARIABLE,
        "PROJECT": f"${host.project_variable}" if host.project_variable else "",
    }
    text = (_SHIPPED / "hook.sh").read_text("utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", value)
    return text


def _json(document: Payload) -> str:
    return json.dumps(document, indent=2) + "\n"
