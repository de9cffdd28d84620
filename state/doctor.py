"""Check each link between an agent and the app, and name the fix for a broken one."""

import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version

from ctx_tui.state import PROGRAM
from ctx_tui.state.actions.host_files import is_our_hook, read_settings
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import config
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.times import age
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader

DISTRIBUTION = "context-tui"


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool | None
    """None is a warning."""
    detail: str
    fix: str = ""


def _version_of(program: str) -> str:
    try:
        done = subprocess.run(
            [program, "--version"], capture_output=True, timeout=15, stdin=subprocess.DEVNULL
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return decode(done.stdout).strip().split("\n")[0]


def _repository(reader: Reader) -> Check:
    root, fix = reader.workspace.root, "Run `git init`."
    if reader.workspace.in_git:
        try:
            reader.tree(root).git.run("rev-parse", "--git-dir")
        except GitError as error:
            fix = str(error)
        else:
            fix = ""
    return Check("repository", not fix, str(root), fix)


def examine(reader: Reader) -> Iterator[Check]:
    snapshot, git, ours = reader.quick_snapshot(), _version_of("git"), f"{PROGRAM} {version(DISTRIBUTION)}"
    yield Check("git", bool(git), git or "not on PATH", "" if git else "Install Git.")
    yield _repository(reader)
    if (path := shutil.which(PROGRAM)) is None:
        fix = "Add its folder to PATH. Until then every hook does nothing, and agents run ungated."
        yield Check("command", False if snapshot.config.hosts else None, f"{PROGRAM} is not on PATH", fix)
    elif (found := _version_of(path)) != ours:
        yield Check(
            "command",
            False,
            f"hooks run {path} ({found or 'broken'}), not {ours}",
            "Reinstall it, or correct PATH.",
        )
    else:
        yield Check("command", True, f"{ours} at {path}")
    for problem in snapshot.read_problems:
        yield Check(
            "files", None if problem.warning else False, f"{problem.path}:{problem.line}", problem.message
        )
    intact = reader.ledger(local=False).intact
    yield Check(
        "ledger",
        intact,
        "verifies" if intact else "damaged",
        "" if intact else "Run `ctx-tui ledger verify`.",
    )
    if not snapshot.config.hosts:
        yield Check(
            "hooks", None, "no host is enabled, so nothing is enforced", "Run `ctx-tui agent enable HOST`."
        )
    elif snapshot.config.gate_mode is not GateMode.ENFORCE:
        yield Check(
            "gate",
            None,
            f"mode is {snapshot.config.gate_mode}",
            'Set gate.mode = "enforce" in .ctx/config.toml.',
        )
    for name in snapshot.config.hosts:
        yield from _host(reader, snapshot, HOSTS[name]) if name in HOSTS else ()


def _fault_in(reader: Reader, host: Host, name: str) -> str:
    """Why the host could not use our part of one of its files."""
    try:
        settings = read_settings(host, name, reader.primary.read(name))
    except (ValueError, RecursionError) as error:
        return f"{host.name} cannot read {name}: {error}"
    hooks = settings.get("hooks")
    hooked = (
        [event for event, entries in hooks.items() if is_our_hook(entries)] if isinstance(hooks, dict) else []
    )
    lacking = [event for event in host.events if event not in hooked] if name in host.hook_files else []
    return f"{name} lacks our hook for {', '.join(lacking)}" if lacking else ""


def _host(reader: Reader, snapshot: Snapshot, host: Host) -> Iterator[Check]:
    installed = _version_of(host.program)
    yield Check(host.name, bool(installed) or None, installed or f"{host.program} is not on PATH")
    is_shared = (
        host.name in (reader.primary.parsed_or_report(config.PATH, config.parse, []) or snapshot.config).hosts
    )
    files = host.hook_files if is_shared else host.personal_files or host.hook_files
    wanted = [(name, f"{PROGRAM} hook {host.name}", "hooks") for name in files]
    if is_shared:
        wanted.append((host.mcp_file, f'"{PROGRAM}"', "MCP server"))
    if host.has_plugin():
        yield Check(f"{host.name} plugin", True, "installed")
        wanted = [want for want in wanted if want[1] in decode(reader.primary.read(want[0]) or b"")]
    or_plugin = f", or `ctx-tui agent plugin {host.name}`" if host.plugin else ""
    obstacles = list(host.obstacles(str(reader.workspace.primary)))
    for name, sign, what in wanted:
        text = decode(reader.primary.read(name) or b"")
        if sign not in text:
            yield Check(
                f"{host.name} {what}",
                False,
                f"missing from {name}",
                f"Run `ctx-tui agent enable {host.name}`{or_plugin}.",
            )
        elif fault := _fault_in(reader, host, name):
            yield Check(
                f"{host.name} {what}",
                False,
                fault,
                f"Correct it, then run `ctx-tui agent enable {host.name}`.",
            )
        elif not any(obstacle.what == what for obstacle in obstacles):
            yield Check(f"{host.name} {what}", True, name)
    for each in obstacles:
        path = each.file.removeprefix(f"{reader.workspace.primary}/")
        yield Check(f"{host.name} {each.what}", False, f"{path} {each.cause}", each.fix)
    seen = max(
        (g.activity.at for g in snapshot.gates if g.host == host.name and g.activity.mode and g.activity.at),
        default=None,
    )
    detail = f"last seen {age(seen, snapshot.at)} ago" if seen else "never seen"
    yield Check(f"{host.name} hook", bool(seen) or None, detail, "" if seen else host.trust)
