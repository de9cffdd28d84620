"""The tools whose files we read, run as their users run them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def tool(repo, *command, env=None):
    done = subprocess.run(
        command, cwd=repo.root, capture_output=True, text=True, env=os.environ | (env or {})
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compass(repo, version, *arguments):
    if version == "2.19.3":
        return tool(repo, "contextcompass", *arguments)
    folder = Path(sys.prefix, f"compass-{version}")
    if not folder.is_dir():
        pytest.skip(f"contextcompass {version} is not installed; `make test` installs it")
    return tool(
        repo, sys.executable, str(folder / "bin/contextcompass"), *arguments, env={"PYTHONPATH": str(folder)}
    )
