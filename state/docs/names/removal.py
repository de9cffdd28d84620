"""The commit that removed a name, and what took its place."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice

from ctx_tui.state.docs.finding import PATH_KINDS, VALUE_KINDS, NameKind, StaleName
from ctx_tui.state.docs.names.anchors import anchor_key, anchors_of, slug_of
from ctx_tui.state.docs.names.code_file import CodeFile
from ctx_tui.state.docs.names.declarations import is_definition
from ctx_tui.state.docs.names.lineage import Lineage
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import first_with, spellings_of, words_of
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.sites import route_after_move, split_root_alias
from ctx_tui.state.docs.names.views import OldFiles, Present, RepoView, is_searched, key_words
from ctx_tui.state.markup.formats import format_of
from ctx_tui.state.repo.commits import Commit
from ctx_tui.state.repo.merge import Hunk, hunks

RENAMES_FOLLOWED = 6

_FILES_COMPARED = 12
_LONGEST_COMPARED = 400_000
"""In characters. A longer file is generated, and takes seconds."""


@dataclass(frozen=True)
class Removal:
    step: int
    """One past the last if it is not committed."""
    source: str
    """The file that declared the name until then."""


class Tracer:
    def __init__(
        self, now: Present, old: OldFiles, doc: str, lineage: Lineage, entry: tuple[int, str]
    ) -> None:
        """`entry` is the step at which the doc gained the name, and the doc's path then."""
        self.now, self.old, self._timeline = now, old, old.timeline
        self.doc, self._lineage, self._entry = doc, lineage, entry

    def finding(self, mention: Mention, removal: Removal) -> StaleName:
        """Without its place in the doc."""
        (successor, is_sure), commit = self.successor(mention, removal), self.commit(mention, removal)
        has_moved = mention.kind is NameKind.MEMBER and "." in successor
        is_whole = (
            has_moved and mention.written == f"{mention.owner}.{mention.name}" and not mention.is_example
        )
        return StaleName(
            doc=self.doc,
            line=0,
            columns=(),
            text="",
            context="",
            kind=mention.kind,
            name=mention.written if is_whole else mention.name,
            subject=RULE_OF[mention.kind].subject(mention),
            source=removal.source,
            commit=commit.id if commit else "",
            commit_subject=commit.subject if commit else "",
            successor=successor,
            rewrite=successor if is_sure or is_whole else "",
        )

    def has_lasted(self, removal: Removal) -> bool:
        """Whether the file that had the name is still here, wherever it has moved."""
        steps, path = range(self._timeline.last + 1), removal.source
        lost = bisect_left(steps, True, removal.step, key=lambda n: not self.old.at(n).exists(path))
        return bool(self._moved_path(path, lost))

    def doc_at(self, step: int) -> str:
        if step > self._timeline.last:
            return self.doc
        has_begun = self._lineage.versions and step >= self._lineage.versions[0][0]
        return self._lineage.path_at(step) if has_begun and step > self._entry[0] else self._entry[1]

    def removal(self, mention: Mention, step: int, source: str) -> Removal:
        """`source` declares the name at `step`. The declaration is followed from file to file."""
        last = self._timeline.last
        while True:
            lost = bisect_left(
                range(last + 1), True, step + 1, key=lambda n: not self._declarer(mention, n, source)
            )
            holder = self._declarer(mention, lost - 1, source) or source
            if holder == source or lost > last or lost - 1 == step:
                return Removal(lost, holder)
            step, source = lost - 1, holder

    def commit(self, mention: Mention, removal: Removal) -> Commit | None:
        """Within a merge, the commit of the branch that did it."""
        if removal.step > self._timeline.last:
            return None
        word = "" if mention.kind in PATH_KINDS else mention.name.lstrip("-")
        return self._timeline.commit_that_changed(removal.step, removal.source, word)

    def successor(self, mention: Mention, removal: Removal) -> tuple[str, bool]:
        """And whether it can be written in place of the name."""
        if mention.kind is NameKind.DRAWN:
            return self._moved_path(removal.source, removal.step), False
        if mention.kind in PATH_KINDS:
            path = self._moved_path(removal.source, removal.step)
            return (self._respelled(mention, removal.source, path), True) if path else ("", False)
        if mention.kind is NameKind.IMPORT and not mention.owner:
            return self._moved_module(removal), True
        rule, old_name = RULE_OF[mention.kind], mention.name
        if stated := rule.successor(self.now, mention, self.doc):
            return stated, mention.kind in VALUE_KINDS
        for _ in range(0 if mention.kind in VALUE_KINDS else RENAMES_FOLLOWED):
            name = (
                self._heading(mention, removal)
                if mention.kind is NameKind.ANCHOR
                else self._renamed(mention, removal)
            )
            mention = mention._replace(name=name)
            if not name or rule.declarer(self.now, mention, self.doc):
                return ("", False) if name and self._has_a_rival(mention, old_name) else (name, True)
            if removal.step > self._timeline.last:
                break
            removal = self.removal(
                mention, removal.step, self._declarer(mention, removal.step, removal.source)
            )
        return "", False

    def _has_a_rival(self, heir: Mention, old_name: str) -> bool:
        """The doc gave a symbol no owner, and may mean another definition whose name is as like the old."""
        if heir.kind is not NameKind.SYMBOL:
            return False
        bar = max(_likeness(heir.name, old_name), 0.85)
        alike = re.compile(rf"\b{re.escape(old_name[:4])}\w*")
        for file in islice(self.now.files_with(heir.name), _FILES_COMPARED):
            words = set(alike.findall(file.text)) - {heir.name}
            if first_with([file], (w for w in words if _likeness(w, old_name) >= bar), is_definition):
                return True
        return False

    def view(self, step: int, source: str) -> RepoView:
        return self.old.at(step, [source]) if step <= self._timeline.last else self.now

    def _declarer(self, mention: Mention, step: int, source: str) -> str:
        return RULE_OF[mention.kind].declarer(self.view(step, source), mention, self.doc_at(step))

    def renames(self, step: int) -> dict[str, str]:
        return self._timeline.renames(step) if step <= self._timeline.last else self.now.renames()

    def _moved_path(self, path: str, step: int) -> str:
        for _ in range(RENAMES_FOLLOWED):
            if self.now.exists(path):
                return path
            inside = list(self.old.at(step - 1).files_under(path))
            path = _moved_folder(path, inside, self.renames(step)) if inside else self._moved_file(path, step)
            if not path or step > self._timeline.last:
                break
            later = range(self._timeline.last + 1)
            step = bisect_left(later, True, step + 1, key=lambda n: not self.old.at(n).exists(path))
        return path if path and self.now.exists(path) else ""

    def _moved_file(self, path: str, step: int) -> str:
        """The same module as a folder or in a sister language, or else by Git's view."""
        stem, before, after = posixpath.splitext(path)[0], self.old.at(step - 1), self.view(step, path)
        heirs = [
            other
            for name in (posixpath.basename(stem), "mod", "index", "__init__")
            for other in after.listing.by_stem.get(name, ())
            if posixpath.splitext(other)[0] in (stem, f"{stem}/{name}")
            and after.is_file(other)
            and not before.is_file(other)
        ]
        if len(heirs) == 1:
            return heirs[0]
        namesakes = after.ending_in(posixpath.basename(path))
        recased = (other for other in namesakes if other.lower() == path.lower())
        return self.renames(step).get(path) or next(recased, "")

    def _respelled(self, mention: Mention, old: str, new: str) -> str:
        """In the way that the doc wrote the old one."""
        name, folder = mention.name, posixpath.dirname(self.doc)
        ending = "/" if name.endswith("/") else ""
        if mention.kind is NameKind.LINK and not mention.owner:
            alias, route = split_root_alias(name)
            if route.startswith("/"):
                return alias + moved if (moved := route_after_move(route, old, new)) else ""
            if posixpath.basename(name.rstrip("/")) == posixpath.basename(posixpath.dirname(old)) and (
                posixpath.basename(old) == posixpath.basename(new)
            ):  # a link to a folder, which its front page stood for
                old, new = posixpath.dirname(old), posixpath.dirname(new)
            is_page = posixpath.splitext(name.rstrip("/"))[1] != posixpath.splitext(old)[1]
            path = posixpath.relpath(new, folder or ".")
            lead = "./" if name.startswith("./") and new.startswith(folder) else ""
            ending = ".html" if is_page and name.endswith(".html") else ending
            return "./" if path == "." else lead + (posixpath.splitext(path)[0] if is_page else path) + ending
        if name.startswith("../"):
            return posixpath.relpath(new, folder or ".") + ending
        tail = name.removeprefix("./").strip("/")
        root, lead = old.removesuffix(tail), name[: name.index(tail)]
        return lead + new.removeprefix(root) + ending if new.startswith(root) else new + ending

    def _moved_module(self, removal: Removal) -> str:
        path = self._moved_path(removal.source, removal.step)
        root = posixpath.dirname(path)
        while root and self.now.is_file(f"{root}/__init__.py"):
            root = posixpath.dirname(root)
        module = path[len(root) :].strip("/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return module if path.endswith(".py") and root != posixpath.dirname(path) else ""

    def _heading(self, mention: Mention, removal: Removal) -> str:
        """The one heading that stands where the old one did, if the two are alike or head the same text."""
        before, after = (
            self.view(step, "").file(removal.source) for step in (removal.step - 1, removal.step)
        )
        old, new = (list(anchors_of(page).values()) for page in (before, after))
        for hunk in hunks(old, new):
            gone, come = old[hunk.start : hunk.stop], new[hunk.first : hunk.last]
            for title, other in zip(gone, come, strict=True) if len(gone) == len(come) else ():
                if anchor_key(title) == anchor_key(mention.name):
                    if _likeness(title, other) >= 0.5:
                        return slug_of(other)
                    text = _text_under(title, before)
                    return slug_of(other) if text and text == _text_under(other, after) else ""
        return ""

    def _users(self, step: int, name: str) -> list[str]:
        """The files that the step changed, and that may have had the name until then."""
        if step > self._timeline.last:
            return sorted(filter(is_searched, self.now.changed()))
        return self.old.changed_with(key_words(name)[0], step, before=True)

    def _renamed(self, mention: Mention, removal: Removal) -> str:
        """The new name that the removing change wrote where the old one stood."""
        step, source, bare = removal.step, removal.source, mention.name.lstrip("-")
        before, after, renames = self.view(step - 1, source), self.view(step, source), self.renames(step)
        users = (p for p in self._users(step, bare) if p != source and bare in before.file(p).whole_text)
        votes: Counter[str] = Counter()
        for path, _ in zip((source, *users), range(_FILES_COMPARED), strict=False):
            old, new = before.file(path), after.file(renames.get(path, path))
            for spelling in spellings_of(bare) if mention.kind in _RESPELLED else [bare]:
                for word, weight in _replacements(spelling, old, new):
                    heir = word if spelling == bare else _in_style(word, bare)
                    votes[mention.name.removesuffix(bare) + heir] += weight
        heirs = [
            name
            for name, weight in votes.most_common(3)
            if weight + 2 * (_likeness(name, mention.name) >= 0.6) >= 3
            and not _are_opposites(name, mention.name)
            and self._declarer(mention._replace(name=name), step, source)
            and not self._declarer(mention._replace(name=name), step - 1, source)
        ]
        if heirs and mention.kind is NameKind.SYMBOL:  # a neighbour in a list is no heir
            whole, rule = self.old.at(step - 1), RULE_OF[mention.kind]
            heirs = [name for name in heirs if not rule.declarer(whole, mention._replace(name=name), "")]
        return heirs[0] if len(heirs) == 1 else ""


_OPPOSITES = ("no", "allowlist denylist", "allow deny", "exclude include", "disable enable", "max min")
"""The words in which such names differ."""
_RESPELLED = (NameKind.FLAG, NameKind.COMMAND, NameKind.KEY, NameKind.VARIABLE)


def _are_opposites(one: str, other: str) -> bool:
    return " ".join(sorted(set(words_of(one)) ^ set(words_of(other)))) in _OPPOSITES


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _text_under(title: str, page: CodeFile) -> str:
    lines = page.whole_text.split("\n")
    headings = format_of(page.path).headings(lines)
    for place, heading in enumerate(headings):
        if anchor_key(heading.title) == anchor_key(title):
            stop = next((later.start - 1 for later in headings[place + 1 :]), None)
            return "\n".join(lines[heading.end : stop]).strip()
    return ""


def _in_style(name: str, model: str) -> str:
    """The code may spell `--dry-run` as `dry_run`."""
    words = words_of(name)
    if model.isupper():
        return "_".join(words).upper()
    if model != model.lower():
        return words[0] + "".join(word.title() for word in words[1:]) if words else name
    return ("_" if "_" in model else "-").join(words)


@lru_cache(maxsize=256)
def _compared(before: CodeFile, after: CodeFile) -> tuple[list[str], list[str], list[Hunk]]:
    old, new = before.text.split("\n"), after.text.split("\n")
    return old, new, hunks(old, new)


def _replacements(name: str, before: CodeFile, after: CodeFile) -> Iterator[tuple[str, int]]:
    """Words that stand where `name` did. One weighs more if its line and the next are otherwise the same."""
    if len(before.whole_text) > _LONGEST_COMPARED or name not in before.text or not after.has_text:
        return
    old, new, changes = _compared(before, after)
    word = r"([\w:.-]+)" if re.search(r"[:.-]", name) else r"(\w+(?:[:-]\w+)*)"
    for hunk in changes:
        for index in range(hunk.start, hunk.stop):
            found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", old[index]) if name in old[index] else None
            if found is None:
                continue
            head, tail = old[index][: found.start()], old[index][found.end() :]
            shape = re.compile(re.escape(head) + word + re.escape(tail[:1]) + ("" if tail else "$"))
            lost, gained = (sum(bool(shape.match(line)) for line in lines) for lines in (old, new))
            is_cut_from_a_list = lost > gained + 1
            for place in range(hunk.first, min(hunk.last, hunk.first + 300)):
                if (match := shape.match(new[place])) and match[1] != name:
                    is_whole = new[place] == head + match[1] + tail
                    reach = 2 if _likeness(match[1], name) >= 0.5 else 4
                    goes_on = is_whole and old[index + 1 : index + reach] == new[place + 1 : place + reach]
                    is_plain = goes_on and len(tail + old[index + 1][:99].strip()) > 8
                    if (is_whole and not is_cut_from_a_list) or _likeness(match[1], name) >= 0.6:
                        is_sure = is_plain or _is_only_renamed(name, match[1], before, after)
                        yield match[1], 3 if is_sure else 1


@lru_cache(maxsize=256)
def _is_only_renamed(name: str, heir: str, before: CodeFile, after: CodeFile) -> bool:
    """Nothing else in the file changed. A name that stood there just once may have been swapped."""
    between = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", before.text)
    return len(between) > 2 and heir.join(between) == after.text


def _moved_folder(folder: str, inside: list[str], renames: dict[str, str]) -> str:
    """Where most of its files went, keeping their names."""
    moved = ((path[len(folder) :], renames[path]) for path in inside if path in renames)
    homes = Counter(new.removesuffix(tail) for tail, new in moved if new.endswith(tail))
    return next((home for home, files in homes.most_common(1) if files * 2 > len(inside)), "")
