"""Who may run each of our commands and MCP tools."""

from enum import StrEnum


class Who(StrEnum):
    ANYONE = "anyone"
    CERTIFIED = "a certified agent"
    HUMAN = "the human"


_TABLE = {
    Who.ANYONE: (
        *("onboard", "roles", "status", "doctor", "agent status", "board check"),
        *("gate request", "gate wait", "gate ask", "gate list", "mail read", "ticket show", "ticket list"),
        *("policy show", "policy export", "proposal list", "proposal show", "claim list", "claim show"),
        *("docs status", "docs verify", "docs diff", "docs read", "source list"),
        *("overview", "map", "timeline", "search", "explain", "evidence", "health", "privacy"),
        *("pack build", "pack show", "pack history", "pack diff", "index slice"),
        *("graph status", "graph show", "ledger verify", "ledger list", "review show"),
    ),
    Who.CERTIFIED: (
        *("demo", "init", "upgrade", "mcp", "completion", "board migrate", "policy repl"),
        *("ticket new", "ticket note", "ticket status", "ticket assign", "ticket priority"),
        *("ticket park", "ticket reopen", "artifact link", "artifact disposition", "review reply"),
        *("mail send", "mail check-in", "mail check-out", "proposal new", "source preview"),
        *("docs init", "docs sync", "docs mark", "docs rewrite", "docs ticket", "docs watches"),
        *("docs hook", "docs comment", "index update", "index build", "index bundle"),
        *("pack save", "pack send", "pack refresh"),
        *("graph", "graph extract", "graph document", "graph describe", "graph vouch", "graph ticket"),
        *("graph migrate", "agent jump"),
        *("export", "backup", "backup create", "backup verify", "extension list", "model status"),
    ),
    Who.HUMAN: (
        *(
            "hook",
            "serve",
            "lsp",
            "fleet",
            "undo",
            "board repair",
            "board reset",
            "board merge",
            "ledger recover",
        ),
        *("ticket accept", "ticket return", "ticket answer"),
        *("review mark", "review comment", "review send", "review resolve", "review check", "land"),
        *("agent enable", "agent disable", "agent access", "agent plugin", "policy apply", "policy import"),
        *("gate certify", "gate reject", "gate revoke", "gate answer", "gate hand-back"),
        *("agent start", "agent dismiss", "board commit"),
        *("proposal approve", "proposal reject", "proposal defer", "source import"),
        *("claim reaffirm", "claim edit", "claim withdraw", "pack override", "graph forget"),
        "docs dismiss",
        *("import", "restore", "backup prune"),
        *("extension enable", "extension disable", "model allow", "model revoke"),
    ),
}
COMMANDS = {name: who for who, names in _TABLE.items() for name in names}

ALWAYS_TOOLS = frozenset(
    (
        *("onboard", "request_certification", "wait", "ask", "read_mail", "tickets", "docs"),
        *("pack", "search", "explain", "project", "slice"),
    )
)
"""The MCP tools that need no certification. None is the human's."""

TOOL_FOR = {
    "gate request": "request_certification",
    "gate ask": "ask",
    "mail read": "read_mail",
    "mail send": "send_mail",
    "ticket new": "new_ticket",
    "ticket note": "note",
    "ticket status": "set_status",
    "artifact link": "link_artifact",
    "proposal new": "propose",
    "review reply": "review",
    "docs sync": "sync_docs",
    "docs mark": "mark_doc",
}
"""The MCP tool that writes what a command does. A host runs it outside its sandbox."""


def who_may_run(name: str) -> Who:
    """The app itself, and a command that is missing from the table, are the human's."""
    return COMMANDS.get(name, Who.HUMAN)


def command_name(arguments: list[str]) -> str:
    """Such as `gate wait`. It is empty for the app itself."""
    words, skip = [], False
    for word in arguments:
        if not skip and not word.startswith("-"):
            words.append(word)
        skip = word in ("-C", "--theme")
    two = " ".join(words[:2])
    return two if two in COMMANDS else "".join(words[:1])


def who_may_type(arguments: list[str]) -> Who:
    """For a whole command line. Anyone may look at what a command would do."""
    name = command_name(arguments)
    if _only_shows(arguments):
        return Who.ANYONE
    if name == "fleet" and "--" not in arguments and {"--json", "--ci"} & set(arguments):
        return Who.CERTIFIED
    return who_may_run(name)


def _only_shows(arguments: list[str]) -> bool:
    """`--check` counts only as the last word, and not after `--`, where it would be text."""
    checks = arguments[-1:] == ["--check"] and "--" not in arguments
    asks_for_help = len(arguments) <= 3 and arguments[-1:] in (["-h"], ["--help"], ["--version"])
    return checks or asks_for_help or arguments in (["agent", "access"], ["agent", "access", "--json"])
