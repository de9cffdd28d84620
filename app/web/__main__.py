"""What the server runs for each browser tab: the app, with no terminal."""

import sys
from pathlib import Path

from ctx_tui.app.tui.keymap import NEED_A_TERMINAL, keys
from ctx_tui.app.tui.launch import open_app

keys.withheld = NEED_A_TERMINAL
open_app(Path(sys.argv[1]), sys.argv[2] or None).run()
