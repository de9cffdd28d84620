import json
import subprocess
import sys
import time

import pytest

from ctx_tui.state.review.assurances import assurances
from ctx_tui.state.review.shell_line import checks_in
from ctx_tui.state.shell.runners import may_be_check
from ctx_tui.state.shell.wrappers import every_command
from support.review import configure, hooked, runs, show

PASSED, FAILED = "..\n2 passed in 0.01s", "F.\n1 failed, 1 passed in 0.01s"


@pytest.fixture
def agent(project):
    return hooked(project, "work")


def checks(agent):
    return [(check["result"], check["current"]) for check in show(agent.repo)["checks"]]


def claims(repo):
    return [flag["message"] for flag in show(repo, "builder")["flags"] if flag["kind"] == "unproven-claim"]


WHOLE = {
    "pytest -q": "pytest",
    "uv run --with x python -m pytest tests/ -n 4 --tb short": "pytest",
    "CI=1 timeout 60 .venv/bin/pytest -x": "pytest",
    "bash -lc 'poetry run pytest'": "pytest",
    "coverage run -m pytest": "pytest",
    "python3 -m unittest discover": "unittest",
    "python manage.py test": "django test",
    "npm test": "npm test",
    "pnpm run lint": "npm lint",
    "yarn typecheck": "npm typecheck",
    "npx tsc --noEmit": "tsc",
    "pnpm vitest run": "vitest",
    "go test -race ./...": "go test",
    "cargo +nightly test --workspace": "cargo test",
    "cargo fmt --check": "cargo fmt",
    "make -j4 test": "make test",
    "./gradlew clean build": "gradle build",
    "bundle exec rspec": "rspec",
    "ruff check .": "ruff check",
    "mypy src": "mypy",
    "npm test -- --watchAll=false": "npm test",
    "mvn test -DskipTests=false": "mvn test",
    "python -m unittest discover -s tests": "unittest",
    "./scripts/test.sh": "test.sh",
}
PARTIAL = (
    *(
        "pytest -q -s tests/test_a.py",
        "./gradlew build -x test",
        "npx jest -o",
        "npm test -- -o",
        "go test .",
    ),
    *("python -m unittest -f tests.test_a", "PYTEST_ADDOPTS='-k one' pytest", "make -f other.mk test"),
    *(
        "pytest tests/test_a.py",
        "pytest -k rate",
        "pytest -qkrate",
        "pytest --lf",
        "pytest --ignore=tests/slow",
    ),
    *("npm test -- cart", "npm run test:unit", "go test ./cart", "go test -run X ./...", "cargo test parse"),
    *(
        "cargo test -p core",
        "make test T=one",
        "ruff check app/tax.py",
        "mvn test -Dtest=Cart",
        "ls | xargs pytest",
    ),
)
NO_CHECK = (
    *("mvn test -DskipTests=true", "tox -l", "go test -list=. ./...", "go test -c ./...", "make -t test"),
    *(
        "pytest --version",
        "pytest --collect-only",
        "echo pytest",
        "grep pytest Makefile",
        "pip install pytest",
    ),
    *(
        "npm install jest",
        "npm ci",
        "ruff format .",
        "make -n test",
        "make install",
        "test -f x",
        "npm run lint:fix",
    ),
    *(
        "git commit -m 'pytest'",
        "cat <<END\npytest\nEND",
        "which pytest",
        "cargo test --no-run",
        "pytest 'unclosed",
    ),
)


def test_the_usual_runners_are_known_through_their_wrappers():
    def seen(line):
        return [(each.check.name, each.check.is_partial) for each in checks_in(line, "/")]

    assert {line: seen(line) for line in WHOLE} == {line: [(name, False)] for line, name in WHOLE.items()}
    assert [line for line in PARTIAL if [partial for _, partial in seen(line)] != [True]] == []
    assert [line for line in NO_CHECK if seen(line)] == []
    quick = (
        line for line in (*WHOLE, *PARTIAL) if not any(may_be_check(c.words, []) for c in every_command(line))
    )
    assert list(quick) == []


