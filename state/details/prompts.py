"""The detail of a permission prompt or a question."""

from itertools import zip_longest

from ctx_tui.state.details.blocks import Block, Detail, Markdown, Text, fields
from ctx_tui.state.details.cited import diff_blocks
from ctx_tui.state.gate.prompts import Prompt, PromptKind
from ctx_tui.state.repo.times import ago
from ctx_tui.state.snapshot.model import Snapshot


def prompt_detail(snapshot: Snapshot, prompt: Prompt) -> Detail:
    blocks: list[Block] = [Text(ago(prompt.since, snapshot.at), "muted")]
    if prompt.needs_terminal:
        blocks.append(Text("Only the host's own dialog can answer this. Answer in its terminal.", "warn"))
    blocks.append(Markdown(prompt.text) if prompt.is_plan else Text(prompt.text or prompt.title, "accent"))
    options = enumerate(zip_longest(prompt.options, prompt.descriptions, fillvalue=""), 1)
    blocks.append(
        fields(
            *((str(number), f"{label}\n{about}".strip()) for number, (label, about) in options),
            ("why", prompt.reason),
            ("always allow", "" if prompt.needs_terminal else prompt.rule),
        )
    )
    blocks += diff_blocks(prompt.diff, limit=None)
    what = "a question" if prompt.kind is PromptKind.QUESTION else "for permission"
    return Detail(f"{prompt.asker} asks {'you to approve a plan' if prompt.is_plan else what}", tuple(blocks))
