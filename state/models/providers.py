"""The built-in providers, over the official SDKs.

Neither retries, follows a redirect, or reads settings of its own.
"""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ctx_tui.state.extensions import Reply, Request
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.models.settings import is_loopback
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import one_line, shorten

_HEADERS = (
    *("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"),
    "anthropic-version",
)
_LONGEST_ERROR = 300


def sdk(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Refusal(
            f"The {name} SDK is not installed. Install ctx-tui with its `[models]` extra."
        ) from None


def _only_our_headers(key: str) -> Callable[[Any], None]:
    """The SDKs add an organisation, a project and any custom headers from the environment."""

    def strip(request: Any) -> None:
        for name in list(request.headers):
            if name.lower() not in _HEADERS:
                del request.headers[name]
        if "anthropic-version" in request.headers:
            request.headers["x-api-key"] = key
        else:
            request.headers["authorization"] = f"Bearer {key}"

    return strip


def _own_words(error: Any, key: str) -> str:
    body = error.body
    while isinstance(body, dict):
        body = body.get("message") or body.get("error") or body.get("detail")
    if not isinstance(body, str):
        return ""
    words = Redacting()(without_key(key, body))  # before it is cut, which could leave half a secret
    return shorten(one_line(words), _LONGEST_ERROR)


def without_key(key: str, text: str) -> str:
    return text.replace(key, "[REDACTED:model-key]") if len(key) >= 8 else text


def _require_whole(stop_reason: object, request: Request) -> None:
    if stop_reason in ("max_tokens", "length", "model_context_window_exceeded"):
        raise Refusal(f"The reply was cut off at its limit of {request.max_tokens:,} tokens.")
    if stop_reason in ("refusal", "content_filter", "pause_turn"):
        raise Refusal(f"The provider stopped the reply before its end ({stop_reason}).")


@contextmanager
def _client(module: Any, kind: Any, request: Request) -> Iterator[Any]:
    key = request.key or "none"
    transport = module.DefaultHttpxClient(
        follow_redirects=False,
        trust_env=not is_loopback(request.base_url),
        event_hooks={"request": [_only_our_headers(key)]},
    )
    options = {
        "base_url": request.base_url,
        "timeout": request.timeout,
        "max_retries": 0,
        "http_client": transport,
    }
    try:
        with kind(api_key=key, **options) as client:
            yield client
    except module.APITimeoutError:
        raise Refusal(f"The provider did not answer within {request.timeout:g} s.") from None
    except module.APIConnectionError:
        raise Refusal(f"{request.base_url} cannot be reached.") from None
    except module.APIStatusError as error:
        hints = {
            401: ": the key was refused",
            404: ": check the model and the URL",
            429: ": it is limiting your rate",
        }
        said = f" It said: “{words}”." if (words := _own_words(error, key)) else ""
        raise Refusal(
            f"The provider answered {error.status_code}{hints.get(error.status_code, '')}.{said}"
        ) from None
    except (module.APIError, AttributeError, TypeError, ValueError):
        raise Refusal("The provider's reply is not in the form of its API.") from None


class AnthropicProvider:
    def complete(self, request: Request) -> Reply:
        module, messages = sdk("anthropic"), [{"role": "user", "content": request.prompt}]
        with _client(module, module.Anthropic, request) as client:
            reply = client.messages.create(
                model=request.model, max_tokens=request.max_tokens, messages=messages
            )
            _require_whole(reply.stop_reason, request)
            text = "".join(block.text for block in reply.content if block.type == "text")
            return Reply(text, *_counts(reply.usage, "input_tokens", "output_tokens"))


class OpenAIProvider:
    def complete(self, request: Request) -> Reply:
        module, messages = sdk("openai"), [{"role": "user", "content": request.prompt}]
        # OpenAI has renamed this limit, and servers that imitate it mostly have not.
        limit = "max_completion_tokens" if "//api.openai.com/" in request.base_url else "max_tokens"
        with _client(module, module.OpenAI, request) as client:
            reply = client.chat.completions.create(
                model=request.model, messages=messages, **{limit: request.max_tokens}
            )
            for choice in reply.choices[:1]:
                _require_whole(choice.finish_reason, request)
            text = "".join(choice.message.content or "" for choice in reply.choices[:1])
            return Reply(text, *_counts(reply.usage, "prompt_tokens", "completion_tokens"))


def _counts(usage: object, *names: str) -> list[int]:
    return [getattr(usage, name, 0) or 0 for name in names]
