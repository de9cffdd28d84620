"""Ways to set a change up, and to ask about it."""

import json
import subprocess

from support.agent import Agent


def configure(repo, **review):
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in review.items())
    path = repo.root / ".ctx/config.toml"
    others = path.read_text().partition("[review]")[0] if path.exists() else "format = 1\n"
    repo.write(".ctx/config.toml", f"{others}[review]\n{lines}")


def show(repo, *arguments):
    return repo.json("review", "show", *arguments)


def files(repo, *arguments):
    return {file["path"]: file for file in show(repo, *arguments)["files"] if not file["folded"]}


def comment(repo, target, place, text="Why?", *options):
    return repo.json("review", "comment", target, place, text, "--yes", *options)["id"]


def hooked(repo, worktree=None, host="claude", name="builder"):
    """A certified agent, in the worktree if one is given."""
    if host not in (repo.read(".ctx/config.toml") if (repo.root / ".ctx/config.toml").exists() else ""):
        repo.ctx("agent", "enable", host, "--yes")
        repo.commit()
    return Agent(repo.worktree(worktree) if worktree else repo, host, name).certified(name)


def runs(agent, line, status=0, output="", *, really=False, **response):
    """Report a shell call as Claude Code does. With `really`, a shell gives the status and output."""
    call = {"tool_name": "Bash", "tool_input": {"command": line}}
    assert not agent.shell(line)
    if really:
        done = subprocess.run(["bash", "-c", line], cwd=agent.repo.root, capture_output=True, text=True)
        status, output = done.returncode, done.stdout + done.stderr
    if status:
        agent.send("PostToolUseFailure", **call, error=f"Exit code {status}\n{output}")
    else:
        agent.send("result", **call, tool_response={"stdout": output, "stderr": "", **response})


def land(repo, *arguments):
    return repo.ctx("land", *arguments, "--yes").out


def checkout_state(repo):
    """Its branch, its commit, its index and its files."""
    asked = ("branch --show-current", "rev-parse HEAD", "ls-files --stage")
    return *(repo.git(*words.split()) for words in asked), repo.files()


def refused(repo, work):
    """Why the branch `work` does not land. Both checkouts must be as they were."""
    before = checkout_state(repo), checkout_state(work)
    error = repo.ctx("land", "work", "--yes", code=1).err
    assert (checkout_state(repo), checkout_state(work)) == before
    return error


def git_hook(repo, name, script):
    repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
    (repo.root / ".git/hooks" / name).chmod(0o755)


def sign_commits(repo, key):
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    for name, value in {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": 1}.items():
        repo.git("config", name, str(value))
