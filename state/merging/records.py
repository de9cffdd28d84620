"""Merge our JSON records and the config."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Self

from ctx_tui.state.graph import descriptors
from ctx_tui.state.knowledge.states import ProposalStatus
from ctx_tui.state.merging.items import Item, ItemMerge, Unmergeable
from ctx_tui.state.merging.markers import Sides, agreed
from ctx_tui.state.merging.values import merged_members
from ctx_tui.state.repo import records
from ctx_tui.state.repo.merge import hunks
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import split_lines


class _Absent(Enum):
    KEY = "absent"


class RecordMerge:
    """Objects merge key by key, and lists member by member."""

    def __init__(self, base: Sequence[str] | None, ours: Sequence[str], theirs: Sequence[str]) -> None:
        self._base = {} if base is None else self._read(base)
        self._ours, self._theirs = self._read(ours), self._read(theirs)

    def _read(self, lines: Sequence[str]) -> Json:
        try:
            return self.parse("\n".join(lines).encode())
        except records.BadFile as error:
            raise Unmergeable(f"one version {error}") from None

    def parse(self, data: bytes) -> Json:
        return records.load(data)

    def dump(self, fields: Json) -> bytes:
        return records.dump(fields)

    def either_will_do(self, keys: tuple[str, ...]) -> bool:
        """Whether ours stands if both sides changed the value under these keys."""
        return False

    def merged_list(
        self, keys: tuple[str, ...], base: list[Any], ours: list[Any], theirs: list[Any]
    ) -> list[Any] | None:
        return merged_members(base, ours, theirs)

    def merge(self) -> list[Sides]:
        ours, theirs = (
            split_lines(self.dump(side)) for side in self._merged((), self._base, self._ours, self._theirs)
        )
        stretches, done = [], 0
        for start, stop, first, last in hunks(ours, theirs):
            stretches += [agreed(ours[done:start]), Sides(tuple(ours[start:stop]), tuple(theirs[first:last]))]
            done = stop
        return [*stretches, agreed(ours[done:])]

    def _merged(self, keys: tuple[str, ...], base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        """The value if ours wins every disagreement, and if theirs does."""
        if theirs in (base, ours):
            return ours, ours
        if ours == base:
            return theirs, theirs
        if self.either_will_do(keys):
            return ours, ours
        if isinstance(ours, dict) and isinstance(theirs, dict):
            versions = (base if isinstance(base, dict) else {}, ours, theirs)
            pairs = {
                key: self._merged((*keys, key), *(v.get(key, _Absent.KEY) for v in versions))
                for key in ours | theirs
            }
            left, right = (
                {key: pair[n] for key, pair in pairs.items() if pair[n] is not _Absent.KEY} for n in (0, 1)
            )
            return left, right
        if isinstance(ours, list) and isinstance(theirs, list):
            members = self.merged_list(keys, base if isinstance(base, list) else [], ours, theirs)
            if members is not None:
                return members, members
        return ours, theirs


class ProposalMerge(RecordMerge):
    def either_will_do(self, keys: tuple[str, ...]) -> bool:
        return keys == ("created_at",)  # two clones can each notice one decision record

    def merged_list(
        self, keys: tuple[str, ...], base: list[Any], ours: list[Any], theirs: list[Any]
    ) -> list[Any] | None:
        """The last review is the status, so a decision goes after a deferral. Two decisions must agree."""
        if keys != ("reviews",):
            return None
        reviews = merged_members(base, ours, theirs)
        if not all(isinstance(review, dict) for review in reviews):
            return None
        deferrals = [review for review in reviews if review.get("status") == ProposalStatus.DEFERRED]
        decisions = [review for review in reviews if review not in deferrals]
        return deferrals + decisions if len({str(r.get("status")) for r in decisions}) < 2 else None


class SourceMerge(RecordMerge):
    def either_will_do(self, keys: tuple[str, ...]) -> bool:
        return keys in (("imported_by",), ("imported_at",))


class DescriptorMerge(RecordMerge):
    """What was derived from the code is derived again by the next extraction."""

    def parse(self, data: bytes) -> Json:
        return descriptors.parse_descriptor("", data)

    def dump(self, fields: Json) -> bytes:
        return descriptors.dump(fields)

    def either_will_do(self, keys: tuple[str, ...]) -> bool:
        return descriptors.is_derived(keys)


_HOSTS = re.compile(r"(hosts\s*=\s*)(\[[^\]]*\])(.*)")


@dataclass(frozen=True, kw_only=True)
class HostsItem(Item):
    hosts: tuple[str, ...]

    def merged(self, base: Self | None, theirs: Self) -> list[Sides]:
        hosts = json.dumps(sorted(merged_members(base.hosts if base else (), self.hosts, theirs.hosts)))
        return [agreed([_HOSTS.sub(lambda match: f"{match[1]}{hosts}{match[3]}", self.lines[0])])]


class ConfigMerge(ItemMerge):
    keeps_both = False

    def items_in(self, lines: Sequence[str]) -> Iterator[Item]:
        for index, line in enumerate(lines):
            if _HOSTS.fullmatch(line):
                try:
                    hosts = tuple(map(str, tomllib.loads(line)["hosts"]))
                except ValueError as error:
                    raise Unmergeable(f"one version is not valid TOML: {error}") from None
                yield HostsItem(place="hosts", start=index, lines=(line,), names=("hosts",), hosts=hosts)
