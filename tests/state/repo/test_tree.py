"""A checkout's listing."""

import pytest

from ctx_tui.state.repo.survey import Surveying
from ctx_tui.state.repo.tree import Checkout


def test_a_file_that_is_noticed_while_the_listing_is_made_is_not_lost(repo):
    tree = Checkout(repo.root)
    before = Surveying(tree.git).result()

    class Overtaken:
        def result(self):
            repo.write("NEW.md", "New.\n")
            tree.notice(["NEW.md"])
            return before

    tree.expect(Overtaken())
    assert "NEW.md" not in tree.listing().members
    assert "NEW.md" in tree.listing().members


def test_files_that_come_and_go_are_listed_as_a_new_look_would_without_one(repo, monkeypatch):
    repo.write(".gitignore", "*.log\n")
    repo.write("app/old.py", "")
    tree, tax = Checkout(repo.root), repo.read("app/tax.py")
    tree.listing()
    steps = [
        {"app/é*.py": "", "app/a.py": "", "app-b/c.py": "", "app/run.log": ""},
        {"app/tax.py": None, "app/old.py": None},
        {"app/tax.py": tax, "lib/text.py": "edited"},
    ]
    for step in steps:
        for path, text in step.items():
            repo.remove(path) if text is None else repo.write(path, text)
        tree.notice(step)
        anew = Checkout(repo.root)
        anew.listing()
        with monkeypatch.context() as patch:
            patch.delattr(Surveying, "result")
            assert tree.listing().paths == anew.listing().paths
        assert tree.changed_since("HEAD") == anew.changed_since("HEAD")
        by_folder = anew.listing().by_folder
        assert {folder: tree.survey().files_in(folder) for folder in by_folder} == by_folder
    assert tree.changed_since("HEAD") == {".gitignore", "app/é*.py", "app/a.py", "app-b/c.py", "lib/text.py"}


def test_the_files_of_a_folder_that_was_moved_away_are_no_longer_listed(repo, tmp_path):
    tree = Checkout(repo.root)
    assert "app/tax.py" in tree.listing().members
    (repo.root / "app").rename(tmp_path / "elsewhere")
    tree.notice(["app"])
    assert "app/tax.py" not in tree.listing().members


@pytest.mark.parametrize("hiding", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_the_index_hides_is_uncommitted_and_a_mere_flag_is_not(repo, hiding):
    repo.git("update-index", hiding, "app/tax.py", "lib/text.py")
    repo.replace("app/tax.py", "20", "25")
    index = (repo.root / ".git/index").read_bytes()
    assert Checkout(repo.root).changed_since("HEAD") == {"app/tax.py"}
    assert (repo.root / ".git/index").read_bytes() == index


def test_reading_many_files_follows_no_link_out_of_the_checkout(repo, tmp_path):
    repo.write(tmp_path / "outside/secret.py", "secret")
    (repo.root / "linked").symlink_to(tmp_path / "outside")
    (repo.root / "app/out.py").symlink_to(tmp_path / "outside/secret.py")
    (repo.root / "app/in.py").symlink_to("tax.py")
    read = dict(
        Checkout(repo.root).read_listed(["linked/secret.py", "app/out.py", "app/in.py", "app/gone.py"])
    )
    assert {path for path, data in read.items() if data} == {"app/in.py"}


def test_only_files_that_are_on_disk_are_listed(repo):
    for name in ("deleted", "sparse", "sparse but here", "assumed"):
        repo.write(f"new/{name}", "x\n")
    repo.commit()
    repo.git("update-index", "--skip-worktree", "new/sparse", "new/sparse but here")
    repo.git("update-index", "--assume-unchanged", "new/assumed")
    for name in ("deleted", "sparse", "assumed"):
        repo.remove(f"new/{name}")
    (repo.root / "new/untracked link").symlink_to("nowhere")
    assert Checkout(repo.root).listing().by_folder["new"] == ["new/untracked link", "new/sparse but here"]
