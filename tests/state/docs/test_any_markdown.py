import os

import pytest

from ctx_tui.state.repo import tree
from support.repo import until


def statuses(repo, *options):
    return {doc["path"]: doc["status"] for doc in repo.json("docs", "status", *options)}


def only_strictly_in_doubt(repo):
    both = (statuses(repo, *options)["README.md"] for options in ((), ("--strict",)))
    return tuple(both) == ("unchecked", "needs-verification")


@pytest.fixture
def readme(repo):
    repo.write(
        "README.md",
        "# Shop\n\n`tax.rate` is 20.\n\nTotals are in [the cart](app/cart.py).\n\nCreate "
        "`app/yours.py`, and call `os.path`.\n",
    )
    repo.commit()
    return repo


def test_which_files_are_docs(repo):
    docs = [
        "README.md",
        "CLAUDE.md",
        "lib/AGENTS.md",
        ".cursorrules",
        ".cursor/rules/a.mdc",
        "docs/a/b.md",
        "context_compass/system_docs/a.md",
    ]
    for path in (*docs, "CHANGELOG.md", "docs/Changelog.md", "docs/adr/1.md", "notes/a.md"):
        repo.write(path, "Words.\n")
    (repo.root / "GEMINI.md").symlink_to("CLAUDE.md")
    assert statuses(repo) == dict.fromkeys(docs, "unchecked")
    repo.write(".ctx/config.toml", '[docs]\ninclude = ["notes/"]\n')
    assert list(statuses(repo)) == ["notes/a.md"]


def test_what_is_gone_enters_the_inbox_and_what_changed_stays_in_the_pane(readme):
    assert statuses(readme) == {"README.md": "fresh"}
    readme.replace("app/tax.py", "20", "25")
    readme.commit("Raise the rate")
    assert only_strictly_in_doubt(readme) and readme.inbox() == []
    assert "the code of 1 of 2 statements has changed" in readme.ctx("docs", "status", "--ci").out
    shown = readme.ctx("docs", "diff", "--strict").out
    assert all(
        part in shown for part in ("`tax.rate` is 20.", "Raise the rate", "-    return 20", "+    return 25")
    )
    readme.remove("app/cart.py")
    assert readme.inbox() == [("fix", "README.md")]


def test_examples_and_placeholders_stay_quiet(readme):
    readme.append("README.md", "\n```\napp/tax.py\n```\n")
    readme.write("app/yours.py", "x = 1\n")
    readme.commit()
    readme.remove("app/yours.py")
    readme.replace("app/tax.py", "500", "900")
    assert statuses(readme) == {"README.md": "fresh"}


def test_the_baseline_is_the_commit_that_last_wrote_that_claim(readme):
    readme.replace("app/tax.py", "20", "25")
    readme.replace("README.md", "# Shop", "# The shop\n\nMore words.")
    readme.commit()
    assert only_strictly_in_doubt(readme)
    readme.replace("README.md", "is 20", "is 25")
    assert statuses(readme) == {"README.md": "fresh"}
    readme.replace("app/tax.py", "25", "30")
    assert "both uncommitted" in readme.ctx("docs", "status", "--strict").out


def test_a_shallow_clone_cannot_prove_an_unvouched_claim(readme):
    readme.replace("app/tax.py", "20", "25")
    readme.commit()
    assert "shallow clone" in readme.clone("cut", "--depth", "1").doc("README.md")["reason"]


def test_vouching_for_one_claim_leaves_the_others_and_the_file_alone(readme):
    text = readme.read("README.md")
    readme.replace("app/tax.py", "20", "25")
    readme.replace("app/cart.py", "sum", "max")
    readme.ctx("docs", "mark", "README.md", "--line", "3")
    assert [claim["status"] for claim in readme.doc("README.md")["claims"]] == ["fresh", "unknowable"]
    readme.ctx("docs", "mark", "README.md", env={"CODEX_SESSION_ID": "s"})
    assert (
        "vouched for by agent codex" in readme.doc("README.md")["reason"] and readme.read("README.md") == text
    )
    readme.remove("app/cart.py")
    assert "app/cart.py is gone" in readme.ctx("docs", "mark", "README.md", code=1).err


