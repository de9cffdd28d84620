"""Set up the layer, sync its facts, and vouch for statements."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from ctx_tui.state.actions.claims import still_pinned
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.docs import stamps
from ctx_tui.state.docs.judge import Judge
from ctx_tui.state.docs.layer import BY_PATH, LAYER, Page, has_layer
from ctx_tui.state.docs.model import Doc
from ctx_tui.state.docs.statements import Statement
from ctx_tui.state.docs.sync import LayerWriter
from ctx_tui.state.docs.trust import proposed_watches
from ctx_tui.state.docs.vouches import DocVouches, read_vouches, write_vouch
from ctx_tui.state.markup.formats import format_of
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.merge import with_text
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import count, decode, one_line, shorten
from ctx_tui.state.repo.tree import Checkout


def fresh_judge(context: Context) -> Judge:
    """Writes start from a new listing, never from what the app remembers."""
    context.workspace.require_git()
    return Judge(context.workspace, Checkout(context.root()))


def _require_layer(judge: Judge) -> None:
    if not has_layer(judge.tree):
        raise UsageError("This repository has no docs layer. Create one with `ctx-tui docs init`.")


def init(context: Context) -> Plan:
    draft = context.draft()
    LayerWriter(fresh_judge(context), draft, context.now).create()
    return draft.plan(PlanKind.DOCS_INIT, "Set up the docs layer")


def sync(context: Context, paths: Sequence[str] = ()) -> Plan:
    judge, draft = fresh_judge(context), context.draft()
    stale = [
        doc for doc in judge.judge(judge.indexes(config.load(context.reader.primary)), []) if doc.needs_sync
    ]
    for doc in stale:
        if not paths or doc.path in paths or doc.indexed in paths:
            from ctx_tui.state.actions import (
                section_indexes,  # with the graph, which `docs status` does without
            )

            section_indexes.rebuild(context, draft, doc.indexed)
    others = [
        path for path in paths if path not in {name for doc in stale for name in (doc.path, doc.indexed)}
    ]
    if others or (not paths and (has_layer(judge.tree) or not stale)):
        _sync_layer(context, judge, draft, others)
    return draft.plan(PlanKind.DOCS_SYNC, f"Sync {', '.join(paths) or 'the docs layer'}")


def _sync_layer(context: Context, judge: Judge, draft: Draft, paths: Sequence[str]) -> None:
    _require_layer(judge)
    for path in paths:
        if path not in BY_PATH or not BY_PATH[path].generated:
            draft.remarks.append(
                f"{path} has no generated facts. Edit it, then vouch for it with `docs mark`."
            )
    docs = (
        [BY_PATH[path] for path in paths if path in BY_PATH]
        if paths
        else [doc for doc in LAYER if doc.generated]
    )
    LayerWriter(judge, draft, context.now).sync(docs, named=bool(paths))
    for doc in judge.judge([doc.path for doc in docs], []):
        if doc.doubts:
            draft.remarks.append(
                f"{doc.path} still has {count(len(doc.doubts), 'suspect statement')}. Sync never vouches."
            )


def mark(context: Context, paths: Sequence[str], line: int | None = None, key: str = "") -> Plan:
    """Vouch for whole docs, or for the one statement at `line` or with `key`."""
    judge, draft = fresh_judge(context), context.draft()
    vouches = read_vouches(judge.tree, [])
    for doc in judge.judge(paths, []):
        if format_of(doc.path).passages is None:
            raise Refusal(f"Cannot vouch for {doc.path}: it {doc.reason}.")
        page = judge.tree.parsed(doc.path, Page.parse)
        if page is None or page.conflict or (doc.layer and page.damage):
            raise Refusal(f"Cannot vouch for {doc.path}: it {page.damage if page else 'is missing'}.")
        everything = judge.statements(doc.path, page)
        statements = [c for c in everything if (line is None or c.covers(line)) and key in ("", c.key)]
        if (line is not None or key) and not statements:
            raise Refusal(f"{doc.path} has no such statement now. `ctx-tui docs diff` shows the lines.")
        for checked in (checked for checked in doc.statements if checked.statement in statements):
            for gone in (verdict for verdict in checked.verdicts if verdict.state is State.GONE):
                where = f"{doc.path}:{checked.statement.start}"
                raise Refusal(
                    f"Cannot vouch for {where}: {gone.reason}. Edit it, or run `ctx-tui docs rewrite`."
                )
        for finding in doc.findings:
            if (line is None and not key) or any(statement.covers(finding.line) for statement in statements):
                raise Refusal(
                    f"Cannot vouch for {doc.path}:{finding.line}: {finding.reason}. "
                    "Edit it, or run `ctx-tui docs rewrite` or `ctx-tui docs dismiss`."
                )
        known = vouches.get(doc.path, DocVouches())
        if pins := _new_pins(judge, doc, statements, known, context.actor.human):
            write_vouch(draft, doc.path, known.revision + 1, pins, context.now)
            draft.checks.append(
                partial(still_pinned, judge.tree.root, [pin for group in pins.values() for pin in group])
            )
        writer = LayerWriter(judge, draft, context.now)
        if doc.needs_sync:
            draft.remarks.append(f"The facts in {doc.path} are still out of date. Run `ctx-tui docs sync`.")
        elif doc.layer and statements == everything and writer.needs_stamp(doc.layer):
            writer.restamp(doc.layer)
    scope = "a statement in " if line is not None or key else ""
    return draft.plan(PlanKind.DOCS_MARK, f"Vouch for {scope}{', '.join(paths)}")


def _new_pins(
    judge: Judge, doc: Doc, statements: Sequence[Statement], known: DocVouches, human: bool
) -> dict[str, list[Pin]]:
    """Only what the last vouch does not already say. A statement that names nothing gets no pins."""
    doubted = {
        v.pin.ref: v
        for statement in doc.suspects
        for v in statement.suspect
        if v.pin.basis is not Basis.EXISTENCE
    }
    found: dict[str, list[Pin]] = {
        statement.key: [] for statement in statements if statement.key not in known.statements
    }
    for statement in statements:
        for citation, is_link in statement.citations():
            pins, earlier = (
                judge.checker.pins_now(doc.path, citation, is_link),
                known.exact(statement.key, citation.text),
            )
            if not pins and citation.text in doubted:
                raise Refusal(
                    f"Cannot vouch for {doc.path}:{statement.start}: {doubted[citation.text].reason}."
                )
            same = earlier and [(p.path, p.fingerprint) for p in earlier[1]] == [
                (p.path, p.fingerprint) for p in pins
            ]
            if pins and not (same and earlier and (earlier[0].human or not human)):
                found.setdefault(statement.key, []).extend(pins)
    return found


def add_watches(context: Context, paths: Sequence[str]) -> tuple[Plan, list[Json]]:
    """The plan that applies the proposed watches, and a report of them."""
    judge, draft = fresh_judge(context), context.draft()
    _require_layer(judge)
    report: list[Json] = []
    for doc in judge.judge([path for path in paths or BY_PATH if path in BY_PATH], []):
        page = judge.tree.parsed(doc.path, Page.parse)
        if page is None or page.damage:
            continue
        proposed = proposed_watches(judge, doc, page.watches)
        listed = [{"pattern": pattern, "reason": reason} for pattern, reason in proposed.items()]
        report.append({"doc": doc.name, "path": doc.path, "watches": page.watches, "proposed": listed})
        if proposed:
            with draft.editing(draft.root / doc.path) as lines:
                stamps.set_keys(lines, {"slate_watches": [*page.watches, *proposed]})
    return draft.plan(PlanKind.DOCS_WATCHES, "Add the proposed watches"), report


def _edit_layer_doc(context: Context, name: str, edit: Callable[[str], str]) -> Draft:
    judge, draft = fresh_judge(context), context.draft()
    _require_layer(judge)
    doc, writer = next(doc for doc in LAYER if doc.name == name), LayerWriter(judge, draft, context.now)
    writer.restamp(doc)
    data = draft.read(draft.root / doc.path) or b""
    draft.write(draft.root / doc.path, with_text(data, edit(decode(data))))
    return draft


def _as_body(text: str) -> str:
    """Text that cannot open a section, a block or a conflict."""
    return re.sub(r"(?m)^(\s*)(#{1,2} |<!--|```|~~~|<{7}|>{7})", r"\1\\\2", text.strip().replace("\r", ""))


def update_focus(context: Context, focus: str, landmines: str | None = None) -> Plan:
    sections = {"Current focus": required(focus, "The focus")} | (
        {} if landmines is None else {"Landmines": landmines}
    )

    def edit(text: str) -> str:
        for title, body in sections.items():
            new = f"## {title}\n\n{_as_body(body)}\n"
            old = re.search(rf"(?msi)^## {title}\s*$.*?(?=\n## |\Z)", text)
            text = text[: old.start()] + new + text[old.end() :] if old else f"{text.rstrip()}\n\n{new}"
        return text

    return _edit_layer_doc(context, "read-next", edit).plan(PlanKind.DOCS_FOCUS, "Update the current focus")


def append_decision(
    context: Context, decision: str, rationale: str, trade_off: str = "", revisit: str = ""
) -> Plan:
    fields = {"Date": context.stamp[:10], "Decision": required(decision, "The decision")}
    fields |= {
        "Rationale": required(rationale, "The rationale"),
        "Trade-off": trade_off,
        "Revisit trigger": revisit,
    }
    entry = "\n".join(f"{key}: {one_line(value)}".rstrip() for key, value in fields.items())
    draft = _edit_layer_doc(context, "decisions", lambda text: f"{text.rstrip()}\n\n```\n{entry}\n```\n")
    return draft.plan(PlanKind.DOCS_DECISION, f"Record a decision: {shorten(decision, 60)}")
