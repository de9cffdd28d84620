"""Anchors of headings, and labels."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ctx_tui.state.docs.names.code_file import CodeFile, Part
from ctx_tui.state.docs.names.links import link_target
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import Rule
from ctx_tui.state.docs.names.sites import has_a_site, pages
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.markup.formats import DOC_SUFFIXES, format_of
from ctx_tui.state.repo.text import one_line

_TAKES_IN_TEXT = re.compile(
    r"(?m)^[ \t]*(?:--8<--|::: \w+[.-]|\{\{#include|<!-- ?@?include|\{%-? ?(?!raw|end|if|else|for)\w|\{!"
    r"|import \w+ from .*\.mdx?)|\{include\}|include::"
)
_LABEL = re.compile(r"\.\. +_`?([^:`\n]+)`?:|\(([^()\n]+)\)=|:(?:name|label): (.+)|\{#([^\s}]+)")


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
    return "/docs/" in f"/{page}" and (has_a_site(view, "mkdocs") or has_a_site(view, "docusaurus"))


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
        if not page.endswith(DOC_SUFFIXES) or format_of(page).passages is None:
            return True
        # A site serves a page as a folder, so a link to a folder above it may end one level lower.
        as_served = mention._replace(owner=mention.owner.removeprefix("../") or "./")
        may_end_lower = re.fullmatch(r"(\.\./)+", mention.owner) and not doc.endswith("README.md")
        if may_end_lower and self.declarer(view, as_served, doc):
            return True
        file, is_built = view.file(page), _is_built(view, page)
        if "." in mention.name and ".. auto" in file.whole_text:
            return True  # autodoc gives each object one
        names = [mention.name, re.sub(r"[-_]\d+$", "", mention.name)]
        if is_built and re.search(r"separator: .?_", view.file("mkdocs.yml").text):
            names.append(mention.name.replace("_", "-"))
        return any(_has_anchor(file, name, is_built=is_built) for name in names) or bool(
            _TAKES_IN_TEXT.search(file.whole_text)
        )


@lru_cache(maxsize=2048)
def labels_of(page: CodeFile) -> set[str]:
    return {one_line("".join(label)).lower() for label in _LABEL.findall(page.whole_text)}


class Labels(Rule):
    noun = "label"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        return next(self._holders(view, mention.name), "")

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        if mention.name.startswith("sphx_glr_"):
            return True  # Sphinx-Gallery makes it
        return any(self._holders(view, mention.name)) or any(
            f.has(mention.name) for f in view.files_with(mention.name, Part.CODE, Part.ASIDE)
        )

    def _holders(self, view: RepoView, name: str) -> Iterator[str]:
        return (page.path for page in pages(view) if name.lower() in labels_of(page))
