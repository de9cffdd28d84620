"""Send one prompt: only with consent to its exact bytes, within the budget, once, and with a receipt."""

import hashlib
import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from ctx_tui.state.extensions import Request
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.extensions.registry import Extension, Extensions
from ctx_tui.state.models import providers, settings
from ctx_tui.state.models.settings import Endpoint
from ctx_tui.state.repo import locate, records, times, user
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import BadFile, Json

REPLY_TOKENS = 1000
CONSENT_LASTS = timedelta(days=1)

_LONGEST_REPLY = 20_000


@dataclass(frozen=True)
class Outgoing:
    endpoint: Endpoint
    prompt: str
    """Redacted, and exactly what will be sent."""

    @property
    def id(self) -> str:
        bound = json.dumps([self.endpoint.api, self.endpoint.base_url, self.endpoint.model, self.prompt])
        return hashlib.sha256(bound.encode()).hexdigest()[:16]

    @property
    def tokens(self) -> int:
        """An estimate on the high side."""
        return math.ceil(len(self.prompt.encode()) / 3)

    @property
    def most_cost(self) -> float:
        return self.endpoint.cost(self.tokens, REPLY_TOKENS)


def prepare(endpoint: Endpoint, prompt: str) -> Outgoing:
    """Refuses whatever would stop the call, before anyone is asked for consent."""
    key = endpoint.key()
    _provider(endpoint)
    prompt = Redacting()(providers.without_key(key, prompt)).encode("utf-8", "replace").decode()
    _require_budget(outgoing := Outgoing(endpoint, prompt))
    return outgoing


def _provider(endpoint: Endpoint) -> Extension:
    known = Extensions().of(
        "provider", anthropic=providers.AnthropicProvider(), openai=providers.OpenAIProvider()
    )
    found = next((each for each in known if each.name == endpoint.api), None)
    if found is None:
        raise Refusal(
            f"{endpoint.api} is not anthropic, openai or an enabled provider. See `ctx-tui extension list`."
        )
    if found.built_in:
        providers.sdk(found.name)
    return found


def _stored(kind: str) -> Iterator[Json]:
    for path in sorted((user.state_folder() / kind).glob("*.json")):
        try:
            fields = records.load(path.read_bytes())
            records.field(fields, "at", str)
        except BadFile as error:
            raise Refusal(f"{path} {error}") from None
        yield fields


def _store(kind: str, fields: Json) -> Path:
    path = user.state_folder() / kind / f"{fields['id']}.json"
    try:
        os.makedirs(path.parent, 0o700, exist_ok=True)
        locate.replace_file(str(path), records.dump(fields).decode())
    except OSError as error:
        raise Refusal(
            f"{path} cannot be written: {error.strerror}. Check free space and permissions."
        ) from None
    return path


def consents() -> list[Json]:
    now = times.stamp(times.now())
    return [consent for consent in _stored("consents") if consent["at"] <= now < str(consent.get("until"))]


def has_consent(outgoing: Outgoing) -> bool:
    return any(consent["id"] == outgoing.id for consent in consents())


def give_consent(outgoing: Outgoing, by: str) -> None:
    now = times.now()
    about = {"id": outgoing.id, "provider": outgoing.endpoint.name, "by": by}
    _store("consents", about | {"at": times.stamp(now), "until": times.stamp(now + CONSENT_LASTS)})


def receipts() -> list[Json]:
    return list(_stored("receipts"))


def spent_today() -> tuple[int, float]:
    """Tokens and dollars. A receipt dated later counts too, in case the clock was put back."""
    today = [receipt for receipt in receipts() if receipt["at"] >= times.stamp(times.now())[:10]]
    return sum(records.field(r, "tokens", int) for r in today), sum(
        records.field(r, "dollars", float) for r in today
    )


def _require_budget(outgoing: Outgoing) -> None:
    budget, (tokens, dollars), most = settings.budget(), spent_today(), outgoing.tokens + REPLY_TOKENS
    needs = {
        "tokens_per_call": most,
        "tokens_per_day": tokens + most,
        "dollars_per_day": dollars + outgoing.most_cost,
    }
    for name, needed in needs.items():
        if needed > getattr(budget, name):
            raise Refusal(
                f"This could take {name} to {needed:g}, over the budget of {getattr(budget, name):g}. "
                f"Raise it under [budget] in {user.settings_path()}. Nothing was sent."
            )


@contextmanager
def _alone() -> Iterator[None]:
    from filelock import FileLock

    with FileLock(user.state_folder() / "lock"):
        yield


def send(outgoing: Outgoing, repository: str) -> str:
    """The receipt is written first, for the most that the call can cost, and corrected afterwards."""
    endpoint, now = outgoing.endpoint, times.now()
    if not has_consent(outgoing) or settings.allowed().get(endpoint.name) != endpoint:
        raise Refusal("There is no consent to send these bytes to this provider. Nothing was sent.")
    receipt: Json = {
        "id": records.dated_id(now),
        "at": times.stamp(now),
        "repository": repository,
        "consent": outgoing.id,
        "provider": endpoint.name,
        "base_url": endpoint.base_url,
        "model": endpoint.model,
        "sha256": hashlib.sha256(outgoing.prompt.encode()).hexdigest(),
        "outcome": "started",
        "tokens": outgoing.tokens + REPLY_TOKENS,
        "dollars": float(outgoing.most_cost),
    }
    key = endpoint.key()
    with _alone():
        _require_budget(outgoing)
        _store("receipts", receipt)
    try:
        request = Request(
            outgoing.prompt, endpoint.model, endpoint.base_url, key, REPLY_TOKENS, endpoint.timeout
        )
        reply = _provider(endpoint).complete(request)
        if used := reply.input_tokens + reply.output_tokens:
            receipt |= {
                "tokens": used,
                "dollars": float(endpoint.cost(reply.input_tokens, reply.output_tokens)),
            }
        if not 0 < len(reply.text.strip()) <= _LONGEST_REPLY:
            raise Refusal("The provider's reply is " + ("far too long." if reply.text.strip() else "empty."))
    except Refusal as error:
        cause = Redacting()(providers.without_key(key, str(error)))
        _store("receipts", receipt | {"outcome": cause})
        raise Refusal(
            f"{cause} It was not retried, and nothing was written. Run the command again to retry."
        ) from None
    _store("receipts", receipt | {"outcome": "answered"})
    return Redacting()(providers.without_key(key, reply.text.strip()))
