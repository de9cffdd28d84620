"""Each rule of the shell classifier, from both sides."""

import os

import pytest

from ctx_tui.state.gate.forbidden import command_objection, path_objection
from ctx_tui.state.shell.parse import ShellError, named_command, parse
from ctx_tui.state.shell.readonly import why_not_read_only
from ctx_tui.state.shell.tools import OTHER_NAMES
from ctx_tui.state.shell.wrappers import every_command
from ctx_tui.state.shell.writes import written_paths

# What only reads, and beside it the nearest line that may write.
PAIRS = r"""
read -r a b ~~ read a PATH
for f in A B; do ls; done ~~ for PATH in a; do ls; done
x=1 ls ~~ http_proxy=1 ls
NEW=1; ls ~~ NEW=1 ls
path_a=1 ~~ HOME=1
GIT_PAGER=cat git log ~~ GIT_PAGER=rm git log
/usr/bin/ls ~~ /tmp/ls
cat < a ~~ cat < /dev/tcp/a/1
ls >&- ~~ ls > 2
ls>/dev/null ~~ rm>/dev/null
[ "a[" = b ] ~~ [ -v 'a[$(rm x)]' ]
make --version ~~ make --version all
printf a -v ~~ printf -v a b
printf a "$b" ~~ printf "$a"
echo ~~ printf
sort "a$b" ~~ sort "$b"
sort $PWD/a ~~ sort a$b
sort a* ~~ sort -*
sort $'a' ~~ sort $'\x2do' x
sort "a$'" ~~ sort "$'$(rm x)'"
sort -- a --check ~~ sort --o x
sort -r out ~~ sort -ro x
fd a ~~ fd -x rm
env -i ls ~~ env -C a ls
time -p ls ~~ time -a ls
env ls -a ~~ env A=1 ls
nice -n 2 ls ~~ nice -n 2 rm
sh -c ls ~~ sh -c ls a
sh -c 'ls $a' ~~ sh -c "ls $a"
sh -lc ls ~~ sh -ic ls
xargs rg a ~~ xargs git
command -V rm ~~ command rm
git -P -C a log ~~ git -C log push
git log -O a ~~ git grep -O a
git diff ~~ git diff --ext-diff
git branch --list 'a*' ~~ git branch -a new
git branch --sort=a -vv ~~ git branch --unset-upstream
git branch --contains=a ~~ git branch --copy=a
git tag --contains a ~~ git tag -l -d a
git config --global a.b ~~ git config edit
git config --get a.b c ~~ git config -e.a
git config -l ~~ git config a.b --get
git remote -v ~~ git remote -v update
git reflog --oneline -n5 show ~~ git reflog expire
git version ~~ git
sed -n -e p file ~~ sed -n -e 'w x' p
sed -n p file more ~~ sed -f p a
sed -ne p -e q a ~~ sed p -e 'w x'
awk -v a=1 '{print a}' ~~ awk -f a
awk 1 a ~~ awk "a$b"
uniq -c a ~~ uniq - x
uniq ~~ uniq a*
date -u +%F ~~ date 0101
set -eu -o pipefail ~~ set -a
echo ${a:-b} ~~ echo ${a:=b}
echo $ a ~~ echo $[a=1]
echo '$((a=1))' ~~ echo $((a=1))
echo $( (ls) ) ~~ echo $( (ls) ; rm x )
echo "\$(rm x)" ~~ echo "\\$(rm x)"
echo \; rm x ~~ echo a#; rm x
cat <<< a ~~ cat <<< $(rm x)
ls > /dev/null ~~ ls >
echo "a" ~~ echo "a
echo $(ls) ~~ echo $(ls
{ ! ls; } ~~ "{" ls
ctx-tui ticket new a --check ~~ ctx-tui ticket new -- --check
ctx-tui init --check ~~ ctx-tui ticket new --check a
ctx-tui agent access ~~ ctx-tui agent access full
ctx-tui ticket new -h ~~ ctx-tui ticket new a -h
ctx-tui -C init status ~~ ctx-tui -C status init
poetry run ctx-tui status ~~ poetry run ctx-tui init
"""


