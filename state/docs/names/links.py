"""Links, anchors and labels."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from ctx_tui.state.docs.names.code_file import CodeFile, Part
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import folders_above, path_in
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.rule import Rule
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.markup.formats import DOC_SUFFIXES, format_of
from ctx_tui.state.repo.text import one_line

_ASSETS = re.compile(r"(?:^|/)(?:public|static|assets)/")
_SITE_SETTINGS = re.compile(
    r"(docs|mint|vercel)\.json$|mkdocs\.ya?ml$|redirects?\b|netlify\.toml$|(docusaurus|astro|next)\.config\.\w+$"
)
_ROOT_ALIAS = re.compile(r"(?:@(?:site|source)?|~~?)/")
"""As Zola, Docusaurus, VuePress and Nuxt name the root of a site."""
_TAKES_IN_TEXT = re.compile(
    r"(?m)^[ \t]*(?:--8<--|::: \w+[.-]|\{\{#include|<!-- ?@?include|\{%-? ?(?!raw|end|if|else|for)\w|\{!"
    r"|import \w+ from .*\.mdx?)|\{include\}|include::"
)
_ROOT_MANIFEST = re.compile(r"\w[^/]*\.(toml|json|mod|yml|cfg|xml)|setup\.py")
_HOME = re.compile(
    r"(?im)^[ \t\"'<]*(?:module |repo|url|home|source|code|github *[=\"]|issue|bug|tracker|changelog)"
    r".*?github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?(?![\w.-])"
)
IS_A_PART = re.compile(
    r"(?i)template|(^|/)_(?!index\.)|snippets?/|partials?/|includes?/|\.(src|in|tmpl|tpl|verb)\."
)
"""The links of such a doc start from wherever its text is put."""
_MANY_PAGES = 4
_LABEL = re.compile(r"\.\. +_`?([^:`\n]+)`?:|\(([^()\n]+)\)=|:(?:name|label): (.+)|\{#([^\s}]+)")
_BUILT_PAGE = re.compile(r"/(routes|pages|app)/.*\.(mdx?|[jt]sx?|svelte|html)$")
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


def _route(path: str, *, folded: bool = True) -> str:
    """Where a site serves a file: less its suffix, and the numbers that only order its pages."""
    page = re.sub(
        r"(/(_?index|README))?\.(mdx?|rst|html)$|/index$", "", re.sub(r"(?<![^/])\d+[._-](?=\D)", "", path)
    )
    return page.lower() if folded else page


def _by_route(view: RepoView) -> dict[str, list[str]]:
    """Pages and assets, by the last part of their route."""

    def grouped() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in view.listing.paths:
            if path.endswith(DOC_SUFFIXES) or _ASSETS.search(path):
                found.setdefault(_route(path).rpartition("/")[2], []).append(path)
        return found

    return view.listing.derived("routes", grouped)


def served_at(view: RepoView, doc: str, link: str) -> str:
    """The page or asset that a link from the root of the doc's site may mean."""
    route, site = _route(link.rstrip("/")), doc.partition("/")[0]
    alike = (path for path in _by_route(view).get(route.rpartition("/")[2], ()) if view.is_file(path))
    served = [
        p for p in alike if f"/{_route(p)}".endswith(route) and (p.startswith(site) or _ASSETS.search(p))
    ]
    return min(served, key=lambda path: (-len(posixpath.commonpath([path, doc])), len(path)), default="")


def route_after_move(link: str, old: str, new: str) -> str:
    """A link from the site's root to the file `old`, for the file `new`. Empty if the root moved too."""
    root = f"/{_route(old)}".removesuffix(_route(link.rstrip("/")))
    if link.endswith(DOC_SUFFIXES) or not _is_page(old):
        root, route = f"/{old}".removesuffix(link), f"/{new}"
    else:
        # A site that served the old page in lower case does so for the new one.
        is_lowered = link == link.lower() and not _route(old, folded=False).endswith(link.strip("/"))
        root = f"/{_route(old, folded=is_lowered)}"[: len(root)]
        route = f"/{_route(new, folded=is_lowered)}" + (
            "/" if link.endswith("/") else ".html" if link.endswith(".html") else ""
        )
    return route.removeprefix(root) if route.startswith(f"{root}/") else ""


def _may_link_from_root(view: RepoView, doc: str) -> bool:
    """An agent reads paths so, Docusaurus tries them so, and Sphinx may put the text anywhere."""
    is_for_agents = re.search(r"(?i)(^|/)(\.|skills/|(agents?|claude|gemini|crush|qwen)\.md)", doc)
    return bool(is_for_agents) or not doc.endswith(".md") or _has_a_site(view, "docusaurus")


def _has_a_site(view: RepoView, maker: str) -> bool:
    return any(maker in path for path in view.named("site", _SITE_SETTINGS.search))


