"""Links that did not work even when they were written."""

import posixpath
import re

from ctx_tui.state.code.languages import family_of
from ctx_tui.state.code.resolve import is_test_path
from ctx_tui.state.docs.names.anchors import anchor_key
from ctx_tui.state.docs.names.code_file import Part
from ctx_tui.state.docs.names.links import IS_A_PART, are_many, homes_of, pages_that_link_beside
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import COMMON_FILES, FOR_CONTRIBUTORS, path_in, tail_of
from ctx_tui.state.docs.names.rule import STAND_IN, Stray, is_distinctive
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.sites import book_of, menus_with, sphinx_settings_of
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.docs.translations import language_folder_of
from ctx_tui.state.markup.formats import DOC_SUFFIXES

_IN_MANY_FOLDERS = re.compile(r"(?i)(readme|_?index|agents|claude|skill|license)\b")
_LANGUAGE_FOLDER = re.compile(r"(?<=/)[a-z]{2}(?:[-_]\w+)?/")
_IN_A_SITE = re.compile(r"\b(?:content|static|public)/")
_IN_DOCS = re.compile(r"(?i)(^|/)(docs?|documentation|\w*site|\w*book|content|guide|manual|wiki|www)/")
_MADE_UP_PATH = re.compile(r"(?i)(^|[/_-])(your|my|some|foo|bar|x+|path/to|link|url|file)([/_.-]|$)|\.\.\.")
_FORGE_PAGE = re.compile(r"\.\./(?:\.\.(?!/\.\./[^/]+\.md$)|(?:main|master|dev|develop|gh-pages|v?\d))")
_HOST = re.compile(r"www\.[\w-]+\.(?!mdx?$|rst$)|(?:[a-z\d-]+\.)+(?:com|org|net|io|dev)(?:/|$)")


