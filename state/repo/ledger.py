"""The hash-chained record of changes.

Each entry is a file, and names the hash of every entry that nothing else followed yet. Two branches
therefore merge without conflict, and the next entry ties their chains together.
"""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ctx_tui.state.repo import locate, records, times
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.repo.plan import Edit, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.records import BadFile, Json, field
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace

FOLDER = ".ctx/ledger"
LOCAL_FOLDER = f"{locate.LOCAL}/ledger"
"""For changes to local state alone, such as a certification. Its entries are not chained."""

_ID = re.compile(r"[\w.-]{1,100}")


@dataclass(frozen=True)
class LedgerEntry:
    id: str
    at: str
    kind: str
    title: str
    actor: str
    human: bool
    files: tuple[str, ...]
    details: Json
    parents: Mapping[str, str]
    hash: str
    """The hash it claims."""
    actual: str
    """The hash of what it holds."""


@dataclass(frozen=True)
class LedgerFault:
    entry: str
    kind: str
    """`edited`, `unreadable` or `missing`."""
    message: str
    state: str
    """Identifies the damage, so that recording it does not excuse further damage."""

    @property
    def warning(self) -> bool:
        return self.kind == "missing"


@dataclass(frozen=True)
class Report:
    entries: tuple[LedgerEntry, ...]
    findings: tuple[LedgerFault, ...]
    recorded: tuple[LedgerFault, ...]
    """Damage that `ledger recover` has put on record."""
    explained: tuple[LedgerFault, ...] = ()
    """Entries that are absent because of a revert, a reset or the like. They raise no alarm."""

    @property
    def intact(self) -> bool:
        return all(finding.warning for finding in self.findings)

    def problems(self) -> list[Problem]:
        return [
            Problem(f"{FOLDER}/{f.entry}.json", 1, f.message, ProblemCode.LEDGER, "", f.warning)
            for f in self.findings
        ]


