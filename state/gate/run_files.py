"""The local files of an agent run, as the hook's usual path reads and writes them."""

import json
import os
import time

from ctx_tui.state.gate.states import Step
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.checksum import checksum, mail_prefix

GATES, ACTIVITY, CALLS, PROMPTS, APPS = "gates", "activity", "calls", "prompts", "apps"
MAIL, RETIRED = "mail", "retired"
PLUGIN_SEEN = "plugin-seen"

_MAX_LOG_BYTES = 256 * 1024
_MAX_WORDS = 12_000
_SECRET_HINTS = ("secret", "token", "pass", "pwd", "key", "credential", "auth", "://", "curl", "sk-")
_SHORTEST_TOKEN = 16


def run_key(host: str, session: str) -> str:
    """Names a run's files. A session id is the host's text, so it is never used as a path."""
    tame = "".join(char for char in session if char.isascii() and char.isalnum())[:40]
    return f"{host}-{tame}-{checksum(session)}"


def path_of(primary: str, folder: str, name: str) -> str:
    return f"{primary}/{locate.LOCAL}/{folder}/{name}"


def read_json(path: str) -> dict[str, object] | None:
    """None if the file is absent."""
    try:
        with open(path, "rb") as file:
            fields = json.loads(file.read())
    except FileNotFoundError:
        return None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ValueError(f"{path} is damaged.")
    return fields


def log_activity(primary: str, key: str, step: Step, action: str = "", **fields: object) -> None:
    _append(primary, f"{key}.jsonl", {"event": step, "action": _redacted(action), **fields}, kept=50)


def log_words(primary: str, key: str, step: Step, text: str) -> None:
    """A prompt, or a turn's last message. Of a long one the start and the end are kept."""
    text = _redacted(text)
    if len(text) > _MAX_WORDS:
        text = f"{text[: _MAX_WORDS // 2]}\n\n[…]\n\n{text[-_MAX_WORDS // 2 :]}"
    _append(primary, f"{key}.said", {"event": step, "text": text}, kept=10)


def _redacted(text: str) -> str:
    """Most text cannot hold a secret, and skips the slow import."""
    folded = text.lower()
    long_words = (word for word in text.replace("/", " ").split() if len(word) >= _SHORTEST_TOKEN)
    is_mixed = any(not word.islower() or any(map(str.isdigit, word)) for word in long_words)
    if not is_mixed and not any(hint in folded for hint in _SECRET_HINTS):
        return text
    from ctx_tui.state.repo.secrets import find_secrets, without

    return without(text, find_secrets(text))


def _append(primary: str, name: str, fields: dict[str, object], kept: int) -> None:
    """One appended line, so hooks that run side by side need no lock."""
    path = os.path.join(locate.local_folder(primary, ACTIVITY), name)
    with open(path, "a", encoding="utf-8") as file:
        file.write(json.dumps({"at": time.time(), **fields}) + "\n")
        too_long = file.tell() > _MAX_LOG_BYTES
    if too_long:
        with open(path, "rb") as log:
            locate.replace_file(path, b"".join(latest_lines(log.read(), kept)).decode("utf-8", "replace"))


def latest_lines(log: bytes, number: int) -> list[bytes]:
    """With the agent's own last steps, however much its subagents have done since."""
    lines = log.splitlines(keepends=True)
    own = [at for at, line in enumerate(lines) if b'"subagent": ' not in line][-5:]
    return [*(lines[at] for at in own if at < len(lines) - number), *lines[-number:]]


def log_edits(primary: str, key: str, paths: list[str]) -> None:
    with open(
        os.path.join(locate.local_folder(primary, ACTIVITY), f"{key}.edits"), "a", encoding="utf-8"
    ) as file:
        file.write("".join(f"{json.dumps(path)}\n" for path in paths))


def expect_call(primary: str, key: str, words: list[str]) -> None:
    """Note that this run is about to use one of our commands or tools, which cannot always tell who calls."""
    name = f"{time.time_ns()}-{key}.json"
    locate.replace_file(
        os.path.join(locate.local_folder(primary, CALLS), name), json.dumps({"key": key, "words": words})
    )


def names_in(primary: str, folder: str) -> list[str]:
    try:
        return os.listdir(path_of(primary, folder, ""))
    except OSError:
        return []


def has_local_mail(primary: str, names: set[str]) -> bool:
    prefixes = tuple(map(mail_prefix, names))
    return any(name.startswith(prefixes) for name in names_in(primary, MAIL))


def mailbox_text(root: str, primary: str, mailbox: str) -> str:
    """The boards on which an agent in `root` may have mail, roughly decoded."""
    text = ""
    for checkout in dict.fromkeys((primary, root)):
        try:
            with open(os.path.join(checkout, mailbox), "rb") as file:
                text += file.read().decode("utf-8", "replace").replace("\0", "")
        except OSError:
            continue
    return text


def is_known(primary: str, key: str) -> bool:
    return any(os.path.exists(path_of(primary, folder, f"{key}.json")) for folder in (GATES, RETIRED))


def has_seen_plugin(primary: str) -> bool:
    return os.path.exists(path_of(primary, "cache", PLUGIN_SEEN))
