"""Details of docs, their claims, and policies."""

import posixpath
from collections.abc import Iterator

from ctx_tui.state.details.blocks import Block, Checks, Detail, Heading, Text
from ctx_tui.state.details.cited import diff_blocks, drift, verdict_line
from ctx_tui.state.details.labels import FRESHNESS_TONES, dotted
from ctx_tui.state.docs.model import CheckedClaim, Doc, Freshness
from ctx_tui.state.policy.store import Policy
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot import Snapshot

EXPLAINED_CLAIMS = 10

_HOW_TO_CITE = (
    "A sentence is checked if it links to a file, or has a path, path:10-20 or module.name in backticks. "
    "Only Markdown is read: reStructuredText and AsciiDoc pages are not listed here."
)


def doc_detail(tree: Checkout, doc: Doc, *, explained: int = EXPLAINED_CLAIMS) -> Detail:
    blocks: list[Block] = [Text(f"{doc.status}: {doc.reason}", FRESHNESS_TONES[doc.status])]
    if doc.indexed:
        blocks.append(
            Text("A section index. " + "Slices are refused until sync rebuilds it." * doc.needs_sync, "muted")
        )
    elif doc.needs_sync:
        blocks += [Heading("Sync will write"), *diff_blocks(doc.facts_diff)]
    elif doc.status is Freshness.UNCHECKED:
        blocks.append(Text(_HOW_TO_CITE, "muted"))
    for number, claim in enumerate(doc.suspects):
        blocks += [Heading(f"Line {claim.claim.start}"), *_claim(tree, claim, explain=number < explained)]
    if sound := [claim for claim in doc.claims if not claim.suspect]:
        blocks.append(Heading(f"{count(len(sound), 'claim')} whose code is unchanged"))
        blocks.append(Checks(tuple((True, _sound_line(claim)) for claim in sound)))
    return Detail(doc.path, tuple(blocks))


def _sound_line(claim: CheckedClaim) -> str:
    limits = {"text": "by content", "existence": "existence only"}
    bases = sorted({limits[v.pin.basis] for v in claim.verdicts if v.pin.basis in limits})
    remarks = [*bases, *[f"since it was {claim.baseline}"] * bool(claim.by_agent)]
    return shorten(claim.claim.text.lstrip("-*# "), 140) + f" ({', '.join(remarks)})" * bool(remarks)


def claim_detail(tree: Checkout, claim: CheckedClaim) -> Detail:
    return Detail(f"{claim.doc}:{claim.claim.start}", tuple(_claim(tree, claim, explain=True)))


def _claim(tree: Checkout, claim: CheckedClaim, *, explain: bool) -> Iterator[Block]:
    yield Text(claim.claim.text, "accent")
    yield Text(dotted(claim.claim.section, claim.baseline), "muted")
    for verdict in claim.suspect:
        yield verdict_line(verdict.pin.ref, verdict, strict=True)
        if explain:
            yield from drift(tree, verdict, posixpath.dirname(claim.doc))


def policy_detail(snapshot: Snapshot, policy: Policy) -> Detail:
    if not policy.typed:
        check: tuple[bool | None, str] = (
            None,
            "advice: agents are told it at onboarding and after a compaction",
        )
    elif snapshot.config.hosts and snapshot.config.gate_mode != "off":
        check = True, "enforced by the hook, for certified agents too"
    else:
        check = False, "not enforced until hooks are on: run `ctx-tui agent enable HOST`"
    return Detail(policy.kind, (Text("\n".join(policy.directives), "accent"), Checks((check,))))
