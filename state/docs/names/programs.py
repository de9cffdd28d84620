"""What a command line names: our flags and subcommands, and the targets of task runners."""

import posixpath
import re
from functools import lru_cache

from ctx_tui.state.code.languages import Family
from ctx_tui.state.code.manifests import PROJECT_FILES, EntryKind
from ctx_tui.state.code.targets import MAKE, MISE, NPM, RUNNERS, Runner
from ctx_tui.state.docs.names.code_file import CodeFile, Part, Use, part_of
from ctx_tui.state.docs.names.declarations import is_declaration, is_field
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import FOR_CONTRIBUTORS
from ctx_tui.state.docs.names.rule import Rule, first_with, is_distinctive, spellings_of
from ctx_tui.state.docs.names.views import RepoView

THIS_PROJECT = "."
"""The owner of what follows `cargo run --` or `go run .`."""

_ARGUMENT_PARSERS = frozenset(
    (
        *("argparse", "addargument", "optparse", "click", "typer", "cyclopts", "docopt", "argv", "getopt"),
        *("getopts", "clap", "structopt", "argh", "lexopt", "bpaf", "cobra", "pflag", "urfave", "kong"),
        *("kingpin", "commander", "yargs", "gunshi", "cac", "meow", "citty", "oclif", "parseargs"),
        *("minimist", "picocli"),
    )
)
_NAMED_IN_SETUP = re.compile(
    r"""(?m)^\s*(?:setup\()?name ?= ?["']?([\w.-]+)["']?,?$|(?<![\w-])([\w-]++) ?= ?[\w.]+:[\w.]+["',\]]*$"""
)
"""The package, and its commands."""
_BUILT_INTO_PARSERS = ("help", "version", "verbosity", "completion", "completions")
_OPENS_AN_OPTION = re.compile(
    r"""(?:add_argument|add_?option|[oO]ption|Parameter|addArgument)\(\s*(?:[^()]{0,60},\s*)?"""
    r"""(?:\w+ ?= ?[\[({]?)?["'`](?:-\w,? )?(?:--[\w-]+ ?/ ?)?$|(?:\bcase |== ?)["']$|\n\s*(?:-\w ?\| ?)?$"""
)
_OPENS_A_BARE_OPTION = re.compile(
    r"""(?:[fF]lags?(?:\(\)|Set)?\.\w+\((?:&[\w.]+, )?|Flag\{\s*Name: +|\blong(?:\(| ?= ?|:)"""
    r"""|Arg::(?:new|with_name)\(|Long\(|\boption\(\s*)["']$"""
)
_SPELLED_FLAG = re.compile(
    r"""(?:[aA]rg(?:ument)?|[oO]ption)\(\s*(?:["']-\w["'],\s*)?["'`](?:-\w,? )?--\w"""
    r"""|[fF]lags?(?:\(\)|Set)?\.\w*VarP?\(&[\w.]+, "\w"""
)
_OPTION_ATTRIBUTE = re.compile(
    r"#\[(?:arg|clap|structopt)\((?:[^\]]*?\blong\s*[,)])[^\]]*\]\s*(?:pub(?:\(\w+\))? )?$"
)
_TYPED_OPTION = re.compile(
    r""":[^\n]*(?:typer\.)?Option\((?!\s*[^()\n]*["']--)"""
    r"""|: \{\s*type: ["'](?:string|boolean|number|enum|custom)"""
)
_OPENS_A_COMMAND = re.compile(
    r"""(?:add_parser|[cC]ommand|Command::new|SubCommand::with_name)\(\s*(?:name ?= ?)?["'`]$|\bUse: +["`]$"""
    r"""|Command\{\s*Name: +"$"""
)


def program_names(view: RepoView) -> set[str]:
    """What the repository's commands may be called."""
    manifests = view.named(
        "manifest", lambda path: posixpath.basename(path) in PROJECT_FILES and part_of(path)
    )
    names = {THIS_PROJECT}
    for path in manifests:
        file = view.file(path)
        for entry in file.entries:
            if entry.kind in (EntryKind.PROGRAM, EntryKind.PACKAGE):
                names.update((entry.name, re.sub(r"/v\d+$", "", entry.name).rpartition("/")[2]))
        names.update(re.findall(r'\[\[bin\]\][^\[]*?name ?= ?"([\w-]+)', file.whole_text))
    for path in view.named("setup", re.compile(r"setup\.(py|cfg)").fullmatch):
        names.update(map("".join, _NAMED_IN_SETUP.findall(view.file(path).whole_text)))
    mains = view.named("main", lambda path: re.search(r"(^|/)cmd/[^/]+/[^/]+\.go$", path))
    return names | {path.split("/")[-2] for path in mains}


