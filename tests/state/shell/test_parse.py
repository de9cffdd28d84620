import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_tui.state.gate.forbidden import command_objection
from ctx_tui.state.shell.readonly import why_not_read_only
from ctx_tui.state.shell.wrappers import every_command
from ctx_tui.state.shell.writes import written_paths

READS = r"""
ls -la && cat a.py | grep -n 'x > y' | head -5
cd app; wc -l *.py 2>&1 >/dev/null
git -C . --no-pager log --oneline -5
git diff HEAD~1 -- a.py; git status -sb; git branch -a; git stash list; git config user.name
rg -n "rm -rf" src # > not a redirect
find . -name '*.py' -exec grep -l x {} \;
find . -type f | xargs -n1 wc -l
sed -n '10,20p;/a/p' a.py
sed 's/a/b/g' a.py | sort -u | uniq -c
awk -F: '$1 > 3 {print $2}' a.txt
echo "$(git rev-parse HEAD)" `pwd` $HOME ${USER}
diff <(ls a) <(ls b)
for f in a b; do cat "$f"; done
if [ -f a ]; then cat a; fi
LC_ALL=C timeout 5 env grep x a
bash -lc 'ls | head'
command -v git
ID=$(ctx-tui gate request --name a); ctx-tui gate wait $ID || exit 1
uv run ctx-tui onboard
git diff $(git merge-base HEAD main); git reflog -5
awk '/a|b/' a.py; sed -n '/a/,/b/{p}' a.py; rg foo "$PWD"
python3 --version
ctx-tui onboard --role engineer
.venv/bin/ctx-tui -C . gate wait g-1 --timeout 100
printf '%s\n' 'a' | ctx-tui gate request --name a --role engineer
ctx-tui mail read --as a
ctx-tui ticket accept --help
""".strip().split("\n")

WRITES = r"""
touch x
echo a > x
echo a >> x
echo a &> x
echo a >& x
echo a 1>| x
> x
cat <> x
ls; rm x
ls && (cd a || rm x)
ls | tee x
ls & rm x
echo $(rm x)
echo "`rm x`"
echo "${a:-$(rm x)}"
echo ${a@P}
cat <(rm x)
ls >(cat > x)
env rm x
env -S 'rm x'
timeout 5 nice -n 2 rm x
ls | xargs rm
cat a | xargs sort
sudo ls
bash -c 'ls; rm x'
bash script.sh
ls | sh
eval ls
$EDITOR x
./ls
r''m x
sed -i s/a/b/ x
sed --in-place s/a/b/ x
sed -n 'w x' a
sed 's/a/b/w x' a
sed -e p -e '1e rm x' a
awk '{print > "x"}' a
awk 'BEGIN{system("rm x")}'
awk '{print | "sh"}' a
PATH=.; ls
uv run pytest
sort -o x a
sort -uo x a
sort --out=x a
sort $flags a
sort {-o,x} a
uniq a x
find . -delete
find . -exec rm {} +
find . -fprint x
rg --pre ./run x
tree -o x
git commit -m x
git checkout .
git -c core.pager=x log
git diff --output=x
git branch new
git branch -D old
git tag v1
git stash
git config user.name x
git config --unset user.name
git remote add a b
git grep -Orm x
GIT_EXTERNAL_DIFF=x git diff
PATH=. ls
python -c 'import a'
date -s now
time -o x ls
echo 'unclosed
ctx-tui ticket note a --type PLAN --claim x
""".strip().split("\n")


@pytest.mark.parametrize("line", READS)
def test_reads_pass(line):
    assert why_not_read_only(line) == ""


@pytest.mark.parametrize("line", WRITES)
def test_writes_and_the_unclassifiable_are_denied(line):
    assert why_not_read_only(line)


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("ctx-tui gate request <<'END'\n- a: rm x > y $(rm z) it's\nEND\nctx-tui gate wait g", True),
        ("cat <<-END | ctx-tui gate request\n\tit's a > b\n\tEND", True),
        ("ctx-tui gate request <<END\n$(rm x)\nEND", False),
        ("ctx-tui gate request <<'END'\na\nEND\nrm x", False),
        ("cat <<END > x\na\nEND", False),
        ("cat <<END\nEN\\\nD\nrm x\nEND", False),
    ],
)
def test_here_documents(line, passes):
    assert (why_not_read_only(line) == "") is passes


@given(
    st.lists(st.sampled_from([*"'\"`$(){}<>|&;\\\n #=", "ls", "sh -c", "<<", "env"]), max_size=25).map(
        "".join
    )
)
def test_no_line_crashes_the_parser_or_hides_a_leading_write(noise):
    assert why_not_read_only(f"rm x\n{noise}")
    assert command_objection(every_command(f"rm x\n{noise}", lenient=True), ["rm"])


@pytest.mark.parametrize(
    ("policy", "line", "matches"),
    [
        ("git push", "git push origin main", True),
        ("git push", "make && /usr/bin/git -C a --no-pager push", True),
        ("git push", "sudo -u bob env A=1 timeout -k 1 5 git push", True),
        ("git push", "bash -lc 'cd a; git push'", True),
        ("git push", "echo $(git push)", True),
        ("git push", "sh <<END\ngit push\nEND", True),
        ("git push", "git commit -m 'git push'", False),
        ("git push", "echo git push", False),
        ("git push", "env echo git push", False),
        ("git push --force", "git push origin --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git branch -D", "git branch -D old", True),
        ("git branch -D", "git branch -d old", False),
        ("rm -rf", "find . -exec rm -fr {} +", True),
        ("pip install", "uv run python -m pip install x", True),
        ("nvm use", "nvm use 20", True),
        ("rm -rf", "rm -r -f a", True),
        ("`git push`", "git push", True),
        ("pip install", "pip3 install a", True),
        ("pip install", "uv pip install a", True),
        ("pytest -x", "uv --quiet run --with-requirements r.txt pytest -x", True),
        ("git push", "cat <<END\na \\\nb `\nEND\ngit push", True),
        ("git push", "echo $((1<<2))\ngit push", True),
    ],
)
def test_prohibited_commands(policy, line, matches):
    assert bool(command_objection(every_command(line, lenient=True), [policy])) is matches


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("(cd src && make); echo > a", ["a"]),
        ("cd src; cd -; touch ${PWD}/a", ["a"]),
        ("cd src && sh -c 'cd x; ls' && rm a", ["src/a"]),
        ("sed -i s/a/Makefile/ b", ["b"]),
        ("git -C src checkout -- a", ["src/a"]),
        ("git clean -fdx", [".ctx/local"]),
        ("perl -Ilib -ne print a; git checkout -b a; git restore --staged a", []),
    ],
)
def test_the_files_that_a_line_plainly_writes(line, written):
    assert [os.path.relpath(path, "/repo") for path in written_paths(every_command(line), "/repo")] == written
