"""What the scenarios rely on: a desk is isolated, and holds several hosts at once."""

import os


def test_a_window_opened_from_inside_has_only_loopback_and_a_fresh_environment(desk):
    look = "ip -brief link > links; env > variables"
    desk.open("tmux", "new-window", "-d", "-n", "inner", look, cwd=desk.folder)
    assert desk.window("inner").exit_code() == 0
    assert [line.split()[0] for line in (desk.folder / "links").read_text().splitlines()] == ["lo"]
    variables = dict(line.split("=", 1) for line in (desk.folder / "variables").read_text().splitlines())
    assert desk.env.items() <= variables.items()
    assert "PYTEST_CURRENT_TEST" in os.environ.keys() - variables.keys()
