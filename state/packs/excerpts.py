"""Cut a file into whole functions or sections, and find those that bear on a task."""

import math
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ctx_tui.state.code.languages import SymbolKind, language_name
from ctx_tui.state.extensions import File
from ctx_tui.state.index.declarations import Declarations
from ctx_tui.state.index.words import any_of, stem, terms
from ctx_tui.state.markup.formats import format_of

_SMALL_FILE = 2400
_LONG_STRETCH = 60
_TEST_CASE = re.compile(r"\s*(?:it|test|describe)(?:\.\w+)?\(")
_IMPORT = re.compile(r"\s*(?:import|from|use|package|#include) ")
_LEADS_IN = re.compile(r"\s*(?:@|#|//|/\*|\*)")


@dataclass(frozen=True)
class Excerpt:
    start: int
    end: int
    text: str
    score: float


def word_weights(db: sqlite3.Connection, task: str) -> dict[str, float]:
    """The stem of each word of the task, with more weight the fewer files hold it."""
    [(files,)] = db.execute("SELECT count(*) FROM files")
    weights = {}
    for word in terms(task)[:40]:
        [(holding,)] = db.execute("SELECT count(*) FROM file_text WHERE file_text MATCH ?", (any_of([word]),))
        weights[stem(word)] = math.log(1 + (files + 1) / (holding + 1)) if len(word) > 1 else 0.0
    return weights


def relevance(text: str, weights: dict[str, float]) -> float:
    folded = text.lower()
    counts = ((weight, folded.count(word)) for word, weight in weights.items())
    return sum(weight * times / (times + 1 + len(text) / 3000) for weight, times in counts)


def excerpts(path: str, lines: Sequence[str], weights: dict[str, float]) -> list[Excerpt]:
    """The best first. A small file is one piece."""
    if sum(map(len, lines)) <= _SMALL_FILE:
        cuts = [(0, 0, False)]
    else:
        cuts = list(_code_cuts(path, lines) if language_name(path) else _heading_cuts(path, lines))
    found = []
    for (start, name_line, is_function), (stop, _, _) in pairwise([*cuts, (len(lines), 0, False)]):
        is_whole = is_function or (len(cuts) == 1 and sum(map(len, lines)) <= _SMALL_FILE)
        for first, last in [(start, stop)] if is_whole else _stretches(lines, start, stop):
            filled = [n for n in range(first, last) if lines[n].strip()]
            if filled and (is_whole or _says_something(lines[n] for n in filled)):
                text = "\n".join(lines[filled[0] : filled[-1] + 1])
                named = relevance(lines[name_line], weights) if first == start else 0
                found.append(Excerpt(filled[0] + 1, filled[-1] + 1, text, relevance(text, weights) + named))
    return sorted(found, key=lambda excerpt: (-excerpt.score, excerpt.start))


def _says_something(lines: Iterable[str]) -> bool:
    """Neither a lone opening line, nor mostly imports."""
    imports = [bool(_IMPORT.match(line)) for line in lines]
    return len(imports) > 1 and sum(imports) * 2 < len(imports)


def _code_cuts(path: str, lines: Sequence[str]) -> Iterator[tuple[int, int, bool]]:
    """Where each piece starts, the line that names it, and whether it is a function. Those nest uncut."""
    declared = Declarations().analyze(File(path, "\n".join(lines) + "\n")).symbols
    starts = {
        symbol.line - 1: symbol.kind == SymbolKind.FUNCTION
        for symbol in declared
        if symbol.kind != SymbolKind.VALUE
    }
    starts |= {n: "describe" not in line[:20] for n, line in enumerate(lines) if _TEST_CASE.match(line)}
    function_depth, previous = None, -1
    yield 0, 0, False
    for number, line in enumerate(lines):
        depth = len(line) - len(line.lstrip())
        if function_depth is not None and (depth > function_depth or not line.strip()):
            continue
        ends_function = (
            function_depth is not None and not lines[number - 1].strip() and not _LEADS_IN.match(line)
        )
        if number in starts or ends_function:
            first = number
            in_comment = False
            while first - 1 > previous and (
                in_comment or _LEADS_IN.match(lines[first - 1]) or lines[first - 1].endswith("*/")
            ):
                first -= 1
                in_comment = (in_comment or lines[first].endswith("*/")) and "/*" not in lines[first]
            function_depth, previous = depth if starts.get(number) else None, number
            yield first, number, function_depth is not None


def _heading_cuts(path: str, lines: Sequence[str]) -> list[tuple[int, int, bool]]:
    starts = {0, *(heading.start - 1 for heading in format_of(path).headings(lines))}
    return [(start, start, False) for start in sorted(starts)]


def _stretches(lines: Sequence[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """What has no structure that we know is cut at blank lines."""
    for number in range(start, stop):
        if number - start >= _LONG_STRETCH * (3 if lines[number].strip() else 1):
            yield start, number
            start = number
    yield start, stop


def signatures(path: str, lines: Sequence[str], weights: dict[str, float], limit: int) -> str:
    """The lines that declare the file's names, those nearest to the task if there are many."""
    declared = Declarations().analyze(File(path, "\n".join(lines) + "\n")).symbols
    best = sorted(
        declared, key=lambda s: (-relevance(s.name, weights), s.kind != SymbolKind.CLASS, s.name[0] == "_")
    )
    return "\n".join(f"{n}: {lines[n - 1].strip()[:140]}" for n in sorted(s.line for s in best[:limit]))
