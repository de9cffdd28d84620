"""A plugin's hook and a project's hook may both get one event. Whichever comes first takes it.

What is installed cannot decide this, since a host may skip either hook without a word.
"""

import fcntl
import os
import time

from ctx_tui.state import PLUGIN_VARIABLE
from ctx_tui.state.gate import run_files
from ctx_tui.state.hosts.event import HookEvent
from ctx_tui.state.repo import locate

_REMEMBERED = 64
_TWIN_SECONDS = 60


def is_taken(event: HookEvent, primary: str) -> bool:
    """True if the other hook has this very event. The same event from the same hook is a new one."""
    if not event.digest:
        return False
    ours, theirs = ("plugin", "project") if os.environ.get(PLUGIN_VARIABLE) else ("project", "plugin")
    name, now = f"{event.kind}-{event.digest}", int(time.time())
    try:
        folder = locate.local_folder(primary, "cache")
        if ours == "plugin" and not run_files.has_seen_plugin(primary):
            locate.replace_file(os.path.join(folder, run_files.PLUGIN_SEEN), "")
        path = os.path.join(folder, "events")
        flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
        with open(os.open(path, flags, 0o666), "r+", encoding="utf-8", errors="replace") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            unpaired = file.read().split("\n")[-_REMEMBERED:]
            ending = f" {theirs} {name}"
            twin = next((line for line in unpaired if line.endswith(ending) and _is_recent(line, now)), None)
            if twin:
                unpaired.remove(twin)
            else:
                unpaired.append(f"{now} {ours} {name}")
            file.seek(0)
            file.write("\n".join(unpaired))
            file.truncate()
    except OSError:
        return False  # twice is better than never
    return bool(twin)


def _is_recent(line: str, now: int) -> bool:
    at = line.partition(" ")[0]
    return at.isdecimal() and abs(now - int(at)) < _TWIN_SECONDS