def test_vouches_on_two_branches_merge(readme):
    readme.ctx("docs", "mark", "README.md")
    readme.commit()
    for branch, path, old in (("a", "app/tax.py", "20"), ("b", "app/cart.py", "sum")):
        readme.git("checkout", "-qb", branch, "main")
        readme.replace(path, old, "x")
        readme.ctx("docs", "mark", "README.md")
        readme.commit()
    readme.git("merge", "-q", "--no-edit", "a")
    assert statuses(readme) == {"README.md": "fresh"}


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("[tax](../app/tax.py)", ("mv", "app/tax.py", "lib/vat.py"), "[tax](../lib/vat.py)"),
        (
            "[`app/tax.py`](../app/tax.py)",
            ("mv", "app/tax.py", "lib/vat.py"),
            "[`lib/vat.py`](../lib/vat.py)",
        ),
        ("`app/tax.py`", ("mv", "app/tax.py", "app/vat.py"), "`app/vat.py`"),
        ("`tax.rate`", ("mv", "app/tax.py", "app/vat.py"), "`vat.rate`"),
        ("`tax.rate`", ("def rate", "def percent"), "`tax.percent`"),
        ("`app/tax.py:4-5`", ("CAP =", "import os\n\n\nCAP ="), "`app/tax.py:7-8`"),
    ],
)
def test_a_citation_follows_its_target(repo, before, change, after):
    repo.write("docs/tax.md", f"See {before}.\r\n")
    repo.commit()
    repo.git(*change) if change[0] == "mv" else repo.replace("app/tax.py", *change)
    repo.commit()
    repo.ctx("docs", "rewrite", "docs/tax.md")
    assert repo.read("docs/tax.md") == f"See {after}.\r\n" and statuses(repo) == {"docs/tax.md": "fresh"}


def test_a_rewrite_never_hides_that_the_code_also_changed(repo):
    repo.write("README.md", "`app/tax.py` sets the rate to 20.\n")
    repo.commit()
    repo.git("mv", "app/tax.py", "app/vat.py")
    repo.replace("app/vat.py", "20", "25")
    repo.commit()
    repo.ctx("docs", "rewrite", "README.md")
    repo.commit()
    assert "app/vat.py" in repo.read("README.md") and only_strictly_in_doubt(repo)


def test_suspect_claims_become_a_ticket(readme):
    readme.remove("app/cart.py")
    path = readme.json("docs", "ticket", "README.md", "--agent", "helper_1")["path"]
    assert (
        "app/cart.py is gone" in readme.read(f"context_compass/{path}")
        and readme.status()["messages"][0]["to"] == "helper_1"
    )


def test_the_cache_is_never_the_cause_of_a_wrong_verdict(repo):
    for number in range(250):
        repo.write(f"lib/m{number}.py", "import aaa\n")
    repo.ctx("docs", "init")
    edited = repo.root / "lib/m7.py"
    until(lambda: tree.signature((repo.root / "lib/m249.py").stat()))
    assert repo.doc("architecture")["status"] == "fresh"
    (cache,) = (repo.root / ".ctx/local/cache").glob("docs-*")
    cache.write_text(cache.read_text().replace("aaa", "app"))
    assert repo.doc("architecture")["status"] == "fresh"
    times = edited.stat()
    edited.write_text("import app\n")
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))  # the same size, and the same time
    assert repo.doc("architecture")["status"] == "stale"


def test_rewrapping_or_editing_a_neighbouring_sentence_clears_no_flag(repo):
    repo.write("README.md", "* Tax is flat. `tax.rate` is 20.\n")
    repo.commit()
    repo.replace("app/tax.py", "20", "25")
    repo.commit()
    repo.write("README.md", "- Tax is simple.\n  `tax.rate` is\n  20.\n")
    repo.commit()
    assert only_strictly_in_doubt(repo)


