"""Change the user's own settings: enabled extensions, allowed providers and consents."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from ctx_tui.state.actions.context import Context
from ctx_tui.state.extensions.registry import enabled_names, installed, load
from ctx_tui.state.models import settings
from ctx_tui.state.repo import records, user
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.merge import with_text
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import decode


def _edited(context: Context, edit: Callable[[Any], object]) -> Draft:
    import tomlkit

    user.settings()  # refuses a file that is malformed or newer
    draft, path = context.draft(), user.settings_path().resolve()
    draft.allow(path.parent)
    data = draft.read(path) or b""
    document = tomlkit.parse(decode(data))
    document.setdefault("format", records.FORMAT)
    edit(document)
    draft.write(path, with_text(data, tomlkit.dumps(document)))
    return draft


def set_extension(context: Context, name: str, *, enabled: bool) -> Plan:
    names = [other for other in enabled_names() if other != name]
    if enabled and name not in installed():
        raise Refusal(
            f"No extension called {name} is installed beside ctx-tui. See `ctx-tui extension list`."
        )
    wanted = sorted([*names, name]) if enabled else names
    draft = _edited(context, lambda document: document.setdefault("extensions", {}).update(enabled=wanted))
    if enabled:
        draft.remarks.append("Its code will run with your rights, in every repository that you open.")
        draft.checks.append(partial(_require_loading, name))
    return draft.plan(PlanKind.EXTENSION_SET, f"{'Enable' if enabled else 'Disable'} the extension {name}")


def _require_loading(name: str) -> None:
    """Only once the human has confirmed, since loading runs its code."""
    load(name)


def allow_provider(context: Context, name: str, given: dict[str, object]) -> Plan:
    api = str(given.get("api") or (name if name in settings.DEFAULTS else "openai"))
    defaults = {} if given.get("base_url") else settings.DEFAULTS.get(api, {})
    table = {"name": name, "api": api, "base_url": "", **defaults, **{k: v for k, v in given.items() if v}}
    endpoint = settings.from_table(settings.Endpoint, table, f"providers.{name}")
    endpoint.check()
    fields = {key: value for key, value in asdict(endpoint).items() if key != "name"}
    draft = _edited(context, lambda document: document.setdefault("providers", {}).update({name: fields}))
    return draft.plan(PlanKind.MODEL_ALLOW, f"Allow {endpoint.model} at {endpoint.base_url}")


def revoke(context: Context, provider: str = "") -> Plan:
    """Withdraw every consent. A named provider also leaves the allow list."""
    if provider and provider not in settings.allowed():
        raise Refusal(f"{provider} is not an allowed provider. See `ctx-tui model status`.")
    draft = (
        _edited(context, lambda document: document["providers"].pop(provider))
        if provider
        else context.draft()
    )
    draft.allow(user.state_folder())
    for path in sorted((user.state_folder() / "consents").glob("*.json")):
        draft.delete(path)
    return draft.plan(
        PlanKind.MODEL_REVOKE, "Withdraw every consent" + (f", and disallow {provider}" if provider else "")
    )
