"""Find a checkout by reading Git's own files. Hooks use this, so it imports only `os`."""

import os

LOCAL = ".ctx/local"
STARTED_CHECKS = "cache/started"
"""The local folder with a note for each check that is running."""
SLATE_ACCESS = ".slate/agent-access"
"""Holds Slate's own ceiling on agents."""


def find_root(start: str) -> str | None:
    """The nearest folder at or above `start` that is a Git checkout."""
    folder = os.path.realpath(start)
    while True:
        if os.path.exists(os.path.join(git_dir(folder), "HEAD")):
            return folder
        folder, name = os.path.split(folder)
        if not name:
            return None


def path_within(path: str, folder: str, *, follow: bool = True) -> str | None:
    """`path`, relative to `folder`. None if it is outside. Without `follow`, links inside it stay.

    A Mac spells one folder in many ways: in any letter case, and through `/private` or a firmlink.
    """
    path, inner = os.path.realpath(path) if follow else os.path.normpath(path), ""
    for spelling in (folder, os.path.realpath(folder)):
        if f"{path}/".startswith(f"{spelling}/"):
            return path[len(spelling) + 1 :]
    wanted = _identity(folder)
    while wanted and path.strip("/"):
        if _identity(path) == wanted:
            return inner.removesuffix("/")
        path, name = os.path.split(path)
        inner = f"{name}/{inner}"
    return None


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def ignores_case(root: str) -> bool:
    """Whether the disk under this checkout does."""
    return os.path.exists(os.path.join(root, ".GIT"))


def first_line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.readline().strip()
    except OSError:
        return ""


def git_dir(root: str) -> str:
    """The Git directory of one checkout. In a linked worktree `.git` is a file that points to it."""
    dot_git = os.path.join(root, ".git")
    if os.path.isfile(dot_git):
        return os.path.realpath(os.path.join(root, first_line(dot_git).removeprefix("gitdir: ")))
    return dot_git


def common_dir(root: str) -> str:
    """The Git directory that all worktrees of the clone share."""
    own = git_dir(root)
    return os.path.normpath(os.path.join(own, first_line(os.path.join(own, "commondir"))))


def linked_worktrees(common: str) -> dict[str, str]:
    """The root of each one that still exists, by Git's name for it."""
    entries = os.path.join(common, "worktrees")
    found = {}
    for name in sorted(os.listdir(entries)) if os.path.isdir(entries) else ():
        entry = os.path.join(entries, name)
        dot_git = os.path.realpath(os.path.join(entry, first_line(os.path.join(entry, "gitdir"))))
        if os.path.isfile(dot_git):
            found[name] = os.path.dirname(dot_git)
    return found


def head(own: str) -> str:
    """`ref: NAME` or a commit's id, for a Git directory. With reftable, only Git can tell."""
    line = first_line(os.path.join(own, "HEAD"))
    if line != "ref: refs/heads/.invalid":
        return line
    import subprocess

    for prefix, question in (("ref: ", "symbolic-ref"), ("", "rev-parse")):
        try:
            done = subprocess.run(["git", f"--git-dir={own}", question, "HEAD"], capture_output=True)
        except OSError:
            break
        if done.returncode == 0:
            return prefix + os.fsdecode(done.stdout).strip()
    return ""


def _core_setting(common: str, name: str) -> str:
    """As `git clone` and `git submodule` write it."""
    for file_name in ("config.worktree", "config"):
        try:
            with open(os.path.join(common, file_name), encoding="utf-8", errors="surrogateescape") as file:
                section = file.read().partition("[core]")[2].partition("\n[")[0]
        except OSError:
            continue
        for key, _, value in (line.partition("=") for line in section.split("\n")):
            if key.strip().lower() == name:
                return value.strip().strip('"')
    return ""


def is_bare(common: str) -> bool:
    return _core_setting(common, "bare") == "true"


def primary_root(root: str) -> str:
    """The home checkout, which holds the clone's boards, config, policies and local state."""
    common = common_dir(root)
    if is_bare(common):
        return _home_of_bare(common) or root
    if common == git_dir(root):
        return root
    parent, name = os.path.split(common)
    if name == ".git":
        return parent
    submodule = _core_setting(common, "worktree")
    return os.path.realpath(os.path.join(common, submodule)) if submodule else root


def _home_of_bare(common: str) -> str:
    """The worktree of the default branch, else the oldest. One that already holds local state stays home."""
    roots = linked_worktrees(common)
    names = [name for name in roots if os.path.isdir(os.path.join(roots[name], LOCAL))] or list(roots)
    if len(names) < 2:
        return roots[names[0]] if names else ""
    default = head(common)

    def rank(name: str) -> tuple[bool, int]:
        entry = os.path.join(common, "worktrees", name)
        return head(entry) != default, os.stat(os.path.join(entry, "commondir")).st_mtime_ns

    return roots[min(names, key=rank)]


def held_folder(primary: str) -> str:
    """A copy of the settings in force, where no checkout, stash or clean reaches."""
    return os.path.join(common_dir(primary), "ctx-tui", "held")


def clone_token(primary: str) -> str:
    """Differs in every clone and copy, so local state that arrived by a commit is never believed."""
    return f"{os.stat(primary).st_ino}:{primary}"


def is_same_clone(stored: object, token: str) -> bool:
    """A folder keeps its inode when it is renamed."""
    return str(stored).partition(":")[0] == token.partition(":")[0]


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True


def local_folder(primary: str, name: str) -> str:
    """Create and return a folder of local state, inside a folder that ignores itself."""
    local = os.path.join(primary, LOCAL)
    folder = os.path.join(local, name)
    if os.path.realpath(folder) != os.path.normpath(folder):
        raise OSError(f"{LOCAL} leads through a symlink; replace the link with a real folder")
    ignore = os.path.join(local, ".gitignore")
    if not os.path.exists(ignore) or not os.path.getsize(ignore):  # a kill or a full disk leaves it empty
        os.stat(primary)  # never recreate a deleted repository
        os.makedirs(local, exist_ok=True)
        with open(ignore, "w") as file:
            file.write("*\n")
    os.makedirs(folder, exist_ok=True)
    return folder


def replace_file(path: str, text: str) -> None:
    """Atomically write disposable local state. All else is written through a plan."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "w", encoding="utf-8") as file:
            file.write(text)
        os.replace(temporary, path)
    except OSError:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise
