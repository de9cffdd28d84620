"""Neovim in a terminal, set up as the manual says and driven by keys."""

import re

from support.editor import README, rename_flag
from support.repo import PROJECT
from support.terminal import Terminal


def underlined(terminal):
    rows = (row.values() for row in terminal.screen.buffer.values())
    return "".join(cell.data for row in rows for cell in row if cell.underscore)


def test_a_renamed_flag_is_underlined_and_fixed_and_a_statement_vouched_for(programs, shop, tmp_path):
    [lua] = re.findall(r"(?s)```lua\n(.*?)```", (PROJECT / "docs/editor.md").read_text())
    (settings := tmp_path / "init.lua").write_text(f"{lua}vim.diagnostic.config({{ virtual_text = true }})\n")
    shop.ctx("docs", "mark", "README.md")
    command = [programs / "nvim", "--clean", "-u", settings, "README.md"]
    with Terminal(command, shop.root, env={"TERM": "vt220"}) as nvim:
        nvim.sees("--dry-run")
        rename_flag(shop)
        nvim.sees("now --preview")
        assert underlined(nvim) == "--dry-run"
        nvim.type("3G0f-gra")
        nvim.sees("1: Rewrite --dry-run as --preview")
        nvim.type("1\r")
        nvim.wait(lambda: "--dry-run" not in nvim.text)
        nvim.type(":w\r")
        nvim.wait(lambda: shop.read("README.md") == README.replace("--dry-run", "--preview"))

        nvim.type(":vsplit app/tax.py\r4G0wK")
        nvim.sees("is cited by")
        nvim.type(":%s/20/21/ | wq\r")
        nvim.wait(lambda: underlined(nvim) == "tax.rate")
        nvim.type("5G0lgra")
        nvim.sees("1: Vouch that this is still true")
        nvim.type("1\r")
        nvim.wait(lambda: not underlined(nvim))
    assert shop.doc("README.md")["status"] == "fresh"
