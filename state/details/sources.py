"""The detail of an outside source."""

from ctx_tui.state.details.blocks import Detail, Heading, Text, fields
from ctx_tui.state.knowledge.sources import OutsideSource


def source_detail(source: OutsideSource, text: str = "") -> Detail:
    about = fields(
        *(
            (name, getattr(source, name))
            for name in ("type", "origin", "purpose", "authority", "sensitivity", "sha256")
        )
    )
    body = text or source.text or "It is sensitive, so its text is not stored."
    return Detail(
        source.title,
        (Text("untrusted: a quotation from outside", "warn"), about, Heading("Text"), Text(body)),
    )
