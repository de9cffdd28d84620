import re

from mypy import api

from support.repo import PROJECT

TYPOS = """
from dataclasses import replace
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.hosts.event import HookEvent

def use(gate: Gate, event: HookEvent) -> None:
    print(gate.state is GateState.CERTIFIED, replace(gate, reason=""))
    print(gate.state == "certifed")  # wrong
    print(gate.state in ("pending", "certifed"))  # wrong
    print(gate.state is GateState.CERTIFED)  # wrong
    print(event.kind != "tol")  # wrong
    replace(gate, state="certifed")  # wrong
    replace(gate, atestation="")  # wrong
    gate.renewed("pendng", "")  # wrong
"""


def test_a_misspelt_state_or_field_fails_mypy(tmp_path, monkeypatch):
    (tmp_path / "typos.py").write_text(TYPOS)
    monkeypatch.chdir(PROJECT)
    report = api.run([str(tmp_path / "typos.py")])[0]
    planted = {number for number, line in enumerate(TYPOS.split("\n"), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"typos.py:(\d+): error", report))) == planted, report
