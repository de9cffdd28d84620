"""What an agent is told when it starts, and again after a compaction."""

from collections.abc import Iterator, Sequence

from ctx_tui.state.access import TOOL_FOR
from ctx_tui.state.boards.install import find_install
from ctx_tui.state.boards.model import Boards
from ctx_tui.state.boards.roles import ReadingState, Role, RoleRegistry, read_registry, tokens_in
from ctx_tui.state.boards.shipping import INSTRUCTION
from ctx_tui.state.boards.states import TicketStatus
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.gate.gates import COMPACTED, Gate
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.policy.store import read_policies
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import count, decode, safe, shorten
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.reader import Reader

INLINE_TOKENS = 2500
"""A chain that costs more than this is listed for the agent to read, instead of being printed."""
LATEST_NOTES = 4
_LISTED = 12
_CERTIFIED = "The human has already certified this session, so go on. The hook will say when that ends."


def onboarding(reader: Reader, role: str, name: str, gate: Gate | None) -> str:
    tree, boards = _tree_with_roles(reader), reader.boards()
    registry = read_registry(tree, boards)
    chain, instructions = registry.chain(role), _special_instructions(reader, boards)
    known_as = (name, gate.agent, gate.former_name) if gate else (name,)
    mine = _work_of(boards, *known_as)
    request = _request(
        chain, name, mine, resuming=bool(gate and gate.compactions), special=bool(instructions)
    )
    is_certified = gate and gate.state is GateState.CERTIFIED and gate.activity.mode
    return _joined(
        ("Rules", _rules(boards, registry, chain)),
        ("Special instructions", instructions),
        ("Policies", _policies(reader)),
        (
            "Your work",
            [line for work in mine for line in _resume(reader, boards, work)]
            or _unclaimed(reader, boards, name),
        ),
        ("Mail", _mail(reader, name)),
        ("Docs", _docs(reader)),
        ("Your sandbox", _sandbox(reader, gate)),
        ("Certification", [_CERTIFIED] if is_certified else request),
    )


def resume_brief(reader: Reader, gate: Gate) -> str:
    """Kept short: hosts cut long context."""
    boards = reader.nearby_boards()
    compacted = (
        "Your context was compacted, which ends any certification. " if gate.reason == COMPACTED else ""
    )
    name = f" --name {gate.agent}" if gate.named else ""
    opening = (
        f"This repository uses ctx-tui. {compacted}Edits need the human's certification: run "
        f"`ctx-tui onboard --role {gate.role or 'engineer'}{name}` and follow its last section."
    )
    work = [
        line
        for work in _work_of(boards, gate.agent, gate.former_name)[:2]
        for line in _resume(reader, boards, work)
    ]
    return f"{opening}\n\n{_joined(('Your work', work), ('Policies', _policies(reader)))}".strip()


def _sandbox(reader: Reader, gate: Gate | None) -> list[str]:
    host = HOSTS.get(gate.host) if gate else None
    if not (host and host.confines_its_shell and reader.workspace.here.label):
        return []
    pairs = ", ".join(f"{tool} for `{command}`" for command, tool in TOOL_FOR.items())
    return [
        f"Your shell cannot write ctx-tui's records from this worktree. Call these ctx MCP tools: {pairs}."
    ]


def _joined(*sections: tuple[str, Sequence[str]]) -> str:
    return "\n\n".join(f"## {title}\n\n" + "\n".join(lines).strip() for title, lines in sections if lines)


def _tree_with_roles(reader: Reader) -> Checkout:
    """A worktree has none until the set-up is committed."""
    own = reader.tree(reader.workspace.root)
    return own if find_install(own, "") else reader.primary


def _work_of(boards: Boards, *names: str) -> list[Work]:
    assigned = (
        w for w in all_work(boards) if set(names) & set(w.agents) and not (w.ticket and w.ticket.shelf)
    )
    return sorted(assigned, key=lambda work: work.status is TicketStatus.REVIEW)


def _place(reader: Reader, boards: Boards, work: Work) -> str:
    """A path that the agent can open from its own checkout."""
    if work.issue:
        return work.issue
    if work.worktree == reader.workspace.here.label:
        return boards.path(work.path)
    return str(reader.tree_of(work.worktree).root / boards.path(work.path))


def _rules(boards: Boards, registry: RoleRegistry, chain: Sequence[Role]) -> list[str]:
    inline = sum(role.cost for role in chain) <= INLINE_TOKENS
    lines = [] if inline else ["Read these files, in this order, before you ask for certification.", ""]
    for role in chain:
        lines.append(f"### {role.name}")
        if inline or role.built_in:
            own = (
                line
                for line in role.text.split("\n")[1:]
                if line not in ("", "Rules") and "INHERITS_" not in line
            )
            lines += own
        else:
            lines.append(f"- {boards.path(role.path)} ({tokens_in(role.text)} tokens)")
        for reading in (reading for reading in role.readings if reading.text is not None):
            path, text = boards.path(reading.path), reading.text or ""
            if reading.state is ReadingState.BASELINE:
                lines.append(f"From {path}:\n{text}" if inline else f"- {path} ({tokens_in(text)} tokens)")
            else:
                when = (
                    "when its trigger applies"
                    if reading.state is ReadingState.ON_DEMAND
                    else "whenever useful"
                )
                lines.append(f"- Not now, but {when} ({reading.state}): {path}")
        lines.append("")
    return lines + [f"Problem: {problem.message}" for problem in registry.problems if not problem.warning]


