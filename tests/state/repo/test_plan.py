import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Conflict, Refusal
from ctx_tui.state.repo.merge import Hunk, carry_over, hunks, with_text
from ctx_tui.state.repo.plan import Edit


@pytest.fixture
def context(repo):
    return repo.context()


def test_a_plan_names_each_edit_and_leaves_out_what_does_not_change(repo, context):
    draft, root = context.draft(), repo.root
    draft.write(root / "new/a.txt", b"a\n")
    draft.write(root / "app/tax.py", repo.read("app/tax.py").replace("20", "25").encode())
    draft.write(root / "Makefile", repo.read("Makefile").encode())
    draft.move(root / "app/cart.py", root / "cart.py")
    draft.delete(root / "lib")
    plan = draft.plan("a", "A")
    assert [(edit.verb, plan.label(edit.path)) for edit in plan.edits] == [
        *(("create", "new/a.txt"), ("edit", "app/tax.py"), ("move", "app/cart.py"), ("delete", "lib/text.py"))
    ]
    assert draft.created() == [root / "new/a.txt"] and draft.read(root / "lib/text.py") is None
    assert plan.edits[1].diff() == "@@ -4,3 +4,3 @@\n def rate():\n-    return 20\n+    return 25\n "
    assert Edit(root, b"\0", b"a").diff() == Edit(root, b"a", b"\0").diff() == ""


def test_undo_removes_the_folders_that_were_made_and_no_others(repo, context):
    (repo.root / "empty").mkdir()
    draft = context.draft()
    draft.write(repo.root / "empty/a/b/c.txt", b"")
    draft.move(repo.root / "Makefile", repo.root / "moved/Makefile")
    change.apply(context.workspace, draft.plan("a", "A"))
    repo.ctx("undo", "--yes")
    assert os.listdir(repo.root / "empty") == [] and not (repo.root / "moved").exists()
    assert repo.git("status", "--porcelain") == "?? .ctx/"


def test_what_a_draft_refuses(repo, context, tmp_path):
    draft, root = context.draft(), repo.root
    (root / "link").symlink_to("Makefile")
    refused = {
        "outside the repository": lambda: draft.write(tmp_path / "outside/a", b""),
        "leads outside": lambda: draft.write(root / ".GIT/config", b""),
        "not a regular file": lambda: draft.read(root / "app"),
        "is a symlink": lambda: draft.move(root / "link", root / "b"),
        "already exists": lambda: draft.move(root / "Makefile", root / "app/tax.py"),
        "is missing": lambda: draft.editing(root / "Makefile/a").__enter__(),
    }
    for said, attempt in refused.items():
        with pytest.raises(Refusal, match=said):
            attempt()
    draft.allow(tmp_path / "outside")
    draft.write(tmp_path / "outside/a", b"")
    assert draft.created() == [tmp_path / "outside/a"]


@pytest.mark.parametrize("case", ["whole", "deleted", "created", "target taken", "edited before deleting"])
def test_what_cannot_be_merged_is_a_conflict(repo, context, case):
    draft, path = context.draft(), repo.root / "Makefile"
    if case == "target taken":
        draft.move(path, repo.root / "a")
    elif case == "edited before deleting":
        draft.delete(path)
    else:
        draft.write(repo.root / "a" if case == "created" else path, b"ours\n", whole=case == "whole")
        draft.write(path, b"# ours\n" + path.read_bytes())
    repo.write("a", "theirs\n")
    path.unlink() if case == "deleted" else repo.append("Makefile", "theirs:\n")
    before, said = repo.files(), {"deleted": "deleted or moved", "target taken": "now exists"}
    with pytest.raises(Conflict, match=said.get(case, "has changed")):
        change.apply(context.workspace, draft.plan("a", "A"))
    assert repo.files() == before


def test_an_edit_in_the_last_instant_is_kept(repo, context, monkeypatch):
    draft, real = context.draft(), os.replace
    draft.write(repo.root / "Makefile", b"# ours\n" + repo.read("Makefile").encode())

    def replace(source, target):
        if str(target).endswith("committed.json"):
            repo.append("Makefile", "theirs:\n")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    change.apply(context.workspace, draft.plan("a", "A"))
    assert repo.read("Makefile").startswith("# ours\n") and repo.read("Makefile").endswith("theirs:\n")


