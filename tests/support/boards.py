"""Boards and tickets as an agent would write them by hand."""

COLUMNS = [
    "work_item",
    "status",
    "mode",
    "owner",
    "agent_name",
    "blocker",
    "next",
    "outcome",
    "exit_signal",
    "ticket",
    "updated_at",
    "reread",
]
ATTENTION, MAILBOX, ARTIFACTS = (
    f"context_compass/{name}_board.md" for name in ("attention", "mailbox", "artifact")
)
WHEN = "2026-03-04T10:00:00Z"


def ticket_path(name, shelf=""):
    return f"tickets/tasks/{shelf}2026-03-04_{name}_task.md"


def cells(name="retry", **changes):
    texts = "none", "Write the test.", "Retries work.", "Tests pass."
    values = (
        name,
        "in_progress",
        "implementation",
        "codex",
        "helper_1",
        *texts,
        ticket_path(name),
        WHEN,
        "REQUIRED",
    )
    return dict(zip(COLUMNS, values, strict=True)) | changes


def line(values):
    return f"| {' | '.join(values)} |\n"


def row(name="retry", **changes):
    return line(cells(name, **changes).values())


def section(heading, region, body="", columns=(), regions=True):
    header = line(columns) + line(["---"] * len(columns)) if columns else ""
    if regions:
        body = f"<!-- BEGIN USER-DEFINED: {region} -->\n{body}<!-- END USER-DEFINED: {region} -->\n"
    return f"\n## {heading}\n{header}{body}"


def attention(rows="", alerts="", anchors="", columns=COLUMNS, regions=True):
    managed = (
        f"<!-- BEGIN MANAGED: BoardContract -->\n## Active Items\n{row('example')}<!-- END "
        f"MANAGED: BoardContract -->\n"
    )
    closed = ["work_item", "status", "agent_name", "ticket", "note", "closed_at"]
    return (
        f"# Attention Board\n{managed * regions}"
        + section("Message Alerts", "alerts", alerts, (), regions)
        + section("Active Items", "active_items", rows, columns, regions)
        + section("Recently Closed Anchors", "closed_anchors", anchors, closed, regions)
    )


def mailbox(roster="", messages="", regions=True):
    columns = ["agent_name", "owner", "checked_in_at", "last_checked", "status"]
    agents = section("Checked-In Agents", "checked_in", roster, columns, regions)
    return "# Mailbox Board\n" + agents + section("Messages", "messages", messages, (), regions)


def artifacts(rows=""):
    columns = [
        "ticket",
        "artifact_path",
        "artifact_type",
        "status",
        "disposition",
        "next",
        "updated_at",
        "reread",
    ]
    cleared = ["ticket", "artifact_path", "disposition", "reason", "closed_at"]
    active = section("Active Artifact Links", "active_artifacts", rows, columns)
    return (
        "# Artifact Board\n"
        + active
        + section("Recently Cleared Artifacts", "cleared_artifacts", "", cleared)
    )


def artifact(path, name="retry", disposition="delete_on_close"):
    return line([ticket_path(name), path, "log", "active", disposition, "Keep.", WHEN, "HELPFUL"])


def message(to="helper_1", claim="Look at the queue.", when=WHEN):
    return (
        f"- TO: {to}\n  FROM: helper_2\n  DATETIME: {when}\n  TYPE: NOTICE\n  CLAIM: {claim}\n  "
        f"ACK_REQUESTED: false\n"
    )


def note(kind="PLAN", claim="Start with the test.", when=WHEN, rest=""):
    return f"- DATETIME: {when}\n  TYPE: {kind}\n  CLAIM: {claim}\n{rest}\n"


def ticket(status="in_progress", notes=""):
    contract = "".join(
        f"- {key}: Stated.\n"
        for key in ("ENTRY_GATE", "EXECUTION_BOUNDARY", "EXIT_GATE", "FAILURE_ESCALATION")
    )
    return (
        f"\n# Task: Retry payments\n\n## Metadata\n- Task ID: TASK-2026-03-04-retry\n- Status: {status}\n"
        f"- Agent Name: helper_1\n- Updated: {WHEN}\n\n## Ticket Contract\n{contract}\n"
        f"## Risks / Rollback Notes\n- None.\n\n## Notes\n{notes}\n## Context / Handoff "
        f"Summary\nResume here.\n"
    )


def install(repo, status="in_progress", notes="", **changes):
    """One row and its ticket. Returns the ticket's path in the repository."""
    repo.write(ATTENTION, attention(row(status=status, **changes)))
    repo.write(f"context_compass/{ticket_path('retry')}", ticket(status, notes))
    return f"context_compass/{ticket_path('retry')}"
