import shutil

import pytest

from ctx_tui.state.extensions import File
from ctx_tui.state.index import store
from ctx_tui.state.index.declarations import Declarations
from ctx_tui.state.index.extractors import Manifests
from support.knowledge import KEY_LINE, PRIVATE_KEY, TOKEN, claim, index_file, index_rows, propose
from support.repo import Repo, until

CONTENT = [
    "SELECT path, role, lines, words FROM files JOIN file_text ON id = file_text.rowid ORDER BY 1",
    "SELECT path, spelled, target FROM imports JOIN files ON id = file ORDER BY 1, 2",
    "SELECT hash, age, path FROM commits LEFT JOIN touches ON id = commit_id ORDER BY 2, 3",
]


def found(repo, words):
    return [(hit["kind"], hit["title"]) for hit in repo.json("search", words)["results"]]


def test_an_update_reads_only_what_changed_and_equals_a_fresh_build(repo):
    repo.write("app/pay.py", "import lib.money\n")
    until(lambda: repo.json("index", "update")["read"] == {"files": 0, "commits": 0})
    repo.write("lib/money.py", "CENTS = 100\n")
    repo.git("rm", "-q", "lib/text.py")
    repo.commit()
    assert repo.json("index", "update")["read"] == {"files": 1, "commits": 1}
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    repo.ctx("index", "update")
    updated = [index_rows(repo, sql) for sql in CONTENT]
    shutil.rmtree(repo.root / ".ctx/local")
    repo.ctx("index", "update")
    assert [index_rows(repo, sql) for sql in CONTENT] == updated
    assert ("app/pay.py", "lib.money", "lib/money.py") in updated[1]


@pytest.mark.parametrize("damage", ["garbage", "truncated", "pages", "version"])
def test_a_damaged_or_foreign_index_is_built_again(repo, monkeypatch, damage):
    before, data = found(repo, "shout"), index_file(repo).read_bytes()
    if damage == "version":
        monkeypatch.setattr(store, "SCHEMA", "other")
        assert repo.json("index", "update")["read"]["commits"] == 1
    else:
        broken = {
            "garbage": b"x" * 9000,
            "truncated": data[:9000],
            "pages": data[:20480].ljust(len(data), b"\7"),
        }
        index_file(repo).write_bytes(broken[damage])
    assert found(repo, "shout") == before != []


def test_no_secret_and_no_withheld_path_reaches_the_index_or_any_answer(repo):
    repo.write("app/bank.py", f'AUTH = "{TOKEN}"\nPEM = """{PRIVATE_KEY}"""\n\n\ndef bank():\n    return 1\n')
    repo.write("deploy/.env.prod", "bank=plumless\n")
    repo.write("internal/merger.py", "def bank():\n    return 'plumless'\n")
    repo.write("hr/[pay].md", "# bank plumless\n")
    (repo.root / "app/link.py").symlink_to("../deploy/.env.prod")
    repo.commit(f"Add the bank with {TOKEN}")
    claim(repo, "Bank", f"The bank takes {TOKEN}", evidence="app/bank.py:3-4")
    claim(repo, "Hidden", evidence="internal/merger.py")
    assert "plumless" in repo.ctx("search", "plumless").out
    repo.write(".ctxignore", b"\xef\xbb\xbf/internal\r\n")
    repo.write(".atlasignore", "hr/[pay].md\n")
    commands = [("search", "bank"), ("pack", "build", "bank"), ("overview",), ("map",), ("timeline",)]
    commands += [
        ("explain", "app/bank.py"),
        ("explain", "bank"),
        ("privacy",),
        ("evidence", "app/bank.py:3-4"),
    ]
    repo.ctx("export", "../out.json")
    said = "".join(repo.ctx(*command, "--json").out for command in commands) + repo.read("../out.json")
    stored = b"".join(path.read_bytes() for path in (repo.root / ".ctx/local/cache").glob("index-*"))
    for text in (said, stored.decode("latin-1")):
        leaks = (TOKEN[4:], KEY_LINE, "plumless", "merger", ".env.prod", "[pay]")
        assert [leak for leak in leaks if leak.lower() in text.lower()] == [] and "REDACTED" in text
    report = repo.json("privacy")
    assert (report["withheld"]["sensitive"], report["withheld"]["ignored"], report["index_mode"]) == (
        1,
        2,
        "0600",
    )
    assert report["secrets"] == {"github-token": 1, "private-key": 1}
    assert "No indexed path" in repo.ctx("explain", "app/link.py", code=1).err


def test_search_finds_each_kind_with_its_trust_and_takes_any_text(project):
    project.write("app/ws.ts", "export class RefundSocket {}\n")
    project.write("docs/guide.md", "# Guide\n\nRefunds need configuration.\n")
    project.write("requirements.txt", "refund-kit>=2\n")
    project.commit("Start refunds")
    project.ticket("Refund flow")
    claim(project, "Refunds are rare")
    propose(project, "Refunds are common")
    hits = {hit["kind"]: hit["trust"] for hit in project.json("search", "refun")["results"]}
    observed = dict.fromkeys(("symbol", "file", "commit", "dependency"), "observed")
    assert hits == observed | {
        "doc": "documented",
        "ticket": "documented",
        "claim": "human-approved",
        "proposal": "proposed",
    }
    assert ("symbol", "RefundSocket") in found(project, "refund socket")
    assert found(project, "configurat") == [("doc", "docs/guide.md")]
    project.replace("app/tax.py", "20", "25")
    assert project.json("search", "rare")["results"][0]["trust"] == "unsettled"
    for text in ('"', "a AND (", "NEAR(*", "x:y ^", "%_\\", "\udcff", "日本語"):
        assert project.json("search", text)["query"] == text


