"""On GitHub: annotations, and one comment about stale docs on a pull request."""

import json
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from http.client import HTTPException
from itertools import count as counting
from pathlib import Path
from typing import Any

from ctx_tui.state.docs.model import Doc
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.text import count, safe, shorten

MARKER = "<!-- ctx-tui docs -->"

_PAGE = 100
_MAX_BODY = 60_000  # GitHub refuses a comment over 65,536 characters
_ADVICE = {
    401: "Check the token.",
    403: "Give the job `pull-requests: write`. A fork's token cannot comment.",
    404: "Check that the token can see this repository.",
}
_RATE_LIMITED = "The rate limit is used up; run the job again later."
_ACTIONS_BOT = "github-actions[bot]"


class _NotAllowed(Refusal):
    """The token may not make this call."""


def annotations(docs: Sequence[Doc]) -> Iterator[str]:
    """Workflow commands, which put each alarm beside its line."""
    for alarm in (alarm for doc in docs for alarm in doc.alarms):
        level = "error" if alarm.status is Freshness.STALE else "warning"
        path = _escaped(alarm.path).replace(":", "%3A").replace(",", "%2C")
        yield f"::{level} file={path},line={alarm.line},title=Doc {alarm.status}::{_escaped(alarm.message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _pull_request(environment: Mapping[str, str]) -> dict[str, Any]:
    """Empty if this run is not for one."""
    try:
        return dict(json.loads(Path(environment["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def base_of_pull_request(environment: Mapping[str, str], git: Git) -> str:
    """The branch is preferred, as the event's commit may be older than what the run has merged."""
    base = _pull_request(environment).get("base")
    base = base if isinstance(base, dict) else {}
    branch = environment.get("GITHUB_BASE_REF") or base.get("ref")
    names = [str(name) for name in (branch and f"origin/{branch}", base.get("sha"), branch) if name]
    return next(filter(git.commit_id, names), names[0] if names else "")


def _code(text: str) -> str:
    """Inside a code span, text cannot mention anyone or add markup."""
    return f"`{safe(shorten(text, 240)).replace('`', chr(39))}`"


def comment_body(docs: Sequence[Doc], since: str = "") -> str:
    doubted = [doc for doc in docs if doc.needs_attention]
    lines = [
        MARKER,
        f"### {count(len(doubted), 'doc')} to look at" if doubted else "### No doc is in doubt",
        "",
    ]
    for doc in doubted:
        lines.append(f"- **{doc.status}** {_code(doc.path)}: {_code(doc.reason)}")
        lines += [
            f"  - line {a.line}: {_code(a.message)} in {_code(a.text)}" for a in doc.alarms[:10] if a.text
        ]
    body = "\n".join(lines)
    body = body if len(body) <= _MAX_BODY else body[:_MAX_BODY].rpartition("\n")[0] + "\n- …"
    command = f"ctx-tui docs diff --since {since}" if since else "ctx-tui docs diff"
    return body + (f"\n\nRun {_code(command)} to see why." if doubted else "")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the token to another address."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _call(token: str, method: str, url: str, **fields: str) -> Any:
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/vnd.github+json",
        "Content-Type": "application/json",
    }
    data = json.dumps(fields).encode() if fields else None
    try:
        with urllib.request.build_opener(_NoRedirects).open(
            urllib.request.Request(url, data, headers, method=method), timeout=30
        ) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        is_limited = _is_rate_limit(error)
        advice = _RATE_LIMITED if is_limited else _ADVICE.get(error.code, "Run the job again.")
        kind = _NotAllowed if error.code in (403, 404) and not is_limited else Refusal
        raise kind(f"GitHub answered {error.code} to {method}. {advice}") from None
    except (OSError, ValueError, HTTPException) as error:
        raise Refusal(f"GitHub gave no usable answer: {error}. Run the job again.") from None


def _is_rate_limit(error: urllib.error.HTTPError) -> bool:
    """GitHub answers 403 both for this and for a missing permission."""
    if error.code != 403:
        return error.code == 429
    if error.headers.get("x-ratelimit-remaining") == "0" or error.headers.get("retry-after"):
        return True
    with suppress(OSError, HTTPException):
        return b"rate limit" in error.read(10_000).lower()
    return False


def _own_login(environment: Mapping[str, str]) -> str:
    """Only a person's token may ask for `/user`. An app's is named by GraphQL."""
    token = environment["GITHUB_TOKEN"]
    with suppress(_NotAllowed, KeyError, TypeError):
        return str(_call(token, "GET", f"{environment['GITHUB_API_URL']}/user")["login"])
    with suppress(_NotAllowed, KeyError, TypeError):
        answer = _call(token, "POST", environment["GITHUB_GRAPHQL_URL"], query="{viewer{login}}")
        return str(answer["data"]["viewer"]["login"]).removesuffix("[bot]") + "[bot]"
    return _ACTIONS_BOT


def publish(environment: Mapping[str, str], body: str, *, needed: bool) -> str:
    """Update our comment. One is created only if `needed`, so a clean pull request stays quiet."""
    for name in ("GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_EVENT_PATH"):
        if not environment.get(name):
            raise UsageError(
                f"{name} is not set. This command is for GitHub Actions; --check prints the comment."
            )
    if not isinstance(number := _pull_request(environment).get("number"), int):
        return "This run is not for a pull request, so there is nothing to comment on."
    token, issues = (
        environment["GITHUB_TOKEN"],
        f"{environment['GITHUB_API_URL']}/repos/{environment['GITHUB_REPOSITORY']}/issues",
    )
    login = ""
    for page in counting(1):
        comments = _call(token, "GET", f"{issues}/{number}/comments?per_page={_PAGE}&page={page}")
        if not isinstance(comments, list):
            raise Refusal("GitHub's list of comments was not a list. Check GITHUB_API_URL.")
        for comment in (comment for comment in comments if str(comment.get("body")).startswith(MARKER)):
            login = login or _own_login(environment)
            if (comment.get("user") or {}).get("login") != login:
                continue
            if comment["body"] == body:
                return "The comment is up to date."
            _call(token, "PATCH", f"{issues}/comments/{comment['id']}", body=body)
            return "Updated the comment."
        if len(comments) < _PAGE:
            break
    if needed:
        _call(token, "POST", f"{issues}/{number}/comments", body=body)
    return "Added a comment." if needed else "No doc is in doubt."
