"""What a year of use, and ten, add to each hook and to the first paint."""

import json
import resource
import statistics
import time
from pathlib import Path

from measure import alternately, run_quietly, start_up

from ctx_tui.state.gate import run_files
from ctx_tui.state.repo import ledger, records
from support import boards
from support.agent import Agent
from support.repo import Repo

_RUNS = 7
_LOCAL = ".ctx/local"


def new_and_aged(folder, scale):
    """Two repositories with the same live work. The aged one has a past, and worktrees."""
    for name in ("new", "aged"):
        repo = Repo.create(folder / name)
        repo.ctx("init")
        repo.ctx("agent", "enable", "claude", "--yes")
        repo.ctx("policy", "apply", "prohibit run git push", "--yes")
        for number in range(5):
            repo.ticket(f"item{number}", "review")
        if name == "aged":
            _add_ledger(repo, ledger.FOLDER, 5000 * scale)
            for number in range(300 * scale):
                path = boards.ticket_path(f"old{number}", "completed/")
                repo.write(f"context_compass/{path}", boards.ticket("done", boards.note() * 12))
        repo.commit()
        repo.worktree(f"{name}-side")
    for number in range(5 * scale - 1):  # sparse, to spare the disk millions of files
        other = Repo(folder / f"other{number}")
        repo.git("worktree", "add", "-q", "--no-checkout", "-b", f"other{number}", str(other.root))
        other.git("sparse-checkout", "set", "--no-cone", "/*", f"!/{ledger.FOLDER}/", "!completed/")
        other.git("checkout", "-q")
    _add_sessions(repo, 500 * scale)


def _add_ledger(repo, folder, count):
    model, parents = json.loads(min((repo.root / folder).iterdir()).read_text()), {}
    for number in range(count):
        fields = model | {"id": f"20200101T000000-{number:08}", "parents": parents}
        fields["hash"] = ledger._hash(fields)
        repo.write(f"{folder}/{fields['id']}.json", records.dump(fields))
        parents = {fields["id"]: fields["hash"]} if folder == ledger.FOLDER else {}


def _add_sessions(repo, count):
    """Copies of all that one real session left."""
    agent, key = Agent(repo, session="model").certified("model"), run_files.run_key("claude", "model")
    agent.send("stop", last_assistant_message="Done.")
    agent.send("SessionEnd")
    left = {str(path): path.read_text() for path in (repo.root / _LOCAL).rglob(f"{key}*") if path.is_file()}
    for number in range(count):
        other = run_files.run_key("claude", f"old{number}")
        for path, text in left.items():
            text = text.replace(key, other).replace('"model"', f'"old{number}"')
            Path(path.replace(key, other)).write_text(text)
    _add_ledger(repo, ledger.LOCAL_FOLDER, count)


def _cpu_ms(agent, event, **fields):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_quietly(agent.repo, "ctx-tui", "hook", "claude", stdin=agent.payload(event, **fields))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def _session(repo, name):
    """The CPU time of each hook, in the order of a session."""
    agent = Agent(repo, session=name)
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(repo.root / "app/tax.py")}}
    shell = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
    yield "start", _cpu_ms(agent, "SessionStart", source="startup")
    yield "prompt", _cpu_ms(agent, "prompt", prompt="Fix the tax.")
    yield "denied edit", _cpu_ms(agent, "tool", **edit)
    yield "typed approval", _cpu_ms(agent, "prompt", prompt=f"AGENT_NAME: {name}\nCERTIFY: APPROVED")
    yield "edit", _cpu_ms(agent, "tool", **edit)
    yield "after an edit", _cpu_ms(agent, "result", **edit)
    yield "permission", _cpu_ms(agent, "PermissionRequest", **shell)
    yield "before a test run", _cpu_ms(agent, "tool", **shell)
    yield "after a test run", _cpu_ms(agent, "result", **shell, tool_response={"stdout": "1 passed"})
    run_quietly(repo, "ctx-tui", "mail", "send", "--to", name, "Carry on.")
    yield "mail", _cpu_ms(agent, "result", tool_name="Read")
    yield "stop", _cpu_ms(agent, "stop", last_assistant_message="Done.")
    yield "compaction", _cpu_ms(agent, "SessionStart", source="compact")
    yield "end", _cpu_ms(agent, "SessionEnd")


def hooks(folder):
    """The first session is not counted: it puts the copied sessions aside, all at once."""
    for place, suffix in (("at home", ""), ("in a worktree", "-side")):
        pair = [Repo(folder.root / f"{name}{suffix}") for name in ("new", "aged")]
        runs = [[dict(_session(repo, f"run{time.time_ns()}")) for repo in pair] for _ in range(_RUNS + 1)][1:]
        for hook in runs[0][0]:
            new, aged = (statistics.median(run[side][hook] for run in runs) for side in (0, 1))
            yield f"Hook {place}, {hook}: {aged:.0f} ms of CPU; new {new:.0f} ms; {aged / new:.2f}x"


def paint(folder):
    new, aged = alternately(
        _RUNS,
        lambda: start_up(["ctx-tui"], folder.root / "new", "item1"),
        lambda: start_up(["ctx-tui"], folder.root / "aged", "item1"),
    )
    yield f"First paint: {aged:.0f} ms; new {new:.0f} ms; {aged / new:.2f}x"
