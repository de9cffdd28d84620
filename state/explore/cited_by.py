"""The evidence of a claim or a proposal, or what a citation leads to, checked against the code now."""

from ctx_tui.state.actions.claims import pinned
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import find_claim, find_proposal
from ctx_tui.state.details.blocks import Detail
from ctx_tui.state.details.plain import plain_lines
from ctx_tui.state.details.project_pins import cited_blocks
from ctx_tui.state.explore.library import Answer
from ctx_tui.state.knowledge.evidence import evidence_verdicts
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import WITHHELD, Privacy


def evidence_of(context: Context, name: str) -> Answer:
    tree = context.tree()
    if name.startswith(("c-", "p-")) and not set("./").intersection(name):
        found = find_claim(context, name).latest if name.startswith("c-") else find_proposal(context, name)
        pins, tree = found.evidence, context.reader.primary.sibling(found.cited_in)
    else:
        pins = pinned(context, tree.root, [name])
        if tree.git.ignored([pins[0].path]):
            raise Refusal(f"Git ignores {name}, so it is withheld.")
    verdicts = evidence_verdicts(tree, pins)
    shown = [tuple(cited_blocks(tree, verdict)) for verdict in verdicts]
    listed = [
        {
            "ref": WITHHELD if Privacy(tree).hides(verdict.pin.path) else verdict.pin.ref,
            "state": verdict.state,
            "reason": verdict.reason,
            "text": "\n".join(plain_lines(blocks[1:])),
        }
        for verdict, blocks in zip(verdicts, shown, strict=True)
    ]
    return Answer(
        Detail(f"Evidence of {name}", tuple(block for blocks in shown for block in blocks)),
        {"evidence": listed},
    )
