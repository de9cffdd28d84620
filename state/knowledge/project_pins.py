"""Evidence that is no piece of one file: a commit, a folder or a dependency."""

import posixpath
import re
from collections.abc import Callable, Sequence

from ctx_tui.state.code.manifests import EntryKind, declared_in, is_manifest
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict
from ctx_tui.state.code.resolve import Target, is_test_path, source_at
from ctx_tui.state.code.source import Source
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.tree import Tree, normalise

COMMIT, COMPONENT, DEPENDENCY = "git:", "component:", "dependency:"
"""Prefixes that say what a name stands for. The first two are Context Atlas's."""

MAX_FOLDER_FILES = 5000

_REVISION = re.compile(r"(?:git|commit):\s*(\S+)|([0-9a-fA-F]{7,64}|HEAD(?:[~^]\d*)*)")


def pin_commit(tree: Tree, ref: str) -> Pin | None:
    named = _REVISION.fullmatch(ref)
    commit = tree.git.commit_id(named[1] or named[2]) if named else ""
    if not commit:
        return None
    pin = commit_pin(commit)
    if not _check_commit(tree, pin).holds:
        raise Refusal(f"Evidence {ref} is not in this branch's history. Cite a commit that `git log` lists.")
    return pin


def commit_pin(commit: str) -> Pin:
    return Pin(f"{COMMIT}{commit[:12]}", f"{COMMIT}{commit}", Basis.COMMIT, commit)


def _check_commit(tree: Tree, pin: Pin) -> PinVerdict:
    commit, git = pin.fingerprint, tree.git
    if re.fullmatch(r"[0-9a-f]{40,64}", commit) and git.merge_base(commit) == commit:
        return PinVerdict(pin, State.UNCHANGED, "in this branch's history")
    if git.shallow_commits():
        return PinVerdict(pin, State.UNKNOWN, f"{pin.ref} may be beyond this shallow clone's history")
    return PinVerdict(pin, State.GONE, f"{pin.ref} is not in this branch's history")


def _content(path: str, data: bytes) -> str:
    return Source(path, data).content


def folder_contents(tree: Tree, folder: str) -> dict[str, str]:
    """A hash for each file in it that Git lists and that may be shared."""
    privacy = Privacy(tree)
    paths = sorted(p for p in tree.listing().paths if p.startswith(f"{folder}/") and not privacy.reason(p))
    if len(paths) > MAX_FOLDER_FILES:
        raise Refusal(f"{folder}/ has over {MAX_FOLDER_FILES:,} files. Cite a part of it.")
    return {path: tree.parsed_or_report(path, _content, []) or "" for path in paths}


def _fingerprint(contents: dict[str, str]) -> str:
    return digest([f"{path} {content}" for path, content in contents.items()])


def pin_folder(tree: Tree, ref: str, bases: Sequence[str]) -> Pin | None:
    name = ref.removeprefix(COMPONENT).replace("\\", "/")
    paths = (normalise(posixpath.join(base, name)) for base in bases) if name else ()
    folder = next((path for path in paths if path and path != "." and tree.kind(path) == "folder"), None)
    if folder is None:
        return None
    if Privacy(tree).hides(folder):
        return Pin(f"{folder}/", folder, Basis.FOLDER)
    if not (contents := folder_contents(tree, folder)):
        raise Refusal(f"Evidence {ref} holds no file that Git lists. Cite something that may be shared.")
    return Pin(f"{folder}/", folder, Basis.FOLDER, _fingerprint(contents), length=len(contents))


def _check_folder(tree: Tree, pin: Pin) -> PinVerdict:
    contents, here = folder_contents(tree, pin.path), Target(pin.path, folder=True)
    if not contents:
        return PinVerdict(pin, State.GONE, f"{pin.path}/ is gone")
    if _fingerprint(contents) == pin.fingerprint:
        return PinVerdict(pin, State.UNCHANGED, "unchanged", here)
    if len(contents) != pin.length:
        return PinVerdict(
            pin, State.CHANGED, f"{pin.path}/ had {pin.length} files, and has {len(contents)}", here
        )
    return PinVerdict(pin, State.CHANGED, f"a file in {pin.path}/ changed", here)


def package_key(name: str) -> str:
    """Registries take `Foo_Bar` and `foo-bar` for one name."""
    return re.sub(r"[-_.]+", "-", name).lower()


def _dependency_in(tree: Tree, manifest: str, name: str) -> Pin | None:
    source = source_at(tree, manifest)
    entries = declared_in(manifest, "\n".join(source.lines)) if source else []
    kinds = (EntryKind.DEPENDENCY, EntryKind.DEVELOPMENT)
    own = [entry for entry in entries if entry.kind in kinds and package_key(entry.name) == package_key(name)]
    if not own:
        return None
    fingerprint = digest(sorted({f"{entry.kind} {entry.detail.replace(' ', '')}" for entry in own}))
    return Pin(f"{manifest}::{own[0].name}", manifest, Basis.DEPENDENCY, fingerprint, symbol=own[0].name)


def pin_dependency(tree: Tree, ref: str, bases: Sequence[str]) -> Pin | None:
    """`zod`, or `web/package.json::zod`. Of several manifests, one in a base folder is meant."""
    manifest, _, name = ref.removeprefix(DEPENDENCY).rpartition("::")
    if manifest:
        paths = [normalise(posixpath.join(base, manifest)) or "" for base in bases]
    else:
        paths = [path for path in tree.listing().paths if not is_test_path(path)]
    pins = list(filter(None, (_dependency_in(tree, path, name) for path in paths if is_manifest(path))))
    near = [pin for base in bases for pin in pins if manifest or posixpath.dirname(pin.path) == base]
    if not near and len(pins) > 1:
        raise Refusal(f"Evidence {ref} is declared in {len(pins)} manifests. Name one, as in {pins[0].ref}.")
    return next(iter(near or pins), None)


def _check_dependency(tree: Tree, pin: Pin) -> PinVerdict:
    source, now = source_at(tree, pin.path), _dependency_in(tree, pin.path, pin.symbol)
    if source is None:
        return PinVerdict(pin, State.GONE, f"{pin.path} is gone")
    if now is None:
        if any(entry.kind is EntryKind.MALFORMED for entry in declared_in(pin.path, "\n".join(source.lines))):
            return PinVerdict(pin, State.UNKNOWN, f"{pin.path} does not parse")
        return PinVerdict(pin, State.GONE, f"{pin.path} no longer declares {pin.symbol}")
    naming = re.compile(rf"(?<![\w./-]){re.escape(now.symbol)}(?![\w/-])")
    line = next((number for number, text in enumerate(source.lines, 1) if naming.search(text)), 0)
    here = Target(pin.path, line, line)
    if now.fingerprint == pin.fingerprint:
        return PinVerdict(pin, State.UNCHANGED, "unchanged", here)
    return PinVerdict(pin, State.CHANGED, f"{pin.path} now asks for {pin.symbol} differently", here)


CHECKS: dict[Basis, Callable[[Tree, Pin], PinVerdict]] = {
    Basis.COMMIT: _check_commit,
    Basis.FOLDER: _check_folder,
    Basis.DEPENDENCY: _check_dependency,
}
