"""Keep one comment about stale docs on a GitHub pull request."""

import json
import urllib.error
import urllib.request
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from itertools import count as counting
from pathlib import Path
from typing import Any

from ctx_tui.state.docs.model import Doc
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.text import count, safe, shorten

MARKER = "<!-- ctx-tui docs -->"

_PAGE = 100
_MAX_BODY = 60_000  # GitHub refuses a comment over 65,536 characters
_ADVICE = {
    401: "Check the token.",
    403: "Give the job `pull-requests: write`. A fork's token cannot comment.",
    404: "Check that the token can see this repository.",
    429: "The rate limit is used up; run the job again later.",
}


def _code(text: str) -> str:
    """Inside a code span, text cannot mention anyone or add markup."""
    return f"`{safe(shorten(text, 240)).replace('`', chr(39))}`"


def comment_body(docs: Sequence[Doc]) -> str:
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
    return body + ("\n\nRun `ctx-tui docs diff` to see why." if doubted else "")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the token to another address."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _call(token: str, method: str, url: str, body: str | None = None) -> Any:
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/vnd.github+json",
        "Content-Type": "application/json",
    }
    data = None if body is None else json.dumps({"body": body}).encode()
    try:
        with urllib.request.build_opener(_NoRedirects).open(
            urllib.request.Request(url, data, headers, method=method), timeout=30
        ) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        raise Refusal(
            f"GitHub answered {error.code} to {method}. {_ADVICE.get(error.code, 'Run the job again.')}"
        ) from None
    except (OSError, ValueError, HTTPException) as error:
        raise Refusal(f"GitHub gave no usable answer: {error}. Run the job again.") from None


def publish(environment: Mapping[str, str], body: str, *, needed: bool) -> str:
    """Update our comment. One is created only if `needed`, so a clean pull request stays quiet."""
    for name in ("GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_EVENT_PATH"):
        if not environment.get(name):
            raise UsageError(
                f"{name} is not set. This command is for GitHub Actions; --check prints the comment."
            )
    try:
        number = int(
            json.loads(Path(environment["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]["number"]
        )
    except (OSError, ValueError, KeyError, TypeError):
        return "This run is not for a pull request, so there is nothing to comment on."
    token, issues = (
        environment["GITHUB_TOKEN"],
        f"{environment['GITHUB_API_URL']}/repos/{environment['GITHUB_REPOSITORY']}/issues",
    )
    for page in counting(1):
        comments = _call(token, "GET", f"{issues}/{number}/comments?per_page={_PAGE}&page={page}")
        if not isinstance(comments, list):
            raise Refusal("GitHub's list of comments was not a list. Check GITHUB_API_URL.")
        for comment in (comment for comment in comments if str(comment.get("body")).startswith(MARKER)):
            if comment["body"] == body:
                return "The comment is up to date."
            _call(token, "PATCH", f"{issues}/comments/{comment['id']}", body)
            return "Updated the comment."
        if len(comments) < _PAGE:
            break
    if needed:
        _call(token, "POST", f"{issues}/{number}/comments", body)
    return "Added a comment." if needed else "No doc is in doubt."
