"""The config and policies in the form that the hook needs, cached because parsing them costs too much."""

import json
import os
import time

from ctx_tui.state.gate import run_files
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.checksum import checksum
from ctx_tui.state.repo.gate_mode import GateMode

CONFIG = ".ctx/config.toml"

_POLICIES = ".ctx/policies"
_SETTLED_NS = 2_000_000_000


class HookRules:
    def __init__(
        self, enabled: bool, mode: str, run: list[str], edit: list[list[str]], checks: list[str]
    ) -> None:
        self.enabled, self.mode, self.run, self.edit = enabled, GateMode(mode), run, edit
        self.checks = checks


def has_settings(root: str, primary: str) -> bool:
    places = (primary, root, locate.held_folder(primary))
    return any(os.path.exists(os.path.join(place, CONFIG)) for place in places)


def _statuses(folder: str) -> dict[str, os.stat_result]:
    policies = os.path.join(folder, _POLICIES)
    names = sorted(os.listdir(policies)) if os.path.isdir(policies) else []
    paths = (
        f"{folder}/{CONFIG}",
        f"{folder}/{locate.LOCAL}/config.toml",
        *(f"{policies}/{name}" for name in names),
    )
    return {path: os.stat(path) for path in paths if os.path.exists(path)}


def load_rules(root: str, primary: str) -> HookRules:
    statuses = _statuses(primary) | _statuses(locate.held_folder(primary))
    version = {path: [s.st_mtime_ns, s.st_ctime_ns, s.st_size, s.st_ino] for path, s in statuses.items()}
    try:
        cached = run_files.read_json(run_files.path_of(primary, "cache", "hook.json")) or {}
        values = cached.get("rules")
        is_whole = cached.get("checksum") == checksum(json.dumps(values))
        if cached.get("version") == version and is_whole and isinstance(values, dict):
            return HookRules(**values)
    except (OSError, ValueError, TypeError):
        pass
    rules = _compile(root, primary)
    # A file written this instant could change again without its time changing.
    settled = all(
        time.time_ns() - s.st_ctime_ns > (_SETTLED_NS >> 6 if s.st_ctime_ns % 10**9 else _SETTLED_NS)
        for s in statuses.values()
    )
    if rules.enabled and settled and statuses:
        proof = checksum(json.dumps(vars(rules)))
        try:
            path = os.path.join(locate.local_folder(primary, "cache"), "hook.json")
            locate.replace_file(
                path, json.dumps({"version": version, "rules": vars(rules), "checksum": proof})
            )
        except OSError:
            pass  # the rules hold without it
    return rules


def _compile(root: str, primary: str) -> HookRules:
    from pathlib import Path

    from ctx_tui.state.hosts.registry import HOSTS
    from ctx_tui.state.policy.store import edit_pattern, read_policies
    from ctx_tui.state.repo import config
    from ctx_tui.state.repo.errors import Refusal
    from ctx_tui.state.repo.home import HomeCheckout
    from ctx_tui.state.repo.problems import Problem
    from ctx_tui.state.repo.text import decode
    from ctx_tui.state.repo.tree import Checkout

    tree = HomeCheckout(Path(primary))
    is_unknown_at_home = tree.read(CONFIG) is None and not tree.copy.root.is_dir()
    tree.remember_settings(Checkout(Path(root)) if is_unknown_at_home else None)
    text = decode(tree.read(CONFIG) or b"").lower()
    names_hosts = any(word in text for word in ("hosts", *HOSTS)) or tree.kind(config.LOCAL_PATH)
    if not names_hosts and not os.path.isdir(run_files.path_of(primary, run_files.ACTIVITY, "")):
        return HookRules(False, GateMode.OFF, [], [], [])  # never enabled, so a broken config is no matter
    settings = config.load(tree)
    if not settings.hosts or settings.gate_mode is GateMode.OFF:
        return HookRules(False, settings.gate_mode, [], [], [])
    problems: list[Problem] = []
    typed = [operand.partition(" ") for policy in read_policies(tree, problems) for operand in policy.typed]
    for problem in problems:
        raise Refusal(f"{problem.path}: {problem.message}")
    run = [words for form, _, words in typed if form == "run"]
    return HookRules(
        True,
        settings.gate_mode,
        run,
        [[glob, edit_pattern(glob)] for form, _, glob in typed if form == "edit"],
        list(settings.checks),
    )
