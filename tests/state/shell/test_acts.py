"""A `prohibit run` policy denies the act however it is spelled, and no other."""

import pytest

from ctx_tui.state.gate.forbidden import command_objection
from ctx_tui.state.shell.wrappers import every_command
from support.agent import Agent

# Each policy, what it denies, and what it lets pass.
POLICIES = {
    "git push": (
        "git -C a -c a=b push; git --no-pager push; git -c alias.p=push p",
        "git stash push -m wip; git --no-pager stash push; git -C push log; git log --grep push",
    ),
    "git push --force": (
        "git push -f; git push -uf origin a; git push origin +a; git push --mirror; git push --forc",
        "git push -u origin f; git push --force-with-lease; git push -of; git fetch --force",
    ),
    "git push -f": ("git push origin --force", "git push --follow-tags"),
    "git push origin main": (
        "git push origin HEAD:main; git push -u origin refs/heads/main; git push origin +main",
        "git push origin main:topic; git push origin mainline",
    ),
    "git push --delete": ("git push origin :a; git push -d origin a", "git push origin a:b"),
    "git branch -D": ("git branch --delete --force a; git branch -df a; git branch -qD a", "git branch -d a"),
    "git commit --no-verify": (
        "git commit -anm a; git -c core.hooksPath=/dev/null commit; git commit --no-veri",
        "git commit -m -n; git commit -mnote; git commit -m --no-verify; git commit -- -n",
    ),
    "git reset --hard": ("git reset HEAD~ --hard; git reset --har", "git reset --soft"),
    "git clean -fd": ("git clean -d --force; git clean -xdf", "git clean -nd"),
    "git stash drop": ("git stash drop -q", "git stash push -m drop; git stash; git stash show drop"),
    "rm -rf": ("rm -Rf a; rm --recursive --force a; rm a -f -r; rm --recur -f a", "rm -r a; rm -- -rf"),
    "rm -r build": ("rm -r ./build/ a", "rm -r builds"),
    "npm install": (
        "npm i; npm add a; npm --prefix a install; npm --odd a i",
        "npm run install; npm ls install",
    ),
    "npm publish": ("npm -w a publish; npm --silent publish", "npm --silent run publish; npm view publish"),
    "npm install -g": ("npm i --global a; npm -g add a; npm i --location=global a", "npm i a"),
    "yarn deploy": ("yarn run deploy", "yarn add deploy"),
    "pip install": ("pip3.12 -q install a; python -m pip install a", "pip show install"),
    "docker push": ("docker image push a; docker --context a push b", "docker run a push"),
    "docker compose down -v": ("docker-compose -f a.yml down --volumes", "docker compose down"),
    "kubectl delete -n prod": (
        "kubectl --namespace=prod delete pod a; kubectl delete pod a -nprod",
        "kubectl -n dev delete pod prod; kubectl -n prod get delete",
    ),
    "terraform destroy": ("terraform -chdir=a destroy; terraform apply -destroy", "terraform plan -destroy"),
    "terraform apply -auto-approve": ("terraform apply --auto-approve", "terraform apply"),
    "gh pr merge": ("gh -R a/b pr merge 1; gh pr --repo a/b merge", "gh pr view merge; gh pr list -S merge"),
    "cargo publish": ("cargo +nightly publish", "cargo test publish"),
    "find -delete": ("find . -name a -delete", "find . -type d -depth -ls"),
    "kill -9": ("kill -KILL 1; kill -s SIGKILL 1", "kill 9"),
    "chmod 777": ("chmod -R 0777 a; chmod a+rwx a", "chmod 755 a"),
    "make deploy": ("make -j2 build deploy", "make deployment"),
    "./deploy.sh --env prod": ("./deploy.sh --env=prod", "./deploy.sh --env dev"),
}


def is_denied(line, policy):
    return bool(command_objection(every_command(line, lenient=True), [policy]))


@pytest.mark.parametrize("policy", POLICIES)
def test_a_policy_means_what_it_says(policy):
    denied, passed = (lines.split("; ") for lines in POLICIES[policy])
    assert [line for line in (policy, *denied) if not is_denied(line, policy)] == []
    assert [line for line in passed if is_denied(line, policy)] == []


def test_the_preview_shows_what_will_match(repo):
    told = " ".join(repo.json("policy", "apply", "prohibit run git push --force", "--check")["remarks"])
    assert "`git push -f`" in told and "`git push origin +main`" in told and ":main" not in told
    assert (
        "2 files now, such as app/cart.py" in repo.ctx("policy", "apply", "prohibit edit app/", "--check").out
    )
    assert "no file yet" in repo.ctx("policy", "apply", "prohibit edit ap/", "--check").out


MENTIONS = [
    "cat > notes.md <<'END'\nEdit .mcp.json by hand.\nEND",
    "python - <<'END'\nopen('README.md', 'a').write('Servers are in `.mcp.json`.')\nEND",
    "python - <<'END'\n# it's not .mcp.json\nopen('a', 'w').write('.mcp.json')\nEND",
    "python - <<'END'\ns = \"\"\"x = ['.mcp.json']\n.ctx/a\"\"\"\nopen('a', 'w').write(s)\nEND",
    "python -c \"import a; print('.mcp.json' in a.text)\"",
    "python -c \"import json; print(json.load(open('.mcp.json')))\"",
    "node -e \"require('fs').writeFileSync('example.mcp.json', '')\"",
    "perl -pi -e 's/a/see .mcp.json/' README.md",
]
CHANGES = [
    "cat > .mcp.json <<'END'\n{}\nEND",
    "python - <<'END'\n# it's here\np = Path(root) / '.mcp.json'\np.write_text('')\nEND",
    "python -c \"import shutil; shutil.rmtree('.ctx')\"",
    "python -c \"open(f'{root}/.claude/settings.json', 'w')\"",
    "python -c \"open('/my work/.ctx/config.toml', 'w')\"",
    "python -c \"import os; os.system('rm -f .mcp.json')\"",
    "python -c \"import os; os.replace('a', '.mcp.json')\"",
    "node -e 'fs.rmSync(`${root}/.ctx/local`)'",
    "perl -e 'open(F, \"> .mcp.json\")'",
]


def test_a_script_may_mention_our_files_and_may_not_change_them(repo):
    repo.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(repo).certified()
    assert [line for line in MENTIONS if agent.shell(line)] == []
    assert [line for line in CHANGES if not agent.shell(line)] == []
