"""What the hosts' payloads have in common."""

import os

from ctx_tui.state.hosts.event import RELAYED, CallKind, ToolCall
from ctx_tui.state.repo.locate import path_within

Payload = dict[str, object]

_PATH_FIELDS = ("file_path", "notebook_path", "path", "target_file")


def text_in(payload: Payload, name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def number_in(payload: Payload, name: str) -> int:
    value = payload.get(name)
    return value if isinstance(value, int) else 0


def tables_in(payload: Payload, name: str) -> list[Payload]:
    value = payload.get(name)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def table_in(payload: Payload, name: str) -> Payload:
    value = payload.get(name)
    return value if isinstance(value, dict) else {}


def read_call(payload: Payload, kinds: dict[CallKind, str], *our_prefixes: str) -> ToolCall:
    """`kinds` maps each kind of call to the names of the host's tools of that kind."""
    tool, arguments = text_in(payload, "tool_name"), table_in(payload, "tool_input")
    for prefix in our_prefixes:
        if tool.startswith(prefix):
            return ToolCall(tool.removeprefix(prefix), CallKind.OURS, arguments)
    call = ToolCall(
        tool,
        next((kind for kind, tools in kinds.items() if tool in tools.split()), CallKind.OTHER),
        arguments,
    )
    call.command = text_in(arguments, "command")
    if call.kind is CallKind.SHELL and not call.command:
        call.kind = CallKind.OTHER
    if call.kind is not CallKind.OTHER or any(
        verb in tool.lower() for verb in ("write", "edit", "delete", "move", "create")
    ):
        call.paths = [path for name in _PATH_FIELDS if (path := text_in(arguments, name))]
    return call


def typed_by_user(prompt: str) -> str:
    """A prompt less all from its first tag to its last. Hosts wrap what hooks and agents inject in tags."""
    if RELAYED in prompt:
        return ""
    lines = prompt.split("\n")
    tagged = [n for n, line in enumerate(lines) if line.lstrip().startswith("<") or "</" in line]
    if not tagged:
        return prompt
    closed = "</" in lines[tagged[-1]]
    return "\n".join(lines[: tagged[0]] + (lines[tagged[-1] + 1 :] if closed else []))


def are_plan_files(paths: list[str], folder: str) -> bool:
    """Plan mode keeps its plan in a Markdown file in the host's own folder."""
    return bool(paths) and all(path.endswith(".md") and path_within(path, folder) for path in paths)


def are_in_chosen_plan_folder(paths: list[str], project: str, chosen: object) -> bool:
    """The folder that the user chose may hold other things, so only the files right in it count."""
    if not isinstance(chosen, str) or not project:
        return False
    folder = os.path.join(project, os.path.expanduser(chosen))
    paths = [os.path.join(project, path) for path in paths]
    if path_within(project, folder) is not None:
        return False
    return are_plan_files(paths, folder) and not any("/" in str(path_within(path, folder)) for path in paths)
