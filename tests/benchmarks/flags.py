"""Print the flags that a project's own commits would raise, for a reader to judge.

Usage: python tests/benchmarks/flags.py [--commits N] [--skip N] CLONE...
"""

import argparse
from collections import Counter
from pathlib import Path

from ctx_tui.state.code.diff import diff_trees
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.change import Change
from ctx_tui.state.review.flags import flags_of
from ctx_tui.state.review.store import Content, ObjectStore
from ctx_tui.state.review.target import CommitSpan, ReviewTarget


def commits(store, skip, number):
    """The latest that are neither merges nor a bot's."""
    log = store.git.ask("log", "--no-merges", "--min-parents=1", "--format=%H%x00%an%x00%s")
    rows = (line.split("\0") for line in log.split("\n"))
    return [(commit, subject) for commit, author, subject in rows if "[bot]" not in author][skip:][:number]


def change_of(store, commit):
    parent, tree = f"{commit}^", store.tree_of(commit)
    files = tuple(diff_trees(store.git, parent, tree))
    return Change(
        ReviewTarget(commit, None, ""),
        CommitSpan(commit, parent, "", ""),
        Content(tree),
        parent,
        files,
        store,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--skip", type=int, default=0)
    options, raised, total = parser.parse_args(), Counter(), 0
    for clone in options.clones:
        store = ObjectStore(Workspace.open(clone), clone, None)
        for commit, subject in commits(store, options.skip, options.commits):
            flags, total = flags_of(change_of(store, commit)), total + 1
            raised.update({flag.kind for flag in flags})
            for flag in flags:
                print(f"{clone.name} {commit[:8]} {subject[:60]} | {flag.kind} {flag.path}: {flag.message}")
    print(f"Of {total} commits:", ", ".join(f"{kind} {number}" for kind, number in raised.most_common()))


if __name__ == "__main__":
    main()
