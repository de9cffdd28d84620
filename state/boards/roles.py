"""The role registry, and each role's chain and reading list."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from ctx_tui.state import PROGRAM
from ctx_tui.state.boards.install import BoardRules, actual_name
from ctx_tui.state.boards.markup import Outline
from ctx_tui.state.boards.model import Boards, path_in, plain
from ctx_tui.state.boards.shipping import shipped_files
from ctx_tui.state.boards.states import TicketBackend
from ctx_tui.state.boards.table import column_names, is_rule, read_row
from ctx_tui.state.boards.ticket import section_span
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Tree

REGISTRY = "SKILLS.MD"
CORE_ROLES = ("general", "engineer")

_ENTRY = re.compile(r"- `([^` ]+[./][^` ]+)`(?: +- .*)?\s*")
_PARENT = re.compile(r"INHERITS_SKILLS_FROM:\s*([^`\s]+)")


def tokens_in(text: str) -> int:
    """An estimate: characters / 4."""
    return (len(text) + 3) // 4


class ReadingState(StrEnum):
    BASELINE = "baseline"
    ON_DEMAND = "on-demand"
    SELF_DIRECTED = "self-directed"


@dataclass(frozen=True)
class Reading:
    path: str
    state: ReadingState
    text: str | None
    """None if the file is absent."""
    optional: bool = False


@dataclass(frozen=True)
class Role:
    name: str
    path: str
    parent: str
    text: str
    readings: tuple[Reading, ...]
    built_in: bool
    """It has no file in the repository."""

    @property
    def cost(self) -> int:
        """Tokens in the role's own file and baseline."""
        return tokens_in(
            self.text + "".join(r.text or "" for r in self.readings if r.state is ReadingState.BASELINE)
        )


@dataclass(frozen=True)
class RoleRegistry:
    roles: Mapping[str, Role]
    problems: tuple[Problem, ...]

    def chain(self, name: str) -> list[Role]:
        """Parent first. It stops short at a cycle or an unknown parent, which are reported as problems."""
        name = name.strip().lower()
        if name not in self.roles:
            raise UsageError(f"There is no role {name}. Choose from: {', '.join(self.roles)}.")
        chain: list[Role] = []
        while name in self.roles and self.roles[name] not in chain:
            chain.insert(0, self.roles[name])
            name = chain[0].parent
        return chain


def read_registry(tree: Tree, boards: Boards) -> RoleRegistry:
    """The roles that we ship need neither a row nor a file, unless the registry is Context Compass's."""
    install = boards.install
    registry_path = actual_name(tree, install, REGISTRY)
    problems: list[Problem] = []

    def read(path: str) -> str | None:
        try:
            data = tree.read(actual_name(tree, install, path))
        except BadFile:
            return None
        return None if data is None else decode(data)

    def report(line: int, message: str, *, warning: bool = False) -> None:
        problems.append(Problem(registry_path, line, message, ProblemCode.ROLE, warning=warning))

    listing = read(REGISTRY)
    rows = {_name(cells): (line, cells) for line, cells in _rows(listing or "")}
    is_ours = listing is None or PROGRAM in listing
    unlisted = {
        _name(cells): (1, cells) for _, cells in _shipped_rows() if is_ours and _name(cells) not in rows
    }
    roles, lines = {}, {}
    for name, (line, cells) in (rows | unlisted).items():
        path, parent = _path(cells), plain(cells.get("extends", "")).lower()
        text = read(path)
        if built_in := text is None and name in unlisted:
            text = decode(shipped_files()[path])
        if text is None:
            report(line, f"The file of role {name}, {path}, is missing. Restore it or remove the row.")
        entries = _entries(text or "", boards.rules)
        readings = tuple(Reading(entry, state, read(entry), optional) for entry, state, optional in entries)
        roles[name] = Role(
            name, path, "" if parent in ("-", "none") else parent, text or "", readings, built_in
        )
        lines[name] = line
    registry = RoleRegistry(roles, ())
    for role in roles.values():
        for message in _faults(registry, role):
            report(lines[role.name], message)
    registered = {role.path.rpartition("/")[0].lower() for role in roles.values()}
    for group in () if listing is None else ("agent_onboarding/default", "agent_onboarding/user_defined"):
        for folder in (f"{group}/{name}" for name in tree.names(f"{install}/{group}")):
            if folder.lower() not in registered and tree.kind(f"{install}/{folder}") == "folder":
                report(
                    1,
                    f"{folder} has no row in the role registry, so it is not a role. Add one.",
                    warning=True,
                )
    return RoleRegistry(roles, tuple(problems))


