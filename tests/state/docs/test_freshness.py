"""Cases in which a careful person has no doubt whether a doc can be trusted.

Each runs on both kinds of layer.
"""

import random
from dataclasses import dataclass, field
from functools import cache

import pytest

from support.oracles import tool
from support.repo import FILES, Repo, until

PATH, SYMBOL = "`app/tax.py` sets the tax rate to 20.", "`tax.rate` returns 20."
FRESH, STALE, NOT_FRESH = {"fresh"}, {"stale"}, {"stale", "needs-verification"}


def edit(path, old, new):
    return lambda repo: repo.replace(path, old, new)


def git(*arguments):
    return lambda repo: repo.git(*arguments)


def ctx(*arguments):
    return lambda repo: repo.ctx("docs", *arguments)


def write(path, text):
    return lambda repo: repo.write(path, text)


def remove(path):
    return git("rm", "-q", path)


commit = Repo.commit
rate_25, relabel = edit("app/tax.py", "20", "25"), edit("app/tax.py", '"tax"', '"vat"')


@dataclass
class Case:
    claim: str
    steps: list
    expected: set
    doc: str = "modules"
    files: dict = field(default_factory=dict)


JS = {"web/pay.js": "function fee(x) {\n  const a = 1;\n  const b = 30;\n  return x + b;\n}\n"}
GO = {"pay/pay.go": "package pay\n\nfunc Fee() int { return 30 }\n\nfunc Other() int { return 1 }\n"}
CI = ".github/workflows/ci.yml"
MODULES = ".slate/modules.md"

CASES = {
    "symbol changed": Case(SYMBOL, [rate_25], NOT_FRESH),
    "other symbol changed": Case(SYMBOL, [relabel, commit], FRESH),
    "make target removed": Case("", [edit("Makefile", "lint:\n\truff check\n", "")], STALE, "workflows"),
    "rename": Case(
        PATH, [write("docs/a.txt", ""), git("mv", "app/tax.py", "docs/old_tax.py"), commit], STALE
    ),
    "quoted name": Case(
        "See [sizes](app/größe.py).",
        [remove("app/größe.py"), commit],
        STALE,
        files={"app/größe.py": "x = 1\n"},
    ),
    "synced from a dirty tree": Case(
        "",
        [edit("Makefile", "lint:", "deploy:\nlint:"), ctx("sync"), git("checkout", "Makefile")],
        STALE,
        "workflows",
    ),
    "unwatched path": Case(
        "Settings are in `config/app.yml`.",
        [remove("config/app.yml"), commit],
        STALE,
        files={"config/app.yml": "a: 1\n"},
    ),
    "human-owned doc": Case("Next, edit `app/tax.py`.", [remove("app/tax.py"), commit], STALE, "read-next"),
    "new module": Case("", [write("billing/invoice.py", "x = 1\n"), commit], STALE),
    "vanished symbol": Case(SYMBOL, [edit("app/tax.py", "def rate():\n    return 20\n", ""), commit], STALE),
    "indirect change": Case("`tax.limit` returns 500.", [edit("app/tax.py", "500", "900")], NOT_FRESH),
    "symbol extent": Case(
        "`pay.fee` adds 30.", [edit("web/pay.js", "x + b", "2 * (x + b)")], NOT_FRESH, files=JS
    ),
    "dot-directory": Case(
        f"`{CI}` runs the tests.",
        [edit(CI, "test", "lint"), commit],
        NOT_FRESH,
        "workflows",
        {CI: "run: make test\n"},
    ),
    "relative link": Case("See [tax](../app/tax.py).", [git("mv", "app/tax.py", "app/vat.py")], STALE),
    "reference spelling": Case(
        "`pay::fee` returns 30.",
        [edit("src/pay.rs", "30", "45")],
        NOT_FRESH,
        files={"src/pay.rs": "fn fee() -> u8 { 30 }\n"},
    ),
    "sync vouches for nothing": Case(PATH, [remove("app/tax.py"), commit, ctx("sync"), commit], NOT_FRESH),
    "damaged doc": Case("", [edit(MODULES, "\n# ", "\n<<<<<<< a\n=======\n>>>>>>> b\n# ")], NOT_FRESH),
    "git settings": Case(
        SYMBOL,
        [
            git("config", "diff.mnemonicPrefix", "true"),
            git("update-index", "--assume-unchanged", "app/tax.py"),
            rate_25,
        ],
        NOT_FRESH,
    ),
    "vouched in a dirty tree": Case(
        SYMBOL,
        [rate_25, edit(MODULES, "returns 20", "returns 25"), ctx("sync"), ctx("mark", "modules"), commit],
        FRESH,
    ),
    "comment": Case(SYMBOL, [edit("app/tax.py", "return 20", "# percent\n    return 20")], FRESH),
    "mode only": Case(PATH, [lambda repo: (repo.root / "app/tax.py").chmod(0o755), commit], FRESH),
    "other language": Case(
        "`pay.Fee` returns 30.", [edit("pay/pay.go", "return 1", "return 2")], FRESH, files=GO
    ),
    "counts alone": Case(
        "", [relabel, write("app/more.py", "x = 1\n"), write("notes.txt", "")], FRESH, "architecture"
    ),
    "doc with a bom": Case(
        SYMBOL, [lambda repo: repo.write(MODULES, "\ufeff" + repo.read(MODULES).replace("\n", "\r\n"))], FRESH
    ),
    "latin-1 source": Case(
        SYMBOL, [write("lib/text.py", b"# caf\xe9\n" + FILES["lib/text.py"].encode())], FRESH
    ),
    "mark leaves old facts stale": Case("", [write("billing/a.py", ""), ctx("mark", "modules")], STALE),
    "missing doc": Case("", [remove(MODULES)], {"needs-verification"}),
    "rewording is no vouch": Case(
        SYMBOL, [rate_25, commit, edit(MODULES, "returns 20", "gives 20"), commit], NOT_FRESH
    ),
    "lines moved": Case(
        "`app/tax.py:4-5` is the rate.",
        [edit("app/tax.py", "CAP", "import os\n\n\nCAP")],
        {"needs-verification"},
    ),
    "path in plain prose": Case("The rate is in app/tax.py, for now.", [remove("app/tax.py")], STALE),
}


