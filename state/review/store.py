"""The content of a checkout as a Git tree, made without touching its index, its refs or its objects.

New objects go to a store of our own, which borrows all the others from the repository.
"""

import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ctx_tui.state.repo import ledger, locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git, GitError
from ctx_tui.state.repo.own_index import OWN_INDEX, reveal, scratch_index
from ctx_tui.state.repo.tree import MAX_FILE_BYTES
from ctx_tui.state.repo.ui_priority import give_way
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.hidden_work import edits_in, is_checkout

FOLDER = "objects"
KEPT_DAYS = 60

_DAY = 86400
_NOBODY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "ctx-tui"), ("EMAIL", "ctx-tui@localhost"), ("DATE", "1000000000 +0000"))
}


@dataclass(frozen=True)
class Content:
    tree: str
    uncommitted: frozenset[str] = frozenset()
    unread: frozenset[str] = frozenset()
    """Too large, unreadable, another repository or an edited submodule. The tree holds a line about each."""


@dataclass(frozen=True)
class MergedTree:
    tree: str
    conflicts: tuple[str, ...]


class ObjectStore:
    """Git in one checkout. `own` is where new objects go; None is the repository itself."""

    def __init__(self, workspace: Workspace, root: Path, own: Path | None) -> None:
        self.workspace, self.root = workspace, root
        self.git = Git(root, {"GIT_OBJECT_DIRECTORY": str(own)} if own else {})
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @classmethod
    def private(cls, workspace: Workspace, root: Path) -> "ObjectStore":
        """Where the clone cannot be written, as in a sandbox, new objects last only as long as this value."""
        repository = Path(locate.common_dir(str(root)), "objects")
        try:
            own = workspace.local_folder(FOLDER)
            tempfile.TemporaryFile(dir=own).close()
            _borrow(own, [repository])
            _forget_old(own)
            return cls(workspace, root, own)
        except OSError:
            scratch = tempfile.TemporaryDirectory()
            _borrow(Path(scratch.name), [p for p in (repository, workspace.local / FOLDER) if p.is_dir()])
            store = cls(workspace, root, Path(scratch.name))
            store._scratch = scratch
            return store

    def work(self) -> Content:
        """As `content`, with the ledger as it is staged: a hook has no time for every entry."""
        return self.content(f":(exclude){ledger.FOLDER}")

    def content(self, *pathspec: str) -> Content:
        """All that is on disk and not ignored, whether committed, staged, unstaged or untracked."""
        for _ in range(2):
            with suppress(GitError):  # a file may shrink or vanish while Git reads it
                return self._content(pathspec)
        return self._content(pathspec)

    def _content(self, pathspec: Sequence[str]) -> Content:
        with scratch_index(self.git, copy=True) as git:
            if self.root != self.workspace.primary:  # what the human hides there is their own
                reveal(git)
            options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=none")
            entries = os.fsdecode(git.run(*OWN_INDEX, "status", *options, "--", *pathspec)).split("\0")[:-1]
            worktrees = {f"{tree.root}/" for tree in self.workspace.worktrees()}
            entries = [entry for entry in entries if f"{self.root}/{entry[3:]}" not in worktrees]
            gone, read, unread, unmoved = [], [], {}, set()
            for entry in (entry for entry in entries if entry[1] != " "):
                path = entry[3:].removesuffix("/")
                is_deleted, place = entry[1] == "D" and entry[0] != "U", f"{self.root}/{path}"
                give_way()
                if is_deleted or not os.path.lexists(place):
                    gone.append(path)
                elif why := _why_unread(place, is_repository=entry.endswith("/")):
                    unread[path] = f"100644 {self._blob(why)}"
                elif entry[0] == " " and self._is_unmoved_submodule(path):
                    unmoved.add(path)
                else:
                    read.append(path)
            self._put(git, dict.fromkeys(gone, "") | unread)
            if read:
                options = ("--add", "--remove", "--replace", "-z", "--stdin")
                git.run(*OWN_INDEX, "update-index", *options, stdin=_terminated(read))
            tree = git.run(*OWN_INDEX, "write-tree", "--missing-ok").decode().strip()
        uncommitted = frozenset(entry[3:].removesuffix("/") for entry in entries) - unmoved
        return Content(tree, uncommitted, frozenset(unread))

    def _is_unmoved_submodule(self, path: str) -> bool:
        """Git lists one in which a check has only left its caches."""
        place = self.root / path
        return is_checkout(place) and Git(place).commit_id() == self.git.ask("rev-parse", f"HEAD:{path}")

    def tree_of(self, commit: str) -> str:
        """With no commit, the empty tree."""
        if not commit:
            return self.git.run("hash-object", "-t", "tree", "--stdin").decode().strip()
        return self.git.run("rev-parse", "--verify", f"{commit}^{{tree}}").decode().strip()

    def read(self, blob: str) -> bytes:
        return self.git.run("cat-file", "blob", blob) if blob else b""

    def sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        stdin = "".join(f"{blob}\n" for blob in blobs).encode()
        lines = self.git.run("cat-file", "--batch-check", stdin=stdin).decode().splitlines() if blobs else ()
        return {words[0]: int(words[2]) for words in map(str.split, lines) if words[2:]}

    def blob_at(self, tree: str, path: str) -> str:
        about = self.git.ask("ls-tree", tree, "--", f":(literal){path}").split()
        return about[2] if about[1:2] == ["blob"] else ""

    def with_paths_from(self, tree: str, source: str, prefixes: Sequence[str]) -> str:
        """`tree`, with these files and folders as they are in `source`."""
        literal = (f":(literal){prefix}" for prefix in prefixes)
        raw = self.git.run("diff-tree", "-r", "-z", "--no-renames", tree, source, "--", *literal)
        fields = os.fsdecode(raw).split("\0")[:-1]
        if not fields:
            return self.tree_of(tree)
        entries = {
            path: "" if about.endswith("D") else " ".join(about.split()[1:4:2])
            for about, path in zip(fields[::2], fields[1::2], strict=True)
        }
        with scratch_index(self.git, copy=False) as git:
            git.run(*OWN_INDEX, "read-tree", tree)
            self._put(git, entries)
            return git.run(*OWN_INDEX, "write-tree", "--missing-ok").decode().strip()

    def merged(self, base: str, ours: str, theirs: str) -> MergedTree:
        """A three-way merge of trees. A file in conflict holds Git's markers."""
        ancestor = self.bare_commit(base)
        sides = [self.bare_commit(side, ancestor) for side in (ours, theirs)]
        options = ("--write-tree", "-z", "--name-only", "--no-messages")
        output = self.git.run("merge-tree", *options, *sides, allow=(1, 128, 129))
        if not output:
            raise Refusal("Git could not merge the two. This needs Git 2.38 or later: see `git --version`.")
        tree, *conflicts = os.fsdecode(output).split("\0")
        return MergedTree(tree, tuple(dict.fromkeys(filter(None, conflicts))))

    def bare_commit(self, tree: str, *parents: str, message: str = "Content") -> str:
        """A commit of ours, which no branch gets: unsigned, and the same each time."""
        options = [word for parent in parents for word in ("-p", parent)]
        git = Git(self.root, self.git.environment | _NOBODY)
        made = git.run("commit-tree", "--no-gpg-sign", *options, f"{tree}^{{tree}}", stdin=message.encode())
        return made.decode().strip()

    def _blob(self, text: str) -> str:
        return self.git.run("hash-object", "-w", "--stdin", stdin=text.encode()).decode().strip()

    def _put(self, git: Git, entries: Mapping[str, str]) -> None:
        """Each path with its mode and blob, or with "" to take it out."""
        if entries:
            nothing = f"0 {'0' * len(self.tree_of(''))}"
            lines = [f"{entry or nothing}\t{path}" for path, entry in entries.items()]
            git.run(*OWN_INDEX, "update-index", "-z", "--index-info", stdin=_terminated(lines))


