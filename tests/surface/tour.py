"""Run every command with `--json` in one repository, in an order that leaves its lists filled."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from surface.shapes import Recorder

from support import boards
from support.agent import Agent, app_open
from support.knowledge import TOKEN, edit_json
from support.repo import ATTESTATION, until
from support.review import configure
from support.tmux import tmux_server

PRINT_NO_REPORT = {"demo", "hook", "lsp", "mcp"}
EXTENSION = "sample"
FILES = {
    "README.md": "# Shop\n\nIt sells things.\n\n## Tax\n\n`tax.rate` returns 20.\n\nSee `lib/old.py`.\n",
    "docs/guide.md": "# Guide\n\nHow to shop.\n\n## Text\n\nSee `lib/text.py`.\n\n## Cap\n\nIt is low.\n",
    "docs/adr/0001-flat-tax.md": "# Flat tax\n\nStatus: accepted\n\nWe keep `tax.rate` flat.\n",
    "pyproject.toml": '[project]\nname = "shop"\ndescription = "A shop."\ndependencies = ["rich>=1"]\n',
    "app/till.py": (
        "from app import tax\n\n\nclass Base:\n    pass\n\n\nclass Till(Base):\n    due = tax.rate()\n"
    ),
    "lib/old.py": "class Old:\n    pass\n",
    "lib/cart.py": "import app.tax\n\n\ndef total():\n    return 0\n",
    "tests/test_tax.py": "from app.tax import rate\n\n\ndef test_rate():\n    assert rate()\n",
    "lib/keys.py": f'KEY = "{TOKEN}"\n',
    "lib/blob.py": b"\0\1",
    "web/package.json": "{",
    ".ctxignore": "private/\n",
}


def set_up(run, repo):
    for path, text in FILES.items():
        repo.write(path, text)
    repo.commit()
    run("docs init")
    run("init")
    repo.remove("context_compass/artifact_board.md")
    run("upgrade")
    run("agent enable", "claude", "--yes")
    for access in ("read", "full"):
        run("agent access", access, "--yes")
    run("agent access")
    run("agent status")
    run("agent plugin", "all", "--yes")
    run("onboard")
    repo.commit()


def gates(run, repo):
    agent = Agent(repo).certified()
    agent.edit(event="result")
    for name, verb in (("helper_2", "reject"), ("helper_3", "certify"), ("helper_4", None)):
        asked = run("gate request", "--name", name, "--role", "engineer", stdin=ATTESTATION)["id"]
        if verb:
            run(f"gate {verb}", asked, "--yes")
            run("gate wait", asked, code=None)
    run("gate revoke", "helper_3", "--yes")
    session = {"CLAUDE_CODE_SESSION_ID": agent.session}
    run("gate answer", run("gate ask", "Round up?", env=session)["id"], "Yes.", "--yes")
    run("gate ask", "Which way?", "--option", "Up", "--option", "Down", env=session)
    run("gate list")
    agent.send("stop")
    agent.send("stop", last_assistant_message="Done.")
    run("agent dismiss", "helper_1", "--yes")
    with app_open(repo):
        hook = agent.start("PermissionRequest", tool_name="Bash", tool_input={"command": "make"})
        asked = until(lambda: [each for each in repo.json("gate", "list")["prompts"] if each["call"]])
        run("gate hand-back", asked[0]["id"], "--yes")
        agent.finish(hook)


def tickets(run, repo):
    def new(title):
        return run("ticket new", title, "--agent", "helper_1", "--author", "helper_1")["work_item"]

    kept, closed = new("Fix rounding"), new("Add a cap")
    for ticket in (kept, closed):
        repo.write(f"context_compass/artifacts/{ticket}.log", "A log.\n")
        run("artifact link", ticket, f"artifacts/{ticket}.log")
    for disposition in ("retain_as_reference", "delete_on_close"):
        run("artifact disposition", f"artifacts/{closed}.log", disposition)
    run("ticket assign", kept, "helper_2")
    run("ticket priority --check", kept, "p0")
    run("ticket priority", kept, "p0")
    run("undo", "--yes")
    run("undo --skip", "--yes")
    run("ticket park", closed, "--reason", "Later.")
    run("ticket reopen", closed, "--reason", "Now.")
    run("ticket status", closed, "review", "--reason", "Done.", "--author", "helper_1")
    run("ticket return", closed, "Not yet.", "--yes")
    run("ticket status", closed, "review", "--reason", "Done now.", "--author", "helper_1")
    run("ticket accept", closed, "--delete", f"artifacts/{closed}.log", "--yes")
    note = ("--evidence", "app/tax.py:4-5", "--impact", "Totals.", "--next", "Round.", "--score", "8")
    run("ticket note", kept, "--type", "FACT", "--claim", "It is 20.", *note)
    run("ticket note", kept, "--type", "DECISION_REQUEST", "--claim", "Up?", "--author", "helper_2")
    run("ticket answer", kept, "Up.", "--yes")
    run("ticket show", kept)
    run("ticket list")
    run("completion --names", "tickets")


def agents(run, repo):
    ticket = repo.json("ticket", "new", "Start me")["work_item"]
    with tmux_server(repo) as server:
        run("agent start", ticket, "--host", "claude", "--name", "started", "--yes", env=server.env)
        run("agent jump", "started", env=server.env)
    run("board commit", "--yes")


def review(run, repo):
    configure(repo, checks=["test -f cap.py"])
    repo.commit()
    work = repo.worktree("cap")
    work.git("mv", "lib/cart.py", "lib/basket.py")
    work.write("cap.py", "CAP = 600\n")
    work.write(".ci/run", "true\n")
    run("review check --check", "cap")
    run("review check", "cap", "--yes")
    run("review mark", "cap", "cap.py", "--yes")
    comment = run("review comment", "cap", "cap.py:1", "Why 600?", "--yes")["id"]
    run("review send", "cap", "--yes")
    run("review reply", comment, "It is the law.", "--author", "helper_1")
    work.append("cap.py", "# By law.\n")
    run("review show", "cap")
    run("review resolve", comment, "--yes")
    work.git("mv", "lib/basket.py", "lib/cart.py")
    run("land --check", "cap")
    run("land", "cap", "--yes", "--remove")


def mail(run, repo):
    run("mail check-in", "--as", "helper_5")
    run("mail send", "Look at the tax.", "--to", "helper_5", "--evidence", "app/tax.py", "--ack")
    run("mail read", "--as", "helper_5")
    run("mail check-out", "--as", "helper_5")
    run("mail send", "Hello.", "--to", "nobody")


def policies(run, repo):
    for directive in ("set premise It is a shop", "prohibit run git push"):
        run("policy apply", directive, "--yes")
    run("policy show")
    state = run("policy export")
    run("policy import", "--yes", stdin=json.dumps(state | {"policies": state["policies"] | {"uv": "use"}}))
    lines = ("hello", "prohibit npm", "use npm", "set premise A", "set premise B", "use a instead of b")
    run.lines("policy repl", stdin="\n".join((*lines, "state", "step")))


def knowledge(run, repo):
    def propose(title, *cited):
        evidence = (f"--evidence={ref}" for ref in cited or ("tax.rate", "app/tax.py:8-9"))
        return run("proposal new", "--title", title, "--text", f"{title}, always.", *evidence)["id"]

    flat, dropped = (run("proposal approve", propose(t), "--yes")["claims"][0] for t in ("Flat tax", "Cap"))
    run("proposal approve", propose("Shouting", "text.shout"), "--yes")
    run("proposal reject", rejected := propose("No tax"), "--note", "Wrong.", "--yes")
    run("proposal defer", propose("Some tax"), "--yes")
    propose("More tax")
    run("proposal show", rejected)
    run("proposal list")
    run("claim edit", flat, "--text", "The tax rate is flat.", "--yes")
    repo.replace("app/tax.py", "return 20", "return 21")
    run("claim reaffirm", flat, "--yes")
    run("claim withdraw", dropped, "--yes")
    run("claim show", flat)
    run("claim list")
    run("claim list --as-of", "2999-01-01")
    run("evidence", flat)
    source = ("-", "--origin", "The bank", "--purpose", "Rates")
    plan = run("source preview", *source, stdin="Bank notes on tax")["plan"]
    run("source import", *source, "--plan", plan, "--yes", stdin="Bank notes on tax")
    run("source list")


def graph(run, repo):
    run("graph extract")
    described = ("--role", "Takes money.", "--responsibility", "Sums", "--owns", "due", "--phase", "run")
    for node in ("Till", "Old"):
        run("graph describe", node, *described)
    repo.replace("app/till.py", "tax.rate()", "tax.rate() + 1")
    repo.write("lib/old.py", "OLD = 1\n")
    run("graph extract")
    run("graph show", "Till")
    run("graph status")
    run("graph")
    run("graph vouch", "Till")
    run("graph forget", "Old", "--yes")
    repo.write("../old.json", '{"nodes": [{"id": "gone", "role": "Went"}]}')
    run("graph migrate", "../old.json")
    run("graph document")
    run("graph ticket", "app")


def docs(run, repo):
    run("index build", "docs/guide.md")
    run("index slice", "docs/guide.md")
    run("index slice", "docs/guide.md", "Cap")
    run("index bundle --check")
    run("docs mark", "README.md", env={"CLAUDE_CODE_SESSION_ID": "s1"})
    repo.append(".slate/decisions.md", "\nThe rate is in `app/tax.py`.\n")
    repo.commit()
    repo.git("mv", "lib/text.py", "lib/words.py")
    repo.remove("lib/old.py")
    repo.write("api/main.py", "import app.tax\n")
    repo.commit()
    for command in ("status", "verify", "diff", "read", "watches", "watches --apply", "comment --check"):
        run(f"docs {command}")
    run("docs ticket", "README.md")
    run("docs status --since", "HEAD~", code=1)
    run("docs dismiss", "docs/guide.md", "--check")
    run("docs rewrite", "docs/guide.md")
    run("docs sync")
    run("docs hook", "install")


def explore(run, repo):
    for command in ("index update", "overview", "map", "timeline", "privacy"):
        run(command)
    run("health", code=None)
    run("search", "tax")
    for target in ("app", "app/till.py", "tax.rate", "total"):
        run("explain", target)


def packs(run, repo):
    task = "Change the tax rate"
    run("pack build", task, "--budget", "900")
    old = run("pack save", task)["id"]
    repo.replace("app/tax.py", '"tax"', '"the tax rate"')
    repo.remove("lib/cart.py")
    repo.write("app/rates.py", "def tax_rate():\n    return 1\n")
    repo.commit()
    new = run("pack refresh", old)["id"]
    run("pack diff", old, new)
    run("pack show", new)
    run("pack send", task, "--to", "helper_1")
    run("pack history")


def portable(run, repo):
    exported, saved = repo.root.parent / "export.json", repo.root.parent / "backup.zip"
    run("export", exported)
    run("backup create", saved)
    run("backup verify", saved)
    next((repo.root / ".ctx/sources").iterdir()).unlink()
    run("import", exported, "--yes")
    repo.ctx("policy", "apply", "use ruff", "--yes")
    run("restore", saved, "--yes")
    run("backup")
    run("backup prune", "--days", "0", "--yes")


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        usage = {"prompt_tokens": 70, "completion_tokens": 30}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps({"choices": [{"message": {"content": "A shop."}}], "usage": usage}).encode()
        )

    def log_message(self, *arguments):
        pass


@contextmanager
def _model_url():
    with HTTPServer(("127.0.0.1", 0), _Model) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def personal(run, repo):
    run("extension enable", EXTENSION, "--yes")
    run("extension list")
    run("extension disable", EXTENSION, "--yes")
    with _model_url() as url:
        run("model allow", "near", "--model=m", f"--base-url={url}", "--yes")
        run("docs sync --prose --check")
        run("docs sync --prose", "--yes")
    run("model status")
    run("model revoke", "near", "--yes")
    run("completion", "bash")
    with repo.spawn("serve", "--json") as server:
        try:
            text = ""
            while (line := server.stdout.readline()) and line != "}\n":
                text += line
            run.note("serve", json.loads(text + line))
        finally:
            server.terminate()


def damage(run, repo):
    """Last, so that the lists of problems have something in them."""
    first, second = sorted(path.relative_to(repo.root) for path in (repo.root / ".ctx/ledger").iterdir())[:2]
    edit_json(repo, first, title="Edited")
    run("pack override", "--reason", "The ledger is being repaired.", "--yes")
    run("ledger recover", "--yes")
    edit_json(repo, second, title="Edited")
    run("ledger verify", code=1)
    run("ledger list")
    run("status")
    run("fleet", ".")
    repo.write(boards.MAILBOX, boards.mailbox(messages=boards.message(), regions=False))
    run("board check", code=1)
    run("board migrate")
    run("board reset", "--check")
    run("board repair", "--yes")
    run("board merge", "--path", boards.MAILBOX, *[boards.MAILBOX] * 3)
    repo.remove("context_compass/agent_onboarding/default/engineer/SKILLS.MD")
    run("roles", code=None)
    run("agent disable", "claude", "--yes")
    run("doctor", code=1)  # with a host enabled, it would start that host's program


STAGES = (
    set_up,
    gates,
    tickets,
    review,
    mail,
    policies,
    knowledge,
    graph,
    docs,
    explore,
    packs,
    portable,
    personal,
    agents,
    damage,
)


def json_surface(repo):
    run = Recorder(repo)
    for stage in STAGES:
        stage(run, repo)
    return run.surface
