"""The key map, and keys that users remap."""

import os
from pathlib import Path

import pytest

from ctx_tui.app.tui.actions.registry import ACTIONS
from ctx_tui.app.tui.key_reference import FIELD_KEYS, SCREENS
from ctx_tui.app.tui.keymap import DEFAULT_KEYS
from support.screen import running


def remap(text):
    path = Path(os.environ["HOME"], ".config/ctx-tui/config.toml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)


def key_checks(repo):
    return [check for check in repo.json("doctor", code=None)["checks"] if check["name"] == "keys"]


def test_the_key_map_holds_every_id_and_no_other():
    moves = {move.id for screen in SCREENS for move in screen.MOVES}
    assert sorted([*moves, *FIELD_KEYS, *(action.id for action in ACTIONS)]) == sorted(DEFAULT_KEYS)


async def test_a_remapped_key_acts_and_is_named_everywhere(project):
    remap('[keys]\n"gate.certify" = "ctrl+y"\nundo = "U"\nticket.new = ["+", "f2"]\n"view.gates" = "%"\n')
    project.request()
    async with running(project.root) as app:
        await app.sees("ctrl+y certify", "─ % ")
        await app.press("c")
        assert app.app.screen is app.board
        await app.confirm("ctrl+y")
        await app.sees("Undo with U.")
        await app.press("2")
        await app.sees("+ creates a ticket")
        await app.press("question_mark")
        await app.sees("ctrl+y")
        await app.press("escape", "f2")
        await app.sees("Title")
    assert project.status()["gates"][0]["state"] == "certified"


async def test_a_clash_is_named_on_screen_and_the_move_wins(project):
    remap('[keys]\n"ticket.new" = "6"\n')
    async with running(project.root) as app:
        await app.sees("[keys] gives 6 to both")
        await app.press("6")
        assert (app.app.screen, app.board.view.id) == (app.board, "docs")


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ('"gate.certfy" = "y"', 'unknown id, "gate.certfy". Did you mean "gate.certify"?'),
        ('"gate.certify" = "j"', 'gives j to both "cursor.down" and "gate.certify"'),
        ('"ticket.park" = "a"', 'gives a to both "ticket.accept" and "ticket.park"'),
        ('"undo" = "o"', 'gives o to both "ticket.reopen" and "undo"'),
        ('"review.send" = "t"', "gives t to both"),
        ('"gate.certify" = "control-y"', '"control-y" is not a key'),
        ('"gate.certify" = "ctrl+m"', "terminals send ctrl+m as enter"),
        ('"gate.certify" = 5', "must be a key in quotes"),
        ('"field.editor" = "e"', "a text field needs that key"),
        ('"gate.certify" = ', "cannot be read"),
    ],
)
def test_doctor_names_a_fault_in_the_keys(repo, entry, named):
    remap(f"[keys]\n{entry}\n")
    [check] = key_checks(repo)
    assert check["ok"] is False
    assert named in check["detail"]


def test_keys_may_be_shared_across_kinds_swapped_or_unbound(repo):
    entries = (
        '"gate.certify" = "a"\r\n"cursor.down" = "k"\r\n"cursor.up" = "j"\r\n"undo" = ""\r\ninit = "Ctrl+Y"'
    )
    remap(f"\ufeff[keys]\r\n{entries}".encode())
    assert [(check["ok"], check["detail"]) for check in key_checks(repo)] == [(True, "5 remapped")]