@pytest.mark.parametrize(("conflicts", "text"), [(2, "ours"), (3, "theirs 3")])
def test_a_command_plans_three_times_before_it_gives_up(repo, context, conflicts, text):
    context.workspace.local_folder("journal")
    made = []

    def make_plan():
        (draft := context.renewed().draft()).write(repo.root / "a", b"ours")
        made.append(draft.plan("a", "A"))
        if len(made) <= conflicts:
            repo.write("a", f"theirs {len(made)}")
        return made[-1]

    if conflicts == 3:
        with pytest.raises(Conflict):
            change.commit(context.workspace, make_plan)
    else:
        assert change.commit(context.workspace, make_plan) is made[-1]
    assert (len(made), repo.read("a")) == (3, text)


def test_an_empty_plan_leaves_no_trace_and_a_failed_check_writes_nothing(repo, context):
    draft = context.draft()
    change.commit(context.workspace, lambda: draft.plan("a", "A"))
    assert not (repo.root / ".ctx").exists()

    def refuse():
        raise Refusal("No longer so.")

    draft.write(repo.root / "a", b"")
    draft.checks.append(refuse)
    with pytest.raises(Refusal, match="No longer so"):
        change.apply(context.workspace, draft.plan("a", "A"))
    assert repo.git("status", "--porcelain") == ""


def test_only_a_humans_actions_are_undone_and_only_in_their_own_clone(repo, tmp_path):
    for name, human in (("a", True), ("b", False)):
        context = repo.context(human=human)
        (draft := context.draft()).write(repo.root / name, b"")
        change.apply(context.workspace, draft.plan("a", name))
    assert "from another clone" in repo.copy(tmp_path / "copy").ctx("undo", "--yes", code=1).err
    assert repo.json("undo", "--yes")["title"] == "Undo: a"
    assert [(repo.root / name).exists() for name in "ab"] == [False, True]


LINES = st.lists(st.sampled_from("abc"), max_size=8)


@given(LINES, LINES)
def test_hunks_turn_the_old_lines_into_the_new(old, new):
    result = list(old)
    for hunk in reversed(hunks(old, new)):
        assert old[hunk.start : hunk.stop] != new[hunk.first : hunk.last]
        result[hunk.start : hunk.stop] = new[hunk.first : hunk.last]
    assert result == new


def test_an_ambiguous_insertion_or_deletion_is_placed_lowest():
    assert hunks("cbaa", "aba") == [Hunk(0, 1, 0, 1), Hunk(3, 4, 3, 3)]
    assert hunks("xba", "ybaa") == [Hunk(0, 1, 0, 1), Hunk(3, 3, 3, 4)]
    assert hunks("aac", "cbac") == [Hunk(0, 1, 0, 2)]
    assert hunks("xcab.z", "ycabab.w")[1] == Hunk(4, 4, 4, 6)
    assert hunks("xcabab.z", "ycab.w")[1] == Hunk(4, 6, 4, 4)
    assert hunks("ab.", "abab.") == [Hunk(2, 2, 2, 4)]


def test_edits_merge_around_lines_that_were_added_or_removed_but_never_in_binary_files():
    def file(letters):
        return "".join(f"{letter}\n" for letter in letters).encode()

    assert carry_over(file("abcde"), file("abCdeF"), file("xyabcde")) == file("xyabCdeF")
    assert carry_over(file("abcde"), file("abcDe"), file("cde")) == file("cDe")
    assert carry_over(file("abcde"), file("ae"), file("abxcde")) is None
    assert (
        carry_over(file("ab"), file("Ab"), file("ab\0"))
        is carry_over(file("a\0"), file("A\0"), file("a"))
        is None
    )


def test_new_text_keeps_the_bytes_of_lines_that_stay():
    assert with_text(b"caf\xe9\r\nb\r\nc\n", "café\nB\nc\nd\n") == b"caf\xe9\r\nB\r\nc\nd\n"