def _is_a_root_of_links(view: RepoView, folder: str, link: str) -> bool:
    """In docsify every link starts from the site's root. Docusaurus tries its folder of docs too."""
    if posixpath.basename(folder) == "docs" and link[:1] != "." and _has_a_site(view, "docusaurus"):
        return True
    front = posixpath.join(folder, "index.html")
    return view.is_file(front) and "docsify" in view.file(front).whole_text


def book_of(view: RepoView, doc: str) -> str | None:
    """The folder of the mdBook that the doc lies in."""
    return next((f for f in folders_above(doc) if view.is_file(posixpath.join(f, "book.toml"))), None)


def link_target(view: RepoView, doc: str, link: str) -> str:
    """As a forge reads it, or as a site does that drops suffixes and has a root of its own."""
    folders = folders_above(doc)
    if alias := _ROOT_ALIAS.match(link):
        link = link[alias.end() - 1 :]
    if link.startswith("/"):
        bases = folders[::-1]
        if "." not in posixpath.basename(link):  # a route, which starts from a site's folder
            bases = [*bases[1:], ""]
    else:
        from_root = not link.startswith("./") and _may_link_from_root(view, doc)
        # Most sites serve a page as a folder, from which its links then start. An mdBook does not.
        as_served = posixpath.splitext(doc)[0] if book_of(view, doc) is None else folders[0]
        bases = [folders[0], as_served, *([""] if from_root else [])]
        bases += (folder for folder in folders[1:] if _is_a_root_of_links(view, folder, link))
        if _has_a_site(view, "mkdocs"):  # it may serve one language's folder at the top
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
        if IS_A_PART.search(doc) and view.ending_in(re.sub(r"^(\.*/)+", "", mention.name)):
            return True
        return bool(link_target(view, doc, mention.name)) or _is_served_otherwise(view, doc, mention.name)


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


def _is_served_otherwise(view: RepoView, doc: str, link: str) -> bool:
    """By a redirect, by a page's own slug, or by a page that the site's build makes."""
    if link.endswith(DOC_SUFFIXES):
        return False
    page = re.sub(r"^(\.*/)+|\.\w+$|/$", "", link)
    sites = [view.file(path).whole_text for path in view.named("site", _SITE_SETTINGS.search)]
    published = re.compile(
        rf"""https://[\w.-]+/{re.escape(page)}/?["']"""
    )  # beside the site, as API docs are
    if any(page in text.partition("redirect")[2] or published.search(text) for text in sites):
        return True
    if "." in posixpath.basename(link.rstrip("/")).removesuffix(".html"):
        return False
    last, site = page.rpartition("/")[2], doc.partition("/")[0]
    own = (path for path in view.named("page", _is_page) if path.startswith(site))
    fronts = (front for path in own if last in (front := _frontmatter(view.file(path))))
    slug = re.compile(
        rf"""(?m)^(?:slug:|id:|permalink:|url:|aliases.*|\s*-) .*?\b{re.escape(last)}["'/\]]*$"""
    )
    return any(map(slug.search, fronts)) or _is_a_route(view, site, page)


def menus_with(view: RepoView, link: str) -> list[str]:
    """The settings of MkDocs that list the page, and have plugins that may make it."""
    listed = re.compile(rf"[ /]{re.escape(re.sub(r'^([.]*/)+', '', link))}\s")
    sites = map(view.file, view.named("site", _SITE_SETTINGS.search) if link.endswith(".md") else ())
    return [site.path for site in sites if "plugins:" in site.whole_text and listed.search(site.whole_text)]


def _is_a_route(view: RepoView, site: str, page: str) -> bool:
    """A site's framework may make a page of a notebook or a component, and read dots as slashes."""
    route = re.compile(
        rf"[/.]{'[/.]'.join(map(re.escape, page.split('/')))}([/.]_?(index|page|route))?\.\w+$"
    )
    built = view.named("built page", _BUILT_PAGE.search)
    return any(route.search(path) for path in built if path.startswith(site)) or any(
        view.ending_in(page.rpartition("/")[2] + ending)
        for ending in (".ipynb", ".astro", ".vue", "/page.tsx")
    )


def _is_page(path: str) -> bool:
    return path.endswith(DOC_SUFFIXES)


def _frontmatter(file: CodeFile) -> str:
    text = file.whole_text[:2000]
    return text[3:].partition("\n---")[0] if text.startswith("---") else ""


def anchor_key(text: str) -> str:
    """Sites differ in how they spell a heading's anchor, but agree on its letters."""
    return re.sub(r"[\W_]", "", text.lower())


def slug_of(title: str) -> str:
    """As GitHub spells its anchor."""
    return re.sub(r"[^\w -]", "", re.sub(r"<!--.*?-->", "", title.lower())).replace(" ", "-")


