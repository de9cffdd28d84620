import pytest


@pytest.fixture
def busy(project):
    project.ctx("ticket", "new", "Fix the tax")
    project.append("app/tax.py", "# staged\n")
    project.git("add", "app/tax.py")
    project.append("app/tax.py", "# not staged\n")
    return project


def test_only_the_bookkeeping_is_committed_and_the_index_keeps_the_rest(busy):
    staged = busy.git("diff", "--cached")
    assert "Committed 3 files" in busy.ctx("board", "commit", "--yes").out
    committed = busy.git("show", "--name-only", "--format=").split()
    assert {path.split("/")[0] for path in committed} == {".ctx", "context_compass"}
    assert (busy.git("diff", "--cached"), busy.git("status", "--porcelain")) == (staged, "MM app/tax.py")
    assert "Nothing to change" in busy.ctx("board", "commit", "--yes").out


def test_a_commit_that_a_hook_refuses_leaves_the_index_as_it_was(busy):
    before = busy.git("status", "--porcelain")
    busy.write(".git/hooks/pre-commit", "#!/bin/sh\necho Not today >&2\nexit 1\n")
    (busy.root / ".git/hooks/pre-commit").chmod(0o755)
    assert "Not today" in busy.ctx("board", "commit", "--yes", code=1).err
    assert busy.git("status", "--porcelain") == before


def test_it_refuses_during_a_merge(busy):
    busy.write(".git/MERGE_HEAD", busy.git("rev-parse", "HEAD"))
    assert "in the middle of a merge" in busy.ctx("board", "commit", "--yes", code=1).err
