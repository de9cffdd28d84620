"""A context pack, by section."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from ctx_tui.app.tui.views.timeline import TRUST_TONES
from ctx_tui.state.details.blocks import Block, Code, Detail, Heading, Text, fields
from ctx_tui.state.details.labels import dotted, meter
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.explore.library import Library
from ctx_tui.state.packs.build import build_pack
from ctx_tui.state.packs.model import SECTIONS, Pack, PackItem, PackSection, SectionStatus, tokens
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


@dataclass(frozen=True, kw_only=True)
class PackPart(Topic):
    NOUN = "a pack"

    pack: Pack


def rows(reader: Reader, snapshot: Snapshot, task: str) -> Iterator[Row]:
    if not task.strip():
        return
    pack = build_pack(Library(reader), task)
    sizes = {name: tokens(len(pack.section_markdown(name))) for name in SECTIONS}
    whole = PackPart(partial(_pack_detail, pack, SECTIONS), pack=pack)
    yield Row("", whole, meter(pack.size, pack.budget), "good", f"{pack.size:,} of {pack.budget:,} tokens")
    for name, size in sizes.items():
        status, part = pack.status(name), PackPart(partial(_pack_detail, pack, [name]), pack=pack)
        share = meter(size, max(sizes.values())) if status is SectionStatus.PRESENT else status
        yield Row(
            name,
            part,
            share,
            "accent" if status is SectionStatus.PRESENT else "muted",
            f"└ {name}",
            f"{size:,}" if status is SectionStatus.PRESENT else "",
        )


def _pack_detail(pack: Pack, sections: Sequence[PackSection]) -> Detail:
    blocks: list[Block] = []
    for name in (
        name for name in sections if pack.status(name) is SectionStatus.PRESENT or len(sections) == 1
    ):
        blocks += [
            Heading(f"{name}: {pack.status(name)}"),
            *(b for item in pack.items_in(name) for b in _item(item)),
        ]
        blocks += [Text("\n".join(pack.files))] if name is PackSection.EVIDENCE else []
        if len(sections) == 1 or name is PackSection.EXCLUSIONS:
            left_out = (each for each in pack.excluded if name in (each.section, PackSection.EXCLUSIONS))
            blocks.append(fields(*((each.reason, each.source) for each in left_out)))
    return Detail(pack.task, tuple(blocks))


def _item(item: PackItem) -> tuple[Block, Block]:
    path, _, lines = item.source.rpartition(":")
    first = lines.partition("-")[0]
    body = (
        Code(path, int(first), tuple(item.text.split("\n")))
        if item.quoted and first.isdecimal()
        else Text(item.text)
    )
    return Text(dotted(item.trust, item.source), TRUST_TONES.get(item.trust, "muted")), body