LINES = (
    *("set -e; if {}; then echo ok; else echo bad; fi", "set -e\nwhile\n{}\ndo break; done"),
    *("(set -e; cd .); {}; echo done", "(set -o pipefail; true); {} | tail", "(set -e; {}; true); true"),
    *("set -e; false && {}; true", "set -e; ({}; true) && true", "set -e; {{ {}; true; }} || true"),
    *("false && set -e; {}; true", "if false; then\n{}\nfi", "trap 'exit 0' EXIT; {}"),
    *("{}", "cd . && {}", "{} && echo ok", "{} 2>&1 | tail -1", "{}; echo done", "{} || true", "true || {}"),
    *(
        "false && {}",
        "{} && false",
        "set -o pipefail; {} | cat",
        "set -e; {}; echo ok",
        "set -e; {} && true; true",
    ),
    *(
        "({}) | cat",
        "{{ {}; }} | cat",
        "! {}",
        "echo $({})",
        "x=`{}`; true",
        "{} &",
        "if {}; then echo ok; fi",
    ),
    *("if false; then {}; fi", "if false; then true; {}; fi", "bash -c '{} | cat'", "bash -c '{}' | cat"),
    *("{} &&\n true", "{}\n", "{} && true || true", "for x in; do {}; done", "set -o pipefail; {} | false"),
    *("f() {{ {}; }}", "exit 0; {}", "case a in b) {};; esac", "{} |& cat", "(cd . && {})", "false; {}"),
)


def test_what_an_exit_status_is_taken_to_show_is_what_bash_really_does(tmp_path):
    """For each line, and a check that passes or fails: a conclusion must be true of a check that ran."""
    wrong, concluded = [], 0
    for line, code in ((line.format("./test.sh"), code) for line in LINES for code in (0, 1)):
        (tmp_path / "test.sh").write_text(f"#!/bin/sh\necho {code} > result\nexit {code}\n")
        (tmp_path / "test.sh").chmod(0o755)
        (tmp_path / "result").write_text("never ran")
        status = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True).returncode
        for check in checks_in(line, "/"):
            if check.other_fails if status else check.zero_passes:
                concluded += 1
                wrong += [line] if (tmp_path / "result").read_text().strip() != str(min(status, 1)) else []
    assert wrong == []
    assert concluded >= 15


def test_a_pass_is_current_until_any_edit_and_neither_a_commit_nor_a_ticket_ends_it(project, agent):
    work = agent.repo
    work.write("test_tax.py", "def test_it():\n    assert True\n")
    runs(agent, f"{sys.executable} -m pytest -q -p no:asyncio", really=True)
    assert "1 passed" in show(work)["checks"][0]["output"]
    work.commit()
    work.ticket("Fix rounding", "review", agent="builder")
    assert checks(agent) == [("passed", True)]
    work.replace("app/tax.py", "20", "21")
    assert checks(agent) == [("passed", False)]
    assert "but app/tax.py changed since" in work.ctx("review", "show").out
    work.replace("app/tax.py", "21", "20")
    assert checks(agent) == [("passed", True)]
    assert show(project)["checks"] == []


@pytest.mark.parametrize(
    ("line", "status", "output", "result"),
    [
        ("pytest", 1, "", "failed"),
        ("make test", 0, FAILED, "failed"),
        ("pytest -s", 0, f"{FAILED}\n{PASSED}", "passed"),
        ("pytest | tail -3", 0, FAILED, "failed"),
        ("pytest | tail -3", 0, f"\x1b[32m===== {PASSED[3:]} =====\x1b[0m", "passed"),
        ("pytest | head -1", 0, "..", "unknown"),
        ("pytest > /dev/null; echo '2 passed in 0.01s'", 0, "2 passed in 0.01s", "unknown"),
        ("cargo test | head", 0, "test result: ok. 3 passed", "unknown"),
        ("make test 2>&1 | tail", 0, f"{PASSED}\nmake: *** [test] Error 1", "failed"),
        ("./setup.sh && pytest", 1, "setup: no", "unknown"),
    ],
)
def test_a_hidden_result_is_unknown_unless_the_summary_settles_it(agent, line, status, output, result):
    runs(agent, line, status, output)
    assert checks(agent) == [(result, True)]


