"""Links that did not work even when they were written. One counts only if what it meant can be told."""

import posixpath
import re

from ctx_tui.state.docs.finding import NameKind, StaleName
from ctx_tui.state.docs.names.links import anchor_key, anchors_of, is_this_repository, link_target, slug_of
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import COMMON_FILES, path_in
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.markup.formats import DOC_SUFFIXES

_IN_MANY_FOLDERS = re.compile(r"(?i)(readme|_?index|agents|claude|skill|license)\b")
_LANGUAGE_FOLDER = re.compile(r"(?<=/)[a-z]{2}(?:[-_]\w+)?/")
_IN_A_SITE = re.compile(r"\b(?:content|static|public)/")
_READ_ELSEWHERE = re.compile(r"(?i)template|(^|/)_|snippets?/|partials?/|includes?/")
"""The links of such a doc start from wherever its text is put."""


def stray_link(view: RepoView, mention: Mention, doc: str) -> StaleName | None:
    """Without its place in the doc."""
    if _READ_ELSEWHERE.search(doc.removesuffix("_index.md")):
        return None
    original = _LANGUAGE_FOLDER.sub("", doc, count=1)
    if original != doc and view.is_file(original) and RULE_OF[mention.kind].survives(view, mention, original):
        return None  # a translation falls back on the original's files
    meant = _heading_meant if mention.kind is NameKind.ANCHOR else _file_meant
    source, successor, is_sure = meant(view, mention, doc)
    if not successor:
        return None
    subject, rewrite = RULE_OF[mention.kind].subject(mention), successor if is_sure else ""
    return StaleName(
        *(doc, 0, (), "", "", mention.kind, mention.name, subject, source),
        successor=successor,
        rewrite=rewrite,
        never_worked=True,
    )


def _heading_meant(view: RepoView, mention: Mention, doc: str) -> tuple[str, str, bool]:
    """The page, its one heading that is spelled much the same, and that this is a guess."""
    page, key = link_target(view, doc, mention.owner), anchor_key(mention.name)
    titles = anchors_of(view.file(page))
    alike = [other for other in titles if _is_alike(key, other)]
    return page, slug_of(titles[alike[0]]) if len(alike) == 1 else "", False


def _file_meant(view: RepoView, mention: Mention, doc: str) -> tuple[str, str, bool]:
    """The one file of that name elsewhere, which is sure, or the one of much the same name in its folder."""
    link, folder = mention.name, posixpath.dirname(doc)
    name, tail = posixpath.basename(link), re.sub(r"^(\.*/)+", "", link).rstrip("/")
    is_file = "." in name.strip(".") and not name.endswith(".html")
    if link.startswith("/") or not (is_file or view.exists(tail)):
        return "", "", False  # a site may serve anything there
    if mention.owner and not is_this_repository(view, mention.owner):
        return "", "", False
    is_telling = is_file and not (_IN_MANY_FOLDERS.match(name) or COMMON_FILES.fullmatch(name))
    same = [tail] if view.exists(tail) else view.ending_in(tail)
    same = same if is_telling or "/" in tail else []
    same = same or (view.ending_in(name) if is_telling and name.endswith(DOC_SUFFIXES) else [])
    paths = [
        path for path in same or _beside(view, path_in("" if mention.owner else folder, link)) if path != doc
    ]
    if len(paths) != 1:
        return "", "", False
    climbs_to_the_top = link.startswith("../") and paths[0] == path_in(doc.partition("/")[0], tail)
    if not link.endswith(DOC_SUFFIXES) and (climbs_to_the_top or _IN_A_SITE.search(f"{doc} {paths[0]}")):
        return "", "", False  # a site serves it from its own root, where a browser stops climbing
    spelled = paths[0] if mention.owner else posixpath.relpath(paths[0], folder or ".")
    return paths[0], spelled, bool(same)


def _beside(view: RepoView, path: str) -> list[str]:
    """Files of the same kind and folder, whose name only adds or drops a word or a few letters."""
    folder, (stem, suffix) = posixpath.dirname(path), posixpath.splitext(posixpath.basename(path))
    suffixes = DOC_SUFFIXES if suffix in DOC_SUFFIXES else suffix
    files = (other for other in view.listing.by_folder.get(folder, ()) if other.endswith(suffixes))
    stems = {posixpath.splitext(posixpath.basename(other))[0].lower(): other for other in files}
    stem = stem.lower()
    return [stems[other] for other in stems if path and _is_alike(stem, other)]


def _is_alike(one: str, other: str) -> bool:
    """One is the other with a piece put in, which at most doubles it."""
    short, long = sorted(map(anchor_key, (one, other)), key=len)
    cuts = range(len(short) + 1) if len(short) > 3 and len(long) <= 2 * len(short) else ()
    return any(long.startswith(short[:cut]) and long.endswith(short[cut:]) for cut in cuts)
