"""Timestamps: written one way, read in the many ways people and agents spell them."""

import re
from datetime import UTC, datetime, timedelta, timezone

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-. ]+(?P<month>[a-z]{3,9})[-., ]+(?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)[-/](?P<year>\d{4})",
)
_TIME = (
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,]\d+)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?)?(?!\d)"
)


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_time(text: str) -> datetime | None:
    """The moment that `text` starts with, UTC unless it says otherwise. `03/04/2026` is not guessed."""
    text = text.strip(" `*\"'")
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        pass
    text = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "", " ".join(text.lower().split()))
    for date in _DATES:
        if match := re.match(date + _TIME, text):
            try:
                return _build(match.groupdict(""))
            except (ValueError, OverflowError):
                return None
    return None


def _build(parts: dict[str, str]) -> datetime | None:
    name = parts["month"]
    day, month = int(parts["day"]), int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    if "either" in parts and day != month:
        if max(day, month) <= 12:
            return None
        day, month = max(day, month), min(day, month)
    hour, minute, second, hours, minutes = (
        int(parts[key] or 0) for key in ("hour", "minute", "second", "hours", "minutes")
    )
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    zone = timezone(timedelta(hours=hours, minutes=minutes) * (-1 if parts["sign"] == "-" else 1))
    return datetime(int(parts["year"]), month, day, hour, minute, second, tzinfo=zone).astimezone(UTC)


def age(moment: datetime | None, at: datetime) -> str:
    """A compact age such as `12s` or `3d`."""
    if moment is None:
        return ""
    seconds = (at - moment).total_seconds()
    if seconds < -300:
        return "future"
    for unit, size in (("y", 365 * 86400), ("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(int(seconds), 0)}s"


def ago(moment: datetime | None, now: datetime) -> str:
    text = age(moment, now)
    return f"{text} ago" if text[:1].isdigit() else text
