"""Paths, links, anchors and labels."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from ctx_tui.state.code.resolve import is_test_path
from ctx_tui.state.docs.names.code_file import CodeFile, Part
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import Rule, first_with
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.markup.formats import DOC_SUFFIXES, format_of
from ctx_tui.state.repo.tree import normalise

# Any project has these, so in a guide the name is as likely to mean the reader's own.
COMMON_FILES = re.compile(
    r"(?i)setup\.(py|cfg)|manifest\.in|requirements.*\.txt|pyproject\.toml|tox\.ini"
    r"|package(-lock)?\.json|yarn\.lock|tsconfig\.json|cargo\.toml|go\.mod|pom\.xml"
    r"|\w+file|docker-compose\.ya?ml|\.[\w.-]+|(index|main|app|config)\.\w+"
)
_READERS_OWN = re.compile(
    r"(?i)(src/|lib/|tests?/|app/)?"
    r"((server|client|utils?|settings|models|cli|lib|types|main|index|app|test\w*)\.\w+)?"
    r"|\.[\w-]+/.*|(agents|claude|readme|changelog|skill)\.md|[\w.-]+\.config\.\w+|[\w-]+/|.*\.lock[b]?"
)
_FOR_CONTRIBUTORS = re.compile(
    r"(?i)contribut|develop|hacking|architect|maintain|releas|internals"
    r"|agents\.md|claude\.md|gemini\.md|crush\.md|^\.|/dev/"
)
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


def _folders_above(doc: str) -> list[str]:
    """Nearest first, down to the root."""
    parts = doc.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def _under(folder: str, path: str) -> str:
    clean = normalise(posixpath.join(folder, path.lstrip("/")) or ".")
    return clean if clean and clean != "." else ""


class Paths(Rule):
    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        name = mention.name.removeprefix("./")
        is_common = COMMON_FILES.fullmatch(name) or _READERS_OWN.fullmatch(name)
        is_guide = not _FOR_CONTRIBUTORS.search(doc)
        if (is_common and is_guide and "/" in doc) or (
            mention.is_example and (is_common or "/" not in mention.name)
        ):
            return ""
        places = (_under(folder, mention.name) for folder in ("", *_folders_above(doc)))
        if found := next((path for path in places if path and view.exists(path)), ""):
            return found
        matches = [] if is_common and is_guide else view.ending_in(name.rstrip("/"))
        is_ours = len(matches) == 1 and (
            "/" in name.rstrip("/") or not (is_guide and is_test_path(matches[0]))
        )
        return matches[0] if is_ours and not mention.is_example else ""

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        """A name that the code still spells is a file that the product reads or makes."""
        name = re.sub(r"^(\.*/)+", "", mention.name).rstrip("/")
        places = (_under(folder, mention.name) for folder in _folders_above(doc))
        if any(path and view.exists(path) for path in places):
            return True
        is_anchored = "/" in name and name.partition("/")[0] in view.listing.folders
        if not is_anchored and view.ending_in(name):
            return True
        return bool(
            first_with(
                view.files_with(name),
                [name],
                lambda use: (
                    use.before[-1:] in "\"'`/" and use.after[:1] in "\"'`" and "import" not in use.before
                ),
            )
            and not (is_anchored and name[0] != ".")
        )


def link_target(view: RepoView, doc: str, link: str) -> str:
    """As a forge reads it, or as a site does that drops suffixes and has a root of its own."""
    folders = _folders_above(doc)
    bases = (
        [
            *folders[::-1],
            *(f"{f}/{name}".lstrip("/") for f in folders for name in ("public", "static", "content")),
        ]
        if link.startswith("/")
        else [folders[0], posixpath.splitext(doc)[0], ""]
    )
    bare = link.rstrip("/").removesuffix(".html")
    for base in bases:
        path = _under(base, bare) if link else doc
        pages = (path + ending for ending in (*_PAGE_ENDINGS, ".html")) if path else ()
        if found := next((page for page in pages if view.is_file(page)), ""):
            return found
    return next((path for base in bases if (path := _under(base, bare)) and view.exists(path)), "")


class Links(Rule):
    """With an owner, a URL into that repository, and the name is the path from its root."""

    noun = "link target"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        if mention.owner:
            return (
                mention.name if view.exists(mention.name) and _is_this_repository(view, mention.owner) else ""
            )
        return link_target(view, doc, mention.name)

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        if mention.owner:
            return view.exists(mention.name)
        return bool(link_target(view, doc, mention.name)) or _is_redirected(view, mention.name)


def _is_this_repository(view: RepoView, slug: str) -> bool:
    manifests = view.named(
        "root",
        lambda path: (
            "/" not in path and path.endswith((".toml", ".json", ".mod", ".yml", ".cfg", "setup.py"))
        ),
    )
    return any(
        re.search(rf"(?i)github\.com[/:]{re.escape(slug)}(?![\w-])", view.file(path).whole_text)
        for path in manifests
    )


def _is_redirected(view: RepoView, link: str) -> bool:
    page = re.sub(r"^(\.*/)+|\.\w+$|/$", "", link)
    sites = view.named(
        "site",
        lambda path: re.search(r"(docs|mint|vercel)\.json$|mkdocs\.ya?ml$|redirects?\b|netlify\.toml$", path),
    )
    return any(
        page in view.file(path).whole_text.partition("redirect")[2] for path in sites
    ) and not link.endswith(DOC_SUFFIXES)


def anchor_key(text: str) -> str:
    """Sites differ in how they spell a heading's anchor, but agree on its letters."""
    return re.sub(r"[\W_]", "", text.lower())


@lru_cache(maxsize=2048)
def anchors_of(file: CodeFile) -> dict[str, str]:
    titles = format_of(file.path).anchors(file.whole_text.split("\n"))
    return {anchor_key(title): title for title in titles}


class Anchors(Rule):
    """The owner is the link's page. Empty means the doc itself."""

    def subject(self, mention: Mention) -> str:
        return f"heading {mention.owner}#{mention.name}"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        page = link_target(view, doc, mention.owner)
        return (
            page
            if page.endswith(DOC_SUFFIXES) and anchor_key(mention.name) in anchors_of(view.file(page))
            else ""
        )

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        page = link_target(view, doc, mention.owner)
        if not page.endswith(DOC_SUFFIXES):
            return True
        file = view.file(page)
        keys = (anchor_key(mention.name), anchor_key(re.sub(r"[-_]\d+$", "", mention.name)))
        takes_in_text = re.search(
            r"(?m)^\s*(?:--8<--|::: \w+\.|\{\{#include|\{%|\{!"
            r"|.*(?:\{include\}|include::)|import \w+ from .*\.mdx?)",
            file.whole_text,
        )
        return any(key in anchors_of(file) for key in keys) or bool(takes_in_text)


class Labels(Rule):
    noun = "label"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        return next(self._holders(view, mention.name), "")

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        return any(self._holders(view, mention.name)) or any(
            f.has(mention.name) for f in view.files_with(mention.name, Part.CODE, Part.ASIDE)
        )

    def _holders(self, view: RepoView, name: str) -> Iterator[str]:
        for path in view.named("page", lambda path: path.endswith((".rst", ".md"))):
            text = view.file(path).whole_text
            if f".. _{name}:" in text or f"({name})=" in text or f".. _`{name}`:" in text:
                yield path
