"""Put a question to the human, and answer a question or a permission prompt."""

from dataclasses import replace
from functools import partial

from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.gate import answers
from ctx_tui.state.gate.gates import Notice, gate_in, write_gate
from ctx_tui.state.gate.observed import is_still_asked, observed
from ctx_tui.state.gate.prompts import Prompt, PromptKind, Verdict, read_prompts, write_prompt
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.snapshot.reader import Reader

_VERBS = {
    Verdict.ALLOW: "Allow",
    Verdict.ALWAYS: "Always allow",
    Verdict.DENY: "Deny",
    Verdict.ANSWERED: "Answer",
    Verdict.HANDED_BACK: "Hand back to",
}


def ask(context: Context, question: str, options: tuple[str, ...] = ()) -> Plan:
    key = context.caller.key if context.caller else "unknown"
    prompt = Prompt(
        records.new_id("q"),
        key,
        context.actor.name,
        PromptKind.QUESTION,
        required(question, "The question"),
        context.stamp,
    )
    draft = context.draft()
    write_prompt(draft, context.workspace.primary, replace(prompt, options=options))
    return draft.plan(PlanKind.PROMPT_NEW, f"{prompt.agent} asks a question", id=prompt.id)


def find_prompt(reader: Reader, key: str) -> Prompt:
    for prompt in read_prompts(reader.primary, []):
        if prompt.id == key:
            return prompt
    raise Refusal(f"There is no open prompt {key}. It may have been answered in the agent's own terminal.")


def answer(context: Context, shown: Prompt, verdict: Verdict, text: str = "") -> Plan:
    """For a question, numbers pick its options. For a permission, `text` is why it is denied."""
    draft = context.draft("")
    draft.read(context.workspace.primary / shown.path)
    prompt = find_prompt(context.reader, shown.id)
    asker = context.gate(prompt.gate)
    if prompt.needs_terminal:
        raise Refusal("Only the host's own dialog can answer this. Answer it in the agent's terminal.")
    if not is_still_asked(prompt, asker and observed(asker), context.now):
        raise Refusal(f"{prompt.agent} is no longer waiting for this.")
    if verdict is Verdict.HANDED_BACK:
        if not prompt.call:
            raise Refusal(f"{prompt.agent} asked this through ctx-tui, so its terminal has no dialog for it.")
    elif prompt.kind is PromptKind.QUESTION:
        verdict, text = Verdict.ANSWERED, chosen(prompt, text)
    elif verdict not in (Verdict.ALLOW, Verdict.ALWAYS, Verdict.DENY):
        raise Refusal("This is a request for permission. Answer it with --allow or --deny.")
    elif verdict is Verdict.ALWAYS and not prompt.rule:
        raise Refusal("The host offers no rule for this. Allow it once.")
    answered = replace(prompt, verdict=verdict, answer=text)
    write_prompt(draft, context.workspace.primary, answered)
    if asker and prompt.call:
        draft.then.append(partial(answers.confirm, context.reader.primary, asker, answered))
    elif stored := gate_in(draft, context.workspace.primary, prompt.gate):
        write_gate(draft, context.workspace.primary, replace(stored, notice=stored.notice or Notice.ANSWER))
    if verdict is Verdict.ALWAYS:
        draft.remarks.append(f"From now on the host allows {prompt.rule}.")
    return draft.plan(PlanKind.PROMPT_ANSWER, f"{_VERBS[verdict]} {prompt.agent}", id=prompt.id)


def chosen(prompt: Prompt, text: str) -> str:
    """The labels, if the text is only the numbers of options. A label that is a number is itself."""
    numbered = {str(number): option for number, option in enumerate(prompt.options, 1)}
    text = required(text, "The answer")
    numbers = list(dict.fromkeys(text.replace(",", " ").split()))
    if text in prompt.options or not numbers or not all(number in numbered for number in numbers):
        return text
    if len(numbers) > 1 and not prompt.takes_several:
        raise Refusal("This question takes one choice. Give one number, or answer in words.")
    return ", ".join(numbered[number] for number in numbers)
