"""The user's own settings and state. They live outside every repository, so a clone cannot set them."""

import os
import tomllib
from pathlib import Path
from typing import Any

from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode


def _folder(variable: str, default: str) -> Path:
    given = os.environ.get(variable, "")
    return (Path(given) if os.path.isabs(given) else Path.home() / default) / "ctx-tui"


def settings_path() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config") / "config.toml"


def state_folder() -> Path:
    return _folder("XDG_STATE_HOME", ".local/state")


def settings() -> dict[str, Any]:
    path = settings_path()
    try:
        document = tomllib.loads(decode(path.read_bytes()))
        records.check_format(document.get("format", records.FORMAT))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except BadFile as error:
        raise Refusal(f"{path} {error}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise Refusal(f"{path} cannot be read: {error}. Correct it.") from None
    return document
