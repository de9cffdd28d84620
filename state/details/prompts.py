"""The detail of a permission prompt or a question."""

from ctx_tui.state.details.blocks import Block, Detail, Text, fields
from ctx_tui.state.details.cited import diff_blocks
from ctx_tui.state.gate.prompts import Prompt, PromptKind
from ctx_tui.state.repo.times import ago
from ctx_tui.state.snapshot.model import Snapshot


def prompt_detail(snapshot: Snapshot, prompt: Prompt) -> Detail:
    blocks: list[Block] = [
        Text(ago(prompt.since, snapshot.at), "muted"),
        Text(prompt.text or prompt.title, "accent"),
    ]
    blocks += [fields(*((str(number), option) for number, option in enumerate(prompt.options, 1)))]
    blocks += diff_blocks(prompt.diff, limit=None)
    if prompt.kind is PromptKind.NOTICE:
        blocks.append(Text("This host lets nothing else answer. Answer in the agent's own terminal.", "warn"))
    return Detail(
        f"{prompt.agent} asks {'a question' if prompt.kind is PromptKind.QUESTION else 'for permission'}",
        tuple(blocks),
    )
