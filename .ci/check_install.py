"""Install the wheel, and then the Git URL, outside the checkout, and run the app from each."""

import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT / "tests"))

from support.terminal import Terminal  # noqa: E402


def run(*command: object, cwd: Path) -> None:
    subprocess.run([str(word) for word in command], cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(sys.executable, "-m", "build", "--outdir", scratch, PROJECT, cwd=scratch)
        run(sys.executable, "-m", "venv", "env", cwd=scratch)
        for source in (next(scratch.glob("*.whl")), f"git+{PROJECT.as_uri()}"):
            run("env/bin/pip", "install", "--quiet", source, cwd=scratch)
            with Terminal([scratch / "env/bin/ctx-tui", "demo"], scratch) as terminal:
                terminal.sees("the hook is in force")
                terminal.sees("1 stale")
                if terminal.quit() != 0:
                    sys.exit(f"The app failed when installed from {source}.")
            run("env/bin/pip", "uninstall", "--quiet", "--yes", "context-tui", cwd=scratch)
            print(f"Installed and ran {source}")


if __name__ == "__main__":
    main()
