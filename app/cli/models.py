"""Commands for model providers."""

from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.actions import user_settings
from ctx_tui.state.models import gateway, settings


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