def stray_link(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    top = mention.name.partition("/")[0]
    if not mention.owner and _HOST.match(mention.name) and not view.ending_in(top):
        return Stray(doc, f"https://{mention.name}", True)
    if is_read_elsewhere(view, mention, doc) or (mention.owner and homes_of(view) != {mention.owner.lower()}):
        return None
    if _is_for_sphinx_elsewhere(view, mention.name, doc):
        return None
    stray = _file_meant(view, mention, doc) or _dead_end(view, mention, doc)
    if not stray or menus_with(view, mention.name):
        return None
    is_between_pages = stray.source.endswith(DOC_SUFFIXES) and not doc.endswith("README.md")
    if is_between_pages and not stray.source.startswith(language_folder_of(doc)):
        return None  # a page that is not translated yet is served from the original
    return stray if stray.is_sure or not are_many(pages_that_link_beside(view, doc, mention.name)) else None


def is_read_elsewhere(view: RepoView, mention: Mention, doc: str) -> bool:
    """The doc is a part of another, or is a translation that falls back on the original's files."""
    original = _LANGUAGE_FOLDER.sub("", doc, count=1)
    return bool(IS_A_PART.search(doc)) or (
        original != doc and view.is_file(original) and RULE_OF[mention.kind].survives(view, mention, original)
    )


def _is_for_sphinx_elsewhere(view: RepoView, link: str, doc: str) -> bool:
    """It names a page as Sphinx does, in a doc that a folder of Sphinx's can only take in."""
    is_a_page = doc.endswith(".rst") and re.fullmatch(r"[a-z][\w/-]*", link) and view.ending_in("conf.py")
    return bool(is_a_page) and not sphinx_settings_of(view, doc)


def stray_path(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """In a guide for contributors, a source file under one of our folders, whose namesake lies elsewhere."""
    path = mention.name.removeprefix("./")
    name, is_ours = posixpath.basename(path), "/" in path and view.exists(path.partition("/")[0])
    if not (is_ours and FOR_CONTRIBUTORS.search(doc) and family_of(path)) or _MADE_UP_PATH.search(path):
        return None
    if not re.fullmatch(r"[\w@./-]+", path) or STAND_IN.search(name) or COMMON_FILES.fullmatch(name):
        return None
    namesakes = view.ending_in(name) if is_distinctive(name) else []
    paths = [p for p in namesakes if is_test_path(p) == is_test_path(path)] or _a_slip_away(view, path)
    return Stray(paths[0], paths[0]) if len(paths) == 1 else None


def _dead_end(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """Its folder is ours and lacks it. A folder that is missing too may be one that a build makes."""
    link = mention.name.rstrip("/")
    if (
        not re.fullmatch(r"[\w@./-]+", link)
        or _MADE_UP_PATH.search(link)
        or re.search(r"[/_]my[a-z]{4}", link)
    ):
        return None
    if link.isidentifier() and view.is_file(path_in(posixpath.dirname(doc), "Cargo.toml")):
        return None  # rustdoc may read this file, and link to an item
    is_rooted, name = link.startswith("/"), posixpath.basename(link)
    path = path_in("" if mention.owner or is_rooted else posixpath.dirname(doc), link)
    folder = posixpath.dirname(path)
    is_ours = False
    if link.startswith(("/Users/", "/home/")):
        is_ours = "." in name  # a file on its author's disk
    elif "/" not in doc and not (link.endswith(".html") or mention.owner or view.is_file("_config.yml")):
        # A forge shows this doc, and builds nothing. It has pages of its own above the root.
        is_beyond = link.startswith("../") and not _FORGE_PAGE.match(link)
        return Stray(path or doc) if is_beyond or "/" in path or (path and "." in name) else None
    elif mention.owner or link.endswith(DOC_SUFFIXES) or not (is_rooted or _IN_DOCS.search(doc)):
        is_ours = view.exists(folder) if folder else "." in name and not link.endswith(".html")
    elif not is_rooted and not link.endswith(".html") and (suffix := posixpath.splitext(link)[1]):
        is_ours = any(other.endswith(suffix) for other in view.listing.by_folder.get(folder, ()))
    if is_rooted and not is_ours and ("." not in name or name.endswith(DOC_SUFFIXES)):
        is_ours = _serves_pages_under(view, doc, folder) and not _is_routed_by_code(view, path)
    return Stray(path) if path and is_ours and not is_spelled_in_code(view, name) else None


def _is_routed_by_code(view: RepoView, route: str) -> bool:
    return any(file.has(route) for file in view.files_with(route, Part.ASIDE))


def _serves_pages_under(view: RepoView, doc: str, route: str) -> bool:
    folders = view.ending_in(route) if route and "api" not in route.split("/") else []
    own = (folder for folder in folders if folder.partition("/")[0] == doc.partition("/")[0])
    return any(path.endswith(DOC_SUFFIXES) for each in own for path in view.listing.by_folder.get(each, ()))


def is_spelled_in_code(view: RepoView, name: str) -> bool:
    """Then a build may make it. One word alone tells nothing."""
    files = view.files_with(name, *Part) if re.search(r"[.-]", name) else ()
    return any(use.before[-1:] != "#" for file in files for use in file.uses(name))


def _file_meant(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """The one file of that name elsewhere, which is sure, or the one of much the same name in its folder."""
    link, folder = mention.name, posixpath.dirname(doc)
    if link.startswith("./") and "." not in link[1:] and not link.endswith("/") and doc.endswith(".md"):
        link += ".md" if view.ending_in(f"{posixpath.basename(link)}.md") else ""
    if doc.endswith(".rst") and (page := _sphinx_page_meant(view, link, folder)):
        return page
    if link.endswith(".html") and (page := _book_page_meant(view, link, doc)):
        return page
    name, tail = posixpath.basename(link), tail_of(link).rstrip("/")
    is_file = "." in name.strip(".") and not name.endswith(".html")
    is_routed = link.startswith("/") and "/" in doc and not link.endswith(DOC_SUFFIXES)
    if is_routed or not (is_file or view.exists(tail) or ("/" in tail and "/" not in doc)):
        return None  # a site may serve anything there
    is_telling = is_file and not (_IN_MANY_FOLDERS.match(name) or COMMON_FILES.fullmatch(name))
    target = path_in("" if mention.owner else folder, link)
    same = [tail] if view.exists(tail) else view.ending_in(tail)
    same = same if is_telling or "/" in tail else []
    same = _in_another_format(view, target) or same
    is_sure = bool(same)  # and not if the link's folders differ
    same = same or (view.ending_in(name) if is_telling and name.endswith(DOC_SUFFIXES) else [])
    alike = [] if same else _beside(view, target) or _in_a_like_folder(view, target)
    paths = [path for path in same or alike if path != doc]
    if len(paths) != 1:
        return None
    climbs_to_the_top = link.startswith("../") and paths[0] == path_in(doc.partition("/")[0], tail)
    if not link.endswith(DOC_SUFFIXES) and (climbs_to_the_top or _IN_A_SITE.search(f"{doc} {paths[0]}")):
        return None  # a site serves it from its own root, where a browser stops climbing
    spelled = paths[0] if mention.owner else posixpath.relpath(paths[0], folder or ".")
    return Stray(paths[0], spelled, is_sure)


def _sphinx_page_meant(view: RepoView, link: str, folder: str) -> Stray | None:
    """Sphinx names a page without its suffix."""
    page = link.removesuffix(".html")
    if "." in posixpath.basename(page) or page.startswith("/") or not folder:
        return None
    paths = view.ending_in(f"{posixpath.basename(page)}.rst") or _a_slip_away(
        view, path_in(folder, f"{page}.rst")
    )
    if len(paths) != 1:
        return None
    return Stray(
        paths[0], posixpath.relpath(posixpath.splitext(paths[0])[0], folder or ".") + link[len(page) :]
    )


def _book_page_meant(view: RepoView, link: str, doc: str) -> Stray | None:
    """In an mdBook, each page is built beside its source."""
    book = book_of(view, doc)
    source = posixpath.basename(link).removesuffix(".html") + ".md"
    paths = [] if book is None else [path for path in view.ending_in(source) if path.startswith(book)]
    if len(paths) != 1 or link.startswith("/") or _IN_MANY_FOLDERS.match(source):
        return None
    return Stray(paths[0], posixpath.relpath(paths[0], posixpath.dirname(doc) or ".")[:-3] + ".html")


def _in_another_format(view: RepoView, page: str) -> list[str]:
    stem, suffix = posixpath.splitext(page)
    return [
        stem + other
        for other in DOC_SUFFIXES
        if suffix.lower() in DOC_SUFFIXES and view.is_file(stem + other)
    ]


def _beside(view: RepoView, path: str) -> list[str]:
    """Files of the same kind and folder, whose name only adds or drops a word or a few letters."""
    folder, (stem, suffix) = posixpath.dirname(path), posixpath.splitext(posixpath.basename(path))
    suffixes = DOC_SUFFIXES if suffix in DOC_SUFFIXES else suffix
    files = (other for other in view.listing.by_folder.get(folder, ()) if other.endswith(suffixes))
    stems = {posixpath.splitext(posixpath.basename(other))[0].lower(): other for other in files}
    stem = stem.lower()
    return [stems[other] for other in stems if path and is_alike(stem, other)]


def _a_slip_away(view: RepoView, path: str) -> list[str]:
    return [other for other in _beside(view, path) if abs(len(other) - len(path)) <= 2]


def _in_a_like_folder(view: RepoView, path: str) -> list[str]:
    """Files of the same name, where the missing folder has a namesake elsewhere or a near one beside it."""
    folder, name = posixpath.split(path)
    parent, last = posixpath.split(folder)
    if not folder or view.exists(folder):
        return []
    places = (posixpath.split(posixpath.dirname(other)) for other in view.ending_in(name))
    return [
        posixpath.join(above, own, name)
        for above, own in places
        if (own == last and "-" in own) or (above == parent and is_alike(own, last))
    ]


def is_alike(one: str, other: str) -> bool:
    """One is the other with a piece put in, which at most doubles it."""
    short, long = sorted(map(anchor_key, (one, other)), key=len)
    cuts = range(len(short) + 1) if len(short) > 3 and len(long) <= 2 * len(short) else ()
    return any(long.startswith(short[:cut]) and long.endswith(short[cut:]) for cut in cuts)
