"""What the protocols have in common."""

import json


def text_of(content):
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    return str(content.get("text", json.dumps(content)) if isinstance(content, dict) else content)


def event_stream(events):
    frames = (
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )
    return "text/event-stream", "".join(frames)