def _terminated(lines: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(line) + b"\0" for line in lines)


def _why_unread(path: str, *, is_repository: bool) -> str:
    if is_repository:
        return "Not read: it is another Git repository.\n"
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    version = f"{status.st_size:,} bytes, written at {status.st_mtime_ns}"
    if stat.S_ISDIR(status.st_mode) and is_checkout(Path(path)) and (edits := edits_in(Path(path))):
        digest = hashlib.sha256(_terminated([Git(Path(path)).commit_id(), *edits])).hexdigest()[:12]
        return f"Not read: it is a submodule with uncommitted edits (version {digest}).\n"
    if stat.S_ISLNK(status.st_mode) or stat.S_ISDIR(status.st_mode):
        return ""
    if not stat.S_ISREG(status.st_mode) or not os.access(path, os.R_OK):
        return f"Not read: it cannot be opened ({version}).\n"
    return (
        f"Not read: it is over {MAX_FILE_BYTES >> 20} MB ({version}).\n"
        if status.st_size > MAX_FILE_BYTES
        else ""
    )


def _borrow(own: Path, lenders: Sequence[Path]) -> None:
    path, wanted = own / "info/alternates", b"".join(os.fsencode(lender) + b"\n" for lender in lenders)
    if not path.exists() or path.read_bytes() != wanted:
        path.parent.mkdir(exist_ok=True)
        staged = path.with_name(f"alternates.{os.urandom(4).hex()}")
        staged.write_bytes(wanted)
        staged.replace(path)


def _forget_old(own: Path) -> None:
    """Once a day. Git renews the time of an object whenever it would have written it."""
    swept, now = own / "info/swept", time.time()
    if swept.exists() and now - swept.stat().st_mtime < _DAY:
        return
    swept.touch()
    for path in own.glob("??/*"):
        with suppress(OSError):
            if now - path.stat().st_mtime > KEPT_DAYS * _DAY:
                path.unlink()
