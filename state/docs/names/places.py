"""Paths, in prose and in drawings of folders."""

import posixpath
import re

from ctx_tui.state.code.resolve import is_test_path
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import Rule, first_with
from ctx_tui.state.docs.names.views import RepoView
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
_USUAL_NAME = (
    r"(?:src|lib|app|tests?|testdata|fixtures|unit|helpers|utils|components|modules|values|favicon|data)"
)
_OF_USUAL_NAMES = re.compile(rf"{_USUAL_NAME}(?:/{_USUAL_NAME})?(?:/|\.\w+)?")
_IN_ANY_PROJECT = re.compile(r"(src|lib|tests?|app)/[^/]+")
_TUTORIAL = re.compile(r"(?i)tutorial|getting.?started|quick.?start|walkthrough")
"""Its reader builds a project of their own."""
FOR_CONTRIBUTORS = re.compile(
    r"(?i)contribut|develop|hacking|architect|maintain|releas|internals"
    r"|agents\.md|claude\.md|gemini\.md|crush\.md|^\.|/dev/"
)


def folders_above(doc: str) -> list[str]:
    """Nearest first, down to the root."""
    parts = doc.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def path_in(folder: str, path: str) -> str:
    clean = normalise(posixpath.join(folder, path.lstrip("/")) or ".")
    return clean if clean and clean != "." else ""


def tail_of(path: str) -> str:
    """Less the `/`, `./` or `../` that opens it."""
    return re.sub(r"^(\.*/)+", "", path)


def _spellings(mention: Mention) -> list[str]:
    """A tool's settings file is often named without its suffix."""
    is_bare = re.fullmatch(r"\.[a-z]+", mention.name)
    return [mention.name + suffix for suffix in (("", ".yml", ".yaml") if is_bare else ("",))]


def _is_common(name: str) -> bool:
    return bool(
        COMMON_FILES.fullmatch(name) or _READERS_OWN.fullmatch(name) or _OF_USUAL_NAMES.fullmatch(name)
    )


def may_be_the_readers_file(mention: Mention, doc: str) -> bool:
    name = mention.name.removeprefix("./").removeprefix("/")
    is_bare, is_common = "/" not in name, _is_common(name)
    if mention.is_example and (is_common or is_bare):
        return True
    if FOR_CONTRIBUTORS.search(doc):
        return False
    if _TUTORIAL.search(doc) and (is_bare or _IN_ANY_PROJECT.fullmatch(name)):
        return True
    return "/" in doc and bool(is_common or (mention.is_example and _IN_ANY_PROJECT.fullmatch(name)))


def _may_be_a_model(path: str, tail: str) -> bool:
    """Our workflows, tests and samples are often named as a guide tells its reader to name theirs."""
    is_bare = "/" not in tail.rstrip("/")
    is_a_sample = "fixtures/" in path.removesuffix(tail) or (
        path.startswith("examples/") and bool(_IN_ANY_PROJECT.fullmatch(tail))
    )
    return is_a_sample or (is_bare and (is_test_path(path) or path[0] == "."))


class Paths(Rule):
    is_relative = True

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        if may_be_the_readers_file(mention, doc):
            return ""
        name = mention.name.removeprefix("./")
        is_common, is_guide = _is_common(name), not FOR_CONTRIBUTORS.search(doc)
        places = (
            path_in(folder, name) for folder in ("", *folders_above(doc)) for name in _spellings(mention)
        )
        if found := next((path for path in places if path and view.exists(path)), ""):
            return found
        matches = [] if is_common and is_guide else view.ending_in(name.rstrip("/"))
        if mention.is_example or not (len(matches) == 1 or (matches and not is_common and "." in name[1:])):
            return ""
        return "" if is_guide and _may_be_a_model(matches[0], name) else matches[0]

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        """A name that the code still spells is a file that the product reads or makes."""
        name = tail_of(mention.name).rstrip("/")
        places = (path_in(folder, each) for folder in folders_above(doc) for each in _spellings(mention))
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


class DrawnPaths(Rule):
    """An entry in a drawing of folders. The owner is its whole path, from the top of the drawing."""

    is_relative = True

    def subject(self, mention: Mention) -> str:
        return mention.owner

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        is_common = COMMON_FILES.fullmatch(mention.name) or _is_common(mention.owner)
        if not FOR_CONTRIBUTORS.search(doc) and (is_common or "/" not in mention.owner):
            return ""
        places = (path_in(folder, mention.owner) for folder in folders_above(doc))
        return next((path for path in places if path and view.exists(path)), "")

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        return bool(view.ending_in(mention.owner))
