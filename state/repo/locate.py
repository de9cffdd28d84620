"""Find a checkout by reading Git's own files. Hooks use this, so it imports only `os`."""

import os

LOCAL = ".ctx/local"


def find_root(start: str) -> str | None:
    """The nearest folder at or above `start` that is a Git checkout."""
    folder = os.path.realpath(start)
    while True:
        if os.path.exists(os.path.join(git_dir(folder), "HEAD")):
            return folder
        folder, name = os.path.split(folder)
        if not name:
            return None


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


def primary_root(root: str) -> str:
    """The checkout that holds the clone's gates, config and policies. A bare clone has none."""
    parent, name = os.path.split(common_dir(root))
    return parent if name == ".git" else root


def clone_token(primary: str) -> str:
    """Differs in every clone and copy, so local state that arrived by a commit is never believed."""
    return f"{os.stat(primary).st_ino}:{primary}"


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
