"""Which files count as docs."""

from pathspec import GitIgnoreSpec

from ctx_tui.state.markup.formats import DOC_SUFFIXES
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.tree import Listing
from ctx_tui.state.repo.ui_priority import give_way, in_turns

_ENDINGS = (*DOC_SUFFIXES, "rules", "readme.txt")


def find_docs(listing: Listing, config: Config) -> list[str]:
    try:
        include, exclude = (
            GitIgnoreSpec.from_lines([pattern.lower() for pattern in patterns], backend="simple")
            for patterns in (config.docs_include, config.docs_exclude)
        )
    except ValueError as error:
        raise Refusal(
            f"A pattern under [docs] in .ctx/config.toml is malformed: {error}. Correct it."
        ) from None
    candidates = (
        (path, lower)
        for path in in_turns(listing.paths)
        if (lower := path.lower()).endswith(_ENDINGS) or f"/{path}".endswith(("/README", "/Readme"))
    )

    def is_doc(path: str) -> bool:
        give_way()
        return include.match_file(path) and not exclude.match_file(path)

    found = (path for path, lower in candidates if is_doc(lower))
    return sorted(found, key=lambda path: (path.count("/"), path))
