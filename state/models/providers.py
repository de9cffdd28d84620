"""The built-in providers, over the official SDKs.

Neither retries, follows a redirect, or reads settings of its own.
"""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ctx_tui.state.extensions import Reply, Request
from ctx_tui.state.models.settings import is_loopback
from ctx_tui.state.repo.errors import Refusal


def sdk(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Refusal(
            f"The {name} SDK is not installed. Install ctx-tui with its `[models]` extra."
        ) from None


@contextmanager
def _client(module: Any, kind: Any, request: Request) -> Iterator[Any]:
    transport = module.DefaultHttpxClient(follow_redirects=False, trust_env=not is_loopback(request.base_url))
    options = {
        "base_url": request.base_url,
        "timeout": request.timeout,
        "max_retries": 0,
        "http_client": transport,
    }
    try:
        with kind(api_key=request.key or "none", **options) as client:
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
        raise Refusal(
            f"The provider answered {error.status_code}{hints.get(error.status_code, '')}."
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
            text = "".join(choice.message.content or "" for choice in reply.choices[:1])
            return Reply(text, *_counts(reply.usage, "prompt_tokens", "completion_tokens"))


def _counts(usage: object, *names: str) -> list[int]:
    return [getattr(usage, name, 0) or 0 for name in names]