def _hash(fields: Json) -> str:
    body = {key: value for key, value in fields.items() if key != "hash"}
    return hashlib.sha256(json.dumps(body, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _parse(path: str, data: bytes) -> LedgerEntry:
    fields = records.load(data)
    if f"{fields.get('id')}.json" != path.rpartition("/")[2]:
        raise BadFile("is not named after its id. Restore it from Git.")
    return LedgerEntry(
        id=fields["id"],
        at=field(fields, "at", str),
        kind=field(fields, "kind", str),
        title=field(fields, "title", str),
        actor=field(fields, "actor", str),
        human=field(fields, "human", bool),
        files=records.strings(fields, "files"),
        details=field(fields, "details", dict),
        parents=field(fields, "parents", dict),
        hash=field(fields, "hash", str),
        actual=_hash(fields),
    )


def _heads(workspace: Workspace, tree: Checkout) -> dict[str, str]:
    """The entries that nothing follows. Only entries that are new since the last call are read."""
    cache = Cache(workspace, "ledger", worth_saving=50)
    names = {name for name in tree.names(FOLDER) if name.endswith(".json")}
    known = cache.get(str(tree.root), "1")
    seen, heads = (set(known[0]), known[1]) if known and names.issuperset(known[0]) else (set(), {})
    parsed = (tree.parsed_or_report(f"{FOLDER}/{name}", _parse, []) for name in sorted(names - seen))
    entries = [entry for entry in parsed if entry]
    followed = {parent for entry in entries for parent in entry.parents}
    heads = {k: v for k, v in (heads | {e.id: e.hash for e in entries}).items() if k not in followed}
    cache.put(str(tree.root), "1", [sorted(names), heads], work=len(entries))
    cache.save()
    return heads


def entry_for(workspace: Workspace, plan: Plan) -> Edit:
    """The edit that records `plan`."""
    now, tree = times.now(), Checkout(workspace.primary)
    if tree.real(FOLDER) is None:
        raise BadFile(f"{FOLDER} leads outside the repository. Replace the link with a real folder.")
    changed = [edit.moved_to or edit.path for edit in plan.edits]
    private = (workspace.local, Path(locate.held_folder(str(workspace.primary))))
    shared = [path for path in changed if not any(map(path.is_relative_to, private))]
    is_local = bool(changed) and not shared
    roots = sorted(
        {plan.root, workspace.primary}, reverse=True
    )  # a worktree may lie inside the home checkout
    inside = (next((path.relative_to(r) for r in roots if path.is_relative_to(r)), None) for path in shared)
    fields: Json = {
        "format": records.FORMAT,
        "id": records.dated_id(now),
        "at": times.stamp(now),
        "kind": plan.kind,
        "title": plan.title,
        "actor": plan.actor.name,
        "human": plan.actor.human,
        "files": [path.as_posix() for path in inside if path],
        "details": json.loads(json.dumps(dict(plan.result))),
        "parents": {} if is_local else _heads(workspace, tree),
    }
    path = workspace.primary / (LOCAL_FOLDER if is_local else FOLDER) / f"{fields['id']}.json"
    return Edit(path, None, records.dump(fields | {"hash": _hash(fields)}))


def local_entries(primary: Checkout) -> list[LedgerEntry]:
    return [entry for entry in primary.records(LOCAL_FOLDER, _parse, []) if entry.hash == entry.actual]


def joined(reports: Sequence[Report], local: Sequence[LedgerEntry] = ()) -> Report:
    """Each entry once, oldest first."""
    entries = {entry.id: entry for entry in (*local, *(e for report in reports for e in report.entries))}
    findings = dict.fromkeys(finding for report in reports for finding in report.findings)
    recorded = dict.fromkeys(finding for report in reports for finding in report.recorded)
    open_findings = tuple(finding for finding in findings if finding not in recorded)
    explained = tuple(dict.fromkeys(gap for report in reports for gap in report.explained))
    return Report(tuple(entries[key] for key in sorted(entries)), open_findings, tuple(recorded), explained)


def verify(tree: Checkout) -> Report:
    unreadable: list[Problem] = []
    entries = {entry.id: entry for entry in tree.records(FOLDER, _parse, unreadable)}
    found: dict[str, LedgerFault] = {}
    remedy = "Restore it from Git, or run `ctx-tui ledger recover` to record the damage."
    for problem in unreadable:
        name = problem.path.rpartition("/")[2].removesuffix(".json")
        found[name] = LedgerFault(
            name, "unreadable", f"Ledger entry {name}: {problem.message}", problem.message
        )
    for entry in entries.values():
        edited = [entry] if entry.hash != entry.actual else []
        for parent, expected in entry.parents.items():
            if parent in entries and entries[parent].hash != expected:
                edited.append(entries[parent])
            elif parent not in entries:
                message = f"Ledger entry {parent} is missing, and Git does not show why. {remedy}"
                found.setdefault(parent, LedgerFault(parent, "missing", message, ""))
        for bad in edited:
            message = f"Ledger entry {bad.id} was edited after it was written. {remedy}"
            found[bad.id] = LedgerFault(bad.id, "edited", message, bad.actual)
    recoveries = (e for e in entries.values() if e.kind == PlanKind.LEDGER_RECOVER and e.id not in found)
    lists = (entry.details.get("damage") for entry in recoveries)
    excused = [damage for listed in lists if isinstance(listed, list) for damage in listed]
    recorded = tuple(finding for finding in found.values() if describe(finding) in excused)
    faults = [fault for fault in found.values() if fault not in recorded]
    reasons = _reasons_from_git(tree, [fault.entry for fault in faults if fault.warning], entries)
    explained = tuple(
        replace(fault, message=f"Ledger entry {fault.entry} is absent: {reasons[fault.entry]}.")
        for fault in faults
        if fault.entry in reasons
    )
    findings = tuple(fault for fault in faults if fault.entry not in reasons)
    return Report(tuple(entries.values()), findings, recorded, explained)


def _reasons_from_git(
    tree: Checkout, missing: list[str], entries: Mapping[str, LedgerEntry]
) -> dict[str, str]:
    """Searching the history is slow, so a reason is kept for as long as HEAD stands."""
    missing = [name for name in missing if _ID.fullmatch(name)]
    if not missing or not (workspace := Workspace.open(tree.root)).in_git:
        return {}
    from ctx_tui.state.repo.ledger_gaps import Gaps, reverting

    followers = {
        f"{FOLDER}/{name}.json": [f"{FOLDER}/{e.id}.json" for e in entries.values() if name in e.parents]
        for name in missing
    }
    cache = Cache(workspace, "ledger_gaps")
    try:
        version = json.dumps([tree.git.commit_id(), reverting(tree), followers])
        reasons: dict[str, str] = cache.get(str(tree.root), version) or {}
        if len(reasons) < len(missing):  # a fetch may since have brought the reason
            gaps = Gaps(tree, followers)
            found = zip(missing, map(gaps.explanation, followers), strict=True)
            reasons = {name: reason for name, reason in found if reason}
            cache.put(str(tree.root), version, reasons)
    except GitError:
        return {}
    if reasons and workspace.local.is_dir():
        cache.save()
    return reasons


def describe(finding: LedgerFault) -> Json:
    """A finding as a recovery entry stores it."""
    return {"entry": finding.entry, "kind": finding.kind, "state": finding.state}