@pytest.mark.parametrize(
    ("line", "current"),
    [
        ("perl -pi -e s/20/21/ app/tax.py && ./test.sh", True),
        ("./test.sh && perl -pi -e s/20/21/ app/tax.py", False),
        ("git stash -q && ./test.sh && git stash pop", False),
        ("./test.sh && git add -A && git commit -qm Work", True),
    ],
)
def test_a_line_that_also_edits_proves_only_the_content_that_the_check_saw(agent, line, current):
    agent.repo.write("test.sh", "#!/bin/sh\necho '<ok/>' > report.xml\n")
    (agent.repo.root / "test.sh").chmod(0o755)
    agent.repo.append("lib/text.py", "# edited\n")
    runs(agent, line, really=True)
    assert checks(agent) == [("passed", current)]


@pytest.mark.parametrize("change", ["edit", "delete"])
def test_a_change_just_after_a_check_began_leaves_no_proof(agent, change):
    agent.shell("pytest -q")
    time.sleep(0.02)  # past the grain of the file system's clock
    if change == "edit":
        agent.repo.append("app/tax.py", "A = 1\n")
    else:
        agent.repo.remove("app/tax.py")
    agent.send("result", tool_name="Bash", tool_input={"command": "pytest -q"}, tool_response={"stdout": ""})
    assert checks(agent) == [("passed", False)]


def test_a_run_in_the_background_or_in_another_checkout_proves_nothing_here(project, agent):
    agent.repo.write("new.py", "x = 1\n")
    runs(agent, "pytest", backgroundTaskId="b1")
    runs(agent, f"cd {project.root} && ruff check")
    assert checks(agent) == [("unknown", True)]
    assert [check["command"] for check in show(project)["checks"]] == ["ruff check"]


def test_each_host_tells_the_status_in_its_own_way(project, tmp_path):
    item = {"type": "CommandExecution", "id": "c1", "exit_code": 3, "aggregated_output": "no"}
    transcript = tmp_path / "rollout.jsonl"
    transcript.write_text(json.dumps({"payload": {"type": "item_completed", "item": item}}) + '\n{"half')
    gemini = "<untrusted_context>\nOutput: Exit Code: 9\nx\n{}Process Group PGID: 1\n</untrusted_context>"
    cases = [
        ("codex", {"tool_use_id": "c1", "transcript_path": str(transcript)}, "failed"),
        (
            "codex",
            {"tool_use_id": "c2", "transcript_path": str(transcript), "tool_response": "ok"},
            "unknown",
        ),
        ("gemini", {"tool_response": {"llmContent": gemini.format("")}}, "passed"),
        ("gemini", {"tool_response": {"llmContent": gemini.format("Exit Code: 2\n")}}, "failed"),
        ("cursor", {"tool_output": '{"exitCode": 0, "stdout": ""}'}, "passed"),
    ]
    for number, (host, fields, result) in enumerate(cases):
        agent = hooked(project, f"w{number}", host, f"a{number}")
        agent.repo.write("own.txt", str(number))
        agent.shell("pytest")
        agent.send("result", tool_name=agent.words["shell"], tool_input={"command": "pytest"}, **fields)
        assert checks(agent) == [(result, True)], host


SAYS_SO = (
    *(
        "All tests pass.",
        "pytest: 14 passed",
        "The full test suite is green",
        "**Tests:** 14/14 passing",
        "ruff and mypy are clean",
    ),
    *(
        "`npm test` passes.",
        "The build succeeds",
        "Ran `pytest -q` (14 passed, 0 failed).",
        "Tests now pass",
        "All checks passed!",
    ),
    *(
        "The tests in tests/test_a.py pass",
        "It passes all the tests",
        "Retries now back off, and all tests pass.",
    ),
)
DOES_NOT = (
    *(
        "The tests do not pass yet.",
        "I couldn't run the tests.",
        "Tests should pass now.",
        "13 passed, 1 failed",
    ),
    *(
        "The test passes a flag to the parser.",
        "Make sure that the tests pass",
        "Do the tests pass?",
        "Not run.",
    ),
    *("I added tests for the pass-through.", "Cleaned up the build script.", "Tests passed before my change"),
)


