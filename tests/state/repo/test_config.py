import pytest

from support.agent import Agent

CONFIG = ".ctx/config.toml"


@pytest.mark.parametrize(
    ("text", "key", "meant"),
    [
        ('[Agents]\nhosts = ["claude"]', "Agents.hosts", "agents.hosts"),
        ('[agent]\nhosts = ["claude"]', "agent.hosts", "agents.hosts"),
        ('[agents]\nhsots = ["claude"]', "agents.hsots", "agents.hosts"),
        ('[agents]\nenabled = ["claude"]', "agents.enabled", "agents.hosts"),
        ('[gate]\nhosts = ["claude"]', "gate.hosts", "agents.hosts"),
        ('\nhosts = ["claude"]', "hosts", "agents.hosts"),
        ('[agents]\nacess = "read"\nhosts = ["claude"]', "agents.acess", "agents.access"),
    ],
)
def test_a_typo_is_named_and_never_opens_the_gate(repo, text, key, meant):
    repo.write(CONFIG, text)
    cause = f"unknown key `{key}`. Did you mean `{meant}`?"
    assert cause in Agent(repo).edit()
    assert not Agent(repo).shell("ls")
    [problem] = [problem for problem in repo.status()["problems"] if problem["path"] == CONFIG]
    assert (problem["line"], cause in problem["message"]) == (2, True)


def test_any_other_unknown_key_is_only_a_warning(repo):
    repo.write(CONFIG, '[agents]\nhosts = ["claude"]\n[docs]\nexlude = ["a"]\n[later]\nthing = 1\n')
    assert not Agent(repo).certified().edit()
    told = repo.ctx("doctor", code=None).out
    assert "Did you mean `docs.exclude`?" in told and "`later.thing`. It does nothing" in told
