"""Measure the stale-doc check on real repositories. Each command prints JSON lines.

  alarms REPOSITORY...         every default alarm at HEAD, and the CPU time of a first run
  mine REPOSITORY...           doc lines that a maintainer may have fixed, found without the checker
  recall FIXES REPOSITORY...   whether each fix's line was called stale just before the fix

Alarms and mined lines must then be read and labelled. A repository is a local clone with its whole history,
in a folder that has its owner and name in its path, such as `pallets/click` or `pallets+click`.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from difflib import SequenceMatcher
from pathlib import Path

from ctx_tui.state.docs.judge import Judge
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace

PROGRAM = Path(sys.executable).with_name("ctx-tui")
DOC = re.compile(r"\.(md|mdx|rst)$")
HISTORY = re.compile(r"(?i)change|history|news|release|blog|migrat|upgrad")
TELLS_OF_A_FIX = re.compile(
    r"(?i)outdated|out.of.date|stale|obsolete|renamed?|no longer|non.?existent|\bold\b|moved|removed"
    r"|(fix|update|correct|remove|broken|dead|wrong).*"
    r"(path|link|name|reference|command|flag|option|import|example|variable|script|target|version|default)"
)
CODE_WORD = re.compile(r"--[a-z][\w-]+|[\w./#:-]*(?:\w[_/.]\w|[a-z][A-Z])[\w./#-]*\w|(?<=`)[\w :-]+(?=`)")


def git(root, *arguments):
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def name_of(repository):
    parts = [part for part in Path(repository).resolve().parts if part != "repo"]
    return "/".join("/".join(parts).replace("+", "/").split("/")[-2:])


@contextmanager
def clone_of(repository):
    with tempfile.TemporaryDirectory() as folder:
        git(".", "clone", "-q", "--shared", "--no-checkout", repository, folder)
        # An archive of a repository may lack its largest files. Empty ones stand in for them.
        empty = git(folder, "hash-object", "-w", os.devnull).strip()
        for missing in git(folder, "rev-list", "--objects", "--quiet", "--missing=print", "HEAD").split():
            git(folder, "update-ref", f"refs/replace/{missing[1:]}", empty)
        git(folder, "reset", "-q", "--hard")
        yield folder


def judged(root):
    """The verdicts, and the CPU seconds of the command and of the Git processes that it ran."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([PROGRAM, "docs", "status", "--json"], cwd=root, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout), sum(after[:2]) - sum(before[:2])


def alarms(repository):
    with clone_of(repository) as root:
        (docs, seconds), head = judged(root), git(root, "rev-parse", "HEAD").strip()
    about = {"repo": name_of(repository), "commit": head}
    yield about | {"docs": len(docs), "cpu_seconds": round(seconds, 1)}
    for doc in (doc for doc in docs if doc["status"] in ("stale", "needs-verification")):
        for found in doc["findings"] or [{"line": 1, "reason": doc["reason"]}]:
            shown = {
                key: found.get(key, "") for key in ("line", "name", "successor", "reason", "text", "source")
            }
            yield about | {"doc": doc["path"]} | shown


def mine(repository):
    """From small commits that change only docs, and whose subject tells of a fix."""
    log = git(repository, "log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H %P %s")
    for entry in log.split("\0")[1:]:
        heading, *paths = filter(None, entry.split("\n"))
        fix, parent, subject = (*heading.split(" ", 2), "", "")[:3]
        is_fix = TELLS_OF_A_FIX.search(subject) and not re.search(r"(?i)typo|spell|grammar|bump", subject)
        if parent and is_fix and 0 < len(paths) <= 6 and all(map(DOC.search, paths)):
            docs = (doc for doc in paths if not HISTORY.search(doc))
            lines = (line for doc in docs for line in lost_words(repository, parent, fix, doc))
            if line := next(lines, None):
                yield {"repo": name_of(repository), "parent": parent, "fix": fix, "subject": subject} | line


def lost_words(repository, parent, fix, doc):
    """Each removed line with a code-like word that the doc's new lines lack. URLs are not ours to check."""
    hunks = git(repository, "diff", "-U0", "--diff-filter=M", parent, fix, "--", doc).split("\n@@ -")[1:]
    removed, added = [], []
    for heading, *lines in (hunk.split("\n") for hunk in hunks):
        first = int(re.match(r"\d+", heading)[0])
        removed += enumerate((line[1:].strip() for line in lines if line.startswith("-")), first)
        added += (line[1:].strip() for line in lines if line.startswith("+"))
    kept = set(CODE_WORD.findall("\n".join(added)))
    for number, old in removed if len(removed) <= 12 else ():
        if lost := [word for word in CODE_WORD.findall(re.sub(r"https?://\S+", "", old)) if word not in kept]:
            new = max(added, key=lambda text: SequenceMatcher(None, old, text).ratio(), default="")
            yield {"doc": doc, "line": number, "stale": lost[0], "old": old, "new": new}


def recall(repository, fixes):
    """A fix is found if a default run has a finding on its line, for its name."""
    own = [fix for fix in fixes if fix["repo"].lower() == name_of(repository).lower()]
    with clone_of(repository) if own else nullcontext() as root:
        for fix in own:
            git(root, "reset", "-q", "--hard", fix["parent"])
            judge = Judge(Workspace.open(Path(root)), Checkout(Path(root)))
            docs = judge.judge([path for path in judge.paths(Config()) if path == fix["doc"]], [])
            on_line = (f for doc in docs for f in doc.findings if f.line == fix["line"])
            stale = fix["stale"].lower()
            hit = next((f for f in on_line if f.name.lower() in stale or stale in f.name.lower()), None)
            yield fix | {"found": bool(hit), "successor": hit.successor if hit else ""}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=("alarms", "mine", "recall"))
    parser.add_argument("paths", nargs="+")
    options = parser.parse_args()
    if options.command == "recall":
        fixes = list(map(json.loads, Path(options.paths[0]).read_text().splitlines()))
        rows = (row for path in options.paths[1:] for row in recall(path, fixes))
    else:
        rows = (
            row for path in options.paths for row in {"alarms": alarms, "mine": mine}[options.command](path)
        )
    for row in rows:
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