@lru_cache(maxsize=2048)
def _takes_arguments(file: CodeFile) -> bool:
    return (
        bool(re.search(r"(?i)cli|cmd|command|arg|opt|flag", file.path))
        or not _ARGUMENT_PARSERS.isdisjoint(file.words)
        or any(sign in file.whole_text for sign in ('"flag"', "#[arg", "#[command"))
    )


class Flags(Rule):
    noun = "flag"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        flag, bare = mention.name, mention.name.lstrip("-")
        files = [file for file in view.files_with(bare) if flag[1] == "-" or file.family is Family.GO]
        return (
            first_with(files, [flag], _is_option)
            or first_with(
                files,
                [bare],
                lambda use: use.after[:1] in "\"'" and _OPENS_A_BARE_OPTION.search(use.lead[-80:]),
            )
            or first_with(filter(_takes_arguments, files), spellings_of(bare)[:4], _is_option_field)
        )

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        if mention.name.lstrip("-") in _BUILT_INTO_PARSERS:
            return True
        for name in _with_opposite(mention.name):
            is_joined = "-" in name or "." in name
            for file in view.files_with(name, Part.CODE, Part.ASIDE):
                if file.part is Part.ASIDE:
                    if any(map(_is_option, file.uses(f"--{name}"))):
                        return True
                elif not all(map(_is_in_a_message, file.uses(f"--{name}"))) or (
                    is_joined and not all(use.is_in_prose for use in file.uses(name))
                ):
                    return True
        return any(
            self.declarer(view, mention._replace(name=f"--{name}"), doc)
            for name in _with_opposite(mention.name)
        )

    def lingers(self, view: RepoView, mention: Mention, source: str) -> bool:
        """Where the parser spells its flags out, a variable of the same name is no flag."""
        if any(
            file.has(f"--{name}") for name in _with_opposite(mention.name) for file in view.files_with(name)
        ):
            return True  # in a message
        if _spells_flags_out(view.file(source)):
            return any(
                _is_given_to_a_decorator(use) for use in view.file(source).uses(mention.name.lstrip("-"))
            )
        return any(
            _may_become_a_flag(use)
            for name in _with_opposite(mention.name)
            for file in view.files_with(name)
            if "-" in name or _takes_arguments(file)
            for spelling in spellings_of(name)
            for use in file.uses(spelling)
        )


def _is_in_a_message(use: Use) -> bool:
    return bool(re.search(r"""["'].* [a-z]+:? [`']?$""", use.before))


def _is_given_to_a_decorator(use: Use) -> bool:
    return use.is_quoted and use.before.startswith("@") and use.before[-2] == "("


def _with_opposite(flag: str) -> list[str]:
    bare = flag.lstrip("-")
    return list(dict.fromkeys((bare, bare.removeprefix("no-"))))


def _spells_flags_out(file: CodeFile) -> bool:
    """And builds none from a name."""
    if not _SPELLED_FLAG.search(file.text) or re.search(r"""--(?:\$?\{|%s|["'] ?\+)""", file.text):
        return False
    return file.words.isdisjoint(("typer", "cyclopts"))


def _may_become_a_flag(use: Use) -> bool:
    """Parsers derive flags from strings, from fields, and from the parameters of decorated functions."""
    if use.is_quoted:
        return True
    if use.before.lstrip().startswith(("def ", "async def ")):
        return use.lead[: -len(use.before) or None].rstrip().rpartition("\n")[2].lstrip()[:1] in "@)"
    is_variant = use.word[0].isupper() and use.after.startswith(" {")
    return not is_variant and (is_field(use) or (is_distinctive(use.word) and use.before[-1:] in ".\t"))


def _is_option(use: Use) -> bool:
    is_sought = re.match(r". in (?:sys\.)?argv", use.after) or "argv.includes(" in use.before
    if use.is_quoted and is_sought and is_distinctive(use.word):
        return True
    opening = _OPENS_AN_OPTION.search(use.lead[-120:])
    return opening is not None and (bool(use.before.strip()) or use.after.startswith((")", "=*)")))


