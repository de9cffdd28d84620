"""Search on a full disk, and on a network drive."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from ctx_tui.state.repo import mounts

FILL_AND_SEARCH = """set -e
mount -t tmpfs -o size=4m none "$1"; cp -a . "$1/shop"; cd "$1/shop"; export TMPDIR="$1"
for indexed_before in no yes; do
  cat /dev/zero > ../filler || true
  ctx-tui search shout; ctx-tui pack build shout
  rm ../filler; ctx-tui index update; echo "x = 1" >> lib/text.py
done
"""


def test_a_really_full_disk(repo, tmp_path):
    private_mounts = ["unshare", "--mount", "--map-root-user"]
    if subprocess.run(f"{' '.join(private_mounts)} true", shell=True, capture_output=True).returncode:
        pytest.skip("this system lets us mount no small disk")
    (tmp_path / "disk").mkdir()
    script = [*private_mounts, "sh", "-c", FILL_AND_SEARCH, "sh", tmp_path / "disk"]
    done = subprocess.run(script, cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("No space left") >= 2
    assert done.stdout.count("Search: shout") == done.stdout.count("return text.upper()") == 2


def journal_mode_after_a_search(repo):
    assert repo.json("search", "shout")["results"][0]["path"] == "lib/text.py"
    [path] = (repo.root / ".ctx/local/cache").glob("index-*.db")
    with closing(sqlite3.Connection(path)) as db:
        return db.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.parametrize(("kind", "mode"), [("ext4", "wal"), ("nfs4", "delete")])
def test_a_network_drive_gets_no_write_ahead_log(repo, tmp_path, monkeypatch, kind, mode):
    (tmp_path / "mounts").write_text(f"disk {repo.root} {kind} rw 0 0\n")
    monkeypatch.setattr(mounts, "TABLE", tmp_path / "mounts")
    assert journal_mode_after_a_search(repo) == mode


def test_nor_does_any_drive_that_refuses_one(repo, monkeypatch):
    class NoSharedMemory(sqlite3.Connection):
        def executescript(self, script):
            if "WAL" in script:
                raise sqlite3.OperationalError("disk I/O error")
            return super().executescript(script)

    monkeypatch.setattr(sqlite3, "connect", NoSharedMemory)
    assert journal_mode_after_a_search(repo) == "delete"