def test_overview_map_explain_and_timeline(repo):
    repo.write("README.md", "# Shop\n\n![badge](x.svg)\n\nIt sells things. `shout` is loud.\n")
    repo.write('o"dd/x.py', "from lib.text import shout\n\nshout('a')\n")
    repo.commit("Describe it")
    key = claim(repo, "Shouting", "It is upper case.", evidence="text.shout")
    assert repo.json("overview")["summary"]["text"].startswith("It sells things.")
    edges = {(edge["from"], edge["to"]) for edge in repo.json("map")["edges"]}
    assert edges == {("app", "lib"), ('o"dd', "lib")} and '["o#34;dd"]' in repo.ctx("map", "--mermaid").out
    symbol = repo.json("explain", "shout")
    assert (symbol["target"], symbol["used_by"]) == ("lib/text.py::shout", ['o"dd/x.py:1'])
    assert [(d["source"], d["trust"]) for d in symbol["decisions"]] == [
        (key, "human-approved"),
        ("README.md:5", "documented"),
    ]
    assert (
        repo.json("explain", "lib")["used_by"]
        == repo.json("-C", "lib", "explain", "text.py")["used_by"]
        != []
    )
    repo.ctx("ticket", "new", "Whisper", "--author", "helper_1")
    events = repo.json("timeline")["events"]
    assert {event["kind"] for event in events} == {"commit", "decision", "agent", "human"}
    assert [e["title"] for e in repo.json("timeline", "--path", "lib")["events"]] == [
        "Approve: Shouting",
        "Change",
    ]


def test_a_repository_with_no_commit_can_be_explored(tmp_path):
    repo = Repo(tmp_path)
    assert "git init" in repo.ctx("overview", code=2).err
    repo.git("init", "-q")
    assert repo.json("map")["components"] == repo.json("pack", "build", "anything")["files"] == []
    assert repo.json("health")["verdict"] == "healthy" and repo.json("overview")["summary"] is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "class A:\n    async def b(self):\n        type = 1\n"),
        ("a.ts", "export abstract class A<T> {\n  async b(x: T): void {\n    if (x) {\n"),
        ("a.js", "class A extends Z {}\nexport const b = async (x) => x\n"),
        ("a.go", "type A struct {}\nfunc (a *A) b() {}\n"),
        ("a.rs", "pub(crate) struct A;\npub async fn b() {}\n"),
        ("A.java", "public final class A {\n  public List<T> b(int x) {\n    return c(x,\n"),
        ("a.rb", "class A\n  def b\n"),
    ],
)
def test_declarations(path, text):
    symbols = Declarations().analyze(File(path, text)).symbols
    assert [(s.name, s.kind, s.line) for s in symbols] == [("A", "class", 1), ("b", "function", 2)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", '{"devDependencies": {"left": "1"}}'),
        ("pyproject.toml", "[project]\ndependencies = [\"left[x]>=1; python_version<'4'\"]"),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "3"\nleft = {version = "1"}'),
        ("Cargo.toml", '[dependencies]\nleft = "1"'),
        ("go.mod", "require (\n\tleft v1.0.0\n\tright v1.0.0 // indirect\n)"),
        ("pom.xml", "<dependency><artifactId>left</artifactId></dependency>"),
        ("requirements-dev.txt", "-r base.txt\n# x\nleft==1 # why"),
    ],
)
def test_dependencies(path, text):
    assert [found.name for found in Manifests().extract(File(path, text))] == ["left"]
    cut_short = Manifests().extract(File("package.json", '{"dependencies": ['))
    assert [found.kind for found in cut_short] == ["malformed-manifest"]


def test_what_git_or_the_primary_checkout_ignores_is_withheld_from_every_route(project):
    side = project.worktree("side")
    project.write(".gitignore", "local.yml\n")
    project.write("local.yml", "plumless\n")
    for command in ("explain", "evidence"):
        assert "plumless" not in project.ctx(command, "local.yml", code=1).out
    project.write("lib/notes.md", "# Notes\n## Shout\n")
    for command in (
        ("graph", "extract"),
        ("graph", "document"),
        ("index", "bundle"),
        ("index", "build", "lib/notes.md"),
    ):
        project.ctx(*command)
    project.write(".ctxignore", "lib/text.py\nlib/notes.md\n")
    for repo in (project, side):
        said = "".join(
            repo.ctx(*command).out
            for command in (("pack", "build", "text shout"), ("search", "shout"), ("timeline",))
        )
        assert "lib/text.py" not in said and "lib/notes" not in said
