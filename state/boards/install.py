"""Find a Context Compass install, and read its config."""

import posixpath
import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ctx_tui.state.boards.board import ARTIFACTS, ATTENTION, MAILBOX
from ctx_tui.state.boards.states import Disposition, TicketBackend, TicketKind
from ctx_tui.state.repo.records import MAX_NESTING, BadFile, settings_text
from ctx_tui.state.repo.tree import Tree
from ctx_tui.state.repo.vocabulary import Unlisted, read_word, spellings

DEFAULT_FOLDER = "context_compass"
CONFIG = "config/context_compass_config.yaml"
MAX_VALUES = 50_000
DISPOSITIONS = spellings(Disposition)
CONTRACT_KEYS = ("entry_gate", "execution_boundary", "exit_gate", "failure_escalation")

_REPOSITORY_KEYS: Mapping[str, str] = {
    TicketBackend.GITHUB_CODEX_PLUGIN: "work_tracking.github_codex_plugin.issues_repository",
    TicketBackend.GITHUB_ISSUES: "work_tracking.github_issues.repository",
}


def default_template(kind: TicketKind) -> str:
    return f"templates/{kind}_template.md"


@dataclass(frozen=True)
class BoardRules:
    ticket_backend: TicketBackend | Unlisted = TicketBackend.LOCAL
    issues_repository: str = ""
    """As `owner/name`."""
    templates: tuple[tuple[TicketKind, str], ...] = ()
    """The install's own, where the config names one."""
    message_backend: str = "mailbox"
    minimum_score: int = 7
    required_contract: tuple[str, ...] = CONTRACT_KEYS
    require_reason: bool = True
    artifact_board: str = ARTIFACTS
    default_disposition: str = DISPOSITIONS[0]
    dispositions: tuple[str, ...] = DISPOSITIONS
    clean_up_on_close: bool = True
    wrap: int = 110

    @property
    def has_ticket_files(self) -> bool:
        return self.ticket_backend not in (TicketBackend.GITHUB_CODEX_PLUGIN, TicketBackend.GITHUB_ISSUES)

    @property
    def issues_link(self) -> str:
        repository = self.issues_repository
        return f"https://github.com/{repository}/issues" if repository else "the repository's Issues page"


def find_install(tree: Tree, start: str = "") -> str | None:
    """The install nearest to the folder `start`: at or above it, else one level below the root."""
    parts = start.split("/") if start not in ("", ".") else []
    folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
    nearby = [posixpath.join(folder, DEFAULT_FOLDER) for folder in folders]
    below = (f"{name}/{DEFAULT_FOLDER}" for name in tree.names(".") if name != "node_modules")
    own = [folder for folder in folders if folder and "examples" not in folder.split("/")]
    for candidates in (nearby, own, below):
        for folder in candidates:
            if tree.kind(folder) == "folder" and {ATTENTION, MAILBOX, ARTIFACTS} & set(
                map(str.lower, tree.names(folder))
            ):
                return folder
    return None


def actual_name(tree: Tree, folder: str, name: str) -> str:
    """The path of `name` in `folder`, in whichever letter case it has on disk."""
    path = posixpath.join(folder, name)
    if tree.kind(path):
        return path
    parent, base = posixpath.split(path)
    return posixpath.join(parent, next((n for n in tree.names(parent) if n.lower() == base.lower()), base))


def _is_count(value: object) -> bool:
    return isinstance(value, str) and value.isdecimal() and len(value) < 10


def _check_extent(events: Iterable[Any]) -> None:
    """Deep nesting overflows the stack of PyYAML's C loader, and a few aliases can stand for gigabytes."""
    import yaml

    values, sizes, opened = 0, dict[object, int](), list[tuple[object, int]]()
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_NESTING:
            line = event.start_mark.line + 1
            raise BadFile(f"is nested too deeply: over {MAX_NESTING} levels. Correct it.", line)
        if values > MAX_VALUES:
            raise BadFile(f"has over {MAX_VALUES:,} values once its aliases are expanded. Shorten it.")


def parse_rules(path: str, data: bytes) -> BoardRules:
    import yaml

    text, loader = settings_text(data), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _check_extent(yaml.parse(text, loader))
        document = yaml.load(text, loader)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", error)
        raise BadFile(f"is not valid YAML: {cause}. Correct it.", mark.line + 1 if mark else 1) from None

    def setting(key: str, default: Any) -> Any:
        value = document
        for name in key.split("."):
            value = value.get(name) if isinstance(value, Mapping) else None
        if isinstance(default, int) and not isinstance(default, bool) and _is_count(value):
            return int(value)
        if value is not None and not isinstance(value, type(default)):
            raise BadFile(f"sets {key} to {reprlib.repr(value)}. Use a value like {default!r}.")
        return default if value in (None, "") else value

    word = setting("work_tracking.backend", "local").strip().lower()
    backend = TicketBackend.LOCAL if word == "files" else read_word(TicketBackend, word)
    repository = setting(_REPOSITORY_KEYS[backend], "") if backend in _REPOSITORY_KEYS else ""
    named = re.search(r"([\w.-]+/[\w.-]+?)(?:\.git|/issues)?/?$", repository.strip()[-300:])
    templates = ((kind, setting(f"ticket_design.templates.{kind}", "").strip()) for kind in TicketKind)
    return BoardRules(
        ticket_backend=backend,
        issues_repository=named[1] if named else "",
        templates=tuple((kind, path) for kind, path in templates if path not in ("", default_template(kind))),
        message_backend=setting("agent_communication.backend", "mailbox").strip().lower(),
        minimum_score=setting("workflow.ticket_microcycle.minimum_note_score", 7),
        required_contract=tuple(
            k for k in CONTRACT_KEYS if setting(f"workflow.ticket_contract.require_{k}", True)
        ),
        require_reason=setting("workflow.ticket_contract.require_transition_reason", True),
        artifact_board=setting("artifacts.board_path", ARTIFACTS),
        default_disposition=setting("artifacts.default_disposition", DISPOSITIONS[0]),
        dispositions=tuple(map(str, setting("artifacts.allowed_dispositions", list(DISPOSITIONS)))),
        clean_up_on_close=setting("artifacts.cleanup_on_ticket_close", True),
        wrap=min(setting("documentation_format.line_length.hard_cap_chars", 120), 110),
    )
