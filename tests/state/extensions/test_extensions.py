import re
import subprocess
import sys

import pytest

from support.knowledge import claim, publish
from support.repo import PROJECT


@pytest.fixture
def enabled(repo, tmp_path, monkeypatch):
    def enable(code):
        publish(tmp_path / "site", monkeypatch, "mine", code)
        repo.ctx("extension", "enable", "mine", "--yes")

    return enable


def test_the_manuals_example_installs_and_runs_only_once_the_user_enables_it(repo, tmp_path):
    page, site = (PROJECT / "docs/extensions.md").read_text(), tmp_path / "site"
    for name, text in re.findall(r"(?s)```\w+\n# (\S+)\n(.*?)```", page):
        repo.write(f"../todos/{name}", text)
    options = ("-q", "--no-deps", "--no-index", "--no-build-isolation", "--target", site)
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, tmp_path / "todos"],
        check=True,
        capture_output=True,
    )
    repo.append("app/tax.py", "# TODO: round half up\n")
    repo.write(".ctx/config.toml", '[extensions]\nenabled = ["todos"]\n')

    def run(*arguments):
        return repo.spawn(*arguments, env={"PYTHONPATH": str(site)}).communicate()[0]

    assert "todo: " not in run("search", "round half")
    run("extension", "enable", "todos", "--yes")
    assert "todo: round half up · app/tax.py:14" in run("search", "round half")


def test_each_port_is_used(repo, enabled):
    code = """
        def analyze(self, file):
            target = Analysis([Declaration("lint", "target", 3)], ["/app/tax.py"])
            return target if file.path == "Makefile" else Analysis()
        def redact(self, text):
            return [Redaction(text.find("500"), text.find("500") + 3, "cap")] if "= 500" in text else []
        def export(self, knowledge):
            print("noise")
            return [Artifact("titles.txt", knowledge["claims"][0]["title"])]
        def validate(self, claims):
            return [Finding("critical", "house", claim["title"], "Reword it.") for claim in claims]
    """
    enabled(code)
    claim(repo)
    assert (
        repo.json("explain", "lint")["path"] == "Makefile"
        and "Makefile" in repo.json("explain", "app/tax.py")["used_by"]
    )
    assert "CAP = [REDACTED:cap]" in repo.ctx("pack", "build", "tax rate").out
    repo.json("export", "../out.txt", "--format", "mine")
    assert (
        repo.read("../out.txt") == "Tax is 20"
        and "house: Tax is 20 Reword it." in repo.ctx("health", code=1).out
    )


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('return [Observation("note", "zebra"), Observation("note", "b", line=9999)]', "bad output"),
        ('return [Observation("note", "zebra"), "text"]', "bad output"),
        ("raise SystemExit(3)", "failed (SystemExit"),
    ],
)
def test_bad_output_is_rejected_whole_and_is_a_problem(repo, enabled, body, cause):
    enabled(f"def extract(self, file):\n    {body}")
    assert repo.json("search", "zebra")["results"] == [] and repo.json("search", "shout")["results"]
    assert cause in repo.ctx("health").out and "extension disable mine" in repo.ctx("map").err


def test_text_that_a_redactor_could_not_check_goes_nowhere(repo, enabled):
    enabled("def redact(self, text):\n    return None if 'upper' in text else []")
    assert "upper" not in repo.ctx("pack", "build", "shout text").out
    assert repo.json("privacy")["path_only"] == {"unchecked": 1}


def test_another_api_version_cannot_be_enabled_and_a_missing_extension_is_a_problem(
    repo, tmp_path, monkeypatch
):
    publish(tmp_path / "site", monkeypatch, "mine", "api = 2\ndef extract(self, file): ...")
    assert "api = 1" in repo.ctx("extension", "enable", "mine", "--yes", code=1).err
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    repo.write("../ctx-tui/config.toml", b'\xef\xbb\xbf# mine\r\n[extensions]\r\nenabled = ["gone"]\r\n')
    assert "not installed" in repo.ctx("health").out
    repo.ctx("extension", "disable", "gone", "--yes")
    assert repo.json("health")["verdict"] == "healthy" and "# mine\r\n" in repo.read("../ctx-tui/config.toml")
