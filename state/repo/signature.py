"""Tell from a file's size, times and inode that it has not changed."""

import os
import stat
import time

# A file this young could change again within one tick of the file system's clock.
_SETTLED_NS = 50_000_000
_COARSE_SETTLED_NS = 2_500_000_000
_SECOND_NS = 1_000_000_000

Signature = tuple[int, int, int, int]


def signature(status: os.stat_result, now_ns: int = 0) -> Signature | None:
    """Changes whenever the file does. None while the file is too young for that to be certain."""
    changed = status.st_ctime_ns
    margin = _SETTLED_NS if changed % _SECOND_NS else _COARSE_SETTLED_NS
    if abs((now_ns or time.time_ns()) - changed) < margin:
        return None
    return status.st_mtime_ns, changed, status.st_size, status.st_ino


def is_watched_by_git(status: os.stat_result, now_ns: int) -> bool:
    """Whether Git will see the next write. It may compare whole seconds, and does not follow a symlink."""
    is_past = status.st_ctime_ns // _SECOND_NS < (now_ns - _SETTLED_NS) // _SECOND_NS
    return is_past and stat.S_ISREG(status.st_mode)
