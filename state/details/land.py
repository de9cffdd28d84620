"""What a landing would do."""

from collections.abc import Sequence
from datetime import datetime

from ctx_tui.state.details.blocks import Block, Detail, Text, fields
from ctx_tui.state.details.review import brief
from ctx_tui.state.repo import config
from ctx_tui.state.repo.config import LandStyle
from ctx_tui.state.repo.text import count
from ctx_tui.state.review.landing import Landing
from ctx_tui.state.review.paths import is_litter
from ctx_tui.state.snapshot.review import Review


def landing_detail(
    review: Review, landing: Landing, message: str, remarks: Sequence[str], now: datetime
) -> Detail:
    target, onto = review.target, landing.onto
    title = f"Land {target.ticket or target.name} on {onto}"
    warned: list[Block] = [Text("\n".join(remarks), "warn")] if remarks else []
    closes = ("closes", target.ticket)
    if landing.is_integrated:
        return Detail(
            title, (Text(f"{onto} already has all of it, so no commit is made."), fields(closes), *warned)
        )
    loose = [
        p for p in review.whole.content.uncommitted if not target.bookkeeping.holds(p) and not is_litter(p)
    ]
    work = review.whole.work
    steps = (
        ("as", "one commit" if landing.style is LandStyle.SQUASH else "its commits, rebased"),
        ("takes in", f"{count(len(loose), 'uncommitted file')}" if loose else ""),
        (
            "brings",
            f"{onto} up to {landing.start[:7]} of its upstream" if landing.start != landing.before else "",
        ),
        ("first runs", "\n".join(landing.checks) or f"no checks: set review.checks in {config.PATH}"),
        closes,
        ("reviewed", f"{sum(file.path in review.reviewed for file in work)} of {count(len(work), 'file')}"),
        ("message", message),
    )
    return Detail(title, (*warned, fields(*steps), *brief(review, now, with_comments=not review.work)))
