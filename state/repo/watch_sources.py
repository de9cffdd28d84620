"""The ways to hear that an entry of some folders has changed. Each yields a first batch once it stands."""

import os
import sys
import threading
import time
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

from ctx_tui.state.repo.mounts import is_remote
from ctx_tui.state.repo.signature import signature

Batch = dict[str, bool]
"""Each changed path, and whether it may be new."""
Source = Callable[[Collection[str], threading.Event, int], Iterator[Batch]]
"""Takes the folders, the signal to stop, and the milliseconds between two looks."""

_SHORTEST_POLL_SECONDS = 0.3
_REST_PER_SCAN = 10


def source_for(root: Path) -> Source:
    forced = os.environ.get("WATCHFILES_FORCE_POLLING", "").lower() not in (
        "",
        "false",
        "disable",
        "disabled",
    )
    if forced or is_remote(root):
        return polled
    return whole_trees if sys.platform == "darwin" else each_folder


def each_folder(folders: Collection[str], stop: threading.Event, step_ms: int) -> Iterator[Batch]:
    """For inotify, where a recursive watch would take a handle for each folder of `node_modules`."""
    return _notified(folders, stop, step_ms, recursive=False)


def whole_trees(folders: Collection[str], stop: threading.Event, step_ms: int) -> Iterator[Batch]:
    """For FSEvents, which watches a tree for nothing, and fails if it is given many paths.

    It spells a path as the disk does, which may not be as we do.
    """
    ours = {_folded(folder): folder for folder in folders}
    tops = [folder for folder in folders if not any(str(above) in folders for above in Path(folder).parents)]
    for batch in _notified(tops, stop, step_ms, recursive=True):
        kept = {}
        for folder, name in map(os.path.split, batch):
            if known := folder if folder in folders else ours.get(_folded(folder)):
                path = os.path.join(known, name)
                kept[path] = path not in folders  # it repeats old flags, so they cannot tell
        yield kept


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _notified(
    paths: Collection[str], stop: threading.Event, step_ms: int, recursive: bool
) -> Iterator[Batch]:
    from watchfiles import Change, watch

    for changes in watch(
        *paths,
        watch_filter=None,
        recursive=recursive,
        force_polling=False,  # it would choose that on all of WSL
        step=step_ms,
        debounce=40,
        stop_event=stop,
        rust_timeout=250,
        yield_on_timeout=True,
        ignore_permission_denied=True,
        raise_interrupt=False,
    ):
        yield {path: (Change.added, path) in changes for _, path in changes}


def polled(folders: Collection[str], stop: threading.Event, step_ms: int) -> Iterator[Batch]:
    """Our own, because the library's compares whole seconds, and misses a second write within one."""
    before, rest = _scan(folders), _SHORTEST_POLL_SECONDS
    yield {}
    while not stop.wait(rest):
        start = time.monotonic()
        now = _scan(folders)
        rest = max(_SHORTEST_POLL_SECONDS, step_ms / 100, (time.monotonic() - start) * _REST_PER_SCAN)
        yield {
            path: path not in before
            for path in before.keys() | now.keys()
            if before.get(path) is None or before[path] != now.get(path)
        }
        before = now


def _scan(folders: Collection[str]) -> dict[str, object]:
    """None for a file that is too young to be told from its next version."""
    found: dict[str, object] = {}
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    found[entry.path] = entry.is_dir() or signature(entry.stat(follow_symlinks=False))
    return found
