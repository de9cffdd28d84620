"""Which calls of Git and of GitHub's `gh` only read."""

import itertools
import re
from collections.abc import Sequence

from ctx_tui.state.shell.options import has_option, operands
from ctx_tui.state.shell.parse import Word

_READS = frozenset(
    """annotate blame cat-file check-attr check-ignore check-ref-format cherry count-objects describe
    diff diff-files diff-index diff-tree for-each-ref fsck grep log ls-files ls-remote ls-tree
    merge-base name-rev patch-id range-diff rev-list rev-parse shortlog show show-branch show-ref
    status var verify-commit verify-pack verify-tag version whatchanged""".split()
)
_SUBCOMMAND_READS = {
    "stash": ("list", "show"),
    "worktree": ("list",),
    "submodule": ("", "status", "summary"),
    "remote": ("", "get-url", "show"),
    "reflog": ("", "show", "HEAD"),
    "notes": ("", "list", "show"),
    "lfs": ("ls-files", "status", "version"),
    "sparse-checkout": ("list",),
    "bisect": ("log",),
}
_WRITING_OPTIONS = "--output --open-files-in-pager --ext-diff --lost-found --upload-pack --exec"
_LISTING = ("--list", "-l", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at")
_DISPLAY = re.compile(
    r"-[arv]+|-n\d*|--(?:all|remotes|verbose|show-current|no-color|color|no-column|column|ignore-case)"
    r"|--(?:sort|format|color|contains|no-contains|merged|no-merged|points-at)=.*",
    re.DOTALL,
)
_GLOBAL = re.compile(
    r"-P|--no-(?:pager|optional-locks|replace-objects)|--literal-pathspecs|--(?:git-dir|work-tree)=.*"
)
_HARMLESS_SETTING = re.compile(
    r"(?:color\.[\w.]+|core\.(?:quotepath|abbrev)|column\.ui|log\.(?:date|decorate|follow)|safe\.directory"
    r"|diff\.(?:renames|renamelimit|noprefix|algorithm|context|mnemonicprefix|colormoved)|status\.\w+)(?:=.*)?"
    r"|(?:core\.pager|pager\.[\w-]+|core\.fsmonitor|log\.showsignature)=(?:cat|false|)",
    re.IGNORECASE,
)
_CONFIG_PLACES = ("--local", "--global", "--system", "--worktree", "--show-origin", "--show-scope", "--bool")
_CONFIG_READS = ("--get", "--get-all", "--get-regexp", "--list", "-l", "get", "list")
_GH_READS = ("view", "list", "ls", "status", "diff", "checks", "watch")
_GH_GROUPS = (
    "pr issue repo release run workflow label gist cache secret variable auth ruleset project".split()
)


def git(arguments: Sequence[Word]) -> bool:
    words = list(arguments)
    while words and words[0].startswith("-"):
        if words[0] == "-C" or (words[0] == "-c" and _HARMLESS_SETTING.fullmatch("".join(words[1:2]))):
            del words[:2]
        elif _GLOBAL.fullmatch(words[0]):
            del words[0]
        else:
            return False
    name, rest = (words[0] if words else ""), words[1:]
    if has_option(rest, {"grep": "O", "ls-remote": "u"}.get(name, ""), _WRITING_OPTIONS):
        return False
    if name in _READS:
        return True
    if name in ("branch", "tag"):
        known = (word in _LISTING or _DISPLAY.fullmatch(word) for word in rest if word.startswith("-"))
        return all(known) and (not operands(rest) or any(word in _LISTING for word in rest))
    if name in _SUBCOMMAND_READS:
        shown = re.compile(r"-v|-n?\d*|\d+|--(?:oneline|all|date=.*|format=.*|pretty=.*)")
        verb = next((word for word in rest if not shown.fullmatch(word)), "")
        return verb in _SUBCOMMAND_READS[name] and not (name == "stash" and rest[0] != verb)
    if any(word.globs for word in rest):  # one more operand makes each of the rest write
        return False
    if name == "config":
        options = [word for word in rest if word not in _CONFIG_PLACES]
        lone_key = len(options) == 1 and "." in options[0] and options[0][:1] != "-"
        return lone_key or "".join(options[:1]) in _CONFIG_READS
    return (
        name == "symbolic-ref"
        and len([word for word in rest if word not in ("--short", "-q", "--quiet")]) == 1
    )


def gh(arguments: Sequence[Word]) -> bool:
    words = list(arguments[2:] if arguments[:1] in (["-R"], ["--repo"]) else arguments)
    group, verb = [*words, "", ""][:2]
    if group == "api":
        return _api_only_gets(words[1:])
    if has_option(words, "w", "--web") and group != "run":  # there, -w names a workflow
        return False
    return group in ("search", "status") or (group in _GH_GROUPS and verb in _GH_READS)


def _api_only_gets(arguments: Sequence[Word]) -> bool:
    """Fields make it a POST, unless it is told otherwise or they are a GraphQL query."""
    methods = [
        given[1] or following
        for word, following in itertools.pairwise([*arguments, ""])
        if (given := re.fullmatch(r"(?:-i?X|--method)=?(.*)", word))
    ]
    if "graphql" in arguments:
        queries = [word for word in arguments if "query=" in word]
        is_hidden = any(word.expands or "=@" in word for word in queries) or has_option(
            arguments, "", "--input"
        )
        return bool(queries) and not is_hidden and not any("mutation" in word for word in queries)
    if methods:
        return all(method.upper() in ("GET", "HEAD") for method in methods)
    return not has_option(arguments, "fFX", "--field --raw-field --input")
