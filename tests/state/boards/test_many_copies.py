import cProfile
import pstats

import pytest

from support import boards


def calls_made(action):
    with cProfile.Profile() as profile:
        action()
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    "row",
    [
        lambda n: boards.row(status="review"),
        lambda n: boards.row(f"t{n // 2}"),
        lambda n: boards.row(next=f"{n}"),
    ],
    ids=["one row", "pairs", "near copies"],
)
def test_work_grows_in_step_with_the_number_of_duplicate_rows(repo, row):
    boards.install(repo)
    repo.commit()
    repo.worktree("side")

    def cost(rows):
        repo.write(boards.ATTENTION, boards.attention("".join(map(row, range(rows)))))
        repo.commit()
        repo.git("-C", "../side", "reset", "-q", "--hard", "main")
        return calls_made(lambda: (repo.status(), repo.ctx("board", "repair", "--check")))

    cost(1)  # loads the modules
    none, some, twice = cost(1), cost(150), cost(300)
    assert twice - none < 2.2 * (some - none)


def test_repair_leaves_one_of_each_row(repo):
    boards.install(repo)
    repo.write(boards.ATTENTION, boards.attention((boards.row() + boards.row("other")) * 3))
    assert repo.json("board", "repair", "--yes")["repaired"] == 4
    assert repo.read(boards.ATTENTION) == boards.attention(boards.row() + boards.row("other"))
