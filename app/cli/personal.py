"""Commands for what the user sets outside any repository: extensions and model providers."""

from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.actions import user_settings
from ctx_tui.state.extensions.registry import Extensions, enabled_names, installed
from ctx_tui.state.models import gateway, settings

_NAME = arg("name", "as in `extension list`")


@command("extension list", "list the installed extensions; only enabled ones are loaded")
def list_extensions(call: Call) -> None:
    points, enabled = installed(), enabled_names()
    listed = [
        {"name": name, "enabled": name in enabled, "object": points[name].value if name in points else ""}
        for name in sorted({*points, *enabled})
    ]
    rows = (
        (str(each["name"]), "enabled" if each["enabled"] else "off", str(each["object"])) for each in listed
    )
    call.report(listed, lambda: say_table(rows, "No extension is installed."))
    for problem in Extensions().problems:
        call.warn(problem.message)


@command("extension enable", "let an installed extension run", _NAME, writes=True)
def enable(call: Call) -> None:
    call.write(lambda context: user_settings.set_extension(context, call.options.name, enabled=True))


@command("extension disable", "stop running an extension", _NAME, writes=True)
def disable(call: Call) -> None:
    call.write(lambda context: user_settings.set_extension(context, call.options.name, enabled=False))


@command(
    "model allow",
    "add a provider to your allow list",
    arg("name", "anthropic, openai, or a name for another endpoint"),
    arg("--model", "as the provider names it", required=True),
    arg("--api", "anthropic, openai or an extension; by default the name, else openai"),
    arg("--base-url", "https, or http on this machine", metavar="URL"),
    arg("--key-env", "the variable that holds the key", metavar="NAME"),
    arg("--input-price", "dollars for a million tokens", type=float, metavar="N"),
    arg("--output-price", "dollars for a million tokens", type=float, metavar="N"),
    arg("--timeout", "60 by default", type=float, metavar="SECONDS"),
    writes=True,
)
def allow(call: Call) -> None:
    names = ("model", "api", "base_url", "key_env", "input_price", "output_price", "timeout")
    given = {name: getattr(call.options, name) for name in names}
    call.write(lambda context: user_settings.allow_provider(context, call.options.name, given))


@command(
    "model revoke",
    "withdraw every consent, and take a named provider off the list",
    arg("name", "a provider", nargs="?", default=""),
    writes=True,
)
def revoke(call: Call) -> None:
    call.write(lambda context: user_settings.revoke(context, call.options.name))


@command("model status", "your providers, budget, consents and receipts")
def status(call: Call) -> None:
    endpoints, budget, (tokens, dollars) = (
        settings.allowed().values(),
        settings.budget(),
        gateway.spent_today(),
    )
    consents, receipts = gateway.consents(), gateway.receipts()

    def tell() -> None:
        say_table(((e.name, e.model, e.base_url, e.key_env) for e in endpoints), "No provider is allowed.")
        say(
            f"Today: {tokens:,} of {budget.tokens_per_day:,.0f} tokens, ${dollars:.4f} of "
            f"${budget.dollars_per_day:.2f}."
        )
        say_table(("consent", c["id"], c["provider"], f"until {c['until']}") for c in consents)
        say_table(
            ("receipt", r["at"], r["provider"], f"{r['tokens']} tokens", r["outcome"]) for r in receipts[-20:]
        )

    about = {"providers": list(map(asdict, endpoints)), "budget": asdict(budget), "consents": consents}
    call.report({**about, "spent_today": {"tokens": tokens, "dollars": dollars}, "receipts": receipts}, tell)