def with_roles(files: Mapping[str, bytes], wanted: Collection[str]) -> dict[str, bytes]:
    """The shipped `files`, less the other roles and their rows."""
    others = {line: _path(cells) for line, cells in _shipped_rows() if _name(cells) not in wanted}
    lines = enumerate(files[REGISTRY].splitlines(keepends=True), start=1)
    kept = {path: data for path, data in files.items() if path not in others.values()}
    return kept | {REGISTRY: b"".join(text for line, text in lines if line not in others)}


def _name(cells: Mapping[str, str]) -> str:
    return plain(cells["role"]).lower()


def _path(cells: Mapping[str, str]) -> str:
    return path_in(cells.get("skills_path", ""))


def _shipped_rows() -> list[tuple[int, Mapping[str, str]]]:
    return _rows(decode(shipped_files()[REGISTRY]))


def _rows(text: str) -> list[tuple[int, Mapping[str, str]]]:
    outline = Outline(text.split("\n"))
    span = section_span(outline, "role_registry")
    table = [
        (n, line) for n, line in outline.visible(span) if line.lstrip().startswith("|") and not is_rule(line)
    ]
    columns = column_names(table[0][1]) if table else ()
    return [(n + 1, read_row(line, n, columns).cells) for n, line in table[1:] if "role" in columns]


def _faults(registry: RoleRegistry, role: Role) -> list[str]:
    faults = [
        f"Role {role.name} must read {reading.path}, which is missing. Restore it or remove the entry."
        for reading in role.readings
        if reading.text is None and reading.state is ReadingState.BASELINE and not reading.optional
    ]
    parent, declared = registry.roles.get(role.parent), _PARENT.search(role.text)
    if role.parent and parent is None:
        faults.append(f"Role {role.name} extends {role.parent}, which is not registered. Correct `extends`.")
    elif registry.chain(role.name)[0].parent == role.name:
        faults.append(f"Role {role.name} inherits from itself, in a cycle. Correct `extends`.")
    elif declared and path_in(declared[1]).lower() != (parent.path.lower() if parent else "none"):
        faults.append(f"Role {role.name} inherits from {declared[1]} in its file, but not in the registry.")
    return faults


def _entries(text: str, rules: BoardRules) -> list[tuple[str, ReadingState, bool]]:
    """Each listed file that applies, with the state that its label gives, and whether it may be absent."""
    entries, label, previous = [], "", ""
    for line in text.split("\n"):
        is_label = (
            line[:1].isalpha()
            and len(line) <= 70
            and ". " not in line
            and not line.rstrip().endswith((".", ":"))
        )
        if (is_label and not previous.strip()) or line.startswith("#"):
            label = line.lower().lstrip("# ")
        elif (match := _ENTRY.fullmatch(line)) and (state := _state(label, rules)):
            entries.append((match[1], state, "orientation" in label))
        previous = line
    return entries


def _state(label: str, rules: BoardRules) -> ReadingState | None:
    has_boards = rules.ticket_backend is not TicketBackend.GITHUB_ISSUES
    applies = {
        "local backend": rules.ticket_backend is TicketBackend.LOCAL,
        "local boards": has_boards,
        "github codex plugin": rules.ticket_backend is TicketBackend.GITHUB_CODEX_PLUGIN,
        "github issues backend": not has_boards,
        "mailbox communication": has_boards and rules.message_backend == "mailbox",
        "claude internal communication": rules.message_backend == "claude_internal_communication",
        "codex mcp communication": rules.message_backend == "codex_mcp",
    }
    if any(label.startswith(condition) and not holds for condition, holds in applies.items()):
        return None
    for state in (ReadingState.ON_DEMAND, ReadingState.SELF_DIRECTED):
        if label.startswith(state):
            return state
    return ReadingState.BASELINE if "baseline" in label or label.strip() == "active skills" else None
