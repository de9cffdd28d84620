"""Cut a long reply into pages that every host passes on whole."""

import json
from collections.abc import Iterator
from typing import Any

from ctx_tui.app.mcp.session import Json
from ctx_tui.state.repo.errors import Refusal

PAGE_CHARACTERS = 20_000


def text_page(text: str, page: int) -> str:
    pages = list(_parts(text))
    _require(page, len(pages))
    more = f"\n[Page {page} of {len(pages)}. Call again with page={page + 1}.]" if page < len(pages) else ""
    return pages[page - 1] + more


def data_page(data: Json, page: int) -> Json:
    """Its largest value is spread over the pages. A reply of one page is left as it is."""
    name = max(data, key=lambda name: _size(data[name]), default="")
    value = data.get(name)
    pages = list(
        _parts(value) if isinstance(value, str) else _groups(value) if isinstance(value, list) else ()
    )
    _require(page, len(pages) or 1)
    if len(pages) < 2:
        return data
    more = {"more": f"Call again with page={page + 1}."} if page < len(pages) else {}
    return data | {name: pages[page - 1], "page": page, "pages": len(pages)} | more


def _require(page: int, pages: int) -> None:
    if not 1 <= page <= pages:
        raise Refusal(f"There is no page {page}. Ask for one from 1 to {pages}.")


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, default=str))


def _parts(text: str) -> Iterator[str]:
    """Cut after a line, where there is one."""
    start = 0
    while len(text) - start > PAGE_CHARACTERS:
        end = text.rfind("\n", start, start + PAGE_CHARACTERS) + 1 or start + PAGE_CHARACTERS
        yield text[start:end]
        start = end
    yield text[start:]


def _pieces(item: Any) -> list[Any]:
    """An entry with a long text is repeated, each time with the next part of that text."""
    for name, value in item.items() if isinstance(item, dict) else ():
        if isinstance(value, str) and len(parts := list(_parts(value))) > 1:
            return [item | {name: part, "part": f"{n} of {len(parts)}"} for n, part in enumerate(parts, 1)]
    return [item]


def _groups(items: list[Any]) -> Iterator[list[Any]]:
    group, room = list[Any](), PAGE_CHARACTERS
    for piece in (piece for item in items for piece in _pieces(item)):
        if group and _size(piece) > room:
            yield group
            group, room = [], PAGE_CHARACTERS
        group.append(piece)
        room -= _size(piece)
    yield group
