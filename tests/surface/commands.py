"""The commands and their arguments, as the parser has them."""

import argparse

from surface.growth import ANY_TEXT, need


def _facts(action):
    facts = {need(action.required and action.nargs != "*")}  # before Python 3.12, `*` counts as required
    if action.nargs == 0:
        return facts | {"switch"}
    if action.nargs in ("*", "+") or isinstance(action, argparse._AppendAction):
        facts.add("many")
    if action.choices:
        return facts | {f"choice {choice!r}" for choice in action.choices}
    return facts | {ANY_TEXT if action.type in (None, str) else _converted(action.type)}


def _converted(convert):
    """By what it returns, since the function's own name is private."""
    return f"any {type(convert('1')).__name__}"


def command_surface(parser, name="ctx-tui"):
    """Positional arguments are known by their place, and by the name that the help gives them."""
    members, surface, place = {}, {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                surface |= command_surface(inner, f"{name} {word}".removeprefix("ctx-tui "))
        elif not action.option_strings:
            place += 1
            members[f"#{place} {action.metavar or action.dest}"] = _facts(action)
        elif not isinstance(action, argparse._HelpAction):
            members |= dict.fromkeys(action.option_strings, _facts(action))
    return surface | {name: members}
