# Runs the hook only where a repository may have opted in. Elsewhere, no Python starts.

uses_ctx() {
    folder=$1
    while [ -n "$folder" ]; do
        [ -e "$folder/.ctx/config.toml" ] || [ -d "$folder/.git/ctx-tui" ] && return 0
        if [ -f "$folder/.git" ]; then # a linked worktree or a submodule
            read -r _ git <"$folder/.git"
            case $git in
            /*/.git/worktrees/*)
                home=${git%/.git/worktrees/*}
                [ -e "$home/.ctx/config.toml" ] || [ -d "$home/.git/ctx-tui" ] && return 0
                ;;
            *) return 0 ;;
            esac
        fi
        case $folder in */*) folder=${folder%/*} ;; *) break ;; esac
    done
    return 1
}

cd -P . 2>/dev/null # through any symlink
if command -v ctx-tui >/dev/null 2>&1 && { uses_ctx "$PWD" || uses_ctx "$CLAUDE_PROJECT_DIR"; }; then
    export CTX_PLUGIN=1
    exec ctx-tui hook claude "$@"
fi
exec cat >/dev/null # a host may take an unread payload for a failure
