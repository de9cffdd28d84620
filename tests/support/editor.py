"""A small editor that talks to the real `ctx-tui lsp`, and a repository for it to open."""

import json
import os
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import quote

from support.repo import until

CLI = """import argparse

parser = argparse.ArgumentParser(prog="shop")
parser.add_argument("--dry-run", action="store_true", help="Only show the order.")
parser.add_argument("--verbose", action="store_true", help="Say more.")
"""
README = "# Shop\n\n🛒 Pass `--dry-run` to see the order first.\n\n`tax.rate` returns 20.\n"


def with_documented_flag(repo):
    repo.write("app/cli.py", CLI)
    repo.write("README.md", README)
    repo.commit()
    return repo


def rename_flag(repo):
    repo.replace("app/cli.py", "--dry-run", "--preview")


class Client:
    def __init__(self, process, root):
        self._process, self._root, self._answers, self._count = process, root, {}, 0
        self.texts, self.diagnostics, self.messages, self.questions, self.status = {}, {}, [], [], {}
        self.choice = None
        """What the user answers to a question."""

    def uri(self, path=""):
        return f"file://{quote(str(self._root / path))}"

    def listen(self):
        while header := self._process.stdout.readline():
            while self._process.stdout.readline().strip():
                pass
            message = json.loads(self._process.stdout.read(int(header.split(b":")[1])))
            params = message.get("params")
            match message.get("method"):
                case None:
                    self._answers[message["id"]] = message
                case "textDocument/publishDiagnostics":
                    self.diagnostics[params["uri"]] = params["diagnostics"]
                case "window/showMessage":
                    self.messages.append(params["message"])
                case "window/showMessageRequest":
                    self.questions.append(params["message"])
                    self._send(id=message["id"], result=self.choice and {"title": self.choice})
                case "ctx-tui/status":
                    self.status = params

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        self._count += 1
        self._send(id=self._count, method=method, params=params)
        answer = until(lambda: self._answers.get(self._count), method)
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, path):
        text = self.texts[path] = (self._root / path).read_bytes().decode("utf-8-sig")
        document = {"uri": self.uri(path), "languageId": "", "version": 0, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def type(self, path, text):
        self.texts[path], document = text, {"uri": self.uri(path), "version": self._count}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        self.hover(path, 0, 0)  # once this is answered, so is the change

    def save(self, path):
        (self._root / path).write_bytes(self.texts[path].encode())
        self.notify("textDocument/didSave", textDocument={"uri": self.uri(path)})

    def _offsets(self, path, span):
        """In bytes of UTF-16, which is how the protocol counts."""
        lines = [f"{line}\n".encode("utf-16-le") for line in self.texts[path].split("\n")]
        return [
            len(b"".join(lines[: at["line"]])) + 2 * at["character"] for at in (span["start"], span["end"])
        ]

    def underlined(self, path):
        text = self.texts[path].encode("utf-16-le")
        spans = (found["range"] for found in self.diagnostics.get(self.uri(path), ()))
        return [text[slice(*self._offsets(path, span))].decode("utf-16-le") for span in spans]

    def sees(self, path, *underlined):
        until(lambda: self.underlined(path) == list(underlined), f"underlines on {underlined}")

    def fixes(self, path, line):
        at = {"line": line, "character": 0}
        found = self.request(
            "textDocument/codeAction",
            textDocument={"uri": self.uri(path)},
            range={"start": at, "end": at},
            context={"diagnostics": []},
        )
        return {action["title"]: action for action in found}

    def fix(self, path, line, title):
        action, text = self.fixes(path, line)[title], self.texts[path].encode("utf-16-le")
        edits = action.get("edit", {}).get("changes", {}).get(self.uri(path), ())
        for (start, end), new in sorted((self._offsets(path, e["range"]), e["newText"]) for e in edits)[::-1]:
            text = text[:start] + new.encode("utf-16-le") + text[end:]
        self.type(path, text.decode("utf-16-le"))
        if command := action.get("command"):
            self.run(command["command"], *command["arguments"])

    def run(self, command, *arguments):
        self.request("workspace/executeCommand", command=command, arguments=arguments)

    def hover(self, path, line, character):
        position = {"line": line, "character": character}
        found = self.request("textDocument/hover", textDocument={"uri": self.uri(path)}, position=position)
        return found["contents"]["value"] if found else ""


@contextmanager
def editing(root, *paths, env=None):
    """Ready once everything has been judged."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["ctx-tui", "lsp"], cwd="/", env=os.environ | (env or {}), **pipes) as process:
        client = Client(process, root)
        threading.Thread(target=client.listen, daemon=True).start()
        try:
            options = {"status": True}
            client.request("initialize", rootUri=client.uri(), capabilities={}, initializationOptions=options)
            client.notify("initialized")
            for path in paths:
                client.open(path)
            until(lambda: "…" not in client.status.get("text", "…"), "the first verdicts")
            yield client
            client.request("shutdown")
            client.notify("exit")
            ending = process.wait(30), process.stderr.read().decode()
            assert ending == (0, ""), ending
        finally:
            process.kill()
