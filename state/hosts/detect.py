"""Which hosts the user has."""

import shutil

from ctx_tui.state.hosts.registry import HOSTS


def installed_hosts() -> list[str]:
    return [name for name, host in HOSTS.items() if shutil.which(host.program)]