def _special_instructions(reader: Reader, boards: Boards) -> list[str]:
    tree, folder = _tree_with_roles(reader), boards.path("special_instructions")
    paths = (f"{folder}/{name}" for name in tree.names(folder) if name.lower().endswith(".md"))
    wanted = (path for path in paths if not path.lower().endswith(("/readme.md", INSTRUCTION)))
    return [f"From {path}:\n{decode(tree.read(path) or b'')}" for path in wanted]


def _policies(reader: Reader) -> list[str]:
    policies = read_policies(reader.primary, [])
    return [
        f"- {safe(text.removeprefix('set '))} ({'enforced' if policy.typed else 'advice'})"
        for policy in policies
        for text in policy.directives
    ]


def _resume(reader: Reader, boards: Boards, work: Work) -> Iterator[str]:
    yield f"### {work.name} ({work.status}): {_place(reader, boards, work)}"
    notes = work.ticket.notes if work.ticket else ()
    for key in ("execution_boundary", "exit_gate"):
        if work.ticket and (text := work.ticket.contract.get(key)):
            yield f"{key.upper()}: {shorten(text, 400)}"
    for note in notes[-LATEST_NOTES:]:
        evidence = f" [{shorten(', '.join(note.evidence), 200)}]" if note.evidence else ""
        yield f"- {note.type}: {shorten(note.claim, 500)}{evidence}"
    steps = (work.row["next"] if work.row else "", notes[-1].fields.get("next", "") if notes else "")
    yield from (f"Next: {shorten(step, 400)}" for step in dict.fromkeys(steps) if step)
    yield ""


def _unclaimed(reader: Reader, boards: Boards, name: str) -> list[str]:
    """Without its name, we cannot say that no ticket is the agent's."""
    if boards.moved:
        return [boards.moved]
    listed = [work for work in all_work(boards) if work.row and not (name and work.agents)]
    lines = [
        f"- {work.name} ({', '.join((work.status, *work.agents))}): {_place(reader, boards, work)}"
        for work in listed[:_LISTED]
    ]
    if any(work.agents for work in listed):
        return [
            "Your name is not known yet. If one of these names you, run onboard again with --name.",
            *lines,
        ]
    return ["No ticket is assigned to you." + (" These are unassigned:" if lines else ""), *lines]


def _mail(reader: Reader, name: str) -> list[str]:
    unread = [
        message for message in reader.boards(routed_only=True).messages if name and message.recipient == name
    ]
    lines = [f"- From {message.sender}: {shorten(message['claim'], 300)}" for message in unread[:_LISTED]]
    return (
        [*lines, f"Take {count(len(unread), 'message')} with `ctx-tui mail read --as {name}`."]
        if unread
        else []
    )


def _docs(reader: Reader) -> list[str]:
    try:
        docs = sorted(reader.docs([]), key=lambda doc: (doc.layer is None, doc.status is not Freshness.STALE))
    except Refusal as error:
        return [f"Docs cannot be checked: {error}"]
    lines = [
        f"- {doc.path}: {doc.status}" + (f" ({doc.reason})" if doc.needs_attention else "")
        for doc in docs[:_LISTED]
    ]
    return lines + ([f"{len(docs) - _LISTED} more: `ctx-tui docs status`."] if len(docs) > _LISTED else [])


def _request(
    chain: Sequence[Role], name: str, mine: Sequence[Work], *, resuming: bool, special: bool
) -> list[str]:
    sources = [*(role.name for role in chain), *(["special_instructions"] if special else [])]
    name_option = f" --name {name}" if name else ""
    return [
        "Send this, or pass the same attestation to the MCP tool request_certification:",
        "",
        f"ctx-tui gate request{name_option} --role {chain[-1].name} <<'END'",
        "REONBOARD: COMPLETE" if resuming else "ONBOARD: COMPLETE",
        f"AGENT_NAME: {name or 'REQUIRED_FROM_USER'}",
        "ROLES:",
        *(f"- {source}: <one of its rules, and what that changes in your work>" for source in sources),
        *([f"RESUMING: {mine[0].name if mine else '<ticket>'}, <your next action>"] if resuming else []),
        "NO_ACTION_TAKEN_YET: true",
        "END",
        "",
        "Then run `ctx-tui gate wait ID` with the id that it prints. Change nothing until that "
        "prints CERTIFY: APPROVED.",
    ]
