"""The generated repositories that speed is measured on."""

import itertools
import random
import subprocess

from support import boards
from support.repo import FILES, Repo


def working_repo(root, scale):
    """At scale 1: 7,000 files, 200 tickets (one of 250 KB), 20 active rows and 12 agents."""
    sources = {
        f"pkg{n % 20}/part{n // 20 % (30 * scale)}/m{n}.py": (
            f"import pkg{(n + 1) % 20}\n\n\ndef f{n}():\n    return {n}\n"
        )
        for n in range(7000 * scale)
    }
    repo = Repo.create(root, FILES | sources)
    subprocess.run(["slate", "init"], cwd=root, check=True, capture_output=True)
    repo.ctx("init")
    for number in range(12 * scale):
        repo.ctx("gate", "certify", repo.request(f"agent_{number}"), "--yes")
    note = boards.note("FACT", "The rate is flat. " * 12, rest="  EVIDENCE: app/tax.py:4-5\n")
    for number in range(200 * scale):
        is_active = number < 20 * scale
        notes = note * (800 if is_active and number % 20 == 7 else 12)
        repo.write(
            f"context_compass/{boards.ticket_path(f'item{number}')}",
            boards.ticket("review" if is_active else "ready", notes),
        )
    rows = "".join(boards.row(f"item{n}", status="review") for n in range(20 * scale))
    repo.write(boards.ATTENTION, boards.attention(rows))
    repo.ctx("agent", "enable", "claude", "--yes")
    repo.ctx("policy", "apply", "prohibit run git push", "--yes")
    repo.append(".slate/modules.md", "\n- `tax.rate` returns 20.\n")
    repo.ctx("docs", "sync")
    repo.ctx("docs", "mark", "modules")
    repo.commit()
    repo.git("gc", "-q")


def vocabulary():
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    return [
        "".join(parts)
        for parts in random.Random(1).sample(list(itertools.product(syllables, repeat=3)), 8000)
    ]


def history_repo(root):
    """10,000 Python files of about 6 KB, and 5,000 commits. Words are as unevenly common as in real code."""
    chance, words = random.Random(2), vocabulary()
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    paths = [
        f"src/{words[n % 25]}/{words[25 + n // 25 % 20]}/{words[n % 8000]}_{n}.py" for n in range(10_000)
    ]

    def some(count):
        return chance.choices(words, cum_weights=weights, k=count)

    def function():
        a, b, c, d, *rest = some(40)
        body = "".join(
            f"    {x} = {y}.{z}({d})\n" for x, y, z in zip(rest[8::3], rest[9::3], rest[10::3], strict=False)
        )
        return (
            f'\n\ndef {a}_{b}({c}, {d}):\n    """{" ".join(rest[:8])}."""\n{body}    return {c}{d.title()}\n'
        )

    def module():
        imports = "".join(f"import {path[4:-3].replace('/', '.')}\n" for path in chance.sample(paths, 5))
        return imports + "".join(function() for _ in range(13))

    texts, stream = {path: module() for path in paths}, []
    for number in range(5000):
        subject, who = (
            " ".join(some(6)),
            f"Bench <bench@example.invalid> {1_600_000_000 + number * 3600} +0000",
        )
        stream.append(f"commit refs/heads/main\ncommitter {who}\ndata {len(subject)}\n{subject}\n")
        for path in chance.sample(paths, 3) if number else paths:
            texts[path] += function() * bool(number)
            stream.append(f"M 644 inline {path}\ndata {len(texts[path])}\n{texts[path]}\n")
    root.mkdir()
    repo = Repo(root)
    repo.git("init", "-q", "-b", "main")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(stream).encode(), check=True)
    repo.git("reset", "-q", "--hard")


def many_repos(root):
    for number in range(50):
        repo = Repo.create(root / f"repo{number}")
        repo.ctx("init")
        repo.propose(f"From{number}_")
        repo.commit()


def new_word(number):
    """Unlike the last file's in every cell, since a program may redraw only the cells that change."""
    return "ABCDEFGHIJ"[number % 10] * 8


def changed_repo(root, files):
    """Each of these Python files has 50 changed lines, in five hunks. Nothing is committed or staged."""

    def module(number, verb):
        return "".join(
            f"def f{number}_{n}(order):\n"
            + "".join(f"    order.{verb if n % 2 else 'keep'}{number}_{n}_{m}(rate={m})\n" for m in range(5))
            + "    return order\n\n\n"
            for n in range(10)
        )

    paths = [f"pkg{number // 100:02}/m{number:04}.py" for number in range(files)]
    repo = Repo.create(root, FILES | {path: module(number, "old") for number, path in enumerate(paths)})
    repo.git("gc", "-q")
    for number, path in enumerate(paths):
        repo.write(path, module(number, new_word(number)))
