"""The Git hook that stops a push while a doc is not fresh."""

from dataclasses import replace

from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan

_PRE_PUSH = "# installed by `ctx-tui docs hook install`"
_EARLIER_HOOK = "pre-push.before-ctx-tui"
_HOOK_SCRIPT = f"""#!/bin/sh
{_PRE_PUSH}
earlier="$(dirname "$0")/{_EARLIER_HOOK}"
if [ -x "$earlier" ]; then
    # A shell script keeps this file's name as $0, which hook managers dispatch on.
    case "$(head -n 1 "$earlier")" in
    *bash*) earlier="$earlier" bash -c '. "$earlier"' "$0" "$@" ;;
    */sh* | *" sh"*) earlier="$earlier" sh -c '. "$earlier"' "$0" "$@" ;;
    *) "$earlier" "$@" ;;
    esac || exit
fi
command -v ctx-tui >/dev/null 2>&1 || exit 0
exec ctx-tui docs status --ci
"""


def pre_push_hook(context: Context, *, install: bool) -> Plan:
    """An existing hook is kept beside ours, runs first, and is put back on uninstall."""
    context.workspace.require_git()
    folder, draft = context.tree().git.hooks_folder(), context.draft()
    draft.allow(folder)
    hook, earlier = folder / "pre-push", folder / _EARLIER_HOOK
    current, kept = draft.read(hook), draft.read(earlier)
    ours = current is not None and _PRE_PUSH.encode() in current
    if install and not ours:
        if hook.is_symlink() or (current is not None and kept is not None):
            raise Refusal(
                f"{hook} is managed by something else. Add `ctx-tui docs status --ci` to it yourself."
            )
        if current is not None:
            draft.write(earlier, current, mode=hook.stat().st_mode)
        draft.write(hook, _HOOK_SCRIPT.encode(), whole=True, mode=0o100755)
    elif not install and ours:
        draft.delete(hook if kept is None else earlier)
        if kept is not None:
            draft.write(hook, kept, whole=True, mode=earlier.stat().st_mode)
    return replace(
        draft.plan("docs.hook", f"{'Install' if install else 'Remove'} the pre-push gate"), recorded=False
    )
