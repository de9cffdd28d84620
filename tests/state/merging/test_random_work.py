"""Random board work on three branches, brought together by real Git. CTX_MERGE_SEEDS sets how much."""

import os
import random
import subprocess
from collections import Counter

import pytest

from support.boards import ARTIFACTS, MAILBOX

SEEDS = int(os.environ.get("CTX_MERGE_SEEDS", "1"))
BRANCHES = ("red", "green", "blue")
AGENTS = ("helper_1", "helper_2")


class Work:
    """Does the work, and keeps its own account of what must come out.

    One branch sets a ticket's status and another its priority, so that no cell is truly disputed.
    """

    def __init__(self, repo, seed):
        self.repo, self.random, self.words = repo, random.Random(seed), 0
        self.status, self.priority, self.status_by, self.priority_by = {}, {}, {}, {}
        self.notes, self.unread, self.artifacts, self.roster = {}, {}, set(), set()
        self.open, self.mail = [], []
        for branch in BRANCHES:
            self.branch = branch
            self.new()
            self.send()
        repo.commit()
        shared = self.open, self.mail
        for self.branch in BRANCHES:
            repo.git("checkout", "-qb", self.branch, "main")
            self.open, self.mail = map(list, shared)
            for _ in range(self.random.randint(1, 2)):
                steps = [self.new, self.note, self.note, self.move, self.close, self.send, self.read]
                for step in self.random.choices([*steps, self.prioritise, self.link, self.check_in], k=5):
                    step()
                repo.commit()

    def word(self):
        self.words += 1
        return f"w{self.words}x"

    def pick(self, by=None):
        allowed = [name for name in self.open if by is None or by[name] == self.branch]
        return self.random.choice(allowed) if allowed else self.new()

    def new(self):
        name = self.repo.json("ticket", "new", self.word())["work_item"]
        self.open.append(name)
        self.status[name], self.priority[name], self.notes[name] = "ready", "p2", []
        self.status_by[name], self.priority_by[name] = self.branch, self.random.choice(BRANCHES)
        return name

    def note(self):
        name, word = self.pick(), self.word()
        claim = " ".join([word, *["and so on"] * self.random.choice((0, 5, 80))])
        self.repo.ctx("ticket", "note", name, "--type", "PLAN", "--claim", claim)
        self.notes[name].append(word)

    def move(self):
        name = self.pick(self.status_by)
        self.status[name] = self.random.choice(("in_progress", "blocked", "review"))
        self.repo.ctx("ticket", "status", name, self.status[name], "--reason", "It is so.")

    def close(self):
        name = self.pick(self.status_by)
        self.repo.ctx("ticket", "accept", name, "--yes")
        self.status[name] = "done"
        self.open.remove(name)

    def prioritise(self):
        name = self.pick(self.priority_by)
        self.priority[name] = self.random.choice(("p0", "p1", "p3"))
        self.repo.ctx("ticket", "priority", name, self.priority[name])

    def link(self):
        path = f"artifacts/{self.word()}.txt"
        self.repo.write(f"context_compass/{path}", path)
        self.repo.ctx("artifact", "link", self.pick(), path)
        self.artifacts.add(path)

    def send(self):
        word, agent = self.word(), self.random.choice(AGENTS)
        self.repo.ctx("mail", "send", "--from", self.random.choice(("lead", word)), "--to", agent, word)
        self.unread[word] = agent
        self.mail.append((agent, word))

    def read(self):
        agent = self.random.choice(AGENTS)
        self.repo.ctx("mail", "read", "--as", agent)
        for word in (word for to, word in self.mail if to == agent):
            self.unread.pop(word, None)

    def check_in(self):
        agent = self.random.choice(AGENTS)
        self.repo.ctx("mail", "check-in", "--as", agent)
        self.roster.add(agent)


def git_until_done(repo, start, carry_on):
    """Returns the files in which Git stopped. Nobody edits one: `board repair` must do."""
    stopped, command = set(), start
    while (done := subprocess.run(["git", *command], cwd=repo.root, capture_output=True)).returncode:
        unmerged = repo.git("diff", "--name-only", "--diff-filter=U").split()
        assert unmerged, done
        stopped.update(unmerged)
        told = repo.ctx("board", "repair", "--yes").out
        assert "Keep one" not in told
        assert "left to you" not in told
        repo.git("add", "-A")
        command = ["-c", "core.editor=true", *carry_on]
    return stopped


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("driver", ["registered", "absent"])
@pytest.mark.parametrize("way", ["merge", "rebase"])
def test_nothing_is_lost_or_doubled(project, way, driver, seed):
    work = Work(project, f"{way} {driver} {seed}")
    if driver == "absent":
        project.git("config", "--remove-section", "merge.ctx-tui")
    project.git("checkout", "-q", "main")
    stopped = set()
    for branch in work.random.sample(BRANCHES, len(BRANCHES)):
        if way == "rebase":
            stopped |= git_until_done(project, ["rebase", "main", branch], ["rebase", "--continue"])
            project.git("checkout", "-q", "main")
        stopped |= git_until_done(project, ["merge", "--no-edit", branch], ["commit", "--no-edit"])
    if driver == "registered":  # Git asks no driver about a move that it cannot follow
        assert [path for path in stopped if "/tickets/" not in path] == []

    files = {path: data.decode() for path, data in project.files("context_compass/tickets").items()}
    assert len(files) == len(work.status)
    for name, status in work.status.items():
        [(path, text)] = [(path, text) for path, text in files.items() if f"_{name}_" in path]
        assert ("/completed/" in path) == (status == "done")
        assert [line for line in text.split("\n") if line.startswith(("- Status:", "- Priority:"))] == [
            f"- Status: {status}",
            f"- Priority: {work.priority[name]}",
        ]
        assert Counter(line.split()[1] for line in text.split("\n") if "CLAIM:" in line) == Counter(
            work.notes[name]
        )
    boards = project.context().boards
    active = {name: status for name, status in work.status.items() if status != "done"}
    assert sorted((row.key, row.status) for row in boards.attention) == sorted(active.items())
    assert sorted(detail.key for detail in boards.details) == sorted(active)
    assert sorted(anchor.key for anchor in boards.closed) == sorted(work.status.keys() - active.keys())
    assert sorted((mail["claim"], mail.recipient) for mail in boards.messages) == sorted(work.unread.items())
    assert project.read(MAILBOX).count("ACK_REQUESTED") == len(work.unread)
    assert sorted(row.key for row in boards.roster) == sorted(work.roster)
    assert {path: project.read(ARTIFACTS).count(path) for path in work.artifacts} == dict.fromkeys(
        work.artifacts, 1
    )
    # An artifact can be linked to a ticket that closes elsewhere, and two messages can share an alert.
    assert project.problem_codes() <= {"artifact-finished", "alert-missing"}
