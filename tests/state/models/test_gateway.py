"""The official SDKs, against a stand-in on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support.knowledge import TOKEN, publish

KEY = {"TEST_KEY": "key-of-the-tester"}
PROSE = ("docs", "sync", "--prose")


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.seen.append(
            (dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )
        if server.status is None:
            server.released.wait()
            return
        anthropic = {
            "content": [{"type": "text", "text": server.text}],
            "stop_reason": "max_tokens" if server.cut_off else "end_turn",
            "usage": {"input_tokens": 70, "output_tokens": 30},
        }
        openai = {
            "choices": [
                {"message": {"content": server.text}, "finish_reason": "length" if server.cut_off else "stop"}
            ],
            "usage": {"prompt_tokens": 70, "completion_tokens": 30},
        }
        body = server.raw or json.dumps(anthropic if self.path.endswith("/messages") else openai).encode()
        self.send_response(server.status)
        for name, value in (
            ("Content-Type", "application/json"),
            ("Content-Length", len(body)),
            ("Location", self.path),
        ):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(params=["anthropic", "openai"])
def provider(repo, request):
    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    vars(server).update(
        seen=[], status=200, text="It is a shop.", raw=b"", cut_off=False, released=threading.Event()
    )
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    repo.write("README.md", f"# Shop\n\nIt sells. Use {TOKEN}.\n")
    options = (
        f"--api={request.param}",
        f"--base-url=http://127.0.0.1:{server.server_port}",
        "--key-env=TEST_KEY",
    )
    server.allow = lambda *more: repo.ctx("model", "allow", "near", "--model=m", *options, *more, "--yes")
    server.allow("--input-price=1000")
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def test_the_bytes_shown_are_sent_once_and_the_reply_is_a_proposal(repo, provider):
    shown = repo.json(*PROSE, "--check", env=KEY)["prompt"]
    assert "--yes" in repo.ctx(*PROSE, env=KEY, code=1).err
    assert "the human's" in repo.ctx(*PROSE, "--yes", env=KEY | {"GEMINI_CLI": "1"}, code=1).err
    assert provider.seen == [] and "[REDACTED:github-token]" in shown
    assert shown in repo.ctx(*PROSE, "--yes", env=KEY).out
    [(headers, body)] = provider.seen
    assert body["messages"] == [{"role": "user", "content": shown}] and KEY["TEST_KEY"] in str(headers)
    [proposal] = repo.json("proposal", "list")
    assert (proposal["text"], proposal["status"], proposal["author"]) == (
        "It is a shop.",
        "pending",
        "model m",
    )
    [receipt] = repo.json("model", "status")["receipts"]
    assert (receipt["outcome"], receipt["tokens"], receipt["dollars"]) == ("answered", 100, 0.07)
    written = (
        path for root in (repo.root, Path(os.environ["HOME"])) for path in root.rglob("*") if path.is_file()
    )
    assert not any(KEY["TEST_KEY"].encode() in path.read_bytes() for path in written)
    repo.ctx("proposal", "approve", proposal["id"], "--yes")
    assert repo.json("overview")["summary"]["trust"] == "human-approved"


def test_each_failure_leaves_a_receipt_and_is_not_retried(repo, provider):
    failures = {"429": {"status": 429}, "307": {"status": 307}, "empty": {"status": 200, "text": " "}}
    failures |= {"cut off": {"text": "It is a", "cut_off": True}}
    error = json.dumps({"error": {"message": f"No credit for {KEY['TEST_KEY']}"}}).encode()
    failures |= {"No credit for [REDACTED:model-key]": {"status": 400, "raw": error}}
    failures |= {"not in the form": {"status": 200, "raw": b"[]"}, "did not answer": {"status": None}}
    for number, (cause, behaviour) in enumerate(failures.items(), 1):
        vars(provider).update(behaviour)
        provider.allow(f"--timeout={0.5 if provider.status is None else 60}")
        assert cause in repo.ctx(*PROSE, "--yes", env=KEY, code=1).err
        receipts = repo.json("model", "status")["receipts"]
        assert len(receipts) == number and cause in receipts[-1]["outcome"]
    assert len(provider.seen) <= len(failures) and repo.json("proposal", "list") == []


@pytest.mark.parametrize("provider", ["openai"], indirect=True)
def test_consent_is_for_those_bytes_until_revoked_and_the_budget_holds(repo, provider):
    repo.ctx(*PROSE, "--yes", env=KEY)
    repo.ctx(*PROSE, env=KEY)
    repo.ctx("model", "revoke", "--yes")
    repo.ctx(*PROSE, env=KEY, code=1)
    repo.ctx(*PROSE, "--yes", env=KEY)
    repo.append("README.md", "More.\n")
    repo.ctx(*PROSE, env=KEY, code=1)
    with (Path.home() / ".config/ctx-tui/config.toml").open("a") as settings:
        settings.write("\n[budget]\ndollars_per_day = 0.25\n")
    assert "over the budget" in repo.ctx(*PROSE, "--yes", env=KEY, code=1).err and len(provider.seen) == 3
    assert sorted(p["status"] for p in repo.json("proposal", "list")) == [
        "pending",
        "superseded",
        "superseded",
    ]


@pytest.mark.parametrize("provider", ["openai"], indirect=True)
def test_with_no_key_or_no_provider_of_the_users_nothing_is_written(repo, provider):
    repo.write(
        ".ctx/config.toml", '[providers.near]\napi = "openai"\nmodel = "m"\nbase_url = "http://127.0.0.1"\n'
    )
    before = repo.files()
    assert "no key: set TEST_KEY" in repo.ctx(*PROSE, "--yes", code=1).err
    repo.ctx("model", "revoke", "near", "--yes")
    assert "No model provider is allowed" in repo.ctx(*PROSE, "--yes", env=KEY, code=1).err
    assert repo.files() == before and provider.seen == []
    assert (
        "https"
        in repo.ctx("model", "allow", "far", "--model=m", "--base-url=http://a.invalid", "--yes", code=1).err
    )


def test_a_provider_extension_goes_through_the_same_gateway(repo, tmp_path, monkeypatch):
    publish(
        tmp_path / "site",
        monkeypatch,
        "mine",
        "def complete(self, request):\n    return Reply(request.model)",
    )
    repo.ctx("extension", "enable", "mine", "--yes")
    repo.ctx("model", "allow", "own", "--api=mine", "--model=Echo", "--base-url=http://localhost", "--yes")
    repo.ctx(*PROSE, "--yes")
    assert repo.json("proposal", "list")[0]["text"] == "Echo" and repo.json("model", "status")["receipts"]


def test_nothing_from_the_environment_but_the_key_is_sent(repo, provider):
    names = (
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "ANTHROPIC_AUTH_TOKEN",
    )
    headers = "X-Team: private\nAuthorization: Bearer private\nX-Api-Key: private"
    others = dict.fromkeys(names, "private") | dict.fromkeys(
        ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"), headers
    )
    repo.ctx(*PROSE, "--yes", env=KEY | others)
    [(sent, _)] = provider.seen
    assert "private" not in str(sent) and KEY["TEST_KEY"] in str(sent)
