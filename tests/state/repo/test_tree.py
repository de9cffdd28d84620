"""A checkout's listing, which threads share."""

from ctx_tui.state.repo.tree import Checkout


def test_a_file_that_is_noticed_while_the_listing_is_made_is_not_lost(repo, monkeypatch):
    tree = Checkout(repo.root)
    before = tree.git.files()

    def overtaken():
        repo.write("NEW.md", "New.\n")
        tree.notice(["NEW.md"])
        return before

    with monkeypatch.context() as patch:
        patch.setattr(tree.git, "files", overtaken)
        assert "NEW.md" not in tree.listing().members
    assert "NEW.md" in tree.listing().members
