"""The Git hook that stops a push that breaks a doc."""

import shlex
from pathlib import Path

from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind

_PRE_PUSH = "# installed by `ctx-tui docs hook install`"
_EARLIER_HOOK = "pre-push.before-ctx-tui"
_HOOK_SCRIPT = f"""#!/bin/sh
{_PRE_PUSH}
updates="$(cat)"
given() {{ [ -z "$updates" ] || printf '%s\\n' "$updates"; }}
earlier="$(dirname "$0")/{_EARLIER_HOOK}"
if [ -x "$earlier" ]; then
    # A shell script keeps this file's name as $0, which hook managers dispatch on.
    given | case "$(head -n 1 "$earlier")" in
    *bash*) earlier="$earlier" bash -c '. "$earlier"' "$0" "$@" ;;
    */sh* | *" sh"*) earlier="$earlier" sh -c '. "$earlier"' "$0" "$@" ;;
    *) "$earlier" "$@" ;;
    esac || exit
fi
command -v ctx-tui >/dev/null 2>&1 || exit 0
given | ctx-tui docs status --pushed
"""


def _is_shared(context: Context, folder: Path) -> bool:
    """It lies outside the clone, or every repository of the user's is pointed at it."""
    workspace, git = context.workspace, context.tree().git
    is_everywhere = git.setting_scope("core.hooksPath") in ("global", "system")
    if is_everywhere and git.setting("core.hooksPath").startswith(("/", "~")):
        return True
    own = (workspace.root, workspace.primary, Path(locate.common_dir(str(workspace.root))))
    return not any(folder.resolve().is_relative_to(place.resolve()) for place in own)


def pre_push_hook(context: Context, *, install: bool) -> Plan:
    """An existing hook is kept beside ours, runs first, and is put back on uninstall."""
    context.workspace.require_git()
    folder, draft = context.tree().git.hooks_folder(), context.draft()
    draft.allow(folder)
    hook, earlier = folder / "pre-push", folder / _EARLIER_HOOK
    current, kept = draft.read(hook), draft.read(earlier)
    ours = current is not None and _PRE_PUSH.encode() in current
    if install and _is_shared(context, folder):
        own = f"{locate.common_dir(str(context.workspace.root))}/hooks"
        raise Refusal(
            f"core.hooksPath is {folder}, whose hooks other repositories run too. Give this one its own "
            f"with `git config core.hooksPath {shlex.quote(own)}`, which turns the shared hooks off here."
        )
    if install and ours:
        draft.write(hook, _HOOK_SCRIPT.encode(), whole=True, mode=0o100755)
    elif install:
        if hook.is_symlink() or (current is not None and kept is not None):
            raise Refusal(
                f"{hook} is managed by something else. Add `ctx-tui docs status --pushed` to it yourself."
            )
        if current is not None:
            draft.write(earlier, current, mode=hook.stat().st_mode)
        draft.write(hook, _HOOK_SCRIPT.encode(), whole=True, mode=0o100755)
    elif ours:
        draft.delete(hook if kept is None else earlier)
        if kept is not None:
            draft.write(hook, kept, whole=True, mode=earlier.stat().st_mode)
    return draft.plan(PlanKind.DOCS_HOOK, f"{'Install' if install else 'Remove'} the pre-push gate")
