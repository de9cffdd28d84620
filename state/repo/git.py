"""The one door to Git. Calls never take the index lock, and do not depend on the user's settings."""

import os
import posixpath
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import decode

OLDEST = (2, 33)

_SETTINGS = ("core.quotePath=false", "core.fsmonitor=false", "color.ui=false", "log.showSignature=false")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    # A hook inherits these from the Git that runs it, and they change what our pathspecs mean.
    **{f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")},
    "LC_ALL": "C",
    "LANGUAGE": "C",
}
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")
SUBMODULE_MODE = "160000"


class GitError(Refusal):
    """Git is missing, or refused a call."""


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


@cache
def _require_recent(program: str) -> None:
    """On a Mac without the developer tools, `git` is a stub that only offers to install them."""
    done = subprocess.run([program, "--version"], capture_output=True, stdin=subprocess.DEVNULL)
    if not (found := re.search(r"(\d+)\.(\d+)", decode(done.stdout))):
        raise GitError(f"{program} does not run. Install Git, then try again.")
    if (int(found[1]), int(found[2])) < OLDEST:
        raise GitError(f"Git {found[0]} is too old. Install Git {OLDEST[0]}.{OLDEST[1]} or later.")


class Git:
    def __init__(self, root: Path, environment: Mapping[str, str] | None = None) -> None:
        self.root, self.environment = root, dict(environment or {})
        self._objects: Any = None
        self._objects_lock = threading.Lock()

    @cached_property
    def _program(self) -> str:
        if (program := shutil.which("git")) is None:
            raise GitError("Git is not on PATH. Install Git, then try again.")
        _require_recent(program)
        return program

    @property
    def index_file(self) -> Path:
        return Path(self.environment.get("GIT_INDEX_FILE") or f"{locate.git_dir(str(self.root))}/index")

    def _command(self, *args: str) -> tuple[list[str], dict[str, str]]:
        """The whole command line, and the environment."""
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        # Git exports these to its hooks, where they would point every call at one checkout.
        own = locate.git_dir(str(self.root))
        place = {"GIT_DIR": own, "GIT_WORK_TREE": str(self.root), "GIT_INDEX_FILE": f"{own}/index"}
        environment = {name: value for name, value in place.items() if name in os.environ}
        if not self.root.is_dir():
            raise GitError(f"{self.root} no longer exists.")
        return [self._program, *settings, *args], os.environ | _ENVIRONMENT | environment | self.environment

    def _start(self, *args: str) -> "subprocess.Popen[bytes]":
        (command, environment), pipe = self._command(*args), subprocess.PIPE
        try:
            return subprocess.Popen(
                command, cwd=self.root, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except OSError as error:
            raise GitError(f"Git cannot be started: {error.strerror}. Try `git status`.") from error

    def _start_lasting(self, *args: str) -> Any:
        """GitPython ends the process when it is dropped. Loading it takes longer than most commands do."""
        command, environment = self._command(*args)
        from git.cmd import Git as GitPython

        return GitPython(self.root).execute(
            command, as_process=True, istream=subprocess.PIPE, env=environment
        )

    def run(self, *args: str, stdin: bytes = b"", allow: Sequence[int] = ()) -> bytes:
        """Git's output. Exit codes in `allow` are answers, not failures."""
        process = self._start(*args)
        output, errors = process.communicate(stdin)
        if process.returncode and (process.returncode not in allow or b"safe.directory" in errors):
            raise self._failure(args, errors)
        return output

    def begin(self, *commands: Sequence[str]) -> Callable[[], list[bytes]]:
        """Start several at once. The function that is returned waits for their outputs."""
        processes = [self._start(*args) for args in commands]

        def outputs() -> list[bytes]:
            results = [process.communicate() for process in processes]
            for args, process, (_, errors) in zip(commands, processes, results, strict=True):
                if process.returncode:
                    raise self._failure(args, errors)
            return [output for output, _ in results]

        return outputs

    def _failure(self, args: Sequence[str], errors: bytes) -> GitError:
        if b"safe.directory" in errors:
            return GitError(
                "Git refuses this repository, because another user owns it. If you trust it, run "
                f"`git config --global --add safe.directory {shlex.quote(str(self.root))}`."
            )
        name = next(word for word in args if word != "-c" and "=" not in word)
        cause = decode(errors).strip().split("\n")[0]
        return GitError(f"`git {name}` failed: {cause}. Run `git status` to see what is wrong.")

    def ask(self, *args: str) -> str:
        """Git's answer to a question, or "" if it has none."""
        return os.fsdecode(self.run(*args, allow=(1, 128))).strip()

    def commit_id(self, revision: str = "HEAD") -> str:
        """The full id, or "" if there is no such commit here."""
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def short_head(self) -> str:
        return self.ask("rev-parse", "-q", "--verify", "--short", "HEAD")

    def setting(self, name: str) -> str:
        return self.ask("config", "--get", name)

    def hooks_folder(self) -> Path:
        return self.root / self.ask("rev-parse", "--git-path", "hooks")

    def merge_base(self, other: str) -> str:
        return self.ask("merge-base", "HEAD", other)

    def fork_from(self, commit: str, others: Sequence[str]) -> str:
        """The newest of `commit`'s history that one of the others has too, or ""."""
        stdin = "".join(f"^{other}\n" for other in others).encode()
        lines = self.run("rev-list", "--boundary", "--stdin", commit, stdin=stdin).decode().split()
        shared = [line[1:] for line in lines if line.startswith("-")]
        if not lines:
            return commit
        return self.ask("merge-base", commit, *shared) if shared else ""

    def setting_scope(self, name: str) -> str:
        """Such as "local" or "global". Empty if it is not set."""
        return self.ask("config", "--show-scope", "--get", name).partition("\t")[0]

    def authored_at(self, commit: str) -> int:
        return int(self.ask("log", "-1", "--format=%at", commit, "--") or 0)

    def fill_checkout(self) -> None:
        """Write HEAD's files into an empty checkout of ours. No filter, hook or submodule is run."""
        filters = self.ask("config", "--name-only", "--get-regexp", r"^filter\.").split("\n")
        off = (
            *(f"{name}=" for name in filters if name),
            f"core.hooksPath={os.devnull}",
            "core.splitIndex=false",
        )
        settings = [word for setting in off for word in ("-c", setting)]
        options = ("-u", "--reset", "--no-sparse-checkout", "--no-recurse-submodules")
        self.run(*settings, "read-tree", *options, "HEAD")

    def shallow_commits(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut."""
        shallow = Path(locate.common_dir(str(self.root)), "shallow")
        return frozenset(shallow.read_text().split() if shallow.exists() else ())

    def files(self) -> list[str]:
        """Untracked files that are not ignored, then tracked ones. Some may be missing on disk."""
        return list(dict.fromkeys(split_names(self.run("ls-files", "-z", "-co", "--exclude-standard"))))

    def untracked(self, paths: Sequence[str]) -> list[str]:
        return split_names(self.run("ls-files", "-z", "-o", "--exclude-standard", "--", *literal(paths)))

    def ignored_folders(self) -> set[str]:
        names = split_names(self.run("ls-files", "-z", "-oi", "--exclude-standard", "--directory"))
        # Git also lists a folder that merely holds nothing but ignored files.
        return {name[:-1] for name in self.ignored([name for name in names if name.endswith("/")])}

    def ignored(self, paths: Sequence[str]) -> set[str]:
        if not paths:
            return set()
        stdin = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
        output = self.run("check-ignore", "-z", "--stdin", stdin=stdin, allow=(1, 128))
        return {name.removeprefix("./") for name in split_names(output)}

    def tree_entries(self, commit: str) -> tuple[list[str], dict[str, str]]:
        """The paths in a commit, and the commit of each submodule."""
        paths, submodules = [], {}
        for entry in split_names(self.run("ls-tree", "-r", "-z", commit)):
            about, _, path = entry.partition("\t")
            paths.append(path)
            if about.startswith(SUBMODULE_MODE):
                submodules[path] = about.split()[2]
        return paths, submodules

    def read_object(self, commit: str, path: str) -> tuple[str, bytes] | None:
        """The type and content at `path`, following symlinks, from one long-lived process."""
        if "\n" in path:
            return None
        header, content = self._object(f"{commit}:{path}")
        is_missing = not header or header[-1] == b"missing"
        if is_missing and (not header or b":" not in header[0] or self._is_unfetched(commit, path)):
            raise GitError(f"this clone lacks an old version of {path}. Vouch, or use a full clone.")
        return (header[1].decode(), content) if len(header) == 3 and header[-1].isdigit() else None

    def read_blob(self, blob: str, path: str) -> bytes:
        """`path` is for the error."""
        header, content = self._object(blob)
        if header[1:2] != [b"blob"]:
            raise GitError(f"this clone lacks an old version of {path}. Use a full clone.")
        return content

    def _object(self, name: str) -> tuple[list[bytes], bytes]:
        with self._objects_lock:
            if self._objects is None or self._objects.poll() is not None:
                self._objects = self._start_lasting("cat-file", "--batch", "--follow-symlinks")
            try:
                self._objects.stdin.write(os.fsencode(f"{name}\n"))
                self._objects.stdin.flush()
            except OSError as error:
                raise GitError(f"Git stopped answering ({error}). Run `git fsck`.") from error
            header = self._objects.stdout.readline().split()
            if not header:  # some versions stop at an object that was never fetched
                self._objects = None
            has_content = header and header[-1].isdigit()
            return header, self._objects.stdout.read(int(header[-1]) + 1)[:-1] if has_content else b""

    def _is_unfetched(self, commit: str, path: str) -> bool:
        """In a partial clone, Git may call a file missing whose content was only never fetched."""
        if not self._is_partial:
            return False
        entry = self.run("ls-tree", "-z", commit, "--", *literal([path or "."]))
        return bool(entry) and not entry.startswith(SUBMODULE_MODE.encode())

    @cached_property
    def _is_partial(self) -> bool:
        return any(Path(locate.common_dir(str(self.root)), "objects/pack").glob("*.promisor"))

    def staged(self) -> list[str]:
        """Paths that differ between HEAD and the index."""
        return split_names(
            self.run("diff-index", "--cached", "-z", "--name-only", "--no-renames", "HEAD", "--")
        )

    def changed_between(self, one: str, other: str) -> list[str]:
        return split_names(self.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other))

    def renames(self, commit: str) -> dict[str, str]:
        """Old path to new path, from `commit` to the checkout."""
        return self._renames("diff-index", commit)

    def renames_in(self, commit: str) -> dict[str, str]:
        return self._renames("diff-tree", "-r", "--no-commit-id", commit)

    def renames_between(self, one: str, other: str) -> dict[str, str]:
        return self._renames("diff-tree", "-r", one, other)

    def _renames(self, command: str, *arguments: str) -> dict[str, str]:
        names = split_names(self.run(command, "-z", "--name-status", "-M", "--diff-filter=R", *arguments))
        return dict(zip(names[1::3], names[2::3], strict=True))

    def diff(self, commit: str, paths: Sequence[str]) -> str:
        """The unified diff of tracked `paths`, from `commit` to the checkout."""
        return decode(self.run("diff-index", "-p", *_PLAIN_DIFF, commit, "--", *literal(paths)))

    def commit_before(self, moment: str) -> str:
        return self.ask("rev-list", "-1", f"--before={moment}", "HEAD")

    def commits_since(self, commit: str, *paths: str) -> int:
        return int(self.ask("rev-list", "--count", f"{commit}..HEAD", "--", *literal(paths)) or 0)

    def commits_after(self, commit: str) -> list[str]:
        """Those of HEAD that `commit` lacks."""
        return self.ask("rev-list", f"{commit}..HEAD", "--").split()

    def recent_commits(self, limit: int) -> list[str]:
        """The ids of the newest commits, without merges."""
        return self.ask("rev-list", f"-{limit}", "--no-merges", "HEAD", "--").split()

    def root_commits(self) -> list[str]:
        return sorted(self.ask("rev-list", "--max-parents=0", "HEAD", "--").split())

    def first_commit_with(self, path: str) -> str:
        return self.ask("rev-list", "HEAD", "--", *literal([path])).rpartition("\n")[2]

    def versions(self, revision: str, path: str) -> dict[str, list[str]]:
        """Each commit that touched `path`, newest first, with the commits of the versions that it came
        from.
        """
        output = self.run("rev-list", "--parents", "--topo-order", revision, "--", *literal([path]))
        return {commit: parents for commit, *parents in map(str.split, output.decode().splitlines())}

    def touched_between(self, one: str, other: str) -> list[str]:
        """Every path that some commit changed, among the commits that only one of the two has."""
        commits = self.run("rev-list", f"{one}...{other}")
        options = ("--stdin", "-r", "-m", "-z", "--root", "--no-commit-id", "--no-renames", "--name-only")
        return split_names(self.run("diff-tree", *options, stdin=commits))

    def renamed_from(self, commit: str, path: str) -> str:
        """The path that `commit` moved to `path`, or ""."""
        options = ("-r", "-z", "--no-commit-id", "--name-status", "-M", "--diff-filter=R")
        names = split_names(
            self.run("diff-tree", *options, commit, "--", f"*{posixpath.splitext(path)[1]}", allow=(128,))
        )
        return dict(zip(names[2::3], names[1::3], strict=True)).get(path, "")

    def left_out(self) -> set[str]:
        """Tracked files that a sparse checkout keeps off the disk."""
        if not Path(locate.git_dir(str(self.root)), "info/sparse-checkout").exists():
            return set()
        return {
            entry[2:] for entry in split_names(self.run("ls-files", "-z", "-t")) if entry.startswith("S ")
        }

    def grep(self, word: str, suffixes: Iterable[str], commit: str = "") -> list[str]:
        """Files with these suffixes that hold `word`, in a commit or in the checkout."""
        where = [commit] if commit else ["--untracked"]
        options = ("-l", "-z", "-w", "-F", "--no-textconv", "--no-recurse-submodules")
        output = self.run(
            "grep", *options, "-e", word, *where, "--", *(f"*{s}" for s in suffixes), allow=(1,)
        )
        return [name.removeprefix(f"{commit}:") if commit else name for name in split_names(output)]
