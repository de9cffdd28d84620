"""The action's own commands, run against a stand-in for GitHub's API on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

import pytest
import yaml

from support.repo import PROJECT


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/user":
            return self.answer({"login": self.server.login}, 403 if "[bot]" in self.server.login else 0)
        query = {name: int(values[0]) for name, values in parse_qs(urlparse(self.path).query).items()}
        return self.answer(
            self.server.comments[(query["page"] - 1) * query["per_page"] :][: query["per_page"]]
        )

    def do_POST(self):
        author = {"login": self.server.login}
        if self.path == "/graphql":
            return self.body() and self.answer({"data": {"viewer": author}})
        self.server.comments.append({"id": len(self.server.comments), "user": author, **self.body()})
        return self.answer({})

    def do_PATCH(self):
        self.server.comments[int(self.path.rpartition("/")[2])].update(self.body())
        self.answer({})

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, value, status=0):
        is_known = self.headers["Authorization"] == "Bearer token"
        self.send_response((status or self.server.status) if is_known else 401)
        for header in self.server.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api(repo, tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Api)
    server.status, server.comments = 200, [{"id": n, "body": "Nice."} for n in range(230)]
    server.login, server.headers = "github-actions[bot]", {}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    (tmp_path / "event.json").write_text('{"pull_request": {"number": 7}}')
    variables = {
        "TOKEN": "token",
        "API_URL": f"http://127.0.0.1:{server.server_port}",
        "GRAPHQL_URL": f"http://127.0.0.1:{server.server_port}/graphql",
        "REPOSITORY": "a/b",
        "EVENT_PATH": tmp_path / "event.json",
    }
    for name, value in variables.items():
        monkeypatch.setenv(f"GITHUB_{name}", str(value))
    repo.write("README.md", "@everyone: `app/tax.py` has the rate.\n")
    repo.commit()
    yield server
    server.shutdown()
    server.server_close()


def test_one_comment_is_kept_up_to_date_past_the_first_page(repo, api):
    repo.ctx("docs", "comment")
    assert len(api.comments) == 230
    repo.remove("app/tax.py")
    for _ in range(2):
        repo.ctx("docs", "comment")
    assert len(api.comments) == 231 and "`@everyone: 'app/tax.py' has the rate.`" in api.comments[-1]["body"]
    repo.git("checkout", ".")
    repo.ctx("docs", "comment")
    assert len(api.comments) == 231 and "No doc is in doubt" in api.comments[-1]["body"]


@pytest.mark.parametrize(
    ("status", "advice"), [(403, "pull-requests: write"), (429, "rate limit"), (500, "again"), (302, "again")]
)
def test_an_error_names_its_cause_and_adds_no_comment(repo, api, status, advice):
    repo.remove("app/tax.py")
    api.status = status
    assert advice in repo.ctx("docs", "comment", code=1).err and len(api.comments) == 230


def test_a_403_for_a_rate_limit_does_not_blame_permissions(repo, api):
    api.status, api.headers = 403, {"x-ratelimit-remaining": "0"}
    error = repo.ctx("docs", "comment", code=1).err
    assert "rate limit" in error and "pull-requests" not in error


@pytest.mark.parametrize("login", ["github-actions[bot]", "our-app[bot]", "maintainer"])
def test_another_authors_comment_with_our_marker_is_left_alone(repo, api, login):
    quoted = {"id": 0, "user": {"login": "other[bot]"}, "body": "<!-- ctx-tui docs -->\nQuoted."}
    api.login, api.comments[:] = login, [dict(quoted)]
    repo.remove("app/tax.py")
    for _ in range(2):
        repo.ctx("docs", "comment")
    assert api.comments[0] == quoted and [each["user"]["login"] for each in api.comments[1:]] == [login]


def test_the_action_reports_only_what_the_pull_request_broke(repo, api, tmp_path, monkeypatch):
    repo.write("docs/a,b.md", "# Text\n\nSee `lib/text.py`.\n")
    repo.commit()
    repo.remove("app/tax.py")
    repo.commit()
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    (tmp_path / "ctx-tui").symlink_to(sys.prefix)
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    line = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][-1]["run"]

    def gate():
        return subprocess.run(["bash", "-ec", line], cwd=repo.root, capture_output=True, text=True)

    assert gate().returncode == 0
    repo.remove("lib/text.py")
    repo.commit()
    failed = gate()
    assert failed.returncode == 1 and "\n::error file=docs/a%2Cb.md,line=3," in failed.stdout
    repo.ctx("docs", "comment")
    assert (
        "lib/text.py" in api.comments[-1]["body"] and "tax.py" not in api.comments[-1]["body"] + failed.stdout
    )


def test_the_steps_of_the_action_and_the_pre_commit_hook_run(repo, api, tmp_path):
    (tmp_path / "ctx-tui").symlink_to(sys.prefix)  # stands for the action's install step
    _, comment, gate = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    repo.remove("app/tax.py")
    environment = os.environ | {"RUNNER_TEMP": str(tmp_path)}
    ran = [
        subprocess.run(["bash", "-ec", line], cwd=repo.root, env=environment)
        for line in (comment["run"], gate["run"], hook["entry"])
    ]
    assert [done.returncode for done in ran] == [0, 1, 1] and len(api.comments) == 231
