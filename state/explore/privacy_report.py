"""What the index holds and withholds."""

import sqlite3
import stat
from collections import Counter

from ctx_tui.state.details.blocks import Detail, Fields, Heading, Text, fields
from ctx_tui.state.explore.library import Answer, Library
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.repo.privacy import IGNORE_FILES, IGNORED, SENSITIVE


def privacy_report(library: Library) -> Answer:
    """Withheld paths are counted, and never named."""

    def examine(db: sqlite3.Connection) -> tuple[dict[str, int], dict[str, str], Counter[str]]:
        tables = ("files", "symbols", "commits", "records")
        held = {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}
        redacted = dict(db.execute("SELECT path, secrets FROM files WHERE secrets != '' ORDER BY path"))
        return held, redacted, Counter(why for (why,) in db.execute("SELECT skipped FROM files") if why)

    held, redacted, unread = library.ask(examine)
    left_out = Counter(map(library.index.left_out, library.tree.git.files()))
    withheld = {reason: left_out[reason] for reason in (SENSITIVE, IGNORED, "generated")}
    secrets = Counter(kind for kinds in redacted.values() for kind in kinds.split())
    sources = Counter(str(source.sensitivity) for source in read_sources(library.tree, []))
    path, unsaved = library.index.store.path, library.index.unsaved
    mode, rules = (
        f"{0 if unsaved else stat.S_IMODE(path.stat().st_mode):04o}",
        [n for n in IGNORE_FILES if library.tree.kind(n)],
    )

    def counts(numbers: dict[str, int]) -> Fields:
        return Fields(tuple((name, f"{number:,}") for name, number in numbers.items()))

    blocks = (
        *(Heading("Held"), counts(held | {f"{name} sources": number for name, number in sources.items()})),
        *(
            Heading("Files withheld"),
            counts(withheld | {f"{why}, so path only": n for why, n in unread.items()}),
        ),
        Heading("Secrets redacted"),
        fields(*[(path, ", ".join(dict.fromkeys(kinds.split()))) for path, kinds in redacted.items()][:50])
        if redacted
        else Text("None found.", "muted"),
        Heading("Where"),
        fields(
            ("index", "in memory only" if unsaved else f"{path} (mode {mode})"),
            ("rules", ", ".join(rules) or "no .ctxignore"),
        ),
    )
    data = {"held": held, "withheld": withheld, "path_only": dict(unread), "secrets": dict(secrets)}
    data |= {"sources": dict(sources)}
    about = {"files_with_secrets": list(redacted), "ignore_files": rules, "index_mode": mode}
    return Answer(Detail("Privacy", blocks), {**data, **about})
