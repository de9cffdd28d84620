"""`.ctx/config.toml`: the clone's settings."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Tree

if TYPE_CHECKING:
    from ctx_tui.state.repo.plan import Draft

PATH = ".ctx/config.toml"
LOCAL_PATH = f"{locate.LOCAL}/config.toml"
"""Holds only the hosts that `agent enable --local` added."""

_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_DEEP_KEY = rf"(?m)(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}){{{records.MAX_NESTING}}}"
_GUIDES = (
    "API ARCHITECTURE BUILD BUILDING CONFIGURATION CONFIGURATIONS DESIGN DEVELOP DEVELOPER DEVELOPING "
    "DEVELOPMENT EXAMPLES FAQ GUIDE HACKING INSTALL INSTALLATION MAINTAINING MANUAL QUICKSTART REFERENCE "
    "RELEASE RELEASING SECURITY SUPPORT TESTING TROUBLESHOOTING TUTORIAL USAGE VERSIONING"
)
_DOCS = (
    *("README", "README.*", "CONTRIBUTING.*", *(f"{name}.md" for name in _GUIDES.split())),
    *("/*.md", "/*.markdown", "/*.mdx", "/*.rst", "/*.adoc"),
    *(
        "docs/",
        "doc/",
        "docs[-_]src/",
        "system_docs/",
        "/.github/",
        "/documentation/",
        "/wiki/",
        "/guide/",
        "/book/",
        "/manual/",
        "/man/",
    ),
    *("/site/content/", "/website/content/"),
    *("AGENTS.md", "AGENT.md", "CLAUDE.md", "GEMINI.md", "CRUSH.md", "QWEN.md", "SKILL.md", "skills/"),
    *(".claude/", ".agents/", ".cursor/rules/", "/.cursorrules", "/.windsurf/rules/", "/.windsurfrules"),
    "/.clinerules",
)
_HISTORY = (
    *(
        "changelog*",
        "changes*",
        "history*",
        "news*",
        "_news*",
        "release-notes*",
        "release_notes*",
        "releases/",
    ),
    *("v[0-9].[0-9]*/", "[0-9].[0-9]*/", "version-[0-9]*/", "archive/", "archived/", "old/", "posts/"),
    "**/themes/*/",
    *(f"**/templates/**/{name}.md" for name in ("CONTRIBUTING", "AGENTS", "CLAUDE")),
    *(
        "blog/",
        "versioned_docs/",
        "_posts/",
        "adr/",
        "adrs/",
        "adr-*",
        "decisions/",
        "**/system_docs/patches/",
        "**/context_compass/examples/",
    ),
    *("**/context_compass/agent_onboarding/", "**/context_compass/AGENTS.md", "system_docs_read_first.md"),
    *(
        "node_modules/",
        "vendor/",
        *("_vendor/", "vendored/", "third_party/", "third-party/", "thirdparty/", "3rdparty/"),
        "testdata/",
        "fixtures/",
        "**/context_compass/**/README.md",
    ),
)


def _about(key: str, text: str) -> dict[str, str]:
    return {"key": key, "about": text}


class AfterCompaction(StrEnum):
    HUMAN = "human"
    ATTESTATION = "attestation"


class LandStyle(StrEnum):
    SQUASH = "squash"
    KEEP = "keep"


class AgentAccess(StrEnum):
    READ = "read"
    FULL = "full"


@dataclass(frozen=True)
class Config:
    gate_mode: GateMode = field(
        default=GateMode.ENFORCE,
        metadata=_about("gate.mode", "enforce denies, observe only records, off does nothing."),
    )
    after_compaction: AfterCompaction = field(
        default=AfterCompaction.HUMAN,
        metadata=_about("gate.after_compaction", "What certifies again: human or attestation."),
    )
    access: AgentAccess = field(
        default=AgentAccess.FULL,
        metadata=_about("agents.access", "Whether agents may write with our tools: read or full."),
    )
    pack_budget: int = field(
        default=8000, metadata=_about("packs.budget", "A pack's default size in tokens.")
    )
    hosts: tuple[str, ...] = field(
        default=(), metadata=_about("agents.hosts", "The hosts whose hooks are enabled.")
    )
    docs_include: tuple[str, ...] = field(
        default=_DOCS,
        metadata=_about("docs.include", "Docs to check, as .gitignore patterns in any letter case."),
    )
    docs_exclude: tuple[str, ...] = field(
        default=_HISTORY,
        metadata=_about("docs.exclude", "Docs to leave out: history and other people's text."),
    )
    checks: tuple[str, ...] = field(
        default=(), metadata=_about("review.checks", "The commands that must pass before work lands.")
    )
    commits: LandStyle = field(
        default=LandStyle.SQUASH,
        metadata=_about("review.commits", "How work lands: squash makes one commit, keep rebases each."),
    )
    unknown: tuple[tuple[int, str], ...] = field(default=(), compare=False)
    """The line of each key that means nothing to us, and what to say of it."""


_SETTINGS = {setting.metadata["key"]: setting for setting in fields(Config) if setting.metadata}
_GUARDS = ("gate.", "agents.")


def parse(path: str, data: bytes) -> Config:
    text = records.settings_text(data)
    try:
        # tomllib's cost grows with the square of a key's depth.
        if text.count(".") >= records.MAX_NESTING and re.search(_DEEP_KEY, text):
            raise RecursionError
        document = tomllib.loads(text)
    except RecursionError:
        raise BadFile(f"is nested too deeply: over {records.MAX_NESTING} levels. Correct it.") from None
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        raise BadFile(f"is not valid TOML: {error}. Correct it.", int(line[1]) if line else 1) from None
    records.check_nesting(document)
    records.check_format(document.get("format", records.FORMAT))
    values: dict[str, Any] = {}
    for key, setting in _SETTINGS.items():
        section, name = key.split(".")
        table = records.field(document, section, dict, {})
        if name not in table:
            continue
        if isinstance(setting.default, StrEnum):
            choices, word = type(setting.default), str(table[name]).strip().lower()
            if word not in list(choices):
                raise BadFile(f"sets {key} to {table[name]!r}. Use one of: {', '.join(choices)}.")
            values[setting.name] = choices(word)
        elif type(setting.default) is int:
            if not re.fullmatch(r"[1-9][0-9]{0,8}", number := str(table[name]).strip()):
                raise BadFile(f"sets {key} to {table[name]!r}. Use a whole number above zero.")
            values[setting.name] = int(number)
        else:
            values[setting.name] = records.strings(table, name)
    return Config(**values, unknown=tuple(_unknown_keys(text, document)))


def _unknown_keys(text: str, document: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """One that seems meant for the gate is an error, because ignoring it could open the gate."""
    given = {
        f"{section}.{name}" if name else section: name or section
        for section, table in document.items()
        for name in (table if isinstance(table, dict) else [""])
    }
    for key, name in given.items():
        if key in _SETTINGS or key == "format":
            continue
        meant = _meant(name)
        if not meant and key.startswith("agents.") and "agents.hosts" not in given:
            meant = "agents.hosts"
        found = re.search(rf"(?m)^[^#\n]*\b{re.escape(name)}\b", text)
        line = text.count("\n", 0, found.start()) + 1 if found else 1
        advice = f"Did you mean `{meant}`?" if meant else "It does nothing, so correct or remove it."
        if meant.startswith(_GUARDS):
            raise BadFile(f"has the unknown key `{key}`. {advice} Correct it.", line)
        yield line, f"This file has the unknown key `{key}`. {advice}"


def _meant(name: str) -> str:
    from difflib import get_close_matches

    by_name = {known.partition(".")[2]: known for known in _SETTINGS}
    close = get_close_matches(name.lower()[:100], by_name, n=1, cutoff=0.75)
    return by_name[close[0]] if close else ""


def _loaded(tree: Tree, path: str) -> Config:
    try:
        return tree.parsed(path, parse) or Config()
    except BadFile as error:
        raise Refusal(f"{path} {error}") from None


def shared(tree: Tree) -> Config:
    return _loaded(tree, PATH)


def load(tree: Tree) -> Config:
    """The settings, or a refusal that names the file. Defaults never stand in for a broken config."""
    return _joined(shared(tree), _loaded(tree, LOCAL_PATH))


def load_or_report(tree: Tree, problems: list[Problem]) -> Config:
    both = {path: tree.parsed_or_report(path, parse, problems) or Config() for path in (PATH, LOCAL_PATH)}
    for path, settings in both.items():
        problems += [Problem(path, line, message, warning=True) for line, message in settings.unknown]
    return _joined(*both.values())


def _joined(settings: Config, local: Config) -> Config:
    return replace(settings, hosts=tuple(dict.fromkeys((*settings.hosts, *local.hosts))))


def local_text(hosts: list[str]) -> bytes:
    return f"format = {records.FORMAT}\n\n[agents]\nhosts = {json.dumps(hosts)}\n".encode()


def write(draft: Draft, primary: Path, values: Mapping[str, str | list[str]] | None = None) -> None:
    """Set `values` and add each missing choice with its default, keeping comments and order."""
    import tomlkit

    from ctx_tui.state.repo.merge import with_text

    data = draft.read(primary / PATH) or b""
    try:
        parse(PATH, data)
    except BadFile as error:
        raise Refusal(f"{PATH} {error}") from None
    try:
        document: Any = tomlkit.parse(decode(data))
    except tomlkit.exceptions.TOMLKitError as error:
        raise Refusal(f"{PATH} cannot be edited safely: {error}. Correct it.") from None
    document.setdefault("format", records.FORMAT)
    for key, setting in _SETTINGS.items():
        section, name = key.split(".")
        if isinstance(setting.default, StrEnum):  # lists are left out, to keep following our defaults
            table = document.setdefault(section, tomlkit.table())
            if name not in table:
                table[name] = setting.default.value
                if isinstance(table, tomlkit.items.Table):
                    table[name].comment(setting.metadata["about"])
        if values and key in values:
            document.setdefault(section, tomlkit.table())[name] = values[key]
    draft.write(primary / PATH, with_text(data, tomlkit.dumps(document)))