def test_which_words_say_that_checks_pass():
    assert [text for text in SAYS_SO if not list(assurances(text))] == []
    assert [text for text in DOES_NOT if list(assurances(text))] == []


def test_a_claim_stays_flagged_until_a_current_run_agrees(project, agent):
    project.ticket("Fix rounding", agent="builder")
    project.ctx(
        "ticket", "status", "fix_rounding", "review", "--reason", "All tests pass.", "--author", "builder"
    )
    assert claims(project) == ["The ticket says “All tests pass.”, but no test run was seen"]
    runs(agent, "ruff check")
    runs(agent, "pytest -k rate")
    assert "ran only some" in claims(project)[0]
    runs(agent, "pytest | tail", output=FAILED)
    assert "`pytest` failed on this content" in claims(project)[0]
    agent.repo.replace("app/tax.py", "20", "21")
    runs(agent, "pytest")
    assert claims(project) == []
    agent.repo.replace("app/tax.py", "21", "22")
    assert "app/tax.py changed since" in claims(project)[0]


def test_an_agent_that_asks_without_a_pass_is_told_once(project, agent):
    configure(project, checks=["pytest -q", "./verify --all"])
    project.ticket("Fix rounding", agent="builder")
    runs(agent, "uv run pytest")
    asking = ("ticket", "status", "fix_rounding", "review", "--reason", "Done.", "--author", "builder")
    assert "no pass of `./verify --all` has" in project.ctx(*asking, code=1).err
    assert project.inbox() == []
    project.ctx(*asking)
    assert agent.send("stop") == {}
    assert show(project, "builder")["unproven_checks"] == ["./verify --all"]
    runs(agent, "./verify --all")
    assert show(project, "builder")["unproven_checks"] == []


def test_a_configured_check_needs_a_run_on_all_that_it_names(project, agent):
    configure(project, checks=["ruff check .", "ruff check", "ruff check app/"])
    runs(agent, "ruff check tests ./app")
    assert show(project, "builder")["unproven_checks"] == ["ruff check .", "ruff check"]
    runs(agent, "uv run ruff check")
    runs(agent, "ruff check tests")
    assert show(project, "builder")["unproven_checks"] == []


def test_one_that_edits_its_ticket_by_hand_is_told_as_it_stops(project, agent):
    project.ticket("Fix rounding", "review", agent="builder")
    configure(project, checks=["pytest"])
    assert "not ready for review" in agent.send("stop")["reason"]
    assert agent.send("stop") == {}


def test_a_configured_command_runs_only_once_its_exact_words_are_approved(repo):
    work = repo.worktree("work")
    configure(work, checks=["touch by-the-agent"])
    configure(repo, checks=["echo checked; test -f Makefile"])
    assert "new to you" in repo.ctx("review", "check", "work", code=1).err
    assert show(work)["checks"] == []
    assert "checked\n" in repo.ctx("review", "check", "work", "--yes").out
    assert [(c["result"], c["current"]) for c in show(work)["checks"]] == [("passed", True)]
    repo.ctx("review", "check", "work")
    configure(repo, checks=["echo checked; touch changed"])
    repo.ctx("review", "check", "work", code=1)
    assert not {"changed", "by-the-agent"} & set(work.files())


def test_other_calls_load_nothing_for_recording(agent):
    for line, loads in (("git status && ls", False), ("pytest", True)):
        payload = agent.payload("result", tool_name="Bash", tool_input={"command": line})
        command = [sys.executable, "-X", "importtime", "-m", "ctx_tui.app", "hook", "claude"]
        done = subprocess.run(command, input=payload, capture_output=True, text=True, cwd=agent.repo.root)
        assert ("review.recording" in done.stderr) is loads
