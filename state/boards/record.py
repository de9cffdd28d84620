"""Records: notes, messages and details. They look like YAML and are not."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ctx_tui.state.boards.markup import escape, fold, unescape
from ctx_tui.state.repo.ui_priority import give_way

WRAP = 110

_OPENING = re.compile(r" ?[-*+] +[*`]*([A-Za-z0-9][\w .-]{0,120}?)[*`]*:\**(?:\s+(.*)|$)")
_KEY = re.compile(r" {1,3}\**([A-Za-z]\w*)\**:\**(?:\s+(.*)|$)")
_ITEM = re.compile(r"\s+[-*+] +(.*)")
_OPENS_A_BLOCK = re.compile(r"\s*(?:```|~~~|#|[-*+] +\[[ xX]\])")
_KNOWN_KEYS = frozenset(
    [
        "datetime",
        "author",
        "author_role",
        "type",
        "claim",
        "evidence",
        "impact",
        "next",
        "reread",
        "score_0_to_10",
        "to",
        "from",
        "ack_requested",
        "work_item",
        "switch_trigger",
        "resume_hierarchy",
    ]
)


@dataclass
class Record:
    start: int
    stop: int
    values: dict[str, str] = field(default_factory=dict)
    """By folded key. Wrapped lines are joined with a space."""
    lists: dict[str, list[str]] = field(default_factory=dict)

    def get(self, key: str) -> str:
        return self.values.get(key) or "; ".join(self.lists.get(key, ()))

    def items(self, key: str) -> list[str]:
        """A list, whether it was written inline or as bullets."""
        inline = self.values.get(key, "")
        return ([inline] if inline else []) + self.lists.get(key, [])


def read_records(lines: Iterable[tuple[int, str]]) -> list[Record]:
    records: list[Record] = []
    current: Record | None = None
    wrapped_lines: list[tuple[Record, str, list[str]]] = []
    for index, raw in lines:
        line = unescape(raw.expandtabs(2).replace("\xa0", " ").rstrip())
        if not line:
            continue
        opening = _OPENING.match(line)
        if opening and not _continues(current, fold(opening[1]), index):
            give_way()
            current = Record(index, index)
            records.append(current)
        elif not line.startswith(" ") and not opening:
            if current is None or index != current.stop or line.startswith(("#", "- ", "|")):
                current = None
                continue
            line = f"  {line}"  # wrapped text or a key that lost its indent
        if current is None:
            continue
        current.stop = index + 1
        if match := opening or _key_in(line, current):
            current.values[key := fold(match[1])] = match[2] or ""
            wrapped_lines.append((current, key, []))
        else:
            wrapped_lines[-1][2].append(line)
    for record, key, more in wrapped_lines:
        if more:
            _continue_value(record, key, more)
    return records


def _continues(record: Record | None, key: str, index: int) -> bool:
    """Whether `- KEY:` is one more key of the open record, written as a bullet of its own."""
    if record is None or index != record.stop or key in record.values or "claim" in record.values:
        return False
    return key in _KNOWN_KEYS and next(iter(record.values)) in _KNOWN_KEYS and key != "work_item"


def _key_in(line: str, record: Record) -> re.Match[str] | None:
    match = _KEY.match(line)
    if match is None or fold(match[1]) in record.values:
        return None
    return match if match[1].isupper() or fold(match[1]) in _KNOWN_KEYS else None


def _continue_value(record: Record, key: str, lines: list[str]) -> None:
    text, items = [record.values[key]] if record.values[key] else [], list[list[str]]()
    for line in lines:
        if (item := _ITEM.match(line)) and (not text or key == "evidence"):
            items.append([item[1]])
        else:
            (items[-1] if items else text).append(line.strip())
    record.values[key] = " ".join(text).strip()
    if items:
        record.lists[key] = [" ".join(parts) for parts in items]


def format_record(
    fields: Mapping[str, str | Sequence[str]], list_indent: int = 2, wrap: int = WRAP
) -> list[str]:
    """Empty fields are left out. Every line of user text is indented, so none can pose as a key."""
    lines: list[str] = []
    for key, value in fields.items():
        lead = f"{'  ' if lines else '- '}{key}:"
        if isinstance(value, str) and value.strip():
            lines += wrapped(f"{lead} ", value, "    ", wrap)
        elif value and not isinstance(value, str):
            lines += [lead, *(f"{' ' * list_indent}- {escape(item)}" for item in value)]
    return lines


def wrapped(lead: str, text: str, indent: str, wrap: int = WRAP) -> list[str]:
    """The text keeps its own line breaks, but no blank line, which would end the value."""
    width, lines = max(wrap, len(lead) + 20), list[str]()
    for own in filter(None, map(escape, text.splitlines())):
        parts = textwrap.wrap(
            own,
            width,
            initial_indent=indent if lines else lead,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for place, part in enumerate(parts):
            is_an_item = place and part.lstrip().startswith(("- ", "* ", "+ "))
            if lines and (is_an_item or _OPENS_A_BLOCK.match(part)):
                lines[-1] += f" {part.lstrip()}"
            else:
                lines.append(part)
    return lines or [lead.rstrip()]