@pytest.fixture(scope="module")
def with_layer(template, tmp_path_factory):
    """A repository to copy, built once for each tool and each set of extra files."""

    @cache
    def built(layer, *files):
        repo = template().copy(tmp_path_factory.mktemp("layer") / "shop")
        for path, text in files:
            repo.write(path, text)
        repo.commit()
        tool(repo, "slate", "init") if layer == "slate" else repo.ctx("docs", "init")
        repo.commit()
        return repo

    return built


def vouched(repo, claim, doc="modules"):
    repo.append(f".slate/{doc}.md", f"\n- {claim}\n" * bool(claim))
    repo.ctx("docs", "sync")
    repo.ctx("docs", "mark", doc)
    repo.commit()
    assert repo.doc(doc)["status"] == "fresh"


@pytest.mark.parametrize("layer", ["slate", "ours"])
@pytest.mark.parametrize("name", CASES)
def test_verdict(with_layer, tmp_path, name, layer):
    case = CASES[name]
    repo = with_layer(layer, *case.files.items()).copy(tmp_path / "shop")
    vouched(repo, case.claim, case.doc)
    for step in case.steps:
        step(repo)
    assert repo.doc(case.doc)["status"] in case.expected
    assert repo.ctx("docs", "status", case.doc, "--ci", code=None).code == (case.expected != FRESH)


@pytest.mark.parametrize("commits", [True, False])
def test_a_new_layer_is_fresh_with_or_without_commits(repo, commits):
    if not commits:
        repo.git("update-ref", "-d", "HEAD")
    repo.ctx("docs", "init")
    relabel(repo)
    assert [doc["status"] for doc in repo.json("docs", "status")] == ["fresh"] * 6


