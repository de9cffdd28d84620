"""Commands for the premise and policies."""

import json
import sys

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.actions import policies
from ctx_tui.state.policy import Engine, repl
from ctx_tui.state.policy.store import engine_of, explain_near_miss
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import safe


@command(
    "policy apply",
    "apply one directive, such as `prohibit run git push`",
    arg("directive", "quote it if it has options", nargs="+", metavar="DIRECTIVE"),
    flag("--repair", "on a conflict, apply the offered repair in one step"),
    writes=True,
)
def apply(call: Call) -> None:
    call.write(
        lambda c: policies.apply_directive(c, " ".join(call.options.directive), repair=call.options.repair)
    )


@command("policy show", "list the premise and policies")
def show(call: Call) -> None:
    current = policies.current_policies(call.context())
    rows = [
        ("enforced" if policy.typed else "advice", text) for policy in current for text in policy.directives
    ]
    state = json.loads(engine_of(current).export_json()) | {
        "enforced": [text for kind, text in rows if kind == "enforced"]
    }
    call.report(state, lambda: say_table(rows, "There is no premise and no policy."))


@command(
    "policy export",
    "print the state as JSON",
    flag("--as-typed", "keep the letter case of enforced policies"),
)
def export(call: Call) -> None:
    text, folded = policies.export_state(call.context(), as_typed=call.options.as_typed)
    print(text)
    if folded:
        print(
            safe(f"Keys are in lower case. To keep `{folded[0]}` as it is, add --as-typed."), file=sys.stderr
        )


@command(
    "policy import",
    "replace the state with an export",
    arg("file", "default: standard input", nargs="?", default="-"),
    writes=True,
)
def import_state(call: Call) -> None:
    text = call.input_text(call.options.file, "the export")
    call.write(lambda context: policies.import_state(context, text))


@command(
    "policy repl",
    "try directives on a scratch state, one to a line",
    arg("--initial-state-json", "the state to start from", metavar="TEXT"),
    arg("--initial-state-file", "the same, from a file", metavar="PATH"),
)
def run_repl(call: Call) -> None:
    options, engine = call.options, Engine()
    if options.initial_state_json and options.initial_state_file:
        raise Refusal("Give the initial state once: as text or as a file.")
    if options.initial_state_json or options.initial_state_file:
        try:
            engine.import_json(
                options.initial_state_json or call.input_text(options.initial_state_file, "the state")
            )
        except ValueError as error:
            raise Refusal(f"{error} Give a state as `ctx-tui policy export` prints it.") from None
    interactive = sys.stdin.isatty() and not options.json
    if interactive:
        say("Nothing here is saved. Type a directive, `state`, `help` or `quit`.")
    for raw in sys.stdin.buffer:
        line = raw.decode("utf-8-sig", "replace")
        if repl.is_exit(line):
            break
        if interactive and line.strip() in ("", "help", "?"):
            say(explain_near_miss(None).partition(". ")[2])
        else:
            say(repl.reply(engine, line, as_json=options.json))
        sys.stdout.flush()