def test_each_read_passes_and_its_nearest_write_does_not():
    reads, writes = zip(*(line.split(" ~~ ") for line in PAIRS.strip().split("\n")), strict=True)
    assert [line for line in reads if why_not_read_only(line)] == []
    assert [line for line in writes if not why_not_read_only(line)] == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("a 2>b 3 '4'>c d>e", [["a", "3", "4", "d"]]),
        ('a \\\nb c\\\nd "e\\\nf" "\\g\\""', [["a", "b", "cd", "ef", '\\g"']]),
        ("a $'b\\'c' '\\' d=1", [["a", "b\\'c", "\\", "d=1"]]),
        ("a # b\nc <(d) e", [["a"], ["c", "/dev/fd/63", "e"], ["d"]]),
        ("a `b \\`c\\`` d", [["a", "`b \\`c\\``", "d"], ["b", "`c`"], ["c"]]),
        ("a $((1)) ${b} $c", [["a", "$((1))", "${b}", "$c"], ["$((1))"]]),
        ("a $((b); (c)) d", [["a", "$((b); (c))", "d"], ["b"], ["c"]]),
        ("if a if; then b ''; fi", [["a", "if"], ["b", ""]]),
        ("case a in b) c;; esac", [["case", "a", "in", "b"], ["c"]]),
        ("a <<A <<-B\n\tA\nA\n\tB\nb", [["a"], ["b"]]),
    ],
)
def test_words(line, words):
    assert [command.words for command in parse(line)] == words


def test_what_is_known_of_a_word_and_of_a_commands_input():
    [command] = parse("a $b \"$1\" '$b' $ $! b* '*' {a,b} {} <<< c <<A\nd\nA")
    assert [word for word in command.words if word.expands] == ["$b", "$1", "$!"]
    assert [word for word in command.words if word.globs] == ["b*", "{a,b}"] and command.input == "cd\n"
    with pytest.raises(ShellError, match="no target"):
        parse("a > ; b")


WRAPPED = [
    *("sudo -u a", "doas -u a", "ionice -c 3", "timeout -s 9 5", "flock -w 1 a", "stdbuf -o 0", "exec -a a"),
    *(
        "watch -n 1",
        "xargs -I a",
        "npx -p a",
        "uvx --from a",
        "uv run --with a",
        "pipx run",
        "conda run -n a",
    ),
    *(
        "nohup",
        "command",
        "bundle exec",
        "pnpm dlx",
        "eval",
        "env -S",
        "env -A",
        "sudo -S",
        "env -u a B=1",
        "time -f a",
        "nice",
    ),
    *("python3 -u -m", "find . -ok", "function a {", "function a", "a.exe; busybox"),
]


def test_each_wrapper_is_seen_through():
    assert [w for w in WRAPPED if every_command(f"{w} git push")[-1].words != ["git", "push"]] == []
    for line in (
        "su -c 'git push'",
        "bash --norc -ec -- 'git push'",
        "sudo sh <<< 'git push'",
        "sh -s abc <<< 'git push'",
    ):
        assert every_command(line)[-1].words == ["git", "push"]
    for line in ("env -A a 'b c'", "sudo -S a 'b c'"):
        assert every_command(line)[-1].words == ["a", "b c"]
    assert [c.words for c in every_command("find -exec a b ';' -exec c + d")[1:]] == [["a", "b"], ["c"]]
    assert [len(every_command(line)) for line in ("env", "env -i", "sh a.sh", "a -m b", "uv pip a")] == [
        1
    ] * 5