def _is_option_field(use: Use) -> bool:
    return is_field(use) and bool(_OPTION_ATTRIBUTE.search(use.long_lead) or _TYPED_OPTION.match(use.rest))


class Subcommands(Rule):
    noun = "subcommand"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        name = mention.name
        files = [file for file in view.files_with(name) if _takes_arguments(file)]
        enums = (file for file in files if "Subcommand" in file.whole_text)
        return (
            first_with(
                files,
                [name],
                lambda use: use.after[:1] in "\"'` " and _OPENS_A_COMMAND.search(use.lead[-60:]),
            )
            or first_with(files, [name.replace("-", "_")], _is_decorated_command)
            or first_with(
                enums, [name.title().replace("-", "")], lambda use: use.before == "    " and is_field(use)
            )
        )

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        name = mention.name
        return name in _BUILT_INTO_PARSERS or bool(
            first_with(view.files_with(name), [name], lambda use: use.before[-1:] in ('"', "'", "`"))
            or first_with(filter(_takes_arguments, view.files_with(name)), spellings_of(name), is_declaration)
            or view.named(
                f"command {name}", lambda path: re.search(rf"(?:commands?|cmd)/{re.escape(name)}\b", path)
            )
        )


def _is_decorated_command(use: Use) -> bool:
    return use.before == "def " and bool(re.search(r"\.command(\(\))?\n(@.*\n)*def $", use.lead))


def runner_files(view: RepoView, runner: Runner) -> list[CodeFile]:
    return [view.file(path) for path in view.named(runner.name, runner.owns)]


class Targets(Rule):
    """The owner is the runner."""

    is_relative = True

    def subject(self, mention: Mention) -> str:
        return f"{RUNNERS[mention.owner].noun} {mention.name}"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        runner = RUNNERS[mention.owner]
        if not FOR_CONTRIBUTORS.search(doc) and runner.name in program_names(view):
            return ""  # the runner's own manual, whose targets are examples
        near = (
            file
            for file in runner_files(view, runner)
            if file.part or doc.startswith(posixpath.dirname(file.path))
        )
        files = (file for file in near if mention.name in file.whole_text)
        return next((file.path for file in files if mention.name in runner.targets(file.whole_text)), "")

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        name, runner = mention.name, RUNNERS[mention.owner]
        if runner is MISE and _is_a_task_file(view, name):
            return True
        for file in runner_files(view, runner):
            if runner is NPM:  # `yarn tsc` also runs a dependency's program
                if any(entry.name == name for entry in file.entries):
                    return True
            elif name in runner.targets(file.whole_text) or _may_be_generated(file, mention):
                return True
        return False


def _is_a_task_file(view: RepoView, name: str) -> bool:
    """For mise, each script in a folder of tasks is one."""
    script = re.compile(rf"tasks/{re.escape(name.replace(':', '/'))}(?:/_default)?(?:\.\w+)?$")
    return any(map(script.search, view.named("task file", lambda path: "tasks/" in path)))


def _may_be_generated(file: CodeFile, mention: Mention) -> bool:
    """By a pattern, a list, an alias, or the prefix of an included file."""
    name = mention.name
    if mention.owner == MAKE.name:
        patterns = re.findall(r"(?m)^([\w.-]*)(?:%|\$[({]\w+[)}])([\w.-]*) ?:(?!=)", file.text)
        if ("", "") in patterns and (file.has(name) or ("/" not in file.path and "\n%:" in file.text)):
            return True
        if any((head or tail) and name.startswith(head) and name.endswith(tail) for head, tail in patterns):
            return True
        return any(re.match(r"\w+ *[:+?]?=|-?include", use.before) for use in file.uses(name))
    if ":" in name and name.rpartition(":")[2] in RUNNERS[mention.owner].targets(file.whole_text):
        return True
    return any(
        use.after[:1] not in ("-", ":")
        and not use.before.endswith(("-", ":"))
        and (use.is_quoted or "alias" in use.lead[-40:] or re.search(r"env_?list[^\[]*\[?[^\[]*$", use.lead))
        for use in file.uses(name)
    )
