"""Replay real histories, and measure how often a ranking finds the files that a commit changed.

Usage: retrieval.py [--commits N] REPOSITORY...

The query is a commit's subject, the index is at its parent, and the answer is the 1 to 5 source files that
it modified. The peer is BM25 over path and content.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import bm25s

from ctx_tui.state.extensions.registry import Extensions
from ctx_tui.state.index.index import Index
from ctx_tui.state.index.ranking import rank
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace

CODE = re.compile(r"\.(py|[jt]sx?|go|rs|java)$")
TEST = re.compile(r"(^|/)(tests?|testing|__tests__)/|(^|/)test_|[._](test|spec)\.|Test\.java$")


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout.decode(
        errors="replace"
    )


def cases(root, wanted):
    """The newest commits that qualify, oldest first.

    Each has its parent, its subject and the code it modified.
    """
    found = []
    log = git(
        root, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x00%P %s", f"-{wanted * 20}"
    )
    for entry in log.split("\0")[1:]:
        heading, *changes = entry.split("\n")
        parent, _, subject = heading.partition(" ")
        code = {line[2:] for line in changes if line.startswith("M\t") and CODE.search(line)}
        if parent and 1 <= len(sources(code)) <= 5:
            found.append((parent, subject, code))
    return found[:wanted][::-1]


def sources(paths):
    return [path for path in paths if CODE.search(path) and not TEST.search(path)]


def replay(repository, wanted):
    """Each case, with a checkout and an index that know nothing later than its parent."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        git(root, "clone", "-q", "--shared", str(Path(repository).resolve()), ".")
        for parent, subject, code in cases(root, wanted):
            git(root, "checkout", "-q", "--force", parent)
            index = Index(Workspace.open(root), Checkout(root), Extensions())
            index.update(Checkout(root).git.files())
            yield root, index, subject, code


def words(text):
    return re.findall(r"[a-z0-9]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


class Peer:
    """Given the better of two tokenisers, the one that splits identifiers, and only code to choose from."""

    def __init__(self):
        self._words = {}

    def rank(self, root, subject, only):
        listed = (line.split(None, 3) for line in git(root, "ls-files", "-s").splitlines())
        blobs = {
            path: blob for mode, blob, _, path in listed if mode.startswith("100") and "vendor/" not in path
        }
        paths = only([path for path in blobs if CODE.search(path) and (root / path).is_file()])
        for path in paths:
            if (path, blobs[path]) not in self._words:
                self._words[path, blobs[path]] = words(f"{path} {(root / path).read_text(errors='replace')}")
        model = bm25s.BM25()
        model.index([self._words[path, blobs[path]] for path in paths], show_progress=False)
        query = [word for word in words(subject) if word not in bm25s.stopwords.STOPWORDS_EN]
        scores = model.get_scores(query) if query else [0] * len(paths)
        return [path for _, path in sorted(zip(scores, paths, strict=True), key=lambda pair: -pair[0])]


def recall(ranked, answer):
    return len(set(ranked[:5]) & set(answer)) / len(answer)


def report(name, rows):
    means = [statistics.mean(column) for column in zip(*rows, strict=True)]
    gains = [row[0] - row[2] for row in rows]
    margin = 1.96 * statistics.stdev(gains) / len(gains) ** 0.5
    print(
        f"| {name} | {len(rows)} | "
        + " | ".join(f"{mean:.2f}" for mean in means)
        + f" | {statistics.mean(gains):+.2f} ± {margin:.2f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--commits", type=int, default=60)
    options = parser.parse_args()
    print(
        "| Repository | Commits | Ours | BM25, all code | BM25, no tests | Ours, tests count | "
        "BM25, tests count | Gain |"
    )
    everything = []
    for repository in options.repositories:
        peer, rows = Peer(), []
        for root, index, subject, code in replay(repository, options.commits):
            ours = [found.path for found in index.ask(lambda db, subject=subject: rank(db, subject))]
            theirs, answer = peer.rank(root, subject, list), sources(code)
            without_tests = peer.rank(root, subject, sources)
            rows.append(
                (
                    *(recall(r, answer) for r in (ours, theirs, without_tests)),
                    recall(ours, code),
                    recall(theirs, code),
                )
            )
        report(repository, rows)
        everything += rows
    report("All", everything)


if __name__ == "__main__":
    main()
