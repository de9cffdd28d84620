"""A desk's home folder and environment. With them each host runs by its plain name, with no flags."""

import json
import shlex
import shutil
import sys
from pathlib import Path

from ctx_tui.state.repo import json_edit

INSTALLED = Path(__file__).parents[3] / ".venv/hosts/node_modules/.bin"
KEY = "dummy-key"

_GIT = """[user]
name = Tester
email = tester@example.invalid
[init]
defaultBranch = main
[maintenance]
auto = false
"""
_TMUX = """set -g remain-on-exit on
set -g status off
set -g default-size 160x50
"""
_CODEX = """model = "gpt-5.5"  # it is offered plain tool calls
model_provider = "scripted"
sandbox_mode = "workspace-write"
approval_policy = "on-request"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
[model_providers.scripted]
name = "scripted"
base_url = "{url}/codex/v1"
env_key = "SCRIPTED_KEY"
"""


def programs():
    """What a desk has first on its PATH."""
    found = {name: INSTALLED / name for name in ("claude", "codex", "gemini", "copilot")}
    found["ctx-tui"] = Path(sys.executable).with_name("ctx-tui")
    for name in ("node", "tmux", "git", "unshare", "ip"):
        found[name] = Path(shutil.which(name) or f"/usr/sbin/{name}")
    return found


def environment(folder, url):
    return {
        "PATH": f"{folder}/bin:/usr/bin:/bin",
        "HOME": f"{folder}/home",
        "TMPDIR": f"{folder}/tmp",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": f"{url}/claude",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",  # it would use up a step
        "MCP_TIMEOUT": "90000",  # Claude Code's 30 s is too little on a loaded machine
        "SCRIPTED_KEY": KEY,
        "GEMINI_API_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": f"{url}/gemini",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/copilot",
        "COPILOT_MODEL": "claude-sonnet-4.5",
    }


def furnish(folder, url):
    """Fill the folder, and return the environment that goes with it."""
    env = environment(folder, url)
    for name in ("bin", "tmp"):
        (folder / name).mkdir()
    for name, target in programs().items():
        (folder / "bin" / name).symlink_to(target)
    files = {
        ".profile": f"PATH={shlex.quote(env['PATH'])}\n",  # a login shell resets it
        ".gitconfig": _GIT,
        ".tmux.conf": _TMUX,
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": [KEY]},
            "projects": {},
        },
        ".claude/settings.json": {"permissions": {"defaultMode": "manual"}, "enabledMcpjsonServers": ["ctx"]},
        ".copilot/config.json": {"trustedFolders": [], "banner": "never"},
        ".codex/config.toml": _CODEX.format(url=url),
        ".gemini/settings.json": {
            "model": {"name": "flash"},  # otherwise a router is asked first
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        },
    }
    for name, content in files.items():
        path = folder / "home" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return env


def trust(folder, checkout):
    """Store a yes to "Trust this folder?". A new dialog drops keys, with no sign of when it is ready."""
    claude = folder / "home/.claude.json"
    state = json.loads(claude.read_text())
    state["projects"][str(checkout)] = {"hasTrustDialogAccepted": True}
    claude.write_text(json.dumps(state))
    copilot = folder / "home/.copilot/config.json"
    state = json_edit.load(copilot.read_text(), comments=True)
    copilot.write_text(json.dumps(state | {"trustedFolders": [*state["trustedFolders"], str(checkout)]}))
    with (folder / "home/.codex/config.toml").open("a") as codex:
        codex.write(f'[projects.{json.dumps(str(checkout))}]\ntrust_level = "trusted"\n')
