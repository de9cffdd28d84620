"""Anchors and labels that did not work even when they were written."""

import posixpath
import re
from collections import Counter
from difflib import get_close_matches

from ctx_tui.state.docs.names.anchors import anchor_key, anchors_of, labels_of, slug_of
from ctx_tui.state.docs.names.code_file import CodeFile
from ctx_tui.state.docs.names.links import link_target
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import Stray
from ctx_tui.state.docs.names.sites import pages, sphinx_settings_of
from ctx_tui.state.docs.names.stray_links import is_alike, is_read_elsewhere, is_spelled_in_code
from ctx_tui.state.docs.names.views import RepoView
from ctx_tui.state.repo.text import one_line

_MAKES_ANCHORS = re.compile(r"(?m)^[ \t]*(?:\{\{|<[A-Z]\w* ?/>|import .* from .@site|```\{)")
_MAY_HAVE_AN_ANCHOR = re.compile(
    r"(?m)^.*<h\d\b[^<]*\n[^<]*|^.*(?:<(?:[A-Z]\w*|h\d|dt|summary)\b|\{/\* #).*|^[ \t*+\d.-]+#+ .*|^title:.*"
)
_MARKED_HEADING = re.compile(r"(?m)^#+ .*(?:<a |\]$).*")
_BUILT_IN = re.compile(
    r"(?i)top|readme|content|toc|L\d+(-L?\d+)?|(fn|footnote|user-content|repo-content).*|.*-(ov-file|of-content)"
)
_MAY_HOLD_LABELS = re.compile(r"\.(py|inc|txt)$")
_SPHINX_OWN = ("genindex", "modindex", "py-modindex", "search")


def stray_anchor(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """It may mean the one heading that is spelled much the same."""
    if mention.owner == "/" or is_read_elsewhere(view, mention, doc):
        return None
    page, key = view.file(link_target(view, doc, mention.owner)), anchor_key(mention.name)
    titles = anchors_of(page)
    if key in titles:
        return None if f"[{mention.name}]\n" in page.whole_text else Stray(page.path, slug_of(titles[key]))
    if _is_given_by_hand(view, mention, page):
        return None
    if len(alike := [other for other in titles if is_alike(key, other)]) == 1:
        title = titles[alike[0]]
        words, others = (Counter(re.findall(r"[^\W_]+", text.lower())) for text in (mention.name, title))
        is_meant = (len(words) > 1 and words <= others) or abs(len(key) - len(alike[0])) <= 2
        return Stray(page.path, slug_of(title) if is_meant else "")
    is_plain = page.path.endswith((".md", ".mdx")) and not _MAKES_ANCHORS.search(page.whole_text)
    # Sites spell the anchors of other alphabets in many ways, and make more from components and terms.
    in_markup = (anchor_key(line) for line in _MAY_HAVE_AN_ANCHOR.findall(page.whole_text))
    if not (is_plain and titles and "".join(titles).isascii()) or any(key in line for line in in_markup):
        return None
    beside = (path for path in view.listing.by_folder.get(posixpath.dirname(doc), ()) if "/" in path)
    if not mention.owner and any(key in anchors_of(view.file(p)) for p in beside if p.endswith(".md")):
        return None  # a site may join a folder's pages into one
    name = re.escape(mention.name)
    if re.search(rf'href="#{name}" title=|\[[^\w\]]+\]\(#{name} ["\']', page.whole_text):
        return None  # a badge, which is there for its tooltip
    is_a_heading = re.fullmatch(r"[A-Za-z][\w-]+", mention.name) and not _BUILT_IN.fullmatch(mention.name)
    return Stray(page.path) if is_a_heading and not is_spelled_in_code(view, mention.name) else None


def _is_given_by_hand(view: RepoView, mention: Mention, page: CodeFile) -> bool:
    """Sites have many ways to name a place: a heading's markup, a marker in the page, or a label of MyST."""
    name, key = mention.name, anchor_key(mention.name)
    if any(key in anchor_key(line) for line in _MARKED_HEADING.findall(page.whole_text)):
        return True
    if re.search(r"[-_]", name) and re.search(
        rf"(?<!\])[\[($]{re.escape(name)}[\])$](?![(\[:])", page.whole_text
    ):
        return True
    return not mention.owner and any(name.lower() in labels_of(other) for other in pages(view))


def stray_label(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """Where an extension may lend labels, only one that is much like a label of ours counts."""
    configs = sphinx_settings_of(view, doc)
    if not configs or ":" in mention.name or mention.name in _SPHINX_OWN:
        return None
    homes = {label: page.path for page in pages(view) for label in labels_of(page)}
    if "autosectionlabel" in configs[0].text or one_line(mention.name).lower() in homes:
        return None
    others = map(view.file, view.named("labelled", _MAY_HOLD_LABELS.search))
    if any(f"_{mention.name}:" in file.whole_text for file in others):
        return None
    alike = get_close_matches(mention.name.lower(), homes, 2, 0.85)
    if alike and homes[alike[0]].startswith(posixpath.dirname(configs[0].path)):
        return Stray(homes[alike[0]], "" if alike[1:] else alike[0])
    return None if "intersphinx" in configs[0].text else Stray(configs[0].path)