@lru_cache(maxsize=2048)
def _titles_of(file: CodeFile) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for title in format_of(file.path).anchors(file.whole_text.split("\n")):
        found.setdefault(anchor_key(title), []).append(title)
    return found


def anchors_of(file: CodeFile) -> dict[str, str]:
    return {key: titles[-1] for key, titles in _titles_of(file).items()}


def _has_anchor(page: CodeFile, name: str, *, is_built: bool) -> bool:
    """A forge forgives capitals. A site that `is_built` from the page does not."""
    titles = _titles_of(page).get(anchor_key(name), ())
    if not titles or any(name == slug_of(title) for title in titles):
        return bool(titles)
    if " " in name and name in titles:
        return True  # as a wiki spells it
    if re.search(rf"""(?:=["']?|\{{:? ?#|\n\(|\.\. +_`?){re.escape(name)}(?![\w-])""", page.whole_text):
        return True  # it is given by hand
    if page.path.endswith(".md") and re.search("[ ./A-Z]" if is_built else "[ ./]", name):
        return False
    return any(_may_spell(title, name) for title in titles)


def _is_built(view: RepoView, page: str) -> bool:
    return "/docs/" in f"/{page}" and (_has_a_site(view, "mkdocs") or _has_a_site(view, "docusaurus"))


def _may_spell(title: str, name: str) -> bool:
    """Sites differ over punctuation, but all put a hyphen between words, and none within a word."""
    if "_" not in title and re.search(r"[a-z]_[a-z]", name):
        return False
    words = (re.findall(r"[a-z\d]+", word) for word in re.split(r"[\s-]+", title.lower()))
    pattern = r"[\W_]+".join(r"[\W_]*".join(parts) for parts in words if parts)
    is_plain = title.isascii() and not re.search(r"[<&{\\]", title)
    return not is_plain or bool(re.fullmatch(rf"[\W_]*{pattern}[\W_]*", name.lower()))


class Anchors(Rule):
    """The owner is the link's page. Empty means the doc itself."""

    is_relative = True

    def subject(self, mention: Mention) -> str:
        return f"heading {mention.owner}#{mention.name}"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        page = link_target(view, doc, mention.owner)
        is_there = page.endswith(DOC_SUFFIXES) and _has_anchor(
            view.file(page), mention.name, is_built="/docs/" in f"/{page}"
        )
        return page if is_there else ""

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        page = link_target(view, doc, mention.owner)
        if not page.endswith(DOC_SUFFIXES):
            return True
        # A site serves a page as a folder, so a link to a folder above it may end one level lower.
        as_served = mention._replace(owner=mention.owner.removeprefix("../") or "./")
        if re.fullmatch(r"(\.\./)+", mention.owner) and self.declarer(view, as_served, doc):
            return True
        file, is_built = view.file(page), _is_built(view, page)
        names = [mention.name, re.sub(r"[-_]\d+$", "", mention.name)]
        if is_built and re.search(r"separator: .?_", view.file("mkdocs.yml").text):
            names.append(mention.name.replace("_", "-"))
        return any(_has_anchor(file, name, is_built=is_built) for name in names) or bool(
            _TAKES_IN_TEXT.search(file.whole_text)
        )


class Labels(Rule):
    noun = "label"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        return next(self._holders(view, mention.name), "")

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        return any(self._holders(view, mention.name)) or any(
            f.has(mention.name) for f in view.files_with(mention.name, Part.CODE, Part.ASIDE)
        )

    def _holders(self, view: RepoView, name: str) -> Iterator[str]:
        return (page.path for page in pages(view) if name.lower() in labels_of(page))


def pages_that_link_beside(view: RepoView, doc: str, link: str) -> Iterator[str]:
    """To any missing page of a folder with the name of this link's, in the doc's part of the repository."""
    folder, site = posixpath.basename(posixpath.dirname(link)), doc.partition("/")[0] + "/"
    beside = re.compile(rf"\]\(((?:[\w./-]*/)?{re.escape(folder)}/[\w.-]+\.mdx?)")
    for page in pages(view) if link.endswith(DOC_SUFFIXES) and folder.strip(".") else ():
        links = beside.findall(page.whole_text) if page.path.startswith(site) else ()
        if any(not link_target(view, page.path, each) for each in links):
            yield page.path


def are_many(linking: Iterator[str]) -> bool:
    """So many pages would not go on linking to what their site lacks."""
    return len(list(islice(linking, _MANY_PAGES))) == _MANY_PAGES


def pages(view: RepoView) -> Iterator[CodeFile]:
    return map(view.file, view.named("page", _is_page))


@lru_cache(maxsize=2048)
def labels_of(page: CodeFile) -> set[str]:
    return {one_line("".join(label)).lower() for label in _LABEL.findall(page.whole_text)}
