"""Signs that a name which left our code still means something: a library's, the reader's, another repo's."""

import posixpath
import re
import sys
from datetime import datetime, timedelta

from ctx_tui.state.code.manifests import PROJECT_FILES
from ctx_tui.state.code.resolve import is_test_path
from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.code_file import Part, Use, part_of
from ctx_tui.state.docs.names.declarations import is_definition, is_field
from ctx_tui.state.docs.names.links import are_many, pages_that_link_beside
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import (
    COMMON_FILES,
    FOR_CONTRIBUTORS,
    folders_above,
    may_be_the_readers_file,
)
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.removal import Removal, Tracer
from ctx_tui.state.docs.names.rule import first_with, is_distinctive, spellings_of
from ctx_tui.state.docs.names.sites import menus_with, sphinx_settings_of
from ctx_tui.state.docs.names.symbols import module_files

_STRINGS = (NameKind.KEY, NameKind.VARIABLE)
_UNOWNED = (NameKind.SYMBOL, NameKind.KEY)
_BARE = (*_UNOWNED, NameKind.VARIABLE)
_WORDS = (*_BARE, NameKind.MEMBER, NameKind.PARAMETER, NameKind.FLAG)
_CHORES = re.compile(r"(scripts|hack|evals)/|(?i:nox|grunt|gulp)file\.")
"""What only these declared was no part of the product."""
_GO_IMPORT = re.compile(r'(?m)^(?:import |\t)(?:\w+ )?"(\w+\.\w+/[\w./-]+)"$')
_LONG_AGO, _MANY_EDITS = timedelta(days=3 * 365), 15