@pytest.mark.parametrize(("moved", "expected"), [(["a.md", "b.md"], "fresh"), (["a.md"], "stale")])
def test_a_moved_doc_is_stale_only_if_its_link_broke(repo, moved, expected):
    repo.write("docs/a.md", "See [the other page](./b.md).\n")
    repo.write("docs/b.md", "Words.\n")
    repo.commit()
    (repo.root / "docs/guide").mkdir()
    repo.git("mv", *(f"docs/{name}" for name in moved), "docs/guide")
    repo.commit()
    assert statuses(repo)["docs/guide/a.md"] == expected


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--sparse"])
def test_a_clone_that_lacks_something_is_never_fresh_and_never_falsely_stale(readme, option):
    readme.git("config", "uploadpack.allowFilter", "true")
    readme.replace("app/tax.py", "20", "25")
    readme.append("README.md", "\nMore.\n")
    readme.commit()
    part = readme.clone("part", option)
    assert statuses(part)["README.md"] in ("needs-verification", "unchecked")
    assert statuses(part, "--strict") == {"README.md": "needs-verification"}


def test_a_vouched_doc_with_a_placeholder_is_fresh_in_a_shallow_clone(readme):
    readme.ctx("docs", "mark", "README.md")
    readme.commit()
    assert statuses(readme.clone("cut", "--depth=1")) == {"README.md": "fresh"}


def test_a_folder_that_only_ignored_files_keep_is_gone_and_a_dropped_export_too(repo):
    files = {".gitignore": "*.pyc\n", "lib/a.pyc": "", "app/__init__.py": "from .tax import rate\n"}
    for path, text in (files | {"README.md": "See `lib/`.\n", "docs/a.md": "Call `app.rate`.\n"}).items():
        repo.write(path, text)
    repo.commit()
    assert set(statuses(repo).values()) == {"fresh"}
    repo.remove("lib/text.py")
    repo.write("app/__init__.py", "")
    assert set(statuses(repo).values()) == {"stale"}


def test_cached_baselines_follow_the_docs_history(readme):
    readme.write("docs/many.md", "".join(f"- Case {n} is in `app/cart.py`.\n" for n in range(80)))
    readme.replace("app/tax.py", "20", "25")
    readme.commit()
    assert only_strictly_in_doubt(readme) and list(readme.root.glob(".ctx/local/cache/docs-*"))
    for old, new in (("is 20", "is 21"), ("is 21", "is 20")):
        readme.replace("README.md", old, new)
        readme.commit()
    assert statuses(readme, "--strict")["README.md"] == "fresh"
    readme.git("checkout", "-q", "HEAD~2")
    assert only_strictly_in_doubt(readme)


def test_what_may_not_mean_our_file_is_not_called_gone(repo):
    repo.write("docs/a.md", "Serve `/lib/`.\n\nAdd a `Makefile`.\n\nThe build fills `lib/`.\n")
    repo.commit()
    repo.git("rm", "-rq", "lib", "Makefile")
    repo.write(".gitignore", "lib/\n")
    assert statuses(repo) == {"docs/a.md": "unchecked"}
    (doc,) = repo.json("docs", "status", "--strict")
    assert [claim["status"] for claim in doc["claims"]] == ["unknowable"] * 2


def test_a_name_that_is_still_defined_elsewhere_is_not_called_gone(repo):
    repo.write("app/helpers.py", "def fail():\n    pass\n\n\ndef round_total():\n    pass\n")
    repo.write("README.md", "Call `helpers.fail`.\n\nThen `round_total()`.\n")
    repo.commit()
    repo.remove("app/helpers.py")
    assert statuses(repo) == {"README.md": "stale"}
    for name in "ab":
        repo.write(f"lib/{name}.py", "class Kit:\n    def fail(self): ...\n    def round_total(self): ...\n")
    assert only_strictly_in_doubt(repo)
