"""From when and until when a statement holds."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.times import parse_time, stamp

OPEN = "none"
"""Typed for a date, it takes that limit away."""

_FIRST, _LAST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


def typed_moment(text: str) -> datetime:
    """A date with no time means the end of that day."""
    moment = parse_time(text)
    if moment is None:
        raise UsageError(f"{text} is not a clear date. Write it as 2026-03-04, with a time if you like.")
    return moment if ":" in text else moment.replace(hour=23, minute=59, second=59)


@dataclass(frozen=True)
class Period:
    """Each limit is a date, a timestamp or empty. A date counts whole, in UTC, at either end."""

    valid_from: str = ""
    valid_until: str = ""

    def __bool__(self) -> bool:
        return bool(self.valid_from or self.valid_until)

    def __str__(self) -> str:
        limits = (("from", self.valid_from), ("until", self.valid_until))
        return " ".join(f"{word} {limit}" for word, limit in limits if limit)

    @property
    def start(self) -> datetime:
        return parse_time(self.valid_from) or _FIRST

    @property
    def end(self) -> datetime:
        """The first moment at which it no longer holds."""
        end = parse_time(self.valid_until)
        if end is None or end.date() == _LAST.date():
            return _LAST
        return end if ":" in self.valid_until else end + timedelta(days=1)

    def covers(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end

    def ended_by(self, later: "Period") -> "Period":
        is_a_date = ":" not in later.valid_from
        last = (later.start - timedelta(days=1)).date().isoformat() if is_a_date else later.valid_from
        return Period(self.valid_from, last)

    def edited(self, typed: "Period") -> "Period":
        """With each limit that was typed in place of its own."""
        period = Period(
            _limit(typed.valid_from, self.valid_from), _limit(typed.valid_until, self.valid_until)
        )
        if period.start >= period.end:
            raise UsageError(f"It would never hold: {period}. Correct one of the dates.")
        return period

    @classmethod
    def from_words(cls, text: str) -> "Period":
        """As `str` writes one. A limit that is left out is open."""
        typed = re.fullmatch(r"(?is)\s*(?:always|(?:from\s+(.+?))?\s*(?:until\s+(.+?))?)\s*", text)
        if typed is None:
            raise UsageError(
                "Write when it holds as: from 2026-03-04 until 2026-12-31. Either may be left out."
            )
        return cls(typed[1] or OPEN, typed[2] or OPEN)

    def to_json(self) -> Json:
        """Without an empty limit, so that older claims keep their digests."""
        return {name: limit for name, limit in vars(self).items() if limit}

    @classmethod
    def from_json(cls, fields: object) -> "Period":
        limits = [records.field(fields, name, str, "") for name in ("valid_from", "valid_until")]
        if any(limit and parse_time(limit) is None for limit in limits):
            raise BadFile("has a valid_from or valid_until that is no date. Restore it from Git.")
        return cls(*limits)


ALWAYS = Period()


def _limit(typed: str, old: str) -> str:
    if not typed.strip():
        return old
    if typed.strip().lower() == OPEN:
        return ""
    moment = typed_moment(typed)
    return stamp(moment) if ":" in typed else moment.date().isoformat()