class Afterlife:
    def __init__(self, tracer: Tracer, mention: Mention, removal: Removal) -> None:
        self._tracer, self._mention, self._removal = tracer, mention, removal
        self._now, self._old, self._doc = tracer.now, tracer.old, tracer.doc
        self._is_guide = not FOR_CONTRIBUTORS.search(self._doc)
        self._is_committed = removal.step <= self._old.timeline.last

    def is_likely(self, successor: str, is_listed: bool) -> bool:
        """It `is_listed` if it stands in a list of names that we still have."""
        kind = self._mention.kind
        if kind is NameKind.PATH and (self._is_a_readers_setting() or self._became_a_template(successor)):
            return True
        if successor:
            return successor == self._mention.name  # a site still serves it there
        return (
            (kind in (*_BARE, NameKind.FLAG, NameKind.COMMAND) and self._gains_a_dependency())
            or (kind in _STRINGS and self._became_a_constant())
            or (kind in _WORDS and self._is_still_tested())
            or (kind is NameKind.LINK and (self._is_made_by_sphinx() or self._is_still_linked()))
            or (kind is NameKind.FLAG and self._became_a_field())
            or (not is_listed and self._seems_anothers())
        )

    def _seems_anothers(self) -> bool:
        """The fainter signs."""
        kind = self._mention.kind
        return (
            (kind in _BARE and self._is_taken_over())
            or (kind in _WORDS and self._is_long_kept() and not self._was_defined_in_a_lasting_file())
            or self._left_with_its_program()
            or self._may_be_the_readers()
        )

    def _gains_a_dependency(self) -> bool:
        """In the commit that removed the name, and in the file that had it or a manifest above."""
        step, source = self._removal.step, self._removal.source
        if self._mention.kind is NameKind.SYMBOL and not self._is_guide:
            return False  # contributors are told of our own code
        if self._libraries(step) - self._libraries(step - 1):
            return True
        manifests = (
            posixpath.join(folder, name) for folder in folders_above(source) for name in PROJECT_FILES
        )
        for path in manifests if self._is_committed else ():
            old, new = (self._old.at(each).file(path).dependencies for each in (step - 1, step))
            if old and new - old:
                return True
        return False

    def _libraries(self, step: int) -> set[str]:
        """The other packages that the file imports, if it is Python or Go."""
        source = self._removal.source
        view = self._tracer.view(step, source)
        if source.endswith(".go"):
            own = tuple(name for name in program_names(view) if "/" in name)
            return {path for path in _GO_IMPORT.findall(view.file(source).text) if not path.startswith(own)}
        text = view.file(source).text if source.endswith(".py") else ""
        names = set(re.findall(r"(?m)^(?:from|import) (\w+)", text)) - sys.stdlib_module_names
        return {name for name in names if not (view.ending_in(name) or view.ending_in(f"{name}.py"))}

    def _left_with_its_program(self) -> bool:
        """A guide may go on telling of an installer or a generator that has moved out of the repository."""
        if not self._is_guide:
            return False
        mention, kind, source = self._mention, self._mention.kind, self._removal.source
        after = self._tracer.view(self._removal.step, source)
        top, folder = source.partition("/")[0], posixpath.dirname(source)
        if kind is NameKind.MEMBER and mention.owner[0].islower():
            return not module_files(self._now, mention.owner.partition(".")[0])
        if kind in (NameKind.FLAG, NameKind.COMMAND) and mention.owner:
            return top == "src" and not any(part_of(path) is Part.CODE for path in self._now.files_under(top))
        if mention.owner:
            return False
        if kind is NameKind.PATH:
            is_only_a_tail = source.endswith(f"/{mention.name}") and not self._now.exists(top)
            return is_only_a_tail or (bool(mention.spelling) and "/" in self._doc)
        if kind in _UNOWNED and _CHORES.match(source):
            return True
        if kind not in (NameKind.FLAG, *_BARE) or after.is_file(source):
            return False
        if source in self._tracer.renames(self._removal.step):
            return False
        if kind is NameKind.VARIABLE or (kind is NameKind.FLAG and mention.is_example):
            return True
        return not after.exists(folder or source) if kind is NameKind.FLAG else not after.exists(top)

    def _is_taken_over(self) -> bool:
        """Another package has the name, if a guide has used it more since, or it was a lost file's option."""
        mention, removal = self._mention, self._removal
        if mention.owner or not self._is_guide or not self._is_committed:
            return False
        name, before = mention.name, self._old.at(removal.step - 1)
        then = before.file(self._tracer.doc_at(removal.step - 1)).whole_text.count(name)
        if 0 < then < self._now.file(self._doc).whole_text.count(name):
            return True
        is_an_option = not first_with([before.file(removal.source)], [name], is_definition)
        return is_an_option and mention.kind in _UNOWNED and not self._tracer.has_lasted(removal)

    def _is_long_kept(self) -> bool:
        """Its readers would have complained."""
        step, timeline = self._removal.step, self._old.timeline
        if not (self._is_guide and self._is_committed):
            return False
        edits = sum(later > step for later in timeline.steps_of(self._doc))
        is_bare = self._mention.kind in _BARE and not self._mention.owner
        if is_bare and edits >= _MANY_EDITS:
            return True
        return self._date_of(timeline.last) - self._date_of(step) > _LONG_AGO

    def _was_defined_in_a_lasting_file(self) -> bool:
        """Such a name seldom moves to a library on its own."""
        before = self._old.at(self._removal.step - 1).file(self._removal.source)
        was_defined = first_with([before], [self._mention.name], is_definition)
        return bool(was_defined) and self._tracer.has_lasted(self._removal)

    def _is_still_linked(self) -> bool:
        """A build makes the page, if the site's menu or many pages kept it through an edit."""
        linking = pages_that_link_beside(self._now, self._doc, self._mention.name)
        menus = menus_with(self._now, self._mention.name)
        return any(map(self._was_edited_since, menus)) or are_many(filter(self._was_edited_since, linking))

    def _was_edited_since(self, path: str) -> bool:
        """Or in the removal itself."""
        return self._last_edit(path) >= self._removal.step

    def _last_edit(self, path: str) -> int:
        return max(self._old.timeline.steps_of(path), default=0)

    def _date_of(self, step: int) -> datetime:
        return datetime.fromisoformat(self._old.timeline.commit_that_changed(step, "", "").date)

    def _is_still_tested(self) -> bool:
        """A test that was edited after the removal uses it in the same role."""
        name = self._mention.name
        tests = (file for file in self._now.files_with(name, Part.ASIDE) if is_test_path(file.path))
        kept_up = (file for file in tests if self._last_edit(file.path) > self._removal.step)
        return bool(first_with(kept_up, [name], self._is_in_its_role))

    def _is_in_its_role(self, use: Use) -> bool:
        kind, owner = self._mention.kind, self._mention.owner.rpartition(".")[2]
        if kind is NameKind.PARAMETER:
            return use.after[:1] == "=" and owner in use.lead
        if kind is NameKind.MEMBER and owner[:1].isupper():
            return use.before[-1:] == "." and owner in use.long_lead
        if kind is NameKind.MEMBER:
            return use.before.endswith(f"{owner}.")
        return is_distinctive(self._mention.name)

    def _is_made_by_sphinx(self) -> bool:
        """Its settings may copy a page in, such as the changelog."""
        name = re.escape(posixpath.basename(self._mention.name))
        configs = sphinx_settings_of(self._now, self._doc)
        return any(re.search(rf"\b{name}\.(md|rst)\b", config.text) for config in configs)

    def _became_a_field(self) -> bool:
        """The parser is gone, and a library may make the flag from a schema."""
        bare = self._mention.name.lstrip("-")
        is_parser_gone = self._is_committed and not self._tracer.has_lasted(self._removal)
        return is_parser_gone and bool(first_with(self._now.files_with(bare), spellings_of(bare), is_field))

    def _is_a_readers_setting(self) -> bool:
        """A guide tells of the file that a tool reads, and our root had one of its own."""
        name = self._mention.name
        is_at_root = self._removal.source == name and "/" not in name
        return self._is_guide and is_at_root and name.endswith((".yml", ".yaml", ".toml", ".ini", ".json"))

    def _became_a_template(self, successor: str) -> bool:
        """The reader makes the old file from the new one."""
        name = posixpath.basename(successor)
        bare = re.sub(r"[._-](template|example|sample|dist|tmpl)\b", "", name)
        return bare != name and bare == posixpath.basename(self._mention.name)

    def _may_be_the_readers(self) -> bool:
        """A file or script that any project has, an example's function, or an unknown object's method."""
        mention = self._mention
        if mention.kind is NameKind.PATH and self._is_guide:
            is_common = bool(COMMON_FILES.fullmatch(mention.written))
            return is_common or may_be_the_readers_file(mention, self._doc)
        if mention.kind is NameKind.TARGET and "/" in self._doc and self._is_guide:
            return mention.name in ("test", "prepare", "install", "postinstall")
        is_a_plain_call = mention.spelling.endswith("(") and self._is_guide
        return mention.kind is NameKind.SYMBOL and (is_a_plain_call or mention.spelling.startswith("."))

    def _became_a_constant(self) -> bool:
        """Where the string stood, a qualified name now does, and a library may give it that value."""
        step, source = self._removal.step, self._removal.source
        old, new = (self._tracer.view(n, "").file(source).text for n in (step - 1, step))
        for head, tail in re.findall(rf"""(?m)^\s*(.*)["']{re.escape(self._mention.name)}["'](.*)""", old):
            shape = re.compile(rf"{re.escape(head)}\w+(?:(?:\.|::)\w+)+{re.escape(tail)}")
            if len(head + tail) > 8 and set(shape.findall(new)) - set(shape.findall(old)):
                return True
        return False
