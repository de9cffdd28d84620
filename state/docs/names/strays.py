"""Names that were wrong even when they were written. One counts only if it can be nobody's but ours."""

from collections.abc import Callable

from ctx_tui.state.docs.finding import NameKind, StaleName
from ctx_tui.state.docs.names import stray_anchors, stray_code, stray_links, stray_settings
from ctx_tui.state.docs.names.entries import stray_entry
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import Stray
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.views import RepoView

STRAY_OF: dict[NameKind, Callable[[RepoView, Mention, str], Stray | None]] = {
    NameKind.PATH: stray_links.stray_path,
    NameKind.LINK: stray_links.stray_link,
    NameKind.ANCHOR: stray_anchors.stray_anchor,
    NameKind.LABEL: stray_anchors.stray_label,
    NameKind.IMPORT: stray_code.stray_import,
    NameKind.MEMBER: stray_code.stray_member,
    NameKind.SYMBOL: stray_code.stray_symbol,
    NameKind.PARAMETER: stray_code.stray_parameter,
    NameKind.FLAG: stray_settings.stray_flag,
    NameKind.TARGET: stray_settings.stray_target,
    NameKind.VARIABLE: stray_code.misspelt,
    NameKind.KEY: stray_code.misspelt,
    NameKind.VERSION: stray_settings.stray_version,
    NameKind.IMAGE: stray_settings.stray_version,
    NameKind.MODULE: stray_settings.stray_module,
}


def stray_name(view: RepoView, mention: Mention, doc: str, is_listed: bool) -> StaleName | None:
    """Without its place in the doc. It `is_listed` if it stands in a list of our names."""
    stray = STRAY_OF[mention.kind](view, mention, doc)
    if is_listed and not stray:
        stray = stray_entry(view, mention, doc)
    if not stray:
        return None
    subject = RULE_OF[mention.kind].subject(mention)
    is_in_another_module = mention.kind in (NameKind.IMPORT, NameKind.MEMBER) and "." in stray.successor
    return StaleName(
        *(doc, 0, (), "", "", mention.kind, mention.name, subject, stray.source),
        successor=stray.successor,
        rewrite=stray.successor if stray.is_sure else "",
        never_worked=True,
        guess="" if stray.is_sure or is_in_another_module else stray.successor,
    )