def test_what_a_policy_names_and_matches():
    assert named_command("'git push'").words == named_command("git push").words == ["git", "push"]
    assert [named_command(text) for text in ("a | b", "a > b", "A=1", "'a", "")] == [None] * 5
    cases = {
        ("git push --force", "git push --force=a"): True,
        ("git push origin", "git origin push"): False,
        ("rm -rf", "rm -r a"): False,
        ("rm -rf", "rm -r --force"): True,
        ("git", "git.exe"): True,
        ("git git", "git"): False,
        ("git push", "nice --odd 1 git push"): True,
        ("git push", "nice echo git push"): False,
        ("git push", "nice --odd git push"): True,
        ("git push", "uv tool run git push"): True,
        ("git push", "command -v git push"): False,
        ("a | b", "a"): False,
    }
    assert {case: bool(command_objection(every_command(case[1]), case[:1])) for case in cases} == cases


def test_scripts_may_not_name_our_files_and_only_the_humans_commands_are_refused():
    cases = {
        "node -e 'a(\".mcp.json\")'": True,
        'python <<< \'open(".ctx/a", "w")\'': True,
        "python -m json.tool .ctx/a.json": False,
        "python -c \"from pathlib import Path; Path('t').replace('.mcp.json')\"": True,
        "python -c \"s.replace('.mcp.json', 'x'); f.write('.mcp.json')\"": False,
        "ruby -e \"File.write('.mcp.json', 'x')\"": True,
        "python -c \"from subprocess import *; check_call('rm -rf .ctx', shell=True)\"": True,
        "python a.py -m .ctx/a.json": True,
        "python a.ctx.py": False,
        "ctx-tui": True,
        "ctx-tui undo --check": False,
        "ctx-tui ticket new undo": False,
        "a undo": False,
        "z undo": False,
    }
    assert {line: bool(command_objection(every_command(line), [])) for line in cases} == cases


def test_protected_and_prohibited_paths(repo):
    root, home = str(repo.root), os.environ["HOME"]
    repo.write("app/node_modules/a.lock", "")
    repo.write("lib/deep/a.lock", "")
    cases = {f"{root}/{name}": True for name in (".CTX/a", ".claude", "lib", "a.lock", "app/../.mcp.json")}
    cases |= {f"{root}/{name}": False for name in (".ctxa", ".claude/notes.md", "app")}
    cases |= {f"{home}/.claude/settings.json": True, f"{home}/a.lock": False, f"{root}2/.ctx": False}
    assert {path: bool(path_objection(path, [root], [["*.lock", r"\.lock$"]])) for path in cases} == cases


WRITTEN = {
    "rm -f a b; tee c": "a b c",
    "dd if=a of=b; echo of=c": "b",
    "find lib app -delete; find app -exec rm + ; find . -delete; find app; ls a -delete; a b rm": "lib app",
    "cp a b c": "c",
    "cp x/a b lib": "lib/a lib/b",
    "cp -t lib a": "lib/a",
    "mv a b; cp": "b a",
    "sed -ni s/a/b/ a; sed --in-place=b p b; perl -pi -e x c; sed -i '' p d; sed p e": "a b c d",
    "rm app/t*.py 'app/c*.py'": "app/t*.py app/tax.py app/c*.py",
    "cd -P app; pushd x; popd; rm a": "app/a",
    "(cd app; (cd x); rm a); rm b": "app/a b",
    "(cd app); (rm a); echo $(cd app; rm b) $(rm c); rm d": "a app/b c d",
    "cd; cd -; rm $PWD/a $(pwd)/b": "a b",
    "git rm a; git mv b c; git restore --staged --worktree d; git rm --cached e; git add f": "a b c d",
    "git -C app clean -Xf a; git clean -xn; git clean -x -e a; git clean -f --exclude=a; git add -x": "app/a",
    "git checkout -B a; git": "",
}


def test_the_files_that_each_program_writes(repo):
    def written(line):
        paths = written_paths(every_command(line), str(repo.root))
        return " ".join(os.path.relpath(path, repo.root) for path in paths)

    assert {line: written(line) for line in WRITTEN} == WRITTEN


@pytest.mark.parametrize(("name", "usual"), OTHER_NAMES.items())
def test_each_other_name_of_a_tool_is_in_its_family(name, usual):
    assert named_command(name).family == named_command(usual).family
