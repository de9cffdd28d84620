"""Tell a network drive, or a Windows drive under WSL, from a local disk."""

import re
from pathlib import Path

TABLE = Path("/proc/self/mounts")

_REMOTE = ("nfs", "cifs", "smb", "9p", "drvfs", "afs", "ceph", "lustre", "vboxsf", "virtiofs", "fuse.sshfs")


def is_remote(folder: Path) -> bool:
    """False where the system has no table of mounts to read, as on macOS."""
    try:
        rows = [line.split() for line in TABLE.read_text(errors="surrogateescape").splitlines()]
    except OSError:
        return False
    kinds = {Path(_unescaped(row[1])): row[2] for row in rows if len(row) > 2}
    nearest = next((kinds[place] for place in (folder, *folder.parents) if place in kinds), "")
    return nearest.startswith(_REMOTE)


def _unescaped(place: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place)
