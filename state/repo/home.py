"""The home checkout, whose config and policies stay in force when Git takes their files away.

Switching it to an older commit must not ungate the agents in other worktrees. So a copy of those files is
held in Git's own folder, and stands in for each one that is gone without the human having removed it.
"""

import os
from contextlib import suppress
from pathlib import Path

from ctx_tui.state.repo import config, locate, records
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Checkout

POLICIES = ".ctx/policies"

_LEDGER = ".ctx/ledger"


def is_setting(path: str) -> bool:
    return path == config.PATH or path.startswith(f"{POLICIES}/")


def _settings_in(tree: Checkout) -> list[str]:
    policies = [f"{POLICIES}/{name}" for name in tree.names(POLICIES) if name.endswith(".json")]
    return [config.PATH, *policies] if tree.kind(config.PATH) else policies


def _enables_no_host(tree: Checkout) -> bool:
    try:
        return not (tree.parsed(config.PATH, config.parse) or config.Config()).hosts
    except BadFile:
        return False


def _decided_settings(path: str, data: bytes) -> tuple[str, ...]:
    """Those that a ledger entry sets or removes."""
    entry = records.load(data)
    if entry.get("kind") in ("agent.enable", "agent.disable"):
        return (config.PATH,)
    return tuple(name for name in records.strings(entry, "files") if name.startswith(POLICIES))


class HomeCheckout(Checkout):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._on_disk, self.copy = Checkout(root), Checkout(Path(locate.held_folder(str(root))))

    def held(self) -> list[str]:
        """The settings that the copy stands in for. Where the ledger knows of one, the checkout wins."""
        copied, present = _settings_in(self.copy), _settings_in(self._on_disk)
        lacking = [path for path in copied if path not in present]
        if not copied or config.PATH not in present:
            return lacking
        if _enables_no_host(self._on_disk) and not _enables_no_host(self.copy):
            lacking.append(config.PATH)
        entries = self._on_disk.records(_LEDGER, _decided_settings, []) if lacking else []
        decided = {path for paths in entries for path in paths}
        return [path for path in lacking if path not in decided]

    def root_of(self, path: str) -> Path:
        """Where a change to this setting must be written."""
        return self.copy.root if path in self.held() else self.root

    def read(self, path: str) -> bytes | None:
        return self.copy.read(path) if is_setting(path) and path in self.held() else super().read(path)

    def names(self, folder: str) -> list[str]:
        if folder != POLICIES:
            return super().names(folder)
        held = (os.path.basename(path) for path in self.held() if path != config.PATH)
        return sorted({*super().names(folder), *held})

    def _version(self, path: str) -> object:
        return None if is_setting(path) and path in self.held() else super()._version(path)

    def problems(self) -> list[Problem]:
        if not (held := self.held()) or _enables_no_host(self):
            return []
        what = "the gate and the policies" if config.PATH in held else "some policies"
        message = (
            f"This checkout lacks the files of {what}, which stay in force. Switch back, or end them with "
            "`ctx-tui agent disable` or `remove policy`."
        )
        return [Problem(held[0], 1, message, ProblemCode.HELD, warning=True)]

    def remember_settings(self, source: Checkout | None = None) -> None:
        """Bring the copy up to date. It is first made when a host is enabled."""
        source, is_switching = source or self, Path(locate.git_dir(str(self.root)), "index.lock").exists()
        if is_switching or (not self.copy.root.is_dir() and _enables_no_host(source)):
            return
        with suppress(OSError, BadFile):  # the files themselves still hold
            source.parsed(config.PATH, config.parse)
            in_force = {path: source.read(path) for path in (*_settings_in(source), *self.held())}
            for path in set(_settings_in(self.copy)) - in_force.keys():
                (self.copy.root / path).unlink()
            for path, data in in_force.items():
                if data is not None and decode(data).encode() != self.copy.read(path):
                    (self.copy.root / path).parent.mkdir(parents=True, exist_ok=True)
                    locate.replace_file(str(self.copy.root / path), decode(data))
