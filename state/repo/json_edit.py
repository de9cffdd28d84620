"""Change a JSON file that people keep by hand. Its comments, order and layout stay as they are."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|(//[^\n]*+|/\*.*?\*/)', re.DOTALL)
_REST_OF_LINE = re.compile(rb"[ \t]*(?://[^\n]*)?(?=\n)")


class _Splice(NamedTuple):
    start: int
    end: int
    text: str = ""


def load(text: str, *, comments: bool) -> Any:
    """An empty file is an empty object. Raises ValueError, with the line."""

    def blanked(match: re.Match[str]) -> str:
        return re.sub(r"\S", " ", match[0]) if match[1] else match[0]

    bare = _STRING_OR_COMMENT.sub(blanked, text) if comments else text
    return json.loads(bare) if bare.strip() else {}


def edited(text: str, wanted: Any) -> str:
    """`text`, with the least change that makes it hold `wanted`."""
    if not _STRING_OR_COMMENT.sub(lambda match: "" if match[1] else match[0], text).strip():
        text = f"{text.strip()}\n{{}}\n".lstrip()
    # In brackets, JSON with comments is JavaScript, whose parser says where each value lies.
    parser, data = Parser(Language(tree_sitter_javascript.language())), f"(\n{text}\n)".encode()
    indent = re.search(r'(?m)^[ \t]+(?=")', text)
    while not (program := parser.parse(data).root_node).has_error:
        [value] = _members(program.children[0].children[0])
        splices = next(_Editor(data, indent[0] if indent else "  ").steps(value, wanted), None)
        if splices is None:
            return data[2:-2].decode()
        for start, end, new in sorted(splices, reverse=True):
            data = data[:start] + new.encode() + data[end:]
    raise ValueError("its layout is not understood")


def _members(container: Node) -> list[Node]:
    return [child for child in container.named_children if child.type != "comment"]


def _value(node: Node) -> Any:
    return load((node.text or b"").decode(), comments=True)


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


class _Editor:
    """Each step is one change, and is valid only for the text as it stands."""

    def __init__(self, data: bytes, indent: str) -> None:
        self._data, self._indent = data, indent

    def steps(self, node: Node, wanted: Any) -> Iterator[list[_Splice]]:
        if _canonical(_value(node)) == _canonical(wanted):
            return
        if node.type == "object" and isinstance(wanted, dict):
            yield from self._object_steps(node, wanted)
        elif node.type == "array" and isinstance(wanted, list):
            yield from self._array_steps(node, wanted)
        else:
            yield [_Splice(node.start_byte, node.end_byte, self._shown(wanted, self._margin(node)))]

    def _object_steps(self, node: Node, wanted: dict[str, Any]) -> Iterator[list[_Splice]]:
        pairs = {_value(_members(pair)[0]): pair for pair in _members(node)}
        for key, value in wanted.items():
            if key in pairs:
                yield from self.steps(_members(pairs[key])[1], value)
            else:
                yield self._addition(node, value, f"{json.dumps(key, ensure_ascii=False)}: ")
        yield from (self._removal(node, pair) for key, pair in pairs.items() if key not in wanted)

    def _array_steps(self, node: Node, wanted: list[Any]) -> Iterator[list[_Splice]]:
        items = _members(node)
        old, new = [_canonical(_value(item)) for item in items], list(map(_canonical, wanted))
        for change, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change == "equal":
                continue
            if start == len(items):
                yield self._addition(node, wanted[first], "")
            elif end - start > last - first:
                yield self._removal(node, items[start])
            else:
                yield from self.steps(items[start], wanted[first])

    def _line_start(self, node: Node) -> int:
        return self._data.rfind(b"\n", 0, node.start_byte) + 1

    def _margin(self, node: Node) -> str:
        before = self._data[self._line_start(node) : node.start_byte].decode()
        return before[: len(before) - len(before.lstrip())]

    def _shown(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", f"\n{margin}")

    def _addition(self, container: Node, value: Any, key: str) -> list[_Splice]:
        members, before_closing = _members(container), container.children[-2].end_byte
        if not members:
            outer = self._margin(container)
            margin = outer + self._indent
            text = f"\n{margin}{key}{self._shown(value, margin)}\n{outer}"
            return [_Splice(before_closing, container.end_byte - 1, text)]
        last = members[-1]
        if self._data[self._line_start(last) : last.start_byte].strip():
            return [_Splice(last.end_byte, last.end_byte, f", {key}{json.dumps(value, ensure_ascii=False)}")]
        text = f"\n{self._margin(last)}{key}{self._shown(value, self._margin(last))}"
        separator = [child for child in container.children if child.type in (",", "{", "[")][-1]
        is_one_line = last.start_point[0] == last.end_point[0]
        if key and is_one_line and (rest := _REST_OF_LINE.match(self._data, separator.end_byte)):
            return [_Splice(rest.end(), rest.end(), f"{text},")]  # so that the last line needs no comma
        comments = self._data[last.end_byte : before_closing].decode()
        return [_Splice(last.end_byte, before_closing, f",{comments}{text}")]

    def _removal(self, container: Node, member: Node) -> list[_Splice]:
        if container.named_children == [member]:
            return [_Splice(container.start_byte + 1, container.end_byte - 1)]
        commas = [child for child in container.children if child.type == ","]
        nearest = [comma for comma in commas if comma.start_byte >= member.end_byte][:1] or commas[-1:]
        start, end = len(self._data[: member.start_byte].rstrip()), member.end_byte
        previous = member.prev_sibling
        ends_its_line = self._data[end:].lstrip(b", \t").startswith(b"\n")
        if previous and previous.type == "comment" and not ends_its_line:
            start = member.start_byte  # or the comment would swallow what follows
        return [_Splice(start, end), *(_Splice(comma.start_byte, comma.end_byte) for comma in nearest)]