def test_a_shallow_clone_a_squash_and_line_end_settings_change_no_verdict(with_layer, tmp_path):
    repo = with_layer("slate").copy(tmp_path / "shop")
    vouched(repo, SYMBOL)
    for change, expected in ((relabel, "fresh"), (rate_25, "needs-verification")):
        change(repo)
        repo.commit()
        repo.git("reset", "-q", repo.git("commit-tree", "-m", "Squashed", "HEAD^{tree}"))
        assert (
            repo.clone(expected, "--depth", "1", "-c", "core.autocrlf=true").doc("modules")["status"]
            == expected
        )


def test_cached_file_counts_follow_the_files(repo):
    for number in range(250):
        repo.write(f"app/part{number}.py", "import os\n")
    tool(repo, "slate", "init")
    repo.commit()

    def is_cached():
        assert repo.doc("modules")["status"] == "fresh"
        return any('"census"' in path.read_text() for path in repo.root.glob(".ctx/local/cache/docs-*"))

    until(is_cached)
    assert repo.doc("modules")["status"] == "fresh"  # from the cache
    repo.write("billing/main.py", "import app\n")
    assert repo.doc("modules")["status"] == "stale"
    (repo.root / "billing/main.py").unlink()
    assert repo.doc("modules")["status"] == "fresh"


@pytest.mark.parametrize("mark", [True, False])
def test_a_file_in_a_submodule(repo, tmp_path, mark):
    inner = Repo.create(tmp_path / "inner", {"retry.py": "TRIES = 3\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "lib/ext")
    repo.write("README.md", "`lib/ext/retry.py` allows 3 tries.\n")
    if mark:
        repo.ctx("docs", "mark", "README.md")
    repo.commit()
    assert repo.doc("README.md")["status"] == ("fresh" if mark else "unchecked")
    repo.replace("lib/ext/retry.py", "3", "9")
    assert repo.json("docs", "status", "--strict")[0]["status"] == "needs-verification"
    assert repo.clone("bare").doc("README.md")["status"] == ("needs-verification" if mark else "unchecked")


@pytest.mark.parametrize("seed", range(8))
def test_random_histories_never_give_a_false_fresh(repo, seed):
    """The model: the doc holds only while app/tax.py exists and gives the value that was last vouched for."""
    dice, path, base, extra, vouched_for = random.Random(seed), "app/tax.py", 20, 0, (20, 0)

    def save(noise=0):
        repo.write(
            path,
            f"BASE = {base}\n\n\ndef rate():\n    # {noise}\n    return BASE + {extra}\n\n\ndef "
            f"label():\n    return {noise}\n",
        )

    save()
    repo.write("README.md", f"{SYMBOL}\n")
    repo.ctx("docs", "mark", "README.md")
    repo.commit()
    for number in range(25):
        step = dice.choice(["base", "extra", "noise", "rename", "commit", "rebase", "squash", "mark"])
        if step in ("base", "extra", "noise"):
            base, extra = (base ^ (step == "base"), extra ^ (step == "extra"))
            save(number)
        elif step == "rename":
            old, path = path, "app/vat.py" if path == "app/tax.py" else "app/tax.py"
            (repo.root / old).rename(repo.root / path)
        elif step == "mark":
            assert (repo.ctx("docs", "mark", "README.md", code=None).code == 0) is (path == "app/tax.py")
            vouched_for = (base, extra) if path == "app/tax.py" else vouched_for
        else:
            repo.commit()
            if step == "rebase":
                repo.git("rebase", "-q", "--root", "--force-rebase", "--signoff")
            elif step == "squash":
                repo.git("reset", "-q", repo.git("commit-tree", "-m", "Squashed", "HEAD^{tree}"))
        expected = (
            "stale"
            if path != "app/tax.py"
            else "fresh"
            if (base, extra) == vouched_for
            else "needs-verification"
        )
        assert repo.doc("README.md")["status"] == expected, (number, step)
