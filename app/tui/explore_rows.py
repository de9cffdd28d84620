"""The rows of the views that explore the project. Each function runs on a thread."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ctx_tui.state.code.resolve import Target
from ctx_tui.state.details.blocks import Block, Code, Detail, Heading, Text, fields
from ctx_tui.state.details.graph import NODE_TONES
from ctx_tui.state.details.labels import Tone, dotted, meter
from ctx_tui.state.details.sources import source_detail
from ctx_tui.state.details.topic import Area, PackPart, Topic
from ctx_tui.state.docs.model import Freshness
from ctx_tui.state.docs.outline import outline_of
from ctx_tui.state.docs.sections import Section
from ctx_tui.state.explore import explain, find, health, overview, privacy_report, project_map, timeline
from ctx_tui.state.explore.library import Library
from ctx_tui.state.graph.graph import Graph
from ctx_tui.state.index.components import components
from ctx_tui.state.index.search import Hit
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.packs.build import build_pack
from ctx_tui.state.packs.model import SECTIONS, Pack, PackItem, PackSection, SectionStatus, tokens
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import count, one_line, split_lines
from ctx_tui.state.snapshot.checks import believed
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

_HITS, _EVENTS, _SECTION_LINES = 40, 500, 2000
_TONES: dict[str, Tone] = {
    **dict.fromkeys(("human-approved", "decision", SectionStatus.PRESENT), "good"),
    **dict.fromkeys(("proposed", "unsettled", "untrusted", "unknown"), "warn"),
    **dict.fromkeys(("documented", "agent"), "info"),
    "observed": "accent",
}
_STATES = {"UNSEMANTIC": "derived", "SEMANTICS_STALE": "stale"}


def _by_heading(detail: Detail) -> Iterator[Row]:
    """The first row is the whole detail, and each later one starts at a heading."""
    yield Row("", Topic(lambda: detail), "", "muted", detail.title)
    for number, block in enumerate(detail.blocks):
        if isinstance(block, Heading):
            title, _, label = block.text.partition(" (")
            yield Row(
                title,
                Topic(partial(Detail, detail.title, detail.blocks[number:])),
                "",
                "muted",
                f"└ {title}",
                label[:-1],
            )


def overview_rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    return _by_heading(overview.overview(Library(reader)).detail)


def health_rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    library = Library(reader)
    answer = health.health(library, sum(doc.status is Freshness.STALE for doc in snapshot.docs))
    tone: Tone = (
        "good"
        if answer.data["verdict"] == "healthy"
        else "bad"
        if answer.data["verdict"] == "blocked"
        else "warn"
    )
    yield Row("health", Topic(lambda: answer.detail), answer.data["verdict"], tone, "Health")
    for found in answer.data["findings"]:
        told = partial(Detail, found["check"], (Text(found["message"]), Text(found["fix"], "accent")))
        yield Row(
            found["message"],
            Topic(told),
            found["severity"],
            "bad" if found["severity"] == "critical" else "warn",
            f"└ {found['message']}",
        )
    yield Row(
        "privacy",
        Topic(lambda: privacy_report.privacy_report(library).detail),
        "",
        "muted",
        "Privacy",
        "what is held and withheld",
    )


def _explained(library: Library, target: Target) -> Detail:
    return explain.explain_target(library, target).detail


def map_rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    """From the architecture, to a component, to a file, to its nodes."""
    library = Library(reader)
    if library.tree.kind(place) == "file":
        yield from _file_rows(library, place)
        return
    parts = library.ask(lambda db: components(db, place, 1 if place else 2, with_files=bool(place)))
    if not place:
        whole = Area(lambda: project_map.project_map(library).detail)
        yield Row(
            "", whole, "", "muted", "Architecture", f"{count(len(parts), 'component')}; bars show their lines"
        )
    if not place and (len(parts) == 1 or any(part.path == "." for part in parts)):
        loose = library.ask(lambda db: components(db, "", 1, with_files=True))
        parts = [
            *(part for part in parts if part.path != "." and len(parts) > 1),
            *(p for p in loose if p.is_file or len(parts) == 1),
        ]
    most = max((part.lines for part in parts), default=0)
    for part in parts:
        area = Area(partial(_explained, library, Target(part.path, folder=not part.is_file)), part.path)
        name = part.path.removeprefix(f"{place}/") + ("/" if not part.is_file else "")
        note = (
            f"→ {project_map.listed(project_map.short_names(part), 3)}"
            if part.uses
            else project_map.size_of(part)
        )
        yield Row(
            part.path,
            area,
            meter(part.lines, most),
            "accent" if part.role == "source" else "muted",
            name,
            note,
            opens=part.path,
        )


def _file_rows(library: Library, path: str) -> Iterator[Row]:
    nodes = Graph(library.tree, library.boards.install).nodes_in(path)
    for node in nodes:
        note = dotted(str(node.fields.get("kind", "")), str(node.fields.get("role", "")))
        yield Row(
            node.id,
            node,
            _STATES.get(node.state, node.state.lower()),
            NODE_TONES.get(node.state, "muted"),
            node.label,
            note,
        )
    for symbol in explain.declared_in(library, path):
        name, line = symbol["name"], symbol["line"]
        if symbol["kind"] != "class" or not nodes:
            topic = Topic(partial(_explained, library, Target(path, line, line, (name,))), path, line)
            yield Row(f"{name}()", topic, symbol["kind"], "muted", name, f"line {line}")


def _event_detail(event: timeline.TimelineEvent) -> Detail:
    about = Text(dotted(event.kind, event.trust, event.actor, f"{event.at:%Y-%m-%d %H:%M} UTC"), "muted")
    return Detail(
        event.title,
        (
            about,
            Text(event.title),
            Text(event.text),
            fields(("files", "\n".join(event.files)), ("id", event.id)),
        ),
    )


def timeline_rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    for event in timeline.events(Library(reader), _EVENTS):
        topic = Topic(partial(_event_detail, event), "".join(event.files[:1]))
        yield Row(
            event.id, topic, event.kind, _TONES.get(event.kind, "muted"), event.title, event.actor, event.at
        )


async def search_rows(library: Library, snapshot: Snapshot, question: str) -> list[Row]:
    """A claim or a proposal is listed as itself, so that it can be decided from here."""
    own: dict[str, object] = {each.id: each for each in snapshot.claims}
    own |= {proposal.id: proposal for proposal in snapshot.proposals}
    rows: list[Row] = []
    for hit in await find.find(library, question, snapshot.claims, _HITS):
        subject = own.get(hit.id) or Topic(
            partial(_hit_detail, library, hit, question), hit.path, hit.line or 1
        )
        note = dotted(
            "" if hit.trust == "observed" else hit.trust, f"{hit.path}:{hit.line}" if hit.line else ""
        )
        rows.append(
            Row(f"{question} {len(rows)}", subject, hit.kind, _TONES.get(hit.trust, "muted"), hit.title, note)
        )
    return rows


def _hit_detail(library: Library, hit: Hit, question: str) -> Detail:
    if hit.kind == "commit":
        return _event_detail(library.ask(lambda db: timeline.commit_events(db, 1, commit=hit.id))[0])
    if hit.id:
        return Detail(hit.title, (Text(dotted(hit.kind, hit.trust), "warn"), Text(hit.snippet or hit.title)))
    if hit.kind in ("symbol", "component"):
        symbol = (hit.title,) if hit.kind == "symbol" else ()
        return _explained(library, Target(hit.path, hit.line, hit.line, symbol, folder=not symbol))
    line = find.with_line(library, hit, question).line or 1
    first = max(line - 6, 1)
    shown = tuple(text[:500] for text in library.lines(hit.path)[first - 1 : line + 40])
    return Detail(
        f"{hit.path}:{line}", (Text(hit.trust, "muted"), Code(hit.path, first, shown, range(line, line + 1)))
    )


def pack_rows(reader: Reader, snapshot: Snapshot, task: str) -> Iterator[Row]:
    if not task.strip():
        return
    pack = build_pack(Library(reader), task)
    sizes = {name: tokens(len(pack.section_markdown(name))) for name in SECTIONS}
    whole = PackPart(partial(_pack_detail, pack, SECTIONS), pack=pack)
    yield Row("", whole, meter(pack.size, pack.budget), "good", f"{pack.size:,} of {pack.budget:,} tokens")
    for name, size in sizes.items():
        status, part = pack.status(name), PackPart(partial(_pack_detail, pack, [name]), pack=pack)
        share = meter(size, max(sizes.values())) if status == SectionStatus.PRESENT else status
        yield Row(
            name,
            part,
            share,
            "accent" if status == SectionStatus.PRESENT else "muted",
            f"└ {name}",
            f"{size:,}" if status == SectionStatus.PRESENT else "",
        )


def _pack_detail(pack: Pack, sections: Sequence[PackSection]) -> Detail:
    blocks: list[Block] = []
    for name in (
        name for name in sections if pack.status(name) == SectionStatus.PRESENT or len(sections) == 1
    ):
        blocks += [
            Heading(f"{name}: {pack.status(name)}"),
            *(b for item in pack.items_in(name) for b in _item(item)),
        ]
        blocks += [Text("\n".join(pack.files))] if name == PackSection.EVIDENCE else []
        blocks += [
            fields(
                *((e.reason, e.source) for e in pack.excluded if name in (e.section, PackSection.EXCLUSIONS))
            )
        ] * (len(sections) == 1 or name == PackSection.EXCLUSIONS)
    return Detail(pack.task, tuple(blocks))


def _item(item: PackItem) -> tuple[Block, Block]:
    path, _, lines = item.source.rpartition(":")
    first = lines.partition("-")[0]
    body = (
        Code(path, int(first), tuple(item.text.split("\n")))
        if item.quoted and first.isdecimal()
        else Text(item.text)
    )
    return Text(dotted(item.trust, item.source), _TONES.get(item.trust, "muted")), body


def outline_rows(reader: Reader, snapshot: Snapshot, path: str) -> Iterator[Row]:
    """From the document itself, so that it is right whatever the state of its index."""
    try:
        lines = split_lines(reader.tree(reader.workspace.root).read(path) or b"")
        sections = outline_of(path, lines)
    except BadFile as error:
        raise Refusal(f"{path} {error}") from None
    opening = Section(path.rpartition("/")[2], 1, sections[0].start - 1 if sections else len(lines), 0)
    top = min((section.level for section in sections), default=0)
    for section in (opening, *sections) if opening.end else sections:
        topic = Topic(partial(_section_detail, path, lines, section), path, section.start)
        title = "  " * max(section.level - top, 0) + section.title
        yield Row(
            section.name,
            topic,
            f"{section.start:>{len(str(len(lines)))}}",
            "muted",
            title,
            count(section.end - section.start + 1, "line"),
        )


def _section_detail(path: str, lines: Sequence[str], section: Section) -> Detail:
    shown = lines[section.start - 1 : min(section.end, section.start + _SECTION_LINES)]
    rest = section.end - section.start + 1 - len(shown)
    more = Text(f"… {count(rest, 'more line')}; e opens the file here" if rest else "", "muted")
    body = (
        Heading(line.lstrip("# ")) if line.startswith("##") else Text(line[:5000] or " ") for line in shown
    )
    return Detail(f"{path}:{section.start}-{section.end}", (*_joined(body), more))


def _joined(blocks: Iterator[Block]) -> Iterator[Block]:
    """Neighbouring lines become one text, so that no gap is drawn between them."""
    lines: list[str] = []
    for block in (*blocks, None):
        if isinstance(block, Text):
            lines.append(block.text)
            continue
        yield from (Text("\n".join(lines).strip("\n ")), *filter(None, [block]))
        lines = []


def believed_rows(reader: Reader, snapshot: Snapshot, when: str) -> Iterator[Row]:
    for revision in believed(reader, when) if when else ():
        about = Text(dotted("historical", f"{revision.action} by {revision.reviewer}", revision.at), "muted")
        topic = Topic(partial(Detail, revision.title, (about, Text(revision.text))))
        yield Row(revision.claim, topic, "historical", "muted", revision.title, one_line(revision.text))


def source_rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    for source in read_sources(reader.tree(reader.workspace.root), []):
        row = Row(
            source.id, Topic(partial(source_detail, source), source.path), "untrusted", "warn", source.title
        )
        yield replace(row, note=source.origin)
