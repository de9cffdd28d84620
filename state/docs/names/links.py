"""Links, and the files that they lead to."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from ctx_tui.state.docs.names.code_file import Part
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import folders_above, path_in, tail_of
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.rule import Rule
from ctx_tui.state.docs.names.sites import (
    book_of,
    has_a_site,
    is_a_root_of_links,
    is_served_otherwise,
    pages,
    served_at,
    split_root_alias,
)
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.markup.formats import DOC_SUFFIXES

_ROOT_MANIFEST = re.compile(r"\w[^/]*\.(toml|json|mod|yml|cfg|xml)|setup\.py")
_HOME = re.compile(
    r"(?im)^[ \t\"'<]*(?:module |repo|url|home|source|code|github *[=\"]|issue|bug|tracker|changelog)"
    r".*?github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?(?![\w.-])"
)
IS_A_PART = re.compile(
    r"(?i)template|(^|/)_(?!index\.|sidebar\.)|snippets?/|partials?/|includes?/|\.(src|in|tmpl|tpl|verb)\."
)
"""The links of such a doc start from wherever its text is put."""
_FRONT_PAGE = re.compile(r"(?i)(^|/)(readme|_?index)\.\w+$")
_MANY_PAGES = 4
_MOST_LINES, _FEW_LINES = 0.7, 5
_PAGE_ENDINGS = (
    "",
    ".md",
    ".mdx",
    ".rst",
    "/index.md",
    "/index.mdx",
    "/index.rst",
    "/_index.md",
    "/README.md",
)


def _may_link_from_root(view: RepoView, doc: str) -> bool:
    """An agent reads paths so, Docusaurus tries them so, and Sphinx may put the text anywhere."""
    is_for_agents = re.search(r"(?i)(^|/)(\.|skills/|(agents?|claude|gemini|crush|qwen)\.md)", doc)
    return bool(is_for_agents) or not doc.endswith(".md") or has_a_site(view, "docusaurus")


def link_target(view: RepoView, doc: str, link: str) -> str:
    """As a forge reads it, or as a site does that drops suffixes and has a root of its own."""
    folders, link = folders_above(doc), split_root_alias(link)[1]
    if link.startswith("/"):
        bases = folders[::-1]
        if "." not in posixpath.basename(link):  # a route, which starts from a site's folder
            bases = [*bases[1:], ""]
    else:
        from_root = not link.startswith("./") and _may_link_from_root(view, doc)
        # Most sites serve a page as a folder, from which its links then start. A front page is its folder.
        is_served_beside = _FRONT_PAGE.search(doc) or book_of(view, doc) is not None
        as_served = folders[0] if is_served_beside else posixpath.splitext(doc)[0]
        bases = [folders[0], as_served, *([""] if from_root else [])]
        bases += (folder for folder in folders[1:] if is_a_root_of_links(view, folder, link))
        if has_a_site(view, "mkdocs"):  # it may serve one language's folder at the top
            bases.append(re.sub(r"/en(?=/|$)", "", folders[0], count=1))
    bare = link.rstrip("/").removesuffix(".html")
    for base in bases:
        path = path_in(base, bare) if link else doc
        files = (path + ending for ending in (*_PAGE_ENDINGS, ".html")) if path else ()
        if found := next((page for page in files if view.is_file(page)), ""):
            return found
    if link.startswith("/"):
        routes = [link] if bare else []
    else:
        routes = [] if link.endswith(DOC_SUFFIXES) else [f"/{path_in(base, bare)}" for base in bases[:2]]
    served = next(filter(None, (served_at(view, doc, route) for route in routes)), "")
    return served or next((path for base in bases if (path := path_in(base, bare)) and view.exists(path)), "")


class Links(Rule):
    """With an owner, a URL into that repository, and the name is the path from its root."""

    noun, is_relative = "link target", True

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        if mention.owner:
            return (
                mention.name if view.exists(mention.name) and is_this_repository(view, mention.owner) else ""
            )
        return link_target(view, doc, mention.name)

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        if mention.owner:
            return view.exists(mention.name)
        if IS_A_PART.search(doc) and view.ending_in(tail_of(mention.name)):
            return True
        return bool(link_target(view, doc, mention.name)) or is_served_otherwise(view, doc, mention.name)


def homes_of(view: RepoView) -> set[str]:
    """The repositories on GitHub that the manifests call their own, in lower case."""
    manifests = view.named("root", _ROOT_MANIFEST.fullmatch)
    return {home.lower() for path in manifests for home in _HOME.findall(view.file(path).whole_text)}


def is_this_repository(view: RepoView, slug: str) -> bool:
    """It may have had another owner."""
    homes, name = homes_of(view), slug.partition("/")[2]
    if not homes:
        return name in program_names(view)
    return slug.lower() in homes or (
        name in program_names(view) and any(home.endswith(f"/{name.lower()}") for home in homes)
    )


def pages_that_link_beside(view: RepoView, doc: str, link: str) -> Iterator[str]:
    """To any missing page of a folder with the name of this link's, in the doc's part of the repository."""
    folder, site = posixpath.basename(posixpath.dirname(link)), doc.partition("/")[0] + "/"
    beside = re.compile(rf"\]\(((?:[\w./-]*/)?{re.escape(folder)}/[\w.-]+\.mdx?)")
    for page in pages(view) if link.endswith(DOC_SUFFIXES) and folder.strip(".") else ():
        links = beside.findall(page.whole_text) if page.path.startswith(site) else ()
        if any(not link_target(view, page.path, each) for each in links):
            yield page.path


def pages_made_from(view: RepoView, doc: str, line: str) -> Iterator[str]:
    """A script names the doc or its hidden folder, and they have this line of it and most of its others."""
    source = doc.partition("/")[0] if doc.startswith(".") else doc
    if "/" not in doc or not any(file.has(source) for file in view.files_with(source, *Part)):
        return
    own = set(filter(str.strip, view.file(doc).whole_text.split("\n")))
    for page in (page for page in pages(view) if page.path != doc and line in page.whole_text):
        if len(own.intersection(page.whole_text.split("\n"))) > max(_MOST_LINES * len(own), _FEW_LINES):
            yield page.path


def are_many(linking: Iterator[str]) -> bool:
    """So many pages would not go on linking to what their site lacks."""
    return len(list(islice(linking, _MANY_PAGES))) == _MANY_PAGES
