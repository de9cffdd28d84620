"""Claims, secrets and an installed extension, for tests."""

import json
import sqlite3
import textwrap
from contextlib import closing

# Assembled, so that no scanner takes this file for a leak.
TOKEN = "gh" + "p_" + "A1b2C3d4" * 5
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" + "Zq7" * 10
PRIVATE_KEY = "-----BEGIN " + f"PRIVATE KEY-----\n{KEY_LINE}\n{KEY_LINE}\n-----END PRIVATE KEY-----"


def propose(repo, title="Tax is 20", text="The tax rate is flat.", *more, evidence="tax.rate"):
    return repo.json("proposal", "new", "--title", title, "--text", text, "--evidence", evidence, *more)["id"]


def claim(repo, *arguments, **options):
    return repo.json("proposal", "approve", propose(repo, *arguments, **options), "--yes")["claims"][0]


def standing(repo):
    return {found["title"]: found["status"] for found in repo.json("claim", "list", "--all")}


def conflict(repo):
    """Two branches approve different things about one subject, and are merged."""
    repo.git("checkout", "-qb", "side")
    theirs = claim(repo, "Tax", "The tax rate is progressive.")
    repo.commit()
    repo.git("checkout", "-q", "main")
    ours = claim(repo, "Tax", "The tax rate is flat.")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    return ours, theirs


def edit_json(repo, path, **fields):
    repo.write(path, json.dumps(json.loads(repo.read(path)) | fields))


def index_file(repo):
    return next((repo.root / ".ctx/local/cache").glob("index-*.db"))


def index_rows(repo, sql):
    with closing(sqlite3.connect(index_file(repo))) as db:
        return db.execute(sql).fetchall()


def publish(folder, monkeypatch, name, code):
    """Lay out a distribution as an installer would, where this process and its children find it."""
    module = f"{name}_{abs(hash((str(folder), code)))}"
    (folder / f"{name}-1.dist-info").mkdir(parents=True)
    (folder / f"{name}-1.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    (folder / f"{name}-1.dist-info/entry_points.txt").write_text(
        f"[ctx_tui.extensions]\n{name} = {module}:It\n"
    )
    header = "from ctx_tui.state.extensions import *\nclass It:\n    api, version = 1, '1'\n"
    (folder / f"{module}.py").write_text(header + textwrap.indent(textwrap.dedent(code), "    "))
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
