"""What agents run to look round passes, and the nearest line that may write does not."""

import os
import subprocess

import pytest

from ctx_tui.state.shell.readonly import why_not_read_only

PAIRS = r"""
gh pr view 1 ~~ gh pr merge 1
gh -R a/b run view 1 --log ~~ gh run download 1
gh issue list --label a ~~ gh issue view 1 --web
gh api repos/a/b --jq .name ~~ gh api repos/a/b -f name=x
gh api -X GET search/issues -f q=a ~~ gh api -XDELETE repos/a/b
gh api repos/a/b --paginate ~~ gh api repos/a/b -X GET --method=PUT
gh api graphql -f query='{ viewer { login } }' ~~ gh api graphql -f query='mutation { a }'
gh api graphql -F n=1 -f query='query($n: Int) { a }' ~~ gh api graphql -F query=@a
r=$(gh repo view --json name -q .name); gh api repos/$r ~~ r=$(cat a); gh api repos/$r
gh pr merge --help ~~ gh pr create --title --help
node -v ~~ node -v a.js
python3.12 -V ~~ python -v
go version ~~ npm version
npm ls --depth=0 ~~ npm audit fix
npm config get a ~~ npm config set a b
pip show a ~~ pip show a --log x
python -m pip list ~~ python -m pip install a
go env GOPATH ~~ go env -w A=b
docker ps -a ~~ docker rm a
kubectl -n a get pods ~~ kubectl -n get delete pods
git -c color.ui=never diff ~~ git -c diff.external=rm diff
git -c core.pager=cat log ~~ git -c alias.log=push log
git --git-dir=a log ~~ git --exec-path=a log
git symbolic-ref --short HEAD ~~ git symbolic-ref HEAD a
git fsck ~~ git fsck --lost-found
git ls-remote origin ~~ git ls-remote --upload-pack=rm .
git stash list ~~ git stash -- list
git config get a.b ~~ git config a.$(ls)
for f in a b; do sed -n 1,5p "$f"; done ~~ for f in a -i; do sed -n 1,5p "$f"; done
for f in app/*.py; do sed -n 1p $f; done ~~ for f in {a,-i}; do sed -n 1p $f a; done
for f in $(git ls-files); do sed -n 1p "$f"; done ~~ for f in $(echo -i); do sed -n 1p "$f" a; done
for f in $(find . -name a); do sort $f; done ~~ for f in $(find . -printf -ox); do sort $f; done
ls | while read f; do sed -n 1p "$f"; done ~~ echo -i | while read f; do sed -n 1p "$f" a; done
ls | head | xargs sed -n 1p ~~ ls | sed s/.*/-i/ | xargs sed -n 1p a
n=5; sed -n "1,${n}p" a ~~ n='5w x'; sed -n "1,${n}p" a
n=5; echo $((n + 1)) ~~ n='a[$(rm x)]'; echo $((n + 1))
f=a; sort $f ~~ f='a -o x'; sort $f
f='a -o x'; sort "$f" ~~ f=a; f+=' -o x'; sort $f
f=a; sed -n 1p $f ~~ IFS=x; f=ax-i; sed -n 1p $f
w=1; sed -n "${w}p" a ~~ w=1; sed -n '$w'"${w}p" a
sed -n '$p' a ~~ sed -n "$p" a
sort "a$b" ~~ sort "a"$b
uniq a ~~ uniq $(ls)
uniq -- -a ~~ uniq -- -a b
find . -exec wc {} + ~~ find . -exec uniq {} +
gh api x -X GET -f q=a ~~ gh api x -f body='try curl -X GET here'
echo ${f%.py} ${#f} ${f:0:2} ~~ echo ${f:n:2}
timeout 5 ls ~~ timeout $(ls) ls
awk '{print $1} NR>5 {exit}' a ~~ awk '{print "}" > "x"}' a
awk '{print $1 " > " $2}' a ~~ awk '{print /}/ > "x"}' a
curl -sI http://localhost:1 ~~ curl -sO http://localhost:1
curl -s -o /dev/null -w '%{http_code}' http://localhost:1 ~~ curl -d a http://localhost:1
tar -tzf a.tgz ~~ tar -xzf a.tgz
xxd -l 64 a ~~ xxd a b
yq .a a.yml ~~ yq -i .a a.yml
gofmt -l . ~~ gofmt -l -w .
bash -n a.sh ~~ bash a.sh
export NO_COLOR=1 ~~ export PATH=.
python -m json.tool a ~~ python -m json.tool a b
python -c 'import json; print(json.load(open("a"))["b"])' ~~ python -c 'open("a", "w")'
python -c 'open("a", mode="rb").read()' ~~ python -c 'f = open; f("a", "w")'
python -c 'open("a", encoding="utf-8")' ~~ python -c 'open(*["a", "w"])'
python -c 'print("a".replace("a", "b"))' ~~ python -c 'import os; os.replace("a", "b")'
python -c 'from pathlib import Path; Path("a").read_text()' ~~ python -c 'from os import remove as p; p("a")'
python -c 'import os.path; os.path.exists("a")' ~~ python -c 'import glob; glob.os.remove("a")'
python -c 'import yaml; yaml.safe_load("a")' ~~ python -c 'import yaml; yaml.load("a")'
python -c 'print(1)' ~~ python -c '__import__("a")'
python <<< 'print(1)' ~~ cat a | python
"""
READS, WRITES = zip(*(line.split(" ~~ ") for line in PAIRS.strip().split("\n")), strict=True)


def test_reads_pass():
    assert {line: why for line in READS if (why := why_not_read_only(line))} == {}


def test_writes_do_not():
    assert [line for line in WRITES if not why_not_read_only(line)] == []


@pytest.mark.parametrize(("delimiter", "passes"), [("'END'", True), ("END", False)])
def test_a_script_counts_only_as_the_interpreter_gets_it(delimiter, passes):
    assert (why_not_read_only(f"python - <<{delimiter}\nprint('$a')\nEND") == "") is passes


def test_those_that_pass_change_nothing_when_a_real_shell_runs_them(repo):
    local = (
        "git",
        "for",
        "ls",
        "n=",
        "f=",
        "w=",
        "sed",
        "sort",
        "uniq",
        "awk",
        "python -c",
        "python -m json",
    )
    repo.write("a", '{"b": 1}\n')
    before = repo.files(), repo.git("for-each-ref"), repo.read(".git/config")
    script = "".join(f"( {line} )\n" for line in READS if line.startswith(local))
    done = subprocess.run(
        ["bash", "-c", script], cwd=repo.root, capture_output=True, input=b"", env=os.environ
    )
    assert b"CAP = 500" in done.stdout
    assert (repo.files(), repo.git("for-each-ref"), repo.read(".git/config")) == before
