"""What the hosts' payloads have in common."""

import os

from ctx_tui.state.hosts.event import RELAYED, CallKind, ToolCall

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
    """Plan mode keeps its plan in a Markdown file under the user's home."""
    inside = os.path.realpath(os.path.expanduser(folder)) + os.sep
    return bool(paths) and all(
        path.endswith(".md") and os.path.realpath(path).startswith(inside) for path in paths
    )


def users_settings(variable: str, folder: str, name: str) -> Payload:
    """A JSON or TOML file in a host's own folder, which `variable` may move. Empty if it cannot be read."""
    import json
    import tomllib

    path = os.path.join(os.environ.get(variable) or os.path.expanduser(folder), name)
    try:
        with open(path, encoding="utf-8-sig") as file:
            return dict((tomllib.loads if name.endswith(".toml") else json.loads)(file.read()))
    except (OSError, ValueError, TypeError):
        return {}
