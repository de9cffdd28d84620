import subprocess

from support.repo import PROJECT


def test_the_workflows_pass_actionlint(programs):
    workflows = sorted((PROJECT / ".github/workflows").iterdir())
    done = subprocess.run([programs / "actionlint", *workflows], cwd=PROJECT, capture_output=True, text=True)
    assert workflows and done.returncode == 0, done.stdout + done.stderr
