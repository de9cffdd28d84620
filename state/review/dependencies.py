"""Which dependencies a change to a manifest adds, drops or moves. Its other edits are not news."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence

from ctx_tui.state.repo.text import first_few
from ctx_tui.state.review.paths import is_sample

_SHOWN = 4
_STRUCTURED = ("package.json", "composer.json", "pyproject.toml", "Cargo.toml", "Pipfile")
_TABLES = re.compile(r"(?i)dependenc|^requires?(-dev)?$|packages$|^overrides$|^resolutions$|^patch$")
# For the rest: a line that names a dependency, with its name as the first group.
_BY_LINE = {
    r"(requirements|constraints)[^/]*\.(txt|in)|requirements/[^/]+\.(txt|in)": r"^([A-Za-z-][^\s=<>!~\[;]*)",
    r"go\.mod": r"^\s*(?:require |replace )?([\w-]+\.[\w./~-]+) (?:v\d|=>)",
    r"Gemfile|[^/]+\.gemspec": r"^\s*(?:gem|\w+\.add_\w*dependency)[ (]+[\"']([^\"']+)",
    r"build\.gradle(\.kts)?": (
        r"^\s*(?:\w*[iI]mplementation|api|\w+Only"
        r"|classpath)[ (]+[\"']([^:\"']+:[^:\"']+)"
    ),
    r"pom\.xml": r"<artifactId>([^<]+)",
    r"[^/]+\.csproj|Directory\.Packages\.props": r"<Package(?:Reference|Version) Include=\"([^\"]+)",
}
_NAMES = re.compile(rf"(?:^|/)(?:{'|'.join((*map(re.escape, _STRUCTURED), *_BY_LINE))})$")


def is_manifest(path: str) -> bool:
    return bool(_NAMES.search(path)) and not is_sample(path)


def difference(path: str, old: Sequence[str], new: Sequence[str]) -> str:
    try:
        before, after = _declared(path, old), _declared(path, new)
    except (ValueError, RecursionError):
        return "cannot be parsed, so its dependencies may have changed"
    groups = {
        "adds": after.keys() - before.keys(),
        "drops": before.keys() - after.keys(),
        "changes the version of": {
            name for name in after.keys() & before.keys() if after[name] != before[name]
        },
    }
    return "; ".join(f"{verb} {first_few(sorted(names), _SHOWN)}" for verb, names in groups.items() if names)


def _declared(path: str, lines: Sequence[str]) -> dict[str, set[str]]:
    """Each dependency, with all the ways in which it is asked for."""
    if path.rpartition("/")[2] in _STRUCTURED:
        text = "\n".join(lines)
        pairs = _in_tables(json.loads(text or "{}") if path.endswith(".json") else tomllib.loads(text), False)
    else:
        shape = next(shape for name, shape in _BY_LINE.items() if re.search(rf"(?:^|/)(?:{name})$", path))
        found = (re.search(shape, line) for line in lines if not line.lstrip().startswith("--hash"))
        pairs = ((match[1], re.split(r" (?:#|//|\\$)", match.string)[0].strip()) for match in found if match)
    declared: dict[str, set[str]] = {}
    for name, wanted in pairs:
        declared.setdefault(name, set()).add(wanted)
    return declared


def _in_tables(value: object, is_inside: bool) -> Iterator[tuple[str, str]]:
    if isinstance(value, list) and is_inside:
        requirements = (each for each in value if isinstance(each, str))
        yield from ((re.split(r"[^\w.-]", each)[0], each.replace(" ", "")) for each in requirements)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if is_inside and not isinstance(inner, list):
                is_our_own = (
                    isinstance(inner, dict) and "path" in inner
                )  # its version moves with each release
                yield (
                    key,
                    json.dumps(inner | {"version": ""} if is_our_own else inner, sort_keys=True, default=str),
                )
            elif key not in ("scripts", "setuptools", "hatch", "metadata", "exports", "imports"):
                yield from _in_tables(inner, is_inside or bool(_TABLES.search(key)))
