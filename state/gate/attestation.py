"""An agent's statement of what it has read, in either of Context Compass's shapes."""

import re
from dataclasses import dataclass

_KEY = re.compile(r"[\s>*#`-]*([A-Za-z][A-Za-z_ ]{3,24}?)[*`]*:[*`]*\s*(.*)")
_KEYS = (
    *("ONBOARD", "REONBOARD", "AGENT_NAME", "ROLES", "RESUMING", "NO_ACTION_TAKEN_YET"),
    *("ROLE_SKILLS_READ", "FILES_REREAD", "READ_INTEGRITY_PROOF"),
)


@dataclass(frozen=True)
class Attestation:
    complete: bool
    after_compaction: bool
    name: str
    """Empty if the agent leaves its name to the human."""
    roles: tuple[tuple[str, str], ...]
    """Each role, with the rule that the agent quotes. The older shape quotes none."""
    proofs: tuple[tuple[str, str], ...]
    """The older shape's line for each file."""
    resuming: str
    no_action_yet: bool

    @property
    def is_filled_in(self) -> bool:
        lines = [line for _, line in self.proofs or self.roles]
        return self.complete and bool(lines) and all(line and not line.startswith("<") for line in lines)


def parse_attestation(text: str) -> Attestation:
    values: dict[str, str] = {}
    lists: dict[str, list[str]] = {key: [] for key in (*_KEYS, "")}
    key = ""
    for line in text.replace("\xa0", " ").split("\n"):
        match, item = _KEY.fullmatch(line.rstrip()), re.fullmatch(r"\s*[-*+] +(.*)", line.rstrip())
        if match and (name := match[1].upper().replace(" ", "_")) in _KEYS:
            key, values[name] = name, match[2].strip("*` ")
        elif item:
            lists[key].append(item[1])
        elif line.strip() and not line.startswith("```") and lists[key]:
            lists[key][-1] += f" {line.strip()}"
        elif line[:1].isspace() and key == "RESUMING":
            values[key] += f" {line.strip()}"
    named = lists["ROLE_SKILLS_READ"] or re.findall(r"[\w-]+", values.get("ROLE_SKILLS_READ", ""))
    return Attestation(
        complete=(values.get("ONBOARD") or values.get("REONBOARD", "")).upper().startswith("COMPLETE"),
        after_compaction="REONBOARD" in values,
        name=chosen_name(values.get("AGENT_NAME", "")),
        roles=_pairs(lists["ROLES"] or named),
        proofs=_pairs(lists["READ_INTEGRITY_PROOF"]),
        resuming=" ".join((values.get("RESUMING", ""), *lists["RESUMING"])).strip(),
        no_action_yet=values.get("NO_ACTION_TAKEN_YET", "").lower().startswith(("true", "yes")),
    )


def chosen_name(text: str) -> str:
    name = " ".join(text.split())
    return "" if name.upper() == "REQUIRED_FROM_USER" or name.startswith("<") else name


def _pairs(items: list[str]) -> tuple[tuple[str, str], ...]:
    parts = (item.partition(":") for item in items)
    return tuple((name.strip("*` "), rule.strip("* ")) for name, _, rule in parts)
