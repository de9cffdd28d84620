"""The scripts, in the shells themselves."""

import shutil
import subprocess

import pytest

from support import boards

ASK = {
    "bash": 'eval "$(ctx-tui completion bash)"; COMP_WORDS=($1 ""); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); '
    '_shtab_ctx_tui; printf "%s\\n" "${COMPREPLY[@]}"',
    "fish": "ctx-tui completion fish | source; complete -C $argv[-1]",
}


def offered(repo, shell, line):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    command = [shell, "-c", ASK[shell], shell, f"ctx-tui {line} "]
    lines = subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stdout.split("\n")
    return {line.partition("\t")[0] for line in lines if line}


@pytest.mark.parametrize("shell", ASK)
def test_commands_and_names_are_offered(project, shell):
    project.ticket("retry")
    project.request()
    key = project.propose()
    assert {"accept", "note"} <= offered(project, shell, "ticket")
    assert offered(project, shell, "ticket show") == {"retry"}
    assert offered(project, shell, "gate certify") == {"helper_1"}
    assert offered(project, shell, "proposal approve") == {key}
    assert "engineer" in offered(project, shell, "onboard --role")
    assert "FACT" in offered(project, shell, "ticket note retry --type")


def test_a_name_from_a_file_is_never_run(repo):
    repo.write(boards.ATTENTION, boards.attention(boards.row("$(touch ran)") + boards.row("plain")))
    assert offered(repo, "bash", "ticket show") == {"plain"} and not (repo.root / "ran").exists()


def test_a_mistyped_command_suggests_the_nearest(repo):
    assert "Did you mean ticket?" in repo.ctx("tickets", code=2).err
