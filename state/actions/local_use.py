"""Use ctx-tui in a repository that is not yours to change: nothing of ours shows in `git status`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ctx_tui.state.boards.install import DEFAULT_FOLDER, find_install
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.merging.driver import add_to_git_file
from ctx_tui.state.repo import config, locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.text import Lines
from ctx_tui.state.repo.tree import Checkout

_EXCLUDE = "info/exclude"
_MARK = "# ctx-tui agent enable --local"
"""Stands above each line that sharing takes out again."""
_RECORDS = ".ctx/"
_BOARDS = f"{DEFAULT_FOLDER}/"


def _is_tracked(home: Checkout, name: str) -> bool:
    """A write goes through a link, so its target counts too."""
    real = (home.root / name).resolve()
    paths = [name, str(real)] if real.is_relative_to(home.root) else [name]
    return bool(home.git.run("ls-files", "--", *(f":(literal){path}" for path in paths)))


def writable_files(draft: Draft, home: Checkout, hosts: Sequence[Host]) -> dict[Host, list[str]]:
    """Each host that allows it, with its files. The hooks give the instructions, so those need no file."""
    found, obstacles = {}, []
    for host in hosts:
        hook_files = host.personal_files or host.hook_files
        if tracked := [name for name in hook_files if _is_tracked(home, name)]:
            obstacles.append(f"{host.name} is not enabled: its hooks go in {tracked[0]}, which Git tracks.")
        elif _is_tracked(home, host.mcp_file):
            found[host] = list(hook_files)
            draft.remarks.append(
                f"Git tracks {host.mcp_file}, so {host.name} gets our commands and no MCP server."
            )
        else:
            found[host] = list(dict.fromkeys((*hook_files, host.mcp_file)))
    if not found:
        raise Refusal(f"{' '.join(obstacles)} Leave out --local to change it.")
    draft.remarks += obstacles
    return found


def exclude(draft: Draft, home: Checkout, names: Iterable[str], *, for_good: bool = False) -> None:
    if not (visible := [name for name in names if not home.git.ignored([name])]):
        return
    add_to_git_file(draft, _EXCLUDE, [f"/{name}" for name in visible])
    with draft.editing(_exclude_file(draft)) as lines:
        for name in () if for_good else visible:
            if (at := lines.text.index(f"/{name}")) == 0 or lines.text[at - 1] != _MARK:
                lines.insert(at, [_MARK])


def _exclude_file(draft: Draft) -> Path:
    folder = Path(locate.common_dir(str(draft.root)))
    draft.allow(folder)
    return folder / _EXCLUDE


def _include(draft: Draft, names: Iterable[str]) -> None:
    before = draft.read(_exclude_file(draft)) or b""
    lines, patterns = Lines(before), {f"/{name}" for name in names}
    for at in reversed(range(len(lines.text) - 1)):
        if lines.text[at : at + 1] == [_MARK] and patterns.intersection(lines.text[at + 1 : at + 2]):
            lines.splice(at, at + 2, [])
    if lines.encode() != before:
        draft.write(_exclude_file(draft), lines.encode())


def _set_hosts(draft: Draft, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
    path = draft.root / config.LOCAL_PATH
    hosts = {*config.parse(config.LOCAL_PATH, draft.read(path) or b"").hosts, *add} - set(remove)
    if hosts:
        draft.write(path, config.local_text(sorted(hosts)))
    elif draft.read(path) is not None:
        draft.delete(path)


def start(draft: Draft, home: Checkout, hosts: Sequence[str], written: Sequence[str]) -> None:
    _set_hosts(draft, add=hosts)
    folders = [] if find_install(home) else [_BOARDS]
    if not _is_tracked(home, _RECORDS):
        folders.append(_RECORDS)
        config.write(draft, home.root)
    exclude(draft, home, [*written, *folders])
    draft.remarks.append(f"Nothing needs committing: .git/{_EXCLUDE} hides what this adds.")


def stop(draft: Draft, hosts: Sequence[str], files: Sequence[str]) -> None:
    """Our records stay, and stay hidden."""
    _set_hosts(draft, remove=hosts)
    _include(draft, files)


def share(draft: Draft, files: Sequence[str] = ()) -> None:
    """Let Git see our records again, and `files`."""
    _include(draft, [*files, _RECORDS, _BOARDS])


def unrecorded_if_shared_ledger(plan: Plan, home: Checkout) -> Plan:
    """An entry in a ledger that Git tracks would be something to commit."""
    return replace(plan, recorded=False) if _is_tracked(home, _RECORDS) else plan
