"""Write the hosts' plugins where a host can install them from."""

from collections.abc import Sequence

from ctx_tui.state.actions.context import Context
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.plugins import install_commands, marketplace_files
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import user
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind


def with_plugins(names: Sequence[str]) -> list[Host]:
    if not (hosts := [HOSTS[name] for name in names if HOSTS[name].plugin]):
        raise UsageError(f"There is no plugin for {names[0]}. Run `ctx-tui agent enable {names[0]}`.")
    return hosts


def write_marketplace(context: Context, names: Sequence[str], version: str) -> Plan:
    hosts, folder, draft = with_plugins(names), user.state_folder().resolve() / "marketplace", context.draft()
    draft.allow(user.state_folder())
    for name, text in marketplace_files(hosts, version).items():
        draft.write(folder / name, text.encode(), whole=True)
    commands = [command for host in hosts for command in install_commands(host, folder)]
    title = f"Write the plugin for {', '.join(host.name for host in hosts)}"
    return draft.plan(PlanKind.AGENT_PLUGIN, title, folder=str(folder), install=commands)
