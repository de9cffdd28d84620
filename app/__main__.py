import sys

from ctx_tui.app.main import main

sys.exit(main())
