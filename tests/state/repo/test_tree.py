"""A checkout's listing."""

from ctx_tui.state.repo.tree import Checkout


def test_a_file_that_is_noticed_while_the_listing_is_made_is_not_lost(repo, monkeypatch):
    tree = Checkout(repo.root)
    before = tree.git.files_on_disk()

    def overtaken():
        repo.write("NEW.md", "New.\n")
        tree.notice(["NEW.md"])
        return before

    with monkeypatch.context() as patch:
        patch.setattr(tree.git, "files_on_disk", overtaken)
        assert "NEW.md" not in tree.listing().members
    assert "NEW.md" in tree.listing().members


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
