"""The providers that the user allows, and the user's budget. No repository can set either."""

import ipaddress
import math
import os
from dataclasses import MISSING, dataclass, fields
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ctx_tui.state.repo import user
from ctx_tui.state.repo.errors import Refusal

DEFAULTS = {
    "anthropic": {"base_url": "https://api.anthropic.com", "key_env": "ANTHROPIC_API_KEY"},
    "openai": {"base_url": "https://api.openai.com/v1", "key_env": "OPENAI_API_KEY"},
}

T = TypeVar("T")


@dataclass(frozen=True)
class Endpoint:
    name: str
    api: str
    """`anthropic`, `openai`, or the name of a provider extension."""
    model: str
    base_url: str
    key_env: str = ""
    """The variable that holds the key. Only a local endpoint may go without."""
    input_price: float = 0
    """Dollars for a million tokens."""
    output_price: float = 0
    timeout: float = 60

    @property
    def is_local(self) -> bool:
        return is_loopback(self.base_url)

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6

    def check(self) -> None:
        try:
            address = urlsplit(self.base_url)
        except ValueError:
            address = urlsplit("")
        if (
            not address.hostname
            or address.username
            or address.query
            or address.scheme not in ("https", "http")
        ):
            raise Refusal(f"The base URL of {self.name} must be http(s)://HOST/PATH, with no login or query.")
        if not self.is_local and (address.scheme != "https" or not self.key_env):
            raise Refusal(f"{self.name} is not on this machine, so it needs an https URL and --key-env.")
        if not self.is_local and not (self.input_price and self.output_price):
            raise Refusal(
                f"The cost budget needs the prices of {self.name}. Give --input-price and --output-price."
            )
        if self.key_env and not (self.key_env.isidentifier() and self.key_env.isupper()):
            raise Refusal(
                "--key-env takes the name of a variable, such as OPENAI_API_KEY, and never the key."
            )

    def key(self) -> str:
        if self.key_env and not os.environ.get(self.key_env, "").strip():
            raise Refusal(f"There is no key: set {self.key_env}. Nothing was sent or written.")
        return os.environ[self.key_env].strip() if self.key_env else ""


@dataclass(frozen=True)
class Budget:
    tokens_per_call: float = 20_000
    tokens_per_day: float = 200_000
    dollars_per_day: float = 1


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def from_table(kind: type[T], table: object, where: str) -> T:
    given = table if isinstance(table, dict) else {"": None}
    known = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    for name in (*given, *(name for name, each in known.items() if each.default is MISSING)):
        value = given.get(name)
        is_amount = type(value) in (int, float) and 0 <= (value or 0) < math.inf
        if name not in known or not (isinstance(value, str) if known[name].type is str else is_amount):
            raise Refusal(
                f"[{where}] in {user.settings_path()} has a missing, unknown or malformed `{name}`. "
                "Correct it."
            )
    return kind(**given)


def allowed() -> dict[str, Endpoint]:
    tables: Any = user.settings().get("providers", {})
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise Refusal(
            f"`providers` in {user.settings_path()} must hold one table for each provider. Correct it."
        )
    return {
        name: from_table(Endpoint, table | {"name": name}, f"providers.{name}")
        for name, table in tables.items()
    }


def chosen(name: str = "") -> Endpoint:
    endpoints = allowed()
    if not endpoints:
        unset = not any(os.environ.get(defaults["key_env"]) for defaults in DEFAULTS.values())
        raise Refusal(
            "No model provider is allowed"
            + (", and there is no key in ANTHROPIC_API_KEY or OPENAI_API_KEY" if unset else "")
            + ". See `ctx-tui model allow --help`. Nothing was sent or written."
        )
    if name not in endpoints and (name or len(endpoints) > 1):
        raise Refusal(f"Choose an allowed provider with --provider: {', '.join(endpoints)}.")
    endpoint = endpoints[name] if name else next(iter(endpoints.values()))
    endpoint.check()
    return endpoint


def budget() -> Budget:
    return from_table(Budget, user.settings().get("budget", {}), "budget")
