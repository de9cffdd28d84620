"""Where the generators of sites serve a page."""

import posixpath
import re
from collections.abc import Iterator

from ctx_tui.state.docs.names.code_file import CodeFile
from ctx_tui.state.docs.names.places import folders_above, tail_of
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.markup.formats import DOC_SUFFIXES

_ASSETS = re.compile(r"(?:^|/)(?:public|static|assets)/")
_SITE_SETTINGS = re.compile(
    r"(docs|mint|vercel)\.json$|mkdocs\.ya?ml$|redirects?\b|netlify\.toml$|(docusaurus|astro|next)\.config\.\w+$"
)
_ROOT_ALIAS = re.compile(r"(?:@(?:site|source)?|~~?)(?=/)")
_BUILT_PAGE = re.compile(r"/(routes|pages|app)/.*\.(mdx?|[jt]sx?|svelte|html)$")


def _is_page(path: str) -> bool:
    return path.endswith(DOC_SUFFIXES)


def pages(view: RepoView) -> Iterator[CodeFile]:
    return map(view.file, view.named("page", _is_page))


def has_a_site(view: RepoView, maker: str) -> bool:
    return any(maker in path for path in view.named("site", _SITE_SETTINGS.search))


def book_of(view: RepoView, doc: str) -> str | None:
    """The folder of the mdBook that the doc lies in."""
    return next((f for f in folders_above(doc) if view.is_file(posixpath.join(f, "book.toml"))), None)


def sphinx_settings_of(view: RepoView, doc: str) -> list[CodeFile]:
    """Each `conf.py` in a folder above the doc."""
    paths = (path for path in view.ending_in("conf.py") if doc.startswith(path.removesuffix("conf.py")))
    return list(map(view.file, paths))


def is_a_root_of_links(view: RepoView, folder: str, link: str) -> bool:
    """In docsify every link starts from the site's root. Docusaurus tries its folder of docs too."""
    if posixpath.basename(folder) == "docs" and link[:1] != "." and has_a_site(view, "docusaurus"):
        return True
    front = posixpath.join(folder, "index.html")
    return view.is_file(front) and "docsify" in view.file(front).whole_text


def split_root_alias(link: str) -> tuple[str, str]:
    """The name that Zola, Docusaurus, VuePress or Nuxt gives a site's root, if any, and the rest."""
    alias = _ROOT_ALIAS.match(link)
    return (alias[0], link[alias.end() :]) if alias else ("", link)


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


def is_served_otherwise(view: RepoView, doc: str, link: str) -> bool:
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
    listed = re.compile(rf" ((?:\S+/)?{re.escape(tail_of(link))})\s")
    sites = map(view.file, view.named("site", _SITE_SETTINGS.search) if link.endswith(".md") else ())
    menus = (site for site in sites if "plugins:" in site.whole_text)
    return [menu.path for menu in menus if not all(map(view.ending_in, listed.findall(menu.whole_text)))]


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


def _frontmatter(file: CodeFile) -> str:
    text = file.whole_text[:2000]
    return text[3:].partition("\n---")[0] if text.startswith("---") else ""
