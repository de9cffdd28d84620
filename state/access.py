"""Which of our own commands and MCP tools an agent may use, and when."""

PROGRAM = "ctx-tui"
MCP_SERVER = "ctx"

HUMAN = frozenset(
    (
        *("ticket accept", "ticket return", "ticket answer", "board repair", "undo", "ledger recover"),
        *("gate certify", "gate reject", "gate revoke", "gate answer", "agent enable", "agent disable"),
        *("agent access", "policy apply", "policy import", "proposal approve", "proposal reject"),
        *(
            "proposal defer",
            "claim reaffirm",
            "claim edit",
            "claim withdraw",
            "source import",
            "pack override",
        ),
        *("import", "restore", "backup prune", "graph forget", "extension enable", "extension disable"),
        *("model allow", "model revoke"),
    )
)
ALWAYS = frozenset(
    (
        *("onboard", "roles", "status", "doctor", "gate request", "gate wait", "gate ask", "gate list"),
        *("mail read", "ticket show", "ticket list", "board check", "agent status", "ledger verify"),
        *("policy show", "policy export", "proposal list", "proposal show"),
        *("docs status", "docs verify", "docs diff", "docs read", "claim list", "claim show", "source list"),
        *("overview", "map", "timeline", "search", "explain", "evidence", "health", "privacy", "ledger list"),
        *(
            "pack build",
            "pack show",
            "pack history",
            "pack diff",
            "index slice",
            "graph status",
            "graph show",
        ),
    )
)
"""These need no certification."""
ALWAYS_TOOLS = frozenset(
    (
        *("onboard", "request_certification", "wait", "ask", "read_mail", "tickets", "docs"),
        *("pack", "search", "explain", "project", "slice"),
    )
)

_ACTS_FOR_THE_HUMAN = ("", "hook", "serve", "fleet")


def command_name(arguments: list[str]) -> str:
    """Such as `gate wait`. It is empty for the app itself."""
    words, skip = [], False
    for word in arguments:
        if not skip and not word.startswith("-"):
            words.append(word)
        skip = word == "-C"
    two = " ".join(words[:2])
    return two if two in HUMAN or two in ALWAYS else "".join(words[:1])


def asks_for_help(arguments: list[str]) -> bool:
    return len(arguments) <= 3 and arguments[-1:] in (["-h"], ["--help"], ["--version"])


def _only_shows(arguments: list[str]) -> bool:
    """`--check` counts only as the last word, and not after `--`, where it would be text."""
    checks = arguments[-1:] == ["--check"] and "--" not in arguments
    return (
        checks
        or asks_for_help(arguments)
        or arguments in (["agent", "access"], ["agent", "access", "--json"])
    )


def is_for_humans(arguments: list[str]) -> bool:
    name = command_name(arguments)
    only_reports = name == "fleet" and "--" not in arguments and bool({"--json", "--ci"} & set(arguments))
    return (name in HUMAN or name in _ACTS_FOR_THE_HUMAN) and not (only_reports or _only_shows(arguments))


def needs_no_certification(arguments: list[str]) -> bool:
    return command_name(arguments) in ALWAYS or _only_shows(arguments)
