"""`docs sync --prose`: show what would be sent, ask, send it once, and propose the reply."""

import sys

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_verbatim
from ctx_tui.state.explore import orientation
from ctx_tui.state.models import gateway


def sync_prose(call: Call) -> None:
    context = call.context()
    request = orientation.request_prose(context, call.options.provider)
    outgoing, endpoint = request.outgoing, request.outgoing.endpoint
    summary = (
        f"The text between the lines goes to {endpoint.model} at {endpoint.base_url}: "
        f"{len(outgoing.prompt.encode()):,} bytes, for at most ${outgoing.most_cost:.4f}."
    )
    shown = f"{'-' * 40}\n{outgoing.prompt}\n{'-' * 40}\n{summary}"
    if call.options.check:
        about = {"provider": endpoint.name, "base_url": endpoint.base_url, "model": endpoint.model}
        sized = {"prompt": outgoing.prompt, "tokens": outgoing.tokens, "most_dollars": outgoing.most_cost}
        call.report({**about, **sized, "written": False}, lambda: say_verbatim(f"{shown}\nNothing was sent."))
        return
    context.require_access()
    if not gateway.has_consent(outgoing):
        agreed = call.has_consent("docs sync --prose")
        say_verbatim(shown, sys.stderr if call.options.json else sys.stdout)
        if not agreed:
            call.ask("Send it?")
        gateway.give_consent(outgoing, context.actor.name)
    text = gateway.send(outgoing, str(context.root()))
    if not call.options.json:
        say(f"\n{text}\n")
    call.write(
        lambda c: orientation.propose_prose(c, request, text), lambda plan: f"Proposed as {plan.result['id']}"
    )
