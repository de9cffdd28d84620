"""The names in a command line of a doc. These are seldom valid shell, so they are split by eye."""

import posixpath
import re
from collections.abc import Iterator
from itertools import dropwhile, islice, pairwise

from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.programs import THIS_PROJECT

FLAG = re.compile(
    r"(?:(?<![\w-])--|(?<!\S)-(?=[a-z][\w.-]{3}))[a-zA-Z][a-zA-Z\d]*+(?:[_-][a-zA-Z\d]++|\.[a-z][a-z\d]*+)*+"
    r"(?![\w*<{-])"
)
"""In Go, a long flag may have one dash."""

_LAUNCHER = re.compile(
    r"(?:[$>%❯] +|\w+=\S* +|(?:\(?sudo\)?|time|env|exec|npx|bunx|uvx|pnpx|(?:pnpm|yarn) (?:dlx|exec)"
    r"|(?:uv|poetry|pipx|pdm|hatch) run|python3? -m) +(?:-\S+ +)*)*"
)
_RUNS_THIS_PROJECT = re.compile(r"cargo run\b.*? -- |go run (?:\.\S*|main\.go) ")
_IN_ANOTHER_FOLDER = re.compile(r"\bcd \S+ *(?:&&|;)| (?:-C|--prefix|--directory|--cwd)\b")
_TARGET = r"[A-Za-z][\w:.-]*"
_INTERPRETERS = ("python", "python3", "node", "bash", "sh", "ruby")
_SCRIPT = re.compile(r"\w+[-_][\w-]+\.\w{2,3}|setup\.py")
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_THEIR_OWN_COMMANDS = frozenset(
    [
        "install",
        "i",
        "add",
        "remove",
        "update",
        "upgrade",
        "init",
        "create",
        "publish",
        "pack",
        "link",
        "exec",
        "dlx",
        "x",
        "audit",
        "ci",
        "version",
        "global",
        "info",
        "why",
    ]
)
_TAKES_NO_OPERAND = re.compile(r"-[vq]+|--(?:[\w-]+=.*|no-[\w-]+|dry-run|verbose|quiet|debug|json|force|yes)")
_SELECTS_TARGET = {"tox": ("-e", "--env"), "nox": ("-s", "--session", "--sessions", "-e")}


def in_command_line(line: str) -> Iterator[Mention]:
    is_elsewhere = bool(_IN_ANOTHER_FOLDER.search(line))
    for part in re.split(r"&&|\|\|?|;|\$\(", re.sub(r"(?:^|\s)#.*", "", line)):
        text = part.strip()
        if text.startswith(("cd /", "cd ~")):
            return  # the rest runs outside the repository
        if ours := _RUNS_THIS_PROJECT.search(text):
            text = f"{THIS_PROJECT} {text[ours.end() :]}"
        launcher = _LAUNCHER.match(text)
        words = re.sub(r"""(["']).*?\1""", '""', text[launcher.end() if launcher else 0 :]).split()
        if words[1:] and words[0] in _INTERPRETERS and _SCRIPT.fullmatch(words[1]):
            yield Mention(NameKind.PATH, words[1], spelling=f"{words[0]} {words[1]}")
        if words[1:] and words[0] in _INTERPRETERS and words[1].endswith((".py", ".js", ".sh")):
            words = words[1:]
        if words:
            yield from (each._replace(is_example=is_elsewhere) for each in _targets(words[0], words[1:]))
            yield from _arguments(re.sub(r"(?<=.)@.*|\.exe$", "", words[0]), words[1:])


def _arguments(program: str, words: list[str]) -> Iterator[Mention]:
    """Whether the program is ours is decided later."""
    owner = program if program.startswith("@") else posixpath.basename(program)
    pairs = dropwhile(lambda pair: _TAKES_NO_OPERAND.fullmatch(pair[1]), pairwise([owner, *words]))
    for before, word in islice(pairs, 2):
        if not re.fullmatch(r"[a-z][a-z\d]*(?:-[a-z\d]+)*", word):
            break
        yield Mention(NameKind.COMMAND, word, owner, f"{before} {word}")
    own = words[: words.index("--")] if "--" in words else words
    yield from (Mention(NameKind.FLAG, flag, owner) for flag in FLAG.findall(" ".join(own)))


def _targets(program: str, words: list[str]) -> Iterator[Mention]:
    runner, names = program, []
    if program in _SELECTS_TARGET:
        chosen = (word for before, word in pairwise(words) if before in _SELECTS_TARGET[program])
        names = [name for word in chosen for name in word.split(",")]
    elif program in _PACKAGE_MANAGERS:
        runner, operands = "npm", _operands(words)
        if operands[:1] in (["run"], ["run-script"]):
            names = operands[1:2]
        elif program == "npm":
            names = [name for name in operands[:1] if name in ("test", "start")]
        elif program != "bun" or operands[:1] not in (["test"], ["build"]):
            names = [name for name in operands[:1] if name not in _THEIR_OWN_COMMANDS]
    elif program == "mise":
        names = _operands(words)[1:2] if words[:1] == ["run"] else []
    elif program in ("make", "just", "task"):
        names = _operands(words)[: None if program == "make" else 1]
    for name in (name for name in names if re.fullmatch(_TARGET, name)):
        before = [program, *words][words.index(name)] if name in words else ""
        yield Mention(NameKind.TARGET, name, runner, f"{before} {name}".strip())


def _operands(words: list[str]) -> list[str]:
    takes_value = ("-C", "-f", "-F", "--filter", "--prefix", "--cwd", "--dir", "workspace")
    pairs = zip(["", *words], words, strict=False)
    return [
        w
        for before, w in pairs
        if w[0] != "-" and "=" not in w and before not in takes_value and w != "workspace"
    ]
